//! Divides calls into cases. As each case starts afresh, it first repeats the earlier calls that it depends on.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::ids::Ids;
use super::recorded::Recorded;

const SIGN_IN: [&str; 4] = ["signin", "login", "logon", "authenticate"];
const SIGN_OUT: [&str; 3] = ["signout", "logout", "logoff"];

pub struct Plan<'a> {
    calls: &'a [Recorded],
    ids: &'a Ids,
    /// The calls of each case, without those that it repeats.
    pub cases: Vec<Vec<usize>>,
    /// For each call, its case.
    case_of: Vec<usize>,
    /// For each call, the earlier ones whose effect its input or result shows.
    causes: Vec<BTreeSet<usize>>,
    sign_ins: Vec<Option<usize>>,
}

impl<'a> Plan<'a> {
    pub fn new(calls: &'a [Recorded], ids: &'a Ids) -> Self {
        let mut plan =
            Self { calls, ids, cases: Vec::new(), case_of: Vec::new(), causes: Vec::new(), sign_ins: sign_ins(calls) };
        let (mut last_in_page, mut writers) = (HashMap::new(), HashMap::new());
        for (index, call) in calls.iter().enumerate() {
            let before = last_in_page.insert(&call.page, index).filter(|before| call.follows(&calls[*before]));
            let case = before.map_or(plan.cases.len(), |before| plan.case_of[before]);
            plan.cases.resize_with(plan.cases.len().max(case + 1), Vec::new);
            plan.cases[case].push(index);
            plan.case_of.push(case);
            plan.causes.push(plan.causes_of(index, &mut writers));
        }
        plan
    }

    /// `writers` has, by origin and text, the latest call that may have stored that text.
    fn causes_of(&self, index: usize, writers: &mut HashMap<(&'a str, String), usize>) -> BTreeSet<usize> {
        let (call, mentions) = (&self.calls[index], &self.ids.mentions[index]);
        let used =
            mentions.in_url.iter().chain(&mentions.in_input).map(|mention| self.ids.sources[mention.source].call);
        let shown = mentions.in_result.iter().map(|mention| self.ids.sources[mention.source].maker);
        let mut causes: BTreeSet<_> = used.chain(shown.filter(|source| !self.calls[*source].is_read_only)).collect();

        let texts = call.input.leaves().into_iter().filter(|leaf| !leaf.is_number && leaf.text.len() > 2);
        let given: HashSet<_> = texts.map(|leaf| (call.origin.as_str(), leaf.text)).collect();
        let results = call.result.leaves().into_iter().map(|leaf| (call.origin.as_str(), leaf.text));
        causes.extend(results.filter(|text| !given.contains(text)).filter_map(|text| writers.get(&text)));
        if !call.is_read_only && !call.is_refusal {
            writers.extend(given.into_iter().map(|text| (text, index)));
        }
        causes.remove(&index);
        causes
    }

    /// The calls that a case makes, in order.
    pub fn steps(&self, case: usize) -> Vec<usize> {
        let (mut steps, mut pending) = (BTreeSet::new(), self.cases[case].clone());
        let mut earliest = usize::MAX;
        while let Some(index) = pending.pop() {
            if !steps.insert(index) {
                continue;
            }
            pending.extend(self.sign_ins[index]);
            for &cause in self.causes[index].iter().filter(|cause| self.case_of[**cause] != case) {
                pending.push(cause);
                // The calls around a cause may have prepared or changed what it made.
                let first = self.cases[self.case_of[cause]][0];
                if !self.signs_in(cause) && first < earliest {
                    earliest = first;
                    pending
                        .extend((first..*self.cases[case].last().unwrap_or(&0)).filter(|at| self.changes(*at, cause)));
                }
            }
        }
        steps.into_iter().collect()
    }

    /// Whether the page is where a call needs it when the other one has just been made.
    pub fn is_in_place(&self, index: usize, before: usize) -> bool {
        let case = &self.cases[self.case_of[index]];
        let is_next = case.windows(2).any(|pair| pair == [before, index]);
        is_next || case.contains(&before) && self.calls[index].follows(&self.calls[before])
    }

    /// An earlier call that may have changed what a case sees, and that is not among its steps.
    pub fn missed_change(&self, steps: &[usize]) -> Option<&'a Recorded> {
        let last = *steps.last()?;
        (0..last)
            .rfind(|at| self.changes(*at, last) && steps.binary_search(at).is_err() && !self.signs_in(*at))
            .map(|at| &self.calls[at])
    }

    fn changes(&self, index: usize, origin_of: usize) -> bool {
        let call = &self.calls[index];
        !call.is_read_only && !call.is_refusal && call.origin == self.calls[origin_of].origin
    }

    fn signs_in(&self, index: usize) -> bool {
        self.sign_ins[index] == Some(index)
    }
}

/// For each call, the one that had signed in at its origin by then.
fn sign_ins(calls: &[Recorded]) -> Vec<Option<usize>> {
    let mut by_origin = HashMap::new();
    let each = calls.iter().enumerate().map(|(index, call)| {
        // In any language, a visit that starts with a secret is likely to be signing in.
        let starts_with_secret = !by_origin.contains_key(&call.origin) && call.has_secret_input();
        if call.is_refusal {
            return by_origin.get(&call.origin).copied().flatten();
        }
        let current = by_origin.entry(&call.origin).or_insert(None);
        if !call.is_read_only && (call.is_named(&SIGN_IN) || starts_with_secret) {
            *current = Some(index);
        }
        if call.is_named(&SIGN_OUT) { current.take() } else { *current }
    });
    each.collect()
}
