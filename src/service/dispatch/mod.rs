//! Takes each request to the part of the service that carries it out. The submodules hold the operations that need
//! several parts.

mod chat;
mod lint;
mod pages;
mod requester;
mod rules;
mod run;
mod session;

use serde_json::value::RawValue;

pub use self::requester::{Requester, Updates};
use super::{Service, Shared};
use crate::api::*;
use crate::{content, diff, report, schema};

impl Service {
    pub(super) async fn dispatch(self: Shared, from: &Requester<'_>, request: Request) -> Result<Box<RawValue>> {
        use Request as R;

        from.authorize(&request)?;
        let client = from.client;
        let reads_calls =
            matches!(request, R::Log(_) | R::Show(_) | R::Compare(_) | R::ReadContent(_) | R::GetSnippets(_));
        let _turn = if reads_calls { Some(client.reading.lock().await) } else { None };
        let (store, calls, catalog) = (&self.store, self.calls, &self.catalog);
        match request {
            R::Hello(op) => reply::<Hello>(self.clients.greet(client, op)?),
            R::GetStatus(_) => reply::<GetStatus>(self.status().await),
            R::Watch(op) => reply::<Watch>(self.watch(op).await),
            R::Stop(_) => reply::<Stop>(self.stop().await),
            R::Quit(op) => reply::<Quit>(self.quit(op).await),

            R::Open(op) => reply::<Open>(self.open_page(client, op).await?),
            R::Settle(op) => reply::<Settle>(self.settle_page(op).await?),
            R::ClearPage(op) => reply::<ClearPage>(self.clear_page(&op.page).await?),
            R::FindLoginSigns(op) => reply::<FindLoginSigns>(self.find_login_signs(&op.page).await?),
            R::ReadSession(op) => reply::<ReadSession>(self.read_session(op).await?),
            R::Demo(op) => reply::<Demo>(self.open_demo(client, op).await?),
            R::Attach(op) => reply::<Attach>(self.browsers.attach(client, op).await?),
            R::Detach(op) => reply::<Detach>(self.browsers.detach(op).await?),
            R::Discover(_) => reply::<Discover>(super::cdp::transport::discover::all().await),
            // The window refetches too often to have every page checked each time, and an ask must not wait for that.
            R::Pages(_) => reply::<Pages>(catalog.fresh_pages(!client.shows_asks()).await),
            R::ActOnPage(op) => reply::<ActOnPage>(catalog.act_on_page(op).await?),
            R::GetPageErrors(op) => reply::<GetPageErrors>(catalog.page_errors(&op.page).await?),
            R::Tools(op) => reply::<Tools>(self.tools(from, &op.scope).await?),
            R::Doctor(op) => reply::<Doctor>(catalog.doctor(&op.scope).await?),
            R::Lint(op) => reply::<Lint>(self.lint(op).await?),
            R::Writes(op) => reply::<Writes>(catalog.writes(&op.page, op.confirm).await),

            R::CheckInput(op) => reply::<CheckInput>(run_blocking(move || schema::check_input(&op)).await?),
            R::Example(op) => reply::<Example>(run_blocking(move || schema::example(&op.schema)).await?),
            R::ReadSchema(op) => reply::<ReadSchema>(run_blocking(move || schema::outline(&op.schema)).await?),
            R::Run(op) => self.run(from, op, None).await,
            R::Cancel(op) => {
                calls.cancel(op.id);
                reply::<Cancel>(())
            }
            R::Replay(op) => self.replay(from, op).await,
            R::FollowSettled(_) => self.follow_settled(from).await,

            R::Rules(_) => reply::<Rules>(self.rules.list()),
            R::SetRule(op) => reply::<SetRule>(self.set_rule(op).await?),
            R::Asks(_) => reply::<Asks>(self.asks().await),
            R::ExtendAsk(op) => reply::<ExtendAsk>(calls.extend_ask(op.id)?),
            R::PreviewAnswer(op) => reply::<PreviewAnswer>(self.preview_answer(op)?),
            R::AnswerAsk(op) => reply::<AnswerAsk>(self.answer(op).await?),
            R::DenyAll(_) => reply::<DenyAll>(calls.deny_all()),

            R::Log(op) => reply::<Log>(store.log(op.query).await?),
            R::Rows(op) => reply::<Rows>(store.rows(op.query).await?),
            R::Show(op) => self.present(from, calls.get(op.id).await?).await,
            R::Count(op) => reply::<Count>(store.count(op).await?),
            R::PlanForget(op) => reply::<PlanForget>(store.plan_forget(op).await?),
            R::Forget(op) => reply::<Forget>(store.forget(op).await?),
            R::Stats(op) => reply::<Stats>(store.stats(op).await?),
            R::Complete(op) => reply::<Complete>(store.complete(op).await?),
            R::Compare(op) => {
                let (old, new) = (calls.get(op.old).await?, calls.get(op.new).await?);
                reply::<Compare>(run_blocking(move || diff::calls(&old, &new)).await?)
            }
            R::ReadContent(op) => reply::<ReadContent>(content::parts(&calls.get(op.id).await?.output)),
            R::GetSnippets(op) => reply::<GetSnippets>(report::snippets(&*calls.get(op.id).await?)),
            R::SavedInputs(op) => reply::<SavedInputs>(store.saved_inputs(op).await?),
            R::SaveInput(op) => reply::<SaveInput>(store.save_input(op).await?),
            R::Export(op) => reply::<Export>(self.transfers.export(store, op).await?),
            R::Import(op) => reply::<Import>(self.transfers.import(store, op).await?),

            R::Conversations(_) => reply::<Conversations>(store.conversations().await?),
            R::GetConversation(op) => reply::<GetConversation>(store.conversation(op.id).await?),
            R::SaveConversation(op) => reply::<SaveConversation>(store.save_conversation(*op.conversation).await?),
            R::DeleteConversation(op) => reply::<DeleteConversation>(store.delete_conversation(op.id).await?),
            R::ExportConversation(op) => reply::<ExportConversation>(self.export_conversation(op).await?),
        }
    }

    async fn status(&self) -> Status {
        Status {
            log: self.store.health().await,
            rules_fault: self.rules.fault(),
            version: VERSION.into(),
            pid: std::process::id(),
            home: self.home.path().into(),
            service_log: self.home.service_log(),
            browsers: self.browsers.list(),
            clients: self.clients.kinds(),
            transfers: self.transfers.list(),
        }
    }

    async fn watch(&self, Watch { seen, ignore_calls }: Watch) -> Revisions {
        let differs = |now: &Revisions| match seen {
            Some(seen) if ignore_calls == Some(true) => (seen.pages, seen.rules) != (now.pages, now.rules),
            seen => seen != Some(*now),
        };
        *self.revisions.subscribe().wait_for(differs).await.expect("the service holds the sender")
    }
}

/// Checks a reply against the operations table.
fn reply<O: Operation>(reply: O::Reply) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(&reply).context("Cannot write the reply")
}

/// Keeps long computations off the thread that reads the browsers.
async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.context("The work was cut short")
}
