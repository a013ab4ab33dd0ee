//! Whether a model's calls come in an order that a case allows, and where they first do not.

use std::collections::{BTreeSet, HashSet};

use crate::suite::Order;

/// Every order of the members of such a group is tried, so it may have no more than these.
pub const MAX_NESTED_MEMBERS: usize = 15;

/// Where the calls leave the expected order.
#[derive(Debug, PartialEq)]
pub struct Mismatch {
    /// The index of the first call that does not fit, or the number of calls if one is missing.
    pub at: usize,
    /// The expected calls that could have come there, in the order written.
    pub required: Vec<usize>,
    pub optional: Vec<usize>,
}

/// `fits(expected, call)` says whether a call can stand for an expected one.
pub fn compare(order: &Order, calls: usize, fits: &dyn Fn(usize, usize) -> bool) -> Option<Mismatch> {
    let mut search = Search { calls, fits, misses: BTreeSet::new() };
    let end = search.take(order, 0, true);
    let furthest = || search.misses.iter().filter(|miss| miss.required).map(|miss| miss.at).max().unwrap_or(0);
    let at = end.unwrap_or_else(furthest);
    let wanted = |required: bool| {
        let misses = search.misses.iter().filter(|it| it.at == at && (it.required && end.is_none()) == required);
        misses.map(|miss| miss.expected).collect()
    };
    (end != Some(calls)).then(|| Mismatch { at, required: wanted(true), optional: wanted(false) })
}

/// Whether [`compare`] would take too long.
pub fn is_too_large(order: &Order) -> bool {
    match order {
        Order::Call(_) => false,
        Order::Optional(inner) => is_too_large(inner),
        Order::Unordered(members) if members.len() > MAX_NESTED_MEMBERS && single_calls(members).is_none() => true,
        Order::Ordered(members) | Order::Unordered(members) => members.iter().any(is_too_large),
    }
}

/// Each member's call and whether it is required; none if a member is a group.
fn single_calls(members: &[Order]) -> Option<Vec<(usize, bool)>> {
    let single = |member: &Order| match member {
        Order::Call(expected) => Some((*expected, true)),
        Order::Optional(inner) if let Order::Call(expected) = **inner => Some((expected, false)),
        _ => None,
    };
    members.iter().map(single).collect()
}

struct Search<'a> {
    calls: usize,
    fits: &'a dyn Fn(usize, usize) -> bool,
    misses: BTreeSet<Miss>,
}

/// An expected call that was looked for and not found.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Miss {
    at: usize,
    expected: usize,
    required: bool,
}

impl Search<'_> {
    /// Takes as many calls from `at` on as the order allows, and returns the index after them.
    fn take(&mut self, order: &Order, at: usize, required: bool) -> Option<usize> {
        match order {
            Order::Call(expected) if at < self.calls && (self.fits)(*expected, at) => Some(at + 1),
            Order::Call(expected) => {
                self.misses.insert(Miss { at, expected: *expected, required });
                None
            }
            Order::Optional(inner) => self.take(inner, at, false).or(Some(at)),
            Order::Ordered(members) => members.iter().try_fold(at, |at, member| self.take(member, at, required)),
            Order::Unordered(members) => match single_calls(members) {
                Some(singles) => self.take_singles(&singles, at, required),
                None => self.take_groups(members, at, required),
            },
        }
    }

    /// One call may fit several expected ones, so this is a bipartite matching.
    fn take_singles(&mut self, singles: &[(usize, bool)], start: usize, required: bool) -> Option<usize> {
        let fits = |member: usize, call: usize| (self.fits)(singles[member].0, start + call);
        let mut calls_by_member = vec![None; singles.len()];
        let has_place = |call: &usize| pair(*call, &|call, it| fits(it, call), &mut calls_by_member, &mut Vec::new());
        let taken = (0..self.calls - start).take_while(has_place).count();

        // If all these calls have a place, and all required members can have a call, then one pairing does both.
        let mut members_by_call = vec![None; taken];
        let mut members: Vec<_> = (0..singles.len()).collect();
        members.sort_by_key(|member| !singles[*member].1);
        members.retain(|member| !pair(*member, &fits, &mut members_by_call, &mut Vec::new()));
        let (at, left) = (start + taken, members.iter().map(|member| singles[*member]));
        self.misses.extend(left.clone().map(|(expected, needed)| Miss { at, expected, required: required && needed }));
        left.clone().all(|(_, needed)| !needed).then_some(at)
    }

    /// Each group stays in one piece.
    fn take_groups(&mut self, members: &[Order], start: usize, required: bool) -> Option<usize> {
        let mut ends = vec![vec![None; members.len()]; self.calls - start + 1];
        let mut reached = HashSet::from([(0u32, start)]);
        for _ in members {
            let states = reached.iter().flat_map(|&(used, at)| (0..members.len()).map(move |next| (used, at, next)));
            let steps = states.filter(|(used, _, next)| used & 1 << next == 0).filter_map(|(used, at, next)| {
                let end = ends[at - start][next].get_or_insert_with(|| self.take(&members[next], at, required));
                Some((used | 1 << next, (*end)?))
            });
            reached = steps.collect();
        }
        reached.into_iter().map(|(_, end)| end).max()
    }
}

/// Finds a partner for `item`, moving others to make room. `partners` holds the item that each one has.
fn pair(
    item: usize,
    fits: &dyn Fn(usize, usize) -> bool,
    partners: &mut [Option<usize>],
    tried: &mut Vec<usize>,
) -> bool {
    let free = (0..partners.len()).find(|partner| partners[*partner].is_none() && fits(item, *partner));
    let found = free.or_else(|| {
        (0..partners.len()).find(|&partner| {
            let is_new = fits(item, partner) && !tried.contains(&partner);
            tried.extend(is_new.then_some(partner));
            is_new && partners[partner].is_some_and(|other| pair(other, fits, partners, tried))
        })
    });
    found.inspect(|partner| partners[*partner] = Some(item)).is_some()
}
