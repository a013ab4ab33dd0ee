//! A `$pattern`, which may start with JavaScript's flags, as in `(?is)`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::schema::Pattern;

/// An escape, a class, or a token that a flag or a suite gives a meaning.
pub static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\.|\[(?:\\.|[^\]\\])*\]|\.\*\??|[.^$]").expect("it is valid"));

/// The flags, and the rest.
pub fn split(pattern: &str) -> (&str, &str) {
    let parts = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    parts
        .filter(|(flags, _)| !flags.is_empty() && flags.chars().all(|flag| "dgimsuvy".contains(flag)))
        .unwrap_or(("", pattern))
}

/// [`Pattern`] knows only `i`, so the other flags that change what matches are spelt out.
pub fn compile(pattern: &str) -> Result<Pattern, String> {
    let (flags, body) = split(pattern);
    let body = TOKEN.replace_all(body, |token: &Captures| match &token[0] {
        "^" if flags.contains('m') => r"(?<![^\n])".into(),
        "$" if flags.contains('m') => r"(?![^\n])".into(),
        dot if dot.starts_with('.') && flags.contains('s') => dot.replace('.', r"[\s\S]"),
        other => other.into(),
    });
    let body = if flags.contains('y') { format!("^(?:{body})") } else { body.into() };
    Pattern::new(&if flags.contains('i') { format!("(?i){body}") } else { body })
}
