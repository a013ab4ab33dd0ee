//! Redacts the runs of an eval, with all that the model was sent and said.

use std::sync::Arc;

use serde_json::Value;

use super::{Redactor, SuiteSecrets};
use crate::api::*;

impl SuiteSecrets {
    /// Says whether the run had a secret that was not known.
    pub fn learn_run(&mut self, run: &EvalRun) -> bool {
        let calls = run.transcript.calls.iter().map(logged);
        let checks = run.checks.iter().map(|step| super::suite::call(step, ""));
        calls.chain(checks).filter(|call| self.learn(call.clone())).count() > 0
    }
}

impl Redactor {
    /// All but its runs.
    pub fn eval_case(&mut self, case: &mut EvalCase) {
        self.value(&mut case.expected, &mut [&mut case.name, &mut case.prompt]);
    }

    /// All but its offers, which most runs have in common.
    pub fn run(&mut self, run: &mut EvalRun) {
        let Transcript { messages, steps, calls, ending, offers: _ } = &mut run.transcript;
        let (mut texts, mut asked) = (vec![&mut run.text], Vec::new());
        texts.extend(run.reason.iter_mut().chain(run.error.iter_mut().map(|error| &mut error.message)));
        texts.extend(steps.iter_mut().map(|step| &mut step.partial));
        texts.extend(run.calls.iter_mut().flat_map(|call| &mut call.error));
        match ending {
            Some(Ending::ModelFailed { error }) => texts.push(&mut error.message),
            Some(Ending::Failed { error }) => texts.push(&mut error.message),
            _ => {}
        }
        for message in messages {
            match message {
                Message::User { text } | Message::Tool { text, .. } => texts.push(text),
                Message::Assistant { text, calls, thoughts } => {
                    texts.extend([text].into_iter().chain(thoughts.iter_mut().filter_map(thought_text)));
                    for ToolCall { id, arguments, malformed, .. } in calls {
                        texts.extend(malformed);
                        asked.push((id, arguments));
                    }
                }
            }
        }
        texts.retain(|text| !text.is_empty());

        for call in calls.iter_mut() {
            let mut clean = logged(call);
            // Some secrets are too short to be looked for anywhere but beside their own call.
            let has_secret = !self.secrets.found_in(&mut clean).is_empty();
            self.call(&mut clean, if has_secret { &mut texts[..] } else { &mut [] });
            call.input = clean.input.clone();
            call.call = call.call.take().and(Some(clean.into()));
        }
        run.checks.iter_mut().for_each(|step| self.step(step, &mut texts));
        texts.into_iter().for_each(|text| _ = self.text(text));
        for (id, arguments) in asked {
            match calls.iter().find(|call| call.id == *id) {
                Some(call) => *arguments = call.input.clone(),
                None => self.value(arguments, &mut []),
            }
        }
        for (shown, call) in run.calls.iter_mut().zip(calls) {
            shown.input = call.input.clone();
            shown.output = call.call.as_ref().map(|call| call.output.clone()).unwrap_or_default();
        }
    }

    pub fn offer(&self, offer: &mut Arc<Offer>) {
        let Offer { system, tools, left_out, model: _ } = Arc::make_mut(offer);
        [system].into_iter().chain(left_out.iter_mut().map(|it| &mut it.reason)).for_each(|text| _ = self.text(text));
        tools.iter_mut().for_each(|tool| self.described(&mut tool.spec.description, &mut tool.spec.input_schema));
    }

    /// Redacts the words of a tool.
    pub fn described(&self, description: &mut String, input_schema: &mut Value) {
        let mut definition = Definition {
            description: std::mem::take(description),
            input_schema: input_schema.take(),
            ..Definition::default()
        };
        self.definition(&mut definition);
        (*description, *input_schema) = (definition.description, definition.input_schema);
    }

    fn value(&mut self, value: &mut Value, shown_with: &mut [&mut String]) {
        let mut call = Call { input: value.take(), ..Call::default() };
        self.call(&mut call, shown_with);
        *value = call.input;
    }
}

fn logged(call: &AgentCall) -> Call {
    let unmade = || Call { tool: call.tool.clone(), input: call.input.clone(), ..Call::default() };
    call.call.as_deref().cloned().unwrap_or_else(unmade)
}

fn thought_text(thought: &mut Thought) -> Option<&mut String> {
    match thought {
        Thought::Signed { text, .. } | Thought::Plain { text } => Some(text),
        Thought::Encrypted { .. } => None,
    }
}
