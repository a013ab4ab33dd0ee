//! Keeps one origin from filling the disk.

use std::collections::HashMap;
use std::time::Instant;

use serde_json::Value;

use crate::api::{Call, CallError, Cut, CutReason, Decision};
use crate::json;
use crate::report::text::{PREVIEW_CHARS, clip, preview};

const BURST_BYTES: f64 = (256 << 20) as f64;
const BYTES_PER_SECOND: f64 = (16 << 20) as f64 / 60.0;
/// A smaller record is hardly more than its previews, and is always kept whole.
const FREE_BYTES: usize = 1024;

/// A leaky bucket for each origin: how many bytes it held, and at what time.
#[derive(Clone, Default)]
pub struct RateLimits(HashMap<String, (f64, Instant)>);

impl RateLimits {
    pub fn spend(&mut self, origin: &str, bytes: usize, now: Instant) -> bool {
        if bytes <= FREE_BYTES {
            return true;
        }
        let owed = |(spent, at): &(f64, Instant)| spent - (now - *at).as_secs_f64() * BYTES_PER_SECOND;
        self.0.retain(|_, account| owed(account) > 0.0);
        let spent = self.0.get(origin).map_or(0.0, owed) + bytes as f64;
        if spent <= BURST_BYTES {
            self.0.insert(origin.to_owned(), (spent, now));
        }
        spent <= BURST_BYTES
    }
}

/// A copy of the call in which each field that a page controls is cut to a preview.
pub fn previews_of(call: &Call) -> Call {
    let start = |text: &str| clip(text, PREVIEW_CHARS).into_owned();
    let shorten = |value: &Value| if value.is_null() { Value::Null } else { preview(value).into() };
    let output_bytes = call.cut.as_ref().map_or_else(|| json::size(&call.output), |cut| cut.bytes);
    let mut short = Call {
        uid: call.uid.clone(),
        origin: call.origin.clone(),
        url: start(&call.url),
        page_url: call.page_url.as_ref().map(|url| start(url)),
        load: call.load.clone(),
        page: call.page.clone(),
        tool: start(&call.tool),
        caller: call.caller.clone(),
        input: shorten(&call.input),
        output: shorten(&call.output),
        error: call.error.as_ref().map(|error| CallError { message: start(&error.message), stack: None }),
        input_problems: call.input_problems.iter().take(1).cloned().collect(),
        output_problems: Vec::new(),
        conversion: call.conversion.as_deref().map(start),
        cut: Some(Cut { reason: CutReason::Rate, bytes: json::size(&call.input) + output_bytes }),
        decision: call
            .decision
            .as_ref()
            .map(|decision| Decision { original_input: decision.original_input.as_ref().map(shorten), ..*decision }),
        activity: Vec::new(),
        definition: None,
        notes: Vec::new(),
        ..*call
    };
    for problem in &mut short.input_problems {
        (problem.path, problem.message) = (start(&problem.path), start(&problem.message));
    }
    short
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn each_origin_has_its_own_limit_which_refills_over_time() {
        let (mut rate_limits, now) = (RateLimits::default(), Instant::now());
        assert!(rate_limits.spend("a", 256 << 20, now));
        assert!(!rate_limits.spend("a", 1 << 20, now));
        assert!(rate_limits.spend("a", FREE_BYTES, now));
        assert!(rate_limits.spend("b", 1 << 20, now));
        assert!(rate_limits.spend("a", 15 << 20, now + Duration::from_secs(60)));
        assert!(!rate_limits.spend("a", 2 << 20, now + Duration::from_secs(60)));
    }
}
