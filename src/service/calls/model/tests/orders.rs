//! Particular orders of events.

use super::*;
use crate::api::AfterCancel::*;
use crate::api::CallStatus as Status;
use crate::api::CallerKind::{Agent, User};
use crate::api::{AfterCancel, Verdict};
use crate::service::cdp::{Departure, Returned};

const ALLOW: Answer = Answer::Allow { remember: None, input: None };

impl Rig {
    fn end(&self, id: CallId) -> (Status, Option<AfterCancel>) {
        (self.log[&id].status, self.log[&id].after_cancel)
    }

    fn navigate(&mut self) {
        self.notice(Notice::Leaving { page: "page".into(), frame: "page".into(), by: Departure::Script });
        self.notice(Notice::DocumentGone { document: DOCUMENT.into() });
    }
}

#[test]
fn a_call_that_times_out_in_a_busy_page_is_refused_when_the_page_gets_to_it() {
    let mut rig = Rig::new(None);
    let id = rig.start(User);
    rig.pass(31.0);
    assert_eq!((rig.end(id), rig.log[&id].duration_ms), ((Status::Canceled, Some(NeverStarted)), None));
    rig.accept(id);
    rig.invoked(invocation(id));
    rig.held(id);
    rig.respond(id, Outcome::thrown("The call was canceled."));
    assert_eq!(rig.sent(), ["invoke 1", "withhold", "refuse 1"]);
    assert_eq!((rig.log.len(), rig.end(id)), (1, (Status::Canceled, Some(NeverStarted))));
}

#[test]
fn a_tool_that_the_gate_cannot_hold_is_sent_only_to_a_page_that_is_awake() {
    let mut rig = Rig::new(None);
    rig.facts.ungated = true;
    let ids = [rig.start(User), rig.start(User)];
    rig.pass(31.0);
    rig.notice(Notice::Awake { document: DOCUMENT.into() });
    assert_eq!(ids.map(|id| rig.end(id)), [(Status::Canceled, Some(NeverStarted)); 2]);
    let id = rig.running();
    rig.pass(1.0);
    rig.respond(id, Outcome::Output(json!(1)));
    rig.start(User);
    assert_eq!(rig.sent(), ["ping", "invoke 3", "invoke 4"]);
}

#[test]
fn if_that_page_then_turns_busy_the_tool_may_start_late_and_its_result_is_kept() {
    let mut rig = Rig::new(None);
    rig.facts.ungated = true;
    let id = rig.start(User);
    rig.notice(Notice::Awake { document: DOCUMENT.into() });
    rig.pass(31.0);
    assert_eq!(rig.end(id), (Status::Canceled, Some(MayStart)));
    rig.accept(id);
    rig.invoked(invocation(id));
    rig.respond(id, Outcome::Output(json!("bought")));
    assert_eq!(rig.sent(), ["ping", "invoke 1", "withhold", "cancel"]);
    assert_eq!(
        (rig.end(id), &rig.log[&id].output),
        ((Status::Canceled, Some(AfterCancel::Returned)), &json!("bought"))
    );
}

#[test]
fn a_cancellation_that_crosses_the_start_does_not_claim_that_nothing_ran() {
    let mut rig = Rig::new(None);
    let [slow, quick] = [rig.start(User), rig.start(User)];
    for id in [slow, quick] {
        rig.apply(Input::Cancel(id, CancelReason::Requested));
        rig.accept(id);
        rig.invoked(invocation(id));
    }
    rig.respond(quick, Outcome::Output(json!(1)));
    rig.pass(1.0);
    assert_eq!([rig.end(slow), rig.end(quick)], [(Status::Canceled, Some(MayBeRunning)), (Status::Ok, None)]);
}

#[test]
fn late_results_reach_their_own_calls_in_any_order() {
    let mut rig = Rig::new(None);
    let ids = [rig.running(), rig.running()];
    rig.pass(31.0);
    for id in ids {
        rig.notice(Notice::Aborted { document: DOCUMENT.into(), run: 10 + id as u64, form: None });
        rig.respond(id, Outcome::Canceled(String::new()));
        assert_eq!(rig.end(id), (Status::Canceled, Some(MayBeRunning)));
    }
    rig.notice(Notice::EndedLate { document: "another".into(), run: 11, outcome: Outcome::Output(json!("forged")) });
    rig.notice(Notice::EndedLate { document: DOCUMENT.into(), run: 12, outcome: Outcome::Output(json!(2)) });
    rig.notice(Notice::EndedLate { document: DOCUMENT.into(), run: 11, outcome: Outcome::thrown("no stock") });
    assert_eq!((rig.end(1).1, &rig.log[&1].output, &rig.log[&2].output), (Some(Failed), &json!(null), &json!(2)));
    assert!(rig.message(1).starts_with("Timed out after 30 s") && rig.message(1).ends_with("no stock"));
}

#[test]
fn a_note_on_a_returned_value_never_lands_on_the_next_call() {
    let mut rig = Rig::new(None);
    rig.notice(Notice::Returned { document: DOCUMENT.into(), tool: "act".into(), kind: Some(Returned::Undefined) });
    let id = rig.running();
    rig.respond(id, Outcome::Output(json!("fine")));
    assert_eq!(rig.log[&id].conversion, None);
}

