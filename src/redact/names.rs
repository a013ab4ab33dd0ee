//! The names that secrets go by.

use std::sync::LazyLock;

use regex::Regex;

use super::regex;

/// How sure we are that a value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Secrecy {
    /// Its name has harmless meanings too: a `token` may be a currency, and `auth` a method.
    Likely,
    Certain,
}

// The lists are patterns for the end of a name in snake case.
const CERTAIN: &str = r"pass_?(?:word|wd|phrase|code)s? | secrets? | credentials? | mnemonic
    | (?:seed|recovery|backup|secret|mnemonic|wallet)_?(?:phrase|words) | (?:security|secret)_?answers?
    | (?:api|access|private|priv|secret|signing|encryption|license|auth|master|recovery)_?keys?
    | (?:access|refresh|auth|api|bearer|session)_?tokens?
    | (?:card|cc|social_?security)_?(?:number|num|no)s? | (?:credit|debit)_?card | social_?security
    | (?:card|cc)_?(?:code|pin) | (?:security|verification|recovery|backup|one_?time|mfa|2fa|sms|auth)_?codes?
    | passwort | kennwort | geheimzahl | mot_?de_?passe | contrase[nñ]a | wachtwoord | l[oö]senord | passord
    | adgangskode | salasana | jelsz[oó] | пароль | 密码 | 密碼 | パスワード | 暗証番号 | 비밀번호";
/// These also end ordinary words, so they count only as whole words.
const CERTAIN_WORDS: &str = r"pass | pwd? | t?otp | cv[vc] | csc | ssn | mdp | senha | has[lł]o | heslo | [sş]ifre";
const LIKELY: &str =
    r"token | cookies? | authorization | jwt | account_?(?:number|num|no)s? | sess(?:ion)?_?(?:id|key)";
const LIKELY_WORDS: &str = r"pin | iban | auth | bearer | csrf | xsrf | parola";
/// What may follow the name of a secret. Any other word makes it a fact about one, as in `passwordLength`.
const SUFFIXES: &str =
    r"(?: _? (?: [0-9]+ | value | code | hash | confirm | confirmation | again | repeat | new | old | header ) )*";
/// These mark a place in a list or name a thing, and give access to nothing.
const HARMLESS: &str = r"(?: page | paging | pagination | next | prev | previous | continuation | cursor | sync
    | idempotency | cancellation | design | max | unexpected ) _? token | (?: boarding | day | season | bus ) _? pass";

static CERTAIN_NAME: LazyLock<Regex> = LazyLock::new(|| ending_in(CERTAIN, CERTAIN_WORDS));
static LIKELY_NAME: LazyLock<Regex> = LazyLock::new(|| ending_in(LIKELY, LIKELY_WORDS));
static HARMLESS_NAME: LazyLock<Regex> = LazyLock::new(|| regex(&format!("(?x) (?:^|_) (?:{HARMLESS}) $")));
static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| regex(&anywhere()));

fn ending_in(names: &str, words: &str) -> Regex {
    regex(&format!("(?x) (?: {names} | (?:^|_) (?:{words}) ) {SUFFIXES} $"))
}

/// A pattern that matches wherever a text has one of the names, in any style, and in some other texts too.
pub fn anywhere() -> String {
    let names =
        format!("(?xi: (?: {CERTAIN} | {CERTAIN_WORDS} | {LIKELY} | {LIKELY_WORDS} ) {SUFFIXES} (?:[^a-z]|$) )");
    names.replace("_?", r"[[:punct:]\ ]*")
}

/// What the name of a parameter, field or header says of its value.
pub fn of_name(name: &str) -> Option<Secrecy> {
    if !ANY_NAME.is_match(name) {
        return None;
    }
    let name = crate::text::words(name).join("_");
    if HARMLESS_NAME.is_match(&name) {
        None
    } else if CERTAIN_NAME.is_match(&name) {
        Some(Secrecy::Certain)
    } else {
        LIKELY_NAME.is_match(&name).then_some(Secrecy::Likely)
    }
}
