//! Writes the planned cases as JSON.

use std::collections::{HashMap, HashSet};
use std::io;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::expected::{self, Expected};
use super::ids::{Ids, Mention, Source};
use super::notes::Notes;
use super::plan::Plan;
use super::recorded::Recorded;
use crate::json;
use crate::redact::REDACTED;
use crate::schema::pointer;
use crate::suite::has_dollar_key;
use crate::text::{clip, words};

const MAX_VARIABLES: usize = 1000;
const MAX_MOCK_BYTES: usize = 8 << 10;

/// What lasts from one batch of calls to the next.
#[derive(Default)]
pub struct Writer {
    /// The address of the first call, which the others are relative to.
    base: Option<Url>,
    count: usize,
    /// All calls are one model's work, and each gets a `mockOutput`.
    pub is_one_case: bool,
    /// The name of each secret's variable.
    variables: IndexMap<String, String>,
}

struct Case<'a> {
    calls: &'a [Recorded],
    ids: &'a Ids,
    growing: &'a HashSet<String>,
    /// The name under which each call is saved, if a later one uses its result.
    saved_as: HashMap<usize, String>,
    writer: &'a mut Writer,
    notes: &'a mut Notes,
}

impl Writer {
    pub fn base(&self) -> Option<String> {
        self.base.as_ref().map(|base| crate::redact::address(base.as_str()))
    }

    pub fn each(
        &mut self,
        calls: &[Recorded],
        name: Option<&str>,
        notes: &mut Notes,
        mut write: impl FnMut(Value) -> io::Result<()>,
    ) -> io::Result<()> {
        let ids = &Ids::find(calls);
        let plan = Plan::new(calls, ids);
        let added = ids.sources.iter().filter(|source| source.is_generated && calls[source.maker].changed_server);
        let growing = &added.map(|source| source.kind().to_owned()).collect();
        for (number, own) in plan.cases.iter().enumerate().take(if self.is_one_case { 1 } else { usize::MAX }) {
            let own = if self.is_one_case { &Vec::from_iter(0..calls.len()) } else { own };
            self.count += 1;
            let tools: IndexSet<_> = own.iter().map(|index| calls[*index].tool.as_str()).collect();
            let tools = clip(&Vec::from_iter(tools).join(", "), 100).into_owned();
            let name = match name.map(str::trim).filter(|name| !name.is_empty()) {
                Some(name) if self.count == 1 => name.to_owned(),
                Some(name) => format!("{name}: {tools}"),
                None => format!("{tools} (call {})", calls[own[0]].id),
            };
            let steps = if self.is_one_case { own.clone() } else { plan.steps(number) };
            if steps.len() > own.len() {
                let repeated =
                    steps.iter().filter(|index| !own.contains(index)).map(|index| calls[*index].tool.as_str());
                let repeated = Vec::from_iter(repeated.collect::<IndexSet<_>>()).join(", ");
                notes.add(format!("\"{name}\" first repeats {}, as each case starts afresh.", clip(&repeated, 200)));
            }
            if let Some(call) = plan.missed_change(&steps) {
                notes.add(format!("\"{name}\" starts afresh, without what {} (call {}) did.", call.tool, call.id));
            }
            let case = Case { calls, ids, growing, saved_as: names(calls, ids, &plan, &steps), writer: self, notes };
            write(case.write(&name, &plan, &steps))?;
        }
        Ok(())
    }
}

/// Names the results that later steps use, each by what it made.
fn names(calls: &[Recorded], ids: &Ids, plan: &Plan, steps: &[usize]) -> HashMap<usize, String> {
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for pair in steps.windows(2) {
        let mentions = &ids.mentions[pair[1]];
        let in_url = mentions.in_url.iter().filter(|_| !plan.is_in_place(pair[1], pair[0]));
        for source in in_url.chain(&mentions.in_input).map(|mention| &ids.sources[mention.source]) {
            names.entry(source.call).or_insert_with(|| {
                let tool = &calls[source.call].tool;
                let noun = words(tool).pop().filter(|noun| noun.len() > 2).unwrap_or_else(|| tool.replace('/', "_"));
                let numbered = (2..).map(|number| format!("{noun}{number}"));
                [noun.clone(), tool.replace('/', "_")]
                    .into_iter()
                    .chain(numbered)
                    .find(|name| taken.insert(name.clone()))
                    .unwrap_or_default()
            });
        }
    }
    names
}

