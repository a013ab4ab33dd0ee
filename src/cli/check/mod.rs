//! `check`.

mod github;
mod view;

use std::path::{Path, PathBuf};

use clap::Args;

pub use self::github::Commands;
use super::connect::{absolute, interrupt, unless};
use super::load::LoadArgs;
use super::model::ModelArgs;
use super::terminal::{Output, Text, print_json_line, say};
use super::{Exit, hint};
use crate::api::{CheckReport, Error, Result};
use crate::check::{Checker, Options, Watch, report};
use crate::file::{self, AtomicFile, short_path};
use crate::project::{FILE_NAME, Project};
use crate::suite::Selection;

/// Run doctor, lint, contract, suites and evals over every route of a project; exit with 1 if any fails
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp check
  webmcp check --update
  webmcp check --watch --grep checkout
  webmcp check --junit junit.xml --html check.html")]
pub struct CheckArgs {
    /// The project file [default: webmcp.config.json, from the working folder upwards]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Write the snapshot, which accepts the changes to the tools
    #[arg(long)]
    update: bool,
    /// Ask the model, and write the recording that the project's evals name
    #[arg(long, conflicts_with = "watch")]
    record: bool,
    #[command(flatten)]
    model: ModelArgs,
    /// Run again when the app, a suite or the project file changes
    #[arg(long)]
    watch: bool,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the outcome as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    load: LoadArgs,
}

impl CheckArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let file = self.project_file()?;
        prepare_outputs(self.outputs())?;
        let (interrupt, mut checker) = (interrupt()?, Checker::default());
        let exit = if self.watch {
            tokio::select! {
                error = self.watch(&file, &mut checker, out) => Err(error),
                () = interrupt => Ok(Exit::Done),
            }
        } else {
            let commands = Commands::stop(out);
            let outcome = unless(interrupt, self.check(&file, self.update, &mut checker, out)).await;
            self.finish(&file, outcome, commands, out)
        };
        checker.close().await;
        exit
    }

    fn project_file(&self) -> Result<PathBuf> {
        let missing = || {
            Error::bad_input(format!(
                "There is no {FILE_NAME} in this folder or above it. Write one with `webmcp init URL`, or give --config."
            ))
        };
        match &self.config {
            Some(folder) if folder.is_dir() => absolute(folder.join(FILE_NAME)),
            Some(file) => absolute(file),
            None => Project::find_file()?.ok_or_else(missing),
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.junit.iter().chain(&self.html)
    }

    async fn check(&self, file: &Path, update: bool, checker: &mut Checker, out: Output) -> Result<CheckReport> {
        let project = Project::read(short_path(file))?;
        let base = Options::of(&project)?;
        let has_model = self.model.model.is_some() || self.model.base_url.is_some();
        let options = Options {
            target: self.load.clone().over(base.target)?,
            selection: self.selection.clone().over(base.selection),
            model: has_model.then(|| self.model.choice(Some(&project))).transpose()?,
            record: self.record,
            update,
            only: None,
        };
        let mut progress = view::Progress::new(out);
        checker.run(&project, &options, |event| progress.show(event)).await
    }

    /// Writes the reports after an error too: an older, green one must not stand for this run.
    fn finish(
        &self,
        file: &Path,
        outcome: Result<CheckReport>,
        commands: Option<Commands>,
        out: Output,
    ) -> Result<Exit> {
        let unfinished = |error: &Error| CheckReport { error: Some(error.message.clone()), ..CheckReport::default() };
        let report = outcome.clone().unwrap_or_else(|error| unfinished(&error));
        match outcome {
            // One line for each run.
            Ok(_) if out.json && self.watch => print_json_line(&report),
            Ok(_) => out.show(&report, view::verdict),
            Err(_) => {}
        }
        if let Some(commands) = commands {
            commands.annotate(&report, file);
        }
        self.junit.iter().try_for_each(|path| file::write(path, &report::junit(&report)?))?;
        self.html.iter().try_for_each(|path| file::write(path, &report::html(&report)?))?;
        outcome.map(|report| if report.passed { Exit::Done } else { Exit::Failed })
    }

    /// Only the first run updates the snapshot, or no later change could fail.
    async fn watch(&self, file: &Path, checker: &mut Checker, out: Output) -> Error {
        let mut watch = Watch::new(file.into(), self.outputs().cloned().collect());
        let mut update = self.update;
        loop {
            let outcome = self.check(file, std::mem::take(&mut update), checker, out).await;
            if let Err(error) = self.finish(file, outcome, None, out) {
                say(super::view::error(&error.message));
            }
            hint("Waiting for changes. Press Ctrl-C to stop.");
            match watch.next_change().await {
                Ok(changed) => say(Text::new().line().bold(format!("{} changed", short_path(&changed).display()))),
                Err(error) => return error,
            }
        }
    }
}

/// A report that cannot be written is refused now, and not after a long run.
pub fn prepare_outputs<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let mut taken = None;
    for path in paths {
        let refusal = |why| Err(Error::bad_input(format!("{} {why}. Give the report another name.", path.display())));
        if path.extension().is_some_and(|extension| extension == "json") {
            return refusal("may be a suite, a snapshot or a project file");
        }
        // If this fails, the next line says why.
        let _ = path.parent().map(std::fs::create_dir_all);
        let target = Some(AtomicFile::new(path, None)?.target);
        if std::mem::replace(&mut taken, target) == taken {
            return refusal("is named twice");
        }
    }
    Ok(())
}
