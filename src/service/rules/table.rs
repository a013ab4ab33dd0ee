//! What a set of rules means for a frame and its tools.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Policy, Result, Rule, ToolPattern};
use crate::service::gate::{FrameOrigins, Gate};

#[derive(Clone, Default)]
pub struct Table(BTreeMap<String, OriginRules>);

#[derive(Clone, Default)]
struct OriginRules {
    all_tools: Option<Policy>,
    /// By the pattern's text.
    exceptions: BTreeMap<String, (ToolPattern, Policy)>,
}

impl OriginRules {
    /// A tool's own name outranks wildcards, which outrank the origin. Among equals the strictest wins.
    fn policy(&self, tool: Option<&str>) -> Option<Policy> {
        let matching = self.exceptions.values().filter(|(pattern, _)| tool.is_some_and(|tool| pattern.matches(tool)));
        let ranked = matching.map(|(pattern, policy)| (matches!(pattern, ToolPattern::Name(_)), *policy));
        ranked.max().map(|(_, policy)| policy).or(self.all_tools)
    }
}

impl Table {
    /// Returns the policy that the rule had before.
    pub fn set(&mut self, origin: String, tool: Option<String>, policy: Option<Policy>) -> Result<Option<Policy>> {
        let rules = self.0.entry(origin).or_default();
        let Some(tool) = tool else { return Ok(std::mem::replace(&mut rules.all_tools, policy)) };
        let pattern = ToolPattern::parse(&tool)?;
        let replaced = match policy {
            Some(policy) => rules.exceptions.insert(tool, (pattern, policy)),
            None => rules.exceptions.remove(&tool),
        };
        Ok(replaced.map(|(_, policy)| policy))
    }

    pub fn list(&self) -> Vec<Rule> {
        let mut list = Vec::new();
        for (origin, rules) in &self.0 {
            let rule = |tool, policy| Rule { origin: origin.clone(), tool, policy };
            list.extend(rules.all_tools.map(|policy| rule(None, policy)));
            list.extend(rules.exceptions.iter().map(|(tool, (_, policy))| rule(Some(tool.clone()), *policy)));
        }
        list
    }

    pub fn policy(&self, origins: &FrameOrigins, tool: Option<&str>) -> Option<Policy> {
        let of = |origin: &String| self.0.get(origin)?.policy(tool);
        of(&origins.origin).or_else(|| origins.bound_by.iter().filter_map(of).filter(|it| *it != Policy::Allow).max())
    }

    /// A page knows no wildcards. Where one denies or asks, the gate holds every tool that is not known to be open.
    pub fn gate(&self, origins: &FrameOrigins, tools: &[&str]) -> Gate {
        let is_closed = |tool: Option<&str>| self.policy(origins, tool) > Some(Policy::Allow);
        let reaching = origins.bound_by.iter().chain([&origins.origin]).filter_map(|origin| self.0.get(origin));
        let (mut closed, mut names) = (is_closed(None), BTreeSet::new());
        for (pattern, policy) in reaching.flat_map(|rules| rules.exceptions.values()) {
            match pattern {
                ToolPattern::Name(name) => _ = names.insert(name.as_str()),
                ToolPattern::Wildcard(_) => {
                    closed |= *policy > Policy::Allow;
                    names.extend(tools);
                }
            }
        }
        let except = names.into_iter().filter(|name| is_closed(Some(name)) != closed);
        Gate { closed, except: except.map(str::to_owned).collect() }
    }

    pub fn ruled_origins(&self) -> Vec<String> {
        let ruled = self.list().into_iter().filter(|rule| rule.policy > Policy::Allow);
        ruled.map(|rule| rule.origin).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;

    const TOOLS: [&str; 4] = ["get_user", "get_secret", "delete_user", "pay"];

    fn table(rules: &[(&str, Option<&str>, Policy)]) -> Table {
        let mut table = Table::default();
        for (origin, tool, policy) in rules {
            table.set((*origin).into(), tool.map(str::to_owned), Some(*policy)).unwrap();
        }
        table
    }

    #[test]
    fn a_name_outranks_wildcards_of_which_the_strictest_outranks_the_origin() {
        let table = table(&[
            ("a", None, Policy::Ask),
            ("a", Some("get_*"), Policy::Allow),
            ("a", Some("*_secret,delete_*"), Policy::Deny),
            ("a", Some("delete_user"), Policy::Allow),
        ]);
        let frame = FrameOrigins { origin: "a".into(), bound_by: Vec::new() };
        let policies = TOOLS.map(|tool| table.policy(&frame, Some(tool)).unwrap());
        assert_eq!(policies, [Policy::Allow, Policy::Deny, Policy::Allow, Policy::Ask]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_gate_holds_every_closed_tool_and_no_known_open_one(
            rules in prop::collection::vec((
                select(&["a", "b"][..]),
                prop::option::of(select(&["get_*", "*_user", "pay", "get_user", "pay,get_secret"][..])),
                select(&[Policy::Allow, Policy::Ask, Policy::Deny][..]),
            ), 0..5),
            known in subsequence(&TOOLS[..], 0..=4),
            is_opaque: bool,
        ) {
            let (origin, bound_by) = if is_opaque { ("null", vec!["a".into(), "b".into()]) } else { ("a", Vec::new()) };
            let (table, frame) = (table(&rules), FrameOrigins { origin: origin.into(), bound_by });
            let gate = table.gate(&frame, &known);
            for tool in TOOLS {
                let is_held = gate.closed != gate.except.contains(&tool.to_owned());
                let is_closed = table.policy(&frame, Some(tool)) > Some(Policy::Allow);
                prop_assert!(is_held == is_closed || (is_held && !known.contains(&tool)), "{tool}");
            }
        }
    }
}
