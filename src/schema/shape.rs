use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::meter;

const MAX_PARTS: usize = 64;

/// What a schema asks of one value, with its local `$ref`s followed and its `allOf`s merged.
#[derive(Clone)]
pub struct Shape<'a> {
    root: &'a Value,
    /// The schemas that the value must all satisfy.
    parts: Vec<&'a Value>,
    /// The `anyOf`s and `oneOf`s of which no branch has been chosen.
    unions: Vec<&'a [Value]>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Bound {
    pub limit: f64,
    pub exclusive: bool,
}

impl<'a> Shape<'a> {
    pub fn of(root: &'a Value) -> Self {
        Self { root, parts: Vec::new(), unions: Vec::new() }.and(root)
    }

    /// The shape of other parts of the same schema.
    pub fn inner(&self, parts: impl IntoIterator<Item = &'a Value>) -> Self {
        parts.into_iter().fold(Self { root: self.root, parts: Vec::new(), unions: Vec::new() }, Self::and)
    }

    pub fn and(mut self, part: &'a Value) -> Self {
        meter::spend(4);
        if self.parts.len() == MAX_PARTS || self.parts.iter().any(|known| std::ptr::eq(*known, part)) {
            return self;
        }
        self.parts.push(part);
        let unions = ["anyOf", "oneOf"].into_iter().filter_map(|name| part[name].as_array());
        self.unions.extend(unions.map(Vec::as_slice).filter(|branches| !branches.is_empty()));
        let target = part["$ref"].as_str().and_then(|reference| {
            let fragment = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
            self.root.pointer(&fragment.decode_utf8_lossy())
        });
        target.into_iter().chain(part["allOf"].as_array().into_iter().flatten()).fold(self, Self::and)
    }

    /// Tells this shape from others of the same schema, so that a walk can detect recursion.
    pub fn identity(&self) -> Vec<usize> {
        let only_refers = |part: &Value| part.as_object().is_some_and(|part| part.keys().eq(["$ref"]));
        self.parts.iter().filter(|part| !only_refers(part)).map(|part| std::ptr::from_ref(*part).addr()).collect()
    }

    pub fn is_defined(&self) -> bool {
        !self.parts.is_empty()
    }

    /// One shape for each branch of the next union; none if there is no union left.
    pub fn branches(&self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let mut rest = self.clone();
        rest.unions.pop().unwrap_or_default().iter().map(move |branch| rest.clone().and(branch))
    }

    /// One shape for each way to choose a branch of every union, in order, without those that allow nothing.
    pub fn leaves(&self) -> impl Iterator<Item = Self> + use<'a> {
        let mut pending = vec![self.clone()];
        std::iter::from_fn(move || {
            loop {
                let shape = pending.pop()?;
                match Vec::from_iter(shape.branches()) {
                    _ if shape.allows_nothing() => {}
                    branches if branches.is_empty() => return Some(shape),
                    branches => pending.extend(branches.into_iter().rev()),
                }
            }
        })
    }

    pub fn parts(&self) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().copied()
    }

    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.all(keyword).next()
    }

    pub fn allows_nothing(&self) -> bool {
        self.parts.contains(&&Value::Bool(false))
    }

    /// None if no `type` is given. Where `number` is allowed, `integer` is listed after it.
    pub fn types(&self) -> Option<Vec<&'a str>> {
        let lists = self.all("type").map(|given| {
            let names =
                given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice).iter().filter_map(Value::as_str);
            let names = names.flat_map(|name| [name, if name == "number" { "integer" } else { name }]);
            names.collect::<IndexSet<_>>()
        });
        lists.reduce(|all, next| &all & &next).map(Vec::from_iter)
    }

    /// The values listed by `const` or `enum`.
    pub fn choices(&self) -> Option<&'a [Value]> {
        let lists = self.all("enum").filter_map(Value::as_array).map(Vec::as_slice);
        self.all("const").map(std::slice::from_ref).chain(lists).min_by_key(|list| list.len())
    }

    pub fn properties(&self) -> IndexMap<&'a str, Self> {
        let names = self.all("properties").filter_map(Value::as_object).flat_map(|properties| properties.keys());
        names.map(|name| (name.as_str(), self.property(name))).collect()
    }

    pub fn property(&self, name: &str) -> Self {
        self.inner(self.all("properties").filter_map(|properties| properties.get(name)))
    }

    /// The shape of properties that are not listed.
    pub fn other_properties(&self) -> Self {
        self.inner(self.all("additionalProperties"))
    }

    pub fn required(&self) -> IndexSet<&'a str> {
        self.all("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect()
    }

    /// How many leading items have a schema of their own.
    pub fn tuple_length(&self) -> usize {
        self.all("prefixItems").chain(self.all("items")).filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0)
    }

    pub fn item(&self, index: usize) -> Self {
        self.inner(self.parts.iter().filter_map(|part| match part.get("items") {
            Some(Value::Array(tuple)) => tuple.get(index).or(part.get("additionalItems")),
            rest => part["prefixItems"].get(index).or(rest),
        }))
    }

    /// The tightest of a keyword such as `minLength`.
    pub fn at_least(&self, keyword: &str) -> usize {
        self.counts(keyword).max().unwrap_or(0)
    }

    pub fn at_most(&self, keyword: &str) -> usize {
        self.counts(keyword).min().unwrap_or(usize::MAX)
    }

    /// A count may be written as a float, such as `10.0`.
    fn counts(&self, keyword: &str) -> impl Iterator<Item = usize> {
        self.all(keyword).filter_map(Value::as_f64).filter(|count| *count >= 0.0).map(|count| count as usize)
    }

    pub fn minimum(&self) -> Option<Bound> {
        self.bound("minimum", "exclusiveMinimum", 1.0)
    }

    pub fn maximum(&self) -> Option<Bound> {
        self.bound("maximum", "exclusiveMaximum", -1.0)
    }

    fn bound(&self, inclusive: &str, exclusive: &str, inward: f64) -> Option<Bound> {
        let bounds = self.parts.iter().flat_map(|part| {
            // In draft 4 the exclusive keyword is a flag.
            [(part[inclusive].as_f64(), part[exclusive] == true), (part[exclusive].as_f64(), true)]
        });
        let bounds = bounds.filter_map(|(limit, exclusive)| Some(Bound { limit: limit?, exclusive }));
        bounds.max_by(|a, b| (a.limit * inward).total_cmp(&(b.limit * inward)).then(a.exclusive.cmp(&b.exclusive)))
    }
}
