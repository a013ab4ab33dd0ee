//! Lists what a project or a lone suite holds, and follows its files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tauri::State;
use webmcp::api::{ProjectOutline, Result};
use webmcp::check::{self, Watch};
use webmcp::project::Project;

use super::commands::{Commands, Recipient};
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

#[derive(Default, Serialize)]
pub struct Listing {
    /// It changes with each file that a result depends on.
    version: String,
    outline: Option<ProjectOutline>,
    commands: Option<Commands>,
    recipient: Option<Recipient>,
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

    /// The commands come first, as an eval needs them even if there is no outline.
    fn read(&self, listing: &mut Listing) -> Result<ProjectOutline> {
        let Kind::Project = self.kind else { return check::suite_outline(&self.path) };
        let project = Project::read(&self.path)?;
        listing.commands = Commands::of(&project)?;
        listing.recipient = Recipient::of(&project)?;
        check::outline(&project)
    }
}

/// A bad file has a version too, so that its correction is noticed.
#[tauri::command(async)]
pub fn list_tests(source: Source) -> Listing {
    // This comes first, so that an edit during the reading outdates what was read.
    let mut listing = Listing { version: source.watch().version(), ..Listing::default() };
    match source.read(&mut listing) {
        Ok(outline) => Listing { outline: Some(outline), ..listing },
        Err(error) => Listing { error: Some(error.message), ..listing },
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
