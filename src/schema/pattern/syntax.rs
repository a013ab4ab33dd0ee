//! Parses a JavaScript regular expression with Rust's parser. That parser has no lookarounds or backreferences, so
//! they are first rewritten as named groups, which [`Group::of`] recognises.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use regex_syntax::hir::{Capture, Hir};

const ESCAPE: &str = r"\\[pPu]\{[^}]*\}|\\.";
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let groups = r"\(\?<?[=!]|\(\?<\w+>|\(\??|\\k<\w+>|\\[1-9][0-9]?";
    let set = set_notation();
    Regex::new(&format!(r"(?s)(?<set>{set})|{groups}|{ESCAPE}|\[(?:\\.|[^\]\\])*\]|\{{[0-9]+,?[0-9]*\}}|[\]{{}}]"))
        .expect("it is valid")
});
static IN_CLASS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?s)-?\\[dswDSW]-?|{ESCAPE}|\[")).expect("it is valid"));

/// Matches a class in the notation of the `v` flag, which a form's `pattern` has: one with classes inside it, up to
/// three deep, or one that subtracts from or intersects with an escape such as `\w`.
fn set_notation() -> String {
    let plain = r"\\.|[^\[\]\\]";
    let inner = format!(r"\[(?:{plain}|\[(?:{plain})+\])+\]");
    let nesting = format!(r"\[(?:{plain})*(?:{inner}(?:{plain})*)+\]");
    format!(r"{nesting}|\[\^?(?:\\[pP]\{{[^}}]*\}}|\\[dswDSW])(?:--|&&)(?:{plain})+\]")
}

/// Rust has the same notation for sets, but its `\d` and `\w` reach beyond ASCII.
fn translate_set(set: &str) -> String {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| Regex::new(ESCAPE).expect("it is valid"));
    let translated = ESCAPES.replace_all(set, |found: &Captures| match &found[0] {
        r"\d" => "[[:digit:]]".into(),
        r"\D" => "[[:^digit:]]".into(),
        r"\w" => "[[:word:]]".into(),
        r"\W" => "[[:^word:]]".into(),
        other => literal(other),
    });
    translated.into_owned()
}

pub enum Group<'a> {
    Plain,
    /// It has a number that a backreference may use.
    Captures(&'a str),
    Backreference(&'a str),
    Lookaround {
        behind: bool,
        negated: bool,
    },
}

impl<'a> Group<'a> {
    pub fn of(group: &'a Capture) -> Self {
        match group.name.as_deref().and_then(|name| name.split('_').next()?.split_at_checked(1)) {
            Some(("c", number)) => Self::Captures(number),
            Some(("r", number)) => Self::Backreference(number),
            Some((side, sense)) => Self::Lookaround { behind: side == "b", negated: sense == "not" },
            None => Self::Plain,
        }
    }
}

/// Also says whether the pattern is free of lookarounds and backreferences.
pub fn parse(pattern: &str) -> Option<(Hir, bool)> {
    let (flags, body) = pattern.split_at(if pattern.starts_with("(?i)") { 4 } else { 0 });
    let tokens = || TOKEN.find_iter(body).map(|token| token.as_str());
    let captures = |token: &str| token == "(" || token.starts_with("(?<") && token.ends_with('>');
    let groups: Vec<_> = tokens().filter(|token| captures(token)).collect();
    let referent = |token: &str| match token.strip_prefix(r"\k") {
        Some(name) => groups.iter().position(|group| group.get(2..) == Some(name)).map(|at| at + 1),
        None => token.strip_prefix('\\')?.parse().ok().filter(|number| (1..=groups.len()).contains(number)),
    };
    let referents: Vec<_> = tokens().filter_map(referent).collect();

    let (mut opened, mut is_regular) = (0, referents.is_empty());
    // The translator would escape the operators of a set, so an empty group holds its place meanwhile.
    let mut sets = Vec::new();
    let marked = TOKEN.replace_all(body, |found: &Captures| {
        let (token, at) = (&found[0], found.get_match().start());
        if found.name("set").is_some() {
            let placeholder = format!("(?<set_{at}>)");
            sets.push((placeholder.clone(), translate_set(token)));
            placeholder
        } else if captures(token) {
            opened += 1;
            if referents.contains(&opened) { format!("(?<c{opened}_{at}>") } else { "(?:".into() }
        } else if let Some(number) = referent(token) {
            format!("(?<r{number}_{at}>)")
        } else if token.starts_with("(?") && token.ends_with(['=', '!']) {
            is_regular = false;
            format!(
                "(?<{}{}_{at}>",
                if token.contains('<') { "b" } else { "a" },
                if token.ends_with('!') { "not" } else { "" }
            )
        } else if let Some(class) = token.strip_prefix('[') {
            format!("[{}", IN_CLASS.replace_all(class, |found: &Captures| literal(&found[0]).replace('-', r"\x2d")))
        } else {
            literal(token)
        }
    });
    let translated = jsonschema_regex::to_standard_regex(&marked).ok()?.into_owned();
    let translated = sets.iter().fold(translated, |text, (placeholder, set)| text.replacen(placeholder, set, 1));
    let mut parser = regex_syntax::ParserBuilder::new().nest_limit(60).build();
    Some((parser.parse(&format!("{flags}{translated}")).ok()?, is_regular))
}

/// Spells out the literals that JavaScript tolerates without the `u` flag, such as `\_` or a lone `{`.
fn literal(token: &str) -> String {
    match token.as_bytes() {
        [b'\\', byte] | [byte] if !b"0123456789bBcdDfknpPrsStuvwWx".contains(byte) => format!(r"\x{byte:02x}"),
        _ => token.to_owned(),
    }
}
