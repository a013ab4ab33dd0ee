//! What a page's read-only tools change: its storage, and its server's data.
//!
//! The browser does not say which code made a write. So a write counts as that of the call that is running or has just
//! ended, unless the page also makes it while there is no call.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use chrono::Utc;
use serde_json::Value;

use super::{Command, Model};
use crate::api::{Time, WRITE_DELAY, Write};
use crate::service::cdp::notice::{Invocation, Notice, Place};
use crate::service::cdp::protocol::StorageId;
use crate::text::clip;

/// The browser may report a call's write just after the call's end.
const REPORT_DELAY: Duration = Duration::from_millis(100);
/// How long a page is watched with no call, before its writes are believed to be a tool's.
const IDLE_TIME: Duration = Duration::from_millis(1200);
const MAX_KEPT: usize = 1_000;

#[derive(Default)]
pub struct Writes {
    /// The page has had a read-only tool.
    is_watched: bool,
    running: HashMap<Invocation, Run>,
    last_ended: Option<(Run, Time)>,
    /// When the last call of another tool than that one ended.
    other_ended: Option<Time>,
    /// The document whose own writes are known.
    document: String,
    /// Whether the page writes each target by itself. Once during its load does not count.
    background: HashMap<String, bool>,
    found: VecDeque<Write>,
    /// As actions. A cookie that a response sets is the server's write.
    server_cookies: HashSet<String>,
}

#[derive(Clone)]
struct Run {
    tool: String,
    frame: String,
    document: String,
    is_read_only: bool,
    since: Time,
}

impl Writes {
    pub fn found(&self) -> Vec<Write> {
        self.found.iter().filter(|write| !self.server_cookies.contains(&write.action)).cloned().collect()
    }

    /// How much longer it takes to see whether the page makes the same writes with no call.
    pub fn time_to_confirm(&self) -> Duration {
        let end = self.found().last().map(|write| write.at.max(self.last_ended.as_ref().map_or(write.at, |it| it.1)));
        end.and_then(|end| (end + WRITE_DELAY + IDLE_TIME - Utc::now()).to_std().ok()).unwrap_or_default()
    }

    fn end(&mut self, run: Run, now: Time) {
        if let Some((_, end)) = self.last_ended.as_ref().filter(|(last, _)| last.tool != run.tool) {
            self.other_ended = Some(*end);
        }
        self.last_ended = Some((run, now));
    }

    fn note(&mut self, action: String, is_loading: bool, now: Time) -> Option<()> {
        let target = Write::target_of(&action);
        let recent = self.last_ended.as_ref().filter(|(_, end)| now <= *end + WRITE_DELAY);
        let run = match (self.running.values().max_by_key(|run| run.since), recent) {
            (Some(run), _) => self.running.values().all(|it| it.is_read_only && it.tool == run.tool).then_some(run)?,
            (None, Some((run, end))) => {
                let may_be_others = self.other_ended.is_some_and(|other| now <= other + WRITE_DELAY);
                (run.is_read_only && (!may_be_others || now <= *end + REPORT_DELAY)).then_some(run)?
            }
            (None, None) => return self.note_background(target, is_loading),
        };
        let is_known = self.found.iter().rev().take_while(|it| it.called_at == run.since).any(|it| it.action == action);
        if !is_known && self.background.get(&target) != Some(&true) {
            let (tool, frame, called_at) = (run.tool.clone(), run.frame.clone(), run.since);
            self.found.drain(..(self.found.len() + 1).saturating_sub(MAX_KEPT));
            self.found.push_back(Write { tool, frame, called_at, at: now, action });
        }
        Some(())
    }

    fn note_background(&mut self, target: String, is_loading: bool) -> Option<()> {
        let before = self.background.get(&target).copied();
        (before != Some(true) && self.background.len() < MAX_KEPT).then_some(())?;
        let recurs = before.is_some() || !is_loading;
        if recurs {
            self.found.retain(|write| write.target() != target);
        }
        self.background.insert(target, recurs).map(drop)
    }
}

impl Model {
    /// Storage is watched only in a document that has a read-only tool.
    pub(super) fn watch_storage(&mut self, frame: &str) -> Option<()> {
        let frame = self.frames.get_mut(frame).filter(|frame| !frame.document.watches_storage)?;
        self.pages.get_mut(&frame.page)?.writes.is_watched = true;
        let origin = frame.context.as_ref()?.origin.clone();
        frame.document.watches_storage = true;
        let (session, frame) = (frame.session.clone(), frame.id.clone());
        self.send(&session, Command::WatchStorage { frame, origin });
        Some(())
    }

    pub fn begin_run(&mut self, invocation: &Invocation, place: &Place, tool: &str) -> Option<()> {
        let writes = &mut self.pages.get_mut(&place.page).filter(|page| page.writes.is_watched)?.writes;
        let entry = self.frames.get(&place.frame)?.document.tools.get(tool)?;
        let is_read_only = entry.compiled.definition.is_read_only();
        let (frame, document) = (place.frame.clone(), place.document.clone());
        let run = Run { tool: tool.into(), frame, document, is_read_only, since: Utc::now() };
        writes.running.insert(invocation.clone(), run).map(drop)
    }

