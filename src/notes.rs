//! A call's outcome in words, for the terminal, the window and reports alike.

use crate::api::{AfterCancel, Call, CallStatus, Cut, CutReason, Decision, Note, Severity, Verdict};
use crate::json::name_of;
use crate::report::text::duration;

pub const INFERRED: &str = "The outcome is inferred: the call was never answered, but its page navigated as if it had \
    succeeded.";
pub const NEXT_PAGE_DATA: &str = "The result is the next page's structured data, not a value from the tool.";

pub fn status(status: CallStatus, inferred: bool) -> String {
    name_of(status) + if inferred { " (inferred)" } else { "" }
}

pub fn result_heading(call: &Call) -> &'static str {
    match call {
        Call { next_page_data: true, .. } => "The next page's structured data",
        Call { after_cancel: Some(_), .. } => "Late result",
        _ => "Result",
    }
}

/// What there is to know beside the status, the error and the result.
pub fn on_outcome(call: &Call) -> Vec<Note> {
    let (plain, info, warning) = (None, Some(Severity::Info), Some(Severity::Warning));
    let navigation = match call {
        Call { inferred: true, .. } => (warning, Some(INFERRED.into())),
        Call { next_page_data: true, .. } => (info, Some(format!("The page navigated. {NEXT_PAGE_DATA}"))),
        _ => (info, call.navigated.then(|| "The page navigated.".into())),
    };
    let form = if call.status.is_settled() { "Nobody had submitted the form." } else { "The form waits for a person." };
    let notes = [
        (if call.is_edited() || call.is_made_up() { warning } else { plain }, call.decision.as_ref().map(decision)),
        (
            if call.after_cancel == Some(AfterCancel::NeverStarted) { plain } else { warning },
            call.after_cancel.map(|after| after_cancel(after).into()),
        ),
        navigation,
        (plain, call.awaits_person.then(|| form.into())),
        (info, call.conversion.clone()),
        (warning, call.input_cut.map(|bytes| format!("The input had {bytes} bytes; only its start was kept."))),
        (warning, call.cut.as_ref().map(cut)),
    ];
    notes.into_iter().filter_map(|(severity, text)| Some(Note { text: text?, severity })).collect()
}

pub fn after_cancel(after: AfterCancel) -> &'static str {
    match after {
        AfterCancel::NeverStarted => "The tool did not run, and will not.",
        AfterCancel::MayStart => {
            "The tool had not started. It may still run once the page is free, as the inspector cannot hold this tool."
        }
        AfterCancel::MayBeRunning => "The tool had started, and may still be running.",
        AfterCancel::Returned => "The tool ran to its end all the same. Its caller never got this result.",
        AfterCancel::Failed => "The tool had started, and failed after the call was canceled.",
    }
}

fn decision(decision: &Decision) -> String {
    let verdict = match decision.verdict {
        Verdict::AllowedByRule => "Allowed by a rule",
        Verdict::DeniedByRule => "Denied by a rule",
        Verdict::AllowedByUser => "Allowed by the user",
        Verdict::DeniedByUser => "Denied by the user",
        Verdict::AnsweredByUser => "Answered by the user in the tool's place",
        Verdict::Forced => "Run by hand in spite of Deny",
        Verdict::Unanswered => "Denied for want of an answer",
        Verdict::Withdrawn => "The ask ended unanswered",
    };
    let waited = decision.waited_ms.map(|waited| format!(" after {}", duration(waited))).unwrap_or_default();
    let consequence = match decision {
        Decision { original_input: Some(_), .. } => ", with edited input",
        Decision { verdict: Verdict::AnsweredByUser, .. } => ". The tool did not run",
        _ => "",
    };
    format!("{verdict}{waited}{consequence}.")
}

fn cut(Cut { reason, bytes }: &Cut) -> String {
    match reason {
        CutReason::Size => format!("The result had {bytes} bytes; only its start was kept."),
        CutReason::Rate => format!("The origin was flooding the log; only previews of {bytes} bytes were kept."),
    }
}
