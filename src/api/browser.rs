use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Access, Error, Policy, Result, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Browser {
    pub id: String,
    /// Product and version, such as `Chrome/156.0.8078.159`; empty until connected.
    pub name: String,
    /// Where it was attached; none for a browser that we launched.
    pub endpoint: Option<String>,
    pub headless: bool,
    pub state: BrowserState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum BrowserState {
    /// The browser is asking its user whether to allow the connection.
    AwaitingConsent,
    Connected,
    /// An attached browser went away. It stays listed until it is detached or attached again.
    Lost,
}

/// A profile folder whose `DevToolsActivePort` file names a debugging port.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FoundBrowser {
    pub name: String,
    /// The profile folder, which `attach` takes as its endpoint.
    pub profile: String,
    /// Nothing listens on the port: the file was left by a browser that has gone.
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    pub id: String,
    pub browser: String,
    pub url: String,
    pub title: String,
    pub origin: String,
    pub state: PageState,
    pub tool_count: usize,
    /// The main frame first.
    pub frames: Vec<Frame>,
    /// The page can do nothing until it is answered.
    pub dialog: Option<Dialog>,
    /// Only in the replies to `Open` and `Settle`.
    pub gave_up: Option<GaveUp>,
}

/// Its texts are the page's untrusted words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    /// Only for a prompt.
    pub default_text: Option<String>,
}

impl Dialog {
    pub fn describe(&self) -> String {
        match self.kind.as_str() {
            "beforeunload" => "The page is asking whether to leave it.".into(),
            kind => format!("The page is showing a dialog: {kind}({:?}).", crate::text::clip(&self.message, 200)),
        }
    }

    /// With the way out.
    pub fn explain(&self) -> String {
        format!("{} The user can answer it in the inspector's window, or with `webmcp dialog`.", self.describe())
    }
}

/// We stopped waiting for a page that may not have all its tools yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GaveUp {
    pub message: String,
    /// Those of `wait_for` that never came.
    pub missing_tools: Vec<String>,
}

impl GaveUp {
    /// It is an error if a tool that was waited for by name never came.
    pub fn into_warning(self) -> Result<String> {
        if self.missing_tools.is_empty() { Ok(self.message) } else { Err(Error::not_found(self.message)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PageState {
    Loading,
    Ready,
    /// Hung, frozen, discarded or blocked by a dialog.
    NotResponding,
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub url: String,
    /// The effective origin: inherited by `srcdoc`, `null` when opaque, the URL of a `file:` page.
    pub origin: String,
    pub support: Support,
    /// The origin-wide rule in force here, which for an opaque frame may be its parent's.
    pub rule: Option<Policy>,
    /// The tools that came, changed and went in this document, oldest first; only the latest are kept.
    pub history: Vec<ToolChange>,
}

/// Where a frame's `modelContext` comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Support {
    Native,
    Polyfill,
    Off,
    /// The frame has not answered yet.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolChange {
    pub at: Time,
    pub tool: String,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Came,
    Changed,
    Went,
}

/// Opens a page in our own browser, launched if need be. Replies once the page's tools have settled.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Open {
    /// A URL, an absolute file path, or a host such as `localhost:3000`.
    pub url: String,
    pub headless: Option<bool>,
    pub debug_port: Option<u16>,
    /// For our own browser, when it is launched.
    pub browser_args: Option<Vec<String>>,
    /// An attached browser to use in place of our own. The page is then isolated.
    pub browser: Option<String>,
    /// A page of an earlier `Open` to load it in.
    pub page: Option<String>,
    /// Makes the page isolated. In a `page` that was cleared, it restores the session.
    pub access: Option<Access>,
    /// Gives the page cookies and storage of its own, which go when it is closed.
    pub isolated: Option<bool>,
    /// Tools that must be there before the page counts as settled.
    pub wait_for: Option<Vec<String>>,
    /// By default 30 s, and at most 8 s from when its HTML is parsed.
    pub timeout_ms: Option<u64>,
}

/// Waits, as `Open` does, for a page that is open already.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Settle {
    pub page: String,
    pub wait_for: Option<Vec<String>>,
    pub timeout_ms: Option<u64>,
    /// How much of that time has gone already.
    pub waited_ms: Option<u64>,
}

/// Makes an isolated page as good as new, for another `Open`. Where that is in doubt, it closes it and replies false.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClearPage {
    pub page: String,
}

/// Opens the built-in demo site.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Demo {
    pub headless: Option<bool>,
}

/// Attaches to a running browser. Replies once its pages are listed; a client that leaves first ends the attempt.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Attach {
    /// A port, an `http://` or `ws://` address or a profile folder (an absolute path); with none, it is looked for.
    pub endpoint: Option<String>,
}

/// Lets go of one browser, or of all, and lists them. Only a browser that we launched is closed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Detach {
    pub browser: Option<String>,
}

/// Looks in the usual profile folders for browsers to attach to.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Discover {}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Pages {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct ActOnPage {
    pub page: String,
    pub action: PageAction,
    /// With `reveal`: the form tool to highlight.
    pub tool: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PageAction {
    /// Brings the tab to the front.
    Reveal,
    /// Fetches everything anew.
    Reload,
    /// `text` answers a prompt, in place of its default.
    AnswerDialog { accept: bool, text: Option<String> },
    /// Only for a page in our own browser, or one that we opened in another.
    Close,
}
