//! Gathers the replies of an eval, and writes them once all are in.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::file::{self, File, Step};
use super::fingerprint::{self, Fingerprints, hash};
use super::{Run, sources};
use crate::api::{Call, Definition, Error, Message, ModelError, Prompt, Reply, Result};
use crate::file::AtomicFile;
use crate::model::Model;
use crate::redact::{REDACTED, Redactor, Secrets};

type Exchange = (Prompt, Reply);

#[derive(Default)]
pub struct Runs {
    /// By case and number.
    whole: BTreeMap<(String, usize), (Arc<Run>, Vec<Exchange>)>,
    first_error: Option<ModelError>,
}

impl Runs {
    pub(in crate::model) fn add(&mut self, run: &Arc<Run>, prompt: &Prompt, reply: &Result<Reply, ModelError>) {
        match reply {
            Ok(reply) => {
                let entry = self.whole.entry((run.case.clone(), run.number));
                entry.or_insert_with(|| (run.clone(), Vec::new())).1.push((prompt.clone(), reply.clone()));
            }
            Err(error) => _ = self.first_error.get_or_insert_with(|| error.clone()),
        }
    }
}

pub struct Recorder {
    model: Model,
    runs: Arc<Mutex<Runs>>,
    path: PathBuf,
}

impl Recorder {
    /// Refuses a path that cannot be written or holds something else, before any request is paid for.
    pub fn new(model: Model, path: &Path) -> Result<Self> {
        AtomicFile::new(path, None)?;
        if path.metadata().is_ok_and(|old| old.len() > 0) && File::read(path).is_err() {
            let advice = "Choose another path, or delete the file";
            return Err(Error::bad_input(format!("{} exists, and is not a recording. {advice}.", path.display())));
        }
        let runs = Arc::<Mutex<Runs>>::default();
        Ok(Self { model: Model { recorded: Some(runs.clone()), ..model }, runs, path: path.into() })
    }

    pub fn model(&self) -> Model {
        self.model.clone()
    }

    /// Replaces the file, and returns warnings. The older runs of the `unselected` cases stay, if the model is the same.
    pub fn save(&self, variables: &[String], unselected: &[String]) -> Result<Vec<String>> {
        let runs = self.runs.lock();
        if let Some(error) = &runs.first_error {
            let path = self.path.display();
            return Err(Error::failed(format!("{path} was not written, because a run has no whole reply: {error}")));
        }
        let (mut file, mut warnings) = (self.older(unselected), Vec::new());
        let fingerprints = Fingerprints::new(variables);
        for (run, exchanges) in runs.whole.values() {
            let secrets = secrets_of(exchanges, variables);
            let case = file.cases.entry(hash(&run.case)).or_default();
            if case.runs.is_empty() {
                (case.name, case.fingerprint) = (shown(&run.case, &secrets), fingerprints.case(run, &exchanges[0].0));
            }
            case.runs.resize(run.number + 1, Vec::new());
            for (prompt, reply) in exchanges {
                let tools = fingerprints.tools(prompt);
                let mut step = step(hash(&json!(tools).to_string()), reply);
                if !sources::find(&mut step, &prompt.messages, exchanges[0].0.messages.len(), &secrets) {
                    let name = &case.name;
                    warnings
                        .push(format!("In \"{name}\", a secret of the model's own making is replayed as {REDACTED}."));
                }
                file.tools.insert(step.tools.clone(), tools);
                case.runs[run.number].push(step);
            }
        }
        let used: HashSet<_> = file.cases.values().flat_map(|case| &case.runs).flatten().map(|it| &it.tools).collect();
        file.tools.retain(|id, _| used.contains(id));
        warnings.dedup();
        file.write(&self.path).map(|()| warnings)
    }

    fn older(&self, kept: &[String]) -> File {
        let model = self.model.name();
        let older = File::read(&self.path).ok().filter(|older| older.model == model);
        let (tools, mut cases) = older.map(|older| (older.tools, older.cases)).unwrap_or_default();
        let kept: HashSet<_> = kept.iter().map(|name| fingerprint::hash(name)).collect();
        cases.retain(|id, _| kept.contains(id));
        File { version: file::VERSION, model, tools, cases }
    }
}

fn step(tools: String, reply: &Reply) -> Step {
    let calls = reply.calls.iter().cloned();
    let calls = calls.map(|call| file::Call { name: call.name, arguments: call.arguments, malformed: call.malformed });
    Step { tools, text: reply.text.clone(), calls: calls.collect(), sources: Vec::new(), usage: reply.usage }
}

/// The variables, and what the run's messages and calls give away by their names, looks or schemas.
fn secrets_of(exchanges: &[Exchange], variables: &[String]) -> Secrets {
    let mut secrets = Secrets::of_texts(variables);
    let (prompt, reply) = exchanges.last().expect("a run has a step");
    let tools = || exchanges.iter().flat_map(|(prompt, _)| &prompt.tools);
    for message in prompt.messages.iter().chain([&reply.message()]) {
        let (Message::User { text } | Message::Assistant { text, .. } | Message::Tool { text, .. }) = message;
        secrets.learn(Call { output: json!([text, sources::json_in(text)]), ..Call::default() });
        let Message::Assistant { calls, .. } = message else { continue };
        for call in calls {
            let input_schema =
                tools().find(|it| it.name == call.name).map_or(Value::Null, |it| it.input_schema.clone());
            let definition = Some(Arc::new(Definition { input_schema, ..Definition::default() }));
            secrets.learn(Call {
                input: call.arguments.clone(),
                output: json!(call.malformed),
                definition,
                ..Call::default()
            });
        }
    }
    secrets
}

/// A case without a name is called after the start of its message, which may be a variable.
fn shown(name: &str, secrets: &Secrets) -> String {
    let start = name.split('…').next().filter(|start| start.len() < name.len());
    let is_start_of_secret = start.is_some_and(|start| secrets.texts().any(|secret| secret.starts_with(start)));
    let mut name = secrets.texts().fold(name.to_owned(), |name, secret| name.replace(secret, REDACTED));
    Redactor::default().text(&mut name);
    if is_start_of_secret { REDACTED.into() } else { name }
}
