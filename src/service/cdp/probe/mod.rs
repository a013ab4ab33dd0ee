//! The probe's source, and the messages that pass between it and the service.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::api::{CallError, SourceLine};
use crate::service::gate::Gate;

/// The address of the probe in stack traces.
pub const URL: &str = "webmcp-inspector://probe";

const MODULES: [&str; 19] = [
    include_str!("builtins.js"),
    include_str!("collections.js"),
    include_str!("channel.js"),
    include_str!("hooks.js"),
    include_str!("values.js"),
    include_str!("results.js"),
    include_str!("gate.js"),
    include_str!("registration.js"),
    include_str!("tracking.js"),
    include_str!("roots.js"),
    include_str!("fields.js"),
    include_str!("fill.js"),
    include_str!("replay.js"),
    include_str!("forms.js"),
    include_str!("listing.js"),
    include_str!("contexts.js"),
    include_str!("running.js"),
    include_str!("facts.js"),
    include_str!("main.js"),
];

/// The modules as one scope. Their top-level names are distinct, and each import takes one line,
/// so dropping those lines is all the bundling needed.
static BUNDLE: LazyLock<String> = LazyLock::new(|| {
    let lines = MODULES.iter().flat_map(|module| module.lines()).map(str::trim);
    let code = lines.filter(|line| !["import ", "//", "/**", "*"].iter().any(|start| line.starts_with(start)));
    code.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
});

/// Each data folder has a probe of its own, which its next service takes over and no other disturbs.
#[derive(Clone)]
pub struct Probe {
    /// The name of the binding.
    pub key: String,
}

impl Probe {
    pub fn new(fingerprint: &str) -> Self {
        // Pages can see the key, so it is too short to identify anyone.
        Self { key: format!("webmcpInspector{}", &fingerprint[..3]) }
    }

    /// A property, as a symbol could be reached only through a global that the page may have replaced.
    pub fn handle(&self) -> String {
        format!("window.__{}", self.key)
    }

    pub fn source(&self, ruled_origins: &[String]) -> String {
        let (probe, bundle) = (self.handle(), &*BUNDLE);
        let settings =
            json!({ "binding": self.key, "handle": format!("__{}", self.key), "ruledOrigins": ruled_origins });
        let install = format!("(function () {{ 'use strict';\n{bundle}\ninstall({settings}); }})()");
        format!("{probe} ? {probe}.reconnect() : {install};\n//# sourceURL={URL}")
    }

