//! The figures at the head of a report, collected while its calls are written.

use indexmap::IndexMap;

use super::Timings;
use super::text::{self, clip, count};
use crate::api::{Call, CallId, CallStatus, Time};

const MAX_FAILURES: usize = 50;

#[derive(Default)]
pub struct Summary {
    pub filter: String,
    pub keeps_secrets: bool,
    pub redactions: u64,
    pub period: Option<(Time, Time)>,
    pub all: Figures,
    pub statuses: IndexMap<CallStatus, u64>,
    /// By origin and tool.
    pub by_tool: IndexMap<(String, String), Figures>,
    /// By tool and message: how often, and the first such call.
    pub failures: IndexMap<(String, String), (u64, CallId)>,
}

#[derive(Default)]
pub struct Figures {
    pub calls: u64,
    pub errors: u64,
    pub timings: Timings,
}

impl Figures {
    fn add(&mut self, call: &Call) {
        self.calls += 1;
        // What the user edited or answered says nothing about the tool.
        if call.is_edited() || call.is_made_up() {
            return;
        }
        self.errors += u64::from(call.status == CallStatus::Error);
        if let Some(duration) = call.duration_ms {
            self.timings.add(duration);
        }
    }
}

impl Summary {
    pub fn add(&mut self, call: &Call, redactions: u64) {
        self.redactions += redactions;
        let (first, last) = self.period.unwrap_or((call.started_at, call.started_at));
        self.period = Some((first.min(call.started_at), last.max(call.started_at)));
        self.all.add(call);
        *self.statuses.entry(call.status).or_default() += 1;
        self.by_tool.entry((call.origin.clone(), call.tool.clone())).or_default().add(call);
        if let Some(error) = &call.error {
            let failure = (call.tool.clone(), clip(error.message.lines().next().unwrap_or_default(), 200).into_owned());
            if self.failures.len() < MAX_FAILURES || self.failures.contains_key(&failure) {
                self.failures.entry(failure).or_insert((0, call.id)).0 += 1;
            }
        }
    }

    /// Origin, tool and figures, busiest first.
    pub fn tools(&self) -> Vec<(&str, &str, &Figures)> {
        let mut tools: Vec<_> =
            self.by_tool.iter().map(|((origin, tool), figures)| (&**origin, &**tool, figures)).collect();
        tools.sort_by_key(|(.., figures)| std::cmp::Reverse(figures.calls));
        tools
    }

    pub fn overview(&self) -> String {
        let Some((first, last)) = self.period else { return "No calls.".into() };
        let (calls, tools) = (count(self.all.calls, "call"), count(self.by_tool.len() as u64, "tool"));
        format!("{calls} to {tools}, from {} to {}.", text::time(first), text::time(last))
    }

    pub fn redaction_note(&self) -> String {
        if self.keeps_secrets {
            "Not redacted: this report may hold secrets.".into()
        } else {
            format!("{} redacted.", count(self.redactions, "secret"))
        }
    }
}
