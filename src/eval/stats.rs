//! How far a pass rate can be trusted, and whether a difference between two is more than noise.
//!
//! The tests are exact, as suites are too small for approximations. `docs/improve.md` gives the method.

use std::collections::VecDeque;

/// The highest chance of calling noise a difference.
pub const LEVEL: f64 = 0.05;
/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// A difference of rates counts in sixtieths, which is exact for the usual numbers of runs.
const RATE_UNITS: f64 = 60.0;
/// Chances below this are dropped, which keeps a large suite quick.
const NEGLIGIBLE: f64 = 1e-18;

/// The runs of one case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub passed: usize,
    /// At least 1.
    pub runs: usize,
}

impl Tally {
    pub fn rate(self) -> f64 {
        self.passed as f64 / self.runs as f64
    }
}

/// Wilson's 95% interval for the pass rate of one case. With no runs, it is 0 to 1.
pub fn interval(passed: usize, runs: usize) -> [f64; 2] {
    wilson(passed as f64, runs as f64)
}

/// The 95% interval for the mean of these cases' pass rates.
/// Each case is one observation, however often it ran: its runs say nothing about other cases.
pub fn suite_interval(rates: &[f64]) -> [f64; 2] {
    wilson(rates.iter().sum(), rates.len() as f64)
}

fn wilson(passed: f64, total: f64) -> [f64; 2] {
    let low = |passed: f64| {
        if passed <= 0.0 {
            return 0.0;
        }
        let spread = Z * (passed * (total - passed) / total + Z * Z / 4.0).sqrt();
        (passed + Z * Z / 2.0 - spread) / (total + Z * Z)
    };
    [low(passed), 1.0 - low(total - passed)]
}

/// The directions in which a difference is looked for, which must be chosen before it is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Either,
    Gain,
}

impl Direction {
    fn tails(self) -> f64 {
        if self == Self::Either { 2.0 } else { 1.0 }
    }

    /// With fewer cases that differ, no outcome reaches [`LEVEL`].
    pub fn fewest_cases(self) -> usize {
        (self.tails() / LEVEL).log2().ceil() as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The mean over the cases of the second rate less the first.
    pub mean: f64,
    /// The p-value for "these cases pass equally often on both sides".
    pub p_runs: f64,
    /// The p-value for "another case is as likely to favour either side". It is never below `p_runs`.
    pub p_cases: f64,
}

/// Each pair is one case, on the first side and on the second.
pub fn difference(pairs: &[[Tally; 2]], direction: Direction) -> Difference {
    let mean = pairs.iter().map(gain).sum::<f64>() / pairs.len().max(1) as f64;
    let is_swapped = direction == Direction::Either && mean < 0.0;
    let pairs: Vec<_> = pairs.iter().map(|&[old, new]| if is_swapped { [new, old] } else { [old, new] }).collect();
    let p_runs = (direction.tails() * by_shuffling_runs(&pairs)).min(1.0);
    // Swapping sides is exact only if both ran equally often, so the first test must agree.
    let p_cases = (direction.tails() * by_swapping_sides(&pairs)).clamp(p_runs, 1.0);
    Difference { mean, p_runs, p_cases }
}

/// Which cases differ beyond noise by their own runs. Bonferroni's correction allows for looking at each of them.
pub fn changed(pairs: &[[Tally; 2]]) -> Vec<bool> {
    let limit = LEVEL / pairs.len() as f64;
    pairs.iter().map(|pair| difference(&[*pair], Direction::Either).p_runs <= limit).collect()
}

fn gain([old, new]: &[Tally; 2]) -> f64 {
    new.rate() - old.rate()
}

/// The chance that the second side passes at least this often, if each case's runs were dealt to the sides at random.
fn by_shuffling_runs(pairs: &[[Tally; 2]]) -> f64 {
    let terms = pairs.iter().map(|[old, new]| {
        let (passed, runs) = (old.passed + new.passed, old.runs + new.runs);
        let chance = |taken: usize| {
            (ln_choose(passed, taken) + ln_choose(runs - passed, new.runs - taken) - ln_choose(runs, new.runs)).exp()
        };
        (passed.saturating_sub(old.runs)..=passed.min(new.runs)).map(|taken| (taken, chance(taken))).collect()
    });
    chance_of_at_least(pairs.iter().map(|[_, new]| new.passed).sum(), terms)
}

/// The chance of gains at least this large, if a coin chose the side that each case's difference favours.
fn by_swapping_sides(pairs: &[[Tally; 2]]) -> f64 {
    let size = |gain: f64| ((gain.abs() * RATE_UNITS).round() as usize).max(1);
    let gains = || pairs.iter().map(gain).filter(|gain| *gain != 0.0);
    let terms = gains().map(|gain| vec![(0, 0.5), (size(gain), 0.5)]);
    chance_of_at_least(gains().filter(|gain| *gain > 0.0).map(size).sum(), terms)
}

/// The upper tail of a sum of independent terms. Each lists its values in rising order, with their chances.
fn chance_of_at_least(observed: usize, terms: impl Iterator<Item = Vec<(usize, f64)>>) -> f64 {
    let (mut lowest, mut chances) = (0, VecDeque::from([1.0]));
    for term in terms {
        let mut next = VecDeque::from(vec![0.0; chances.len() + term.last().map_or(0, |(value, _)| *value)]);
        for (value, chance) in term {
            next.range_mut(value..).zip(&chances).for_each(|(sum, before)| *sum += before * chance);
        }
        while next.pop_front_if(|chance| *chance < NEGLIGIBLE).is_some() {
            lowest += 1;
        }
        while next.pop_back_if(|chance| *chance < NEGLIGIBLE).is_some() {}
        chances = next;
    }
    chances.iter().skip(observed.saturating_sub(lowest)).fold(0.0, |sum, chance| sum + chance)
}

fn ln_choose(all: usize, chosen: usize) -> f64 {
    (0..chosen.min(all - chosen)).map(|taken| ((all - taken) as f64 / (taken + 1) as f64).ln()).sum()
}
