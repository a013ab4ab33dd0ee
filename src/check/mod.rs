//! Runs doctor, lint, contract, suites and evals over a project's routes, and gives one verdict.

mod cases;
mod contract;
mod evals;
mod files;
mod plan;
pub mod report;
mod routes;
mod secrets;
mod sources;
mod watch;

use std::path::Path;
use std::time::Instant;

use futures::{StreamExt, TryStreamExt};
use parking_lot::Mutex;

pub use self::cases::Cases;
pub use self::evals::model_asked;
use self::plan::{Plan, Routes};
pub use self::plan::{outline, suite_outline};
use self::sources::Sources;
pub use self::watch::Watch;
use crate::api::*;
use crate::app::{App, Target};
use crate::project::{Project, Server, ServerCommand};
use crate::redact::SuiteSecrets;
use crate::suite::Selection;

#[derive(Clone)]
pub struct Options {
    pub target: Target,
    pub selection: Selection,
    /// Writes the snapshot.
    pub update: bool,
    /// Runs this case and nothing else: no other case, and no route.
    pub only: Option<CaseId>,
    /// The evals ask this, in place of the project's model or its recording.
    pub model: Option<ModelChoice>,
    /// Writes the recording.
    pub record: bool,
}

impl Options {
    /// What the project file says.
    pub fn of(project: &Project) -> Result<Self> {
        let (target, selection) = (project.target()?, project.selection()?);
        Ok(Self { target, selection, update: false, only: None, model: None, record: false })
    }
}

/// Runs the project's server command, unless the server is running already. Dropping the future ends all it started.
///
/// Bad input is an error. Whatever else goes wrong is in the report. Errors, events and the report are redacted.
pub async fn run(project: &Project, options: &Options, on_event: impl FnMut(CheckEvent)) -> Result<CheckReport> {
    let mut checker = Checker::default();
    let report = checker.run(project, options, on_event).await;
    checker.close().await;
    report
}

/// Keeps the server from one run to the next. Dropping it ends all it started, without waiting.
#[derive(Default)]
pub struct Checker {
    server: Option<Server>,
    /// It is kept here so that a run that was dropped can be closed in good order.
    app: Option<App>,
}

/// Takes events from futures that run side by side, and redacts them.
struct Listener<F> {
    secrets: Mutex<SuiteSecrets>,
    on_event: Mutex<F>,
}

impl<F: FnMut(CheckEvent)> Listener<F> {
    fn tell(&self, mut event: CheckEvent) {
        secrets::redact_event(self.secrets.lock().redactor(), &mut event);
        self.on_event.lock()(event);
    }
}

impl Checker {
    /// As [`run`].
    pub async fn run(
        &mut self,
        project: &Project,
        options: &Options,
        on_event: impl FnMut(CheckEvent),
    ) -> Result<CheckReport> {
        self.carry_out(Plan::read(project, options)?, on_event).await
    }

    /// Runs a suite that belongs to no project, or one case of it. It passes only if a case has run.
    pub async fn run_suite(
        &mut self,
        path: &Path,
        target: Target,
        only: Option<&CaseId>,
        on_event: impl FnMut(CheckEvent),
    ) -> Result<CheckReport> {
        let mut report = self.carry_out(Plan::of_suite(path, target, only)?, on_event).await?;
        report.passed &= report.cases.iter().any(|it| it.case.status == CaseStatus::Passed);
        Ok(report)
    }

    async fn carry_out(&mut self, plan: Plan<'_>, on_event: impl FnMut(CheckEvent)) -> Result<CheckReport> {
        let (started, mut secrets) = (Instant::now(), SuiteSecrets::new(&plan.cases.list, &plan.target.url));
        secrets.learn_texts(&plan.secrets);
        let listener = Listener { secrets: secrets.into(), on_event: on_event.into() };

        let mut report = CheckReport { url: plan.target.url.clone(), ..CheckReport::default() };
        let mut error = self.check(&plan, &listener, &mut report).await.err();
        self.close_app().await;
        // A server that has exited explains whatever else went wrong.
        if let Some(server) = &mut self.server {
            error = server.check_alive().await.err().or(error);
        }

        let mut secrets = listener.secrets.into_inner();
        report.error = error.as_ref().map(|error| error.message.clone());
        report.passed = error.is_none() && report::parts(&report).iter().all(|part| part.status != CaseStatus::Failed);
        report.duration_ms = started.elapsed().as_secs_f64() * 1000.0;
        secrets::redact_report(secrets.redactor(), &mut report);
        match error {
            Some(Error { code: ErrorCode::BadInput, .. }) => Err(Error::bad_input(report.error.unwrap_or_default())),
            _ => Ok(report),
        }
    }

