//! A Vite + React app with a login and three routes, from `init` to green, and then to red in three ways.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::{read, write};

const PASSWORD: &str = "Grüezi-mitenand-42";

struct App {
    inspector: Inspector,
    port: u16,
}

impl App {
    /// It borrows the window's packages one by one, so that Vite's cache is its own.
    fn install() -> Self {
        let (inspector, root) = (Inspector::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
        let copy =
            Command::new("cp").arg("-R").arg(root.join("tests/checks/expenses/.")).arg(inspector.folder()).status();
        assert!(copy.unwrap().success());
        std::fs::create_dir(inspector.folder().join("node_modules")).unwrap();
        for package in [".bin", "react", "react-dom", "vite"] {
            let installed = root.join("ui/node_modules").join(package).canonicalize().expect("run `npm ci` in ui/");
            std::os::unix::fs::symlink(installed, inspector.folder().join("node_modules").join(package)).unwrap();
        }
        Self { inspector, port: free_port() }
    }

    /// Starts from a folder below the project's.
    #[track_caller]
    fn check(&self, args: &[&str], passes: bool) -> Value {
        let mut command = check_command(&self.inspector, &[args, &["--json", "--html", "../check.html"]].concat());
        command
            .env("PORT", self.port.to_string())
            .env("QA_PASSWORD", PASSWORD)
            .env("npm_config_update_notifier", "false");
        let outcome = Outcome::of(command.current_dir(self.inspector.folder().join("src")).spawn().unwrap());
        assert_eq!((outcome.code, &outcome.json()["passed"]), (i32::from(!passes), &json!(passes)), "{outcome:?}");
        assert!(!format!("{outcome:?}{}", read(&self.inspector, "check.html")).contains(PASSWORD));
        expect_gone(self.port);
        outcome.json()
    }

    #[track_caller]
    fn check_broken(&self, file: &str, from: &str, to: &str, args: &[&str]) -> Value {
        let sound = read(&self.inspector, file);
        assert!(sound.contains(from));
        write(&self.inspector, file, sound.replace(from, to));
        let report = self.check(args, false);
        write(&self.inspector, file, sound);
        report
    }

    fn line(&self, file: &str, text: &str) -> Value {
        json!({ "file": file, "line": 1 + read(&self.inspector, file).lines().position(|it| it.contains(text)).unwrap() })
    }
}

#[test]
fn an_app_goes_from_init_to_green_and_then_to_red_by_a_tool_a_contract_and_its_login() {
    let app = App::install();
    app.inspector.json(&["init", &format!("http://127.0.0.1:{}", app.port)]);
    let mut project: Value = serde_json::from_str(&read(&app.inspector, CONFIG)).unwrap();
    assert_eq!(
        [&project["server"], &project["suites"]],
        [&json!({"command": "npm run dev"}), &json!(["*.evals.json"])]
    );

    // Vite may be slow on a busy machine.
    project["timeout"] = json!(120);
    let routes = [("/", "get_total"), ("/expenses", "add_expense"), ("/settings", "set_currency")];
    project["routes"] = routes.map(|(path, tool)| json!({ "path": path, "waitFor": [tool] })).into();
    project["setup"] =
        json!([{ "url": "/login", "functionName": "sign_in", "arguments": { "password": { "$env": "QA_PASSWORD" } } }]);
    write(&app.inspector, CONFIG, format!("{project:#}"));
    app.check(&["--update"], true);
    let snapshot = read(&app.inspector, "tools.json");

    let green = app.check(&[], true);
    let tools = json!([["get_total"], ["add_expense", "get_total", "list_expenses"], ["set_currency"]]);
    assert_eq!(column(&green["routes"], "tools"), tools);
    assert_eq!(column(&green["cases"], "status"), json!(["passed", "passed"]));
    assert_eq!([&green["changes"], &green["untested"]], [&json!([]), &json!(["set_currency"])]);

    let tool = app.check_broken("src/tools.js", ".at(-1)", ".at(0)", &[]);
    assert_eq!([column(&tool["cases"], "status"), tool["changes"].clone()], [json!(["passed", "failed"]), json!([])]);
    assert_eq!(tool["cases"][1]["location"], json!({ "file": "spesen.evals.json", "line": 6 }));

    let contract = app.check_broken("src/tools.js", "maximum: 5000", "maximum: 500", &["--grep", "übersicht"]);
    assert_eq!(column(&contract["changes"], "message"), json!(["has its maximum changed from 5000 to 500"]));
    assert_eq!(contract["changes"][0]["location"], app.line("src/tools.js", "\"add_expense\""));
    assert_eq!(column(&contract["cases"], "status"), json!(["passed"]));

    let login = app.check_broken("vite.config.js", "`session=", "`sid=", &["--update"]);
    for route in login["routes"].as_array().unwrap() {
        assert!(route["failure"].as_str().is_some_and(|failure| failure.contains("/login")), "{route}");
    }
    assert_eq!(read(&app.inspector, "tools.json"), snapshot);
}
