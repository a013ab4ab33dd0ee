//! The contract of the pages that are open. Files are left to the client, since only it can read its own pipes.

use crate::api::{Definition, Error, Pages, Result, Scope, Tools};
use crate::client::Client;

/// Fails if no page is open, which would otherwise look as if every tool had been removed.
pub async fn live(client: &Client, scope: Scope) -> Result<Vec<Definition>> {
    let tools = client.send(Tools { scope }).await?;
    if tools.is_empty() && client.send(Pages {}).await?.is_empty() {
        return Err(Error::not_found(crate::client::NO_PAGES));
    }
    Ok(super::of(&tools))
}
