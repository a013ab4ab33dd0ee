//! The order of calls. Each expected call is a letter, and a capital also fits the calls of the next letter.

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::trajectory::{Mismatch, compare, is_too_large};
use crate::suite::{self, Expected};

/// A text stands for a call, which is optional if it ends in `?`.
fn expected(nodes: &Value) -> Expected {
    fn written(node: &Value) -> Value {
        match node {
            Value::String(name) => json!({"functionName": &name[..1], "optional": name.ends_with('?')}),
            Value::Array(nodes) => nodes.iter().map(written).collect(),
            Value::Object(group) => group.iter().map(|(key, value)| (key.clone(), written(value))).collect(),
            other => other.clone(),
        }
    }
    let file = json!([{"expectedCall": written(nodes)}]).to_string();
    suite::parse(&file, Path::new("evals.json")).unwrap().remove(0).expected.unwrap()
}

fn fits(expected: &str, call: u8) -> bool {
    let letter = expected.as_bytes()[0];
    letter.to_ascii_lowercase() == call || letter.is_ascii_uppercase() && letter.to_ascii_lowercase() + 1 == call
}

fn mismatch(nodes: &Value, calls: &str) -> Option<Mismatch> {
    let Expected { calls: steps, order } = expected(nodes);
    compare(&order, calls.len(), &|step, call| fits(&steps[step].tool, calls.as_bytes()[call]))
}

#[test]
fn orders_allow_what_the_format_says() {
    let rows = [
        (json!(null), vec![""], vec!["a"]),
        (json!(["a", "b"]), vec!["ab"], vec!["", "a", "ba", "abb", "cab"]),
        (json!(["a?", "b"]), vec!["ab", "b"], vec!["a", "ba", "aab"]),
        // An optional call is greedy.
        (json!(["a?", "a"]), vec!["aa"], vec!["a"]),
        (json!([{"unordered": ["a", "b?"]}, "c"]), vec!["ac", "abc", "bac"], vec!["bc", "acb", "a"]),
        (json!([{"unordered": ["A", "a"]}]), vec!["ab", "ba", "aa"], vec!["bb", "a"]),
        (json!([{"unordered": ["A?", "a"]}]), vec!["a", "ab"], vec!["b"]),
        (json!([{"unordered": [{"ordered": ["a", "b"]}, "c"]}]), vec!["abc", "cab"], vec!["acb", "bac"]),
        (json!([{"ordered": ["a", "b"], "optional": true}, "c"]), vec!["abc", "c"], vec!["ac", "bc"]),
    ];
    for (nodes, allowed, refused) in rows {
        allowed.iter().for_each(|calls| assert_eq!(mismatch(&nodes, calls), None, "{nodes} on {calls}"));
        refused.iter().for_each(|calls| assert_ne!(mismatch(&nodes, calls), None, "{nodes} on {calls}"));
    }
}

#[test]
fn a_mismatch_says_what_could_have_come() {
    let nodes = json!(["a", {"unordered": ["b", "c", "d?"]}]);
    assert_eq!(mismatch(&nodes, "acx"), Some(Mismatch { at: 2, required: vec![1], optional: vec![3] }));
    assert_eq!(mismatch(&nodes, "acbx"), Some(Mismatch { at: 3, required: vec![], optional: vec![3] }));
    assert_eq!(mismatch(&nodes, ""), Some(Mismatch { at: 0, required: vec![0], optional: vec![] }));
}

#[test]
fn only_a_group_of_groups_has_a_limit() {
    let (calls, groups) = (json!([{"unordered": vec!["A"; 60]}]), json!([{"unordered": vec![["a"]; 16]}]));
    assert!(!is_too_large(&expected(&calls).order) && is_too_large(&expected(&groups).order));
    assert_eq!(mismatch(&calls, &"ab".repeat(29)).unwrap().at, 58);
}

/// With no optional call, and with the calls of one way through it.
fn nodes_and_path() -> impl Strategy<Value = (Value, String)> {
    let call = "[a-cA-B]".prop_map(|name| (json!(name), name.to_lowercase()));
    call.prop_recursive(3, 10, 3, |inner| {
        let members = prop::collection::vec(inner, 0..4);
        (members, any::<bool>()).prop_flat_map(|(members, is_ordered)| {
            let (nodes, paths): (Vec<_>, Vec<_>) = members.into_iter().unzip();
            let shuffled = if is_ordered { Just(paths).boxed() } else { Just(paths).prop_shuffle().boxed() };
            let group = json!({ if is_ordered { "ordered" } else { "unordered" }: nodes });
            (Just(group), shuffled.prop_map(|paths| paths.concat()))
        })
    })
}

/// Tries every way to give each call a member of its own.
fn can_pair(members: &[String], calls: &[u8]) -> bool {
    let Some((call, rest)) = calls.split_first() else { return members.iter().all(|member| member.ends_with('?')) };
    let others = |at: usize| [&members[..at], &members[at + 1..]].concat();
    (0..members.len()).any(|at| fits(&members[at], *call) && can_pair(&others(at), rest))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_path_is_allowed_but_not_with_a_call_more_or_less((nodes, path) in nodes_and_path(), at: usize) {
        prop_assert_eq!(mismatch(&nodes, &path), None);
        let at = at % (path.len() + 1);
        let stray = mismatch(&nodes, &format!("{}x{}", &path[..at], &path[at..]));
        prop_assert_eq!(stray.map(|mismatch| mismatch.at), Some(at));
        if at < path.len() {
            let short = mismatch(&nodes, &path[..at]).unwrap();
            prop_assert!(short.at == at && !short.required.is_empty());
        }
    }

    #[test]
    fn an_unordered_group_agrees_with_trying_every_pairing(
        members in prop::collection::vec("[a-cA-B]\\??", 0..6),
        calls in "[a-c]{0,5}",
    ) {
        let verdict = mismatch(&json!([{"unordered": members}, "z"]), &format!("{calls}z"));
        prop_assert_eq!(verdict.is_none(), can_pair(&members, calls.as_bytes()));
    }
}
