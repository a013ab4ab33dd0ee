//! Why the browser did not take a tool that the page offered.

use indexmap::{IndexMap, IndexSet};

use super::{error, warning};
use crate::api::{Cause, CauseKind, Severity, ToolKind};
use crate::service::cdp::model::Document;
use crate::service::cdp::probe::FormIssue;
use crate::text::clip;

const NAME_FIX: &str = "Use 1 to 128 letters, digits, \"_\", \"-\" or \".\" as the name.";
const UNDESCRIBED_FIELD: &str = "ParameterMissingTitleAndDescription";

pub fn causes(document: &Document) -> impl Iterator<Item = Cause> {
    let rejections = document.rejections.iter().map(|rejection| Cause {
        tool: Some(rejection.tool.clone()),
        source: rejection.source.clone(),
        ..error(
            CauseKind::RejectedRegistration,
            format!("registerTool rejected \"{}\": {}", rejection.tool, rejection.error),
            fix_for_rejection(&rejection.error),
        )
    });
    let form_issues = document.form_issues.iter().filter(|issue| !is_described_now(document, issue)).map(faulty_form);
    let forms = form_issues.chain(misnamed_forms(document)).chain(controlled_fields(document));
    rejections.chain(forms).chain(misplaced_schemas(document))
}

/// The browser does not withdraw an issue when a hot reload fixes it.
fn is_described_now(document: &Document, FormIssue { issue, tool, field, .. }: &FormIssue) -> bool {
    let tool = tool.as_ref().and_then(|name| document.tools.get(name)).filter(|_| issue == UNDESCRIBED_FIELD);
    tool.zip(field.as_ref()).is_some_and(|(tool, field)| {
        tool.compiled.definition.input_schema["properties"][field]["description"].is_string()
    })
}

fn controlled_fields(document: &Document) -> impl Iterator<Item = Cause> {
    let fields: IndexSet<_> = document.survey.iter().flat_map(|survey| &survey.controlled_fields).collect();
    fields.into_iter().take(100).map(|(form, field)| {
        let (form, field) = (clip(form, 200), clip(field, 200));
        let message = format!(
            "React controls the field {field} of the form \"{form}\", so an agent's choice never reaches its state."
        );
        let fix = "Use defaultChecked in place of checked, and read the field from FormData on submit.";
        Cause { tool: Some(form.into()), ..warning(CauseKind::ControlledField, message, fix) }
    })
}

fn misplaced_schemas(document: &Document) -> impl Iterator<Item = Cause> {
    document.tools.iter().filter_map(|(name, tool)| {
        let key = clip(document.details_of(tool)?.schema_key.as_ref()?, 100);
        let message =
            format!("\"{name}\" has its schema under {key}, which the browser ignores, so agents see no parameters.");
        Some(Cause {
            tool: Some(name.clone()),
            ..error(CauseKind::MisplacedSchema, message, "Rename the key to inputSchema.")
        })
    })
}

/// A script that throws registers none of the tools after that line.
pub fn script_errors(document: &Document) -> impl Iterator<Item = Cause> {
    let is_rejection = |text: &str| document.rejections.iter().any(|rejection| text.contains(&rejection.error));
    document.errors.iter().filter(move |it| !is_rejection(&it.text)).map(|it| {
        let fix = match it.id {
            Some(_) if !it.text.contains("dynamically imported module") => {
                "Fix the error. A tool that the script registers after that line is missing."
            }
            _ => "Check the script's address, and see the dev server's own output for a build error.",
        };
        let cause = if document.tools.is_empty() { error } else { warning };
        Cause {
            source: it.source.clone(),
            ..cause(CauseKind::ScriptError, format!("A script failed: {}", it.text), fix)
        }
    })
}

/// The browser raises no issue for these.
fn misnamed_forms(document: &Document) -> impl Iterator<Item = Cause> {
    let mut counts = IndexMap::<&str, usize>::new();
    for name in document.survey.iter().flat_map(|survey| &survey.form_names).flatten() {
        *counts.entry(name).or_default() += 1;
    }
    let causes = counts.into_iter().filter_map(|(name, count)| {
        let is_legal = (1..=128).contains(&name.len())
            && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-.".contains(&it));
        let is_scripts = document.tools.get(name).is_some_and(|it| it.compiled.definition.kind == ToolKind::Script);
        let (short, rename) = (clip(name, 200), "Give each tool its own name.");
        let (message, fix) = match count {
            _ if !is_legal => (format!("The form \"{short}\" has an illegal toolname, so it is not a tool."), NAME_FIX),
            _ if is_scripts => (
                format!(
                    "The form \"{short}\" has a duplicate name: a script's tool has it, so the form is not a tool."
                ),
                rename,
            ),
            2.. => {
                (format!("{count} forms have the duplicate name \"{short}\", so only one of them is a tool."), rename)
            }
            _ => return None,
        };
        Some(Cause { tool: Some(short.into()), ..error(CauseKind::FaultyForm, message, fix) })
    });
    causes.take(100)
}

fn fix_for_rejection(error: &str) -> &'static str {
    let error = error.to_lowercase();
    let fixes = [
        (
            "duplicate",
            "Give each tool its own name, or abort the first registration's signal before registering again.",
        ),
        ("already", "Give each tool its own name, or abort the first registration's signal before registering again."),
        ("notallowed", "Allow \"tools\" in this frame's permissions policy."),
        ("description", "Give the tool a description that is not empty."),
        ("tool name", NAME_FIX),
        ("execute", "Give the tool an execute function."),
        ("schema", "Make inputSchema a plain object that JSON.stringify accepts."),
    ];
    let known = fixes.into_iter().find(|(sign, _)| error.contains(sign));
    known.map_or("Correct what the error names, in the registerTool call at this line.", |(_, fix)| fix)
}

fn faulty_form(FormIssue { issue, tool, form, field, grouped }: &FormIssue) -> Cause {
    let form = tool.as_ref().or(form.as_ref()).map_or("A form".into(), |name| format!("The form \"{name}\""));
    let field = field.as_deref().unwrap_or_default();
    let (severity, fault, fix) = match issue.as_str() {
        "MissingToolName" => {
            (Severity::Error, "has no toolname, so it is not a tool".into(), "Add a toolname attribute.")
        }
        "MissingToolDescription" => {
            (Severity::Error, "has no tooldescription, so it is not a tool".into(), "Add a tooldescription attribute.")
        }
        "RequiredParameterMissingName" => (
            Severity::Error,
            format!("has a required field with no name, which an agent cannot fill: {field}"),
            "Give the field a name attribute.",
        ),
        "ParameterMissingName" => (
            Severity::Warning,
            format!("has a field with no name, which an agent cannot fill: {field}"),
            "Give the field a name attribute.",
        ),
        UNDESCRIBED_FIELD if *grouped => (
            Severity::Warning,
            format!("does not describe its field {field}"),
            "Put the group in a <fieldset> of its own, and give the fieldset a toolparamdescription attribute.",
        ),
        UNDESCRIBED_FIELD => (
            Severity::Warning,
            format!("does not describe its field {field}"),
            "Give the field a toolparamdescription attribute, or a <label>.",
        ),
        other => {
            (Severity::Warning, format!("has the issue {other}"), "See the Issues panel of the browser's DevTools.")
        }
    };
    Cause { severity, tool: tool.clone(), ..error(CauseKind::FaultyForm, format!("{form} {fault}."), fix) }
}
