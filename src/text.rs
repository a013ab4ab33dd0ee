//! Small things done to a page's words.

use std::borrow::Cow;

/// The text, or its start and an ellipsis.
pub fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The lower-case words of a sentence or of a name in any style: `getHTTPStatus` is get, http, status.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let letters: Vec<char> = run.chars().collect();
        let mut word = String::new();
        for (at, letter) in letters.iter().enumerate() {
            let beside_lower = |at: usize| letters.get(at).is_some_and(|c| c.is_lowercase());
            if at > 0 && letter.is_uppercase() && (beside_lower(at - 1) || beside_lower(at + 1)) {
                words.push(std::mem::take(&mut word));
            }
            word.extend(letter.to_lowercase());
        }
        words.push(word);
    }
    words
}

/// The known word of which `typed` seems to be a misspelling; none if it is itself known.
pub fn intended_word<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    if typed.len() > 64 || known.contains(&typed) {
        return None;
    }
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let typed = plain(typed);
    let scored = known.iter().map(|name| (strsim::normalized_damerau_levenshtein(&typed, &plain(name)), *name));
    scored.filter(|(similarity, _)| *similarity >= 0.62).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
