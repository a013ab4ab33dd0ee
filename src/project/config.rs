//! The shape of a project file. These comments are what an editor shows for each key.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// How WebMCP Inspector starts, enters and checks an app. Paths are relative to this file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(title = "webmcp.config.json", extend("required" = ["url"]))]
pub struct Config {
    /// Where an editor finds this file's JSON Schema.
    #[serde(rename = "$schema")]
    _schema: String,
    /// The app's address, such as http://localhost:5173.
    #[schemars(length(min = 1))]
    pub url: String,
    /// The dev server, which is started unless it is running already.
    pub server: Option<ServerConfig>,
    /// The pages to check, relative to url as links are. By default, url alone.
    #[schemars(length(min = 1))]
    pub routes: Vec<RouteConfig>,
    /// A saved session in Playwright's format, as `webmcp session save` writes.
    pub storage_state: Option<String>,
    /// Calls that are made before each route and case, such as a sign-in.
    pub setup: Vec<SetupConfig>,
    /// Sent to the origin of url, and to no other.
    pub headers: BTreeMap<String, String>,
    /// HTTP basic authentication, for the origin of url alone.
    pub basic_auth: Option<BasicAuthConfig>,
    /// Accept a bad certificate, such as a self-signed one.
    pub insecure: bool,
    /// A running browser to use: a port, an http:// or ws:// address, or a profile folder.
    pub attach: Option<String>,
    /// Passed to the browser.
    pub browser_args: Vec<String>,
    /// Tools that every route must have.
    pub wait_for: Vec<String>,
    /// The seconds that a page may take to load and settle.
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = MAX_SECONDS))]
    pub timeout: Option<f64>,
    /// Suite files, or patterns such as evals/*.json. Each must match a file.
    pub suites: Vec<String>,
    /// How many cases run at once.
    #[schemars(with = "Option<u8>", range(min = 1, max = 64))]
    pub workers: Option<f64>,
    /// Run one part of the cases, such as 1/4.
    pub shard: Option<String>,
    /// Run only the cases whose name has this text.
    pub grep: Option<String>,
    /// The tools.json that the app's tools must stay compatible with. `webmcp check --update` writes it.
    pub snapshot: Option<String>,
    pub lint: LintConfig,
    /// A model, as PROVIDER:NAME. `webmcp check` uses none.
    pub model: Option<String>,
    /// Has `webmcp check` run the suites' messages through the model, or through a recording of it.
    pub evals: Option<EvalsConfig>,
}

const MAX_SECONDS: u32 = 86_400;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerConfig {
    /// A shell command that serves the app and keeps running. It runs in this file's folder.
    #[schemars(length(min = 1))]
    pub command: String,
    /// The address that answers once the server is ready. By default, the app's url.
    pub url: Option<String>,
    /// The seconds that it may take to answer. By default, 60.
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = MAX_SECONDS))]
    pub timeout: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum RouteConfig {
    Path(String),
    #[serde(rename_all = "camelCase")]
    Detailed {
        /// Such as /orders.
        path: String,
        /// Tools that this route must have. They are waited for.
        #[serde(default)]
        wait_for: Vec<String>,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetupConfig {
    /// The tool to call.
    pub function_name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// The page that has the tool, such as /login.
    pub url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BasicAuthConfig {
    pub username: String,
    pub password: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LintConfig {
    /// Lint rules to switch off: RULE, or RULE:TOOL for one tool.
    pub skip: Vec<String>,
    /// Fail on warnings too.
    pub strict: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct EvalsConfig {
    /// Suite files, or patterns. By default, the project's suites.
    #[schemars(length(min = 1))]
    pub suites: Vec<String>,
    /// How often each case runs. By default, 3.
    #[schemars(with = "Option<u16>", range(min = 1, max = crate::eval::MAX_RUNS))]
    pub runs: Option<f64>,
    /// The pass rate that counts as success. By default, 1.
    #[schemars(range(min = 0, max = 1))]
    pub min_pass: Option<f64>,
    /// The most requests in one run. By default, 20.
    #[schemars(with = "Option<u8>", range(min = 1, max = crate::eval::MAX_STEPS))]
    pub max_steps: Option<f64>,
    /// The file to take the model's replies from, with no model and no key. `webmcp check --record` writes it.
    #[schemars(length(min = 1))]
    pub recording: Option<String>,
}
