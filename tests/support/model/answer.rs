//! What a script can have the model do.

use std::sync::{Arc, Condvar, Mutex};

use serde_json::Value;

use crate::support::TIMEOUT;

#[derive(Clone, Default)]
pub struct Answer {
    pub(super) text: String,
    /// Names, with arguments as the model wrote them.
    pub(super) calls: Vec<(String, String)>,
    pub(super) ending: Ending,
    pub(super) hold: Option<Hold>,
    pub(super) fault: Option<Fault>,
    pub(super) raw: Option<String>,
}

/// What comes after the text and the calls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Whole,
    /// The response ends properly, without the stream's last events.
    Cut,
    /// The connection ends inside the response.
    Dropped,
    /// An error event, as from an overloaded server.
    Failed,
    TokenLimit,
    /// The provider's filter stops it. Ollama has none.
    Filtered,
    /// More text, for as long as anybody reads.
    Endless,
}

/// An error status, with the provider's body. Passing ones ask for a retry at once, so that no test waits.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Its message repeats the key that it got.
    WrongKey,
    NoCredit,
    RateLimit {
        seconds: u32,
    },
    Overloaded,
    Context,
    NoTools,
    UnknownModel,
    Redirect(String),
}

impl Answer {
    /// It is streamed word by word.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::default().and_call(name, arguments)
    }

    pub fn and_call(mut self, name: &str, arguments: Value) -> Self {
        self.calls.push((name.into(), arguments.to_string()));
        self
    }

    /// A call whose arguments are no JSON. Gemini and Ollama report that, and do not pass the call on.
    pub fn malformed(name: &str, arguments: &str) -> Self {
        Self { calls: vec![(name.into(), arguments.into())], ..Self::default() }
    }

    pub fn fault(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// A successful response with exactly this body.
    pub fn raw(body: impl Into<String>) -> Self {
        Self { raw: Some(body.into()), ..Self::default() }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    /// Sends its text, and then nothing until the hold is released.
    pub fn held(self, hold: &Hold) -> Self {
        Self { hold: Some(hold.clone()), ..self }
    }
}

/// Keeps streams open. Clones are the same hold.
#[derive(Clone, Default)]
pub struct Hold(Arc<(Mutex<bool>, Condvar)>);

impl Hold {
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets the waiting streams go on, and all later ones.
    pub fn release(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub(super) fn wait(&self) {
        drop(self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), 5 * TIMEOUT, |released| !*released));
    }
}