impl Case<'_> {
    fn write(mut self, name: &str, plan: &Plan, steps: &[usize]) -> Value {
        let request = format!("Start with {}.", self.calls[steps[0]].tool);
        let mut case = json!({ "name": name });
        if let Some(url) = self.url(steps[0]) {
            case["url"] = url;
        }
        case["messages"] = json!([{ "role": "user", "type": "message", "content": request }]);
        let moves = [false].into_iter().chain(steps.windows(2).map(|pair| !plan.is_in_place(pair[1], pair[0])));
        case["expectedCall"] = steps.iter().zip(moves).map(|(index, moves)| self.step(*index, moves)).collect();
        case
    }

    fn step(&mut self, index: usize, moves: bool) -> Value {
        let call = &self.calls[index];
        let earlier =
            |mention: &Mention| self.reference(mention).filter(|_| self.ids.sources[mention.source].call != index);
        let result = Expected::new(self.calls, index, self.ids, self.growing, earlier).result();
        let mock = Some(&call.result.value).filter(|value| {
            self.writer.is_one_case && !value.is_null() && json::size(value) <= MAX_MOCK_BYTES && !has_dollar_key(value)
        });
        let members = [
            ("url", moves.then(|| self.url(index)).flatten()),
            ("functionName", Some(call.tool.as_str().into())),
            ("arguments", Some(self.arguments(index, &call.input.value, "", "", false))),
            ("result", result),
            ("error", call.error.as_deref().map(expected::error)),
            ("saveAs", self.saved_as.get(&index).map(|name| name.as_str().into())),
            ("mockOutput", mock.cloned()),
        ];
        members.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    fn reference(&self, mention: &Mention) -> Option<Value> {
        let source = &self.ids.sources[mention.source];
        let name = self.saved_as.get(&source.call)?;
        let mut reference = match self.item_by_content(source) {
            Some((pointer, item)) => json!({ "$from": format!("{name}{pointer}"), "$where": item }),
            None => json!({ "$from": format!("{name}{}", source.pointer) }),
        };
        if let Some(capture) = &source.capture {
            reference["$capture"] = capture.as_str().into();
        }
        if mention.span.is_none() && mention.is_number != source.is_number {
            reference["$type"] = if mention.is_number { "number" } else { "string" }.into();
        }
        Some(reference)
    }

    /// A list on a server has other items in the next run, so a position could lead to another thing.
    fn item_by_content(&self, source: &Source) -> Option<(String, Value)> {
        self.calls.iter().any(|call| call.changed_server).then_some(())?;
        let (at, key) = source.pointer.rsplit_once('/')?;
        let (list, result) = (at.rsplit_once('/')?.0, &self.calls[source.call].result.value);
        let (items, item) = (result.pointer(list)?.as_array()?, result.pointer(at)?);
        let expected = Expected::new(self.calls, source.call, self.ids, self.growing, |_| None);
        let is_constant = |(name, member): &(&String, &Value)| {
            member.is_string() && !name.starts_with('$') && !expected.varies(&pointer(at, name))
        };
        let texts: Map<_, _> =
            item.as_object()?.iter().filter(is_constant).map(|(k, v)| (k.clone(), v.clone())).collect();
        let found = items.iter().rfind(|other| texts.iter().all(|(name, text)| other[name] == *text))?;
        (!texts.is_empty() && found == item).then(|| (format!("{list}/*/{key}"), texts.into()))
    }

    /// `is_literal` holds inside an `$eq`.
    fn arguments(&mut self, index: usize, value: &Value, at: &str, key: &str, is_literal: bool) -> Value {
        let mention = self.ids.mentions[index].in_input.iter().find(|mention| mention.pointer == at);
        if let Some(reference) = mention.and_then(|mention| self.reference(mention)) {
            return reference;
        }
        match value {
            Value::String(text) if text.contains(REDACTED) => json!({ "$env": self.variable(index, at, key) }),
            Value::Array(items) => {
                let items = items.iter().zip(0..);
                items.map(|(item, n)| self.arguments(index, item, &format!("{at}/{n}"), key, is_literal)).collect()
            }
            Value::Object(members) => {
                let quotes = !is_literal && !members.is_empty() && members.keys().all(|name| name.starts_with('$'));
                let members = members.iter().map(|(name, member)| {
                    (name.clone(), self.arguments(index, member, &pointer(at, name), name, is_literal || quotes))
                });
                let members: Map<_, _> = members.collect();
                if quotes { json!({ "$eq": members }) } else { members.into() }
            }
            _ => value.clone(),
        }
    }

    /// The page chooses the names of tools and parameters, so the prefix keeps it from naming a variable in use.
    fn variable(&mut self, index: usize, at: &str, key: &str) -> String {
        let (call, variables) = (&self.calls[index], &mut self.writer.variables);
        let secret = call.input.original_at(at);
        let name = variables.get(&secret).cloned().unwrap_or_else(|| {
            let parts = [&call.tool, key].into_iter().flat_map(words).filter(|word| word.is_ascii()).take(8);
            let parts: Vec<_> = parts.map(|word| word[..word.len().min(20)].to_uppercase()).collect();
            let stem = format!("WEBMCP_TEST_{}", parts.join("_"));
            let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            names.find(|name| !variables.values().any(|taken| taken == name)).unwrap_or_default()
        });
        if !secret.starts_with('"') {
            self.notes.add(format!("{name} is sent as a string, but {} was given a number.", call.tool));
        }
        if variables.len() < MAX_VARIABLES {
            variables.insert(secret, name.clone());
        }
        self.notes.need(&name);
        name
    }

    /// Relative where it can be, so that the suite runs against any server. With a generated id, it is in parts.
    fn url(&mut self, index: usize) -> Option<Value> {
        let call = &self.calls[index];
        let mut url = Url::parse(&call.url).ok().filter(|url| ["http", "https", "file"].contains(&url.scheme()))?;
        _ = (url.set_username(""), url.set_password(None));
        let base = self.writer.base.get_or_insert(url.clone());
        let mut text = match url.scheme() {
            "file" if url != *base => base.make_relative(&url).unwrap_or(url.into()),
            "file" => url[Position::BeforePath..].rsplit('/').next()?.to_owned(),
            _ if url.origin() == base.origin() && !url.path().starts_with("//") => url[Position::BeforePath..].into(),
            _ => url.into(),
        };
        if let Some(secret) = text.find(REDACTED) {
            text.truncate(text[..secret].rfind(['?', '#', '&']).unwrap_or(secret));
            self.notes.add(format!("Left out the end of the address {text}: it has a secret."));
        }
        let (mut parts, mut rest) = (Vec::new(), text.as_str());
        for mention in &self.ids.mentions[index].in_url {
            let span = mention.span.clone()?;
            // The text is the end of the logged address, unless that had a secret.
            let start = rest.len().checked_sub(call.url.len() - span.start).filter(|_| call.url.ends_with(rest));
            if let Some((start, reference)) = start.zip(self.reference(mention)) {
                parts.extend([rest[..start].into(), reference]);
                rest = &rest[start + span.len()..];
            }
        }
        if parts.is_empty() {
            return Some(text.into());
        }
        Some(parts.into_iter().chain((!rest.is_empty()).then(|| rest.into())).collect())
    }
}
