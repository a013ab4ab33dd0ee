//! Random orders of events, against a page that behaves as Chromium's does.

use std::collections::{BTreeSet, VecDeque};

use proptest::prelude::*;

use super::*;
use crate::api::AfterCancel;
use crate::service::cdp::Departure;

/// A number picks one of the calls that the step could apply to.
#[derive(Clone, Debug)]
enum Step {
    Start(CallerKind),
    Answer(usize, Answer),
    Cancel(usize),
    SetRule(Option<Policy>),
    FinishCheck,
    Wait(f64),
    /// The page's thread reads its commands, and then starts one call.
    PageWorks,
    Return(usize),
    /// The model gets one of the page's notices.
    Deliver,
    Navigate,
    ChangeTool,
}

fn step() -> impl Strategy<Value = Step> {
    let answer = prop::sample::select(vec![
        Answer::Allow { remember: None, input: None },
        Answer::Allow { remember: None, input: Some(json!({ "edited": true })) },
        Answer::Deny { remember: None },
        Answer::Result { output: json!("made up") },
    ]);
    prop_oneof![
        6 => prop::sample::select(vec![CallerKind::User, CallerKind::Agent, CallerKind::Other]).prop_map(Step::Start),
        4 => (0..9usize, answer).prop_map(|(pick, answer)| Step::Answer(pick, answer)),
        2 => (0..9usize).prop_map(Step::Cancel),
        2 => prop::option::of(prop::sample::select(vec![Policy::Allow, Policy::Ask, Policy::Deny])).prop_map(Step::SetRule),
        4 => Just(Step::FinishCheck),
        2 => prop::sample::select(vec![0.2, 31.0]).prop_map(Step::Wait),
        8 => Just(Step::PageWorks),
        3 => (0..9usize).prop_map(Step::Return),
        10 => Just(Step::Deliver),
        1 => prop_oneof![Just(Step::Navigate), Just(Step::ChangeTool)],
    ]
}

/// It knows a call by a key: the id for ours, and a negative number for another caller's.
#[derive(Default)]
struct Page {
    others: CallId,
    to_start: VecDeque<CallId>,
    is_withholding: bool,
    held: BTreeSet<CallId>,
    running: Vec<CallId>,
    runs: BTreeMap<CallId, usize>,
    notices: VecDeque<Notice>,
}

impl Page {
    fn work(&mut self, rig: &mut Rig) {
        for command in std::mem::take(&mut rig.commands) {
            match command {
                Command::Invoke(call) => {
                    self.notices.push_back(Notice::Accepted { call: call.id, invocation: Ok(invocation(call.id)) });
                    self.to_start.push_back(call.id);
                }
                Command::Ping => self.notices.push_back(Notice::Awake { document: DOCUMENT.into() }),
                Command::Withhold(_) => self.is_withholding = !rig.facts.ungated,
                Command::Release(hold, verdict) if self.held.remove(&(hold as CallId)) => match verdict {
                    Release::Run { .. } => self.run(hold as CallId),
                    _ => self.respond(hold as CallId, Outcome::thrown("refused")),
                },
                // Tools here ignore their signal.
                _ => {}
            }
        }
        let Some(key) = self.to_start.pop_front() else { return self.is_withholding = false };
        let (tool, compiled, input) = (String::from("act"), Some(rig.tool.clone()), json!({ "key": key }));
        let invoked =
            Notice::Invoked { invocation: invocation(key), place: place(), tool: tool.clone(), compiled, input };
        self.notices.push_back(invoked);
        if self.is_withholding || rig.facts.policy > Some(Policy::Allow) {
            self.held.insert(key);
            self.notices.push_back(Notice::Held {
                place: place(),
                hold: key as u64,
                tool,
                invocation: Some(invocation(key)),
            });
        } else {
            self.run(key);
        }
    }

    fn run(&mut self, key: CallId) {
        *self.runs.entry(key).or_default() += 1;
        self.running.push(key);
    }

    fn respond(&mut self, key: CallId, outcome: Outcome) {
        self.notices.push_back(Notice::Responded { invocation: invocation(key), outcome });
    }

    /// Notices are under way for less time than any of the model's timers.
    fn deliver_all(&mut self, rig: &mut Rig) {
        self.notices.drain(..).for_each(|notice| rig.notice(notice));
    }

