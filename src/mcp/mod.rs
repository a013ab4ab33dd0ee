//! Serves page tools to an agent over stdio. The service applies the rules; this side only translates.

mod direct;
mod fixed;
mod progress;
mod result;
mod server;
mod transport;
mod upstream;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::server::Server;
use self::transport::Stdio;
use self::upstream::Upstream;
use crate::api::{Context, Result};
use crate::home::Home;

/// Serves until the MCP client hangs up. With an endpoint, the service is attached to that browser.
pub async fn serve(home: Home, attach: Option<String>) -> Result<()> {
    let stdio = Stdio::open().context("Cannot use standard input and output")?;
    let server = Server::new(Upstream::new(home, attach), stdio.hangup());
    match server.serve(stdio).await {
        Ok(running) => running.waiting().await.map(drop).context("The MCP server failed"),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(cause).context("The MCP client's greeting failed"),
    }
}
