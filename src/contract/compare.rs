use serde_json::Value;

use super::file::redacted;
use super::schemas::{self, Change, Side};
use crate::api::{ContractChange, Definition, ToolKind};

/// Agents decide by these hints whether to ask their user, to retry, to trust a result or to offer the tool at all.
/// Gaining one of the first list, or losing one of the second, lifts a precaution or breaks a promise.
const BREAKING_WHEN_GAINED: [&str; 4] = ["readOnlyHint", "idempotentHint", "autosubmit", "debugging"];
const BREAKING_WHEN_LOST: [&str; 7] = [
    "readOnlyHint",
    "idempotentHint",
    "autosubmit",
    "consequentialHint",
    "destructiveHint",
    "untrustedContentHint",
    "openWorldHint",
];

/// Breaking changes come first.
pub fn compare(old: &[Definition], new: &[Definition]) -> Vec<ContractChange> {
    let (old, new) = (&redacted(old), &redacted(new));
    let mut changes = Vec::new();
    let mut report = |tool: &Definition, found: Vec<Change>| {
        let named =
            |Change { breaking, place, message }| ContractChange { tool: tool.name.clone(), breaking, place, message };
        changes.extend(found.into_iter().map(named));
    };
    for tool in old {
        // Frames may each have a tool of this name; the most similar one is taken as its new version.
        let successors = new.iter().filter(|new| new.name == tool.name).map(|new| definitions(tool, new));
        let found = successors.min_by_key(|changes| schemas::severity(changes));
        report(tool, found.unwrap_or_else(|| vec![Change::new(true, "was removed")]));
    }
    for tool in new.iter().filter(|new| old.iter().all(|old| old.name != new.name)) {
        report(tool, vec![Change::new(false, "was added")]);
    }
    changes.sort_by_key(|change| !change.breaking);
    changes
}

fn definitions(old: &Definition, new: &Definition) -> Vec<Change> {
    let mut changes = schemas::compare(&old.input_schema, &new.input_schema, Side::Input);
    // Older browsers do not report outputSchema, so its absence says nothing of the output.
    match (&old.output_schema, &new.output_schema) {
        (Value::Null, Value::Null) => {}
        (Value::Null, _) => changes.push(Change::new(false, "now has an outputSchema")),
        (_, Value::Null) => changes.push(Change::new(false, "no longer has an outputSchema")),
        (old, new) => changes.extend(schemas::compare(old, new, Side::Output)),
    }
    for (changed, what) in [(old.title != new.title, "title"), (old.description != new.description, "description")] {
        changes.extend(changed.then(|| Change::new(false, format!("has a different {what}"))));
    }
    for (from, to, verb, breaking) in
        [(old, new, "no longer has", &BREAKING_WHEN_LOST[..]), (new, old, "now has", &BREAKING_WHEN_GAINED)]
    {
        let hints = from.annotations.keys().filter(|name| from.has_annotation(name) && !to.has_annotation(name));
        // Only a form has autosubmit, so a change of kind covers it.
        let hints = hints.filter(|name| *name != "autosubmit" || old.kind == new.kind);
        changes.extend(hints.map(|name| Change::new(breaking.contains(&name.as_str()), format!("{verb} {name}"))));
    }
    if old.kind != new.kind {
        let message = if new.kind == ToolKind::Form { "is now a form" } else { "is no longer a form" };
        changes.push(Change::new(old.waits_for_person() != new.waits_for_person(), message));
    }
    changes
}
