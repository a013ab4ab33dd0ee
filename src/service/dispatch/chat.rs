//! Turns a stored conversation and its logged calls into a test.

use super::Service;
use crate::api::{ExportConversation, Exported, Result};
use crate::redact::Secrets;
use crate::service::store::run_on_thread;
use crate::{chat, suite};

impl Service {
    pub(super) async fn export_conversation(&self, op: ExportConversation) -> Result<Exported> {
        let (store, conversation) = (self.store.clone(), self.store.conversation(op.id).await?);
        run_on_thread(async move || {
            let (ids, mut calls, mut secrets) = (conversation.transcript.call_ids(), Vec::new(), Secrets::default());
            let mut damaged = Vec::new();
            if !ids.is_empty() {
                let mut logged = store.export("", Some(ids)).await?;
                secrets = logged.secrets(|_| Ok(())).await?;
                let keep = |call, _| {
                    calls.push(call);
                    Ok(())
                };
                damaged = logged.each(keep).await?;
            }
            let (case, exported) = chat::to_case(&conversation, calls, secrets, op.name)?;
            suite::append(&op.path, vec![case])?;
            Ok(Exported { damaged, ..exported })
        })
        .await
    }
}
