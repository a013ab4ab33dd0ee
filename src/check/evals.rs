//! The evals that a project asks for.

use super::cases::Cases;
use super::{Listener, Options};
use crate::api::*;
use crate::app::App;
use crate::eval::{self, Source, Subject};
use crate::project::Project;

pub struct Evals {
    cases: Cases,
    source: Source,
    options: eval::Options,
}

impl Evals {
    /// None if it asks for none, or if the selection leaves none. It sends nothing.
    pub fn read(project: &Project, given: &Options) -> Result<Option<Self>> {
        let recording = project.recording()?;
        if given.record && recording.is_none() {
            let advice = r#"Add "evals": {"recording": "recording.json"}"#;
            return Err(project.refusal("", format!("names no recording to write. {advice}")));
        }
        let Some(config) = project.evals()?.filter(|_| given.only.is_none()) else {
            let refusal = || project.refusal("", r#"asks for no evals, so no model is used. Add "evals": {}"#);
            return if given.model.is_some() { Err(refusal()) } else { Ok(None) };
        };
        let cases = Cases::for_model(project)?;
        if !cases.list.iter().any(eval::has_messages) {
            return Err(project.refusal("/evals", "has no case with messages. Add some, or name other suites"));
        }
        let mut options = eval::Options { selection: given.selection.clone(), ..eval::Options::of(project)? };
        let has_messages = |index: &usize| eval::has_messages(&cases.list[*index]);
        if !options.selection.finds(&cases.list, eval::has_messages)
            || !eval::select(&cases.list, &options.selection)?.iter().any(has_messages)
        {
            return Ok(None);
        }

        let model = || {
            let missing = || project.refusal("/evals", r#"needs a model. Add one, such as "model": "ollama:qwen3""#);
            crate::model::Model::new(&given.model.clone().or(project.model()?).ok_or_else(missing)?)
        };
        let source = match recording {
            Some(path) if given.record => Source::record(model()?, &path)?,
            Some(path) if given.model.is_none() && !path.exists() => {
                return Err(
                    project.refusal("/evals/recording", "does not exist. Write it with `webmcp check --record`")
                );
            }
            Some(path) if given.model.is_none() => Source::replay(&path, &cases.list, &options)?,
            _ => Source::Model(model()?),
        };
        options.runs = source.recorded_runs().filter(|_| config.runs.is_none()).unwrap_or(options.runs);
        Ok(Some(Self { cases, source, options }))
    }

    pub(super) async fn run(&self, app: &App, listener: &Listener<impl FnMut(CheckEvent)>) -> Result<EvalReport> {
        listener.tell(CheckEvent::EvalsStarting { source: self.source.describe() });
        let tell = |event| listener.tell(CheckEvent::Eval { event });
        let mut report = self.source.run(&Subject::App(app), &self.cases.list, &self.options, tell).await?;
        for case in report.cases.iter_mut().filter(|case| case.status() == CaseStatus::Failed) {
            case.location = self.cases.location(&self.cases.ids[case.index]);
        }
        Ok(report)
    }
}

/// The model that a check would send the page's words to; none if it has no evals, or replays them.
pub fn model_asked(project: &Project) -> Result<Option<ModelChoice>> {
    if project.evals()?.is_some_and(|evals| evals.recording.is_none()) { project.model() } else { Ok(None) }
}
