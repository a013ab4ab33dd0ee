use jsonschema::error::ValidationErrorKind;
use jsonschema::json::Node;
use jsonschema::{Draft, Keyword, PatternOptions, ValidationError};
use serde_json::Value;

use super::metered::{Metered, Read};
use super::pattern::{MAX_BACKTRACKED_BYTES, MAX_BACKTRACKER_BYTES, MAX_BACKTRACKS};
use super::{Fault, Pattern, clip, explain, meter};
use crate::api::Problem;
use crate::json;

// The meter does not see a schema being compiled, nor steps that leave the value unread, so these bound them.
const MAX_DEPTH: usize = 100;
const MAX_VALUES: usize = 100_000;
const MAX_COMBINATORS: usize = 2_000;
const MAX_NAME_PATTERNS: usize = 32;
const COMBINATORS: [&str; 11] = [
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
];

/// A compiled schema. No schema and no value can make it slow, or overflow the stack.
pub struct Validator {
    compiled: Option<jsonschema::Validator<Metered>>,
    matches_names: bool,
}

impl Validator {
    /// A null schema accepts anything. As JSON Schema says, `format` describes a value and does not constrain it.
    pub fn new(schema: &Value) -> Result<Self, Fault> {
        Self::compile(schema, false)
    }

    pub(super) fn enforcing_formats(schema: &Value) -> Result<Self, Fault> {
        Self::compile(schema, true)
    }

    fn compile(schema: &Value, formats: bool) -> Result<Self, Fault> {
        if schema.is_null() {
            return Ok(Self { compiled: None, matches_names: false });
        }
        let mut census = Census::default();
        census.count(schema, 0)?;
        let compiled = meter::within(json::size(schema), || {
            // A schema that names no draft often has the tuples or the exclusive bounds of an older one.
            let named = Some(Draft::Draft202012.detect(schema)).filter(|draft| *draft != Draft::Unknown);
            let build = |draft| build(schema, draft, formats);
            build(named.unwrap_or(Draft::Draft202012))
                .or_else(|fault| build(Draft::Draft7).or_else(|_| build(Draft::Draft4)).or(Err(fault)))
        })??;
        Ok(Self { compiled: Some(compiled), matches_names: census.name_patterns > 0 })
    }

    /// Each way in which the value breaks the schema, up to a limit.
    pub fn check(&self, value: &Value) -> Result<Vec<Problem>, Fault> {
        let Some(compiled) = &self.compiled else { return Ok(Vec::new()) };
        if self.matches_names && has_long_name(value) {
            return Err(Fault::TooCostly("a property's name is too long to match against patterns".into()));
        }
        let (bytes, value) = (json::size(value), Read(value));
        if meter::within(bytes, || compiled.is_valid(value))? {
            return Ok(Vec::new());
        }
        // Listing every error costs more than finding that there is one.
        let all = meter::within(bytes, || explain::problems(&compiled.iter_errors(value).collect::<Vec<_>>()));
        let first = |_| meter::within(bytes, || explain::problems(compiled.validate(value).err().as_slice()));
        let unexplained = |_| Ok(vec![Problem { path: String::new(), message: "does not match the schema".into() }]);
        all.or_else(first).or_else(unexplained)
    }
}

fn build(schema: &Value, draft: Draft, formats: bool) -> Result<jsonschema::Validator<Metered>, Fault> {
    let name_patterns = PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS).size_limit(MAX_BACKTRACKER_BYTES);
    let options = jsonschema::options_for::<Metered>()
        .offline()
        .with_draft(draft)
        .should_validate_formats(formats)
        .with_format("regex", |text| Pattern::new(text).is_ok())
        .with_pattern_options(name_patterns)
        .with_keyword("pattern", |_, source, _| {
            let source = source.as_str().ok_or_else(|| ValidationError::schema("must be a string"))?;
            let pattern = Pattern::new(source).map_err(ValidationError::schema)?;
            meter::spend_much();
            Ok(Box::new(PatternKeyword { pattern, source: clip(source, 200) }))
        });
    options.build(schema).map_err(|error| {
        Fault::Invalid(match error.kind() {
            ValidationErrorKind::Referencing(cause) => {
                format!("a $ref must point into the schema, as nothing is fetched ({})", clip(&cause.to_string(), 200))
            }
            _ => explain::schema_error(&error),
        })
    })
}

struct PatternKeyword {
    pattern: Pattern,
    source: String,
}

impl<'a> Keyword<'a, Metered> for PatternKeyword {
    fn is_valid(&self, value: Read<'a>) -> bool {
        let costly = || meter::give_up(&format!("the pattern /{}/ backtracks too much on this value", self.source));
        value.as_string().is_none_or(|text| self.pattern.matches(&text).unwrap_or_else(costly))
    }

    fn validate(&self, value: Read<'a>) -> Result<(), ValidationError<'a>> {
        match self.is_valid(value) {
            true => Ok(()),
            false => Err(ValidationError::custom(format!("must match the pattern /{}/", self.source))),
        }
    }
}

#[derive(Default)]
struct Census {
    values: usize,
    combinators: usize,
    name_patterns: usize,
}

impl Census {
    fn count(&mut self, value: &Value, depth: usize) -> Result<(), Fault> {
        self.values += 1;
        if let Value::Object(members) = value {
            self.combinators += members.keys().filter(|name| COMBINATORS.contains(&name.as_str())).count();
            self.name_patterns += value["patternProperties"].as_object().map_or(0, |patterns| patterns.len());
        }
        let limits = [
            (depth, MAX_DEPTH, "levels"),
            (self.values, MAX_VALUES, "values"),
            (self.combinators, MAX_COMBINATORS, "references and unions"),
            (self.name_patterns, MAX_NAME_PATTERNS, "patternProperties"),
        ];
        if let Some((_, limit, what)) = limits.iter().find(|(count, limit, _)| count > limit) {
            return Err(Fault::TooCostly(format!("it has more than {limit} {what}")));
        }
        match value {
            Value::Object(members) => members.values().try_for_each(|member| self.count(member, depth + 1)),
            Value::Array(items) => items.iter().try_for_each(|item| self.count(item, depth + 1)),
            _ => Ok(()),
        }
    }
}

fn has_long_name(value: &Value) -> bool {
    match value {
        Value::Object(members) => {
            members.iter().any(|(name, member)| name.len() > MAX_BACKTRACKED_BYTES / 8 || has_long_name(member))
        }
        Value::Array(items) => items.iter().any(has_long_name),
        _ => false,
    }
}
