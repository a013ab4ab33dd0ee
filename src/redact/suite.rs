//! Redacts the outcome of a suite, case by case as it runs.

use super::{Redactor, Secrets};
use crate::api::{Call, CaseReport, Result, StepReport, SuiteReport};
use crate::suite::Case;

pub struct SuiteSecrets {
    secrets: Secrets,
    url: String,
}

impl SuiteSecrets {
    /// Starts with the secrets that the cases name, since one may repeat the password of a later one.
    pub fn new(cases: &[Case], url: &str) -> Self {
        let mut secrets = Secrets::default();
        for step in cases.iter().flat_map(|case| &case.steps) {
            let (input, output) = (step.arguments.clone(), step.result.clone().unwrap_or_default());
            secrets.learn(Call { input, output, url: url.into(), ..Call::default() });
        }
        Self { secrets, url: url.into() }
    }

    pub fn learn(&mut self, case: &CaseReport) {
        case.steps.iter().for_each(|step| self.secrets.learn(call(step, &self.url)));
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.secrets.clone())
    }

    pub fn redact(self, outcome: &mut Result<SuiteReport>) {
        let mut redactor = Redactor::new(self.secrets);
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
        for step in &mut case.steps {
            let mut call = call(step, "");
            let diff = step.diff.iter_mut().map(|line| &mut line.text);
            self.call(&mut call, &mut diff.chain(&mut step.failure).chain([&mut case.name]).collect::<Vec<_>>());
            (step.input, step.output) = (call.input, call.output);
        }
        case.gave_up.iter_mut().chain([&mut case.name]).for_each(|text| _ = self.text(text));
    }
}

fn call(step: &StepReport, url: &str) -> Call {
    let StepReport { tool, input, output, definition, .. } = step.clone();
    Call { tool, input, output, definition, url: url.into(), ..Call::default() }
}
