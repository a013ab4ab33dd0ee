use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{CaseReport, ContractChange, Definition, EvalEvent, EvalReport, Finding, ModelChoice, StepReport};

/// What a project holds, read from its files alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProjectOutline {
    /// The project file's absolute path.
    pub file: String,
    pub url: String,
    /// The shell command that a run starts, unless the server is running already.
    pub server_command: Option<String>,
    /// These can run programs too, so show them with the command.
    pub browser_args: Vec<String>,
    /// With their names and addresses alone.
    pub routes: Vec<RouteReport>,
    /// From the snapshot; none if that has not been written yet.
    pub tools: Vec<Definition>,
    pub cases: Vec<CaseOutline>,
    /// A check runs evals too.
    pub has_evals: bool,
    /// A run sends the page's words to this model. None if the project has no evals, or replays them.
    pub model: Option<ModelChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CaseOutline {
    pub id: CaseId,
    pub name: String,
    /// The tools that it calls, in order.
    pub tools: Vec<String>,
    pub has_messages: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CaseId {
    /// Its file, relative to the project's folder.
    pub suite: String,
    /// Its place in that file, from 0.
    pub index: usize,
}

/// The outcome of doctor, lint, contract and suites over a project's routes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckReport {
    pub passed: bool,
    pub url: String,
    pub duration_ms: f64,
    /// What kept the check from running to its end, such as a server that never came up.
    pub error: Option<String>,
    pub routes: Vec<RouteReport>,
    /// The doctor's and lint's, the gravest first.
    pub findings: Vec<CheckFinding>,
    /// None for a project that has none, and for a run that did not get that far.
    pub snapshot: Option<SnapshotReport>,
    /// Since the snapshot, the breaking ones first.
    pub changes: Vec<CheckChange>,
    pub cases: Vec<CheckCase>,
    /// None for a project that asks for none, and for a run that selected none or did not get that far.
    pub evals: Option<EvalReport>,
    /// The names of the routes' tools that no case of this run has called.
    pub untested: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RouteReport {
    /// Its address without the app's origin, such as `/orders`.
    pub name: String,
    pub url: String,
    /// Their names, sorted.
    pub tools: Vec<String>,
    /// Why it could not be checked, such as a redirect to a login.
    pub failure: Option<String>,
    /// What we stopped waiting for while it loaded.
    pub gave_up: Option<String>,
    pub duration_ms: f64,
    /// Where the project file names it.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// It fails the check: it is an error, or a warning in a strict project.
    pub fails: bool,
    /// The names of the routes that have it.
    pub routes: Vec<String>,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotReport {
    /// Relative to the project's folder.
    pub file: String,
    /// This run wrote it, which accepts the changes.
    pub updated: bool,
    /// Why it could not be compared or written.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckChange {
    #[serde(flatten)]
    pub change: ContractChange,
    /// It fails the check: it is breaking, and this run did not update the snapshot.
    pub fails: bool,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckCase {
    pub id: CaseId,
    #[serde(flatten)]
    pub case: CaseReport,
    /// Known for a case that failed.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// Relative to the project's folder, with forward slashes.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
}

/// The progress of a check. Routes end in the order written, and so do cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum CheckEvent {
    ServerStarting {
        command: String,
    },
    /// Something listens at its address already, and is used in its place.
    ServerReused {
        url: String,
    },
    RouteStarted {
        name: String,
    },
    RouteEnded {
        route: RouteReport,
    },
    CaseStarted {
        id: CaseId,
    },
    StepSettled {
        id: CaseId,
        step: Box<StepReport>,
    },
    CaseEnded {
        case: Box<CheckCase>,
    },
    EvalsStarting {
        /// A sentence that says where the replies come from.
        source: String,
    },
    Eval {
        event: EvalEvent,
    },
}
