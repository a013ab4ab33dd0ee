//! Runs a script of ours in a page's main frame.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::CreateIsolatedWorldParams;
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, ExecutionContextId};
use serde_json::Value;

use super::Browser;
use super::protocol::Reply;
use crate::text::clip;

impl Browser {
    /// Evaluates `call` after `module`, in an isolated world: the page neither sees it nor can mislead it.
    pub(super) async fn run_script(&self, page: &str, module: &str, call: &str, limit: Duration) -> Reply {
        let (connection, session) = (&self.connection, self.session_of(page)?);
        let run = async {
            let world = connection.request(&session, CreateIsolatedWorldParams::new(page.to_owned())).await?;
            let body = module.replace("\nexport ", "\n");
            let mut script = EvaluateParams::new(format!("(() => {{ {body}\nreturn {call} }})()"));
            script.context_id = Some(ExecutionContextId::new(world["executionContextId"].as_i64().unwrap_or_default()));
            (script.await_promise, script.return_by_value, script.silent) = (Some(true), Some(true), Some(true));
            connection.request(&session, script).await
        };
        let mut reply = tokio::time::timeout(limit, run).await.map_err(|_| "the page does not answer")??;
        match &reply["exceptionDetails"] {
            Value::Null => Ok(reply["result"]["value"].take()),
            thrown => {
                let text = thrown["exception"]["description"].as_str().and_then(|text| text.lines().next());
                Err(clip(text.unwrap_or("a script failed").trim_end_matches('.'), 300).into())
            }
        }
    }

    pub(super) fn session_of(&self, page: &str) -> Result<String, &'static str> {
        self.model().frames.get(page).map(|frame| frame.session.clone()).ok_or("the page has closed")
    }
}
