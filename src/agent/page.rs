//! The tools of one open page and its frames, wherever it navigates.

use std::time::Duration;

use serde_json::Value;

use super::Toolbox;
use crate::api::{Call, CallStatus, Error, ErrorCode, Page, PageState, Result, Run, Scope, Settle, Tool, Tools};
use crate::client::Client;
use crate::suite;

/// As in Google's runner.
const FORM_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a page that stayed gets to finish what a call began, such as showing a view with other tools.
const AFTER_CALL_MS: u64 = 1000;
/// Far more than a model is sent. The log keeps all of it.
const KEPT_OUTPUT_BYTES: usize = 256 << 10;

pub struct PageTools {
    client: Client,
    page: String,
    is_attended: bool,
    has_listed: bool,
    unsettled: Option<Unsettled>,
}

/// A call that may have set its page in motion.
struct Unsettled {
    /// Where the page was.
    url: String,
    navigated: bool,
}

impl PageTools {
    /// Calls are an agent's, under the rules, and may wait for the user.
    pub fn new(client: &Client, page: &str) -> Self {
        Self { client: client.clone(), page: page.into(), is_attended: true, has_listed: false, unsettled: None }
    }

    /// For an app under test, where nobody can allow a call, submit a form or answer a dialog.
    pub fn unattended(client: &Client, page: &str) -> Self {
        Self { is_attended: false, ..Self::new(client, page) }
    }

    /// Waits for what the last call began. A failure is left to the next request, which meets it too.
    async fn settle(&mut self) {
        let Some(Unsettled { url, navigated }) = self.unsettled.take() else { return };
        let settle = |timeout_ms| self.client.send(Settle { page: self.page.clone(), timeout_ms, ..Settle::default() });
        // A tool may answer first, and navigate a moment later.
        let is_leaving = |page: Page| page.gave_up.is_some() && (page.state == PageState::Loading || page.url != url);
        if navigated || settle(Some(AFTER_CALL_MS)).await.is_ok_and(is_leaving) {
            _ = settle(None).await;
        }
    }

    async fn call_unattended(&self, tool: &Tool, input: Value) -> Result<Call> {
        let call = suite::make_call(&self.client, tool, input, FORM_TIMEOUT, false).await?;
        if !call.awaits_person {
            return Ok(call);
        }
        Ok(Call { status: CallStatus::Ok, output: suite::PENDING_FORM.into(), error: None, after_cancel: None, ..call })
    }
}

impl Toolbox for PageTools {
    async fn list(&mut self) -> Result<Vec<Tool>> {
        self.settle().await;
        let scope = Scope { page: Some(self.page.clone()), ..Scope::default() };
        let mut tools = match self.client.as_agent("").send(Tools { scope }).await {
            // A tool may close its page, and the model then still gets to answer.
            Err(error) if error.code == ErrorCode::NotFound && self.has_listed => Vec::new(),
            Err(error) if error.code == ErrorCode::NotFound => {
                return Err(Error::not_found("The page has closed. Choose another."));
            }
            tools => tools?,
        };
        self.has_listed = true;
        // A frame must not take a name from the page itself.
        tools.sort_by_key(|tool| tool.frame != tool.page);
        Ok(tools)
    }

    async fn call(
        &mut self,
        tool: &Tool,
        input: Value,
        model: &str,
        on_update: impl FnMut(Call) + Send,
    ) -> Result<Call> {
        self.settle().await;
        let call = if self.is_attended {
            // Since the list, the frame may have gone to another origin that has a tool of this name.
            let (origin, frame) = (Some(tool.origin.clone()), Some(tool.frame.clone()));
            let scope = Scope { origin, page: Some(self.page.clone()), frame, document: None };
            let run = Run { tool: tool.definition.name.clone(), scope, input, ..Run::default() };
            let mut call = self.client.as_agent(model).stream(run, on_update).await?;
            call.cut_output(KEPT_OUTPUT_BYTES);
            call
        } else {
            self.call_unattended(tool, input).await?
        };
        if call.navigated || (call.duration_ms.is_some() && !tool.definition.is_read_only()) {
            let url = call.page_url.as_ref().unwrap_or(&call.url).clone();
            self.unsettled = Some(Unsettled { url, navigated: call.navigated });
        }
        Ok(call)
    }
}
