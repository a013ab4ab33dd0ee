//! `session save`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::connect::connect;
use super::terminal::Output;
use super::view::{self, count};
use super::{Exit, hint, warn};
use crate::api::{Result, Session};
use crate::app::session;
use crate::origin;
use crate::project::Project;

/// Save a signed-in session, for --storage-state
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp session save -o auth.json")]
pub struct SessionArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Write the cookies and storage of a site where you have signed in, in Playwright's format
    #[command(after_help = "Examples:
  webmcp session save -o auth.json
  webmcp session save -o auth.json --origin https://app.example.com --origin https://api.example.com")]
    Save {
        /// The file to write, which only you can read
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        /// The site to save. May be repeated [default: the app, among the open pages]
        #[arg(long)]
        origin: Vec<String>,
    },
}

impl SessionArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let Action::Save { output, origin: typed } = self.action;
        let project = if typed.is_empty() { Project::find()? } else { None };
        let of_project = project.and_then(|project| origin::of_url(&project.url().ok()?));
        let client = connect().await?;
        let origins = session::choose_origins(&client, &typed, of_project).await?;
        let Session { state, left_out } = session::save(&client, origins.clone(), &output).await?;

        let items: usize = state.origins.iter().map(|origin| origin.local_storage.len()).sum();
        let databases: usize = state.origins.iter().map(|origin| origin.indexed_db.len()).sum();
        let cookies = state.cookies.len();
        let saved =
            serde_json::json!({ "origins": origins, "cookies": cookies, "items": items, "databases": databases });
        let about = [count(cookies, "cookie"), count(items, "localStorage item"), count(databases, "database")];
        out.show(&saved, |_| {
            let done = view::done(format!("Saved the session of {} to ", origins.join(" and ")));
            done.bold(output.to_string_lossy()).dim(format!(" ({})", about.join(", ")))
        });
        left_out.iter().for_each(warn);
        if !out.json {
            hint("Whoever has the file is signed in as you. Keep it out of version control.");
        }
        Ok(Exit::Done)
    }
}
