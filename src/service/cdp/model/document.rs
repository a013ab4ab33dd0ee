//! The tools of one document, pieced together from what the browser and the probe say.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::api::{Change, Definition, SourceLine, Time, ToolChange, ToolKind};
use crate::json;
use crate::service::cdp::notice::{CompiledTool, Invocation};
use crate::service::cdp::probe::{Details, FormIssue};

/// A document's tools past either limit are left out, which the doctor reports.
pub const MAX_TOOLS: usize = 2_000;
const MAX_BYTES: usize = 16 << 20;
/// How many changes, rejections and form issues are remembered.
const MAX_NOTES: usize = 100;

#[derive(Default)]
pub struct Document {
    pub id: String,
    pub tools: IndexMap<String, Entry>,
    pub history: VecDeque<ToolChange>,
    pub rejections: VecDeque<Rejection>,
    pub form_issues: VecDeque<FormIssue>,
    pub overflowed: bool,
    /// The call that a hold would belong to: the gate speaks straight after the browser announces one.
    pub last_invoked: Option<(String, Invocation)>,
    /// With their sizes. They may come before or after their tool.
    details: HashMap<String, (Details, usize)>,
    /// What each name last stood for, as a hash, when it first came, and when it last changed.
    past: HashMap<String, (u64, Time, Option<Time>)>,
    bytes: usize,
}

pub struct Entry {
    pub compiled: Arc<CompiledTool>,
    pub via: Via,
    pub id: Option<String>,
    pub node: Option<i64>,
    pub source: Vec<SourceLine>,
    pub registered_at: Time,
    pub changed_at: Option<Time>,
    /// As the browser or polyfill has it, without the probe's details.
    declared: Definition,
    /// Learned by another route than `declared`.
    title: Option<String>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    Announced,
    /// Native, but known only from the probe's list.
    Listed,
    Polyfill,
}

#[derive(PartialEq)]
pub struct Rejection {
    pub tool: String,
    pub error: String,
    pub source: Option<SourceLine>,
}

impl Document {
    pub fn new(id: String) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn details_of(&self, tool: &Entry) -> Option<&Details> {
        let from_script = tool.declared.kind == ToolKind::Script || tool.via == Via::Polyfill;
        self.details.get(&tool.declared.name).filter(|_| from_script).map(|(details, _)| details)
    }

    /// Adds or replaces a tool, and says what that amounts to.
    pub fn put(&mut self, declared: Definition, via: Via, is_loading: bool) -> Option<(&mut Entry, Option<Change>)> {
        let name = declared.name.clone();
        let text = format!("{name}{}{}", declared.description, declared.input_schema);
        let bytes = text.len() + json::size(&declared.output_schema) + declared.title.as_ref().map_or(0, String::len);
        let replaced = self.tools.get(&name).map(|entry| (entry.bytes, entry.registered_at));
        if !self.make_room(bytes, replaced.map(|(bytes, _)| bytes), self.tools.len()) {
            return None;
        }

        let now = Utc::now();
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&text);
        if self.past.len() > 2 * MAX_TOOLS {
            self.past.retain(|name, _| self.tools.contains_key(name));
        }
        let (last_hash, came_at, changed_at) = self.past.entry(name.clone()).or_insert((hash, now, None));
        let differs = std::mem::replace(last_hash, hash) != hash;
        // The browser announces a form again and again while its fields are being parsed or rendered.
        let is_growing = declared.kind == ToolKind::Form && (is_loading || now - *came_at < TimeDelta::seconds(1));
        *changed_at = (differs && !is_growing).then_some(now).or(*changed_at);
        let changed_at = *changed_at;

        // Registering a tool again, as a framework does on each render, is no going and coming.
        let just_went = |last: &mut ToolChange| {
            last.tool == name && last.change == Change::Went && now - last.at < TimeDelta::milliseconds(100)
        };
        let was_here = replaced.is_some() || self.history.pop_back_if(just_went).is_some();
        let change = if differs { Some(Change::Changed) } else { (!was_here).then_some(Change::Came) };
        if let Some(change) = change {
            note(&mut self.history, ToolChange { at: now, tool: name.clone(), change });
        }

