//! Builds the front end, so that cargo alone gives a working window.

use std::fs;
use std::path::Path;
use std::process::Command;

const UI: &str = "../ui";

fn main() {
    for source in ["src", "index.html", "package-lock.json", "vite.config.ts"] {
        println!("cargo::rerun-if-changed={UI}/{source}");
    }
    let modified = |file: &str| fs::metadata(Path::new(UI).join(file)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    npm(&["run", "build"]);
    tauri_build::build();
}

fn npm(arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir(UI).stdout(std::io::stderr()).status();
    let status = status.expect("the window is built with npm: install Node.js 20 or later");
    assert!(status.success(), "`npm {}` failed in ui/", arguments.join(" "));
}
