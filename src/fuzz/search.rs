//! Runs one tool on its inputs, and makes a finding of each different fault.

use std::collections::HashMap;
use std::time::Duration;

use chrono::Utc;
use indexmap::IndexSet;
use serde_json::Value;

use super::inputs::{Input, inputs};
use super::oracle::{Oracle, Validity};
use super::runner::Runner;
use super::shrink::shrink;
use super::verdict::{Fault, judge};
use super::{Found, Options, writes};
use crate::api::{Call, CallStatus, Error, Result, ToolKind};
use crate::lint::catalog::*;
use crate::lint::{is_skipped, warns_of_delay};
use crate::suite::refusal;

/// The least that a call is given once another has used up the whole time. Each wait is then only a hint.
const SHORT_WAIT: Duration = Duration::from_secs(1);
/// After this many, the rest of the valid inputs, or of the invalid ones, are left out.
const MAX_TIMEOUTS: usize = 4;
const MAX_CRASHES: usize = 3;
const SHRINK_TRIES: usize = 100;
pub const SLOW_SHRINK_TRIES: usize = 12;

pub struct Search<'a> {
    pub runner: Runner<'a>,
    options: &'a Options,
    oracle: Oracle,
    faults: Vec<(Fault, Call)>,
    /// Where input that was accepted broke the schema.
    unchecked: IndexSet<String>,
    /// Of the calls that were answered.
    slowest: Duration,
    /// How many inputs got past the tool's own checks.
    pub successes: usize,
    pub timeouts: HashMap<Validity, usize>,
}

impl<'a> Search<'a> {
    pub fn new(runner: Runner<'a>, oracle: Oracle, options: &'a Options) -> Self {
        Self {
            runner,
            options,
            slowest: Duration::ZERO,
            successes: 0,
            oracle,
            faults: Vec::new(),
            unchecked: IndexSet::new(),
            timeouts: HashMap::new(),
        }
    }

    /// What was found before a failure is kept.
    pub async fn run(&mut self) -> Result<()> {
        let (since, mut calls) = (Utc::now(), Vec::new());
        let outcome = self.try_inputs(&mut calls).await;
        // A write is told from the page's own by the quiet after the calls, so this comes before any more of them.
        let suspects = match self.wants(READ_ONLY_WRITE) && self.runner.subject.tool.definition.is_read_only() {
            true => writes::suspects(&mut self.runner, since).await,
            false => Vec::new(),
        };
        for (fault, call) in std::mem::take(&mut self.faults) {
            let smallest =
                if self.options.input.is_some() { Some((fault, call)) } else { self.shrink(fault, call).await };
            self.faults.extend(smallest);
        }
        let write = writes::trace(&mut self.runner, &self.oracle, self.options, &calls, suspects).await?;
        self.faults.extend(write);
        outcome
    }

    fn wants(&self, rule: &LintRule) -> bool {
        !is_skipped(&rule.finding_in(&self.runner.subject.tool, "", ""), &self.options.skip)
    }

    fn inputs(&self) -> Result<Vec<Input>> {
        let definition = &self.runner.subject.tool.definition;
        let mut all = match &self.options.input {
            Some(value) => {
                Vec::from_iter(self.oracle.validity(value).map(|validity| Input { value: value.clone(), validity }))
            }
            None => inputs(&definition.input_schema, &self.oracle, self.options.seed),
        };
        // The browser checks and converts a form's input, so what it does with bad input is not the page's doing.
        all.retain(|input| definition.kind == ToolKind::Script || input.validity == Validity::Valid);
        if all.is_empty() { Err(Error::failed("There is no input to give it.")) } else { Ok(all) }
    }

