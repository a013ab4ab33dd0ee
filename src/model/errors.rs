//! Tells what went wrong from what a server said, and what to do about it.

use std::sync::LazyLock;
use std::time::Duration;

use regex::{Regex, RegexBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::keys;
use super::server::{Server, TIMEOUT_VARIABLE};
use crate::api::{ModelError, ModelErrorKind as Kind, Provider};
use crate::redact::{self, REDACTED, Redactor};
use crate::text::clip;

const MAX_QUOTED_CHARS: usize = 400;

/// One request's failure. Its detail may repeat the key, so only [`Self::quote`] reads that.
pub struct Failure {
    kind: Kind,
    detail: String,
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }

    pub fn of_error(error: genai::Error, last_frame: &str) -> Self {
        match error {
            genai::Error::HttpError { status, body, headers, .. } => {
                Self::of_response(status.as_u16(), &headers, &body)
            }
            genai::Error::ChatResponse { .. } => Self::of_frame(last_frame),
            genai::Error::StreamParse { serde_error, .. } if serde_error.is_eof() => Self::new(Kind::CutShort, ""),
            genai::Error::StreamParse { .. } => Self::new(Kind::WrongServer, last_frame),
            genai::Error::WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(error) => Self::of_error(*error, last_frame),
                Err(error) => {
                    let is_connect = error.downcast_ref().is_some_and(reqwest::Error::is_connect);
                    let first: &dyn std::error::Error = &*error;
                    let cause = std::iter::successors(Some(first), |error| error.source()).last().unwrap_or(first);
                    Self::new(if is_connect { Kind::Unreachable } else { Kind::CutShort }, cause.to_string())
                }
            },
            other => Self::new(Kind::Rejected, other.to_string()),
        }
    }

    /// A stream that ended with this frame, and not with a reason to stop.
    pub fn of_frame(frame: &str) -> Self {
        let value: Value = serde_json::from_str(frame).unwrap_or_default();
        match (&value["error"], value["promptFeedback"]["blockReason"].as_str()) {
            (_, Some(reason)) => Self::new(Kind::Blocked, reason),
            _ if frame.is_empty() => Self::new(Kind::CutShort, "it sent nothing that fits the protocol"),
            (Value::Null, _) => Self::new(Kind::CutShort, ""),
            (error, _) => {
                let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
                Self::new(kind_of(status.unwrap_or(500), frame), message_in(&value).unwrap_or(frame))
            }
        }
    }

    fn of_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        if let Some(target) = header("location").filter(|_| (300..400).contains(&status)) {
            let detail = format!("it redirects to {}, and no redirect is followed", redact::address(target));
            return Self::new(Kind::WrongServer, detail);
        }
        let value: Value = serde_json::from_str(body).unwrap_or_default();
        let is_page = body.trim_start().starts_with('<');
        let kind = kind_of(status, if is_page { "" } else { body });
        let said = message_in(&value).unwrap_or(if is_page { "a web page" } else { body });
        let in_body =
            value["error"]["details"].as_array().into_iter().flatten().find_map(|it| it["retryDelay"].as_str());
        let retry_after = header("retry-after").or(in_body).and_then(wait_of);
        Self { kind, detail: format!("{status} {}", said.trim_start_matches(&format!("{status} "))), retry_after }
    }

    /// The model wrote a call that its server could not parse. That is the model's failure, and not the server's.
    pub fn is_malformed_call(&self) -> bool {
        static SAYS_SO: LazyLock<Regex> =
            LazyLock::new(|| pattern("malformed.function.call|error parsing tool call|failed to call a function"));
        SAYS_SO.is_match(&self.detail)
    }

    /// The detail on one line, without the key.
    pub fn quote(&self, server: &Server) -> String {
        // A placeholder such as `x`, which a local server is given, is no secret and is part of many words.
        let key = server.key.as_ref().filter(|key| key.text.len() >= 6);
        let detail = key.map_or_else(|| self.detail.clone(), |key| self.detail.replace(&key.text, REDACTED));
        let mut detail = clip(&detail, 10 * MAX_QUOTED_CHARS).split_whitespace().collect::<Vec<_>>().join(" ");
        Redactor::default().text(&mut detail);
        clip(detail.trim_end_matches('.'), MAX_QUOTED_CHARS).into()
    }

    pub fn explain(&self, server: &Server) -> ModelError {
        let (fault, advice) = self.wording(server);
        let quote = Some(self.quote(server)).filter(|quote| !quote.is_empty()).map(|quote| format!(" ({quote})"));
        ModelError::new(self.kind, format!("{fault}{}. {advice}", quote.unwrap_or_default()))
    }

    fn wording(&self, server: &Server) -> (String, String) {
        let Server { choice, address, key, .. } = server;
        let (name, is_ollama) = (&choice.name, choice.provider == Provider::Ollama);
        let (fault, advice): (String, &str) = match self.kind {
            Kind::Key => (
                format!("{address} {}", if key.is_some() { "refused the key" } else { "needs a key" }),
                &keys::advice(address, key.as_ref().map(|key| &key.source)),
            ),
            Kind::Quota => (format!("The account at {address} has no credit left"), "Add some, or use another model."),
            Kind::Unreachable => (
                format!("Cannot reach {address}"),
                match address.is_local() {
                    true if is_ollama => "Start it with `ollama serve`, or correct the address.",
                    true => "Start the model's server, or correct the address.",
                    false => "Check the address, the network and any proxy.",
                },
            ),
            Kind::WrongServer => (
                format!("{address} does not answer as a server for {} does", choice.provider),
                "Check the address and the provider.",
            ),
            Kind::UnknownModel => (
                format!("{address} has no model {name}"),
                if is_ollama {
                    "`ollama list` shows its models, and `ollama pull` gets one."
                } else {
                    "Check the name."
                },
            ),
            Kind::NoTools => {
                (format!("{choice} cannot call tools"), "Choose a model that can, or switch that on in its server.")
            }
            Kind::RateLimit => (
                format!("The rate limit of {address} was reached"),
                &match self.retry_after.map(|wait| Duration::from_secs(wait.as_secs())).filter(|it| !it.is_zero()) {
                    Some(wait) => format!("It asks for a wait of {}.", humantime::format_duration(wait)),
                    None => "Wait a while, or use fewer workers.".into(),
                },
            ),
            Kind::Server => (format!("The server at {address} failed"), "Try again later."),
            Kind::Stalled => (
                format!("{address} sent nothing for {} s", server.timeout.as_secs_f64()),
                &format!("Check the server. For a slow model, set {TIMEOUT_VARIABLE} to more seconds."),
            ),
            Kind::CutShort => (format!("The reply from {address} was cut short"), "Check the server, and try again."),
            Kind::Context => (
                format!("The prompt does not fit the context of {choice}"),
                match address.is_local() {
                    true if is_ollama => "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or send less.",
                    true => "Start the server with a larger context (--ctx-size in llama.cpp), or send less.",
                    false => "Start a new conversation, offer fewer tools, or choose a model with a larger context.",
                },
            ),
            Kind::TooLong => (
                format!("The reply of {choice} was cut at its limit"),
                "Ask for less, or give the model a larger context. It may also be repeating itself.",
            ),
            Kind::Blocked => {
                (format!("The filter of {choice} stopped the request"), "Reword it, or use another model.")
            }
            Kind::Rejected | Kind::Stale => {
                (format!("{address} refused the request"), "If that is about a tool, `webmcp lint` may say more.")
            }
        };
        (fault, advice.into())
    }
}

