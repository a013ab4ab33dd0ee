//! The tools that a rule names. As in a filter, `*` stands for any text, a comma means "or", and quotes switch both off.

use regex::Regex;

use super::{Error, Result};

#[derive(Clone, Debug)]
pub enum ToolPattern {
    Name(String),
    Wildcard(Regex),
}

impl ToolPattern {
    pub fn parse(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::bad_input(
                "The tool's name is empty. Name a tool, or leave it out for the whole origin.",
            ));
        }
        if let Ok(quoted) = serde_json::from_str(text) {
            return Ok(Self::Name(quoted));
        }
        if !text.contains(['*', ',']) {
            return Ok(Self::Name(text.into()));
        }
        let translate = |name: &str| name.split('*').map(regex::escape).collect::<Vec<_>>().join(".*");
        // The whole text counts too, as a polyfill may accept a name with a comma.
        let names: Vec<_> = text.split(',').map(str::trim).chain([text]).map(translate).collect();
        let regex = Regex::new(&format!("(?s)^(?:{})$", names.join("|")));
        regex
            .map(Self::Wildcard)
            .map_err(|_| Error::bad_input("The tool pattern is too long. Split it into several rules."))
    }

    pub fn matches(&self, tool: &str) -> bool {
        match self {
            Self::Name(name) => name == tool,
            Self::Wildcard(regex) => regex.is_match(tool),
        }
    }

    /// The pattern for this tool and no other. A page chooses the name, which may be `*`.
    pub fn exact(name: &str) -> String {
        let is_plain = !name.is_empty() && !name.contains(['*', ',', '"']);
        if is_plain { name.into() } else { serde_json::Value::from(name).to_string() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_stars_and_commas_are_special() {
        let names = ["delete_user", "delete_", "undelete_user", "pay", "a.b", "axb"];
        for (text, expected) in [
            ("delete_*", &["delete_user", "delete_"][..]),
            ("*_user", &["delete_user", "undelete_user"]),
            ("pay, a.b", &["pay", "a.b"]),
            ("Pay,a?b,[p]ay", &[]),
            ("\"*\"", &[]),
        ] {
            let pattern = ToolPattern::parse(text).unwrap();
            assert_eq!(names.into_iter().filter(|name| pattern.matches(name)).collect::<Vec<_>>(), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_exact_pattern_matches_its_name_alone(name in r#"[a*,"\\ \n]{0,4}"#, other in r#"[a*,"\\ \n]{0,4}"#) {
            let pattern = ToolPattern::parse(&ToolPattern::exact(&name)).unwrap();
            prop_assert!(pattern.matches(&name));
            prop_assert_eq!(pattern.matches(&other), other == name);
        }
    }
}