#[test]
fn an_ask_that_is_cut_short_did_not_run_and_says_why() {
    let gone = || Notice::DocumentGone { document: DOCUMENT.into() };
    let changed = || Notice::ToolChanged { document: DOCUMENT.into(), tool: "act".into() };
    let inputs = [
        (Input::Notice { browser: "browser".into(), notice: gone() }, "reloaded"),
        (Input::Notice { browser: "browser".into(), notice: changed() }, "changed or removed the tool"),
        (Input::BrowserReleased("browser".into()), "stopped"),
    ];
    for (input, reason) in inputs {
        let mut rig = Rig::new(Some(Policy::Ask));
        let ids = [rig.start(Agent), rig.other()];
        rig.held(2);
        rig.apply(input);
        for id in ids {
            assert!(rig.message(id).contains(reason) && rig.message(id).contains("did not run"), "{}", rig.message(id));
            assert_eq!(rig.log[&id].duration_ms, None);
            rig.apply(Input::Answer(id, ALLOW));
        }
        assert_eq!(rig.sent(), ["refuse 2"]);
    }
}

#[test]
fn a_new_rule_starts_the_waiting_calls_in_their_order() {
    let mut rig = Rig::new(Some(Policy::Ask));
    rig.start(Agent);
    rig.other();
    rig.held(2);
    rig.start(Agent);
    rig.facts.policy = Some(Policy::Allow);
    rig.apply(Input::Answer(3, ALLOW));
    rig.accept(1);
    assert_eq!(rig.sent(), ["invoke 1"]);
    rig.invoked(invocation(1));
    assert_eq!(rig.sent(), ["run 2", "invoke 3"]);
    let verdicts: Vec<_> = rig.log.values().map(|call| call.decision.as_ref().unwrap().verdict).collect();
    assert_eq!(verdicts, [Verdict::AllowedByRule, Verdict::AllowedByRule, Verdict::AllowedByUser]);
}

#[test]
fn an_ask_lasts_while_it_is_extended_but_not_past_its_callers_limit() {
    let mut rig = Rig::new(None);
    let limited = Options { start_by: Some(rig.now + Duration::from_secs(55)), ..Options::default() };
    let ids = [rig.start(Agent), rig.start_with(Agent, limited)];
    rig.pass(40.0);
    ids.into_iter().for_each(|id| rig.apply(Input::ExtendAsk(id)));
    let seconds = |call: &Call| (call.answer_by.unwrap() - call.started_at).num_seconds();
    assert_eq!(rig.model.asks().map(seconds).collect::<Vec<_>>(), [85, 55]);
    rig.pass(40.0);
    assert_eq!(ids.map(|id| rig.end(id)), [(Status::Asking, None), (Status::Canceled, Some(NeverStarted))]);
    rig.pass(6.0);
    assert_eq!((rig.end(1), rig.log[&1].answer_by, rig.sent().len()), ((Status::Denied, None), None, 0));
}

#[test]
fn a_deny_that_comes_while_the_input_is_checked_binds() {
    let mut rig = Rig::with_tool(Some(Policy::Allow), definition(ToolKind::Script, json!({})));
    let id = rig.start_with(Agent, Options { force: true, ..Options::default() });
    rig.facts.policy = Some(Policy::Deny);
    rig.finish_check();
    assert_eq!((rig.end(id).0, rig.sent().len()), (Status::Denied, 0));
}

#[test]
fn a_slow_check_delays_the_record_but_changes_neither_outcome_nor_duration() {
    let mut rig = Rig::with_tool(None, definition(ToolKind::Script, json!({ "required": ["a"] })));
    let ids = [rig.other(), rig.other()];
    ids.into_iter().for_each(|id| rig.respond(id, Outcome::Output(json!({}))));
    rig.pass(5.0);
    (0..3).for_each(|_| rig.finish_check());
    rig.apply(Input::BrowserReleased("browser".into()));
    let summary = |call: &Call| (call.status, call.duration_ms, call.input_problems.len(), call.output_problems.len());
    assert_eq!(ids.map(|id| summary(&rig.log[&id])), [(Status::Ok, Some(0.0), 1, 1), (Status::Ok, Some(0.0), 1, 0)]);
}

#[test]
fn only_a_result_from_after_the_navigation_is_the_next_pages_data() {
    let mut rig = Rig::new(None);
    let [early, late, silent] = [rig.running(), rig.running(), rig.running()];
    let other = rig.other();
    rig.notice(Notice::Leaving { page: "page".into(), frame: "page".into(), by: Departure::Script });
    rig.respond(early, Outcome::Output(json!(["mine"])));
    rig.navigate();
    rig.respond(early, Outcome::Output(json!([])));
    rig.respond(late, Outcome::Output(json!([])));
    rig.pass(2.0);
    let summary = |call: &Call| (call.status, call.next_page_data, call.inferred);
    assert_eq!(
        [early, late, silent, other].map(|id| summary(&rig.log[&id])),
        [
            (Status::Ok, false, false),
            (Status::Ok, true, false),
            (Status::Lost, false, false),
            (Status::Ok, false, true)
        ]
    );
    assert_eq!(rig.log[&early].output, json!(["mine"]));
}

#[test]
fn a_call_waits_for_a_navigating_frame_and_never_lands_in_the_next_document() {
    let mut rig = Rig::new(None);
    rig.facts.navigating = true;
    let id = rig.start(User);
    rig.navigate();
    rig.facts.navigating = false;
    rig.notice(Notice::Changed);
    assert!(rig.sent().is_empty() && rig.message(id).ends_with("It did not run."));
}

#[test]
fn a_form_takes_one_call_at_a_time() {
    let mut form = definition(ToolKind::Form, Value::Null);
    form.annotations.insert("autosubmit".into(), true.into());
    let mut rig = Rig::with_tool(None, form);
    let first = rig.running();
    rig.start(User);
    assert_eq!(rig.sent(), ["invoke 1"]);
    rig.respond(first, Outcome::Output(json!(1)));
    assert_eq!(rig.sent(), ["invoke 2"]);
}
