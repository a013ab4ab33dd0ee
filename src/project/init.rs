//! Writes a first project file.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use url::{Host, Url};

use super::{FILE_NAME, schema, suites};
use crate::api::{Context, Error, Result};
use crate::json;

const SCHEMA_FILE: &str = "webmcp.schema.json";
const SCRIPTS: [&str; 4] = ["dev", "start", "serve", "develop"];
const LOCK_FILES: [(&str, &str); 5] = [
    ("package-lock.json", "npm"),
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];
const SUITE_PATTERNS: [&str; 3] = ["evals.json", "*.evals.json", "evals/*.json"];

#[derive(Serialize)]
pub struct Created {
    /// Their names.
    pub files: Vec<&'static str>,
    /// What the project file holds.
    pub project: Value,
}

/// Never overwrites a file.
pub fn init(folder: &Path, url: &str) -> Result<Created> {
    let url = crate::origin::address(url)?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::bad_input(
            "A project file is made to be committed. Leave the user and password out of the URL, and add them under \"basicAuth\", with $env.",
        ));
    }
    let page = url.to_file_path().ok().filter(|_| url.scheme() == "file");
    let page = page.as_ref().and_then(|page| page.strip_prefix(folder).ok()?.to_str());
    let mut project = json!({ "$schema": format!("./{SCHEMA_FILE}"), "url": page.unwrap_or(url.as_str()) });
    if let Some(command) = dev_command(folder).filter(|_| is_local(&url)) {
        project["server"] = json!({ "command": command });
    }
    if url.has_host() {
        project["routes"] = json!([url[url::Position::BeforePath..]]);
    }
    let holds_suites =
        |pattern: &&str| suites::matching(folder, pattern).is_ok_and(|files| files.iter().all(|file| is_suite(file)));
    project["suites"] = SUITE_PATTERNS.into_iter().filter(holds_suites).collect();
    // `check --update` would replace a tools.json that serves another purpose.
    project["snapshot"] = json!(if folder.join("tools.json").exists() { "webmcp.tools.json" } else { "tools.json" });

    if !create(&folder.join(FILE_NAME), &format!("{project:#}\n"))? {
        return Err(Error::bad_input(format!("There is a {FILE_NAME} here already. Edit it, or remove it first.")));
    }
    let schema_file = create(&folder.join(SCHEMA_FILE), &schema::text())?.then_some(SCHEMA_FILE);
    Ok(Created { files: [FILE_NAME].into_iter().chain(schema_file).collect(), project })
}

/// False if the file exists.
fn create(path: &Path, text: &str) -> Result<bool> {
    match std::fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).context(format!("Cannot write {}", path.display())),
    }
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        None => false,
    }
}

/// In a monorepo, the lock file is in a folder above.
fn dev_command(folder: &Path) -> Option<String> {
    let package = read_json(&folder.join("package.json"))?;
    let script = SCRIPTS.into_iter().find(|script| package["scripts"][script].is_string())?;
    let named = package["packageManager"].as_str().and_then(|manager| manager.split('@').next());
    let declared = LOCK_FILES.into_iter().find(|(_, manager)| named == Some(manager));
    let locked = || folder.ancestors().find_map(|it| LOCK_FILES.into_iter().find(|(file, _)| it.join(file).exists()));
    let manager = declared.or_else(locked).map_or("npm", |(_, manager)| manager);
    Some(format!("{manager} run {script}"))
}

fn is_suite(file: &Path) -> bool {
    read_json(file).is_some_and(|suite| suite[0].get("expectedCall").is_some())
}

fn read_json(file: &Path) -> Option<Value> {
    json::parse(&json::read_text(file, 64 << 20).ok()?).ok()
}
