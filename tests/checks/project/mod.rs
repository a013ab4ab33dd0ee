//! `init` and `check`.

#![cfg(unix)]

mod bad_input;
mod reports;
mod server;
mod vite;
mod watch;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Inspector, Outcome, free_port, listens, wait_until};

const CONFIG: &str = "webmcp.config.json";

/// The tests themselves may be running in GitHub Actions.
fn check_command(inspector: &Inspector, args: &[&str]) -> Command {
    let mut command = inspector.command(&[&["check"], args].concat());
    command.env_remove("GITHUB_ACTIONS");
    command
}

fn check(inspector: &Inspector, args: &[&str]) -> Outcome {
    Outcome::of(check_command(inspector, args).spawn().unwrap())
}

#[track_caller]
fn expect_gone(port: u16) {
    wait_until("the server's end", || !listens(port));
}

fn signal(child: &std::process::Child, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &child.id().to_string()]).status().unwrap().success());
}

/// A tool that lint has nothing to say about, and that returns its input.
fn tool(name: &str, maximum: u32) -> Value {
    let count = json!({ "type": "integer", "maximum": maximum, "description": "How many of them" });
    json!({
        "name": name,
        "description": format!("Reserves a number of {name} for the visitor."),
        "inputSchema": { "type": "object", "properties": { "count": count } },
    })
}

fn page(tools: &[Value]) -> String {
    let tools = json!(tools).to_string().replace('<', "\\u003c");
    format!(
        "<script>for (const tool of {tools}) document.modelContext.registerTool({{...tool, execute: (input) => input}})</script>"
    )
}

/// One field of each item of a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter().map(|item| item[key].clone()).collect()
}
