use serde_json::{Value, json};

use crate::support::Chromium;
use crate::{sample_calls, with_calls};

#[test]
fn a_report_follows_the_filter_and_is_redacted_and_private() {
    let inspector = with_calls(&sample_calls());
    for format in ["html", "md", "json", "jsonl", "csv"] {
        let exported = inspector.json(&["export", "status:error", "--format", format, "-o", "report"]);
        assert_eq!(exported, json!({ "calls": 1, "redactions": 2 }));
        let report = std::fs::read_to_string(inspector.folder().join("report")).unwrap();
        assert!(report.contains("Card declined") && !report.contains("Desk lamp"), "{report}");
        assert!(!report.contains("4111") && !report.contains("abc123"), "{report}");
    }
    #[cfg(unix)]
    for file in [inspector.folder().join("report"), inspector.home().join("calls.sqlite")] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let inspector = with_calls(&sample_calls());
    let folder = inspector.folder().join("out");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("report"), "old").unwrap();
    for (filter, format, path, cause) in [
        ("stauts:ok", "json", "out/report", "stauts"),
        ("status:error", "evals", "out/report", "a call that succeeded"),
        ("", "json", "out/missing/report", "folder does not exist"),
        ("", "json", "out", "may be replaced"),
        ("", "json", "home/calls.sqlite", "the log itself"),
    ] {
        let outcome = inspector.run(&["export", filter, "--format", format, "-o", path]);
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert_eq!(std::fs::read_to_string(folder.join("report")).unwrap(), "old");
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 1);
}

#[test]
fn hostile_text_stays_text_in_the_html_report() {
    const HOSTILE: &str = r#"</pre></style>"'><script>document.title = 1</script><img src=//a.test>"#;
    fn poison(value: &mut Value) {
        match value {
            Value::String(text) => text.push_str(HOSTILE),
            Value::Array(items) => items.iter_mut().for_each(poison),
            Value::Object(fields) => {
                let is_free = |name: &str| !["startedAt", "status", "kind", "verdict", "reason"].contains(&name);
                fields.iter_mut().filter(|(name, _)| is_free(name)).for_each(|(_, field)| poison(field));
            }
            _ => {}
        }
    }
    let mut calls = sample_calls();
    calls.iter_mut().for_each(poison);
    let inspector = with_calls(&calls);
    inspector.json(&["export", "-o", "report.html"]);

    let browser = Chromium::start();
    let mut tab = browser.open(url::Url::from_file_path(inspector.folder().join("report.html")).unwrap().as_str());
    let seen = tab.eval(
        r##"({
            title: document.title,
            injected: document.querySelectorAll("script, img, [src]").length,
            schemes: [...new Set([...document.links].map((link) => link.protocol))].sort(),
            brokenLinks: [...document.querySelectorAll("[href^='#']")].filter((link) => !document.querySelector(link.hash)).length,
            tools: [...document.querySelectorAll(".call .name")].map((name) => name.textContent),
            definitions: document.querySelectorAll(".definition").length,
            overflows: document.documentElement.scrollWidth > innerWidth,
        })"##,
    );
    let tools: Vec<_> = calls.iter().map(|call| &call["tool"]).collect();
    let expected = json!({
        "title": "WebMCP report: 5 calls", "injected": 0, "schemes": ["file:", "webmcp:"], "brokenLinks": 0,
        "tools": tools, "definitions": 2, "overflows": false,
    });
    assert_eq!(seen, expected);
}
