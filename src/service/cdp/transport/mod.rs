//! Ways to reach a browser: launch one over a pipe, or dial one that is running.

pub mod dial;
pub mod discover;
pub mod launch;
mod pipe;
mod snap;

use std::io;
use std::pin::Pin;

use futures::Sink;
use futures::stream::BoxStream;

pub type Outgoing = Pin<Box<dyn Sink<String, Error = io::Error> + Send>>;

/// Whole CDP messages, each way.
pub struct Transport {
    pub outgoing: Outgoing,
    pub incoming: BoxStream<'static, String>,
}
