//! The `webmcp` command. Each module holds a group of commands: their arguments, requests and output.

mod answer;
mod approve;
mod browser;
mod call;
mod chat;
mod check;
mod command;
mod compare;
mod connect;
mod contract;
mod dialog;
mod doctor;
mod eval;
mod filter;
mod follow;
mod fuzz;
mod generate;
mod improve;
mod init;
mod key;
mod lint;
mod load;
mod log;
mod mcp;
mod model;
mod report;
mod rule;
mod session;
mod status;
mod suite;
mod terminal;
mod tools;
mod view;

use std::process::ExitCode;

use self::command::Cli;
use self::terminal::{Output, Text, say};
use crate::api::{Context, ErrorCode, Result};

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// The tool, check or test failed.
    Failed = 1,
    BadInput = 2,
    Denied = 3,
    NotFound = 4,
}

impl From<ErrorCode> for Exit {
    fn from(code: ErrorCode) -> Self {
        match code {
            ErrorCode::Failed | ErrorCode::Disconnected => Self::Failed,
            ErrorCode::BadInput => Self::BadInput,
            ErrorCode::Denied => Self::Denied,
            ErrorCode::NotFound | ErrorCode::Refused => Self::NotFound,
        }
    }
}

pub fn run() -> ExitCode {
    let cli = Cli::read(&filter::shield_negations(std::env::args_os().collect()));
    let exit = execute(cli).unwrap_or_else(|error| {
        say(view::error(&error.message));
        error.code.into()
    });
    ExitCode::from(exit as u8)
}

fn execute(cli: Cli) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("Cannot start")?;
    let exit = cli.command.run(&runtime, Output { json: cli.json });
    // A thread that waits on stdin would hold up an orderly shutdown for ever.
    runtime.shutdown_background();
    terminal::check_stdout().and(exit)
}

/// Tells the user what to do next. Like every message, it goes to stderr.
fn hint(message: impl AsRef<str>) {
    say(Text::new().dim(message));
}

fn warn(message: impl AsRef<str>) {
    say(view::warning(message.as_ref()));
}
