//! Size limits for a schema. [`meter`] can interrupt only work that reads the value, which compiling a schema,
//! matching property names and following references do not.

use serde_json::Value;

use super::{Fault, meter};

const MAX_DEPTH: usize = 100;
const MAX_NAME_BYTES: usize = 256;
pub const NAME_PATTERN_BYTES: usize = 256 << 10;
const COMBINATORS: [&str; 12] = [
    "$ref",
    "$dynamicRef",
    "$recursiveRef",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
];

#[derive(Default)]
pub struct Complexity {
    depth: usize,
    values: usize,
    references: usize,
    combinators: usize,
    unevaluated: usize,
    dynamic_anchors: usize,
    name_patterns: usize,
}

impl Complexity {
    pub fn of(schema: &Value) -> Result<Self, Fault> {
        let mut complexity = Self::default();
        complexity.count(schema, 0).map_err(Fault::TooCostly)?;
        Ok(complexity)
    }

    /// Runs work on this schema within the meter's limits, on a larger stack if the schema can recurse deeply.
    pub fn run<T: Send>(&self, bytes: usize, work: impl FnOnce() -> T + Send) -> Result<T, Fault> {
        let is_shallow = self.depth * (1 + self.references) <= 32;
        if is_shallow { meter::within(bytes, work) } else { meter::within_large_stack(bytes, work) }
    }

    /// Whether checking a value fits an ordinary stack. It needs far less than compiling does.
    pub fn checks_on_any_stack(&self) -> bool {
        self.combinators + self.unevaluated <= 32
    }

    pub fn admit(&self, value: &Value) -> Result<(), Fault> {
        if self.name_patterns > 0 && has_long_name(value) {
            return Err(Fault::TooCostly("a property's name is too long to match against patterns".into()));
        }
        Ok(())
    }

    fn count(&mut self, value: &Value, depth: usize) -> Result<(), String> {
        self.values += 1;
        self.depth = self.depth.max(depth);
        for (keyword, content) in value.as_object().into_iter().flatten() {
            self.references += usize::from(matches!(keyword.as_str(), "$ref" | "$dynamicRef" | "$recursiveRef"));
            match (keyword.as_str(), content) {
                ("unevaluatedProperties" | "unevaluatedItems", _) => self.unevaluated += 1,
                ("$dynamicAnchor" | "$recursiveAnchor", _) => self.dynamic_anchors += 1,
                ("patternProperties", Value::Object(patterns)) if patterns.keys().any(|name| backtracks(name)) => {
                    return Err("a pattern in patternProperties has a lookaround or a backreference".into());
                }
                ("patternProperties", Value::Object(patterns)) => self.name_patterns += patterns.len(),
                (keyword, _) => self.combinators += usize::from(COMBINATORS.contains(&keyword)),
            }
        }
        let limits = [
            (depth, MAX_DEPTH, "levels"),
            (self.values, 100_000, "values"),
            (self.combinators, 2_000, "references and unions"),
            (self.unevaluated, 100, "unevaluatedProperties and unevaluatedItems"),
            (self.dynamic_anchors, 4, "dynamic anchors"),
            (self.name_patterns, 32, "patternProperties"),
        ];
        if let Some((_, limit, what)) = limits.iter().find(|(count, limit, _)| count > limit) {
            return Err(format!("it has more than {limit} {what}"));
        }
        children(value).try_for_each(|child| self.count(child, depth + 1))
    }
}

/// Whether a pattern needs backtracking. A lookahead at the very start does not count, as it runs only once.
fn backtracks(pattern: &str) -> bool {
    let rest = pattern.strip_prefix("^(?!").or(pattern.strip_prefix("^(?=")).unwrap_or(pattern);
    let refers = rest.split('\\').skip(1).any(|escaped| escaped.starts_with(|c| matches!(c, '1'..='9' | 'k')));
    refers || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| rest.contains(opening))
}

fn has_long_name(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.keys().any(|name| name.len() > MAX_NAME_BYTES))
        || children(value).any(has_long_name)
}

/// The length of the longest path in a value. Each error holds a copy of its path, so this bounds its size.
pub fn longest_path(value: &Value) -> usize {
    let names = value.as_object().into_iter().flat_map(|members| members.keys().map(String::len));
    let steps = names.chain(std::iter::repeat(1)).zip(children(value));
    steps.map(|(name, child)| 1 + name + longest_path(child)).max().unwrap_or(0)
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_object().into_iter().flat_map(|members| members.values()).chain(value.as_array().into_iter().flatten())
}
