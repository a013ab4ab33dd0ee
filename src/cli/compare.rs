//! Two evals side by side: `compare`, and `eval` with a baseline or a second model.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::eval::view::summary;
use super::model::ModelArgs;
use super::terminal::{BOLD, GREEN, Output, PLAIN, RED, Table, Text, YELLOW};
use super::{Exit, view, warn};
use crate::api::{Error, EvalComparison, EvalReport, EvalVerdict, ModelChoice, PassRate, Result};
use crate::eval::{self, words};

/// Put two saved evals side by side; exit with 1 if the second, or one of its cases, is really worse
#[derive(Args)]
#[command(after_help = "Example:
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --json > old.json
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --override overrides.json --json > new.json
  webmcp compare old.json new.json")]
pub struct CompareArgs {
    /// What `webmcp eval --json` printed
    old: PathBuf,
    /// The same, of a later eval or of another model
    new: PathBuf,
}

impl CompareArgs {
    pub fn run(self, out: Output) -> Result<Exit> {
        let comparison = eval::compare(&read(&self.old)?, &read(&self.new)?)?;
        let names = [self.old, self.new].map(|path| path.display().to_string());
        out.show(&comparison, |comparison| side_by_side(comparison, [&names[0], &names[1]]));
        let mut verdicts = comparison.cases.iter().map(|case| case.verdict).chain([comparison.verdict]);
        Ok(if verdicts.any(|verdict| verdict == EvalVerdict::Worse) { Exit::Failed } else { Exit::Done })
    }
}

pub fn read(path: &Path) -> Result<EvalReport> {
    let report = eval::read_report(path)?;
    report.error.iter().for_each(|error| warn(format!("The eval in {} ended early: {error}", path.display())));
    Ok(report)
}

/// The options of `eval` that choose its model, or two to compare.
#[derive(Args)]
pub struct ModelsArgs {
    /// Such as ollama:qwen3. The provider is openai, anthropic, gemini or ollama. Give two to compare them
    /// [default: the project's model]
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: Vec<ModelChoice>,
    /// Another server that speaks the provider's protocol, such as http://localhost:8080/v1. Each model may have one
    #[arg(long, value_name = "URL")]
    base_url: Vec<String>,
}

impl ModelsArgs {
    /// The first model, and the second if there is one.
    pub fn each(&self) -> Result<(ModelArgs, Option<ModelArgs>)> {
        let refuse = |message| Err(Error::bad_input(message));
        let of = |at: usize| ModelArgs {
            model: self.model.get(at).cloned(),
            base_url: self.base_url.get(at).or(self.base_url.first()).cloned(),
        };
        match (&self.model[..], self.base_url.len()) {
            ([] | [_], ..=1) => Ok((of(0), None)),
            // One provider's key must not go to the other's server by a slip.
            ([first, second], 1) if first.provider != second.provider => {
                refuse("The two models have different providers. Give --base-url twice, in the order of the models.")
            }
            ([_, _], ..=2) => Ok((of(0), Some(of(1)))),
            _ => refuse("Give one --model, or two to compare, and at most one --base-url for each."),
        }
    }
}

/// Prints a report, and then how it compares with an earlier one.
pub fn show_against(out: Output, baseline: &EvalReport, report: &EvalReport) {
    #[derive(Serialize)]
    struct Compared<'a> {
        #[serde(flatten)]
        report: &'a EvalReport,
        comparison: Option<EvalComparison>,
    }
    out.show(&Compared { report, comparison: compared(baseline, report) }, |Compared { comparison, .. }| {
        let sides = comparison.iter().map(|comparison| side_by_side(comparison, ["BASELINE", "NOW"]));
        Text::blocks([summary(report)].into_iter().chain(sides))
    });
}

/// Prints the second model's report, and then the two side by side. The first's has been printed as text.
pub fn show_both(out: Output, reports: [&EvalReport; 2]) {
    #[derive(Serialize)]
    struct Both<'a> {
        reports: [&'a EvalReport; 2],
        comparison: Option<EvalComparison>,
    }
    let [first, second] = reports;
    out.show(&Both { reports, comparison: compared(first, second) }, |Both { comparison, .. }| {
        let sides = comparison.iter().map(|comparison| side_by_side(comparison, [&first.model, &second.model]));
        Text::blocks([summary(second)].into_iter().chain(sides))
    });
}

/// Runs that have been paid for are reported even if they cannot be compared.
fn compared(old: &EvalReport, new: &EvalReport) -> Option<EvalComparison> {
    eval::compare(old, new).inspect_err(|error| warn(&error.message)).ok()
}

fn side_by_side(comparison: &EvalComparison, names: [&str; 2]) -> Text {
    let unmatched = comparison.unmatched.iter().fold(Text::new(), |text, name| text.plain(name).line());
    let unmatched = view::section(BOLD, "Not compared, as they were changed or scored on one side only", unmatched);
    let style = match comparison.verdict {
        EvalVerdict::Better => GREEN,
        EvalVerdict::Worse => RED,
        EvalVerdict::Mixed => YELLOW,
        EvalVerdict::Noise => PLAIN,
    };
    Text::blocks([table(comparison, names), unmatched, Text::new().paragraph(0, style.bold(), &comparison.summary)])
}

pub fn table(comparison: &EvalComparison, [old, new]: [&str; 2]) -> Text {
    let rate = |PassRate { passed, runs, pass_rate, interval }: PassRate| {
        Text::new().plain(format!("{passed}/{runs}  ")).dim(words::within(pass_rate, interval))
    };
    let row = |name: Text, old: PassRate, new: PassRate, verdict| {
        let note = match verdict {
            EvalVerdict::Better => Text::new().styled(GREEN, "better"),
            EvalVerdict::Worse => Text::new().styled(RED, "worse"),
            _ => Text::new(),
        };
        [name, rate(old), rate(new), note]
    };
    let cases = comparison.cases.iter().map(|case| row(case.name.as_str().into(), case.old, case.new, case.verdict));
    let all = row(Text::new().bold("All"), comparison.old, comparison.new, comparison.verdict);
    Table::new(&["CASE", old, new, ""]).draw(cases.chain([all]))
}
