//! All that a check needs from a project's files, read before anything is started.

use std::path::Path;

use super::Options;
use super::cases::Cases;
use super::contract::Snapshot;
use super::evals::{self, Evals};
use crate::api::*;
use crate::app::{Route, Target};
use crate::project::{LintConfig, Project, ServerCommand};
use crate::suite::Selection;

pub struct Plan<'a> {
    pub target: Target,
    /// The values of the project's variables.
    pub secrets: Vec<String>,
    pub server: Option<ServerCommand>,
    /// None for a run of one case, and for a lone suite.
    pub routes: Option<Routes<'a>>,
    pub cases: Cases,
    pub evals: Option<Evals>,
}

/// The routes, and what their tools are checked against.
pub struct Routes<'a> {
    pub project: &'a Project,
    /// Each with its report, as far as that is known.
    pub list: Vec<(Route, RouteReport)>,
    pub lint: LintConfig,
    pub snapshot: Option<Snapshot>,
    /// The snapshot is to be written.
    pub update: bool,
}

impl<'a> Plan<'a> {
    pub fn read(project: &'a Project, options: &Options) -> Result<Self> {
        let (target, update) = (options.target.clone(), options.update);
        let (cases, evals) = (Cases::of_project(project)?, Evals::read(project, options)?);
        // A grep may name a case that only a model can run.
        let is_for_model = evals.is_some() && options.selection.grep.is_some();
        let cases = match is_for_model && !options.selection.finds(&cases.list, |case| !case.steps.is_empty()) {
            true => Cases::default(),
            false => cases.select(options.only.as_ref(), &options.selection)?,
        };
        let snapshot = Snapshot::read(project, update)?;
        if update && snapshot.is_none() {
            return Err(project.refusal("", "names no snapshot to update. Add \"snapshot\": \"tools.json\""));
        }
        let (server, list, lint) = (project.server()?, routes(project, &target)?, project.lint()?);
        let routes = options.only.is_none().then_some(Routes { project, list, lint, snapshot, update });
        Ok(Self { target, secrets: project.secrets(), server, routes, cases, evals })
    }

    pub fn of_suite(path: &Path, target: Target, only: Option<&CaseId>) -> Result<Self> {
        let cases = Cases::of_suite(path)?.select(only, &Selection::default())?;
        Ok(Self { target, secrets: Vec::new(), server: None, routes: None, cases, evals: None })
    }
}

/// Starts nothing, and needs none of the variables that signing in takes.
pub fn outline(project: &Project) -> Result<ProjectOutline> {
    let (url, cases) = (project.url()?, Cases::of_project(project)?);
    Ok(ProjectOutline {
        file: project.file.display().to_string(),
        server_command: project.server()?.map(|server| server.command),
        browser_args: project.browser_args()?,
        routes: routes(project, &Target::at(&url))?.into_iter().map(|(_, blank)| blank).collect(),
        tools: Snapshot::read(project, false)?.and_then(|snapshot| snapshot.tools).unwrap_or_default(),
        cases: cases.outline(),
        has_evals: project.evals()?.is_some(),
        model: evals::model_asked(project)?,
        url,
    })
}

/// For a suite that belongs to no project.
pub fn suite_outline(path: &Path) -> Result<ProjectOutline> {
    let cases = Cases::of_suite(path)?.outline();
    Ok(ProjectOutline { file: path.display().to_string(), cases, ..ProjectOutline::default() })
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
