use tokio::runtime::Runtime;
use webmcp::api::{Answer, AnswerAsk, Asks, Call, ClientKind, Operation, Result};
use webmcp::client::Client;
use webmcp::home::Home;

use super::{Inspector, wait_for};

/// Someone at the running service who can be asked, as in the window or `webmcp approve`.
pub struct Person {
    client: Client,
    runtime: Runtime,
}

impl Person {
    pub fn at(inspector: &Inspector) -> Self {
        Self::of_kind(inspector, ClientKind::Approver)
    }

    pub fn of_kind(inspector: &Inspector, kind: ClientKind) -> Self {
        let (runtime, home) = (Runtime::new().unwrap(), Home::at(&inspector.home()).unwrap());
        let client = runtime.block_on(Client::connect_if_running(&home, kind)).unwrap().expect("a running service");
        Self { client, runtime }
    }

    pub fn send<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        self.runtime.block_on(self.client.send(operation))
    }

    pub fn asks(&self) -> Vec<Call> {
        self.send(Asks {}).unwrap()
    }

    #[track_caller]
    pub fn next_ask(&self) -> Call {
        wait_for("an ask", || self.asks().into_iter().next())
    }

    #[track_caller]
    pub fn answer(&self, answer: Answer) {
        self.send(AnswerAsk { id: self.next_ask().id, answer }).unwrap();
    }

    #[track_caller]
    pub fn allow(&self) {
        self.answer(Answer::Allow { remember: None, input: None });
    }

    #[track_caller]
    pub fn deny(&self) {
        self.answer(Answer::Deny { remember: None });
    }
}