    pub fn expression(&self, command: &ProbeCommand) -> String {
        let json = serde_json::to_string(command).expect("commands are plain data");
        format!("{}.obey({})", self.handle(), Value::String(json))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ProbeCommand<'a> {
    Gate(&'a Gate),
    Withhold(&'a str),
    Acknowledge(u64),
    Release { hold: u64, verdict: &'a Release },
    NameFields { hold: u64, names: &'a [String] },
    RunPolyfilled { call: &'a str, tool: &'a str, input: &'a Value },
    RunNative { call: &'a str, tool: &'a str, input: &'a Value },
    Cancel(&'a str),
    Look(()),
    List(()),
    Survey(()),
    Idle(()),
    Detach(()),
}

/// What becomes of a held call.
#[derive(Serialize)]
#[serde(tag = "is", rename_all = "camelCase")]
pub enum Release {
    Run { input: Option<Value> },
    Result { output: Value },
    Error { message: String },
}

/// The page can forge these, so they never name an origin or a frame.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    Hello(Facts),
    Registered(Details),
    Unregistered {
        name: String,
    },
    Rejected {
        name: String,
        error: String,
        stack: Option<String>,
    },
    Listed {
        tools: Vec<ListedTool>,
    },
    Form {
        name: String,
        #[serde(flatten)]
        details: FormDetails,
        in_shadow_root: bool,
    },
    /// The forms whose fill a listener of the page's hears before the gate does.
    ExposedForms {
        names: Vec<String>,
    },
    /// The promise that a form gave to `respondWith` was rejected with this.
    FormRejected(CallError),
    /// A step of the form gate has thrown.
    FormFault {},
    /// A call of ours is about to go through the page's `executeTool`, with this input.
    Starting {
        call: String,
        tool: String,
        input: String,
    },
    /// That `executeTool` has failed, perhaps before the browser took the call.
    Refused {
        call: String,
        error: String,
    },
    /// How many promises given to `waitForToolsUntil` are pending.
    Promised {
        count: usize,
    },
    Survey(Survey),
    ScriptFailed {
        url: String,
    },
    Hidden {
        hidden: bool,
    },
    FormIssue(FormIssue),
    Invoked {
        call: String,
        tool: String,
        input: String,
        definition: Option<Box<ListedTool>>,
    },
    Responded {
        call: String,
        output: Option<String>,
        error: Option<CallError>,
        canceled: Option<bool>,
    },
    Returned {
        tool: String,
        kind: Option<Returned>,
    },
    /// The call of a running tool has been canceled.
    Aborted {
        run: u64,
        form: Option<String>,
    },
    EndedLate {
        run: u64,
        output: Option<String>,
        error: Option<CallError>,
    },
    Hold {
        hold: u64,
        tool: String,
        call: Option<String>,
    },
    Frozen {
        frozen: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    pub native: bool,
    pub polyfill: bool,
    /// Its polyfill is only on `navigator`.
    pub old_polyfill: bool,
    pub secure: bool,
    /// By the permissions policy.
    pub allowed: bool,
    /// Its tab is in the background.
    pub hidden: bool,
    /// Scripts may have run while no service was listening.
    pub late: bool,
    /// Its gate holds some calls.
    pub closed: bool,
    /// A list of tools follows.
    pub listing: bool,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Survey {
    /// The HTTP status of the document.
    pub status: Option<u16>,
    /// What the browser's error page says, such as `ERR_CONNECTION_REFUSED`.
    pub net_error: Option<String>,
    /// The `toolname` of each form; none for one that has no description.
    pub form_names: Vec<Option<String>>,
    /// The form and the name of each checkbox or radio button whose state React holds.
    pub controlled_fields: Vec<(String, String)>,
    pub needs_origin_keying: bool,
}

/// What the browser leaves out of a form.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FormDetails {
    pub title: Option<String>,
    pub secret_fields: Vec<String>,
}

/// What the browser leaves out of a registration. The probe has these only for a tool that it gates.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    pub name: String,
    pub title: Option<String>,
    pub annotations: Map<String, Value>,
    /// JSON text, as are the next two. It is given only if it has letters beyond ASCII.
    pub input_schema: Option<String>,
    pub output_schema: Option<String>,
    /// An input schema that is not an object.
    pub odd_schema: Option<String>,
    /// The key, such as `parameters`, that seems to hold the schema of a tool with no `inputSchema`.
    pub schema_key: Option<String>,
    pub exposed_to: Vec<String>,
    pub stack: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListedTool {
    pub name: Value,
    pub title: Value,
    pub description: Value,
    pub input_schema: Value,
    pub output_schema: Value,
    pub annotations: Map<String, Value>,
    pub polyfilled: bool,
    pub form: Option<FormDetails>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct FormIssue {
    pub issue: String,
    pub tool: Option<String>,
    pub form: Option<String>,
    pub field: Option<String>,
    /// The field is one of several checkboxes or radio buttons of that name.
    #[serde(default)]
    pub grouped: bool,
}

/// A kind of value that does not reach a tool's caller as it is.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Returned {
    /// It arrives as it is, but so does the data of a frame that the tool has loaded.
    Array,
    Undefined,
    EmptyString,
    String,
    Map,
    Set,
    Node,
}

pub fn is_ours(url: &str) -> bool {
    url == URL
}

pub fn without_our_frames(stack: &str) -> String {
    stack.lines().filter(|line| !line.contains(URL)).collect::<Vec<_>>().join("\n")
}

/// Reads the text of V8's `Error.stack`.
pub fn parse_stack(stack: &str) -> Vec<SourceLine> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^ +at (?:async )?(?:(.*?) \()?([^ ]+):([0-9]{1,9}):([0-9]{1,9})\)?$").unwrap()
    });
    let frames = FRAME.captures_iter(stack).map(|frame| SourceLine {
        function: frame.get(1).map_or("", |name| name.as_str()).to_owned(),
        url: frame[2].to_owned(),
        line: frame[3].parse().unwrap_or_default(),
        column: frame[4].parse().unwrap_or_default(),
    });
    frames.filter(|frame| !is_ours(&frame.url)).take(32).collect()
}
