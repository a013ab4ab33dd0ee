//! The tools of one document, pieced together from what the browser and the probe say.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use indexmap::IndexMap;
use serde_json::Value;

use super::definition::schema;
use super::invocations::Invocations;
use crate::api::{Change, Definition, SourceLine, Time, ToolChange, ToolKind};
use crate::json;
use crate::service::cdp::notice::CompiledTool;
use crate::service::cdp::probe::{Details, FormDetails, FormIssue, Survey};

/// A document's tools past either limit are left out, which the doctor reports.
pub const MAX_TOOLS: usize = 2_000;
const MAX_BYTES: usize = 16 << 20;
/// How many changes, rejections and form issues are remembered.
const MAX_NOTES: usize = 100;
/// How long after a dev server has announced a hot reload the new code may take to register its tools.
const HOT_RELOAD: TimeDelta = TimeDelta::seconds(5);

#[derive(Default)]
pub struct Document {
    pub id: String,
    pub tools: IndexMap<String, Entry>,
    pub history: VecDeque<ToolChange>,
    pub rejections: VecDeque<Rejection>,
    pub form_issues: VecDeque<FormIssue>,
    pub overflowed: bool,
    /// Its own scripts have run, though images and frames may still be loading. Known only for a session's root.
    pub is_parsed: bool,
    pub errors: VecDeque<ScriptError>,
    /// None until the doctor has asked.
    pub survey: Option<Survey>,
    /// The forms whose fill a listener of the page's hears before the gate does.
    pub exposed_forms: Vec<String>,
    pub form_gate_failed: bool,
    /// How many promises given to `waitForToolsUntil` are pending.
    pub promised: usize,
    pub(super) watches_storage: bool,
    pub(super) invocations: Invocations,
    /// The tools that have taken a different definition since the model last looked.
    pub(super) newly_changed: Vec<String>,
    /// With their sizes. They may come before or after their tool.
    details: HashMap<String, (Details, usize)>,
    past: HashMap<String, Past>,
    hot_reloaded_at: Option<Time>,
    bytes: usize,
}

/// What a name has stood for in this document.
struct Past {
    /// Hashes of its last definition as declared, and of its last schema that the browser left out.
    declared: u64,
    lost_schema: Option<u64>,
    came_at: Time,
    changed_at: Option<Time>,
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
    /// These come by other routes than `declared`, and later.
    form: FormDetails,
    listed_title: Option<String>,
    listed_schema: Value,
    /// The browser announces a form again and again while its fields are being parsed or rendered.
    is_growing: bool,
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

/// An uncaught error, or a script that could not be fetched.
#[derive(PartialEq)]
pub struct ScriptError {
    /// The browser's id of an exception.
    pub id: Option<i64>,
    pub text: String,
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

    /// Adds or replaces a tool.
    pub fn put(&mut self, declared: Definition, via: Via, is_loading: bool) -> Option<&mut Entry> {
        let name = declared.name.clone();
        let text = format!("{name}{}{}", declared.description, declared.input_schema);
        let bytes = text.len() + json::size(&declared.output_schema) + declared.title.as_ref().map_or(0, String::len);
        let replaced = self.tools.get(&name).map(|entry| (entry.bytes, entry.registered_at));
        if !self.make_room(bytes, replaced.map(|(bytes, _)| bytes), self.tools.len()) {
            return None;
        }

        let now = Utc::now();
        if self.past.len() > 2 * MAX_TOOLS {
            self.past.retain(|name, _| self.tools.contains_key(name));
        }
        let first = Past { declared: hash(&text), lost_schema: None, came_at: now, changed_at: None };
        let past = self.past.entry(name.clone()).or_insert(first);
        let differs = std::mem::replace(&mut past.declared, hash(&text)) != past.declared;
        let is_form = declared.kind == ToolKind::Form;
        let is_growing = is_form && (is_loading || now - past.came_at < TimeDelta::seconds(1));
        let (came_at, changed_at) = (past.came_at, past.changed_at);

        // Registering a tool again, as a framework does on each render, is no going and coming.
        let just_went = |last: &mut ToolChange| {
            last.tool == name && last.change == Change::Went && now - last.at < TimeDelta::milliseconds(100)
        };
        if replaced.is_none() && self.history.pop_back_if(just_went).is_none() && !differs {
            note(&mut self.history, ToolChange { at: now, tool: name.clone(), change: Change::Came });
        }

        // A form keeps what the probe said of it until the probe speaks again.
        let earlier = self.tools.get_mut(&name).filter(|earlier| is_form && earlier.declared.kind == ToolKind::Form);
        let (form, listed_schema) = earlier.map(|it| (it.form.clone(), it.listed_schema.take())).unwrap_or_default();
        let entry = Entry {
            compiled: CompiledTool::new(Definition::default()),
            registered_at: replaced.map_or(now, |(_, at)| at),
            source: Vec::new(),
            id: None,
            node: None,
            listed_title: None,
            listed_schema,
            form,
            is_growing,
            via,
            changed_at,
            declared,
            bytes,
        };
        // A tool that is registered again keeps its place in the list.
        let last_older =
            self.tools.keys().rposition(|other| self.past.get(other).is_some_and(|it| it.came_at <= came_at));
        let place = self.tools.get_index_of(&name).unwrap_or(last_older.map_or(0, |at| at + 1));
        self.tools.shift_insert(place, name.clone(), entry);
        if differs {
            self.mark_changed(&name);
        }
        self.refresh(&name)
    }

