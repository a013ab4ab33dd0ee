//! Redacts the outcome of a suite, case by case as it runs.

use super::{Redactor, Secrets};
use crate::api::{Call, CaseReport, Result, StepReport, SuiteEvent, SuiteReport};
use crate::suite::Case;

pub struct SuiteSecrets {
    secrets: Secrets,
    url: String,
    /// None when a secret has been learnt since it was made.
    redactor: Option<Redactor>,
}

impl SuiteSecrets {
    /// Starts with the secrets that the cases name, since one may repeat the password of a later one.
    pub fn new(cases: &[Case], url: &str) -> Self {
        let mut secrets = Secrets::default();
        cases.iter().for_each(|case| secrets.learn_texts(&case.variables.values));
        let expected = cases.iter().flat_map(|case| &case.expected).flat_map(|expected| &expected.calls);
        for step in expected.chain(cases.iter().flat_map(|case| &case.then)) {
            let (input, output) = (step.arguments.clone(), step.result.clone().unwrap_or_default());
            secrets.learn(Call { input, output, url: url.into(), ..Call::default() });
        }
        Self { secrets, url: url.into(), redactor: None }
    }

    /// Adds secrets from elsewhere, such as a project's variables.
    pub fn learn_texts(&mut self, texts: &[String]) {
        self.secrets.learn_texts(texts);
        self.redactor = None;
    }

    /// Learns the secrets of an event, and then removes all that are known from it.
    pub fn redact_event(&mut self, event: &mut SuiteEvent) {
        match event {
            SuiteEvent::CaseStarted { .. } => {}
            SuiteEvent::StepSettled { step, .. } => {
                self.learn(call(step, &self.url));
                self.redactor().step(step, &mut []);
            }
            SuiteEvent::CaseEnded { case } => self.redactor().case(case),
        }
    }

    /// Says whether the call had a secret that was not known.
    pub(super) fn learn(&mut self, call: Call) -> bool {
        let known = self.secrets.all.len();
        self.secrets.learn(call);
        self.redactor.take_if(|_| self.secrets.all.len() > known);
        self.secrets.all.len() > known
    }

    pub fn redactor(&mut self) -> &mut Redactor {
        self.redactor.get_or_insert_with(|| Redactor::new(self.secrets.clone()))
    }

    pub fn redact(&mut self, outcome: &mut Result<SuiteReport>) {
        let redactor = self.redactor();
        match outcome {
            Ok(report) => {
                redactor.text(&mut report.url);
                report.cases.iter_mut().for_each(|case| redactor.case(case));
            }
            Err(error) => _ = redactor.text(&mut error.message),
        }
    }
}

impl Redactor {
    pub fn case(&mut self, case: &mut CaseReport) {
        let texts = [&mut case.name, &mut case.url].into_iter().chain(&mut case.failure).chain(&mut case.gave_up);
        let mut texts: Vec<_> = texts.collect();
        case.steps.iter_mut().for_each(|step| self.step(step, &mut texts));
        texts.into_iter().for_each(|text| _ = self.text(text));
    }

    pub fn step(&mut self, step: &mut StepReport, shown_with: &mut [&mut String]) {
        let mut call = call(step, "");
        let diff = step.diff.iter_mut().map(|line| &mut line.text);
        let others = shown_with.iter_mut().map(|text| &mut **text);
        self.call(&mut call, &mut diff.chain(&mut step.failure).chain(others).collect::<Vec<_>>());
        (step.input, step.output) = (call.input.clone(), call.output.clone());
        step.call = step.call.take().and(Some(call));
    }
}

pub(super) fn call(step: &StepReport, url: &str) -> Call {
    let StepReport { tool, input, output, definition, call, .. } = step.clone();
    call.unwrap_or(Call { tool, input, output, definition, url: url.into(), ..Call::default() })
}
