//! Lists what a project or a lone suite holds, and follows its files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tauri::State;
use webmcp::api::{ProjectOutline, Result};
use webmcp::check::{self, Watch};
use webmcp::project::Project;

use super::commands::Commands;
use crate::connection::Connection;

#[derive(Deserialize)]
pub struct Source {
    pub kind: Kind,
    pub path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Project,
    Suite,
}

#[derive(Serialize)]
pub struct Listing {
    /// It changes with each file that a result depends on.
    version: String,
    outline: Option<ProjectOutline>,
    commands: Option<Commands>,
    /// Why there is no outline.
    error: Option<String>,
}

impl Source {
    fn watch(&self) -> Watch {
        match self.kind {
            Kind::Project => Watch::new(self.path.clone(), Vec::new()),
            Kind::Suite => Watch::of_file(self.path.clone()),
        }
    }

    fn read(&self) -> Result<(ProjectOutline, Option<Commands>)> {
        match self.kind {
            Kind::Project => Project::read(&self.path).and_then(|it| Ok((check::outline(&it)?, Commands::of(&it)?))),
            Kind::Suite => Ok((check::suite_outline(&self.path)?, None)),
        }
    }
}

/// A bad file has a version too, so that its correction is noticed.
#[tauri::command(async)]
pub fn list_tests(source: Source) -> Listing {
    // This comes first, so that an edit during the reading outdates what was read.
    let version = source.watch().version();
    match source.read() {
        Ok((outline, commands)) => Listing { version, outline: Some(outline), commands, error: None },
        Err(error) => Listing { version, outline: None, commands: None, error: Some(error.message) },
    }
}

#[tauri::command]
pub async fn wait_for_edit(
    connection: State<'_, Connection>,
    source: Source,
    version: String,
    key: Option<String>,
) -> Result<()> {
    let edited = async {
        let mut watch = source.watch();
        while watch.version() == version {
            watch.next_change().await?;
        }
        Ok(())
    };
    connection.cancelable(key, edited).await
}
