//! A case's `messages`: the conversation that the model continues. None of it is run or scored.

use serde_json::{Value, json};

use crate::api::{Message, ToolCall};
use crate::text::clip;

#[derive(Default)]
pub struct History {
    /// The texts whose role is `system`.
    pub instructions: Vec<String>,
    pub messages: Vec<Message>,
}

impl History {
    /// The reason of a refusal continues a sentence.
    pub fn read(written: &Value) -> Result<Self, String> {
        let list = match written {
            Value::Null => &[][..],
            Value::Array(list) => list,
            _ => return Err(format!("messages must be an array, such as [{EXAMPLE}]")),
        };
        let (mut history, mut unanswered) = (Self::default(), Vec::new());
        for (at, entry) in list.iter().enumerate() {
            history.add(entry, at, &mut unanswered).map_err(|reason| format!("message {} {reason}", at + 1))?;
        }
        Ok(history)
    }

    /// The user's last message.
    pub fn prompt(&self) -> Option<&str> {
        self.messages.iter().rev().find_map(|message| match message {
            Message::User { text } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Gives the tools of earlier calls the names that the model knows them by.
    pub fn rename(&mut self, offered: impl Fn(&str) -> String) {
        for message in &mut self.messages {
            match message {
                Message::Assistant { calls, .. } => calls.iter_mut().for_each(|call| call.name = offered(&call.name)),
                Message::Tool { name, .. } => *name = offered(name),
                Message::User { .. } => {}
            }
        }
    }

    fn add(&mut self, entry: &Value, at: usize, unanswered: &mut Vec<ToolCall>) -> Result<(), String> {
        let text = |key: &str| entry[key].as_str().ok_or_else(|| format!("needs a text as its \"{key}\""));
        if !entry.is_object() {
            return Err(format!("must be an object, such as {EXAMPLE}"));
        }
        match entry.get("type").map_or(Ok("message"), |_| text("type"))? {
            "message" => match text("role")? {
                "user" => self.messages.push(Message::user(text("content")?)),
                "model" | "assistant" => self.messages.push(Message::assistant(text("content")?, Vec::new())),
                "system" => self.instructions.push(text("content")?.into()),
                other => return Err(format!("has the role \"{}\". Write user, model or system", clip(other, 100))),
            },
            "functioncall" => {
                let arguments = entry.get("arguments").filter(|it| !it.is_null()).cloned().unwrap_or(json!({}));
                if !arguments.is_object() {
                    return Err("needs an object as its \"arguments\"".into());
                }
                let call = ToolCall::new(format!("past{at:05}"), text("name")?, arguments);
                unanswered.push(call.clone());
                // Calls in a row are one reply, as their results must follow the reply that made them.
                match self.messages.last_mut() {
                    Some(Message::Assistant { calls, .. }) => calls.push(call),
                    _ => self.messages.push(Message::assistant("", vec![call])),
                }
            }
            "functionresponse" => {
                let name = text("name")?;
                let call = unanswered.iter().position(|call| call.name == name);
                let call = call.ok_or_else(|| format!("answers no functioncall of {} before it", clip(name, 100)))?;
                let result = entry["response"].get("result").filter(|it| !it.is_null()).unwrap_or(&entry["response"]);
                let result = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
                self.messages.push(Message::result(&unanswered.remove(call), result));
            }
            other => {
                let types = "message, functioncall or functionresponse";
                return Err(format!("has the type \"{}\". Write {types}", clip(other, 100)));
            }
        }
        Ok(())
    }
}

const EXAMPLE: &str = r#"{"role": "user", "type": "message", "content": "Find a mug"}"#;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn entry() -> impl Strategy<Value = Value> {
        let value = prop_oneof![
            "message|functioncall|functionresponse|user|model|system|a".prop_map(Value::from),
            Just(json!({"result": 1})),
            Just(Value::Null),
        ];
        let odd = prop::collection::vec(("type|role|content|name|arguments|response", value), 0..6);
        let sound =
            ("functioncall|functionresponse", "a|b").prop_map(|(kind, name)| json!({"type": kind, "name": name}));
        prop_oneof![1 => odd.prop_map(Value::from_iter), 4 => sound]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_result_answers_one_earlier_call_or_the_message_is_named(entries in prop::collection::vec(entry(), 0..5)) {
            let mut open = Vec::new();
            let history = History::read(&entries.into());
            prop_assert!(history.as_ref().err().is_none_or(|reason| reason.starts_with("message ")));
            for message in history.unwrap_or_default().messages {
                match message {
                    Message::Assistant { calls, .. } => open.extend(calls.into_iter().map(|it| (it.id, it.name))),
                    Message::Tool { call_id, name, .. } => {
                        let call = open.iter().position(|call| *call == (call_id.clone(), name.clone()));
                        open.remove(call.unwrap());
                    }
                    Message::User { .. } => {}
                }
            }
        }
    }
}
