//! Who a request is from, what it may do, and the way back for its updates.

use serde_json::value::RawValue;
use tokio::sync::mpsc;

use crate::api::wire::ToClient;
use crate::api::{Caller, CallerKind, ClientKind, Error, ErrorCode, Request, Result};
use crate::service::clients::Client;
use crate::text::clip;

const MAX_NAME_CHARS: usize = 200;

pub struct Requester<'a> {
    pub client: &'a Client,
    /// The user, or an agent. One connection can carry the requests of both.
    pub caller: Caller,
    /// None if the client wants only the reply.
    pub updates: Option<Updates>,
}

pub struct Updates {
    pub id: u64,
    pub sender: mpsc::Sender<ToClient>,
}

impl<'a> Requester<'a> {
    pub fn new(client: &'a Client, agent: Option<String>, updates: Option<Updates>) -> Self {
        let is_agent = agent.is_some() || client.kind() == ClientKind::Mcp;
        let name = agent.filter(|name| !name.is_empty()).map(|name| clip(&name, MAX_NAME_CHARS).into());
        let caller = Caller { kind: if is_agent { CallerKind::Agent } else { CallerKind::User }, name };
        Self { client, caller, updates }
    }

    pub fn is_agent(&self) -> bool {
        self.caller.kind == CallerKind::Agent
    }

    pub fn authorize(&self, request: &Request) -> Result<()> {
        let is_allowed = match request {
            Request::Tools(_) | Request::Run(_) | Request::Watch(_) => true,
            // The MCP server attaches where the user's settings say, not where its agent does.
            Request::Attach(_) if self.client.kind() == ClientKind::Mcp => true,
            _ => !self.is_agent(),
        };
        is_allowed
            .then_some(())
            .ok_or_else(|| Error::new(ErrorCode::Denied, "An agent may only list tools and call them."))
    }
}

impl Updates {
    /// Waits while the client is not reading.
    pub async fn send(&self, update: Box<RawValue>) {
        let _ = self.sender.send(ToClient { id: self.id, reply: Ok(update), is_update: true }).await;
    }
}
