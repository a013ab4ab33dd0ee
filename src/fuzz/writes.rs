//! Finds the input that makes a read-only tool write. The service sees the writes, as it does for lint.
//!
//! A write may come after its call has ended, and a repeated one may not be seen at all: the browser says nothing of a
//! value that is stored again. So each try has a fresh page, where there is one to be had.

use std::time::Duration;

use chrono::Utc;
use indexmap::IndexMap;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::Options;
use super::oracle::Oracle;
use super::runner::{PAUSE, Runner};
use super::search::SLOW_SHRINK_TRIES;
use super::shrink::shrink;
use super::verdict::Fault;
use crate::api::{Call, CallStatus, Result, Time, WRITE_DELAY, Write};
use crate::lint::catalog::READ_ONLY_WRITE;
use crate::lint::describe_writes;

const MAX_SUSPECTS: usize = 3;
const MAX_IDLE: Duration = Duration::from_secs(30);
/// A page that was open already has shown most of its own writes.
const OPEN_PAGE_IDLE: Duration = Duration::from_secs(4);

/// The first write to each target, with how long its page had been open.
pub async fn suspects(runner: &mut Runner<'_>, since: Time) -> Vec<(Write, Duration)> {
    sleep(WRITE_DELAY).await;
    let mut first = IndexMap::new();
    for (write, age) in runner.take_writes(since, true).await {
        first.entry(write.target()).or_insert((write, age));
    }
    first.into_values().collect()
}

pub async fn trace(
    runner: &mut Runner<'_>,
    oracle: &Oracle,
    options: &Options,
    calls: &[Call],
    suspects: Vec<(Write, Duration)>,
) -> Result<Option<(Fault, Call)>> {
    for (write, age) in suspects.iter().take(MAX_SUSPECTS) {
        let until_then = calls.iter().filter(|call| call.started_at <= write.at);
        let until_then: Vec<_> =
            until_then.filter(|call| call.status != CallStatus::Canceled || calls.len() == 1).collect();
        let Some(last) = until_then.last() else { continue };
        let mut trial = Trial { runner, timeout: options.timeout, target: write.target(), smallest: None };
        // No timer that made the write is slower than the page was old. So it fires while a fresh page is left alone.
        let idle = if trial.runner.has_own_pages() { (*age + WRITE_DELAY / 2).min(MAX_IDLE) } else { OPEN_PAGE_IDLE };
        let inputs: Vec<_> = until_then.iter().map(|call| &call.input).collect();
        if let Some(input) = trial.first_that_writes(&inputs, idle).await?.filter(|_| options.input.is_none()) {
            let writes = async |input: &Value| trial.writes(&[input], Duration::ZERO).await;
            shrink(input.clone(), oracle, SLOW_SHRINK_TRIES, writes).await;
        }
        let smallest = trial.smallest;
        let (call, seen) = match smallest {
            Some(smallest) => smallest,
            None if runner.has_own_pages() => continue,
            // The service withdraws a write once it has seen the page make it alone.
            None if !runner.take_writes(write.called_at, false).await.iter().any(|(it, _)| it == write) => continue,
            None => (Call::clone(last), Vec::new()),
        };
        let is_along = |other: &&Write| other.called_at == write.called_at && seen.is_empty();
        let all = seen.iter().chain(suspects.iter().map(|(it, _)| it).filter(is_along));
        let message = format!("It {}", describe_writes(all));
        return Ok(Some((Fault::new(READ_ONLY_WRITE, "/annotations/readOnlyHint", message), call)));
    }
    Ok(None)
}

struct Trial<'r, 'a> {
    runner: &'r mut Runner<'a>,
    timeout: Duration,
    target: String,
    /// The last call of the latest try that wrote, and all that the try wrote.
    smallest: Option<(Call, Vec<Write>)>,
}

impl Trial<'_, '_> {
    /// The last of the shortest run of these inputs that writes.
    async fn first_that_writes<'v>(&mut self, inputs: &[&'v Value], idle: Duration) -> Result<Option<&'v Value>> {
        if self.writes(&inputs[..1], idle).await? {
            return Ok(Some(inputs[0]));
        }
        if inputs.len() == 1 || !self.writes(inputs, idle).await? {
            return Ok(None);
        }
        // It is most often the last one.
        let (mut too_few, mut enough, mut count) = (1, inputs.len(), inputs.len() - 1);
        while count > too_few {
            *(if self.writes(&inputs[..count], Duration::ZERO).await? { &mut enough } else { &mut too_few }) = count;
            count = too_few.midpoint(enough);
        }
        Ok(Some(inputs[enough - 1]))
    }

    async fn writes(&mut self, inputs: &[&Value], idle: Duration) -> Result<bool> {
        self.runner.release().await;
        self.runner.find().await?;
        // In an open page, the late writes of the last try must not be taken for this one's.
        sleep(if self.runner.has_own_pages() { idle } else { idle.max(WRITE_DELAY) }).await;
        let (since, mut last) = (Utc::now(), Call::default());
        for input in inputs {
            last = self.runner.call(input, self.timeout).await?.call;
        }
        let deadline = Instant::now() + WRITE_DELAY;
        while Instant::now() < deadline {
            sleep(PAUSE).await;
            let seen: Vec<_> =
                self.runner.take_writes(since, false).await.into_iter().map(|(write, _)| write).collect();
            if seen.iter().any(|write| write.target() == self.target) {
                self.smallest = Some((last, seen));
                return Ok(true);
            }
        }
        Ok(false)
    }
}
