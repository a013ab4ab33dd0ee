//! MCP's stdio transport. rmcp's own goes through two threads, tries each kind of request in turn, and never answers
//! one that holds a lone surrogate or deep nesting.

use std::io;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorData, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Split};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::json;

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

pub struct Stdio {
    lines: Split<BufReader<Reader>>,
    /// Messages are queued whole, so that a canceled send cannot write half of one.
    outgoing: mpsc::Sender<ServerJsonRpcMessage>,
    writing: JoinHandle<io::Result<()>>,
    hangup: CancellationToken,
}

impl Stdio {
    pub fn open() -> io::Result<Self> {
        let (reader, writer) = streams()?;
        let (outgoing, queue) = mpsc::channel(16);
        let lines = BufReader::with_capacity(64 << 10, reader).split(b'\n');
        Ok(Self { lines, outgoing, writing: tokio::spawn(write(writer, queue)), hangup: CancellationToken::new() })
    }

    /// Fires when the client closes our input.
    pub fn hangup(&self) -> CancellationToken {
        self.hangup.clone()
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let outgoing = self.outgoing.clone();
        async move { outgoing.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Ok(Some(line)) = self.lines.next_segment().await {
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}');
            match parse(line) {
                Ok(message) => return Some(message),
                Err(cause) => drop(refusal(line, &cause).map(|refusal| tokio::spawn(self.send(refusal)))),
            }
        }
        self.hangup.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        // The writer ends once the queue is empty and has no sender.
        self.outgoing = mpsc::channel(1).0;
        (&mut self.writing).await?
    }
}

fn parse(line: &str) -> serde_json::Result<ClientJsonRpcMessage> {
    let mut message: Value = json::parse(line)?;
    if message["method"] == "tools/call" {
        let id = serde_json::from_value(message["id"].take())?;
        return Ok(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(serde_json::from_value(message)?), id));
    }
    serde_json::from_value(message)
}

/// The answer to an unreadable request. Any other unreadable line has nobody waiting on it.
fn refusal(line: &str, cause: &serde_json::Error) -> Option<ServerJsonRpcMessage> {
    let request = json::parse_lossy(line).ok().filter(|message| message.get("method").is_some())?;
    let error = ErrorData::invalid_request(format!("Cannot read the request: {cause}."), None);
    Some(ServerJsonRpcMessage::error(error, Some(Deserialize::deserialize(&request["id"]).ok()?)))
}

async fn write(mut writer: Writer, mut queue: mpsc::Receiver<ServerJsonRpcMessage>) -> io::Result<()> {
    while let Some(message) = queue.recv().await {
        let mut line = serde_json::to_vec(&message)?;
        line.push(b'\n');
        writer.write_all(&line).await?;
        writer.flush().await?;
    }
    Ok(())
}

fn streams() -> io::Result<(Reader, Writer)> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;

        use rustix::fs::{FileType, fstat};
        use tokio::net::unix::pipe::{Receiver, Sender};

        // Hosts give us pipes or sockets, which the runtime can wait on without a thread.
        let pair = [io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?];
        let kind = |stream| fstat(stream).map(|status| FileType::from_raw_mode(status.st_mode));
        if pair.iter().all(|stream| matches!(kind(stream), Ok(FileType::Fifo | FileType::Socket))) {
            pair.iter().try_for_each(|stream| rustix::io::ioctl_fionbio(stream, true))?;
            let [input, output] = pair;
            let (input, output) = (Receiver::from_owned_fd_unchecked(input)?, Sender::from_owned_fd_unchecked(output)?);
            return Ok((Box::new(input), Box::new(output)));
        }
    }
    Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout())))
}