    pub(super) fn follow_runs(&mut self, notice: &Notice) -> Option<()> {
        let mut busy = self.pages.values_mut().map(|page| &mut page.writes).filter(|it| !it.running.is_empty());
        match notice {
            Notice::Invoked { invocation, place, tool, .. } => self.begin_run(invocation, place, tool)?,
            // It waits for a person, who may use the page meanwhile.
            Notice::Held { invocation: Some(invocation), .. } => {
                busy.find_map(|writes| writes.running.get_mut(invocation))?.is_read_only = false
            }
            Notice::Responded { invocation, .. } => {
                let (run, writes) = busy.find_map(|writes| Some((writes.running.remove(invocation)?, writes)))?;
                writes.end(run, Utc::now())
            }
            Notice::DocumentGone { document } => {
                busy.for_each(|writes| writes.running.retain(|_, run| run.document != *document))
            }
            _ => {}
        }
        Some(())
    }

    /// `action` is asked only in a page that is watched.
    pub(super) fn wrote(&mut self, session: &str, action: impl FnOnce() -> Option<String>) -> Option<()> {
        let id = &self.sessions.get(session)?.page;
        let page = self.pages.get_mut(id).filter(|page| page.writes.is_watched)?;
        let (writes, document) = (&mut page.writes, &self.frames.get(id)?.document.id);
        if writes.document != *document {
            (writes.document, writes.background) = (document.clone(), HashMap::new());
            // What the next document does as it loads is not the doing of a call that led to it.
            writes.last_ended.take_if(|(run, _)| !self.frames.values().any(|it| it.document.id == run.document));
        }
        writes.note(action()?, page.loading || page.requests.is_some(), Utc::now())
    }

    pub(super) fn wrote_item(&mut self, session: &str, storage: StorageId, key: Option<String>) -> Option<()> {
        let area = if storage.is_local_storage { "localStorage" } else { "sessionStorage" };
        self.wrote(session, || Some(key.map_or(format!("cleared {area}"), |key| changed(&key, area))))
    }

    pub(super) fn note_response_cookies(&mut self, session: &str, headers: &Value) -> Option<()> {
        let writes = &mut self.pages.get_mut(&self.sessions.get(session)?.page)?.writes;
        let (_, cookies) = headers.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case("set-cookie"))?;
        let names = cookies.as_str()?.lines().filter_map(|cookie| Some(cookie.split_once('=')?.0.trim()));
        let room = MAX_KEPT.saturating_sub(writes.server_cookies.len());
        writes.server_cookies.extend(names.take(room).map(|name| changed(name, COOKIES)));
        Some(())
    }
}

pub(super) const COOKIES: &str = "the cookies";

pub(super) fn changed(name: &str, area: &str) -> String {
    format!("changed \"{}\" in {area}", clip(name, 100))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(milliseconds: i64) -> Time {
        Time::from_timestamp_millis(milliseconds).unwrap()
    }

    /// Each step is a time, and `+tool`, `-tool` or a write. Only tools named `get…` are read-only.
    fn found(steps: &[(i64, &str)]) -> Vec<String> {
        let mut writes = Writes::default();
        for &(time, step) in steps {
            let name = Invocation::Native { browser: String::new(), id: step[1..].into() };
            if let Some(tool) = step.strip_prefix('+') {
                let (frame, document, is_read_only) = (String::new(), String::new(), tool.starts_with("get"));
                writes.running.insert(name, Run { tool: tool.into(), frame, document, is_read_only, since: at(time) });
            } else if step.starts_with('-') {
                let run = writes.running.remove(&name).unwrap();
                writes.end(run, at(time));
            } else {
                writes.note(step.into(), time == 0, at(time));
            }
        }
        writes.found().iter().map(|write| format!("{} {}", write.tool, write.action)).collect()
    }

    const NONE: [&str; 0] = [];

    #[test]
    fn a_write_belongs_to_the_call_that_runs_or_has_just_ended() {
        assert_eq!(found(&[(1, "+get"), (2, "a"), (2, "a"), (3, "-get"), (900, "b"), (1100, "c")]), ["get a", "get b"]);
        assert_eq!(found(&[(1, "+get"), (2, "-get"), (3, "+add"), (4, "a"), (5, "-add"), (6, "b")]), NONE);
        assert_eq!(found(&[(1, "+add"), (2, "+get"), (3, "a")]), NONE);
        assert_eq!(found(&[(1, "+get"), (2, "-get"), (3, "+get_more"), (4, "-get_more"), (500, "a")]), NONE);
        assert_eq!(found(&[(1, "+add"), (2, "-add"), (3, "+get"), (4, "-get"), (5, "a"), (500, "b")]), ["get a"]);
    }

    #[test]
    fn what_the_page_also_writes_by_itself_is_left_out() {
        assert_eq!(found(&[(1, "ping/1"), (2, "+get"), (3, "ping/2"), (4, "a")]), ["get a"]);
        assert_eq!(found(&[(1, "+get"), (2, "ping"), (3, "-get"), (2000, "ping")]), NONE);
        assert_eq!(found(&[(0, "a"), (0, "ping"), (0, "ping"), (1, "+get"), (2, "a"), (2, "ping")]), ["get a"]);
    }
}
