//! Adds cases to the end of a suite, and leaves all that it has as it was written.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::file::{self, MAX_BYTES};
use crate::api::{Context, Result};
use crate::file::AtomicFile;
use crate::json;

/// Makes the file if there is none. Returns the names of the cases: one that is taken gets a number.
pub fn append(path: &Path, mut cases: Vec<Value>) -> Result<Vec<String>> {
    let old = text_of(path)?;
    let mut taken: HashSet<_> = file::parse(&old, path)?.into_iter().map(|case| case.name).collect();
    let mut names = Vec::new();
    for case in &mut cases {
        let wanted = case["name"].as_str().unwrap_or("Case").to_owned();
        let numbered = (2..).map(|number| format!("{wanted} ({number})"));
        let name = [wanted.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()));
        case["name"] = name.clone().into();
        names.extend(name);
    }
    let new = extended(&old, &cases);
    file::parse(&new, path)?;
    store(path, &new).map(|()| names)
}

/// For adding to one suite many times. It keeps the cases' names, and does not check the old cases again.
pub fn extend(path: &Path, cases: &[Value]) -> Result<()> {
    file::parse(&extended("[]", cases), path)?;
    let old = text_of(path)?;
    json::parse::<Vec<IgnoredAny>>(&old).context(format!("Cannot add to {}", path.display()))?;
    store(path, &extended(&old, cases))
}

/// A file that is missing or empty is a suite with no cases.
pub fn text_of(path: &Path) -> Result<String> {
    let text = if path.exists() { json::read_text(path, MAX_BYTES)? } else { String::new() };
    Ok(if text.trim().is_empty() { "[]\n".into() } else { text })
}

fn store(path: &Path, text: &str) -> Result<()> {
    match path.metadata() {
        Ok(metadata) => rewrite(path, text, metadata.permissions()),
        Err(_) => crate::file::write(path, text),
    }
}

/// The text of an array with more items, which get its indentation and line endings.
pub fn extended(array: &str, items: &[Value]) -> String {
    if items.is_empty() {
        return array.into();
    }
    let closing = array.rfind(']').expect("it is an array");
    let head = array[..closing].trim_end();
    let indents = head.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.skip(1).find(|indent| !indent.is_empty()).unwrap_or("  ");

    let mut written = Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(indent.as_bytes()));
    items.serialize(&mut written).expect("values can be written");
    let written = String::from_utf8(written.into_inner()).expect("JSON is text");
    let lines = written[1..written.len() - 1].replace('\n', if array.contains("\r\n") { "\r\n" } else { "\n" });
    format!("{head}{}{lines}{}", if head.ends_with('[') { "" } else { "," }, &array[closing..])
}

/// Keeps the file's encoding and byte order mark.
fn rewrite(path: &Path, text: &str, permissions: std::fs::Permissions) -> Result<()> {
    let attempt = format!("Cannot write {}", path.display());
    let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let bytes = match std::fs::read(path).context(&attempt)?[..] {
        [0xFF, 0xFE, ..] => marked().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked().flat_map(u16::to_be_bytes).collect(),
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
    };
    let output = AtomicFile::new(path, None)?;
    std::io::Write::write_all(&mut output.file(), &bytes).context(&attempt)?;
    output.file().set_permissions(permissions).context(&attempt)?;
    output.finish()
}
