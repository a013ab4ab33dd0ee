//! A house with two tools, a suite for them, and a model that goes by their descriptions.

use std::fs;

use serde_json::{Value, json};

use crate::support::model::{Answer, Request};
use crate::support::{Inspector, Outcome};

/// No other text has these words.
pub const ROOMS: [&str; 12] =
    ["attic", "cellar", "foyer", "garage", "kitchen", "larder", "loft", "nursery", "pantry", "porch", "salon", "sauna"];
pub const TRUE: [&str; 2] = ["Light a room.", "Heat a room."];
pub const SWAPPED: [&str; 2] = ["Heat a room.", "Light a room."];

pub struct House(pub Inspector);

impl House {
    /// With a `tools.json`, and an `evals.json` that has a case for each of the first rooms.
    pub fn new(descriptions: [&str; 2], rooms: usize) -> Self {
        let house = Self(Inspector::new());
        house.write("tools.json", &json!({ "tools": tools(descriptions) }));
        house.write("evals.json", &(0..rooms).map(case).collect());
        house
    }

    pub fn write(&self, name: &str, value: &Value) {
        fs::write(self.0.folder().join(name), format!("{value:#}")).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.folder().join(name)).ok()
    }

    /// The words of a command, and then the options that choose its model.
    pub fn run(&self, line: &str, model: &[&str]) -> Outcome {
        self.0.run(&line.split(' ').chain(model.iter().copied()).collect::<Vec<_>>())
    }
}

pub fn tools([lamp, radiator]: [&str; 2]) -> Value {
    let schema = json!({ "type": "object", "properties": { "room": { "type": "string" } }, "required": ["room"] });
    json!([
        { "name": "set_lamp", "description": lamp, "inputSchema": schema },
        { "name": "set_radiator", "description": radiator, "inputSchema": schema },
    ])
}

pub fn case(number: usize) -> Value {
    let (room, (verb, tool)) = (ROOMS[number], [("Light", "set_lamp"), ("Heat", "set_radiator")][number % 2]);
    json!({
        "name": room,
        "messages": [{ "role": "user", "type": "message", "content": format!("{verb} the {room}") }],
        "expectedCall": [{ "functionName": tool, "arguments": { "room": room } }],
    })
}

/// Calls the tool whose description starts with the prompt's verb.
pub fn by_description(request: &Request) -> Answer {
    let (verb, room) = request.prompt().split_once(" the ").unwrap_or_default();
    let tool = request.tools.iter().find(|tool| !verb.is_empty() && tool.description.starts_with(verb));
    match tool.filter(|_| request.results().is_empty()) {
        Some(tool) => Answer::call(&tool.name, json!({ "room": room })),
        None => Answer::text("Done."),
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "there is no {part:?} in:\n{text}");
}
