//! What the user should know of a saved suite: above all, what it leaves out.

use indexmap::{IndexMap, IndexSet};

use crate::api::Call;
use crate::text::clip;

const MAX_NAMED_CALLS: usize = 5;
const MAX_REMARKS: usize = 20;

#[derive(Default)]
pub struct Notes {
    /// By reason: how many calls, and the first ones.
    left_out: IndexMap<&'static str, (usize, Vec<String>)>,
    variables: IndexSet<String>,
    remarks: IndexSet<String>,
}

impl Notes {
    pub fn leave_out(&mut self, call: &Call, reason: &'static str) {
        let (count, named) = self.left_out.entry(reason).or_default();
        *count += 1;
        named.extend((*count <= MAX_NAMED_CALLS).then(|| format!("{} (call {})", clip(&call.tool, 64), call.id)));
    }

    pub fn need(&mut self, variable: &str) {
        self.variables.extend((self.variables.len() < MAX_REMARKS).then(|| variable.to_owned()));
    }

    pub fn add(&mut self, remark: String) {
        self.remarks.extend((self.remarks.len() < MAX_REMARKS).then_some(remark));
    }

    pub fn sentences(&self) -> Vec<String> {
        let left_out = self.left_out.iter().map(|(reason, (count, named))| {
            let more = (*count > named.len()).then(|| format!(" and {} more", count - named.len()));
            format!("Left out {}{}: {reason}.", named.join(", "), more.unwrap_or_default())
        });
        let variables = self.variables.iter().map(|name| format!("Left out a secret: set {name} to run the suite."));
        left_out.chain(variables).chain(self.remarks.iter().cloned()).collect()
    }
}