/// Statuses alone do not tell: Gemini gives 400 for a wrong key, and OpenAI 429 for an empty account.
fn kind_of(status: u16, body: &str) -> Kind {
    static PHRASES: LazyLock<[(Kind, Regex); 6]> = LazyLock::new(|| {
        [
            (Kind::Quota, "insufficient_quota|credit balance"),
            (Kind::Key, "api_key_invalid|api key not valid|authentication_error"),
            (Kind::RateLimit, "rate_limit|resource_exhausted"),
            (Kind::Context, "context.(length|size|window)|prompt is too long|input token count"),
            (Kind::NoTools, NO_TOOLS),
            (
                Kind::UnknownModel,
                r"model_not_found|(invalid|unknown|not a valid) model|model.{0,200}(not found|not exist)",
            ),
        ]
        .map(|(kind, phrases)| (kind, pattern(phrases)))
    });
    const NO_TOOLS: &str = "(not|n't) support (tool|function)|support tool use|--jinja|enable-auto-tool-choice|\
                            (tools|tool use|(tool|function) calling)\\W{0,3} (is|are) not (supported|enabled)";
    match (status, PHRASES.iter().find(|(_, phrases)| phrases.is_match(body)).map(|(kind, _)| *kind)) {
        (402, _) | (_, Some(Kind::Quota)) => Kind::Quota,
        (401, _) => Kind::Key,
        (429, _) => Kind::RateLimit,
        (_, Some(kind)) => kind,
        (403, _) => Kind::Key,
        (404, _) if body.contains("\"model: ") => Kind::UnknownModel,
        (300..=399 | 404 | 405 | 501, _) => Kind::WrongServer,
        (413, _) => Kind::Context,
        (408 | 409 | 500.., _) => Kind::Server,
        _ => Kind::Rejected,
    }
}

fn pattern(phrases: &str) -> Regex {
    RegexBuilder::new(phrases).case_insensitive(true).build().expect("the pattern is valid")
}

fn message_in(body: &Value) -> Option<&str> {
    let places = ["/error/message", "/error", "/message", "/detail", "/0/error/message"];
    places.into_iter().find_map(|place| body.pointer(place)?.as_str())
}

/// `Retry-After` is seconds or a date. Gemini writes `34s`.
fn wait_of(text: &str) -> Option<Duration> {
    match chrono::DateTime::parse_from_rfc2822(text) {
        Ok(date) => Some((date.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default()),
        Err(_) => Duration::try_from_secs_f64(text.trim().trim_end_matches('s').parse().ok()?).ok(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        assert_eq!(["2", "1.5s", "-1", "soon"].map(wait_of), [Some(2.0), Some(1.5), None, None].map(seconds));
        assert_eq!(wait_of("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(wait_of("Fri, 31 Dec 9999 23:59:59 GMT").unwrap() > Duration::from_secs(1 << 30));
    }

    fn seconds(count: Option<f64>) -> Option<Duration> {
        count.map(Duration::from_secs_f64)
    }

    #[test]
    fn the_words_of_compatible_servers_are_understood() {
        let answers = [
            (400, "the request exceeds the available context size, try increasing it", Kind::Context),
            (500, "tools param requires --jinja flag", Kind::NoTools),
            (400, "\"auto\" tool choice requires --enable-auto-tool-choice", Kind::NoTools),
            (404, "No endpoints found that support tool use", Kind::NoTools),
            (400, "x/y is not a valid model ID", Kind::UnknownModel),
            (429, "Too many tokens for this context window in a minute", Kind::RateLimit),
            (503, "Loading model", Kind::Server),
            (404, "File Not Found", Kind::WrongServer),
        ];
        for (status, body, kind) in answers {
            assert_eq!(kind_of(status, body), kind, "{body}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_frame_with_no_error_means_a_cut_stream(frame in "[\\[{]?\\PC{0,30}") {
            prop_assert_eq!(Failure::of_frame(&frame).kind, Kind::CutShort);
        }
    }
}
