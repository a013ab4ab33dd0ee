//! An eval's confusion as a table: a row for each expected tool that was mistaken, and a column for each called one.

use indexmap::IndexSet;

use crate::api::EvalReport;
use crate::eval::words;

/// The table of more would not fit a page.
const MAX_MISTAKES: usize = 8;

pub struct Matrix<'a> {
    pub columns: Vec<&'a str>,
    pub rows: Vec<(&'a str, Vec<Cell>)>,
    pub left_out: usize,
}

pub struct Cell {
    pub runs: usize,
    /// Of the runs of its row.
    pub percent: usize,
    pub is_right: bool,
}

impl<'a> Matrix<'a> {
    pub fn of(report: &'a EvalReport) -> Self {
        let mistakes = || words::mistakes(report).take(MAX_MISTAKES).map(|it| it.choice.names());
        let expected: IndexSet<_> = mistakes().map(|[expected, _]| expected).collect();
        let columns: IndexSet<_> = expected.iter().copied().chain(mistakes().map(|[_, called]| called)).collect();
        let row = |expected: &'a str| {
            let choices = || report.confusion.iter().filter(|it| it.choice.names()[0] == expected);
            let cell = |called: &&str| {
                let runs = choices().find(|it| it.choice.names()[1] == *called).map_or(0, |it| it.runs);
                let percent = runs * 100 / choices().map(|it| it.runs).sum::<usize>();
                Cell { runs, percent, is_right: expected == *called }
            };
            (expected, columns.iter().map(cell).collect())
        };
        let rows = expected.iter().copied().map(row).collect();
        let left_out = words::mistakes(report).count().saturating_sub(MAX_MISTAKES);
        Self { columns: columns.into_iter().collect(), rows, left_out }
    }
}
