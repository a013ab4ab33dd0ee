//! Names for a page's tools that agents accept: clients of the MCP server, and the providers of models.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

const LONGEST_FOR_MODELS: usize = 64;
const TAG_LENGTH: usize = 10;

/// With `_` for each character that is no ASCII letter, digit or `-`.
pub fn portable(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// The start of a portable name, and a hash of what tells its tool from others.
pub fn tagged(name: &str, identity: &str, longest: usize) -> String {
    let room = longest - TAG_LENGTH - 1;
    format!("{name:.room$}_{:.TAG_LENGTH$x}", Sha256::digest(identity))
}

pub fn seems_tagged(name: &str) -> bool {
    let is_tag = |end: &str| end.len() == TAG_LENGTH && end.bytes().all(|digit| digit.is_ascii_hexdigit());
    name.rsplit('_').next().is_some_and(is_tag)
}

/// The name itself, if every provider takes it.
pub fn for_model(name: &str) -> String {
    let starts_well = name.starts_with(|letter: char| !letter.is_ascii_digit() && letter != '-');
    let legal = format!("{}{}", if starts_well { "" } else { "_" }, portable(name));
    if legal.len() <= LONGEST_FOR_MODELS { legal } else { tagged(&legal, name, LONGEST_FOR_MODELS) }
}

/// A distinct name for each. A legal name stays with the first tool that has it.
///
/// A tag does not depend on the origin, whose port may differ from one run to the next.
pub fn all_for_model(own: &[&str]) -> Vec<String> {
    let mut taken = HashSet::new();
    let keeps: Vec<_> = own.iter().map(|&name| for_model(name) == name && taken.insert(name.to_owned())).collect();
    let names = own.iter().zip(keeps).map(|(name, keeps)| {
        let legal = for_model(name);
        let tagged = (1..).map(|count| tagged(&legal, &format!("{name} {count}"), LONGEST_FOR_MODELS));
        [legal.clone()].into_iter().chain(tagged).find(|name| keeps || taken.insert(name.clone())).unwrap_or_default()
    });
    names.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_are_legal_and_distinct_and_a_legal_one_is_kept(
            own in prop::collection::vec("[a._1é-]{0,2}|x{63}[a.é]{1,2}", 1..12),
        ) {
            let legal = regex::Regex::new("^[A-Za-z_][A-Za-z0-9_-]{0,63}$").unwrap();
            let names = all_for_model(&own.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert_eq!(names.iter().collect::<HashSet<_>>().len(), own.len());
            for (at, name) in names.iter().enumerate() {
                prop_assert!(legal.is_match(name));
                prop_assert_eq!(*name == own[at], legal.is_match(&own[at]) && !own[..at].contains(&own[at]));
            }
        }
    }
}
