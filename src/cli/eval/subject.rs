//! The options that say where a model's tools come from.

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

use crate::api::{Error, Result};
use crate::check::Checker;
use crate::cli::connect::{interrupt, unless};
use crate::cli::load::LoadArgs;
use crate::eval::{Subject, read_tools};
use crate::project::Project;

#[derive(clap::Args)]
pub struct SubjectArgs {
    /// The page that a case starts on, or that its own URL is relative to [default: the project's]
    #[arg(long)]
    url: Option<String>,
    /// Use the tools of a tools.json, and no browser. A call gets its case's mockOutput
    #[arg(long, value_name = "FILE", conflicts_with = "url")]
    tools: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

impl SubjectArgs {
    /// Whether it is the project's own app, which comes with its dev server.
    pub fn is_the_projects(&self) -> bool {
        self.url.is_none() && self.tools.is_none()
    }

    pub fn is_a_page(&self) -> bool {
        self.tools.is_none()
    }

    /// Leaves nothing behind. Once `work` has begun, Ctrl-C cancels its token and waits for it to end.
    pub async fn with<T>(
        self,
        project: Option<&Project>,
        work: impl AsyncFnOnce(&Subject, &CancellationToken) -> Result<T>,
    ) -> Result<T> {
        let (interrupt, stop) = (interrupt()?, CancellationToken::new());
        let cancel = stop.clone();
        tokio::spawn(async move {
            interrupt.await;
            cancel.cancel();
        });
        let (target, project) = match (&self.tools, &self.url, project) {
            (Some(file), ..) => {
                self.load.refuse_any()?;
                return work(&Subject::Tools(&read_tools(file)?), &stop).await;
            }
            (_, Some(url), _) => (self.load.target(url)?, None),
            (.., Some(project)) => (self.load.over(project.target()?)?, Some(project)),
            _ => {
                let advice = "Give --url or --tools, or make a project file with `webmcp init URL`.";
                return Err(Error::bad_input(format!("There are no tools to give a model. {advice}")));
            }
        };
        let mut checker = Checker::default();
        let result = match unless(stop.cancelled(), checker.open(project, target)).await {
            Ok(app) => work(&Subject::App(app), &stop).await,
            Err(error) => Err(error),
        };
        checker.close().await;
        result
    }
}