    fn mark_changed(&mut self, name: &str) -> Option<()> {
        let (entry, past, now) = (self.tools.get_mut(name)?, self.past.get_mut(name)?, Utc::now());
        if !entry.is_growing && self.hot_reloaded_at.is_none_or(|at| now - at > HOT_RELOAD) {
            (entry.changed_at, past.changed_at) = (Some(now), Some(now));
        }
        note(&mut self.history, ToolChange { at: now, tool: name.into(), change: Change::Changed });
        self.newly_changed.push(name.into());
        Some(())
    }

    /// The document runs new code, as after a reload. The announcement may come before or after its registrations.
    pub fn note_hot_reload(&mut self) {
        self.hot_reloaded_at = Some(Utc::now());
        self.tools.values_mut().for_each(|entry| entry.changed_at = None);
        self.past.values_mut().for_each(|past| past.changed_at = None);
    }

    /// How many different names its tools have had.
    pub fn names_seen(&self) -> usize {
        self.past.len()
    }

    /// Every form has a schema, so the browser has left this one's out.
    pub fn lacks_schema(&self, form: &str) -> bool {
        self.tools.get(form).is_some_and(|entry| entry.declared.input_schema.is_null())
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

    pub fn describe_form(&mut self, name: &str, mut form: FormDetails) -> Option<&mut Entry> {
        form.title = usable_title(form.title);
        form.secret_fields.retain(|field| field.len() < 4_096);
        form.secret_fields.truncate(MAX_NOTES);
        self.tools.get_mut(name)?.form = form;
        self.refresh(name)
    }

    /// Adds what the page's own list has, to a tool that the browser has announced.
    pub fn complete(&mut self, listed: Definition) -> Option<&mut Entry> {
        let entry = self.tools.get(&listed.name)?;
        let schema = if entry.declared.input_schema.is_null() { listed.input_schema } else { Value::Null };
        let bytes = (entry.bytes + json::size(&schema)).saturating_sub(json::size(&entry.listed_schema));
        self.make_room(bytes, Some(entry.bytes), 0).then_some(())?;
        let entry = self.tools.get_mut(&listed.name)?;
        (entry.listed_title, entry.listed_schema, entry.bytes) = (usable_title(listed.title), schema, bytes);
        self.refresh(&listed.name)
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
        definition.title = definition.title.or(entry.form.title.clone()).or(entry.listed_title.clone());
        definition.secret_fields.clone_from(&entry.form.secret_fields);
        let mut lost_schema = entry.listed_schema.clone();
        if let Some(details) = self.details_of(entry) {
            if details.input_schema.is_some() {
                lost_schema = schema(details.input_schema.clone().into());
            }
            definition.title = definition.title.or(details.title.clone().filter(|title| !title.is_empty()));
            if definition.output_schema.is_null() {
                definition.output_schema = schema(details.output_schema.clone().into());
            }
            for (hint, value) in &details.annotations {
                definition.annotations.entry(hint).or_insert_with(|| value.clone());
            }
        }
        if definition.input_schema.is_null() && !lost_schema.is_null() {
            let now = hash(&lost_schema.to_string());
            if self.past.get_mut(name)?.lost_schema.replace(now).is_some_and(|before| before != now) {
                self.mark_changed(name);
            }
            definition.input_schema = lost_schema;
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

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

fn usable_title(title: Option<String>) -> Option<String> {
    title.filter(|title| !title.is_empty() && title.len() < 4_096)
}

/// Adds to a bounded list, unless it is there already.
pub fn note<T: PartialEq>(notes: &mut VecDeque<T>, new: T) {
    if !notes.contains(&new) {
        notes.drain(..(notes.len() + 1).saturating_sub(MAX_NOTES));
        notes.push_back(new);
    }
}
