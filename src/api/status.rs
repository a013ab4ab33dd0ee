use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Browser, Transfer};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Says who a client is; it is the first request on a connection.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Hello {
    pub version: String,
    pub kind: ClientKind,
    pub environment: Environment,
}

/// The client's variables that choose a browser and a display. The service cannot use its own: it inherited them from
/// whichever client started it, and MCP hosts remove most variables.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    pub fn of_this_process() -> Self {
        let names = [
            "WEBMCP_BROWSER",
            "PATH",
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "XAUTHORITY",
            "XDG_RUNTIME_DIR",
            "DBUS_SESSION_BUS_ADDRESS",
        ];
        let set = names.into_iter().filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
        Self(set.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn has_desktop(&self) -> bool {
        cfg!(any(windows, target_os = "macos")) || self.get("DISPLAY").or(self.get("WAYLAND_DISPLAY")).is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ClientKind {
    /// Shows asks. The browsers that it opened or attached are released when it quits.
    Window,
    Cli,
    /// `webmcp approve`: shows asks.
    Approver,
    /// `webmcp mcp`: every one of its requests is an agent's.
    Mcp,
    /// Owns a temporary service, which ends when it leaves.
    Scratch,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct GetStatus {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub version: String,
    pub pid: u32,
    pub home: PathBuf,
    /// The folder of the service's own log.
    pub service_log: PathBuf,
    pub browsers: Vec<Browser>,
    pub clients: Vec<ClientKind>,
    pub log: LogHealth,
    /// Why an edit of `rules.json` is not in force.
    pub rules_fault: Option<String>,
    pub transfers: Vec<Transfer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LogHealth {
    pub path: PathBuf,
    pub bytes: u64,
    pub calls: u64,
    /// How many calls could not be written since the service started.
    pub unrecorded: u64,
    /// How many of those are still in memory, to be written when that is possible.
    pub waiting: u64,
    /// Why the log cannot be used, and the way out.
    pub fault: Option<String>,
}

/// Counters that grow when something changes; a client refetches what moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Revisions {
    /// Browsers, pages and tools.
    pub pages: u64,
    pub calls: u64,
    pub asks: u64,
    pub rules: u64,
    pub clients: u64,
}

/// Replies as soon as the revisions differ from `seen`; with none, at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Watch {
    pub seen: Option<Revisions>,
    /// Waits for `pages` and `rules` alone.
    pub ignore_calls: Option<bool>,
}

/// Lifts the gates, releases the browsers and ends the service.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Stop {}

/// What became of the calls that the log could not take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Stopped {
    /// They are in a file, for the next service.
    pub saved: u64,
    /// They were still waiting, and that file could not take them.
    pub lost: u64,
    /// They were given up earlier.
    pub dropped: u64,
}

/// Releases the browsers that only this window opened or attached, unless an agent is connected.
///
/// Replies with the open origins that would lose their Deny or Ask; if there are any and `confirmed` is not set,
/// nothing is released.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Quit {
    pub confirmed: Option<bool>,
}
