//! `init`.

use clap::Args;

use super::connect::{absolute, page_address};
use super::terminal::{CYAN, Output, Text, print_document};
use super::{Exit, view};
use crate::api::Result;
use crate::project::{self, Created, FILE_NAME};

/// Write a first webmcp.config.json, for `webmcp check`
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp init http://localhost:5173\n  webmcp init --schema > webmcp.schema.json")]
pub struct InitArgs {
    /// The app's address, as its dev server serves it
    #[arg(required_unless_present = "schema")]
    url: Option<String>,
    /// Only print the project file's JSON Schema, as this version has it
    #[arg(long, conflicts_with = "url")]
    schema: bool,
}

impl InitArgs {
    pub fn run(self, out: Output) -> Result<Exit> {
        match self.url {
            Some(url) => out.show(&project::init(&absolute(".")?, &page_address(&url)?)?, created),
            None => print_document(&project::schema::text()),
        }
        Ok(Exit::Done)
    }
}

fn created(Created { files, project }: &Created) -> Text {
    let server = match project["server"]["command"].as_str() {
        Some(command) => format!("`{command}` starts the server, unless it is running already."),
        None => "It names no server to start. If the app needs one, add \"server\": {\"command\": \"…\"}.".into(),
    };
    let steps = [
        (format!("List the app's pages under \"routes\" in {FILE_NAME}."), None),
        ("If they need a login, sign in once, save the session, and add \"storageState\": \"auth.json\". Keep that file out of git.".into(), Some("webmcp open URL && webmcp session save -o auth.json")),
        ("Record the tools as they are now, and commit the snapshot.".into(), Some("webmcp check --update")),
        ("Save some calls as a suite, list it under \"suites\", and run all of it, here and in CI.".into(), Some("webmcp check")),
    ];
    let steps = steps.into_iter().zip(1..).map(|((step, command), number)| {
        let url = project["url"].as_str().and_then(|url| shlex::try_quote(url).ok()).unwrap_or_default();
        let command = command.map(|it| Text::new().styled(CYAN, it.replace("URL", &url)).line().indent(3));
        Text::from(format!("{number}. {step}").as_str()).line().then(command.unwrap_or_default())
    });
    let wrote = view::done(format!("Wrote {}", files.join(" and "))).line().dim(server).line();
    Text::blocks([wrote, Text::new().bold("Next").line().then(steps.collect())])
}
