//! A connection to the service, shared by every front end.

mod dialog;
mod scratch;
mod start;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

pub use self::scratch::Scratch;
pub use self::start::SERVICE_ARGUMENT;
use crate::api::wire::{ToClient, ToService};
use crate::api::{
    ClientKind, Context, Environment, Error, ErrorCode, Hello, Operation, Request, Result, Stop, Stopped, Streaming,
    VERSION,
};
use crate::home::Home;
use crate::json;

pub const NO_PAGES: &str = "No page is open. Start with `webmcp open URL`, `webmcp attach` or `webmcp demo`.";

/// The requests that wait for a reply; none once the connection has ended.
type Waiting = Mutex<Option<HashMap<u64, mpsc::UnboundedSender<ToClient>>>>;

pub type OnUpdate<'a> = &'a mut (dyn FnMut(&RawValue) -> Result<()> + Send);

/// Requests may overlap. Dropping a request's future withdraws it, and dropping the last clone hangs up.
#[derive(Clone)]
pub struct Client {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Arc<Waiting>,
    next_id: Arc<AtomicU64>,
    agent: Option<String>,
}

impl Client {
    /// Connects to the data folder's service, starting it if there is none.
    pub async fn connect(home: &Home, kind: ClientKind) -> Result<Self> {
        start::connect_or_start(home, kind).await
    }

    pub async fn connect_if_running(home: &Home, kind: ClientKind) -> Result<Option<Self>> {
        let Some(stream) = start::open_socket(home).await? else { return Ok(None) };
        let client = Self::over(stream);
        match client.send(Hello { version: VERSION.into(), kind, environment: Environment::of_this_process() }).await {
            Ok(()) => Ok(Some(client)),
            // The service was stopping.
            Err(error) if error.code == ErrorCode::Disconnected => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Ends the service, whatever its version. None if there was none.
    pub async fn stop_service(home: &Home) -> Result<Option<Stopped>> {
        let Some(stream) = start::open_socket(home).await? else { return Ok(None) };
        Ok(Some(Self::over(stream).stop().await))
    }

    async fn stop(&self) -> Stopped {
        // A service of another version may reply otherwise, and one that was already ending not at all.
        let stopped = self.send(Stop {}).await.unwrap_or_default();
        // The service hangs up only after it has released everything.
        self.closed().await;
        stopped
    }

    fn over(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (outgoing, lines) = mpsc::unbounded_channel();
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        tokio::spawn(exchange(stream, lines, waiting.clone()));
        Self { outgoing, waiting, next_id: Arc::default(), agent: None }
    }

    /// The same connection, for requests that are made for this agent and so are bound by the rules.
    pub fn as_agent(&self, name: impl Into<String>) -> Self {
        Self { agent: Some(name.into()), ..self.clone() }
    }

    pub async fn send<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        read(&self.send_raw(&operation.into(), None).await?)
    }

    /// As `send`, and passes on the operation's updates until its reply comes.
    pub async fn stream<O: Streaming>(
        &self,
        operation: O,
        mut on_update: impl FnMut(O::Update) + Send,
    ) -> Result<O::Reply> {
        read(&self.send_raw(&operation.into(), Some(&mut |update| read(update).map(&mut on_update))).await?)
    }

    /// For a front end that passes replies and updates on without reading them.
    pub async fn send_raw(&self, request: &Request, mut on_update: Option<OnUpdate<'_>>) -> Result<Box<RawValue>> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, mut messages) = mpsc::unbounded_channel();
        self.waiting.lock().as_mut().ok_or_else(disconnected)?.insert(id, sender);
        let _withdrawal = Withdrawal { client: self, id };
        let (agent, wants_updates) = (self.agent.clone(), on_update.is_some());
        self.write(ToService { id, request: Some(request), agent, wants_updates })?;
        loop {
            match (messages.recv().await.ok_or_else(disconnected)?, &mut on_update) {
                (ToClient { is_update: true, reply, .. }, Some(on_update)) => on_update(&reply?)?,
                (ToClient { reply, .. }, _) => return reply,
            }
        }
    }

    /// Resolves when the service has gone.
    pub async fn closed(&self) {
        self.outgoing.closed().await;
    }

    pub fn is_closed(&self) -> bool {
        self.outgoing.is_closed()
    }

    fn write(&self, message: ToService<&Request>) -> Result<()> {
        let mut line = serde_json::to_vec(&message).context("Cannot write the request")?;
        if line.len() > crate::api::wire::MAX_REQUEST_BYTES {
            let limit = crate::api::MAX_INPUT_BYTES >> 20;
            return Err(Error::bad_input(format!("The input is over the limit of {limit} MiB. Make it smaller.")));
        }
        line.push(b'\n');
        self.outgoing.send(line).map_err(|_| disconnected())
    }
}

struct Withdrawal<'a> {
    client: &'a Client,
    id: u64,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        if self.client.waiting.lock().as_mut().and_then(|waiting| waiting.remove(&self.id)).is_some() {
            let _ = self.client.write(ToService { id: self.id, request: None, agent: None, wants_updates: false });
        }
    }
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite,
    mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
    waiting: Arc<Waiting>,
) {
    let (reader, mut writer) = tokio::io::split(stream);
    let write = async {
        while let Some(line) = outgoing.recv().await
            && writer.write_all(&line).await.is_ok()
        {}
    };
    let read = async {
        let mut lines = BufReader::with_capacity(64 << 10, reader).lines();
        while let Ok(Some(line)) = lines.next_line().await
            && let Ok(message) = json::parse_bounded::<ToClient>(&line)
            && let Some(waiting) = waiting.lock().as_mut()
        {
            let sender =
                if message.is_update { waiting.get(&message.id).cloned() } else { waiting.remove(&message.id) };
            sender.map(|sender| sender.send(message));
        }
    };
    tokio::select! {
        () = write => {}
        () = read => {}
    }
    waiting.lock().take();
}

fn read<T: DeserializeOwned>(reply: &RawValue) -> Result<T> {
    json::parse_bounded(reply.get()).context("Cannot read the service's reply")
}

fn disconnected() -> Error {
    Error::new(ErrorCode::Disconnected, "The service has stopped. Try again, which starts a new one.")
}
