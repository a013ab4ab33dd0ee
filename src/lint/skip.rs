//! Switches findings off: `rule` for every tool, and `rule:tool` for one.

use super::catalog;
use crate::api::{Error, Finding, Result};
use crate::text::intended_word;

/// Refuses a skip that could never match. Its tool is not looked up, as it may be on a page that is not open.
pub fn check_skip(skip: &str) -> Result<()> {
    let (rule, tool) = parts(skip);
    let ids: Vec<_> = catalog::ALL.iter().map(|rule| rule.id).collect();
    if !ids.contains(&rule) {
        let way_out = match intended_word(rule, &ids) {
            Some(id) => format!("Did you mean \"{id}\"?"),
            None => format!("Write RULE or RULE:TOOL. The rules are: {}.", ids.join(", ")),
        };
        return Err(Error::bad_input(format!("There is no lint rule \"{rule}\". {way_out}")));
    }
    if tool == Some("") {
        return Err(Error::bad_input(format!("\"{skip}\" names no tool. Write {rule}:TOOL, or {rule} for all tools.")));
    }
    Ok(())
}

pub fn is_skipped(finding: &Finding, skips: &[String]) -> bool {
    let mut skips = skips.iter().map(|skip| parts(skip));
    skips.any(|(rule, tool)| rule == finding.rule && (tool.is_none() || tool == finding.tool.as_deref()))
}

fn parts(skip: &str) -> (&str, Option<&str>) {
    skip.split_once(':').map_or((skip.trim(), None), |(rule, tool)| (rule.trim(), Some(tool.trim())))
}
