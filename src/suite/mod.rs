//! Runs an `evals.json` suite against an app, with no model: each expected call is made as it is written.

mod append;
mod arguments;
mod case;
mod file;
#[cfg(test)]
mod file_tests;
mod junit;
mod matcher;
mod pattern;
mod saved;
mod selection;
mod step;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::BTreeMap;

use futures::StreamExt;
use parking_lot::Mutex;

pub use self::append::{append, extend, text_of};
pub(crate) use self::case::make_calls;
pub use self::file::{Case, Expected, MAX_BYTES, Order, Step, parse, read, read_any};
pub use self::junit::{failure_details, junit, junit_case};
pub(crate) use self::matcher::{is_matcher, matches};
pub(crate) use self::saved::{Saved, has_dollar_key, has_reference};
pub use self::selection::Selection;
pub use self::step::{make as make_call, set_up};
pub use self::verdict::{PENDING_FORM, of_call as judge, readings, refusal};
use crate::api::{Result, SuiteEvent, SuiteReport};
use crate::app::{App, Route};

/// Gives each selected case a fresh page, with cookies and storage of its own. To stop it, drop it and close the app.
/// Events and the report hold secrets, which [`crate::redact::SuiteSecrets`] removes.
pub async fn run_cases(
    app: &App,
    cases: &[Case],
    selection: &Selection,
    on_event: impl FnMut(SuiteEvent),
) -> Result<SuiteReport> {
    let on_event = Mutex::new(on_event);
    let tell = |event| on_event.lock()(event);
    let selected = selection.indices(cases)?;
    let runs = selected.clone().into_iter().map(|index| case::run(app, index, &cases[index], &tell));
    let mut runs = futures::stream::iter(runs).buffer_unordered(selection.workers());

    let (mut reports, mut early) = (Vec::new(), BTreeMap::new());
    while let Some(report) = runs.next().await.transpose()? {
        early.insert(report.index, report);
        while let Some(case) = selected.get(reports.len()).and_then(|next| early.remove(next)) {
            tell(SuiteEvent::CaseEnded { case: case.clone() });
            reports.push(case);
        }
    }
    Ok(SuiteReport::new(app.target().url_of(&Route::default())?, reports))
}