    async fn try_inputs(&mut self, calls: &mut Vec<Call>) -> Result<()> {
        let inputs = self.inputs()?;
        let lacks_valid = self.options.input.is_none() && inputs.iter().all(|it| it.validity == Validity::Invalid);
        for Input { value, validity } in inputs {
            if self.timeouts.get(&validity) == Some(&MAX_TIMEOUTS) {
                continue;
            }
            let is_first_wait = self.timeouts.is_empty();
            let timeout = if is_first_wait { self.options.timeout } else { self.short_wait() };
            let attempt = self.runner.call(&value, timeout).await?;
            let fault = if attempt.timed_out() {
                *self.timeouts.entry(validity).or_default() += 1;
                let message = format!("It did not answer within {} s.", timeout.as_secs_f64());
                let is_hang = is_first_wait && !warns_of_delay(&self.runner.subject.tool.definition);
                is_hang.then(|| Fault::new(HANG, "", message))
            } else {
                let took = Duration::from_secs_f64(attempt.call.duration_ms.unwrap_or_default() / 1000.0);
                self.slowest = self.slowest.max(took);
                judge(&attempt, &self.oracle)
            };
            if let Some(fault) = fault.filter(|fault| self.wants(fault.rule)) {
                self.keep(fault, &attempt.call);
            }
            self.successes +=
                usize::from(attempt.call.status == CallStatus::Ok && refusal(&attempt.call.output).is_none());
            calls.push(attempt.call);
        }
        if let Some(error) =
            calls[0].error.as_ref().filter(|_| calls.iter().all(|call| call.status == CallStatus::Lost))
        {
            return Err(Error::failed(&error.message));
        }
        match lacks_valid {
            true => Err(Error::failed("No valid input could be made from its schema. Give the schema \"examples\".")),
            false => Ok(()),
        }
    }

    fn short_wait(&self) -> Duration {
        SHORT_WAIT.max(self.slowest * 3).min(self.options.timeout)
    }

    fn keep(&mut self, fault: Fault, call: &Call) {
        if fault.rule.id == ACCEPTED_INVALID_INPUT.id {
            self.unchecked.extend(call.input_problems.first().map(|problem| problem.path.clone()));
        }
        let of_rule = self.faults.iter().filter(|(known, _)| known.rule.id == fault.rule.id).count();
        if of_rule < MAX_CRASHES && !self.faults.iter().any(|(known, _)| known.is_same(&fault)) {
            self.faults.push((fault, call.clone()));
        }
    }

    /// None for an uncaught error that does not come again, and so was the page's own.
    async fn shrink(&mut self, fault: Fault, call: Call) -> Option<(Fault, Call)> {
        if fault.rule.id == HANG.id {
            return Some((fault, self.shrink_hang(call).await));
        }
        let (runner, oracle, timeout) = (&mut self.runner, &self.oracle, self.options.timeout);
        let mut smallest = None;
        let mut shows_fault = async |input: &Value| {
            let attempt = runner.call(input, timeout).await?;
            if attempt.timed_out() {
                return Err(Error::failed("Shrinking would take too long."));
            }
            let again = judge(&attempt, oracle).filter(|again| again.is_same(&fault));
            Ok(again.map(|again| smallest = Some((again, attempt.call))).is_some())
        };
        if fault.rule.id == CRASH.id && call.status == CallStatus::Ok {
            for _ in 0..2 {
                (shows_fault(&call.input).await != Ok(false)).then_some(())?;
            }
        }
        let is_slow = call.navigated || call.status == CallStatus::Lost || call.duration_ms > Some(300.0);
        shrink(call.input.clone(), oracle, if is_slow { SLOW_SHRINK_TRIES } else { SHRINK_TRIES }, shows_fault).await;
        smallest.or(Some((fault, call)))
    }

    async fn shrink_hang(&mut self, call: Call) -> Call {
        let wait = self.short_wait();
        let seems_to_hang = async |input: &Value| Ok(self.runner.call(input, wait).await?.timed_out());
        let input = shrink(call.input.clone(), &self.oracle, SLOW_SHRINK_TRIES, seems_to_hang).await;
        if input == call.input {
            return call;
        }
        let confirmed = self.runner.call(&input, self.options.timeout).await.ok().filter(|it| it.timed_out());
        confirmed.map_or(call, |attempt| attempt.call)
    }

    pub fn findings(self) -> Vec<Found> {
        let mut found = Vec::new();
        for (Fault { rule, place, mut message, .. }, call) in self.faults {
            let problems = self.oracle.problems(&call.input);
            let others = self.unchecked.iter().filter(|path| problems.iter().all(|problem| problem.path != **path));
            let others: Vec<_> = others.map(|path| format!("input{path}")).take(10).collect();
            if rule.id == ACCEPTED_INVALID_INPUT.id && !others.is_empty() {
                message += &format!(" It also took a wrong {}.", others.join(", "));
            }
            found.push(Found { finding: rule.finding_in(&self.runner.subject.tool, place, &message), call, problems });
        }
        found.sort_by_key(|found| found.finding.severity);
        found
    }
}
