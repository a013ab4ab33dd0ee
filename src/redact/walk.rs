//! Visits every text of a call or a definition, with what its place says about it.

use serde_json::{Map, Value};

use super::declared;
use super::names::{Secrecy, of_name};
use crate::api::{Call, Definition, PageEvent};
use crate::json;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// The whole text is a secret.
    Secret(Secrecy),
    /// The text may hold secrets.
    Text,
    /// An object's key.
    Key,
    /// A description, where what follows "password:" explains a parameter.
    Description,
}

/// Calls its visitor with each text, and puts what that returns in the text's place.
pub struct Walker<F> {
    visit: F,
    changes: usize,
    in_string: bool,
    in_result: bool,
}

impl<F: FnMut(&str, Place) -> Option<String>> Walker<F> {
    pub fn new(visit: F) -> Self {
        Self { visit, changes: 0, in_string: false, in_result: false }
    }

    /// All of a call but its definition. `secret_fields` are those of its form.
    pub fn call(&mut self, call: &mut Call, secret_fields: &[String]) {
        let none = Value::Null;
        let (input_schema, output_schema) =
            call.definition.as_ref().map_or((&none, &none), |it| (&it.input_schema, &it.output_schema));
        let original = call.decision.as_mut().and_then(|decision| decision.original_input.as_mut());
        for input in [&mut call.input].into_iter().chain(original) {
            self.declared(input, input_schema, secret_fields);
            self.value(input, None);
        }
        self.in_result = true;
        self.declared(&mut call.output, output_schema, &[]);
        if let Some(structured) = call.output.get_mut("structuredContent") {
            self.declared(structured, output_schema, &[]);
        }
        self.value(&mut call.output, None);

        let mut texts = vec![&mut call.url];
        texts.extend(call.conversion.iter_mut().chain(&mut call.page_url));
        if let Some(error) = &mut call.error {
            texts.extend([&mut error.message].into_iter().chain(&mut error.stack));
        }
        for problem in call.input_problems.iter_mut().chain(&mut call.output_problems) {
            texts.extend([&mut problem.path, &mut problem.message]);
        }
        for activity in &mut call.activity {
            match &mut activity.event {
                PageEvent::Console { text, .. } | PageEvent::Navigation { url: text } => texts.push(text),
                PageEvent::Request { url, failure, .. } => texts.extend([url].into_iter().chain(failure)),
                PageEvent::ToolCame { .. } | PageEvent::ToolWent { .. } | PageEvent::Dropped { .. } => {}
            }
        }
        texts.into_iter().for_each(|text| self.text(text));
        self.in_result = false;
    }

    fn declared(&mut self, value: &mut Value, schema: &Value, secret_fields: &[String]) {
        let has_secret = declared::has_secret(schema);
        // A value that was cut is the start of its JSON text, in which the secret parts cannot be found.
        let is_json_text = value.as_str().is_some_and(|text| text.trim_start().starts_with(['{', '[']));
        if is_json_text && (has_secret || !secret_fields.is_empty()) {
            return self.all_secret(value);
        }
        for name in secret_fields {
            value.get_mut(name).into_iter().for_each(|field| self.all_secret(field));
        }
        if has_secret {
            declared::visit(schema, value, &mut |part| self.all_secret(part));
        }
    }

