//! Runs a script of ours in a page's main frame.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::CreateIsolatedWorldParams;
use chromiumoxide::cdp::js_protocol::runtime::{EvaluateParams, ExecutionContextId};
use serde_json::Value;

use super::Browser;
use super::protocol::Reply;
use crate::text::clip;

const TIMEOUT: Duration = Duration::from_secs(30);
/// The browser makes each world again for every later document of the tab, so there is only one.
const WORLD: &str = "WebMCP Inspector scripts";

pub(super) enum World {
    /// The page neither sees the script nor can mislead it.
    Isolated,
    /// Quicker, for a document that has no scripts of its own.
    Main,
}

impl Browser {
    /// Evaluates `call` after `module`.
    pub(super) async fn run_script(&self, page: &str, world: World, module: &str, call: &str) -> Reply {
        let (connection, session) = (&self.connection, self.session_of(page)?);
        let body = module.replace("\nexport ", "\n");
        let mut script = EvaluateParams::new(format!("(() => {{ {body}\nreturn {call} }})()"));
        (script.await_promise, script.return_by_value, script.silent) = (Some(true), Some(true), Some(true));
        let run = async {
            if let World::Isolated = world {
                let mut create = CreateIsolatedWorldParams::new(page.to_owned());
                create.world_name = Some(WORLD.into());
                let context = connection.request(&session, create).await?["executionContextId"].as_i64();
                script.context_id = Some(ExecutionContextId::new(context.unwrap_or_default()));
            }
            connection.request(&session, script).await
        };
        let mut reply = tokio::time::timeout(TIMEOUT, run).await.map_err(|_| "the page does not answer")??;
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
