//! What happens in a page while it has calls under way.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use crate::api::{Activity, CallId, PageEvent};
use crate::text::clip;

/// A call keeps the latest events of its time, each with a bounded text.
const MAX_EVENTS: usize = 200;
const MAX_TEXT_CHARS: usize = 2_000;
const MAX_UNFINISHED_CALLS: usize = 25_000;
const MAX_UNFINISHED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct PageWatch {
    /// For each call under way: how many events came before it, and the size of its input.
    calls: BTreeMap<CallId, (usize, usize)>,
    bytes: usize,
    events: VecDeque<Event>,
    seen: usize,
}

struct Event {
    at: Instant,
    request: Option<String>,
    event: PageEvent,
}

impl PageWatch {
    pub fn begin(&mut self, call: CallId, bytes: usize) {
        self.bytes += bytes;
        let replaced = self.calls.insert(call, (self.seen, bytes));
        self.bytes -= replaced.map_or(0, |(_, bytes)| bytes);
    }

    /// The oldest call, if the page has more under way than we keep.
    pub fn crowded_out(&self) -> Option<CallId> {
        let is_crowded =
            self.calls.len() > MAX_UNFINISHED_CALLS || (self.bytes > MAX_UNFINISHED_BYTES && self.calls.len() > 1);
        self.calls.keys().next().copied().filter(|_| is_crowded)
    }

    pub fn is_idle(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn note(&mut self, request: Option<String>, mut event: PageEvent) {
        if let PageEvent::Console { text, .. }
        | PageEvent::Request { url: text, .. }
        | PageEvent::Navigation { url: text } = &mut event
            && text.len() > MAX_TEXT_CHARS
        {
            *text = clip(text, MAX_TEXT_CHARS).into();
        }
        self.seen += 1;
        self.events.drain(..(self.events.len() + 1).saturating_sub(MAX_EVENTS));
        self.events.push_back(Event { at: Instant::now(), request, event });
    }

    pub fn end_request(&mut self, id: &str, outcome: Result<u16, String>) {
        if let Some(Event { at, event, .. }) =
            self.events.iter_mut().rfind(|event| event.request.as_deref() == Some(id))
            && let PageEvent::Request { status, failure, duration_ms, .. } = event
        {
            *duration_ms = Some(milliseconds(*at, Instant::now()));
            match outcome {
                Ok(code) => *status = Some(code),
                Err(reason) => *failure = Some(reason),
            }
        }
    }

    pub fn end(&mut self, call: CallId, since: Instant) -> Vec<Activity> {
        let Some((seen_before, bytes)) = self.calls.remove(&call) else { return Vec::new() };
        self.bytes -= bytes;
        let count = self.seen - seen_before;
        let kept = self.events.iter().skip(self.events.len().saturating_sub(count));
        let dropped = (count > MAX_EVENTS)
            .then(|| Activity { at_ms: 0.0, event: PageEvent::Dropped { count: count - MAX_EVENTS } });
        dropped
            .into_iter()
            .chain(kept.map(|it| Activity { at_ms: milliseconds(since, it.at), event: it.event.clone() }))
            .collect()
    }
}

pub fn milliseconds(from: Instant, to: Instant) -> f64 {
    to.saturating_duration_since(from).as_micros() as f64 / 1_000.0
}
