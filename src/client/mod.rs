//! A connection to the service, shared by every front end.

mod scratch;
mod start;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

pub use self::scratch::Scratch;
pub use self::start::SERVICE_ARGUMENT;
use crate::api::wire::{ToClient, ToService};
use crate::api::{
    ClientKind, Context, Environment, Error, ErrorCode, Hello, Operation, Request, Result, Stop, VERSION,
};
use crate::home::Home;
use crate::json;

/// The requests that wait for a reply; none once the connection has ended.
type Waiting = Mutex<Option<HashMap<u64, oneshot::Sender<Result<Box<RawValue>>>>>>;

/// Requests may overlap. Dropping a request's future withdraws it, and dropping the last clone hangs up.
#[derive(Clone)]
pub struct Client {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: Arc<Waiting>,
    next_id: Arc<AtomicU64>,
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
            // It was on its way out.
            Err(error) if error.code == ErrorCode::Disconnected => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Ends the service, whatever its version, and says whether there was one.
    pub async fn stop_service(home: &Home) -> Result<bool> {
        let Some(stream) = start::open_socket(home).await? else { return Ok(false) };
        Self::over(stream).stop().await;
        Ok(true)
    }

    async fn stop(&self) {
        // It hangs up last of all, so that is the answer that counts.
        let _ = self.send(Stop {}).await;
        self.closed().await;
    }

    fn over(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (outgoing, lines) = mpsc::unbounded_channel();
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        tokio::spawn(exchange(stream, lines, waiting.clone()));
        Self { outgoing, waiting, next_id: Arc::default() }
    }

    pub async fn send<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        let reply = self.send_raw(&operation.into()).await?;
        json::parse_bounded(reply.get()).context("Cannot read the service's reply")
    }

    /// For a front end that passes replies on without reading them.
    pub async fn send_raw(&self, request: &Request) -> Result<Box<RawValue>> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, reply) = oneshot::channel();
        self.waiting.lock().as_mut().ok_or_else(disconnected)?.insert(id, sender);
        let _withdrawal = Withdrawal { client: self, id };
        self.write(id, Some(request))?;
        reply.await.map_err(|_| disconnected())?
    }

    /// Resolves when the service has gone.
    pub async fn closed(&self) {
        self.outgoing.closed().await;
    }

    pub fn is_closed(&self) -> bool {
        self.outgoing.is_closed()
    }

    fn write(&self, id: u64, request: Option<&Request>) -> Result<()> {
        let mut line = serde_json::to_vec(&ToService { id, request }).context("Cannot write the request")?;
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
            let _ = self.client.write(self.id, None);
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
            && let Ok(ToClient { id, reply }) = json::parse_bounded(&line)
        {
            if let Some(sender) = waiting.lock().as_mut().and_then(|waiting| waiting.remove(&id)) {
                let _ = sender.send(reply);
            }
        }
    };
    tokio::select! {
        () = write => {}
        () = read => {}
    }
    waiting.lock().take();
}

fn disconnected() -> Error {
    Error::new(ErrorCode::Disconnected, "The service has stopped. Try again, which starts a new one.")
}
