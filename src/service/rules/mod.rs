//! The rules in force, kept in step with `rules.json`. They are not in the log, so a database fault cannot lift a Deny.

mod file;
mod table;
mod watch;

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use tokio::sync::Notify;

pub use self::table::Table;
use self::watch::Watch;
use super::gate::{FrameOrigins, Gate, GateRules};
use crate::api::{Context, Error, Policy, Result, Rule};

/// How long an editor may take to save the file.
const SAVE_TIME: Duration = Duration::from_millis(500);

pub struct Rules {
    path: PathBuf,
    table: RwLock<Table>,
    last_read: Mutex<LastRead>,
    reloaded: Notify,
    watch: Watch,
}

struct LastRead {
    text: Result<Option<String>>,
    /// Why that text is not in force.
    fault: Option<Error>,
}

impl Rules {
    /// Fails on a file that it cannot read, because starting without it would lift every Deny.
    pub fn load(path: PathBuf) -> Result<Self> {
        let text = file::read(&path);
        let table = RwLock::new(file::parse(&path, &text)?);
        let (last_read, watch) = (Mutex::new(LastRead { text, fault: None }), Watch::start(&path));
        Ok(Self { path, table, last_read, reloaded: Notify::new(), watch })
    }

    pub fn list(&self) -> Vec<Rule> {
        self.table.read().list()
    }

    /// The rule in force for a tool, or with no tool for the frame as a whole.
    pub fn policy(&self, origins: &FrameOrigins, tool: Option<&str>) -> Option<Policy> {
        self.table.read().policy(origins, tool)
    }

    /// Changes one rule of the file as it is now. The change takes effect only once it is on disk.
    pub fn set(&self, origin: String, tool: Option<String>, policy: Option<Policy>) -> Result<()> {
        self.reload().context("The rule is unchanged")?;
        let mut table = self.table.read().clone();
        table.set(origin, tool, policy)?;
        let text = file::write(&self.path, &table).context("The rule is unchanged")?;
        *self.last_read.lock() = LastRead { text: Ok(Some(text)), fault: None };
        *self.table.write() = table;
        Ok(())
    }

    /// The rules as they would be with this one, which is neither saved nor put in force.
    pub fn with(&self, Rule { origin, tool, policy }: Rule) -> Result<Table> {
        let mut table = self.table.read().clone();
        table.set(origin, tool, Some(policy)).map(|_| table)
    }

    /// Why an edit by hand is not in force.
    pub fn fault(&self) -> Option<String> {
        self.last_read.lock().fault.as_ref().map(|fault| format!("{fault} Until then, the earlier rules hold."))
    }

    /// Applies an edit by hand. A missing file does not count yet, as some editors remove it while they save.
    pub fn check_for_edit(&self) {
        if self.path.exists() {
            _ = self.reload();
        }
    }

    /// Watches the file, and returns when an edit by hand has changed the rules or the fault.
    pub async fn edited(&self) {
        let follow = async {
            loop {
                let was_missing = !self.path.exists();
                tokio::time::sleep(SAVE_TIME).await;
                if was_missing {
                    _ = self.reload()
                } else {
                    self.check_for_edit()
                }
                self.watch.touched().await;
            }
        };
        tokio::select! {
            () = follow => {}
            () = self.reloaded.notified() => {}
        }
    }

    /// Keeps the rules that are in force if the file is faulty.
    fn reload(&self) -> Result<()> {
        let (text, mut last_read) = (file::read(&self.path), self.last_read.lock());
        if text != last_read.text {
            let fault = file::parse(&self.path, &text).map(|table| *self.table.write() = table).err();
            *last_read = LastRead { text, fault };
            self.reloaded.notify_one();
        }
        last_read.fault.clone().map_or(Ok(()), Err)
    }
}

impl GateRules for Rules {
    fn gate(&self, origins: &FrameOrigins, tools: &[&str]) -> Gate {
        self.table.read().gate(origins, tools)
    }

    fn ruled_origins(&self) -> Vec<String> {
        self.table.read().ruled_origins()
    }
}
