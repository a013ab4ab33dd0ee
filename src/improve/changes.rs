//! What overrides change, and how to make that change in the page.

use serde_json::json;

use crate::agent::overrides::place_of;
use crate::api::{Definition, Overrides, WordChange};

pub fn of(overrides: &Overrides, tools: &[Definition]) -> Vec<WordChange> {
    let mut changes = Vec::new();
    for (tool, wanted) in tools.iter().filter_map(|tool| Some((tool, overrides.0.get(&tool.name)?))) {
        let mut add = |parameter: Option<&String>, field: &str, old: &str, new: &String| {
            let (tool, parameter) = (tool.name.clone(), parameter.cloned());
            changes.push(WordChange { tool, parameter, field: field.into(), old: old.into(), new: new.clone() });
        };
        wanted.name.iter().for_each(|name| add(None, "name", &tool.name, name));
        wanted.description.iter().for_each(|text| add(None, "description", &tool.description, text));
        for (name, text) in &wanted.parameters {
            add(Some(name), "description", parameter_description(tool, name), text);
        }
    }
    changes
}

pub fn parameter_description<'a>(Definition { input_schema, .. }: &'a Definition, name: &str) -> &'a str {
    let parameter = place_of(input_schema, name).and_then(|place| input_schema.pointer(&place));
    parameter.and_then(|parameter| parameter["description"].as_str()).unwrap_or_default()
}

/// The texts are string literals, so that a model's words stay text when they are pasted into a script.
pub fn diff(changes: &[WordChange]) -> String {
    let literal = |text: &str| json!(text).to_string().replace("</", "<\\/").replace("<!--", "\\u003c!--");
    let hunk = |WordChange { tool, parameter, field, old, new }: &WordChange| {
        let place = parameter.as_ref().map(|name| format!(", parameter {name}")).unwrap_or_default();
        let heading = crate::hidden::visible_line(&format!("{tool}{place}"));
        let old = if old.is_empty() { String::new() } else { format!("-  {field}: {},\n", literal(old)) };
        format!("@@ {heading} @@\n{old}+  {field}: {},\n", literal(new))
    };
    changes.iter().map(hunk).collect()
}