        let entry = Entry {
            compiled: CompiledTool::new(Definition::default()),
            registered_at: replaced.map_or(now, |(_, at)| at),
            source: Vec::new(),
            id: None,
            node: None,
            title: None,
            via,
            changed_at,
            declared,
            bytes,
        };
        self.tools.insert(name.clone(), entry);
        Some((self.refresh(&name)?, change))
    }

    pub fn has(&self, declared: &Definition, via: Via) -> bool {
        self.tools.get(&declared.name).is_some_and(|entry| entry.via == via && entry.declared == *declared)
    }

    pub fn remove(&mut self, name: &str) -> Option<()> {
        self.bytes -= self.tools.shift_remove(name)?.bytes;
        self.remove_details(name);
        note(&mut self.history, ToolChange { at: Utc::now(), tool: name.into(), change: Change::Went });
        Some(())
    }

    pub fn put_details(&mut self, details: Details, bytes: usize) {
        let name = details.name.clone();
        if self.make_room(bytes, self.details.get(&name).map(|(_, bytes)| *bytes), self.details.len()) {
            self.details.insert(name.clone(), (details, bytes));
            self.refresh(&name);
        }
    }

    pub fn remove_details(&mut self, name: &str) {
        self.bytes -= self.details.remove(name).map_or(0, |(_, bytes)| bytes);
        self.refresh(name);
    }

    pub fn set_title(&mut self, name: &str, title: Option<String>) -> Option<&mut Entry> {
        self.tools.get_mut(name)?.title = title.filter(|title| !title.is_empty() && title.len() < 4_096);
        self.refresh(name)
    }

    fn make_room(&mut self, bytes: usize, replaced: Option<usize>, count: usize) -> bool {
        let total = self.bytes + bytes - replaced.unwrap_or(0);
        let fits = total <= MAX_BYTES && (replaced.is_some() || count < MAX_TOOLS);
        if fits {
            self.bytes = total;
        }
        self.overflowed |= !fits;
        fits
    }

    /// Brings a tool's definition up to date with all that is known of it.
    fn refresh(&mut self, name: &str) -> Option<&mut Entry> {
        let entry = self.tools.get(name)?;
        let mut definition = entry.declared.clone();
        definition.title = definition.title.or(entry.title.clone());
        if let Some(details) = self.details_of(entry) {
            definition.title = definition.title.or(details.title.clone().filter(|title| !title.is_empty()));
            if definition.output_schema.is_null() {
                definition.output_schema = schema(details.output_schema.clone().into());
            }
            for (hint, value) in &details.annotations {
                definition.annotations.entry(hint).or_insert_with(|| value.clone());
            }
        }
        // Browsers fill in `false` for each hint that the page left out.
        definition.annotations.retain(|_, value| *value != false);
        let entry = self.tools.get_mut(name)?;
        if *entry.compiled.definition != definition {
            entry.compiled = CompiledTool::new(definition);
        }
        Some(entry)
    }
}

/// Adds to a bounded list, unless it is there already.
pub fn note<T: PartialEq>(notes: &mut VecDeque<T>, new: T) {
    if !notes.contains(&new) {
        notes.drain(..(notes.len() + 1).saturating_sub(MAX_NOTES));
        notes.push_back(new);
    }
}

/// A definition from the fields of any browser version or polyfill.
pub fn define(
    name: String,
    [title, description, input, output]: [Value; 4],
    hints: Map<String, Value>,
    is_form: bool,
) -> Definition {
    let text = |value: Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    Definition {
        name,
        title: text(title),
        description: text(description).unwrap_or_default(),
        input_schema: schema(input),
        output_schema: schema(output),
        annotations: hints,
        kind: if is_form { ToolKind::Form } else { ToolKind::Script },
        secret_fields: Vec::new(),
    }
}

/// Until Chrome 155 a schema is JSON text.
fn schema(given: Value) -> Value {
    Some(parse_if_text(given)).filter(Value::is_object).unwrap_or_default()
}

/// Reads text as JSON if it is JSON, as the browser does with a tool's input and result.
pub fn parse_if_text(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse_lossy(text).ok()).unwrap_or(value)
}
