//! How a check looks in the terminal.

use crate::api::*;
use crate::check::report::{ACCEPT_CHANGES, Part, parts};
use crate::cli::terminal::{self, BOLD, CYAN, DIM, GREEN, Output, PLAIN, RED, Table, Text, YELLOW, print};
use crate::cli::view::{self, section};
use crate::cli::{contract, eval, hint, suite};
use crate::text::clip;

/// Prints each route and case as it ends.
pub struct Progress {
    out: Output,
    heading: String,
    /// Routes often fail for one reason, which is given once.
    last_failure: Option<String>,
}

impl Progress {
    pub fn new(out: Output) -> Self {
        Self { out, heading: String::new(), last_failure: None }
    }

    pub fn show(&mut self, event: CheckEvent) {
        terminal::progress("");
        match event {
            CheckEvent::ServerStarting { command } => hint(format!("Starting the server: {command}")),
            CheckEvent::ServerReused { url } => hint(format!("Using the server that is running at {url}")),
            CheckEvent::RouteStarted { name } => {
                terminal::progress(&format!("Opening {}", clip(&name.escape_debug().to_string(), 30)))
            }
            CheckEvent::CaseStarted { id } => terminal::progress(&format!("Running case {}", id.index + 1)),
            CheckEvent::StepSettled { .. } => {}
            CheckEvent::EvalsStarting { source } => hint(source),
            CheckEvent::Eval { event } => {
                eval::view::event(event).into_iter().for_each(|case| self.print("Evals", case))
            }
            CheckEvent::RouteEnded { route } => {
                let text = self.route(route);
                self.print("Routes", text)
            }
            CheckEvent::CaseEnded { case } => {
                let notes = case.location.iter().map(Location::to_string).chain(case.case.gave_up.clone());
                let notes: Text = notes.map(|note| Text::new().paragraph(4, DIM, &note)).collect();
                self.print(&case.id.suite, suite::case(&case.case).then(notes))
            }
        }
    }

    fn route(&mut self, route: RouteReport) -> Text {
        let (style, mark) = if route.failure.is_some() { (RED, "✗ ") } else { (GREEN, "✓ ") };
        let took = format!("  {}", view::duration(route.duration_ms));
        let text = Text::new().styled(style, mark).plain(&route.name).dim(took).line();
        let is_repeated = std::mem::replace(&mut self.last_failure, route.failure.clone()) == route.failure;
        let text = match &route.failure {
            Some(_) if is_repeated => text.paragraph(4, RED, "As above."),
            Some(failure) => text.paragraph(4, RED, failure),
            None if route.tools.is_empty() => text.paragraph(4, YELLOW, "No tools."),
            None => text.paragraph(4, CYAN, &route.tools.join(", ")),
        };
        route.gave_up.iter().fold(text, |text, gave_up| text.paragraph(4, YELLOW, gave_up))
    }

    fn print(&mut self, heading: &str, text: Text) {
        let above = match std::mem::replace(&mut self.heading, heading.into()) {
            last if last == heading => Text::new(),
            last if last.is_empty() => Text::new().bold(heading).line(),
            _ => Text::new().line().bold(heading).line(),
        };
        if !self.out.json {
            print(above.then(text.indent(2)));
        }
    }
}

/// What follows the routes and cases.
pub fn verdict(report: &CheckReport) -> Text {
    let untested = Text::new().paragraph(0, YELLOW, &report.untested.join(", "));
    let (style, word) = if report.passed { (GREEN, "passed") } else { (RED, "failed") };
    let took = format!(" in {}", view::duration(report.duration_ms));
    let blocks = [
        section(BOLD, "Findings", report.findings.iter().map(finding).collect()),
        section(BOLD, "Contract", changes(report)),
        section(BOLD, "Tools that no case has run", untested),
        report.evals.as_ref().map(eval::view::confusion).unwrap_or_default(),
        report.evals.as_ref().map(eval::view::notices).unwrap_or_default(),
        report.error.as_deref().map(view::error).unwrap_or_default(),
        parts(report).into_iter().filter(|_| !report.routes.is_empty()).map(part).collect(),
        Text::new().styled(style.bold(), format!("Check {word}")).dim(took),
    ];
    Text::new().line().then(Text::blocks(blocks))
}

fn finding(CheckFinding { finding, routes, location, .. }: &CheckFinding) -> Text {
    let subject = finding.tool.iter().chain([&finding.place]).map(String::as_str).collect::<Vec<_>>().join(" ");
    let heading = view::severity(finding.severity).plain(format!(" {}  ", finding.rule)).bold(subject.trim()).line();
    let location = location.as_ref().map(|location| format!("{location}, ")).unwrap_or_default();
    let text = heading.paragraph(4, PLAIN, &finding.message).paragraph(4, CYAN, &format!("Fix: {}", finding.fix));
    text.paragraph(4, DIM, &format!("{location}on {}", routes.join(", ")))
}

fn changes(report: &CheckReport) -> Text {
    let Some(snapshot) = &report.snapshot else { return Text::new() };
    let table = Table::new(&["", "", ""]).draw(report.changes.iter().map(|it| contract::row(&it.change)));
    match &snapshot.failure {
        Some(failure) => table.paragraph(0, RED, failure),
        None if snapshot.updated || report.changes.is_empty() => table,
        None => table.paragraph(0, DIM, ACCEPT_CHANGES),
    }
}

fn part(Part { name, status, summary }: Part) -> Text {
    suite::mark(status).bold(format!("{name:<10}")).plain(summary).line()
}
