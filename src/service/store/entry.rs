//! A call as it is stored.

use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::words;
use crate::api::{Call, CallError, CallId, CallStatus, CallerKind, Definition};
use crate::content::Content;
use crate::report::text::{PREVIEW_CHARS, clip, preview};

/// The flags that the `is:` filter tests. They are stored as these bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    BrokeSchema = 1,
    Navigated = 2,
    AwaitsPerson = 4,
    Imported = 8,
    Replay = 16,
    Cut = 32,
    Edited = 64,
    MadeUp = 128,
    Inferred = 256,
}

impl Mark {
    /// The user had a hand in these calls, so they say nothing about a tool or its callers.
    pub const ALTERED_BY_USER: i64 = Self::Edited as i64 | Self::MadeUp as i64;

    pub fn is_in(self, marks: i64) -> bool {
        marks & self as i64 != 0
    }

    fn all_of(call: &Call) -> i64 {
        let marks = [
            (Self::BrokeSchema, !call.input_problems.is_empty()),
            (Self::Navigated, call.navigated),
            (Self::AwaitsPerson, call.awaits_person),
            (Self::Imported, call.imported),
            (Self::Replay, call.replay_of.is_some()),
            (Self::Cut, call.cut.is_some() || call.input_cut.is_some()),
            (Self::Edited, call.is_edited()),
            (Self::MadeUp, call.is_made_up()),
            (Self::Inferred, call.inferred),
        ];
        marks.into_iter().filter(|(_, holds)| *holds).map(|(mark, _)| mark as i64).sum()
    }
}

/// What the calls of a series share, apart from their definition.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SeriesKey {
    pub origin: String,
    pub tool: String,
    pub caller_kind: CallerKind,
    pub caller_name: Option<String>,
    pub status: CallStatus,
    pub marks: i64,
    /// Stored in the column `pace`.
    pub duration_ceiling: Option<u64>,
}

pub struct Entry {
    pub id: CallId,
    pub key: SeriesKey,
    pub definition: Option<Arc<Definition>>,
    pub started: i64,
    pub duration: Option<f64>,
    pub uid: String,
    pub output_chars: usize,
    pub input_preview: String,
    pub result_preview: String,
    pub words: String,
    pub body: String,
}

impl Entry {
    pub fn new(call: &Call, body: String) -> Self {
        let duration = call.duration_ms.filter(|duration| duration.is_finite());
        let result_preview = match &call.error {
            Some(error) => clip(&error.message, PREVIEW_CHARS).into_owned(),
            None if call.output.is_null() => String::new(),
            None => match texts(&call.output).and_then(|mut texts| texts.next()) {
                Some(text) => clip(text, PREVIEW_CHARS).into_owned(),
                None => preview(&call.output),
            },
        };
        Self {
            id: call.id,
            key: SeriesKey {
                origin: call.origin.clone(),
                tool: call.tool.clone(),
                caller_kind: call.caller.kind,
                caller_name: call.caller.name.clone(),
                status: call.status,
                marks: Mark::all_of(call),
                duration_ceiling: duration.map(round_up),
            },
            definition: call.definition.clone(),
            started: call.started_at.timestamp_millis(),
            duration,
            uid: call.uid.clone(),
            output_chars: call.cut.as_ref().map_or_else(|| output_chars(&call.output), |cut| cut.bytes),
            input_preview: preview(&call.input),
            result_preview,
            words: words::of_call(call),
            body,
        }
    }
}

/// Rounds up to 1, 2, 5, 10, 20… A `slower:` filter with such a number then takes or leaves each series whole.
fn round_up(duration: f64) -> u64 {
    let mut steps = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    steps.find(|step| duration <= *step as f64).unwrap_or(1 << 50)
}

/// The texts of a result that is made of text blocks alone.
fn texts(output: &Value) -> Option<impl Iterator<Item = &str>> {
    Content::of(output).filter(Content::is_all_text).map(|content| content.texts())
}

/// The length of the result as an agent reads it; 0 if the tool returned nothing.
fn output_chars(output: &Value) -> usize {
    match (output, texts(output)) {
        (_, Some(texts)) => texts.map(|text| text.chars().count()).sum(),
        (Value::Null, _) => 0,
        // The browser sends these for `undefined` and for the empty string.
        (Value::String(text), _) if text == "undefined" || text == "Operation succeeded" => 0,
        (Value::String(text), _) => text.chars().count(),
        (Value::Object(fields), _) if fields.is_empty() => 0,
        _ => crate::json::size(output),
    }
}

/// A call without its definition and the fields that are at their default.
pub struct Brief<'a>(pub &'a Call);

impl Serialize for Brief<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut map, default) = (serializer.serialize_map(None)?, Call::default());
        macro_rules! write_fields {
            ($($field:ident $name:literal)*) => {
                let Call { $($field,)* definition: _, answer_by: _, notes: _ } = self.0;
                $(if *$field != default.$field { map.serialize_entry($name, $field)?; })*
            };
        }
        write_fields! {
            id "id" uid "uid" started_at "startedAt" duration_ms "durationMs" origin "origin" url "url"
            page "page" tool "tool" caller "caller" status "status" input "input" output "output" error "error"
            navigated "navigated" awaits_person "awaitsPerson" input_problems "inputProblems"
            output_problems "outputProblems" conversion "conversion" cut "cut" decision "decision"
            activity "activity" replay_of "replayOf" imported "imported" untrusted "untrusted"
            input_cut "inputCut" next_page_data "nextPageData" inferred "inferred" after_cancel "afterCancel"
            page_url "pageUrl" load "load"
        }
        map.end()
    }
}

pub fn body(call: &Call) -> String {
    serde_json::to_string(&Brief(call)).expect("a call is JSON")
}

/// Settles a call whose outcome will never be reported.
pub fn mark_lost(call: &mut Call, why: &str) {
    call.status = CallStatus::Lost;
    call.awaits_person = false;
    call.error = Some(CallError { message: why.into(), stack: None });
}
