//! An input schema at a glance.

use serde_json::Value;

use crate::api::{Outline, Property, Variant};
use crate::cli::terminal::{CYAN, Table, Text, YELLOW};

/// References let a small schema have very many nested parameters.
const MAX_NESTED_ROWS: usize = 500;

/// A line for each parameter, nested ones too.
pub fn parameters(schema: &Value) -> Text {
    let outline = crate::schema::outline(schema);
    let mut rows = Vec::new();
    collect(&outline, &[], outline.root, "    ", &mut rows);
    Table::new(&["", "", ""]).draw(rows)
}

/// `outer` has the places that this one lies in. Coming back to one of them ends a recursive schema.
fn collect(outline: &Outline, outer: &[usize], place: usize, indent: &str, rows: &mut Vec<[Text; 3]>) {
    if outer.contains(&place) || rows.len() >= MAX_NESTED_ROWS {
        return;
    }
    let (outer, mut has_listed) = ([outer, &[place]].concat(), false);
    for variant in &outline.places[place] {
        if !variant.properties.is_empty() && std::mem::replace(&mut has_listed, true) {
            rows.push([Text::from(indent).dim("or"), Text::new(), Text::new()]);
        }
        for Property { name, place, required } in &variant.properties {
            let Variant { details, description, .. } = &outline.places[*place][0];
            let details = details.iter().map(|(keyword, value)| format!(", {keyword} {value}"));
            rows.push([
                Text::from(indent).styled(CYAN, name).styled(YELLOW, if *required { "*" } else { "" }),
                Text::new().plain(type_of(outline, *place, true)).dim(details.collect::<String>()),
                Text::new().dim(description.as_deref().unwrap_or_default()),
            ]);
            collect(outline, &outer, *place, &format!("{indent}  "), rows);
        }
        variant.items.into_iter().for_each(|items| collect(outline, &outer, items, indent, rows));
    }
}

fn type_of(outline: &Outline, place: usize, with_items: bool) -> String {
    let names = outline.places[place].iter().flat_map(|variant| match (&variant.choices, variant.items) {
        (Some(choices), _) => choices.iter().map(|choice| choice.value.to_string()).collect(),
        (_, Some(items)) if with_items => vec![format!("array of {}", type_of(outline, items, false))],
        _ => vec![variant.kind.clone()],
    });
    let names = Vec::from_iter(names.collect::<indexmap::IndexSet<_>>());
    let is_any = outline.places[outline.anything].iter().all(|variant| names.contains(&variant.kind));
    if is_any { "any".into() } else { names.join(" | ") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn parameters_behind_references_and_unions_are_listed_once() {
        let schema = json!({
            "allOf": [{ "$ref": "#/$defs/node" }],
            "$defs": { "node": { "required": ["size"], "properties": {
                "size": { "type": "integer", "maximum": 9, "description": "How big." },
                "pay": { "oneOf": [{ "properties": { "by": { "const": "card" } } }, { "properties": { "note": {} } }] },
                "parts": { "type": "array", "items": { "$ref": "#" } },
            } } },
        });
        let drawn = anstream::adapter::strip_str(&super::parameters(&schema).render()).to_string();
        let lines: Vec<_> = drawn.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let expected = [
            "size* integer, maximum 9 How big.",
            "pay object",
            "by \"card\"",
            "or",
            "note any",
            "parts array of object",
        ];
        assert_eq!(lines, expected);
    }
}
