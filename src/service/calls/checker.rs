//! Checks values against schemas without letting one page's schema delay another page.
//!
//! Most checks take microseconds, and are done on the spot. The rest go to a thread of their page.

use std::collections::HashMap;
use std::sync::mpsc;

use tokio::sync::mpsc::UnboundedSender;

use super::model::{Check, Input, Part};
use crate::api::{CallId, CallerKind};
use crate::schema::LazyValidator;

pub struct Checker {
    /// The pages that have checks under way. Their later checks queue up too, which keeps them in order.
    busy: HashMap<String, Threads>,
    results: UnboundedSender<Done>,
}

/// A thread ends when its queue is dropped.
#[derive(Default)]
struct Threads {
    pending: usize,
    ours: Option<mpsc::Sender<Check>>,
    /// Apart from ours, so that a page which floods itself does not keep the user's calls waiting.
    others: Option<mpsc::Sender<Check>>,
}

pub struct Done {
    page: String,
    /// None if the call had settled by its turn.
    result: Option<Input>,
}

impl Checker {
    pub fn new(results: UnboundedSender<Done>) -> Self {
        Self { busy: HashMap::new(), results }
    }

    /// Returns the result if it is at hand. Otherwise it comes through the channel, and must be passed to `finish`.
    pub fn check(&mut self, check: Check, is_unfinished: impl Fn(CallId) -> bool + Send + 'static) -> Option<Input> {
        let Check { call, part, .. } = &check;
        if !self.busy.contains_key(&call.page)
            && let Some(result) = validator(&check).check_briefly(part.of(call))
        {
            return Some(Input::Checked(call.id, *part, result));
        }
        let threads = self.busy.entry(call.page.clone()).or_default();
        threads.pending += 1;
        let queue = if call.caller.kind == CallerKind::Other { &mut threads.others } else { &mut threads.ours };
        let _ = queue.get_or_insert_with(|| start_thread(self.results.clone(), is_unfinished)).send(check);
        None
    }

    pub fn finish(&mut self, Done { page, result }: Done) -> Option<Input> {
        let threads = self.busy.get_mut(&page)?;
        threads.pending -= 1;
        if threads.pending == 0 {
            self.busy.remove(&page);
        }
        result
    }
}

fn start_thread(
    results: UnboundedSender<Done>,
    is_unfinished: impl Fn(CallId) -> bool + Send + 'static,
) -> mpsc::Sender<Check> {
    let (queue, checks) = mpsc::channel::<Check>();
    tokio::task::spawn_blocking(move || {
        for check in checks {
            let Check { call, part, .. } = &check;
            let result = is_unfinished(call.id).then(|| validator(&check).check(part.of(call)));
            let result = result.map(|result| Input::Checked(call.id, *part, result));
            let _ = results.send(Done { page: call.page.clone(), result });
        }
    });
    queue
}

fn validator(check: &Check) -> LazyValidator<'_> {
    match check.part {
        Part::Input => check.tool.input(),
        Part::Output => check.tool.output(),
    }
}
