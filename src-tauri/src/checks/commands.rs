//! The parts of a project file that run programs, which the user must have seen first.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use webmcp::api::{Error, Result};
use webmcp::project::Project;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commands {
    folder: PathBuf,
    server: Option<String>,
    /// An argument such as `--renderer-cmd-prefix` names a program.
    browser_args: Vec<String>,
}

impl Commands {
    /// None for a project that runs nothing of its own.
    pub fn of(project: &Project) -> Result<Option<Self>> {
        let (server, browser_args) = (project.server()?.map(|server| server.command), project.browser_args()?);
        let runs_any = server.is_some() || !browser_args.is_empty();
        Ok(runs_any.then(|| Self { folder: project.folder().into(), server, browser_args }))
    }
}

/// A `Project` keeps what it has read, so a later edit of the file cannot change what runs.
pub fn read_agreed(path: &Path, agreed: Option<Commands>) -> Result<Project> {
    let project = Project::read(path)?;
    if Commands::of(&project)?.is_some_and(|commands| Some(commands) != agreed) {
        let message = format!("{} has a command that you have not agreed to. Try again to see it.", path.display());
        return Err(Error::bad_input(message));
    }
    Ok(project)
}
