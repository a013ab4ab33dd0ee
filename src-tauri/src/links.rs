//! Deep links, however they arrive.

use clap::Parser;
use tauri::{AppHandle, Manager, Url};
use tauri_plugin_deep_link::DeepLinkExt;
use webmcp::api::Result;
use webmcp::link::Link;

use crate::signals::{Signal, Signals};
use crate::{handler, window};

/// The desktop window of WebMCP Inspector.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    /// A link such as webmcp://inspect?origin=https://example.com
    link: Option<String>,
    /// Show only this origin's pages and calls
    #[arg(long, conflicts_with = "link")]
    origin: Option<String>,
}

impl Arguments {
    fn link(self) -> Option<Result<Link>> {
        self.link.map(|link| link.parse()).or(self.origin.map(|origin| Link::to_origin(&origin)))
    }
}

pub fn listen(app: &AppHandle, arguments: Arguments) {
    follow(app, arguments.link());
    if cfg!(target_os = "macos") {
        // Elsewhere a link is an argument.
        let (links, app) = (app.deep_link(), app.clone());
        let follow_first = move |urls: Vec<Url>| follow(&app, urls.first().map(|url| url.as_str().parse()));
        // A link that started the app has arrived before we could listen.
        links.get_current().ok().flatten().map(&follow_first);
        links.on_open_url(move |event| follow_first(event.urls()));
    } else if std::env::var_os("WEBMCP_HOME").is_none() {
        // A link cannot name a data folder, so only the default one takes them.
        handler::register(app);
    }
}

pub fn on_second_start(app: &AppHandle, arguments: Vec<String>) {
    follow(app, Arguments::try_parse_from(arguments).ok().and_then(Arguments::link));
}

fn follow(app: &AppHandle, link: Option<Result<Link>>) {
    window::come_forward(app.clone());
    if let Some(link) = link {
        app.state::<Signals>().send(link.map_or_else(|error| Signal::BadLink { message: error.message }, Signal::Link));
    }
}

#[tauri::command]
pub fn format_link(link: Link) -> String {
    link.to_string()
}
