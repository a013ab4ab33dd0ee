use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// One way in which a value breaks a schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    /// A JSON Pointer into the value; empty for the whole of it.
    pub path: String,
    pub message: String,
}

/// Checks input as it is being typed.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct CheckInput {
    pub schema: Value,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InputCheck {
    /// The text is not a JSON object, so it cannot be sent.
    pub syntax: Option<SyntaxError>,
    pub problems: Vec<Problem>,
    /// What the page would not receive as typed, such as an integer that JavaScript rounds.
    pub warnings: Vec<Problem>,
    /// Why the schema cannot be used to check anything.
    pub schema_fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SyntaxError {
    pub message: String,
    /// Counted from 1, as is `column`.
    pub line: usize,
    pub column: usize,
}

/// Makes input that satisfies a schema.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Example {
    pub schema: Value,
}

/// Reads a schema for drawing a form or a list of parameters.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct ReadSchema {
    pub schema: Value,
}

/// A schema with its references followed, its `allOf`s merged and its unions taken apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    /// The variants that a value may take at each place. They refer to other places by index, as schemas can recurse.
    pub places: Vec<Vec<Variant>>,
    /// The place of the whole value.
    pub root: usize,
    /// The place of a value of which the schema says nothing.
    pub anything: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Variant {
    /// A JSON Schema type; or `enum` or `const` for choices that have none.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: Option<String>,
    pub description: Option<String>,
    /// Keywords such as `format`, `minimum` and `default`, with their values.
    pub details: Map<String, Value>,
    /// The only values that are allowed, if they are listed.
    pub choices: Option<Vec<Choice>>,
    pub properties: Vec<Property>,
    /// The place of properties that are not listed; none if the schema does not invite any.
    pub other_properties: Option<usize>,
    /// The places of an array's first items, each of which has its own schema.
    pub tuple: Vec<usize>,
    /// The place of an array's other items, if it has a schema.
    pub items: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    pub value: Value,
    pub title: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Property {
    pub name: String,
    pub place: usize,
    pub required: bool,
}
