//! Characters that a program reads and a person cannot see: they steer a terminal, reorder text or draw nothing.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

/// Control characters, line separators, and Unicode's `Default_Ignorable_Code_Point`. They are listed, since
/// compiling a regular expression would delay every command. The window's copy is generated from this one.
pub const HIDDEN: [RangeInclusive<char>; 19] = [
    '\0'..='\u{1f}',
    '\u{7f}'..='\u{9f}',
    '\u{ad}'..='\u{ad}',
    '\u{34f}'..='\u{34f}',
    '\u{61c}'..='\u{61c}',
    '\u{115f}'..='\u{1160}',
    '\u{17b4}'..='\u{17b5}',
    '\u{180b}'..='\u{180f}',
    '\u{200b}'..='\u{200f}',
    '\u{2028}'..='\u{202e}',
    '\u{2060}'..='\u{206f}',
    '\u{3164}'..='\u{3164}',
    '\u{fe00}'..='\u{fe0f}',
    '\u{feff}'..='\u{feff}',
    '\u{ffa0}'..='\u{ffa0}',
    '\u{fff0}'..='\u{fff8}',
    '\u{1bca0}'..='\u{1bca3}',
    '\u{1d173}'..='\u{1d17a}',
    '\u{e0000}'..='\u{e0fff}',
];

pub fn is_hidden(letter: char) -> bool {
    !matches!(letter, ' '..='~') && HIDDEN.iter().any(|range| range.contains(&letter))
}

/// Where a text has hidden characters in a row. It leaves out line breaks and tabs, and the joiners and selectors
/// that give an emoji or a word of a script such as Persian its form.
pub fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let hides = |letter| is_hidden(letter) && !matches!(letter, '\t' | '\n' | '\r');
    let mut end = 0;
    let all = std::iter::from_fn(move || {
        let start = end + text[end..].find(hides)?;
        end = text[start..].find(|letter| !hides(letter)).map_or(text.len(), |length| start + length);
        Some(start..end)
    });
    all.filter(|run| !is_script_mark(text, run, |letter| matches!(letter, '\u{200c}' | '\u{200d}')))
}

/// Whether a run is one or two marks or emoji selectors, next to a character that is not ASCII.
pub fn is_script_mark(text: &str, run: &Range<usize>, is_mark: impl Fn(char) -> bool) -> bool {
    let (before, marks, after) = (&text[..run.start], &text[run.clone()], &text[run.end..]);
    let is_script = |letter: char| !letter.is_ascii();
    (before.ends_with(is_script) || after.starts_with(is_script))
        && marks.chars().count() <= 2
        && marks.chars().all(|letter| is_mark(letter) || matches!(letter, '\u{fe0e}' | '\u{fe0f}'))
}

/// Writes hidden characters as JSON's escapes, so that JSON keeps its meaning. Line breaks and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    for run in runs(text) {
        shown += &text[copied..run.start];
        shown.extend(text[run.clone()].encode_utf16().map(|unit| format!("\\u{unit:04x}")));
        copied = run.end;
    }
    let shown: Cow<str> = if copied == 0 { text.into() } else { (shown + &text[copied..]).into() };
    if !shown.contains('\r') {
        return shown;
    }
    // A carriage return that ends no line lets the text after it overwrite the text before it.
    shown.split("\r\n").map(|part| part.replace('\r', "\\u000d")).collect::<Vec<_>>().join("\r\n").into()
}

/// As [`visible`], with line breaks and tabs escaped too.
pub fn visible_line(text: &str) -> String {
    visible(text).replace('\r', "\\u000d").replace('\n', "\\n").replace('\t', "\\t")
}

#[cfg(test)]
mod tests {
    use regex_syntax::hir::{Class, HirKind};

    use super::*;

    #[test]
    fn the_list_is_unicodes() {
        let class = regex_syntax::parse(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Zl}\p{Zp}]").unwrap();
        let HirKind::Class(Class::Unicode(class)) = class.kind() else { panic!("{class} is no class") };
        assert_eq!(class.iter().map(|range| range.start()..=range.end()).collect::<Vec<_>>(), HIDDEN);
    }

    #[test]
    fn what_hides_is_escaped_and_what_shapes_a_word_is_kept() {
        assert_eq!(visible("a\u{200d}b\u{202e}é\u{3164}\u{e0041}\rc"), r"a\u200db\u202eé\u3164\udb40\udc41\u000dc");
        assert_eq!(visible("😀\u{fe0f}\u{fe0e}\u{fe0f}"), r"😀\ufe0f\ufe0e\ufe0f");
        for text in ["a\r\n\tb\n", "👩\u{200d}💻 ❤\u{fe0f}\u{200d}🔥 1\u{fe0f}\u{20e3}", "می\u{200c}خواهم"]
        {
            assert_eq!(visible(text), text);
        }
        assert_eq!(visible_line("a\r\n\tb"), r"a\u000d\n\tb");
    }
}
