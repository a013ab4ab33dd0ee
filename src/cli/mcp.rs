//! `mcp`.

use std::io::IsTerminal;

use clap::Args;

use super::connect::endpoint;
use super::{Exit, hint};
use crate::api::Result;
use crate::home::Home;

/// Serve page tools to an agent over stdio
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp mcp\n  claude mcp add webmcp -- webmcp mcp --attach 9222")]
pub struct McpArgs {
    /// Attach to this browser first: a port, an http:// or ws:// address or a profile folder
    #[arg(long, value_name = "ENDPOINT")]
    attach: Option<String>,
}

impl McpArgs {
    pub async fn run(self) -> Result<Exit> {
        if std::io::stdin().is_terminal() {
            hint("This is an MCP server, for your assistant to start. Ctrl-C ends it.");
        }
        crate::mcp::serve(Home::from_env()?, self.attach.as_deref().map(endpoint).transpose()?).await?;
        Ok(Exit::Done)
    }
}
