//! What the window says about a job: its cases, its tools and its settings.

use std::path::PathBuf;

use serde::Deserialize;
use webmcp::api::{Definition, Overrides, Result};
use webmcp::app::{Route, Target};
use webmcp::check::{Cases, Checker};
use webmcp::eval::{self, Options, Subject};
use webmcp::project::Project;
use webmcp::suite::{Case, Selection};

use crate::checks::commands::{Commands, read_agreed};
use crate::checks::source::{Kind, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    source: Option<Source>,
    /// The page, unless there is a project or a tools file.
    url: String,
    pub tools_file: Option<PathBuf>,
    agreed: Option<Commands>,
    runs: usize,
    workers: Option<u8>,
    overrides: Overrides,
}

/// Where the tools come from, read before anything is started.
pub enum Tools {
    File(Vec<Definition>),
    App(Option<Project>, Box<Target>),
}

impl Job {
    fn project_file(&self) -> Option<&PathBuf> {
        self.source.as_ref().filter(|source| matches!(source.kind, Kind::Project)).map(|source| &source.path)
    }

    pub fn cases(&self) -> Result<Vec<Case>> {
        self.source.as_ref().map_or(Ok(Vec::new()), cases)
    }

    /// The settings outrank what a project says. Its shard and its grep are for CI, and do not apply.
    pub fn options(&self) -> Result<Options> {
        let (base, workers) = match self.project_file().map(|path| Project::read(path)).transpose()? {
            Some(project) => (Options::of(&project)?, project.selection()?.workers),
            None => (Options::default(), None),
        };
        let selection = Selection { workers: self.workers.or(workers), ..Selection::default() };
        Ok(Options { runs: self.runs, selection, overrides: self.overrides.clone(), ..base })
    }

    pub fn tools(&self) -> Result<Tools> {
        Ok(match (&self.tools_file, self.project_file()) {
            (Some(file), _) => Tools::File(eval::read_tools(file)?),
            (None, Some(path)) => {
                let project = read_agreed(path, self.agreed.as_ref())?;
                let target = project.target()?;
                Tools::App(Some(project), target.into())
            }
            (None, None) => Tools::App(None, Target::at(&self.url).into()),
        })
    }
}

impl Tools {
    /// The end of the turn closes what this opens.
    pub async fn open<'a>(&'a self, checker: &'a mut Checker) -> Result<Subject<'a>> {
        Ok(match self {
            Self::File(definitions) => Subject::Tools(definitions),
            Self::App(project, target) => Subject::App(checker.open(project.as_ref(), Target::clone(target)).await?),
        })
    }

    /// Those of a project.
    pub fn routes(&self) -> Result<Vec<Route>> {
        if let Self::App(Some(project), _) = self { project.routes() } else { Ok(Vec::new()) }
    }
}

pub fn cases(source: &Source) -> Result<Vec<Case>> {
    match source.kind {
        Kind::Project => Ok(Cases::for_model(&Project::read(&source.path)?)?.list),
        Kind::Suite => eval::read(&source.path),
    }
}
