//! Where an app is, and what it takes to get in.

use std::path::PathBuf;

use serde_json::Value;

use super::session;
use crate::api::{BasicAuth, Error, Result};
use crate::origin;

#[derive(Clone, Default)]
pub struct Target {
    /// A URL, an absolute file path, or a host such as `localhost:3000`.
    pub url: String,
    /// A saved session in Playwright's format.
    pub storage_state: Option<PathBuf>,
    /// Made in each page before it is handed over.
    pub setup: Vec<SetupCall>,
    /// Names and values, sent to the origin of `url` alone.
    pub headers: Vec<(String, String)>,
    /// Given to the origin of `url` alone.
    pub basic_auth: Option<BasicAuth>,
    /// Accepts a bad certificate.
    pub insecure: bool,
    /// A running browser to use in place of one that we launch, as for [`crate::api::Attach`].
    pub attach: Option<String>,
    pub browser_args: Vec<String>,
    /// Tools to wait for on every route.
    pub wait_for: Vec<String>,
    pub timeout_ms: Option<u64>,
    /// Values above that are secret whatever they look like, as they came from variables.
    pub secrets: Vec<String>,
}

#[derive(Clone)]
pub struct SetupCall {
    pub tool: String,
    pub arguments: Value,
    /// The page that has the tool, relative to the target's URL.
    pub url: Option<String>,
}

/// The default is the target's own URL.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// Relative to the target's URL, as a link is.
    pub path: String,
    pub wait_for: Vec<String>,
}

impl Route {
    pub fn at(path: impl Into<String>) -> Self {
        Self { path: path.into(), wait_for: Vec::new() }
    }
}

impl Target {
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// For a person who may have come to sign in, and to save the project's first session. Returns the file it left out.
    pub fn drop_unusable_session(&mut self) -> Option<PathBuf> {
        self.storage_state.take_if(|file| session::read(file).is_err())
    }

    /// Without a user and password, which count as basic auth.
    pub fn url_of(&self, route: &Route) -> Result<String> {
        let mut base = origin::address(&self.url)?;
        _ = (base.set_username(""), base.set_password(None));
        if route.path.is_empty() {
            return Ok(base.into());
        }
        let refusal = |_| Error::bad_input(format!("\"{}\" is not a route. Write it like /orders.", route.path));
        base.join(&route.path).map(String::from).map_err(refusal)
    }
}
