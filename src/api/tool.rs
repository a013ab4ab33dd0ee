use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::{Policy, Time};

/// What a tool says about itself. All of it is the page's untrusted words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    /// An object or null.
    pub input_schema: Value,
    /// An object or null.
    pub output_schema: Value,
    /// Named as the page names them (`readOnlyHint`), misspelt ones included where they were seen.
    /// A form that submits itself has `autosubmit`.
    pub annotations: Map<String, Value>,
    pub kind: ToolKind,
    /// The fields of a form that the page marks as secret, by `type` or `autocomplete`. Its schema does not say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub secret_fields: Vec<String>,
}

impl Definition {
    pub fn has_annotation(&self, name: &str) -> bool {
        self.annotations.get(name) == Some(&Value::Bool(true))
    }

    pub fn is_read_only(&self) -> bool {
        self.has_annotation("readOnlyHint")
    }

    /// An agent only fills a form without autosubmit, and a person submits it.
    pub fn waits_for_person(&self) -> bool {
        self.kind == ToolKind::Form && !self.has_annotation("autosubmit")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ToolKind {
    #[default]
    Script,
    Form,
}

/// A definition, registered in a document that is open now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    #[serde(flatten)]
    pub definition: Arc<Definition>,
    pub origin: String,
    /// The address of the tool's frame.
    pub url: String,
    pub page: String,
    /// Equal to `page` for the main frame.
    pub frame: String,
    /// Differs for each document that the frame loads.
    pub document: String,
    pub polyfilled: bool,
    pub exposed_to: Vec<String>,
    /// What the page gave as `inputSchema`, when that was not an object.
    pub rejected_schema: Option<Value>,
    /// Where it was registered, innermost call first.
    pub source: Vec<SourceLine>,
    pub registered_at: Time,
    /// When it last took a different definition in this document.
    pub changed_at: Option<Time>,
    /// The rule in force for this tool.
    pub rule: Option<Policy>,
    /// Why a rule cannot bind other callers of this tool.
    pub ungated: Option<Ungated>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ungated {
    pub reason: String,
    pub reload_helps: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourceLine {
    pub function: String,
    pub url: String,
    /// Counted from 1, as is `column`.
    pub line: u32,
    pub column: u32,
}

/// Narrows an operation to some frames; what is left out matches all.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Scope {
    /// As a person types it: with a path, capitals or no scheme.
    pub origin: Option<String>,
    /// An id or its first characters, as is `frame`.
    pub page: Option<String>,
    pub frame: Option<String>,
    pub document: Option<String>,
}

/// Lists tools. An agent is not shown those that a rule denies.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Tools {
    pub scope: Scope,
}
