//! Describes a schema for the front ends, so that none of them has to read JSON Schema.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Shape, within};
use crate::api::{Choice, Outline, Property, Variant};
use crate::json;

const TYPES: [&str; 6] = ["string", "number", "boolean", "object", "array", "null"];
#[rustfmt::skip]
const DETAILS: [&str; 12] = [
    "format", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
    "minItems", "maxItems", "pattern", "default",
];
/// Unions that multiply can describe more variants than anyone can choose from.
const MAX_BRANCHES: usize = 200;
const MAX_CONSTANTS: usize = 10_000;
/// References let a small schema describe a huge outline. Places beyond this size are left to take any value.
const BASE_BYTES: usize = 2 << 20;
const BYTES_PER_SCHEMA_BYTE: usize = 10;

pub fn outline(schema: &Value) -> Outline {
    let root = Shape::of(schema);
    let mut reader = Reader { shapes: IndexMap::new(), room: BASE_BYTES + BYTES_PER_SCHEMA_BYTE * json::size(schema) };
    let (anything, root) = (reader.place(root.inner([])), reader.place(root));
    let mut places = Vec::new();
    // Outer places are read first, so running out of time or room costs only the deepest.
    _ = within(json::size(schema), || {
        while let Some((_, shape)) = reader.shapes.get_index(places.len()).filter(|_| reader.room > 0) {
            let shape = shape.clone();
            places.push(reader.variants(&shape));
        }
    });
    let unread = vec![Variant { kind: "string".into(), ..Variant::default() }];
    places.resize(reader.shapes.len(), places.first().cloned().unwrap_or(unread));
    Outline { places, root, anything }
}

struct Reader<'a> {
    /// The shape of each place, by its identity.
    shapes: IndexMap<Vec<usize>, Shape<'a>>,
    room: usize,
}

impl<'a> Reader<'a> {
    fn place(&mut self, shape: Shape<'a>) -> usize {
        let entry = self.shapes.entry(shape.identity());
        let index = entry.index();
        entry.or_insert(shape);
        index
    }

    fn variants(&mut self, whole: &Shape<'a>) -> Vec<Variant> {
        let mut leaves = whole.leaves();
        let branches: Vec<_> = leaves.by_ref().take(MAX_BRANCHES).collect();
        let Some(first) = branches.first() else { return self.variants(&whole.inner([])) };
        // A union of constants, which is how a form's list has titles, is one list of choices.
        if branches.len() > 1 && branches.iter().all(|branch| branch.choices().is_some()) {
            let choices =
                Some(branches.iter().cloned().chain(leaves).take(MAX_CONSTANTS).flat_map(|it| choices(&it)).collect());
            return vec![self.counted(Variant { choices, ..described(whole, kinds(first)[0]) })];
        }
        let mut variants = Vec::new();
        for branch in &branches {
            variants.extend(kinds(branch).into_iter().map(|kind| self.variant(branch, kind)));
            if self.room == 0 {
                break;
            }
        }
        variants
    }

    fn variant(&mut self, shape: &Shape<'a>, kind: &str) -> Variant {
        let mut variant = described(shape, kind);
        match kind {
            _ if shape.choices().is_some() => variant.choices = Some(choices(shape)),
            "object" => {
                let (mut properties, required) = (shape.properties(), shape.required());
                let is_open = match shape.get("additionalProperties") {
                    Some(_) => !shape.other_properties().allows_nothing(),
                    None => shape.get("properties").is_none_or(|listed| !listed.is_object()),
                };
                required.iter().for_each(|name| _ = properties.entry(name).or_insert_with(|| shape.inner([])));
                for (name, property) in properties {
                    let (place, required) = (self.place(property), required.contains(name));
                    variant.properties.push(Property { name: name.into(), place, required });
                }
                variant.other_properties = is_open.then(|| self.place(shape.other_properties()));
            }
            "array" => {
                variant.tuple = (0..shape.tuple_length()).map(|at| self.place(shape.item(at))).collect();
                let rest = shape.item(variant.tuple.len());
                variant.items = rest.is_defined().then(|| self.place(rest));
            }
            _ => {}
        }
        self.counted(variant)
    }

