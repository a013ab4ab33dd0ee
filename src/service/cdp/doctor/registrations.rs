//! Why the browser did not take a tool that the page offered.

use indexmap::IndexMap;

use super::{error, warning};
use crate::api::{Cause, CauseKind, Severity, ToolKind};
use crate::service::cdp::model::Document;
use crate::service::cdp::probe::FormIssue;
use crate::text::clip;

const NAME_FIX: &str = "Use 1 to 128 letters, digits, \"_\", \"-\" or \".\" as the name.";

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
    rejections.chain(document.form_issues.iter().map(faulty_form)).chain(misnamed_forms(document))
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

fn faulty_form(FormIssue { issue, tool, form, field }: &FormIssue) -> Cause {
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
        "ParameterMissingTitleAndDescription" => (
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
