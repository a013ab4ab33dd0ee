//! `rules.json`. It is read strictly, because a key that is ignored can turn an exception into an Allow for everything.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::api::{Context, Error, Result, Rule};
use crate::file::AtomicFile;
use crate::{json, origin};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    rules: Vec<Rule>,
}

/// Read on its own first, as a newer format may have keys that this one does not know.
#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// None if there is no file. A broken link is an error.
pub fn read(path: &Path) -> Result<Option<String>> {
    let is_missing = path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    (!is_missing).then(|| json::read_text(path, 64 << 20)).transpose()
}

/// Takes what [`read`] returned.
pub fn parse(path: &Path, text: &Result<Option<String>>) -> Result<Table> {
    let name = path.display();
    let table = match text {
        Ok(None) => Ok(Table::default()),
        Ok(Some(text)) if json::parse(text).is_ok_and(|header: Header| header.version > FORMAT_VERSION) => {
            return Err(Error::failed(format!("The rules in {name} are from a newer version. Upgrade to it.")));
        }
        Ok(Some(text)) => to_table(text),
        Err(error) => Err(error.clone()),
    };
    table.map_err(|Error { message, .. }| {
        let cause = message.trim_end_matches('.');
        Error::failed(format!("Cannot read the rules in {name}: {cause}. Fix the file, or remove it to have none."))
    })
}

fn to_table(text: &str) -> Result<Table> {
    let file: File = json::parse(text).map_err(|cause| match cause.is_data() {
        true => Error::failed(cause.to_string()),
        false => Error::failed(format!("it is not JSON ({cause})")),
    })?;
    let mut table = Table::default();
    for (number, Rule { origin, tool, policy }) in (1..).zip(file.rules) {
        let place = format!("rule {number}");
        let origin = origin::parse(&origin).context(&place)?;
        if table.set(origin.clone(), tool.clone(), Some(policy)).context(&place)?.is_some() {
            let subject = tool.map_or(origin.clone(), |tool| format!("{tool} of {origin}"));
            return Err(Error::failed(format!("{place} is a second rule for {subject}")));
        }
    }
    Ok(table)
}

/// Returns the text that it wrote.
pub fn write(path: &Path, table: &Table) -> Result<String> {
    let file = File { version: FORMAT_VERSION, rules: table.list() };
    let text = serde_json::to_string_pretty(&file).expect("rules are JSON");
    let output = AtomicFile::new(path, None)?;
    output.file().write_all(text.as_bytes()).context(format!("Cannot write {}", path.display()))?;
    output.finish().map(|()| text)
}
