//! Flattens a schema's unions, type lists and enums into one list, however they were written.

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::schema::{Shape, Validator, type_of};
use crate::text::clip;

const KINDS: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
#[rustfmt::skip]
const LIMITS: [&str; 15] = [
    "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern",
    "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "required", "properties",
];
const MAX_NAMED: usize = 10;

/// All values of one type that satisfy the shape's constraints.
pub struct Variant<'a> {
    pub kind: &'a str,
    pub shape: Shape<'a>,
}

#[derive(Default)]
pub struct Variants<'a> {
    pub open: Vec<Variant<'a>>,
    /// The values that are listed one by one, by their JSON text.
    listed: IndexMap<String, &'a Value>,
}

pub fn variants<'a>(shape: &Shape<'a>) -> Variants<'a> {
    let mut variants = Variants::default();
    for shape in shape.leaves() {
        let kinds = shape.types().unwrap_or(KINDS.into());
        match shape.choices() {
            Some(choices) => variants.list(choices.iter().filter(|value| kinds.contains(&type_of(value)))),
            None => kinds.into_iter().for_each(|kind| match kind {
                "null" => variants.list([&Value::Null]),
                "boolean" => variants.list([&Value::Bool(true), &Value::Bool(false)]),
                _ => variants.open.push(Variant { kind, shape: shape.clone() }),
            }),
        }
    }
    variants
}

impl<'a> Variants<'a> {
    fn list(&mut self, values: impl IntoIterator<Item = &'a Value>) {
        // 1 and 1.0 are one number.
        let text = |value: &Value| value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string());
        self.listed.extend(values.into_iter().map(|value| (text(value), value)));
    }

    pub fn has(&self, kind: &str) -> bool {
        self.open.iter().any(|variant| variant.kind == kind)
    }

    /// Describes the types and listed values that this allows and `other` does not.
    pub fn missing_from(&self, other: &Self) -> Option<String> {
        let lacks = |kind: &str| self.has(kind) && !other.has(kind);
        let kinds = KINDS.into_iter().filter(|kind| lacks(kind)).filter_map(|kind| match kind {
            "integer" if lacks("number") => None,
            "number" if other.has("integer") => Some("a fraction".into()),
            _ if other.listed.values().any(|value| type_of(value) == kind) => Some(format!("any other {kind}")),
            "object" | "array" | "integer" => Some(format!("an {kind}")),
            _ => Some(format!("a {kind}")),
        });
        let values =
            self.listed.iter().filter(|(text, value)| !other.listed.contains_key(*text) && !other.admits(value));
        let mut missing: Vec<String> = kinds.chain(values.map(|(text, _)| clip(text, 60).into())).collect();
        if missing.len() > MAX_NAMED {
            let more = missing.split_off(MAX_NAMED - 1).len();
            missing.push(format!("{more} more"));
        }
        let last = missing.pop()?;
        Some(if missing.is_empty() { last } else { format!("{} or {last}", missing.join(", ")) })
    }

    fn admits(&self, value: &Value) -> bool {
        self.open.iter().filter(|variant| variant.kind == type_of(value)).any(|Variant { shape, .. }| {
            let limits =
                LIMITS.into_iter().flat_map(|keyword| shape.all(keyword).map(move |limit| json!({keyword: limit})));
            limits
                .into_iter()
                .all(|limit| Validator::new(&limit).and_then(|limit| limit.check(value)).unwrap_or_default().is_empty())
        })
    }
}
