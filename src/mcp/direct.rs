//! The tools of allowed origins, offered to the MCP client as its own: `page_<name>`.

use std::collections::{BTreeMap, HashMap};

use rmcp::model::{self, ToolAnnotations};
use serde_json::json;

use crate::agent::names;
use crate::api::{Policy, Tool};
use crate::lint;

const PREFIX: &str = "page_";
/// Clients allow 64 characters, their own prefix included, such as `mcp__webmcp__`.
const LONGEST_NAME: usize = 48;
/// Past this many remembered names, a new tool gets a name with a hash, which need not be remembered.
const MOST_OWNERS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub origin: String,
    pub tool: String,
}

#[derive(Default)]
pub struct DirectTools {
    /// None until the tools are first known.
    offered: Option<BTreeMap<String, (Target, model::Tool)>>,
    /// An untagged name stays with the first tool to take it, so that it never comes to mean another.
    owners: HashMap<String, Target>,
    /// Whether clients can take each of the present schemas, which is slow to find out.
    usable: HashMap<String, bool>,
}

impl DirectTools {
    /// Says whether the client should list the tools again.
    pub fn update(&mut self, tools: &[Tool]) -> bool {
        let known = std::mem::take(&mut self.usable);
        let mut allowed: Vec<_> = tools.iter().filter(|tool| tool.rule == Some(Policy::Allow)).collect();
        allowed.retain(|tool| {
            let (schema, text) = (&tool.definition.input_schema, tool.definition.input_schema.to_string());
            let verdict = known.get(&text).copied();
            *self
                .usable
                .entry(text)
                .or_insert_with(|| verdict.unwrap_or_else(|| lint::breaks_mcp_clients(schema).is_none()))
        });
        // Which of two tools gets a name that both want must not depend on the order of the tabs.
        allowed.sort_by_key(|&tool| (tool.definition.name.contains('.'), &tool.origin, &tool.definition.name));
        let mut offered = BTreeMap::new();
        for tool in allowed {
            let target = Target { origin: tool.origin.clone(), tool: tool.definition.name.clone() };
            let name = self.name(&target);
            offered.entry(name.clone()).or_insert_with(|| (target, describe(name, tool)));
        }
        let changed = self.offered.as_ref().is_some_and(|before| *before != offered);
        self.offered = Some(offered);
        changed
    }

    pub fn tools(&self) -> impl Iterator<Item = model::Tool> {
        self.offered.iter().flatten().map(|(_, (_, tool))| tool.clone())
    }

    pub fn target(&self, name: &str) -> Option<Target> {
        Some(self.offered.as_ref()?.get(name)?.0.clone())
    }

    fn name(&mut self, target: &Target) -> String {
        let name = format!("{PREFIX}{}", names::portable(&target.tool));
        if name.len() <= LONGEST_NAME && !names::seems_tagged(&name) {
            if self.owners.len() < MOST_OWNERS {
                self.owners.entry(name.clone()).or_insert_with(|| target.clone());
            }
            if self.owners.get(&name) == Some(target) {
                return name;
            }
        }
        names::tagged(&name, &format!("{} {}", target.origin, target.tool), LONGEST_NAME)
    }
}

fn describe(name: String, Tool { definition, origin, .. }: &Tool) -> model::Tool {
    let mut schema = definition.input_schema.as_object().cloned().unwrap_or_default();
    schema.insert("type".into(), json!("object"));
    schema.entry("properties").or_insert(json!({}));
    let description = format!("A tool of the web page {origin}, which describes it so: {}", definition.description);
    let mut tool = model::Tool::new(name, description, schema);
    tool.title.clone_from(&definition.title);
    tool.annotations = definition.has_annotation("readOnlyHint").then(|| ToolAnnotations::new().read_only(true));
    tool
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::Definition;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn names_are_legal_distinct_and_never_change_hands(
            pairs in prop::collection::btree_set(("https://[ab]", "[a._]{1,2}|x{60}[a.é]"), 1..12),
        ) {
            let tool = |(origin, name): &(String, String)| {
                let definition = Definition { name: name.clone(), ..Definition::default() }.into();
                Tool { definition, origin: origin.clone(), rule: Some(Policy::Allow), ..Tool::default() }
            };
            let tools: Vec<_> = pairs.iter().map(tool).collect();
            let (mut direct, mut meanings) = (DirectTools::default(), BTreeMap::new());
            let legal = regex::Regex::new("^page_[A-Za-z0-9_-]{1,43}$").unwrap();
            for open in [&tools[tools.len() / 2..], &tools, &tools[..tools.len() / 2]] {
                direct.update(open);
                prop_assert_eq!(direct.tools().count(), open.len());
                for offered in direct.tools() {
                    let target = direct.target(&offered.name).unwrap();
                    prop_assert!(legal.is_match(&offered.name));
                    prop_assert_eq!(&*meanings.entry(offered.name).or_insert(target.clone()), &target);
                }
            }
            prop_assert_eq!(meanings.len(), tools.len());
        }
    }
}
