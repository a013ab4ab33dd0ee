//! How an eval looks in the terminal.

use crate::api::{CaseStatus, EvalCase, EvalCause, EvalEvent, EvalReport, Usage};
use crate::cli::suite;
use crate::cli::terminal::{self, BOLD, DIM, GREEN, PLAIN, RED, Table, Text, YELLOW};
use crate::cli::view::{self, count, section};
use crate::eval::words::{self, Failure};

/// `--json` has them all.
const MAX_ROWS: usize = 12;

/// Shows the progress, and returns the text of a case that has ended.
pub fn event(event: EvalEvent) -> Option<Text> {
    match event {
        EvalEvent::Started { .. } => terminal::progress("Waiting for the first run"),
        EvalEvent::RunEnded { done, total, .. } if done < total => {
            terminal::progress(&format!("{done} of {total} runs"))
        }
        EvalEvent::RunEnded { .. } => terminal::progress(""),
        EvalEvent::CaseEnded { case: ended } => {
            terminal::progress("");
            return Some(case(&ended));
        }
    }
    None
}

fn case(case: &EvalCase) -> Text {
    let (status, note) = match &case.skipped {
        Some(reason) => (CaseStatus::Skipped, format!("skipped. {reason}")),
        None if case.runs.is_empty() => (CaseStatus::Skipped, "not run".into()),
        None if case.score.scored_runs == 0 => (case.status(), words::rate(&case.score)),
        None => {
            let (passed, scored) = (case.score.passed_runs, case.score.scored_runs);
            (case.status(), format!("{passed}/{scored}  {}", words::rate(&case.score)))
        }
    };
    let heading = suite::mark(status).plain(&case.name).dim(format!("  {note}")).line();
    heading.then(words::failures(case).iter().map(failure).collect::<Text>().indent(4))
}

fn failure(failure: &Failure) -> Text {
    let style = if failure.cause == EvalCause::ProviderError { YELLOW } else { RED };
    let text =
        Text::new().styled(style, failure.heading()).line().then(Text::new().lines(PLAIN, failure.reason).indent(2));
    failure.said().iter().fold(text, |text, said| text.paragraph(2, DIM, said))
}

/// What follows the cases.
pub fn summary(report: &EvalReport) -> Text {
    let Usage { input_tokens, output_tokens } = report.usage;
    let mut facts = vec![report.model.clone(), view::duration(report.duration_ms)];
    facts.extend((input_tokens > 0).then(|| format!("{input_tokens} tokens in, {output_tokens} out")));
    facts.extend((report.retries > 0).then(|| format!("{} retried", count(report.retries, "request"))));
    let style = if report.passed { GREEN } else { RED };
    let verdict = Text::new().styled(style.bold(), words::summary(report)).line().dim(facts.join(" · "));
    Text::new().line().then(Text::blocks([confusion(report), costs(report), verdict]))
}

/// Its warnings, and what ended it early.
pub fn notices(report: &EvalReport) -> Text {
    let warnings = report.warnings.iter().map(|warning| view::warning(warning).line());
    warnings.chain(report.error.as_deref().map(view::error)).collect()
}

pub fn confusion(report: &EvalReport) -> Text {
    let rows = words::mistakes(report).map(|it| {
        let [expected, called] = it.choice.names().map(Text::from);
        [expected, called, it.runs.to_string().as_str().into()]
    });
    section(BOLD, "Confused tools", table(&["EXPECTED", "CALLED", ">RUNS"], rows.collect()))
}

fn costs(report: &EvalReport) -> Text {
    let rows = report.tools.iter().map(|tool| [tool.name.as_str().into(), tool.tokens.to_string().as_str().into()]);
    let total: usize = report.tools.iter().map(|tool| tool.tokens).sum();
    section(BOLD, &format!("Tokens in the definitions (an estimate): {total}"), table(&["", ">"], rows.collect()))
}

fn table<const N: usize>(headings: &[&str; N], rows: Vec<[Text; N]>) -> Text {
    let more = rows.len().saturating_sub(MAX_ROWS);
    let table = Table::new(headings).draw(rows.into_iter().take(MAX_ROWS));
    if more > 0 { table.dim(format!("and {more} more, which --json lists")).line() } else { table }
}
