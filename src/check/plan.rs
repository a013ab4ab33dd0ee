//! All that a check needs from a project's files, read before anything is started.

use std::collections::HashMap;

use super::Options;
use super::contract::Snapshot;
use crate::api::*;
use crate::app::{Route, Target};
use crate::json;
use crate::project::{LintConfig, Project, ServerCommand};
use crate::suite::{self, Case, Selection};

pub struct Plan<'a> {
    pub project: &'a Project,
    pub options: &'a Options,
    pub server: Option<ServerCommand>,
    /// Each with its report, as far as that is known.
    pub routes: Vec<(Route, RouteReport)>,
    pub lint: LintConfig,
    pub snapshot: Option<Snapshot>,
    /// Those of all suites, so that a shard or a grep spans the files.
    pub cases: Vec<Case>,
    pub ids: Vec<CaseId>,
    pub selection: Selection,
    /// The line of each case, by suite. They are looked up once a case has failed.
    lines: parking_lot::Mutex<HashMap<String, Vec<usize>>>,
}

impl<'a> Plan<'a> {
    pub fn read(project: &'a Project, options: &'a Options) -> Result<Self> {
        let mut all = cases(project)?;
        all.retain(|(id, _)| options.only.as_ref().is_none_or(|only| only == id));
        if let Some(CaseId { suite, index }) = options.only.as_ref().filter(|_| all.is_empty()) {
            return Err(Error::bad_input(format!("The project has no case {} in {suite}. Open it again.", index + 1)));
        }
        let (ids, cases): (_, Vec<_>) = all.into_iter().unzip();
        let selection = if options.only.is_some() { Selection::default() } else { options.selection.clone() };
        selection.indices(&cases)?;

        let snapshot = Snapshot::read(project, options.update)?;
        if options.update && snapshot.is_none() {
            return Err(project.refusal("", "names no snapshot to update. Add \"snapshot\": \"tools.json\""));
        }
        let (server, routes, lint) = (project.server()?, routes(project, &options.target)?, project.lint()?);
        Ok(Self { project, options, server, routes, lint, snapshot, cases, ids, selection, lines: <_>::default() })
    }

    /// Adds where the case is.
    pub fn place(&self, case: CaseReport) -> CheckCase {
        let id = self.ids[case.index].clone();
        let read = || {
            json::read_text(&self.project.folder().join(&id.suite), suite::MAX_BYTES)
                .map(|text| json::item_lines(&text))
        };
        let line = || {
            self.lines
                .lock()
                .entry(id.suite.clone())
                .or_insert_with(|| read().unwrap_or_default())
                .get(id.index)
                .copied()
        };
        let line = (case.status == CaseStatus::Failed).then(line).flatten();
        CheckCase { location: line.map(|line| Location { file: id.suite.clone(), line }), id, case }
    }
}

/// Starts nothing, and needs none of the variables that signing in takes.
pub fn outline(project: &Project) -> Result<ProjectOutline> {
    let (url, cases) = (project.url()?, cases(project)?.into_iter());
    Ok(ProjectOutline {
        file: project.file.display().to_string(),
        server_command: project.server()?.map(|server| server.command),
        browser_args: project.browser_args()?,
        routes: routes(project, &Target::at(&url))?.into_iter().map(|(_, blank)| blank).collect(),
        tools: Snapshot::read(project, false)?.and_then(|snapshot| snapshot.tools).unwrap_or_default(),
        cases: cases.map(|(id, case)| case_outline(id, case)).collect(),
        url,
    })
}

pub fn case_outline(id: CaseId, case: Case) -> CaseOutline {
    CaseOutline { id, name: case.name, tools: case.steps.into_iter().map(|step| step.tool).collect() }
}

fn cases(project: &Project) -> Result<Vec<(CaseId, Case)>> {
    let mut all = Vec::new();
    for file in project.suite_files()? {
        let id = |index| CaseId { suite: project.relative(&file), index };
        all.extend((0..).map(id).zip(suite::read(crate::file::short_path(&file))?));
    }
    Ok(all)
}

fn routes(project: &Project, target: &Target) -> Result<Vec<(Route, RouteReport)>> {
    let origin = crate::origin::of_url(&target.url_of(&Route::default())?).unwrap_or_default();
    let routes = project.routes()?.into_iter().enumerate().map(|(at, route)| {
        let url = target.url_of(&route)?;
        let name = url.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(&url);
        let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
        let location =
            project.location(&if route == Route::default() { "/url".into() } else { format!("/routes/{at}") });
        Ok((route, RouteReport { name, url, location: Some(location), ..RouteReport::default() }))
    });
    routes.collect()
}