    fn runs_of(&self, call: &Call) -> usize {
        let sent = call.decision.as_ref().and_then(|it| it.original_input.as_ref()).unwrap_or(&call.input);
        self.runs.get(&sent["key"].as_i64().unwrap_or(call.id)).copied().unwrap_or(0)
    }
}

fn take(step: Step, rig: &mut Rig, page: &mut Page) {
    let pick = |ids: Vec<CallId>, pick: usize| ids.get(pick % ids.len().max(1)).copied().unwrap_or(0);
    match step {
        Step::Start(CallerKind::Other) => {
            page.others -= 1;
            page.to_start.push_back(page.others);
        }
        Step::Start(kind) => _ = rig.start(kind),
        Step::Answer(at, answer) => {
            rig.apply(Input::Answer(pick(rig.model.asks().map(|ask| ask.id).collect(), at), answer))
        }
        Step::Cancel(at) => {
            rig.apply(Input::Cancel(pick(rig.model.unfinished().collect(), at), CancelReason::Requested))
        }
        Step::SetRule(policy) => {
            rig.facts.policy = policy;
            rig.apply(Input::RulesChanged);
        }
        Step::FinishCheck if !rig.checks.is_empty() => rig.finish_check(),
        Step::Wait(seconds) => {
            page.deliver_all(rig);
            rig.pass(seconds);
        }
        Step::PageWorks => page.work(rig),
        Step::Return(at) if !page.running.is_empty() => {
            let key = page.running.remove(at % page.running.len());
            page.respond(key, Outcome::Output(json!({})));
        }
        Step::Deliver => _ = page.notices.pop_front().map(|notice| rig.notice(notice)),
        Step::Navigate => {
            page.notices.push_back(Notice::Leaving {
                page: "page".into(),
                frame: "page".into(),
                by: Departure::Script,
            });
            page.notices.push_back(Notice::DocumentGone { document: DOCUMENT.into() });
            page.deliver_all(rig);
            rig.commands.clear();
            *page = Page { others: page.others, runs: std::mem::take(&mut page.runs), ..Page::default() };
        }
        Step::ChangeTool => {
            page.notices.push_back(Notice::ToolChanged { document: DOCUMENT.into(), tool: "act".into() })
        }
        Step::FinishCheck | Step::Return(_) => {}
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// `Rig::apply` checks that nothing is recorded of a call after it has settled.
    #[test]
    fn every_call_settles_once_runs_at_most_once_and_never_when_denied(
        steps in prop::collection::vec(step(), 0..150),
        kind in prop::sample::select(vec![ToolKind::Script, ToolKind::Script, ToolKind::Form]),
        schema in prop::sample::select(vec![json!(null), json!({})]),
        ungated in prop::bool::weighted(0.2),
    ) {
        let (mut rig, mut page) = (Rig::with_tool(None, definition(kind, schema)), Page::default());
        rig.facts.ungated = ungated;
        steps.into_iter().for_each(|step| take(step, &mut rig, &mut page));
        while !(rig.commands.is_empty() && page.to_start.is_empty() && page.notices.is_empty()) {
            page.work(&mut rig);
            page.deliver_all(&mut rig);
        }
        rig.apply(Input::BrowserReleased("browser".into()));
        page.work(&mut rig);

        prop_assert_eq!(rig.log.len() as CallId, rig.facts.last_id.get());
        for call in rig.log.values() {
            let said_not_to_run = matches!(call.status, CallStatus::Denied | CallStatus::Invalid)
                || call.after_cancel == Some(AfterCancel::NeverStarted)
                || call.is_made_up()
                || call.error.as_ref().is_some_and(|error| error.message.contains("did not run"));
            prop_assert!(call.status.is_settled(), "{call:?}");
            prop_assert!(page.runs_of(call) <= usize::from(!said_not_to_run), "{call:?}");
            let is_plainly_ok = call.status == CallStatus::Ok && !call.inferred && !call.is_made_up();
            prop_assert!(!is_plainly_ok || page.runs_of(call) == 1, "{call:?}");
        }
        let Model { calls, pages, asking, waiting, deadlines, .. } = &rig.model;
        prop_assert_eq!([calls.len(), pages.len(), asking.len(), waiting.len(), deadlines.len()], [0; 5]);
    }
}
