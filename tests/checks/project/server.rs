//! The dev server is started, waited for, and gone afterwards, however the check ends.

use webmcp::api::CaseId;
use webmcp::check::outline;
use webmcp::project::Project;

use super::*;
use crate::support::Site;
use crate::{read, write};

/// Writes a project that `server.js` serves, and returns its port.
pub fn project(inspector: &Inspector, manner: &str, route: &str) -> u16 {
    let port = free_port();
    write(inspector, "server.mjs", include_str!("server.js"));
    write(inspector, "index.html", page(&[tool("seats", 9)]));
    write(inspector, "evals.json", json!([{ "name": "One", "expectedCall": [{ "functionName": "seats" }] }]));
    let server = json!({ "command": format!("node server.mjs {port} {manner}") });
    let url = format!("http://127.0.0.1:{port}");
    write(inspector, CONFIG, json!({ "url": url, "server": server, "routes": [route], "suites": ["evals.json"] }));
    port
}

#[test]
fn a_server_is_waited_for_and_stopped_with_its_children() {
    for manner in ["starting", "stubborn"] {
        let inspector = Inspector::new();
        let port = project(&inspector, manner, "/");
        let outcome = check(&inspector, &[]);
        assert!(outcome.code == 0 && outcome.stdout.contains("1 tool on 1 route"), "{outcome:?}");
        expect_gone(port);
    }
}

#[test]
fn a_running_server_is_used_and_left_alone() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = site.serve("/", &page(&[tool("seats", 9)]));
    write(&inspector, CONFIG, json!({ "url": url, "server": { "command": "touch started" } }));
    let outcome = check(&inspector, &[]);
    assert!(outcome.code == 0 && outcome.stderr.contains("Using the server that is running"), "{outcome:?}");
    assert!(!inspector.folder().join("started").exists());
}

#[test]
fn the_server_ends_with_a_check_that_is_interrupted_or_killed() {
    for name in ["INT", "KILL"] {
        let inspector = Inspector::new();
        let port = project(&inspector, "plain", "/hang");
        write(&inspector, "requests.log", "");
        let mut command = check_command(&inspector, &["--junit", "junit.xml", "--timeout", "600"]);
        // A process that is killed cannot remove its temporary folder.
        let child = command.env("TMPDIR", inspector.folder()).spawn().unwrap();
        wait_until("the route's request", || read(&inspector, "requests.log").contains("/hang"));
        signal(&child, name);
        let outcome = Outcome::of(child);
        if name == "INT" {
            assert_eq!(outcome.code, 1, "{outcome:?}");
            assert!(read(&inspector, "junit.xml").contains("Interrupted"));
        }
        expect_gone(port);
    }
}

#[test]
fn a_server_that_exits_or_never_answers_fails_with_its_output_in_every_report() {
    let exits = "printf '\\033[31mCannot find module\\033[0m %s\\n' \"$STAGING_KEY\" >&2; exit 7";
    for (command, timeout, expected) in
        [(exits, 600.0, "exited with status 7"), ("sleep 600", 0.2, "did not answer at")]
    {
        let inspector = Inspector::new();
        let url = format!("http://127.0.0.1:{}", free_port());
        let headers = json!({ "X-Staging": { "$env": "STAGING_KEY" } });
        let project = json!({ "url": url, "server": { "command": command, "timeout": timeout }, "headers": headers });
        write(&inspector, CONFIG, format!("{project:#}"));
        let mut check = check_command(&inspector, &["--json", "--junit", "out/junit.xml", "--html", "out/check.html"]);
        let outcome = Outcome::of(check.env("STAGING_KEY", "plain words").spawn().unwrap());
        assert_eq!((outcome.code, &outcome.json()["passed"]), (1, &json!(false)), "{outcome:?}");
        for report in [outcome.stdout, read(&inspector, "out/junit.xml"), read(&inspector, "out/check.html")] {
            assert!(report.contains("webmcp.config.json:4") && report.contains(expected), "{report}");
            assert_eq!(report.contains("Cannot find module [redacted]"), command == exits, "{report}");
        }
    }
}

#[test]
fn a_project_is_listed_without_starting_anything() {
    let inspector = Inspector::new();
    project(&inspector, "plain", "/seats");
    let outline = outline(&Project::read(&inspector.folder().join(CONFIG)).unwrap()).unwrap();
    assert_eq!((outline.routes[0].name.as_str(), &outline.cases[0].tools[..]), ("/seats", &["seats".to_owned()][..]));
    assert_eq!(outline.cases[0].id, CaseId { suite: "evals.json".into(), index: 0 });
    assert!(outline.server_command.unwrap().starts_with("node server.mjs"));
    assert!(!inspector.folder().join("starts.log").exists());
}
