use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn read(text: &str) -> Result<Project> {
    Project::read(&folder_with(&[(FILE_NAME, text)]).path().join(FILE_NAME))
}

/// Asks for every key.
fn use_all(project: &Project) -> Result<()> {
    project.target()?;
    project.routes()?;
    project.server()?;
    project.selection()?;
    project.lint()?;
    project.snapshot()?;
    project.model()?;
    project.recording()?;
    Ok(())
}

fn every_key() -> Value {
    json!({
        "$schema": "./webmcp.schema.json",
        "url": "localhost:5173/app/",
        "server": { "command": "npm run dev", "timeout": 1.5, "url": "http://localhost:5173/health" },
        "routes": ["/", { "path": "größe", "waitFor": ["add_expense"] }],
        "storageState": "./auth.json",
        "setup": [{ "functionName": "sign_in", "arguments": { "password": { "$env": "PATH" } }, "url": "/login" }],
        "headers": { "X-Staging": { "$env": "PATH" } },
        "basicAuth": { "username": "qa", "password": "open sesame" },
        "insecure": true, "attach": "9222", "browserArgs": ["--lang=de"], "waitFor": ["search"], "timeout": 2,
        "suites": [], "workers": 2.0, "shard": "1/2", "grep": "cart",
        "snapshot": "tools.json",
        "lint": { "skip": ["long-description", "similar-tools:mark_all_read"], "strict": true },
        "model": "ollama:qwen3",
        "evals": { "runs": 5.0, "minPass": 0.9, "maxSteps": 4, "recording": "recording.json" },
    })
}

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/webmcp.schema.json");
    if std::fs::read_to_string(path).ok() != Some(schema::text()) {
        std::fs::write(path, schema::text()).unwrap();
        panic!("{path} was stale and has been rewritten: commit it");
    }
}

#[test]
fn an_editor_accepts_every_key_and_a_variable_for_a_string_and_nothing_else() {
    let published: Value = serde_json::from_str(&schema::text()).unwrap();
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(keys(&published["properties"]), keys(&every_key()));

    let editor = jsonschema::validator_for(&published).unwrap();
    assert!(editor.is_valid(&every_key()));
    assert!(editor.is_valid(&json!({ "url": { "$env": "A" }, "routes": [{ "$env": "B" }] })));
    for wrong in [json!({}), json!({ "url": "a", "route": [] }), json!({ "url": "a", "insecure": { "$env": "A" } })] {
        assert!(!editor.is_valid(&wrong) && read(&wrong.to_string()).is_err(), "{wrong}");
    }
}

