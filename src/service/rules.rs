//! The rules: what they mean for a frame, and their file. They are kept apart from the log, so that no fault of the
//! database can lift a Deny.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use super::gate::{FrameOrigins, Gate, GateRules};
use crate::api::{Context, Error, Policy, Result, Rule};
use crate::file::Draft;
use crate::{json, origin};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    rules: Vec<Rule>,
}

/// By origin, then by tool; `None` is the rule for the whole origin.
type Table = BTreeMap<String, BTreeMap<Option<String>, Policy>>;

pub struct Rules {
    path: PathBuf,
    table: RwLock<Table>,
}

impl Rules {
    /// Fails on a file that it cannot read, as going on without it would turn each Deny into nothing.
    pub fn load(path: PathBuf) -> Result<Self> {
        let mut table = Table::new();
        if !path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            let attempt =
                format!("Cannot read the rules in {} (mend the file, or remove it to start with none)", path.display());
            let file: File = json::parse(&json::read_text(&path, 64 << 20).context(&attempt)?).context(&attempt)?;
            if file.version > FORMAT_VERSION {
                return Err(Error::failed(format!(
                    "The rules in {} are from a newer version. Upgrade to it.",
                    path.display()
                )));
            }
            for rule in file.rules {
                table.entry(origin::parse(&rule.origin).context(&attempt)?).or_default().insert(rule.tool, rule.policy);
            }
        }
        Ok(Self { path, table: RwLock::new(table) })
    }

    pub fn list(&self) -> Vec<Rule> {
        list(&self.table.read())
    }

    /// Takes effect only once it is on disk.
    pub fn set(&self, origin: String, tool: Option<String>, policy: Option<Policy>) -> Result<()> {
        let mut table = self.table.read().clone();
        let rules = table.entry(origin).or_default();
        match policy {
            Some(policy) => rules.insert(tool, policy),
            None => rules.remove(&tool),
        };
        table.retain(|_, rules| !rules.is_empty());
        self.save(&table).context("The rule is unchanged")?;
        *self.table.write() = table;
        Ok(())
    }

    fn save(&self, table: &Table) -> Result<()> {
        let draft = Draft::new(&self.path, None)?;
        let file = File { version: FORMAT_VERSION, rules: list(table) };
        serde_json::to_writer_pretty(draft.file(), &file).context(format!("Cannot write {}", self.path.display()))?;
        draft.finish()
    }

    /// The rule in force for a tool, or with no tool for the frame as a whole.
    pub fn policy(&self, origins: &FrameOrigins, tool: Option<&str>) -> Option<Policy> {
        let table = self.table.read();
        let of = |origin: &String| {
            let rules = table.get(origin)?;
            rules.get(&tool.map(str::to_owned)).or(rules.get(&None)).copied()
        };
        of(&origins.origin).or_else(|| origins.bound_by.iter().filter_map(of).filter(|it| *it != Policy::Allow).max())
    }
}

impl GateRules for Rules {
    fn gate(&self, origins: &FrameOrigins) -> Gate {
        let is_closed = |tool: Option<&str>| self.policy(origins, tool) > Some(Policy::Allow);
        let closed = is_closed(None);
        let reaches = |rule: &Rule| rule.origin == origins.origin || origins.bound_by.contains(&rule.origin);
        let named = self.list().into_iter().filter(reaches).filter_map(|rule| rule.tool);
        Gate { closed, except: named.filter(|tool| is_closed(Some(tool)) != closed).collect() }
    }

    fn ruled_origins(&self) -> Vec<String> {
        let table = self.table.read();
        let ruled = table.iter().filter(|(_, rules)| rules.values().any(|policy| *policy > Policy::Allow));
        ruled.map(|(origin, _)| origin.clone()).collect()
    }
}

fn list(table: &Table) -> Vec<Rule> {
    let rules = table.iter().flat_map(|(origin, rules)| rules.iter().map(move |rule| (origin, rule)));
    rules.map(|(origin, (tool, &policy))| Rule { origin: origin.clone(), tool: tool.clone(), policy }).collect()
}
