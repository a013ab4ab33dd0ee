//! Checks what the model drafted, and turns it into a case. Only its request and its values reach the file.

use serde_json::{Map, Value, json};

use super::task::Task;
use crate::api::{Definition, Outline, Problem, Variant};
use crate::schema::{Validator, outline, type_of};
use crate::suite::has_dollar_key;
use crate::text::{clip, words};

const MAX_REQUEST_CHARS: usize = 1000;

pub struct Draft {
    pub request: String,
    /// The case's `expectedCall`.
    expected: Value,
}

impl Draft {
    /// Fails with the reason, as the end of a sentence.
    pub fn read(written: &Value, task: Task) -> Result<Self, String> {
        let tools = &task.route.tools;
        let request = written["request"].as_str().map(str::trim).filter(|request| !words(request).is_empty());
        let request = request.ok_or("it has no request")?;
        if request.chars().count() > MAX_REQUEST_CHARS {
            return Err(format!("it is longer than {MAX_REQUEST_CHARS} characters"));
        }
        if has_hidden_characters(written) {
            return Err("it has hidden characters".into());
        }
        // A name of one word, such as `checkout`, is also what a user would say.
        if let Some(tool) = tools.iter().find(|tool| words(&tool.name).len() > 1 && request.contains(&tool.name)) {
            return Err(format!("it gives away the name {}", tool.name));
        }
        let wanted = task.tool().map(|tool| tool.name.as_str());
        match written["tool"].as_str().filter(|name| Some(*name) != wanted) {
            Some(name) if tools.iter().any(|tool| tool.name == name) => {
                return Err(format!("it calls {name}, and was to call {}", wanted.unwrap_or("no tool")));
            }
            Some(name) => return Err(format!("there is no tool {}", clip(name, 100))),
            None => {}
        }
        let calls = task.tool().map(|tool| call(tool, &written["arguments"], request)).transpose()?;
        Ok(Self { request: request.into(), expected: calls.into_iter().collect() })
    }

    pub fn name(&self) -> String {
        clip(&self.request.split_whitespace().collect::<Vec<_>>().join(" "), 100).into()
    }

    /// Google's runner ignores `tags` and `comment`, and ours takes them for notes.
    pub fn case(&self, task: Task, model: &str) -> Value {
        let mut case = json!({
            "name": self.name(),
            "comment": format!("Written by a model, {model}"),
            "tags": ["model-written", task.kind()],
            "messages": [{ "role": "user", "type": "message", "content": self.request }],
            "expectedCall": self.expected,
        });
        if !task.route.url.is_empty() {
            case["url"] = task.route.url.as_str().into();
        }
        case
    }
}

fn has_hidden_characters(value: &Value) -> bool {
    let hides = |text: &str| crate::hidden::runs(text).next().is_some();
    match value {
        Value::String(text) => hides(text),
        Value::Array(items) => items.iter().any(has_hidden_characters),
        Value::Object(members) => members.iter().any(|(name, member)| hides(name) || has_hidden_characters(member)),
        _ => false,
    }
}

fn call(tool: &Definition, arguments: &Value, request: &str) -> Result<Value, String> {
    let arguments = match arguments {
        Value::Null => &json!({}),
        Value::Object(_) => arguments,
        _ => return Err("its arguments are not an object".into()),
    };
    if has_dollar_key(arguments) {
        return Err("its arguments have a key that starts with $, which a suite would take for a directive".into());
    }
    let schema = if tool.input_schema.is_null() { &json!({ "properties": {} }) } else { &tool.input_schema };
    let problems = Validator::new(schema).and_then(|validator| validator.check(arguments));
    let problems = problems.map_err(|_| format!("the schema of {} cannot check its arguments", tool.name))?;
    if let Some(Problem { path, message }) = problems.first() {
        return Err(format!("its arguments do not fit the schema: {}", format!("{path} {message}").trim()));
    }
    let outline = outline(schema);
    let expecter = Expecter { outline: &outline, request: request.to_lowercase() };
    Ok(json!({ "functionName": tool.name, "arguments": expecter.expect(arguments, outline.root)? }))
}

/// Loosens the model's arguments, so that another right call passes as well.
struct Expecter<'a> {
    outline: &'a Outline,
    /// In lower case.
    request: String,
}

impl Expecter<'_> {
    fn expect(&self, value: &Value, place: usize) -> Result<Value, String> {
        let variants = &self.outline.places[place];
        let of_its_type = || variants.iter().filter(|variant| variant.kind == type_of(value));
        Ok(match value {
            Value::Object(members) => self.members(members, &of_its_type().collect::<Vec<_>>())?.into(),
            Value::Array(items) => {
                let place = |at: usize| of_its_type().find_map(|list| list.tuple.get(at).copied().or(list.items));
                let items = items.iter().enumerate();
                items
                    .map(|(at, item)| self.expect(item, place(at).unwrap_or(self.outline.anything)))
                    .collect::<Result<_, _>>()?
            }
            Value::String(text) if variants.iter().all(|variant| variant.choices.is_none()) => {
                // A text that the request does not state, such as a date, could be written in many ways.
                match !text.is_empty() && self.request.contains(&text.to_lowercase()) {
                    true => json!({ "$pattern": format!("(?i){}", escaped(text)) }),
                    false => json!({ "$type": "string" }),
                }
            }
            _ => value.clone(),
        })
    }

    fn members(&self, members: &Map<String, Value>, shapes: &[&Variant]) -> Result<Map<String, Value>, String> {
        let known: Vec<_> = shapes.iter().flat_map(|shape| &shape.properties).collect();
        let others = shapes.iter().find_map(|shape| shape.other_properties);
        let mut expected = Map::new();
        for (name, value) in members {
            let property = known.iter().find(|property| property.name == *name);
            let place = property.map(|property| property.place).or(others);
            let place = place.ok_or_else(|| format!("there is no parameter {}", clip(name, 100)))?;
            let is_default = |variant: &Variant| variant.details.get("default") == Some(value);
            let says_nothing = value.is_null() || value == "" || self.outline.places[place].iter().any(is_default);
            if !says_nothing || property.is_some_and(|property| property.required) {
                expected.insert(name.clone(), self.expect(value, place)?);
            }
        }
        Ok(expected)
    }
}

/// `regex::escape` also escapes characters that JavaScript does not allow to be.
fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|letter| r"\^$.*+?()[]{}|".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}
