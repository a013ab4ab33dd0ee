//! Wraps a JSON value so that each read by the validator checks the limits of [`super::meter`].

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, SerdeJson, cmp, unique};
use serde_json::{Map, Number, Value};

use super::meter::{spend, spend_much, spend_on_error};
use crate::text::clip;

pub struct Metered;

#[derive(Clone, Copy)]
pub struct Read<'a>(pub &'a Value);

impl Json for Metered {
    type Node<'a> = Read<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(Read<'_>) -> T) -> T {
        visit(Read(&string.into()))
    }
}

impl<'a> Read<'a> {
    fn get(&self) -> &'a Value {
        spend(1);
        self.0
    }
}

impl<'a> Node<'a, Metered> for Read<'a> {
    type Object = Members<'a>;
    type Array = Items<'a>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Members<'a>> {
        self.get().as_object().map(Members)
    }

    fn as_array(&self) -> Option<Items<'a>> {
        self.get().as_array().map(|items| Items(items))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.get().as_str().inspect(|text| spend(text.len() / 16)).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<&'a Number> {
        self.get().as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.get().as_bool()
    }

    fn is_null(&self) -> bool {
        self.get().is_null()
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.get())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        spend(if expected.is_array() || expected.is_object() { 64 } else { 1 });
        cmp::equal(self.0, expected)
    }

    /// The validator calls this only to copy the value into an error, so it returns a short stand-in.
    fn to_value(&self) -> Cow<'a, Value> {
        spend_on_error();
        Cow::Owned(match self.0 {
            Value::String(text) => clip(text, 60).into(),
            Value::Array(_) => Vec::<Value>::new().into(),
            Value::Object(_) => Map::new().into(),
            scalar => scalar.clone(),
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Node::<SerdeJson>::identity(&self.get())
    }
}

pub struct Members<'a>(&'a Map<String, Value>);

impl<'a> Object<'a, Metered> for Members<'a> {
    type Node = Read<'a>;
    type MemberName = &'a str;
    type MembersIter = std::iter::Map<serde_json::map::Iter<'a>, fn((&'a String, &'a Value)) -> (&'a str, Read<'a>)>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<Read<'a>> {
        spend(1);
        self.0.get(key).map(Read)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(name, value)| {
            spend(1 + name.len() / 16);
            (name, Read(value))
        })
    }
}

pub struct Items<'a>(&'a [Value]);

impl<'a> Array<'a, Metered> for Items<'a> {
    type Node = Read<'a>;
    type ElementsIter = std::iter::Map<std::slice::Iter<'a, Value>, fn(&'a Value) -> Read<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(|item| {
            spend(1);
            Read(item)
        })
    }

    fn is_unique(&self) -> bool {
        spend_much();
        unique::is_unique(self.0)
    }
}
