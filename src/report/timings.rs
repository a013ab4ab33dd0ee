//! Percentiles in constant memory.

use std::collections::BTreeMap;

/// Each bin is this much wider than the last. Bins are stored in the log, so a change needs a migration.
const GROWTH: f64 = 1.02;

/// A histogram with the count and the sum of the durations in each bin. A percentile is the mean of its bin, which is
/// exact for a bin with one duration and within 2% otherwise.
#[derive(Default)]
pub struct Timings(pub BTreeMap<i64, (u64, f64)>);

impl Timings {
    pub fn bin(milliseconds: f64) -> i64 {
        milliseconds.max(0.001).log(GROWTH).floor() as i64
    }

    pub fn add(&mut self, milliseconds: f64) {
        let (calls, total) = self.0.entry(Self::bin(milliseconds)).or_default();
        *calls += 1;
        *total += milliseconds;
    }

    pub fn median(&self) -> Option<f64> {
        Some(self.ranked(self.count().div_ceil(2))?.midpoint(self.ranked(self.count() / 2 + 1)?))
    }

    pub fn p95(&self) -> Option<f64> {
        self.ranked((self.count() * 95).div_ceil(100))
    }

    /// Durations with how often each was seen, shortest first.
    pub fn spread(&self) -> impl Iterator<Item = (f64, u64)> {
        self.0.values().map(|&(calls, total)| (total / calls as f64, calls))
    }

    fn count(&self) -> u64 {
        self.spread().map(|(_, calls)| calls).sum()
    }

    fn ranked(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        let reaches_rank = |(_, calls): &(f64, u64)| {
            seen += calls;
            seen >= rank
        };
        self.spread().find(reaches_rank).map(|(duration, _)| duration)
    }
}
