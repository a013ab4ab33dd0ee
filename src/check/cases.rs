//! The cases of a project's suites or of a lone one, each with its place in its file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Listener;
use crate::api::*;
use crate::app::App;
use crate::file::short_path;
use crate::project::Project;
use crate::suite::{self, Case, Selection};
use crate::{eval, json};

#[derive(Default)]
pub struct Cases {
    /// Those of all suites, so that a shard or a grep spans the files.
    pub list: Vec<Case>,
    pub ids: Vec<CaseId>,
    pub selection: Selection,
    /// The suites' names are relative to it.
    folder: PathBuf,
    /// The line of each case, by suite. They are looked up once a case has failed.
    lines: parking_lot::Mutex<HashMap<String, Vec<usize>>>,
}

impl Cases {
    pub fn of_project(project: &Project) -> Result<Self> {
        // A file that is for a model too may expect no call at all.
        let for_model = project.eval_files()?;
        let read = |file: &Path| if for_model.iter().any(|it| it == file) { suite::read_any } else { suite::read };
        Self::of_files(project, &project.suite_files()?, |file| read(file)(short_path(file)))
    }

    /// Those of the project's evals, or of its suites if it asks for none.
    pub fn for_model(project: &Project) -> Result<Self> {
        let files = if project.evals()?.is_some() { project.eval_files()? } else { project.suite_files()? };
        Self::of_files(project, &files, |file| {
            let cases = suite::read_any(short_path(file))?;
            eval::check(&cases, short_path(file)).map(|()| cases)
        })
    }

    fn of_files(project: &Project, files: &[PathBuf], read: impl Fn(&Path) -> Result<Vec<Case>>) -> Result<Self> {
        let mut cases = Self { folder: project.folder().into(), ..Self::default() };
        for file in files {
            cases.add(&project.relative(file), read(file)?);
        }
        Ok(cases)
    }

    pub fn of_suite(path: &Path) -> Result<Self> {
        let mut cases = Self { folder: path.parent().unwrap_or(path).into(), ..Self::default() };
        cases.add(&path.file_name().unwrap_or_default().to_string_lossy(), suite::read(path)?);
        Ok(cases)
    }

    fn add(&mut self, name: &str, cases: Vec<Case>) {
        self.ids.extend((0..cases.len()).map(|index| CaseId { suite: name.into(), index }));
        self.list.extend(cases);
    }

    /// Keeps one case, or else those of the selection.
    pub fn select(mut self, only: Option<&CaseId>, selection: &Selection) -> Result<Self> {
        match only {
            Some(only @ CaseId { suite, index }) => {
                let gone = || Error::bad_input(format!("There is no case {} in {suite}. Open it again.", index + 1));
                let at = self.ids.iter().position(|id| id == only).ok_or_else(gone)?;
                (self.ids, self.list) = (vec![only.clone()], vec![self.list.swap_remove(at)]);
            }
            None => self.selection = selection.clone(),
        }
        self.selection.indices(&self.list)?;
        Ok(self)
    }

    pub fn outline(self) -> Vec<CaseOutline> {
        let outline = |(id, case): (CaseId, Case)| CaseOutline {
            id,
            has_messages: eval::has_messages(&case),
            name: case.name,
            tools: case.steps.into_iter().map(|step| step.tool).collect(),
        };
        self.ids.into_iter().zip(self.list).map(outline).collect()
    }

    pub(super) async fn run(
        &self,
        app: &App,
        listener: &Listener<impl FnMut(CheckEvent)>,
        report: &mut CheckReport,
    ) -> Result<()> {
        let on_event = |mut event: SuiteEvent| {
            listener.secrets.lock().redact_event(&mut event);
            listener.tell(match event {
                SuiteEvent::CaseStarted { index } => CheckEvent::CaseStarted { id: self.ids[index].clone() },
                SuiteEvent::StepSettled { index, step } => {
                    CheckEvent::StepSettled { id: self.ids[index].clone(), step }
                }
                SuiteEvent::CaseEnded { case } => {
                    let case = self.place(case);
                    report.cases.push(case.clone());
                    CheckEvent::CaseEnded { case: case.into() }
                }
            });
        };
        suite::run_cases(app, &self.list, &self.selection, on_event).await.map(drop)
    }

    /// Adds where the case is.
    fn place(&self, case: CaseReport) -> CheckCase {
        let id = self.ids[case.index].clone();
        let location = (case.status == CaseStatus::Failed).then(|| self.location(&id)).flatten();
        CheckCase { location, id, case }
    }

    pub fn location(&self, id: &CaseId) -> Option<Location> {
        let read = || json::read_text(&self.folder.join(&id.suite), suite::MAX_BYTES).map(|it| json::item_lines(&it));
        let mut lines = self.lines.lock();
        let line = *lines.entry(id.suite.clone()).or_insert_with(|| read().unwrap_or_default()).get(id.index)?;
        Some(Location { file: id.suite.clone(), line })
    }
}
