//! Sends the commands that the model asks for. None of them waits for a page.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{audits, dom, emulation, network, page, target};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::FutureExt;
use serde_json::Value;

use super::Browser;
use super::connection::ROOT;
use super::model::{Command, Purpose};
use super::probe::ProbeCommand;
use super::protocol::EnableWebMcp;

impl Browser {
    pub(super) fn send_command(self: &Arc<Self>, session: &str, command: Command) {
        let (connection, probe) = (&self.connection, self.probe.handle());
        let tell = |context: &str, command: ProbeCommand| {
            connection.post(session, evaluate(context, self.probe.expression(&command)))
        };
        match command {
            Command::WatchFrames => self.watch_frames(session),
            Command::KeepVisible => connection.post(session, emulation::SetFocusEmulationEnabledParams::new(true)),
            Command::Dismiss { parent } => {
                let resumed = connection.request(session, runtime::RunIfWaitingForDebuggerParams::default());
                let detach = target::DetachFromTargetParams::builder().session_id(session.to_owned()).build();
                let browser = self.clone();
                // A session would keep a service worker from ever stopping.
                tokio::spawn(resumed.map(move |_| browser.connection.post(&parent, detach)));
            }
            Command::Resume => connection.post(session, runtime::RunIfWaitingForDebuggerParams::default()),
            Command::Fetch(command) => self.send_fetch(session, command),
            Command::Forget => connection.forget(session),
            Command::Reconnect(contexts) => {
                connection.post_for(Purpose::FrameTree, session, page::GetFrameTreeParams::default());
                for context in contexts {
                    connection.post(session, evaluate(&context, self.probe_source()));
                }
            }
            Command::FetchTitle(page) => {
                connection.post_for(
                    Purpose::Titles,
                    ROOT,
                    target::GetTargetInfoParams::builder().target_id(page).build(),
                );
            }
            Command::AdoptForm(node) => {
                self.call_on(session, node, format!("{probe}.adoptForm(this)"), Some(Purpose::FormRead));
            }
            Command::ReportIssue { node, issue } => {
                self.call_on(session, node, format!("{probe}.reportIssue(this, {})", Value::from(issue)), None);
            }
            Command::AuditListeners(context) => {
                let mut audit = evaluate(&context, format!("{probe}.auditListeners(getEventListeners)"));
                audit.include_command_line_api = Some(true);
                connection.post_for(Purpose::FormRead, session, audit);
            }
            Command::ListTools(context) => tell(&context, ProbeCommand::List(())),
            Command::NameFields { context, hold, names } => {
                tell(&context, ProbeCommand::NameFields { hold, names: &names })
            }
            Command::DescribeThrown(object) => {
                let describe = call_function(&object, &format!("return {probe}.describeError(this)"));
                connection.post_for(Purpose::Thrown(object.clone()), session, describe);
                connection.post(session, runtime::ReleaseObjectParams::new(object));
            }
            Command::AcceptDialog => connection.post(session, page::HandleJavaScriptDialogParams::new(true)),
            Command::BypassCache(bypass) => connection.post(session, network::SetCacheDisabledParams::new(bypass)),
            Command::WatchNetwork(true) => {
                // We never fetch bodies, so the browser need not keep any. A POST's own tells whether it only asks.
                let unbuffered = network::EnableParams::builder().max_total_buffer_size(1).max_resource_buffer_size(1);
                connection.post(session, unbuffered.max_post_data_size(32 << 10).build());
            }
            Command::WatchNetwork(false) => connection.post(session, network::DisableParams::default()),
            Command::WatchStorage { frame, origin } => self.watch_storage(session, frame, origin),
            Command::ReleaseConsole => connection.post(session, runtime::ReleaseObjectGroupParams::new("console")),
            Command::RemoveScript(id) => {
                connection.post(session, page::RemoveScriptToEvaluateOnNewDocumentParams::new(id))
            }
        }
    }

    fn watch_frames(&self, session: &str) {
        let connection = &self.connection;
        // Workers too, only to dismiss them: one that a filter leaves out would wait for us for ever.
        connection.post(session, auto_attach(None));
        connection.post(session, page::EnableParams::default());
        connection.post_for(Purpose::FrameTree, session, page::GetFrameTreeParams::default());
        connection.post(session, runtime::EnableParams::default());
        connection.post(session, runtime::AddBindingParams::new(&self.probe.key));
        // Before the probe, which lists the tools of the frames that it finds loaded: so no frame falls between the two.
        connection.post_for(Purpose::Domain, session, EnableWebMcp {});
        self.add_probe(session, true);
        connection.post_for(Purpose::Ready, session, audits::EnableParams::default());
        connection.post(session, runtime::RunIfWaitingForDebuggerParams::default());
    }

    /// Runs a statement with a node as `this`, in the node's own frame. The model hears `done` even if that fails.
    pub(super) fn call_on(self: &Arc<Self>, session: &str, node: i64, statement: String, done: Option<Purpose>) {
        let resolve = dom::ResolveNodeParams::builder().backend_node_id(dom::BackendNodeId::new(node));
        let resolved = self.connection.request(session, resolve.build());
        let (browser, session) = (self.clone(), session.to_owned());
        tokio::spawn(async move {
            let connection = &browser.connection;
            let object =
                resolved.await.unwrap_or_default()["object"]["objectId"].as_str().unwrap_or_default().to_owned();
            connection.post(&session, call_function(&object, &statement));
            let release = runtime::ReleaseObjectParams::new(object);
            match done {
                Some(purpose) => connection.post_for(purpose, &session, release),
                None => connection.post(&session, release),
            }
        });
    }
}

fn call_function(object: &str, body: &str) -> runtime::CallFunctionOnParams {
    let mut call = runtime::CallFunctionOnParams::new(format!("function () {{ 'use strict'; {body} }}"));
    (call.object_id, call.silent, call.return_by_value) = (Some(object.to_owned().into()), Some(true), Some(true));
    call
}

/// New targets wait for our set-up before they run anything.
pub fn auto_attach(only: Option<&str>) -> target::SetAutoAttachParams {
    let filter = only.map(|kind| target::TargetFilter::new([target::FilterEntry::builder().r#type(kind).build()]));
    let mut params = target::SetAutoAttachParams::new(true, true);
    (params.flatten, params.filter) = (Some(true), filter);
    params
}

/// By the context's unique id, so that it runs in that document or not at all.
pub fn evaluate(context: &str, expression: String) -> runtime::EvaluateParams {
    let mut params = runtime::EvaluateParams::new(expression);
    (params.unique_context_id, params.silent, params.return_by_value) = (Some(context.into()), Some(true), Some(true));
    params
}