    /// Starts the project's server as a run does, and keeps it until [`Self::close`].
    pub async fn serve(&mut self, project: &Project) -> Result<()> {
        let mut secrets = SuiteSecrets::new(&[], "");
        secrets.learn_texts(&project.secrets());
        let listener = Listener { secrets: secrets.into(), on_event: Mutex::new(|_: CheckEvent| {}) };
        let served = serve(&mut self.server, project.server()?.as_ref(), &listener).await;
        served.map_err(|mut error| {
            listener.secrets.lock().redactor().text(&mut error.message);
            error
        })
    }

    /// For other work on an app than a check. It starts the project's server too, and keeps both until they are closed.
    pub async fn open(&mut self, project: Option<&Project>, target: Target) -> Result<&App> {
        self.app = Some(App::start(target).await?);
        if let Some(project) = project {
            self.serve(project).await?;
        }
        Ok(self.app.as_ref().expect("it has just been started"))
    }

    /// Returns once the browser is gone. The server stays.
    pub async fn close_app(&mut self) {
        if let Some(app) = self.app.take() {
            app.close().await;
        }
    }

    /// Whether it has started a server and not stopped it.
    pub fn has_server(&self) -> bool {
        self.server.is_some()
    }

    /// Returns once the browser and the server are gone.
    pub async fn close(mut self) {
        self.close_app().await;
        if let Some(server) = self.server {
            server.stop().await;
        }
    }

    async fn check(
        &mut self,
        plan: &Plan<'_>,
        listener: &Listener<impl FnMut(CheckEvent)>,
        report: &mut CheckReport,
    ) -> Result<()> {
        // This comes first, as it refuses a bad session file without the wait for a server.
        let app = self.app.insert(App::start(plan.target.clone()).await?);
        listener.secrets.lock().learn_texts(app.secrets());
        serve(&mut self.server, plan.server.as_ref(), listener).await?;
        if let Some(routes) = &plan.routes {
            check_routes(app, routes, plan.cases.selection.workers(), listener, report).await?;
            // Each case would only fail in the same way.
            if report.routes.iter().all(|route| route.failure.is_some()) {
                return Ok(());
            }
        }
        plan.cases.run(app, listener, report).await?;
        if let Some(evals) = &plan.evals {
            report.evals = Some(evals.run(app, listener).await?);
        }
        let steps = report.cases.iter().flat_map(|it| &it.case.steps).filter(|step| step.definition.is_some());
        let runs = report.evals.iter().flat_map(|it| &it.cases).flat_map(|case| &case.runs).filter(|run| run.passed);
        let by_model = runs.flat_map(|run| &run.calls).map(|call| &call.tool);
        let called: std::collections::HashSet<_> = steps.map(|step| &step.tool).chain(by_model).collect();
        report.untested = report::tool_names(report).into_iter().filter(|it| !called.contains(it)).cloned().collect();
        Ok(())
    }
}

/// Leaves `ours` with a server that is ready, or with none.
async fn serve(
    ours: &mut Option<Server>,
    wanted: Option<&ServerCommand>,
    listener: &Listener<impl FnMut(CheckEvent)>,
) -> Result<()> {
    if let Some(stale) = ours.take_if(|server| !wanted.is_some_and(|wanted| server.is_serving(wanted))) {
        stale.stop().await;
    }
    let Some(wanted) = wanted.filter(|_| ours.is_none()) else { return Ok(()) };
    if wanted.is_running().await {
        listener.tell(CheckEvent::ServerReused { url: wanted.url.to_string() });
        return Ok(());
    }
    listener.tell(CheckEvent::ServerStarting { command: wanted.command.clone() });
    let ready = ours.insert(wanted.start()?).wait_until_ready().await;
    if let Some(failed) = ours.take_if(|_| ready.is_err()) {
        failed.stop().await;
    }
    ready
}

async fn check_routes(
    app: &App,
    plan: &Routes<'_>,
    workers: usize,
    listener: &Listener<impl FnMut(CheckEvent)>,
    report: &mut CheckReport,
) -> Result<()> {
    let visit = async |at: usize| {
        let (route, blank) = &plan.list[at];
        listener.tell(CheckEvent::RouteStarted { name: blank.name.clone() });
        routes::visit(app, route, blank.clone(), &plan.lint).await
    };
    let visits: Vec<_> = (0..plan.list.len()).map(visit).collect();
    let mut pending = futures::stream::iter(visits).buffered(workers);
    let mut visits = Vec::new();
    while let Some(visit) = pending.try_next().await? {
        listener.tell(CheckEvent::RouteEnded { route: visit.report.clone() });
        report.routes.push(visit.report.clone());
        visits.push(visit);
    }

    secrets::redact_definitions(app.secrets(), visits.iter_mut().flat_map(|visit| &mut visit.tools));
    let sources = Sources::new(plan.project, visits.iter().flat_map(|visit| &visit.tools).collect());
    report.findings = routes::findings(&visits, &plan.lint, &sources);
    if let Some(snapshot) = &plan.snapshot {
        let (outcome, changes) = snapshot.check(&visits, plan.update, &sources);
        (report.snapshot, report.changes) = (Some(outcome), changes);
    }
    Ok(())
}
