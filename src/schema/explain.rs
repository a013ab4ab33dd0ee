//! Turns a validator's errors into messages that let a caller correct its input.
//! A message follows its path: "/age must be…".

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::pointer;
use crate::api::Problem;
use crate::text::clip;

pub const MAX_PROBLEMS: usize = 50;
const MAX_CHARS: usize = 500;

pub fn problems(errors: &[ValidationError]) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    // A message that lists the allowed values makes one about their type redundant.
    let lists = errors.iter().filter(|error| matches!(error.kind(), Kind::Enum { .. } | Kind::Constant { .. }));
    let listed: HashSet<_> = lists.map(|error| error.instance_path().as_str()).collect();
    let is_implied = |error: &ValidationError| {
        matches!(error.kind(), Kind::Type { .. }) && listed.contains(error.instance_path().as_str())
    };
    for problem in errors.iter().filter(|error| !is_implied(error)).flat_map(explain).take(MAX_PROBLEMS) {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    problems
}

/// The message for an error in a schema itself.
pub fn schema_error(error: &ValidationError) -> String {
    let Problem { path, message } = explain(error).swap_remove(0);
    match error.kind() {
        Kind::Custom { message, .. } => message.clone(),
        _ => format!("{} {message}", if path.is_empty() { "it" } else { &path }),
    }
}

fn explain(error: &ValidationError) -> Vec<Problem> {
    let path = error.instance_path().as_str();
    let at = |path: &str, message: &str| Problem {
        path: clip(path, MAX_CHARS).into(),
        message: clip(message, MAX_CHARS).into(),
    };
    let rule = match error.kind() {
        Kind::Required { property } => {
            return vec![at(&pointer(path, property.as_str().unwrap_or_default()), "is required, but is missing")];
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let names = unexpected.iter().take(MAX_PROBLEMS);
            return names.map(|name| at(&pointer(path, name), "is not a known property: leave it out")).collect();
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } if !context.is_empty() => {
            let meant: Vec<_> = context.iter().filter(|branch| !is_for_other_values(branch, path)).collect();
            let outright = context.iter().map(|branch| branch.iter().find_map(expectation_at));
            match (&meant[..], outright.collect::<Option<Vec<_>>>()) {
                ([branch], _) if !branch.is_empty() => return problems(branch),
                ([], Some(mut expected))
                    if expected.iter().all(|one| one.0.instance_path() == expected[0].0.instance_path()) =>
                {
                    expected.dedup_by(|a, b| a.1 == b.1);
                    let (first, words) = (expected[0].0, expected.iter().map(|one| one.1.as_str()));
                    let message =
                        format!("must be {}, but is {}", words.collect::<Vec<_>>().join(" or "), found(first));
                    return vec![at(first.instance_path().as_str(), &message)];
                }
                _ => {
                    let firsts =
                        context.iter().take(5).filter_map(|branch| explain(branch.first()?).into_iter().next());
                    let ways = firsts.map(|first| format!("{} {}", first.path, first.message).trim().to_owned());
                    format!("must fit one of its alternatives: {}", ways.collect::<Vec<_>>().join("; or "))
                }
            }
        }
        kind => match requirement(kind) {
            Some(requirement) => format!("{requirement}, but is {}", found(error)),
            None => rule(error),
        },
    };
    vec![at(path, &rule)]
}

/// Whether a union's branch asks for another type or another discriminator, so that the caller cannot have meant it.
fn is_for_other_values(branch: &[ValidationError], path: &str) -> bool {
    branch.iter().any(|error| {
        let below = error.instance_path().as_str().get(path.len()..).unwrap_or_default().matches('/').count();
        match error.kind() {
            Kind::Type { .. } => below == 0,
            Kind::Enum { options } => below == 0 || below == 1 && options.get(1).is_none(),
            Kind::Constant { .. } => below <= 1,
            _ => false,
        }
    })
}

fn expectation_at<'a>(error: &'a ValidationError<'a>) -> Option<(&'a ValidationError<'a>, String)> {
    Some((error, expectation(error.kind())?))
}

fn expectation(kind: &Kind) -> Option<String> {
    let a = |name: String| match name.as_str() {
        "null" => name,
        "array" | "integer" | "object" => format!("an {name}"),
        _ => format!("a {name}"),
    };
    Some(match kind {
        Kind::Type { kind: TypeKind::Single(kind) } => a(kind.to_string()),
        Kind::Type { kind: TypeKind::Multiple(kinds) } => {
            kinds.iter().map(|kind| a(kind.to_string())).collect::<Vec<_>>().join(" or ")
        }
        Kind::Constant { expected_value } => clip(&expected_value.to_string(), 100).into_owned(),
        Kind::Enum { options } => {
            let options = options.as_array()?.iter().take(100).map(Value::to_string);
            format!("one of {}", clip(&options.collect::<Vec<_>>().join(", "), 400))
        }
        _ => return None,
    })
}

/// The wording of the constraints whose message also quotes the value.
fn requirement(kind: &Kind) -> Option<String> {
    Some(match kind {
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be above {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be below {limit}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Kind::Format { format } => format!("should have the format {format}"),
        Kind::Custom { message, .. } => message.clone(),
        kind => format!("must be {}", expectation(kind)?),
    })
}

fn rule(error: &ValidationError) -> String {
    match error.kind() {
        Kind::MinLength { limit } => format!("must have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("must have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("must have {limit} or more items"),
        Kind::MaxItems { limit } => format!("must have {limit} or fewer items"),
        Kind::AdditionalItems { limit } => format!("must have {limit} or fewer items"),
        Kind::MinProperties { limit } => format!("must have {limit} or more properties"),
        Kind::MaxProperties { limit } => format!("must have {limit} or fewer properties"),
        Kind::UniqueItems => "must not hold the same item twice".into(),
        Kind::FalseSchema => "is not allowed: leave it out".into(),
        Kind::Not { schema } => format!("must not match {schema}"),
        Kind::OneOfMultipleValid { .. } => "must fit exactly one of its alternatives, but fits several".into(),
        Kind::PropertyNames { error } => format!("has a property whose name {}", explain(error)[0].message),
        _ => format!("breaks the schema: {}", error.masked_with("it")),
    }
}

fn found(error: &ValidationError) -> String {
    match error.instance().as_ref() {
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        scalar => clip(&scalar.to_string(), 80).into_owned(),
    }
}
