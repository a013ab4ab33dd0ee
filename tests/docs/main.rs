//! Keeps README.md, docs/ and skills/ true.
//!
//! The lines of a page's `sh` blocks run in order, in one folder, and must exit with 0, or with N if they end in
//! `# exits N`. A block that follows a line such as "`evals.json`:" is saved under that name first. `localhost:3000`
//! stands for the demo, which agents are allowed to use, and `127.0.0.1:8000` for the page's own `index.html` and
//! `main.js`. A page that opens nothing itself finds the demo open, a call in the log and a snapshot in `tools.json`.
//!
//! A line that installs, builds or needs a person is not run: `unrun.rs` checks what it can, and a line that it does
//! not know fails. In running text, `webmcp` commands must parse, and paths and links must exist.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod page;
mod reader;
mod unrun;

use page::{Page, ROOT};
use reader::Reader;
use support::Inspector;

#[test]
fn the_commands_work_as_written() {
    let host = Inspector::new();
    let demo = host.json(&["demo"])["origin"].as_str().unwrap().to_owned();
    expect_no_faults(|page| {
        let mut reader = None;
        let mut follow = |line: &String| {
            unrun::check(line).unwrap_or_else(|| reader.get_or_insert_with(|| Reader::of(page, &demo)).run(line))
        };
        page.commands.iter().map(|line| (line.clone(), follow(line))).collect()
    });
}

#[test]
fn the_commands_and_paths_in_running_text_exist() {
    let check = |span: &String| {
        let words = shlex::split(span).unwrap_or_default();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let outcome = match words[..] {
            ["webmcp", "COMMAND", ..] => return None,
            ["webmcp", _, ..] => unrun::parses(&words),
            [path, ..] if is_source(path) => require(ROOT.join(path).exists(), "there is no such path"),
            _ => return None,
        };
        Some((span.clone(), outcome))
    };
    expect_no_faults(|page| page.spans.iter().filter_map(check).collect());
}

#[test]
fn relative_links_lead_somewhere() {
    let follow = |page: &Page, link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
        require(target.exists(), "there is no such file")?;
        require(anchor.is_empty() || Page::read(target).anchors.iter().any(|it| it == anchor), "no such heading")
    };
    expect_no_faults(|page| {
        let relative = page.links.iter().filter(|link| !link.contains("://"));
        relative.map(|link| (link.clone(), follow(page, link))).collect()
    });
}

type Verdict = Result<(), String>;

fn require(holds: bool, fault: &str) -> Verdict {
    holds.then_some(()).ok_or(fault.into())
}

/// A path in one of the repository's folders, and neither a pattern nor the output of a build.
fn is_source(path: &str) -> bool {
    let in_folder =
        path.split_once('/').is_some_and(|(top, _)| !["", "target"].contains(&top) && ROOT.join(top).is_dir());
    in_folder && !path.contains(['*', '{']) && !path.contains("/dist")
}

fn expect_no_faults(check: impl Fn(&Page) -> Vec<(String, Verdict)>) {
    let (mut checked, mut faults) = (0, String::new());
    for page in Page::all() {
        for (subject, verdict) in check(&page) {
            checked += 1;
            faults.extend(verdict.err().map(|fault| format!("\n{}: `{subject}`: {fault}", page.path.display())));
        }
    }
    assert!(checked > 0 && faults.is_empty(), "of {checked}:{faults}");
}
