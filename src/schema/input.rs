//! Checks the text of an input as it is typed.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::explain::MAX_PROBLEMS;
use super::{Validator, pointer};
use crate::api::{CheckInput, InputCheck, MAX_INPUT_BYTES, Problem, SyntaxError};
use crate::json;
use crate::text::clip;

pub fn check_input(CheckInput { schema, text }: &CheckInput) -> InputCheck {
    let validator = Validator::new(schema);
    let mut check =
        InputCheck { schema_fault: validator.as_ref().err().map(ToString::to_string), ..Default::default() };
    let value = match parse(text) {
        Ok(value) => value,
        Err(syntax) => return InputCheck { syntax: Some(syntax), ..check },
    };
    check.warnings = loss_warnings(text);
    match validator.and_then(|validator| validator.check(&value)) {
        Ok(problems) => check.problems = problems,
        Err(fault) => check.schema_fault = Some(fault.to_string()),
    }
    if check.schema_fault.is_none() && schema.to_string().contains("\"format\"") {
        let strict = Validator::enforcing_formats(schema).and_then(|validator| validator.check(&value));
        let is_new = |strict: &Problem| check.problems.iter().all(|problem| problem.path != strict.path);
        check.warnings.extend(strict.unwrap_or_default().into_iter().filter(is_new));
    }
    check
}

fn parse(text: &str) -> Result<Value, SyntaxError> {
    let at_start = |message: String| SyntaxError { message, line: 1, column: 1 };
    if text.len() > MAX_INPUT_BYTES {
        return Err(at_start(format!("The input is over the limit of {} MiB.", MAX_INPUT_BYTES >> 20)));
    }
    match json::parse::<Value>(text) {
        Ok(value) if value.is_object() => Ok(value),
        Err(error) if !text.trim().is_empty() => {
            let (line, message) = (error.line().max(1), error.to_string());
            // The parser counts bytes, and an editor UTF-16 units.
            let before = text.lines().nth(line - 1).unwrap_or_default().char_indices();
            let column = before.take_while(|(at, _)| *at < error.column()).map(|(_, c)| c.len_utf16()).sum::<usize>();
            let cause = message.split(" at line ").next().unwrap_or_default();
            Err(SyntaxError { message: format!("Not valid JSON: {cause}."), line, column: column.max(1) })
        }
        _ => Err(at_start("The input must be a JSON object, such as {}.".into())),
    }
}

/// Warns of what the page would not receive as it was typed: repeated keys, and integers that JavaScript rounds.
fn loss_warnings(text: &str) -> Vec<Problem> {
    // The parser has rounded the longest integers already, so their digits come from the text.
    let long = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() > 15);
    let parsed = long.filter_map(|digits| Some((digits.parse::<f64>().ok()?, digits)));
    let rounded: HashMap<_, _> = parsed
        .filter(|(number, digits)| number.to_string() != *digits)
        .map(|(n, digits)| (n.to_bits(), digits))
        .collect();
    let Losses(losses) = json::parse(text).unwrap_or_default();
    let problems = losses.into_iter().filter_map(|(path, loss)| {
        let message = match loss {
            Loss::Repeated => "is given more than once, and only the last value is sent".into(),
            Loss::Large(number) => {
                let digits = clip(rounded.get(&number.abs().to_bits())?, 40);
                format!("is too large for JavaScript, which rounds {digits} to {}", number.abs())
            }
        };
        Some(Problem { path, message })
    });
    problems.collect()
}

enum Loss {
    Repeated,
    Large(f64),
}

/// The places where parsing a JSON text may lose something, each with its JSON Pointer.
#[derive(Default)]
struct Losses(Vec<(String, Loss)>);

impl Losses {
    fn add_under(&mut self, name: impl fmt::Display, Self(inner): Self) {
        let room = MAX_PROBLEMS - self.0.len();
        let moved = inner.into_iter().map(|(path, loss)| (pointer("", &name.to_string()) + &path, loss));
        self.0.extend(moved.take(room));
    }
}

impl<'de> Deserialize<'de> for Losses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Losses {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Self, E> {
        if number as f64 as i128 == i128::from(number) { Ok(self) } else { self.visit_f64(number as f64) }
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<Self, E> {
        if number as f64 as i128 == i128::from(number) { Ok(self) } else { self.visit_f64(number as f64) }
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(if number.abs() >= 2f64.powi(53) { Self(vec![(String::new(), Loss::Large(number))]) } else { self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        let mut index = 0;
        while let Some(inner) = items.next_element()? {
            self.add_under(index, inner);
            index += 1;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((name, inner)) = members.next_entry::<String, Self>()? {
            self.add_under(&name, inner);
            if let Some(name) = seen.replace(name) {
                self.add_under(name, Self(vec![(String::new(), Loss::Repeated)]));
            }
        }
        Ok(self)
    }
}
