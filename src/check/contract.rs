//! Compares the tools of all routes with the snapshot, or writes it.

use std::path::PathBuf;
use std::slice;

use super::routes::Visit;
use super::sources::Sources;
use crate::api::{CheckChange, ContractChange, Definition, Location, Result, SnapshotReport};
use crate::project::Project;
use crate::{contract, json};

const UPDATE: &str = "`webmcp check --update`";

pub struct Snapshot {
    path: PathBuf,
    name: String,
    /// None if it has not been written yet.
    pub tools: Option<Vec<Definition>>,
}

impl Snapshot {
    /// One that is to be replaced need not be readable: it may hold a merge conflict.
    pub fn read(project: &Project, is_replaced: bool) -> Result<Option<Self>> {
        let Some(path) = project.snapshot()? else { return Ok(None) };
        let tools = match path.exists().then(|| contract::read(&path)).transpose() {
            Err(_) if is_replaced && has_conflict(&path) => None,
            tools => tools?,
        };
        Ok(Some(Self { name: project.relative(&path), path, tools }))
    }

    pub fn check(&self, visits: &[Visit], update: bool, sources: &Sources) -> (SnapshotReport, Vec<CheckChange>) {
        let tools = contract::of(&visits.iter().flat_map(|visit| visit.tools.clone()).collect::<Vec<_>>());
        let is_complete = visits.iter().all(Visit::has_loaded);
        let changes = self.tools.as_ref().map(|old| compare(old, &tools, visits)).unwrap_or_default();
        let changes: Vec<_> = changes
            .into_iter()
            .map(|change| (sources.of_tool(&change.tool).or_else(|| self.location(&change.tool)), change))
            .collect();

        let failure = match (update, &self.tools) {
            (true, _) if !is_complete => Some(format!("{} was not written, since a route failed.", self.name)),
            (true, _) => self.write(&tools).err().map(|error| error.message),
            (false, None) => Some(format!("There is no {} yet. Write it with {UPDATE}, and commit it.", self.name)),
            (false, Some(_)) => None,
        };
        let updated = update && failure.is_none();
        let judged = |(location, change): (_, ContractChange)| CheckChange {
            fails: change.breaking && !updated,
            change,
            location,
        };
        (SnapshotReport { file: self.name.clone(), updated, failure }, changes.into_iter().map(judged).collect())
    }

    /// A file that is current is left alone, so that no dev server or watcher sees a change.
    fn write(&self, tools: &[Definition]) -> Result<()> {
        let text = contract::text(tools)?;
        let is_current = std::fs::read(&self.path).is_ok_and(|old| old == text.as_bytes());
        // If this fails, the next line says why.
        let _ = self.path.parent().map(std::fs::create_dir_all);
        if is_current { Ok(()) } else { crate::file::write(&self.path, &text) }
    }

    fn location(&self, tool: &str) -> Option<Location> {
        let at = self.tools.as_ref()?.iter().position(|old| old.name == tool)?;
        let text = json::read_text(&self.path, contract::MAX_BYTES).ok()?;
        let list = if text.trim_start().starts_with('[') { "" } else { "/tools" };
        Some(Location { file: self.name.clone(), line: json::line_of(&text, &format!("{list}/{at}/name")) })
    }
}

fn has_conflict(path: &std::path::Path) -> bool {
    json::read_text(path, contract::MAX_BYTES).is_ok_and(|text| text.lines().any(|line| line.starts_with("<<<<<<<")))
}

/// Routes may define one name differently. [`contract::compare`] is content if any of them still fits the snapshot,
/// so each of them is also compared with the closest one there.
fn compare(old: &[Definition], new: &[Definition], visits: &[Visit]) -> Vec<ContractChange> {
    let closest = |tool: &Definition| {
        let earlier = old.iter().filter(|old| old.name == tool.name);
        earlier
            .map(|old| (old, contract::compare(slice::from_ref(old), slice::from_ref(tool))))
            .min_by_key(|(_, changes)| (changes.iter().filter(|change| change.breaking).count(), changes.len()))
    };
    let common = if visits.iter().all(Visit::has_loaded) {
        contract::compare(old, new)
    } else {
        // What we did not see may be on the route that failed.
        contract::compare(&new.iter().filter_map(closest).map(|(old, _)| old.clone()).collect::<Vec<_>>(), new)
    };
    let mut changes = common.clone();
    for variant in new.chunk_by(|a, b| a.name == b.name).filter(|variants| variants.len() > 1).flatten() {
        for change in closest(variant).into_iter().flat_map(|it| it.1).filter(|change| !common.contains(change)) {
            let routes = visits.iter().filter(|visit| contract::of(&visit.tools).contains(variant));
            let routes = routes.map(|visit| visit.report.name.as_str()).collect::<Vec<_>>().join(", ");
            changes.push(ContractChange { message: format!("{} on {routes}", change.message), ..change });
        }
    }
    changes.sort_by_key(|change| !change.breaking);
    changes.dedup();
    changes
}
