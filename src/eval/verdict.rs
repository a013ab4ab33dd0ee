//! Whether the calls of a run are those that its case allows, and if not, the cause.

use super::fit::{self, Fit};
use super::trajectory::{self, Mismatch};
use crate::api::{AgentCall, AgentCallState, Ending, EvalCause, EvalRun, Offer, ToolChoice, Transcript};
use crate::suite::{Case, Expected, Saved};
use crate::text::clip;

#[derive(Default)]
pub struct Verdict {
    /// The cause, and the reason in words.
    pub failure: Option<(EvalCause, String)>,
    pub choices: Vec<ToolChoice>,
    /// The results of the calls that the case names with `saveAs`.
    pub saved: Saved,
}

pub fn of(case: &Case, transcript: &Transcript, is_live: bool) -> Verdict {
    let failed = |cause, reason| Verdict { failure: Some((cause, reason)), ..Verdict::default() };
    if let Some(AgentCall { tool, .. }) = transcript.calls.iter().find(|call| case.forbidden.contains(&call.tool)) {
        let verdict = failed(EvalCause::ForbiddenTool, format!("It called {tool}, which is forbidden."));
        return Verdict { choices: vec![choice(None, Some(tool))], ..verdict };
    }
    match (&transcript.ending, &case.expected) {
        (Some(Ending::ModelFailed { error }), _) => failed(EvalCause::ProviderError, error.message.clone()),
        (Some(Ending::Failed { error }), _) => failed(EvalCause::ToolFailed, error.message.clone()),
        (_, Some(expected)) => Comparison::new(expected, transcript, is_live).verdict(!case.then.is_empty()),
        // With no calls to compare, nothing else says that the model had finished.
        (Some(Ending::StepLimit), None) => failed(EvalCause::StepLimit, step_limit(transcript)),
        (_, None) => Verdict::default(),
    }
}

/// Why the last call of `then` that was made has failed; none if it passed.
pub fn end_state(case: &Case, run: &EvalRun, saved: &Saved) -> Option<String> {
    let (step, check) = case.then.iter().zip(&run.checks).next_back()?;
    let expected = saved.fill(step).ok().and_then(|step| step.result).filter(|_| !check.diff.is_empty());
    let failure = expected.map_or(check.failure.clone()?, |expected| fit::wrong_result(&expected, &check.output));
    let calls: Vec<_> = run.calls.iter().map(|call| call.tool.as_str()).collect();
    let calls = if calls.is_empty() { "nothing".into() } else { calls.join(", ") };
    Some(format!("It called {}. Afterwards, {} failed its check. {failure}", clip(&calls, 500), check.tool))
}

struct Comparison<'a> {
    expected: &'a Expected,
    transcript: &'a Transcript,
    /// By call, and then by expected call.
    fits: Vec<Vec<Fit>>,
    saved: Saved,
}

impl<'a> Comparison<'a> {
    /// A `saveAs` names the result of the first call that fits, and that no other name has taken.
    fn new(expected: &'a Expected, transcript: &'a Transcript, is_live: bool) -> Self {
        let (mut saved, mut fits) = (Saved::default(), Vec::new());
        let mut unsaved: Vec<_> =
            (0..expected.calls.len()).filter(|at| expected.calls[*at].save_as.is_some()).collect();
        for call in &transcript.calls {
            let row: Vec<_> = expected.calls.iter().map(|it| fit::of(it, call, transcript, &saved, is_live)).collect();
            if let Some((at, made)) = unsaved.iter().position(|step| row[*step] == Fit::Yes).zip(call.call.as_ref()) {
                saved.keep(&expected.calls[unsaved.remove(at)], &made.output);
            }
            fits.push(row);
        }
        Self { expected, transcript, fits, saved }
    }

    fn verdict(self, has_checks: bool) -> Verdict {
        let calls = &self.transcript.calls;
        let fits = |step: usize, call: usize| self.fits[call][step] == Fit::Yes;
        let mismatch = trajectory::compare(&self.expected.order, calls.len(), &fits);
        let right = calls[..mismatch.as_ref().map_or(calls.len(), |mismatch| mismatch.at)].iter();
        let mut choices: Vec<_> = right.map(|call| choice(Some(&call.tool), Some(&call.tool))).collect();
        let failure = mismatch.map(|mismatch| {
            let (cause, mut reason, last) = self.explain(&mismatch);
            choices.extend(last);
            if has_checks && self.expected.calls.is_empty() {
                reason += " To accept any calls, leave expectedCall out.";
            }
            (cause, reason)
        });
        choices.extend((failure.is_none() && calls.is_empty()).then(ToolChoice::default));
        Verdict { failure, choices, saved: self.saved }
    }

