//! Drives the model with a made-up world and clock.

mod orders;
mod random;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::*;
use crate::api::{Caller, CallerKind, ToolKind};
use crate::service::cdp::Outcome;

const DOCUMENT: &str = "document";

#[derive(Default)]
struct Facts {
    last_id: Cell<CallId>,
    policy: Option<Policy>,
    ungated: bool,
    navigating: bool,
    tool_gone: bool,
}

impl World for Facts {
    fn new_call(&self) -> Call {
        self.last_id.update(|id| id + 1);
        Call { id: self.last_id.get(), ..Call::default() }
    }

    fn policy(&self, _: &Place, _: &str) -> Option<Policy> {
        self.policy
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn readiness(&self, _: &Location, _: &Definition) -> Readiness {
        match self {
            Self { tool_gone: true, .. } => Readiness::Gone,
            Self { navigating: true, .. } => Readiness::NotYet,
            _ => Readiness::Ready,
        }
    }

    fn can_withhold(&self, _: &Location, _: &str) -> bool {
        !self.ungated
    }

    fn has_frame(&self, _: &Location) -> bool {
        true
    }

    fn is_loading(&self, _: &Location) -> bool {
        self.navigating
    }

    fn stall_cause(&self, _: &Location) -> Option<String> {
        None
    }
}

struct Rig {
    model: Model,
    now: Instant,
    facts: Facts,
    tool: Arc<CompiledTool>,
    /// As the store would have it.
    log: BTreeMap<CallId, Call>,
    commands: Vec<Command>,
    checks: Vec<Check>,
}

fn place() -> Place {
    let mut place = Place::default();
    (place.page, place.frame, place.document) = ("page".into(), "page".into(), DOCUMENT.into());
    place
}

/// Each call's invocation, and its hold, are named after its id.
fn invocation(id: CallId) -> Invocation {
    Invocation::Native { browser: "browser".into(), id: id.to_string() }
}

fn definition(kind: ToolKind, schema: Value) -> Definition {
    Definition {
        name: "act".into(),
        kind,
        input_schema: schema.clone(),
        output_schema: schema,
        ..Definition::default()
    }
}

impl Rig {
    fn new(policy: Option<Policy>) -> Self {
        Self::with_tool(policy, definition(ToolKind::Script, Value::Null))
    }

    fn with_tool(policy: Option<Policy>, tool: Definition) -> Self {
        let (now, facts, tool) = (Instant::now(), Facts { policy, ..Facts::default() }, CompiledTool::new(tool));
        Self {
            model: Model::new(now),
            now,
            facts,
            tool,
            log: BTreeMap::new(),
            commands: Vec::new(),
            checks: Vec::new(),
        }
    }

    fn apply(&mut self, input: Input) {
        for effect in self.model.apply(self.now, &self.facts, input) {
            match effect {
                Effect::Record(call) => {
                    let before = self.log.insert(call.id, Call::clone(&call));
                    assert!(before.is_none_or(|before| !before.status.is_settled()), "recorded after it settled");
                }
                Effect::Amend(id, news) => news.add_to(self.log.get_mut(&id).unwrap()),
                Effect::Send(_, command) => self.commands.push(command),
                Effect::Check(check) => self.checks.push(check),
                Effect::AsksChanged => {}
            }
        }
    }

    fn notice(&mut self, notice: Notice) {
        self.apply(Input::Notice { browser: "browser".into(), notice });
    }

    fn pass(&mut self, seconds: f64) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while let Some(deadline) = self.model.next_deadline().filter(|deadline| *deadline <= end) {
            self.now = self.now.max(deadline);
            self.apply(Input::Tick);
            assert!(self.model.next_deadline().is_none_or(|next| next > self.now), "a deadline had no effect");
        }
        self.now = end;
    }

    fn start(&mut self, kind: CallerKind) -> CallId {
        self.start_with(kind, Options::default())
    }

    fn start_with(&mut self, kind: CallerKind, options: Options) -> CallId {
        let caller = Caller { kind, name: None };
        let call = Call { tool: "act".into(), caller, input: json!({}), ..self.facts.new_call() };
        let (id, at) = (call.id, Location { browser: "browser".into(), place: place() });
        self.apply(Input::Start { call, at, tool: self.tool.clone(), options });
        id
    }

    fn accept(&mut self, id: CallId) {
        self.notice(Notice::Accepted { call: id, invocation: Ok(invocation(id)) });
    }

    fn invoked(&mut self, invocation: Invocation) {
        let compiled = Some(self.tool.clone());
        self.notice(Notice::Invoked { invocation, place: place(), tool: "act".into(), compiled, input: json!({}) });
    }

    fn held(&mut self, id: CallId) {
        let invocation = Some(invocation(id));
        self.notice(Notice::Held { place: place(), hold: id as u64, tool: "act".into(), invocation });
    }

    fn respond(&mut self, id: CallId, outcome: Outcome) {
        self.notice(Notice::Responded { invocation: invocation(id), outcome });
    }

    /// A call by hand that the page has started.
    fn running(&mut self) -> CallId {
        let id = self.start(CallerKind::User);
        self.accept(id);
        self.invoked(invocation(id));
        id
    }

    fn other(&mut self) -> CallId {
        let id = self.facts.last_id.get() + 1;
        self.invoked(invocation(id));
        id
    }

    fn finish_check(&mut self) {
        let Check { call, part, tool } = self.checks.remove(0);
        let schema = if part == Part::Input { tool.input() } else { tool.output() };
        self.apply(Input::Checked(call.id, part, schema.check(part.of(&call))));
    }

    /// The commands for the page since this was last called.
    fn sent(&mut self) -> Vec<String> {
        let words = |command| match command {
            Command::Ping => Some("ping".into()),
            Command::Invoke(call) => Some(format!("invoke {}", call.id)),
            Command::Cancel(_) => Some("cancel".into()),
            Command::Withhold(_) => Some("withhold".into()),
            Command::Release(hold, Release::Run { .. }) => Some(format!("run {hold}")),
            Command::Release(hold, Release::Result { .. }) => Some(format!("answer {hold}")),
            Command::Release(hold, Release::Error { .. }) => Some(format!("refuse {hold}")),
            Command::Acknowledge(_) | Command::CheckPulse => None,
        };
        self.commands.drain(..).filter_map(words).collect()
    }

    fn message(&self, id: CallId) -> &str {
        &self.log[&id].error.as_ref().unwrap().message
    }
}
