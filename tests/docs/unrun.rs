//! The lines that a test cannot run, and what can be checked of each.

use std::fs;
use std::process::Command;

use serde_json::Value;
use webmcp::link::Link;

use crate::page::ROOT;
use crate::{Verdict, require};

/// These wait for a person or an MCP client, or would reach the developer's own browser and ports.
const NOT_UNATTENDED: [&str; 6] = ["approve", "mcp", "--follow", "--watch", "attach", "--debug-port"];

/// None for a line that can be run.
pub fn check(line: &str) -> Option<Verdict> {
    let words = shlex::split(line).unwrap_or_else(|| panic!("a quote is left open in `{line}`"));
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    Some(match words[..] {
        ["webmcp", ..] if words.iter().any(|word| NOT_UNATTENDED.contains(word)) => parses(&words),
        // These need a model.
        ["webmcp", "chat" | "eval" | "compare" | "generate" | "improve", ..] => parses(&words),
        ["webmcp", ..] | ["npm", "init", ..] => return None,
        [script, ..] if script.starts_with("scripts/") => which::which(ROOT.join(script)).map(drop).map_err(show),
        ["cargo", "install", .., package] => parses(&words).and(is_package(package)),
        ["sudo", "apt", "remove", package] => is_package(package),
        ["sudo", "apt", "install", file] => {
            let name = format!("./target/release/bundle/deb/webmcp-inspector_{}_", env!("CARGO_PKG_VERSION"));
            require(file.starts_with(&name), &format!("scripts/package makes {name}*.deb"))
        }
        ["npm", "install", ref packages @ ..] => packages.iter().try_for_each(|package| is_used_by_kit(package)),
        ["xdg-open", link] => link.parse::<Link>().map(drop).map_err(show),
        _ => Err("tests/docs/unrun.rs does not know how to check this".into()),
    })
}

/// The real program reads the arguments, and stops at a final `--help`.
pub fn parses(words: &[&str]) -> Verdict {
    let program = if words[0] == "webmcp" { env!("CARGO_BIN_EXE_webmcp") } else { words[0] };
    let output = Command::new(program).args(&words[1..]).arg("--help").output().unwrap();
    require(output.status.success(), &String::from_utf8_lossy(&output.stderr))
}

fn is_package(name: &str) -> Verdict {
    let names = |manifest| read(manifest).contains(&format!("\nname = \"{name}\"\n"));
    require(names("Cargo.toml") || names("src-tauri/Cargo.toml"), "the workspace has no such package")
}

fn is_used_by_kit(package: &str) -> Verdict {
    let kit: Value = webmcp::json::parse_bounded(&read("kit/package.json")).unwrap();
    let archive = format!("/{}-{}.tgz", kit["name"].as_str().unwrap(), kit["version"].as_str().unwrap());
    let is_tested = package.ends_with(&archive) || kit["devDependencies"].get(package).is_some();
    require(is_tested, &format!("{package} is neither the kit nor a package that it is tested with"))
}

fn read(file: &str) -> String {
    fs::read_to_string(ROOT.join(file)).unwrap()
}

fn show(error: impl ToString) -> String {
    error.to_string()
}
