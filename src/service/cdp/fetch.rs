//! Changes the requests of our own contexts.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch::{self, AuthChallengeResponseResponse as Answer, HeaderEntry};
use chromiumoxide::cdp::browser_protocol::security;

use super::Browser;
use super::model::{BLANK_PATH, FetchCommand, NetworkAccess};

/// The icon spares a request for one.
const BLANK: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

impl Browser {
    pub(super) fn send_fetch(&self, session: &str, command: FetchCommand) {
        let connection = &self.connection;
        match command {
            FetchCommand::Apply(network) => {
                if network.insecure {
                    connection.post(session, security::SetIgnoreCertificateErrorsParams::new(true));
                }
                if network.changes_requests() {
                    self.intercept(session, &network, false);
                }
            }
            FetchCommand::ServeBlank(id) => {
                let mut response = fetch::FulfillRequestParams::new(id, 200);
                response.response_headers = Some(vec![HeaderEntry::new("Content-Type", "text/html")]);
                response.body = Some(BASE64_STANDARD.encode(BLANK).into());
                connection.post(session, response);
            }
            FetchCommand::Continue(id, headers) => {
                let mut request = fetch::ContinueRequestParams::new(id);
                let entry = |(name, value): (String, String)| HeaderEntry::new(name, value);
                request.headers = headers.map(|headers| headers.into_iter().map(entry).collect());
                connection.post(session, request);
            }
            FetchCommand::Authenticate(id, auth) => {
                let response = if auth.is_some() { Answer::ProvideCredentials } else { Answer::CancelAuth };
                let (username, password) = auth.map(|auth| (auth.username, auth.password)).unzip();
                let answer = fetch::AuthChallengeResponse { response, username, password };
                connection.post(session, fetch::ContinueWithAuthParams::new(id, answer));
            }
        }
    }

    /// Interception slows every request of a session, so it is on only while it has something to do.
    pub(super) fn intercept(&self, session: &str, network: &NetworkAccess, serves_blank: bool) {
        // Another origin's challenge has to be refused, or its request waits for a person.
        let origin = if network.basic_auth.is_some() { "*" } else { &network.origin };
        let own = network.changes_requests().then(|| format!("{origin}/*"));
        let patterns = own.into_iter().chain(serves_blank.then(|| format!("*{BLANK_PATH}")));
        let patterns: Vec<_> = patterns.map(|it| fetch::RequestPattern::builder().url_pattern(it).build()).collect();
        if patterns.is_empty() {
            return self.connection.post(session, fetch::DisableParams::default());
        }
        let handle_auth_requests = Some(network.basic_auth.is_some());
        self.connection.post(session, fetch::EnableParams { patterns: Some(patterns), handle_auth_requests });
    }
}