    fn counted(&mut self, variant: Variant) -> Variant {
        self.room = self.room.saturating_sub(serde_json::to_vec(&variant).map_or(0, |json| json.len()));
        variant
    }
}

fn kinds<'a>(shape: &Shape<'a>) -> Vec<&'a str> {
    let mut kinds = shape.types().unwrap_or_default();
    let has_number = kinds.contains(&"number");
    kinds.retain(|kind| TYPES.contains(kind) || *kind == "integer" && !has_number);
    let has = |keyword| shape.get(keyword).is_some();
    match (shape.choices(), &kinds[..]) {
        (Some(_), [_]) | (None, [_, ..]) => kinds,
        (Some(_), _) => vec![if has("enum") { "enum" } else { "const" }],
        _ if has("properties") => vec!["object"],
        _ if has("items") || has("prefixItems") => vec!["array"],
        _ => TYPES.into(),
    }
}

fn described(shape: &Shape, kind: &str) -> Variant {
    let details = DETAILS.into_iter().filter_map(|keyword| Some((keyword.into(), shape.get(keyword)?.clone())));
    let description = shape.get("description").and_then(Value::as_str).map(Into::into);
    Variant { kind: kind.into(), title: title(shape), description, details: details.collect(), ..Variant::default() }
}

/// A branch's own title comes last, after that of its union.
fn title(shape: &Shape) -> Option<String> {
    shape.all("title").filter_map(Value::as_str).last().map(Into::into)
}

fn choices(shape: &Shape) -> Vec<Choice> {
    let values = shape.choices().unwrap_or_default();
    let title = title(shape).filter(|_| values.len() == 1);
    values.iter().map(|value| Choice { value: value.clone(), title: title.clone() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn kinds_at(outline: &Outline, place: usize) -> Vec<&str> {
        outline.places[place].iter().map(|variant| variant.kind.as_str()).collect()
    }

    #[test]
    fn references_all_of_and_type_lists_are_resolved() {
        let outline = outline(&json!({
            "properties": { "a": { "allOf": [{ "$ref": "#/$defs/a%20b" }] } },
            "allOf": [{ "properties": { "b": { "items": { "$ref": "#" } } }, "required": ["b", "c"] }],
            "$defs": { "a b": { "type": ["number", "null"] } },
        }));
        let [a, b, c] = &outline.places[outline.root][0].properties[..] else { panic!("{outline:?}") };
        assert_eq!([a, b, c].map(|it| (&*it.name, it.required)), [("a", false), ("b", true), ("c", true)]);
        assert_eq!(kinds_at(&outline, a.place), ["number", "null"]);
        assert_eq!((outline.places[b.place][0].items, c.place), (Some(outline.root), outline.anything));
    }

    #[test]
    fn a_union_of_constants_is_one_list_of_choices() {
        let outline = outline(&json!({ "anyOf": [{ "const": 1, "title": "One" }, { "const": "1" }] }));
        let choices: Vec<_> = outline.places[outline.root].iter().map(|variant| &variant.choices).collect();
        assert_eq!(json!(choices), json!([[{ "value": 1, "title": "One" }, { "value": "1", "title": null }]]));
    }

    #[test]
    fn a_schema_that_says_nothing_usable_takes_anything() {
        let remote = json!({ "$ref": "https://example.com/a.json" });
        for schema in [json!(null), json!(false), json!({ "$ref": "#" }), json!({ "type": "str" }), remote] {
            let outline = outline(&schema);
            assert_eq!(kinds_at(&outline, outline.root), TYPES, "{schema}");
        }
    }

    #[test]
    fn unions_that_multiply_come_to_an_end() {
        let either = |nth: usize| {
            let branch = |name: &str| json!({ "properties": { "x": { "$ref": "#" }, format!("{name}{nth}"): {} } });
            json!({ "anyOf": [branch("a"), branch("b")] })
        };
        let outline = outline(&json!({ "allOf": (0..12).map(either).collect::<Vec<_>>() }));
        let variants = &outline.places[outline.root];
        assert_eq!((variants.len(), variants[0].properties.len()), (MAX_BRANCHES, 13));
    }
}
