//! The parts of a project file that run programs or send words away, which the user must have seen first.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use webmcp::api::{Error, Result};
use webmcp::check;
use webmcp::model::Address;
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

/// The model that a check sends the app's words to.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Recipient {
    model: String,
    address: String,
}

impl Recipient {
    /// None for a project that has no evals, or replays them.
    pub fn of(project: &Project) -> Result<Option<Self>> {
        let Some(choice) = check::model_asked(project)? else { return Ok(None) };
        let address = Address::of(choice.provider, choice.base_url.as_deref())?.to_string();
        Ok(Some(Self { model: choice.to_string(), address }))
    }
}

/// A `Project` keeps what it has read, so a later edit of the file cannot change what runs.
pub fn read_agreed(path: &Path, agreed: Option<&Commands>) -> Result<Project> {
    let project = Project::read(path)?;
    check_agreed(path, "has a command", Commands::of(&project)?, agreed).map(|()| project)
}

pub fn check_agreed<T: PartialEq>(path: &Path, what: &str, wanted: Option<T>, agreed: Option<&T>) -> Result<()> {
    if wanted.is_some_and(|wanted| Some(&wanted) != agreed) {
        let message = format!("{} {what} that you have not agreed to. Try again to see it.", path.display());
        return Err(Error::bad_input(message));
    }
    Ok(())
}
