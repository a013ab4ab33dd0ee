//! Divides the cases into those that the proposal sees, and those on which it is measured.

use indexmap::IndexMap;

use crate::api::{EvalCase, EvalCause, EvalRun};
use crate::eval::stats::Direction;

/// More would not fit the context of a small model.
const MAX_SHOWN: usize = 12;

/// A case, with its first run that another definition might have saved.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub case: &'a EvalCase,
    pub run: &'a EvalRun,
}

/// One to learn from, and enough others to show a gain.
pub fn fewest_failures() -> usize {
    1 + Direction::Gain.fewest_cases()
}

pub fn failures(cases: &[EvalCase]) -> Vec<Failure<'_>> {
    use EvalCause::*;
    let is_the_models = |run: &&EvalRun| !matches!(run.cause, None | Some(ToolAbsent | ToolFailed | ProviderError));
    cases.iter().filter_map(|case| Some(Failure { case, run: case.runs.iter().find(is_the_models)? })).collect()
}

/// A third of the failures, taken from each kind in turn. It needs [`fewest_failures`].
pub fn shown<'a>(failures: &[Failure<'a>]) -> Vec<Failure<'a>> {
    let mut kinds = IndexMap::<_, Vec<_>>::new();
    for failure in failures {
        kinds.entry((failure.run.cause, failure.run.choices.last())).or_default().push(*failure);
    }
    kinds.sort_by(|_, first, _, second| second.len().cmp(&first.len()));
    let in_turn = (0..MAX_SHOWN).flat_map(|turn| kinds.values().filter_map(move |kind| kind.get(turn).copied()));
    let spare = failures.len() + 1 - fewest_failures();
    in_turn.take((failures.len() / 3).min(spare).min(MAX_SHOWN)).collect()
}
