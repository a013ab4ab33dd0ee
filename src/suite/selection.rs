//! Which cases run, and how many at once.

use std::str::FromStr;

use super::Case;
use crate::api::{Error, Result};

// A command takes these options by flattening this type.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// Run this many cases at once. They still share the app's server [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub workers: Option<u8>,
    /// Run only the I-th of N equal shares of the cases, such as 2/3
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// Run only the cases whose name has this text, in capitals or not
    #[arg(long, value_name = "TEXT")]
    pub grep: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Selection {
    pub fn workers(&self) -> usize {
        self.workers.unwrap_or(1).max(1).into()
    }

    /// The options outrank what a project says.
    pub fn over(self, project: Self) -> Self {
        let Self { workers, shard, grep } = self;
        Self { workers: workers.or(project.workers), shard: shard.or(project.shard), grep: grep.or(project.grep) }
    }

    /// Fails if `grep` leaves nothing to run, or if a selected case lacks a variable. A shard may be empty.
    pub fn indices(&self, cases: &[Case]) -> Result<Vec<usize>> {
        self.indices_for(cases, "makes a call", |case| !case.steps.is_empty())
    }

    /// As `indices`, where `runs` says which cases are not skipped, and `which` says that in words.
    pub fn indices_for(&self, cases: &[Case], which: &str, runs: impl Fn(&Case) -> bool) -> Result<Vec<usize>> {
        let mut selected: Vec<_> = (0..cases.len()).collect();
        selected.retain(|index| self.is_named(&cases[*index]));
        if let Some(text) = self.grep.as_ref().filter(|_| !self.finds(cases, &runs)) {
            return Err(Error::bad_input(format!("No case that {which} has \"{text}\" in its name. Change --grep.")));
        }
        if let Some(Shard { number, count }) = self.shard {
            // Neighbours tend to take equally long, so they are dealt out in turn.
            selected = selected.into_iter().skip(number - 1).step_by(count).collect();
        }
        let running = selected.iter().map(|index| &cases[*index]).filter(|case| runs(case));
        running.filter_map(|case| case.variables.missing.clone()).next().map_or(Ok(selected), Err)
    }

    /// Whether `grep` leaves a case that runs.
    pub fn finds(&self, cases: &[Case], runs: impl Fn(&Case) -> bool) -> bool {
        cases.iter().any(|case| self.is_named(case) && runs(case))
    }

    fn is_named(&self, case: &Case) -> bool {
        self.grep.as_ref().is_none_or(|text| case.name.to_lowercase().contains(&text.to_lowercase()))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
        let shard = numbers.map(|(number, count)| Self { number, count });
        shard.filter(|it| (1..=it.count).contains(&it.number)).ok_or("write it like 2/3, from 1/3 to 3/3")
    }
}
