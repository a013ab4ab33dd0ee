//! `chat`: talks to a model that has a page's tools, and manages the stored conversations.

mod page;
mod session;
mod stored;
mod view;

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use self::session::Session;
use super::connect::connect;
use super::model::ModelArgs;
use super::terminal::Output;
use super::{Exit, hint};
use crate::agent::{self, DEFAULT_MAX_STEPS, overrides};
use crate::api::{Error, ModelChoice, Result};
use crate::chat;
use crate::model::Model;

/// Talk to a model that has a page's tools
#[derive(Args)]
#[command(after_help = format!("\
Without a prompt, it reads one from each line. These lines are commands:
{}

Examples:
  webmcp chat --model ollama:qwen3
  webmcp chat 'Put a mug in the cart' --model ollama:qwen3 --origin localhost:3000
  webmcp chat 'Make it two' --continue last
  webmcp chat --export last -o evals.json", session::COMMANDS))]
#[command(group = ArgGroup::new("stored").conflicts_with_all(["prompt", "resume", "origin", "page", "overrides"]))]
pub struct ChatArgs {
    /// What to ask, for one turn
    prompt: Option<String>,
    /// The page of this origin, such as localhost:3000
    #[arg(long)]
    origin: Option<String>,
    /// This page: its id from `webmcp pages`, or the start of it
    #[arg(long, value_name = "ID")]
    page: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
    /// The most requests to the model in one turn
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    max_steps: u16,
    /// Show the model other names and descriptions, from this file
    #[arg(long = "override", value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Show all that the model is sent, at each step
    #[arg(long)]
    show_sent: bool,
    /// Go on with a conversation: its id from --list, the start of it, or `last`
    #[arg(long = "continue", value_name = "ID", help_heading = CONVERSATIONS)]
    resume: Option<String>,
    /// List them
    #[arg(long, group = "stored", help_heading = CONVERSATIONS)]
    list: bool,
    /// Print one
    #[arg(long, value_name = "ID", group = "stored", help_heading = CONVERSATIONS)]
    show: Option<String>,
    /// Delete one for good. Its calls stay in the log
    #[arg(long, value_name = "ID", group = "stored", help_heading = CONVERSATIONS)]
    delete: Option<String>,
    /// Add one to a suite, as a case
    #[arg(long, value_name = "ID", group = "stored", requires = "output", help_heading = CONVERSATIONS)]
    export: Option<String>,
    /// With --export: the suite
    #[arg(long, short, value_name = "FILE", help_heading = CONVERSATIONS)]
    output: Option<PathBuf>,
    /// With --export: the name of the case [default: the first prompt]
    #[arg(long, help_heading = CONVERSATIONS)]
    name: Option<String>,
}

const CONVERSATIONS: &str = "Stored conversations";

impl ChatArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        if let (Some(id), Some(file)) = (&self.export, &self.output) {
            stored::export(&connect().await?, out, id, file, self.name).await?;
        } else if self.output.is_some() || self.name.is_some() {
            return Err(Error::bad_input("-o and --name are for --export."));
        } else if let Some(id) = &self.show {
            stored::show(&connect().await?, out, id, self.show_sent).await?;
        } else if let Some(id) = &self.delete {
            stored::delete(&connect().await?, out, id).await?;
        } else if self.list {
            stored::list(&connect().await?, out).await?;
        } else {
            return self.talk(out).await;
        }
        Ok(Exit::Done)
    }

    async fn talk(self, out: Output) -> Result<Exit> {
        let overrides = self.overrides.as_deref().map(overrides::read).transpose()?.unwrap_or_default();
        let client = connect().await?;
        let earlier = match &self.resume {
            Some(id) => Some(stored::get(&client, id).await?),
            None => None,
        };
        let model = match earlier.as_ref().map(|earlier| earlier.summary.model.clone()) {
            Some(last) if self.model.model.is_none() => {
                Model::new(&ModelChoice { base_url: self.model.base_url.or(last.base_url), ..last })?
            }
            _ => self.model.open(None)?,
        };
        let last_page = earlier.as_ref().map(|earlier| &earlier.summary.page);
        let page = page::choose(&client, self.origin.as_deref(), self.page.as_deref(), last_page).await?;
        if let Some(file) = &self.overrides {
            overrides::check(&overrides, &chat::definitions(&client, &page.id).await?)
                .map_err(|error| Error::bad_input(format!("{}: {error}", file.display())))?;
        }
        let (name, address, url) = (model.name(), model.address(), crate::redact::address(&page.url));
        hint(format!("Your words, and the tools and results of {url}, go to {name} at {address}."));

        let mut conversation = earlier.unwrap_or_else(|| chat::start(page.clone(), model.choice().clone()));
        conversation.summary.page = page.into();
        let options = agent::Options { max_steps: self.max_steps.into(), overrides, ..agent::Options::default() };
        let session = Session { client, model, conversation, options, out, show_sent: self.show_sent };
        session.run(self.prompt).await
    }
}
