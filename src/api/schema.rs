use serde::{Deserialize, Serialize};
use serde_json::Value;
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
