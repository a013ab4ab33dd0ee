//! Rebuilds a filter from command-line arguments, which the shell has split and unquoted.

use std::ffi::OsString;

const COMMANDS: [&str; 3] = ["log", "export", "forget"];
const SHORT_FLAGS: [&str; 6] = ["-", "-f", "-h", "-n", "-o", "-y"];

#[derive(clap::Args)]
pub struct FilterArgs {
    /// Words to search for and terms such as origin:localhost:3000 tool:add_* status:error caller:agent since:1h
    /// slower:500ms. All must hold; - negates and quotes group
    #[arg(value_name = "FILTER")]
    words: Vec<String>,
}

impl FilterArgs {
    pub fn text(&self) -> String {
        match self.words.iter().map(|word| word.trim()).collect::<Vec<_>>()[..] {
            // A lone argument is a whole filter, unless it is a negated phrase.
            [whole] if !whole.starts_with('-') || field_of(&whole[1..]).is_some() => whole.to_owned(),
            ref words => words.iter().map(|word| requote(word)).collect::<Vec<_>>().join(" ").trim().to_owned(),
        }
    }
}

/// Puts a space before each `-term`, so that it is not taken for flags, while real flags can still follow it.
pub fn shield_negations(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_negation = |word: &&str| {
        let is_limit = word.strip_prefix("-n").is_some_and(|number| number.parse::<u64>().is_ok());
        word.starts_with('-') && !word.starts_with("--") && !SHORT_FLAGS.contains(word) && !is_limit
    };
    let mut rest = arguments.iter_mut().skip(1);
    if rest.find(|word| *word != "--json").is_some_and(|command| COMMANDS.iter().any(|name| command == name)) {
        for argument in rest {
            if let Some(word) = argument.to_str().filter(is_negation) {
                *argument = format!(" {word}").into();
            }
        }
    }
    arguments
}

/// Restores the quotes that the shell took from a phrase. A word that holds several terms is left as it is.
fn requote(word: &str) -> String {
    let is_term = |part: &str| (part.starts_with('-') && part.len() > 1) || field_of(part).is_some();
    if !word.contains(char::is_whitespace) || word.contains('"') || word.split_whitespace().skip(1).any(is_term) {
        return word.to_owned();
    }
    let (sign, term) = word.split_at(word.starts_with('-').into());
    let (field, phrase) = term.split_at(field_of(term).map_or(0, |field| field.len() + 1));
    format!("{sign}{field}\"{phrase}\"")
}

fn field_of(term: &str) -> Option<&str> {
    let (field, value) = term.split_once(':')?;
    let is_field = field.bytes().all(|letter| letter.is_ascii_lowercase()) && !value.starts_with([' ', '/']);
    (is_field && !field.is_empty() && !value.is_empty()).then_some(field)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn through_a_shell(typed: &str) -> String {
        FilterArgs { words: shlex::split(typed).unwrap() }.text()
    }

    #[test]
    fn a_filter_may_be_one_quoted_argument() {
        for filter in ["lamp desk", "-status:ok lamp", "tool:a -\"out of stock\"", "-lamp -desk", "\"a b\"", ""] {
            assert_eq!(through_a_shell(&format!("'{filter}'")), filter);
        }
        assert_eq!(through_a_shell("-\"out of stock\""), "-\"out of stock\"");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_filter_survives_the_shell(terms in prop::collection::vec(r#"-?(tool:)?([a-zé*]{1,5}|"[a-z]{1,4}( [a-zé]{1,4}){1,3}")"#, 2..5)) {
            prop_assert_eq!(through_a_shell(&terms.join(" ")), terms.join(" "));
        }
    }
}
