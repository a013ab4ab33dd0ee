//! Whether a page's origin-trial tokens turn WebMCP on for visitors, who have no flag set.

use base64::Engine;
use chrono::{DateTime, TimeDelta};
use serde::Deserialize;
use serde_json::Value;

use super::{error, info, warning};
use crate::api::{Cause, CauseKind, Time};

/// A token that ends sooner than this gets a warning.
const EXPIRY_NOTICE: TimeDelta = TimeDelta::days(14);
/// A version byte, a signature and a length come before a token's JSON.
const HEADER_BYTES: usize = 1 + 64 + 4;
const RENEW: &str = "Get a new token for this origin at https://developer.chrome.com/origintrials.";

#[derive(Deserialize)]
struct Payload {
    origin: String,
    feature: String,
    expiry: i64,
}

pub struct Trial {
    /// When the best of the valid tokens ends.
    pub valid_until: Option<Time>,
    pub causes: Vec<Cause>,
}

/// Reads the reply to `Page.getOriginTrials`.
pub fn read(reply: &Value, now: Time) -> Trial {
    let trials = reply["originTrials"].as_array().into_iter().flatten();
    let tokens = trials.flat_map(|trial| trial["tokensWithStatus"].as_array().into_iter().flatten());
    let (mut valid_until, mut causes) = (None, Vec::new());
    for token in tokens.take(100) {
        // The browser reads nothing of a token whose signature is bad, not even which trial it is for.
        let payload = token["rawTokenText"].as_str().and_then(payload);
        if payload.as_ref().is_some_and(|payload| !payload.feature.contains("WebMCP")) {
            continue;
        }
        let expiry = payload.as_ref().and_then(|payload| DateTime::from_timestamp(payload.expiry, 0));
        match token["status"].as_str().unwrap_or_default() {
            "Success" => valid_until = valid_until.max(expiry),
            status => causes.push(fault(status, payload.as_ref(), expiry.filter(|expiry| *expiry <= now))),
        }
    }
    if let Some(end) = valid_until {
        let message =
            format!("The page's origin-trial token expires on {}. Visitors will then get no tools.", day(end));
        causes = Vec::from_iter((end - now < EXPIRY_NOTICE).then(|| warning(CauseKind::OriginTrial, message, RENEW)));
    }
    Trial { valid_until, causes }
}

fn payload(token: &str) -> Option<Payload> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(token.trim()).ok()?;
    serde_json::from_slice(bytes.get(HEADER_BYTES..)?).ok()
}

fn fault(status: &str, payload: Option<&Payload>, expired: Option<Time>) -> Cause {
    let kind = CauseKind::OriginTrial;
    let copy = "Copy the whole token again from its registration.";
    match (status, payload, expired) {
        // Its trial is unknown, so it may have nothing to do with WebMCP.
        (_, None, _) => warning(kind, "The page has an origin-trial token that is malformed.", copy),
        ("InvalidSignature", _, None) => error(kind, "The page's origin-trial token has a bad signature.", copy),
        ("InvalidSignature", _, Some(end)) => error(
            kind,
            format!("The page's origin-trial token has a bad signature, and expired on {}.", day(end)),
            RENEW,
        ),
        (_, _, Some(end)) => error(kind, format!("The page's origin-trial token expired on {}.", day(end)), RENEW),
        // That is usual on a dev server.
        ("WrongOrigin", Some(Payload { origin, .. }), _) => info(
            kind,
            format!("The page's origin-trial token is for {origin:.200}, so it does nothing here."),
            "Check the page at that origin too.",
        ),
        (status, ..) => error(kind, format!("The browser refuses the page's origin-trial token ({status})."), RENEW),
    }
}

pub fn day(time: Time) -> String {
    time.format("%F").to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_passes_for_a_valid_token(bytes in prop::collection::vec(any::<u8>(), 0..160), status in "Malformed|InvalidSignature") {
            let token = json!({"rawTokenText": base64::engine::general_purpose::STANDARD.encode(bytes), "status": status});
            let trial = read(&json!({"originTrials": [{"tokensWithStatus": [token]}]}), Time::UNIX_EPOCH);
            prop_assert_eq!((trial.valid_until, trial.causes.len()), (None, 1));
        }
    }
}
