use jsonschema::error::ValidationErrorKind;
use jsonschema::json::Node;
use jsonschema::{Draft, Keyword, PatternOptions, ValidationError};
use serde_json::Value;

use super::complexity::{Complexity, NAME_PATTERN_BYTES, longest_path};
use super::metered::{Metered, Read};
use super::{Fault, Pattern, explain, meter};
use crate::api::Problem;
use crate::json;
use crate::text::clip;

const MAX_PATH_BYTES: usize = 4 << 10;

/// A compiled schema. No schema and no value can make it slow, or overflow the stack.
pub struct Validator {
    compiled: Option<jsonschema::Validator<Metered>>,
    complexity: Complexity,
}

impl Validator {
    /// A null schema accepts anything. As JSON Schema says, `format` describes a value and does not constrain it.
    pub fn new(schema: &Value) -> Result<Self, Fault> {
        Self::compile(schema, false)
    }

    pub(crate) fn enforcing_formats(schema: &Value) -> Result<Self, Fault> {
        Self::compile(schema, true)
    }

    fn compile(schema: &Value, formats: bool) -> Result<Self, Fault> {
        if schema.is_null() {
            return Ok(Self { compiled: None, complexity: Complexity::default() });
        }
        let complexity = Complexity::of(schema)?;
        let compiled = complexity.run(json::size(schema), || {
            // A schema that names no draft often has the tuples or the exclusive bounds of an older one.
            let named = Some(Draft::Draft202012.detect(schema)).filter(|draft| *draft != Draft::Unknown);
            let build = |draft| build(schema, draft, formats);
            build(named.unwrap_or(Draft::Draft202012))
                .or_else(|fault| build(Draft::Draft7).or_else(|_| build(Draft::Draft4)).or(Err(fault)))
        })??;
        Ok(Self { compiled: Some(compiled), complexity })
    }

    /// Each way in which the value breaks the schema, up to a limit.
    pub fn check(&self, value: &Value) -> Result<Vec<Problem>, Fault> {
        let Some(compiled) = &self.compiled else { return Ok(Vec::new()) };
        self.complexity.admit(value)?;
        if !self.complexity.checks_on_any_stack() {
            return self.complexity.run(json::size(value), || Self::problems(compiled, value))?;
        }
        Self::problems(compiled, value)
    }

    /// As [`Self::check`], but None if that would take more than a moment.
    pub fn check_briefly(&self, value: &Value) -> Option<Result<Vec<Problem>, Fault>> {
        self.complexity.checks_on_any_stack().then(|| meter::briefly(|| self.check(value)))?
    }

    fn problems(compiled: &jsonschema::Validator<Metered>, value: &Value) -> Result<Vec<Problem>, Fault> {
        let (bytes, value) = (json::size(value), Read(value));
        if meter::within(bytes, || compiled.is_valid(value))? {
            return Ok(Vec::new());
        }
        let unexplained = || vec![Problem { path: String::new(), message: "does not match the schema".into() }];
        if longest_path(value.0) > MAX_PATH_BYTES {
            return Ok(unexplained());
        }
        // Listing every error costs more than finding that there is one.
        let all = meter::within(bytes, || explain::problems(&compiled.iter_errors(value).collect::<Vec<_>>()));
        let first = |_| meter::within(bytes, || explain::problems(compiled.validate(value).err().as_slice()));
        Ok(all.or_else(first).ok().filter(|problems| !problems.is_empty()).unwrap_or_else(unexplained))
    }
}

fn build(schema: &Value, draft: Draft, formats: bool) -> Result<jsonschema::Validator<Metered>, Fault> {
    let name_patterns = PatternOptions::fancy_regex().backtrack_limit(1_000).size_limit(NAME_PATTERN_BYTES);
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
            Ok(Box::new(PatternKeyword { pattern, source: clip(source, 200).into() }))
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
        let costly = || meter::give_up(&format!("the text is too long for the pattern /{}/", self.source));
        value.as_string().is_none_or(|text| self.pattern.matches(&text).unwrap_or_else(costly))
    }

    fn validate(&self, value: Read<'a>) -> Result<(), ValidationError<'a>> {
        match self.is_valid(value) {
            true => Ok(()),
            false => Err(ValidationError::custom(format!("must match the pattern /{}/", self.source))),
        }
    }
}
