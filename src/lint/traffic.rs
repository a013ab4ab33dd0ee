//! What a tool's logged calls show.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::Notes;
use super::catalog::*;
use crate::api::{CallStatus, Definition, Sample, Write};

const MAX_OUTPUT_CHARS: usize = 1_500;
const SLOW_MS: f64 = 5_000.0;

static WARNS_OF_DELAY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)\b(takes?|lasts?)\b[\w ,~-]{0,30}\b(seconds?|minutes?|while|time|\d+ ?s)\b|\b(slow|long[ -]running|waits?)\b";
    Regex::new(pattern).expect("it is valid")
});

pub fn warns_of_delay(definition: &Definition) -> bool {
    WARNS_OF_DELAY.is_match(&definition.description)
}

/// The first few different writes, as the end of a sentence.
pub fn describe_writes<'a>(writes: impl IntoIterator<Item = &'a Write>) -> String {
    let actions: IndexMap<_, _> = writes.into_iter().map(|write| (write.target(), write.action.as_str())).collect();
    let actions: Vec<_> = actions.into_values().take(5).collect();
    format!("{}, though the tool has readOnlyHint.", actions.join(" and "))
}

pub fn check(notes: &mut Notes, samples: &[Sample], writes: &[Write]) {
    let definition = &notes.tool.definition;
    // A fix to `execute` leaves the definition as it was, so only calls since the tool was registered count. Until
    // there is one, the latest call stands in: any before it may have run code that has been fixed since.
    let is_current = |sample: &Sample| sample.started_at >= notes.tool.registered_at;
    let samples = samples.iter().enumerate().filter(|(at, sample)| *at == 0 || is_current(sample));
    let samples: Vec<_> = samples.map(|(_, sample)| sample.clone()).collect();
    let succeeded = || samples.iter().filter(|sample| sample.status == CallStatus::Ok);
    let latest = |holds: fn(&Sample) -> bool| succeeded().filter(|sample| holds(sample)).max_by_key(|sample| sample.id);

    if let Some(Sample { id, .. }) = latest(|sample| sample.broke_schema) {
        let message = format!("Call {id} broke the schema and still succeeded: the browser does not check input.");
        notes.add(ACCEPTED_INVALID_INPUT, "/inputSchema", message);
    }
    if let Some(Sample { id, .. }) = latest(|sample| sample.returned_nothing && !sample.navigated) {
        notes.add(EMPTY_RESULT, "", format!("Call {id} returned nothing, so an agent cannot tell whether it worked."));
    }
    if let Some(Sample { id, output_chars, .. }) =
        latest(|sample| sample.output_chars > MAX_OUTPUT_CHARS && !sample.navigated)
    {
        let message =
            format!("Call {id} returned {output_chars} characters. Chrome advises at most {MAX_OUTPUT_CHARS}.");
        notes.add(LARGE_RESULT, "", message);
    }

    // A write belongs to the last call that had started by then.
    let call_of = |write: &Write| samples.iter().find(|sample| sample.started_at <= write.at);
    if let Some(Sample { id, .. }) = writes.iter().rev().find_map(call_of).filter(|_| definition.is_read_only()) {
        let own = writes.iter().filter(|write| call_of(write).is_some_and(|sample| sample.id == *id));
        notes.add(READ_ONLY_WRITE, "/annotations/readOnlyHint", format!("Call {id} {}", describe_writes(own)));
    }

    // A call that timed out says how long its caller waited, and not how long the tool takes.
    let mut durations: Vec<f64> = succeeded().filter_map(|sample| sample.duration_ms).collect();
    durations.sort_by(f64::total_cmp);
    if let Some(median) = durations.get(durations.len() / 2).filter(|median| **median > SLOW_MS)
        && !definition.waits_for_person()
        && !warns_of_delay(definition)
    {
        notes.add(
            SLOW_TOOL,
            "",
            format!("A typical call takes {:.1} s, and the description gives no warning.", median / 1000.0),
        );
    }
}
