//! Reads an error's words: whether they come from a bug, and whether they tell a caller anything.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::words;

/// What the JavaScript engine and the browser say. Its class does not tell, as a page refuses with `TypeError` too.
static BUG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"\b(ReferenceError|URIError)\b|Cannot (read|set|destructure|create|assign to read only) propert",
        r"|Cannot convert .* to (object|primitive|a BigInt|a number|a string)|Cannot (use 'in'|mix BigInt)",
        r"|is not (a function|a constructor|iterable|async iterable|valid JSON)|before initialization",
        r"|Reduce of empty array|Assignment to constant|Maximum call stack|Converting circular|serialize a BigInt",
        r"|Invalid (array length|typed array length|string length|time value|count value|code point)",
        r"|Invalid (regular expression: /|language tag:|currency code :|time zone specified)|Incorrect locale information",
        r"|Array buffer allocation failed|\(\) (digits |radix )?argument must be|cannot be converted to a BigInt",
        r"|URI malformed|Unexpected end of JSON|JSON at position|Failed to (execute|construct) '",
        r"|called on (null or undefined|incompatible receiver)|(?i:assertion failed|invariant (failed|violation))",
    );
    Regex::new(pattern).expect("it is valid")
});

static DEMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(must|should be|invalid|required|expected|missing|unknown|unsupported|not (a )?valid)\b";
    Regex::new(pattern).expect("it is valid")
});

/// Words that say only that something failed, with the keys of the usual error objects.
const EMPTY: &str = "a again an argument arguments bad be call cannot code complete content could data e err error \
    errors exception execute execution fail failed failure false happened has http input internal invalid is it later \
    message no not null object occurred ok oops operation param parameter parameters params please problem process \
    processing provided range reason request result returned server something sorry status success text the there \
    tool true try type unable undefined unexpected unknown valid validation value was went with wrong your to \
    aufgetreten ein eingabe fehler ist ungültig ungültige entrée erreur est invalide survenue une entrada inválida";

pub fn is_from_a_bug(message: &str) -> bool {
    BUG.is_match(message)
}

/// Whether it has nothing that a caller could act on. Naming a parameter is enough.
pub fn says_nothing(message: &str, parameters: &[String]) -> bool {
    let all = words(message);
    let is_empty = |word: &&String| EMPTY.split(' ').any(|it| it == *word) || word.chars().all(char::is_numeric);
    let left: Vec<_> = all.iter().filter(|word| !is_empty(word)).collect();
    // One word can be a whole sentence in a script that has no spaces, and says enough after "no" or "unknown".
    let says_enough = match left[..] {
        [] => false,
        [word] => word.len() > 4 * 3 && !word.is_ascii() || all.iter().any(|it| is_qualifier(it)),
        _ => true,
    };
    !says_enough && !names_one_of(&all, parameters)
}

fn is_qualifier(word: &str) -> bool {
    ["no", "not", "unknown", "invalid"].contains(&word)
}

/// Whether a plain result reads as a refusal, as "quantity must be at least 1" does.
pub fn demands_a_change(text: &str, parameters: &[String]) -> bool {
    text.len() < 300 && DEMAND.is_match(text) && names_one_of(&words(text), parameters)
}

fn names_one_of(said: &[String], parameters: &[String]) -> bool {
    // These are in every other error, whatever the parameters are called.
    let is_common = |name: &[String]| matches!(name, [word] if ["error", "type", "text", "content", "message", "code", "status", "a", "input"].contains(&word.as_str()));
    let names = parameters.iter().map(|name| words(name)).filter(|name| !name.is_empty() && !is_common(name));
    names.into_iter().any(|name| said.windows(name.len()).any(|part| part == name))
}
