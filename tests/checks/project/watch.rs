use std::io::{BufRead, BufReader};
use std::sync::mpsc;

use super::*;
use crate::support::TIMEOUT;
use crate::{read, write};

/// A test that fails must not leave it watching.
struct Watcher(std::process::Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn it_runs_again_after_each_change_and_keeps_its_server() {
    let inspector = Inspector::new();
    let port = server::project(&inspector, "plain", "/");
    write(&inspector, ".gitignore", "*.log");
    let mut watcher =
        Watcher(check_command(&inspector, &["--watch", "--json", "--html", "check.html"]).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    let streams: [Box<dyn std::io::Read + Send>; 2] =
        [Box::new(watcher.0.stdout.take().unwrap()), Box::new(watcher.0.stderr.take().unwrap())];
    for (stream, sender) in streams.into_iter().zip([sender.clone(), sender]) {
        std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.ok()?).ok()));
    }
    let expect = |text: &str| {
        let mut seen = Vec::<String>::new();
        while !seen.last().is_some_and(|line| line.contains(text)) {
            seen.push(lines.recv_timeout(TIMEOUT).unwrap_or_else(|_| panic!("no {text} in {seen:?}")));
        }
    };
    expect(r#""passed":true"#);

    write(&inspector, "index.html", page(&[tool("seats", 9), tool("tables", 2)]));
    expect(r#""untested":["tables"]"#);

    write(
        &inspector,
        "evals.json",
        json!([{ "name": "Two", "expectedCall": [{ "functionName": "tables", "result": 1 }] }]),
    );
    expect(r#""name":"Two""#);

    let project = read(&inspector, CONFIG);
    write(&inspector, CONFIG, project.replace("suites", "sutes"));
    expect("/sutes is an unknown key");
    write(&inspector, CONFIG, project.replace(r#"["/"]"#, r#"["/other"]"#));
    expect(r#""name":"/other""#);

    signal(&watcher.0, "INT");
    assert!(watcher.0.wait().unwrap().success());
    assert_eq!(read(&inspector, "starts.log"), "started\n");
    expect_gone(port);
}