    fn all_secret(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.all_secret(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.all_secret(field)),
            _ => self.scalar(value, Place::Secret(Secrecy::Certain)),
        }
    }

    /// A schema names secrets without holding them, unless a secret parameter has a default or an example.
    pub fn definition(&mut self, definition: &mut Definition) {
        for name in &definition.secret_fields {
            let field = definition.input_schema.get_mut("properties").and_then(|fields| fields.get_mut(name));
            field.into_iter().for_each(|field| self.schema(field, Some(Secrecy::Certain)));
        }
        self.schema(&mut definition.input_schema, None);
        self.schema(&mut definition.output_schema, None);
        for text in [&mut definition.description].into_iter().chain(&mut definition.title) {
            self.string(text, Place::Description);
        }
    }

    fn schema(&mut self, schema: &mut Value, secrecy: Option<Secrecy>) {
        let secrecy = if declared::is_marked(schema) { Some(Secrecy::Certain) } else { secrecy };
        match schema {
            Value::Object(members) => {
                for (name, member) in members {
                    match (name.as_str(), member) {
                        ("default" | "example" | "examples", value) => self.value(value, secrecy),
                        // A choice among listed values, such as the kinds of `auth`, is no secret.
                        ("enum", value) if value.get(1).is_some() => self.value(value, None),
                        ("const" | "enum", value) => self.value(value, secrecy.filter(|it| *it == Secrecy::Certain)),
                        ("properties", Value::Object(properties)) => {
                            let inherited = secrecy.and(Some(Secrecy::Likely));
                            properties.iter_mut().for_each(|(name, it)| self.schema(it, inherited.max(of_name(name))));
                        }
                        ("title" | "description" | "$comment", Value::String(text)) => {
                            self.string(text, Place::Description)
                        }
                        (name, member) => self.schema(member, secrecy.max(of_name(name))),
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.schema(item, secrecy)),
            _ => {}
        }
    }

    fn value(&mut self, value: &mut Value, secrecy: Option<Secrecy>) {
        match (&mut *value, secrecy) {
            (Value::Array(items), _) => items.iter_mut().for_each(|item| self.value(item, secrecy)),
            // Beside a card's number lie its brand and its holder.
            (Value::Object(fields), _) => self.object(fields, secrecy.and(Some(Secrecy::Likely))),
            // In a result it may be a label or a complaint, as in `{"errors": {"password": "is required"}}`.
            (Value::String(text), Some(_)) if self.in_result && super::patterns::is_prose(text) => {
                self.string(text, Place::Secret(Secrecy::Likely))
            }
            (_, Some(secrecy)) => self.scalar(value, Place::Secret(secrecy)),
            (Value::String(text), None) => self.text(text),
            // A shorter number cannot be a card's number or code.
            (Value::Number(number), None) if number.as_u64() >= Some(100) => self.scalar(value, Place::Text),
            _ => {}
        }
    }

    fn object(&mut self, fields: &mut Map<String, Value>, secrecy: Option<Secrecy>) {
        // A form field or a header, as in `{"name": "password", "value": "…"}`.
        let labels = ["name", "key", "field", "label", "type"].into_iter().filter_map(|key| fields.get(key)?.as_str());
        let labelled = if fields.contains_key("value") { labels.filter_map(of_name).max() } else { None };
        let mut renamed = Vec::new();
        for (at, (name, field)) in fields.iter_mut().enumerate() {
            self.value(field, secrecy.max(if name == "value" { labelled } else { of_name(name) }));
            renamed.extend((self.visit)(name, Place::Key).map(|name| (at, name)));
        }
        if renamed.is_empty() {
            return;
        }
        self.changes += renamed.len();
        let mut renamed = renamed.into_iter().peekable();
        for (at, (name, field)) in std::mem::take(fields).into_iter().enumerate() {
            let name = renamed.next_if(|(changed, _)| *changed == at).map_or(name, |(_, name)| name);
            fields.insert(if fields.contains_key(&name) { format!("{name} {at}") } else { name }, field);
        }
    }

    pub fn text(&mut self, text: &mut String) {
        // JSON in a string stays JSON. Deeper layers are searched as text, which bounds the recursion.
        if !self.in_string
            && text.trim_start().starts_with(['{', '['])
            && let Ok(mut inner) = json::parse::<Value>(text)
        {
            let before = self.changes;
            self.in_string = true;
            self.value(&mut inner, None);
            self.in_string = false;
            if self.changes > before {
                *text = inner.to_string();
            }
            return;
        }
        self.string(text, Place::Text);
    }

    fn scalar(&mut self, value: &mut Value, place: Place) {
        match value {
            Value::String(text) => self.string(text, place),
            Value::Number(number) => {
                if let Some(replacement) = (self.visit)(&number.to_string(), place) {
                    (*value, self.changes) = (replacement.into(), self.changes + 1);
                }
            }
            _ => {}
        }
    }

    fn string(&mut self, text: &mut String, place: Place) {
        if let Some(replacement) = (self.visit)(text, place) {
            (*text, self.changes) = (replacement, self.changes + 1);
        }
    }
}