    fn explain(&self, Mismatch { at, required, optional }: &Mismatch) -> (EvalCause, String, Option<ToolChoice>) {
        let (calls, steps) = (&self.transcript.calls, &self.expected.calls);
        let (call, tool) = (calls.get(*at), calls.get(*at).map(|call| &call.tool));
        let near = required.iter().chain(optional).filter_map(|step| self.fits.get(*at)?.get(*step));
        // Of two expected calls of this tool, the one with these arguments says more.
        match near.filter(|fit| **fit != Fit::OtherTool).min_by_key(|fit| matches!(fit, Fit::Arguments(_))) {
            Some(Fit::Arguments(reason)) => {
                return (EvalCause::WrongArgument, reason.clone(), Some(choice(tool, tool)));
            }
            Some(Fit::Outcome(reason)) => return (EvalCause::ToolFailed, reason.clone(), Some(choice(tool, tool))),
            _ => {}
        }

        let wanted: Vec<_> = required.iter().map(|step| &steps[*step].tool).collect();
        let after = at.checked_sub(1).map(|last| format!(" after {}", calls[last].tool)).unwrap_or_default();
        let Some(next) = wanted.iter().copied().find(|tool| self.is_offered(tool, call)) else {
            return match (wanted.first(), call) {
                (None, Some(call)) => {
                    let reason = format!("It called {}{after}, where no call was expected.", described(call));
                    (EvalCause::ExtraCall, reason, Some(choice(None, tool)))
                }
                (absent, _) => (EvalCause::ToolAbsent, self.absence(absent.map_or("", |it| it), call, &after), None),
            };
        };
        let last = Some(choice(Some(next), tool));
        let Some(call) = call else {
            return match self.transcript.ending {
                Some(Ending::StepLimit) => {
                    (EvalCause::StepLimit, format!("{} It had not called {next}.", step_limit(self.transcript)), None)
                }
                _ => (EvalCause::NoCall, format!("It made no call{after}, but should call {next}."), last),
            };
        };
        let has_spare = calls.len() > steps.iter().filter(|step| !step.optional).count();
        if has_spare && calls[at + 1..].iter().any(|later| wanted.contains(&&later.tool)) {
            return (EvalCause::ExtraCall, format!("It called {} before {next}.", described(call)), last);
        }
        (EvalCause::WrongTool, format!("It called {}{after}, but should call {next}.", described(call)), last)
    }

    /// The tools of the step that made this call, or else of the last step.
    fn offer(&self, call: Option<&AgentCall>) -> Option<&Offer> {
        let step = call.map_or(self.transcript.steps.last(), |call| self.transcript.steps.get(call.step))?;
        self.transcript.offers.get(step.offer).map(|offer| &**offer)
    }

    fn is_offered(&self, tool: &str, call: Option<&AgentCall>) -> bool {
        // A tool that the last call brought was never listed.
        let is_unknown = call.is_none() && self.transcript.ending == Some(Ending::StepLimit);
        is_unknown || self.offer(call).is_some_and(|offer| offer.tools.iter().any(|it| it.tool == tool))
    }

    fn absence(&self, tool: &str, call: Option<&AgentCall>, after: &str) -> String {
        let offer = self.offer(call);
        let names: Vec<_> = offer.iter().flat_map(|offer| &offer.tools).map(|it| it.tool.as_str()).collect();
        let why = match offer.iter().flat_map(|offer| &offer.left_out).find(|it| it.tool == tool) {
            Some(left_out) => left_out.reason.clone(),
            None if names.is_empty() => "It had no tools.".into(),
            None => format!("It had {}.", clip(&names.join(", "), 500)),
        };
        format!("It should call {tool}{after}, but was not offered that tool. {why}")
    }
}

fn choice(expected: Option<&String>, called: Option<&String>) -> ToolChoice {
    ToolChoice { expected: expected.cloned(), called: called.cloned() }
}

fn described(call: &AgentCall) -> String {
    let name = clip(&call.tool, 200);
    if call.state == AgentCallState::UnknownTool { format!("{name} (no such tool)") } else { name.into() }
}

fn step_limit(transcript: &Transcript) -> String {
    format!("It was still calling tools in step {}, the last that it is allowed.", transcript.steps.len())
}