#[test]
fn every_key_is_read() {
    let project = read(&every_key().to_string()).unwrap();
    use_all(&project).unwrap();
    let (target, path) = (project.target().unwrap(), std::env::var("PATH").unwrap());
    assert_eq!(target.url_of(&project.routes().unwrap()[1]).unwrap(), "http://localhost:5173/app/gr%C3%B6%C3%9Fe");
    assert_eq!((target.storage_state, target.timeout_ms), (Some(project.folder().join("auth.json")), Some(2000)));
    assert_eq!(target.setup[0].arguments, json!({ "password": path }));
    assert_eq!(project.secrets(), [path.as_str(); 2]);
    assert_eq!(project.server().unwrap().unwrap().timeout, Duration::from_millis(1500));
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_way_out() {
    let mistakes = [
        (r#""sutes": []"#, r#":3: /sutes is an unknown key. Write "suites"."#),
        (r#""server": {"comand": "x"}"#, r#":3: /server/comand is an unknown key. Write "command"."#),
        (r#""server": {"command": "x", "port": 1}"#, "/server/port is an unknown key. The keys here are command, url"),
        (
            "\"routes\": [\"/\",\n{\"path\": \"/a\", \"waitfor\": []}]",
            r#":4: /routes/1/waitfor is an unknown key. Write "waitFor""#,
        ),
        (r#""routes": [{"path": "/a", "waitFor": "x"}]"#, ":3: /routes/0/waitFor must be an array"),
        (r#""routes": ["http://"]"#, r#":3: /routes/0: "http://" is not a route"#),
        (r#""routes": []"#, ":3: /routes must have 1 or more items"),
        (r#""timeout": 0"#, ":3: /timeout must be above 0"),
        (r#""server": {"command": "x", "timeout": 1e30}"#, ":3: /server/timeout must be at most 86400"),
        (r#""workers": 1.5"#, ":3: /workers must be an integer"),
        (r#""shard": "3/2""#, ":3: /shard is not a shard"),
        (r#""lint": {"skip": ["long-descripton"]}"#, ":3: /lint/skip/0: "),
        (r#""url": "localhost:2""#, ":3: /url is given more than once"),
        (
            r#""headers": {"A": {"$env": "WEBMCP_NEVER_SET"}}"#,
            "/headers/A needs the environment variable WEBMCP_NEVER_SET",
        ),
        ("// A note", "is not JSON: key must be a string at line 3"),
    ];
    for (line, expected) in mistakes {
        let error =
            read(&format!("{{\r\n\"url\": \"localhost:1\",\r\n{line}\r\n}}")).and_then(|it| use_all(&it)).unwrap_err();
        assert!(error.message.contains(FILE_NAME) && error.message.contains(expected), "{line}: {error}");
        assert_eq!(error.code, crate::api::ErrorCode::BadInput);
    }
}

#[test]
fn a_variable_is_needed_only_for_its_own_key() {
    let project = read(r#"{"url": "localhost:1", "headers": {"A": {"$env": "WEBMCP_NEVER_SET"}}}"#).unwrap();
    assert_eq!(crate::check::outline(&project).unwrap().routes[0].url, "http://localhost:1/");
}

#[test]
fn patterns_find_each_suite_once_and_leave_packages_alone() {
    let files = ["e/b.json", "e/a.json", "e/deep/c.json", "e/node_modules/p/d.json", "e/.e.json", "[id]/f.json"];
    let folder = folder_with(&files.map(|name| (name, "[]")));
    let found = |patterns: &[&str]| {
        let file = folder.path().join(FILE_NAME);
        std::fs::write(&file, json!({ "url": "localhost:1", "suites": patterns }).to_string()).unwrap();
        let project = Project::read(&file).unwrap();
        project.suite_files().map(|files| files.iter().map(|file| project.relative(file)).collect::<Vec<_>>())
    };
    assert_eq!(found(&["./e/b.json", "e/*.json"]).unwrap(), ["e/b.json", "e/a.json"]);
    assert_eq!(found(&["e/**/*.json"]).unwrap(), ["e/a.json", "e/b.json", "e/deep/c.json"]);
    assert_eq!(found(&["*/{a,c}.json", "[id]/f.json"]).unwrap(), ["e/a.json", "[id]/f.json"]);
    for (pattern, expected) in [
        ("x/*.json", "matches no file"),
        ("x.json", "matches no file"),
        ("e", "is a folder"),
        ("e/[", "is not a pattern"),
    ] {
        let message = found(&["e/a.json", pattern]).unwrap_err().message;
        assert!(message.contains("/suites/1") && message.contains(expected), "{message}");
    }
}

#[test]
fn init_finds_the_dev_command_and_suites_and_overwrites_nothing() {
    let folder = folder_with(&[
        ("pnpm-lock.yaml", ""),
        ("web/package.json", "\u{feff}{\"scripts\": {\"start\": \"a\", \"dev\": \"b\"}}"),
        ("web/evals/a.json", r#"[{"expectedCall": []}]"#),
        ("web/evals.json", "{}"),
        ("web/tools.json", "theirs"),
        ("web/webmcp.schema.json", "theirs"),
    ]);
    let web = folder.path().join("web");
    let Created { files, project } = init(&web, "localhost:5173/app?x=1").unwrap();
    assert_eq!(files, [FILE_NAME]);
    assert_eq!(project["server"], json!({ "command": "pnpm run dev" }));
    assert_eq!([&project["routes"], &project["suites"]], [&json!(["/app?x=1"]), &json!(["evals/*.json"])]);
    assert_eq!(project["snapshot"], "webmcp.tools.json");
    use_all(&Project::read(&web.join(FILE_NAME)).unwrap()).unwrap();

    let text = |path: &Path| std::fs::read_to_string(path).unwrap();
    assert!(init(&web, "localhost:1").is_err_and(|error| error.message.contains("already")));
    assert_eq!(text(&web.join(FILE_NAME)), format!("{project:#}\n"));
    assert_eq!(text(&web.join("webmcp.schema.json")), "theirs");

    std::fs::remove_file(web.join(FILE_NAME)).unwrap();
    assert!(init(&web, "https://staging.example").unwrap().project.get("server").is_none());
}

fn any_value() -> impl Strategy<Value = Value> {
    let key = prop::sample::select(vec!["$env", "path", "command", "url", "timeout", "skip", "functionName", "a/~"]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "\\PC{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 8, 3, move |inner| {
        let fields = prop::collection::vec((key.clone(), inner.clone()), 0..3).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..crate::seeded() })]

    #[test]
    fn any_value_is_used_or_refused_at_its_key(at in any::<prop::sample::Index>(), value in any_value()) {
        let mut file = every_key();
        let keys: Vec<_> = file.as_object().unwrap().keys().cloned().collect();
        let key = at.get(&keys);
        file[key] = value;
        if let Err(error) = read(&format!("{file:#}")).and_then(|project| use_all(&project)) {
            prop_assert!(error.message.contains(&format!("/{key}")), "{}", error);
        }
    }
}
