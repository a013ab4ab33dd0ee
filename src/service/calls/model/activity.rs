//! A page that has unfinished calls: what happens in it meanwhile, and how much memory those calls take.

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
pub struct PageActivity {
    calls: BTreeMap<CallId, Share>,
    bytes: usize,
    events: VecDeque<Event>,
    seen: usize,
}

#[derive(Default)]
struct Share {
    /// How many events came before the call.
    seen_before: usize,
    bytes: usize,
}

struct Event {
    at: Instant,
    request: Option<String>,
    event: PageEvent,
}

impl PageActivity {
    /// Starts the call's activity, or starts it again.
    pub fn begin(&mut self, call: CallId) {
        self.calls.entry(call).or_default().seen_before = self.seen;
    }

    /// Says whether this was the page's last call.
    pub fn end(&mut self, call: CallId) -> bool {
        self.bytes -= self.calls.remove(&call).map_or(0, |share| share.bytes);
        self.calls.is_empty()
    }

    pub fn add_bytes(&mut self, call: CallId, bytes: usize) {
        self.calls.entry(call).or_default().bytes += bytes;
        self.bytes += bytes;
    }

    pub fn oldest_if_over_limit(&self) -> Option<CallId> {
        let is_over = self.calls.len() > MAX_UNFINISHED_CALLS || self.bytes > MAX_UNFINISHED_BYTES;
        self.calls.keys().next().copied().filter(|_| is_over)
    }

    pub fn note(&mut self, now: Instant, request: Option<String>, mut event: PageEvent) {
        if let PageEvent::Console { text, .. }
        | PageEvent::Request { url: text, .. }
        | PageEvent::Navigation { url: text } = &mut event
            && text.len() > MAX_TEXT_CHARS
        {
            *text = clip(text, MAX_TEXT_CHARS).into();
        }
        self.seen += 1;
        self.events.drain(..(self.events.len() + 1).saturating_sub(MAX_EVENTS));
        self.events.push_back(Event { at: now, request, event });
    }

    pub fn end_request(&mut self, now: Instant, id: &str, outcome: Result<u16, String>) {
        if let Some(Event { at, event, .. }) =
            self.events.iter_mut().rfind(|event| event.request.as_deref() == Some(id))
            && let PageEvent::Request { status, failure, duration_ms, .. } = event
        {
            *duration_ms = Some(milliseconds(*at, now));
            match outcome {
                Ok(code) => *status = Some(code),
                Err(reason) => *failure = Some(reason),
            }
        }
    }

    pub fn during(&self, call: CallId, since: Instant) -> Vec<Activity> {
        let count = self.calls.get(&call).map_or(0, |share| self.seen - share.seen_before);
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
