//! `status` and `stop`. Neither starts a service.

use std::path::Path;

use clap::Args;
use serde_json::json;

use super::terminal::{GREEN, Output, RED, Text, YELLOW};
use super::view::{self, count, field};
use super::{Exit, warn};
use crate::api::{Browser, BrowserState, ClientKind, Error, GetStatus, Result, Status, Stopped};
use crate::client::Client;
use crate::home::Home;

/// Show the service, its browsers and clients, and the log's place and size
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp status")]
pub struct StatusArgs {}

impl StatusArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let home = Home::from_env()?;
        match Client::connect_if_running(&home, ClientKind::Cli).await? {
            Some(client) => running(out, &client.send(GetStatus {}).await?),
            None => stopped(out, &home),
        }
        Ok(Exit::Done)
    }
}

fn running(out: Output, status: &Status) {
    let mut record = json!(status);
    record["running"] = true.into();
    let service =
        Text::new().styled(GREEN, "running").dim(format!(" (version {}, pid {})", status.version, status.pid));
    let clients: Vec<_> = status.clients.iter().map(view::words).collect();
    let log = format!(" ({}, {})", count(status.log.calls, "call"), view::size(status.log.bytes));
    out.show(&record, |_| {
        field("Service", service)
            .then(status.browsers.iter().map(|browser| field("Browser", describe(browser))).collect())
            .then(if status.browsers.is_empty() { field("Browser", "none") } else { Text::new() })
            .then(field("Clients", &*clients.join(", ")))
            .then(places(&status.home, path(&status.log.path).dim(log), &status.service_log))
    });
    status.log.fault.iter().chain(&status.rules_fault).for_each(warn);
    if status.log.unrecorded > 0 {
        warn(format!("{} could not be recorded.", count(status.log.unrecorded, "call")));
    }
}

fn stopped(out: Output, home: &Home) {
    let bytes = home.database().metadata().map_or(0, |file| file.len());
    let record = json!({
        "running": false,
        "home": home.path().to_string_lossy(),
        "serviceLog": home.service_log().to_string_lossy(),
        "browsers": [],
        "clients": [],
        "log": { "path": home.database().to_string_lossy(), "bytes": bytes },
    });
    let service = Text::from("not running").dim(" (it starts when a command needs it)");
    let log = path(&home.database()).dim(format!(" ({})", view::size(bytes)));
    out.show(&record, |_| field("Service", service).then(places(home.path(), log, &home.service_log())));
}

fn places(home: &Path, log: Text, service_log: &Path) -> Text {
    field("Data", path(home)).then(field("Call log", log)).then(field("Service log", path(service_log)))
}

fn path(path: &Path) -> Text {
    Text::new().plain(path.to_string_lossy())
}

fn describe(browser: &Browser) -> Text {
    let place = match &browser.endpoint {
        Some(endpoint) => format!("attached at {endpoint}"),
        None => format!("launched{}", if browser.headless { ", headless" } else { "" }),
    };
    let text = Text::new().plain(&browser.name).dim(format!(" (id {}, {place})", browser.id));
    match browser.state {
        BrowserState::Connected => text,
        BrowserState::AwaitingConsent => text.styled(YELLOW, " waiting for you to allow this in Chrome"),
        BrowserState::Lost => text.styled(RED, " lost: attach again, or detach"),
    }
}

/// End the service, which lifts the rules from open pages and closes the inspector's own browser
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp stop")]
pub struct StopArgs {}

impl StopArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let home = Home::from_env()?;
        let stopped = Client::stop_service(&home).await?;
        let (Stopped { saved, lost, dropped }, file) = (stopped.unwrap_or_default(), home.unwritten_calls());
        if saved > 0 {
            warn(format!(
                "The log could not take {}. They are kept in {}, and enter the log once it can be written.",
                count(saved, "call"),
                file.display()
            ));
        }
        if dropped > 0 {
            warn(format!("{} could not be recorded.", count(dropped, "call")));
        }
        if lost > 0 {
            return Err(Error::failed(format!(
                "The service has stopped, and lost {} that neither the log nor {} could take. \
                 Check the disk's space and permissions.",
                count(lost, "call"),
                file.display()
            )));
        }
        let message = if stopped.is_some() { "Stopped the service" } else { "The service was not running" };
        out.show(&json!({ "stopped": stopped.is_some() }), |_| view::done(message));
        Ok(Exit::Done)
    }
}
