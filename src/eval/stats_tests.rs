//! Known values, and seeded simulations of how often each test is wrong. `--nocapture` prints the rates.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::stats::*;

const TRIALS: usize = 1000;

fn pair(old: usize, new: usize, runs: usize) -> [Tally; 2] {
    [old, new].map(|passed| Tally { passed, runs })
}

fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-4, "{actual} is not {expected}");
}

fn tally(random: &mut StdRng, rate: f64, runs: usize) -> Tally {
    Tally { passed: (0..runs).filter(|_| random.random_bool(rate)).count(), runs }
}

/// Most cases nearly always pass or nearly always fail, as with a real model. The mean is 0.68.
fn some_rate(random: &mut StdRng) -> f64 {
    [0.05, 0.5, 0.95, 0.95, 0.95][random.random_range(0..5)]
}

/// How often anything is called more than noise, and how often the sides are ranked.
/// `rates` draws the true rates of the case with an index.
fn alarms(
    name: &str,
    (cases, runs): (usize, [usize; 2]),
    direction: Direction,
    rates: impl Fn(&mut StdRng, usize) -> [f64; 2],
) -> [f64; 2] {
    let (mut random, mut counts) = (StdRng::seed_from_u64(1), [0, 0]);
    for _ in 0..TRIALS {
        let draw = |index| {
            let rates = rates(&mut random, index);
            [0, 1].map(|side| tally(&mut random, rates[side], runs[side]))
        };
        let pairs: Vec<_> = (0..cases).map(draw).collect();
        let found = difference(&pairs, direction);
        counts[0] += usize::from(found.p_runs <= LEVEL || changed(&pairs).contains(&true));
        counts[1] += usize::from(found.p_cases <= LEVEL);
    }
    let shares = counts.map(|count| count as f64 / TRIALS as f64);
    println!("{name}, {cases} cases, {runs:?} runs, {direction:?}: {shares:?}");
    shares
}

#[test]
fn intervals_are_wilsons() {
    assert_eq!(interval(0, 0), [0.0, 1.0]);
    assert_eq!((interval(0, 7)[0], interval(7, 7)[1]), (0.0, 1.0));
    assert_near(interval(10, 10)[0], 0.7225);
    assert_near(interval(8, 10)[0], 0.4902);
    assert_near(interval(8, 10)[1], 0.9433);
    assert_eq!(suite_interval(&[1.0, 0.5, 0.5]), interval(2, 3));
}

#[test]
fn a_suites_interval_holds_the_true_rate() {
    let mut random = StdRng::seed_from_u64(1);
    for (cases, runs) in [(5, 5), (10, 20), (30, 3)] {
        let mut holds = || {
            let rates: Vec<_> = (0..cases).map(|_| some_rate(&mut random)).collect();
            let seen: Vec<_> = rates.into_iter().map(|rate| tally(&mut random, rate, runs).rate()).collect();
            let [low, high] = suite_interval(&seen);
            (low..=high).contains(&0.68)
        };
        let share = (0..TRIALS).filter(|_| holds()).count() as f64 / TRIALS as f64;
        println!("coverage, {cases} cases, {runs} runs: {share}");
        assert!(share >= 0.95);
    }
}

#[test]
fn one_case_gets_fishers_test_and_proves_nothing_about_others() {
    let found = difference(&[pair(1, 3, 4)], Direction::Gain);
    assert_near(found.p_runs, 17.0 / 70.0);
    let found = difference(&[pair(100, 0, 100), pair(100, 100, 100)], Direction::Either);
    assert!(found.p_runs < 1e-9);
    assert_eq!((found.mean, found.p_cases), (-0.5, 1.0));
}

#[test]
fn a_case_needs_more_runs_to_stand_out_among_more_cases() {
    let among = |others, runs| changed(&[vec![pair(runs, 0, runs)], vec![pair(1, 2, runs); others]].concat());
    assert_eq!(among(1, 5), [true, false]);
    assert!(!among(19, 5)[0] && among(19, 10)[0]);
}

#[test]
fn single_runs_get_mcnemars_test() {
    let pairs = [vec![pair(0, 1, 1); 8], vec![pair(1, 0, 1)], vec![pair(1, 1, 1); 20]].concat();
    let found = difference(&pairs, Direction::Either);
    assert_near(found.p_runs, 20.0 / 512.0);
    assert_near(found.p_cases, 20.0 / 512.0);
}

#[test]
fn the_fewest_cases_are_just_enough() {
    for (direction, fewest) in [(Direction::Gain, 5), (Direction::Either, 6)] {
        let p = |cases| difference(&vec![pair(0, 9, 9); cases], direction).p_cases;
        assert_eq!(direction.fewest_cases(), fewest);
        assert!(p(fewest) <= LEVEL && p(fewest - 1) > LEVEL);
    }
    assert_near(difference(&[pair(9, 0, 9); 9], Direction::Gain).p_cases, 1.0);
    assert_eq!(difference(&[], Direction::Either), Difference { mean: 0.0, p_runs: 1.0, p_cases: 1.0 });
}

#[test]
fn equal_sides_are_seldom_called_different() {
    for size in [(6, [5, 5]), (20, [1, 1]), (20, [5, 5]), (20, [1, 10])] {
        for direction in [Direction::Either, Direction::Gain] {
            let shares = alarms("equal", size, direction, |random, _| [some_rate(random); 2]);
            assert!(shares.iter().all(|share| *share <= LEVEL));
        }
    }
}

#[test]
fn sides_that_are_good_at_different_cases_are_seldom_ranked() {
    for direction in [Direction::Either, Direction::Gain] {
        let rates = |random: &mut StdRng, _| [some_rate(random), some_rate(random)];
        let [on_these, in_general] = alarms("equal on average", (12, [10, 10]), direction, rates);
        assert!(on_these > 0.25 && in_general <= LEVEL);
    }
}

#[test]
fn a_real_gain_is_usually_found() {
    let power = |repaired, runs| {
        let rates = |_: &mut StdRng, index| [if index < repaired { 0.1 } else { 0.95 }, 0.95];
        alarms(&format!("{repaired} repaired"), (20, [runs, runs]), Direction::Gain, rates)[1]
    };
    assert!(power(3, 3) < 0.5, "three cases are too few");
    assert!(power(5, 3) > 0.7 && power(8, 3) > 0.99 && power(8, 1) > 0.8);
}
