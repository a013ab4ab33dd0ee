use serde_json::{Value, json};

use crate::desktop::{Desktop, html};
use crate::support::{free_port, listens, wait_until};
use crate::window::*;

const VERDICT: &str = "[aria-label=Verdict]";
const CASES: &str = "[aria-label=Cases]";
const PASSED: &str = "main [aria-label=passed]";
const SERVER: &str = include_str!("../checks/project/server.js");
const TOOLS: &str = "tool('greet', { inputSchema: { type: 'object', properties: { name: { type: 'string' } } } });
    tool('sign_in', { execute: () => fetch('/signed-in').then(() => 'Welcome') });
    tool('hang', { execute: () => fetch('/hang') })";

fn case(name: &str, who: &str, expected: &str) -> Value {
    let call =
        json!({ "functionName": "greet", "arguments": { "name": who }, "result": { "got": { "name": expected } } });
    json!({ "name": name, "expectedCall": [call] })
}

/// A project in a folder of its own, whose server notes each start and request there.
pub struct Project {
    pub desktop: Desktop,
    pub port: u16,
}

impl Project {
    pub fn new(cases: Value) -> Self {
        let project = Self { desktop: Desktop::new(), port: free_port() };
        std::fs::create_dir(project.desktop.file("shop")).unwrap();
        project.write("server.mjs", SERVER);
        project.write("index.html", html(TOOLS));
        project.write("evals.json", cases);
        project.configure("first");
        project
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        std::fs::write(self.desktop.file("shop").join(name), text.to_string()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.desktop.file("shop").join(name)).unwrap_or_default()
    }

    fn configure(&self, word: &str) {
        let config = json!({
            "url": format!("http://127.0.0.1:{}", self.port),
            "server": { "command": format!("echo {word} >> commands.log; node server.mjs {}", self.port) },
            "browserArgs": ["--lang=de"],
            "setup": [{ "functionName": "sign_in" }],
            "routes": ["/", "/bücher"],
            "suites": ["evals.json"],
        });
        self.write("webmcp.config.json", config);
    }

    pub fn open(&self) -> Window {
        let window = Window::open(&self.desktop, &[]);
        window.press("Tests");
        window.sees("main", "webmcp init");
        window.press("Open a project…");
        self.desktop.choose_file("Choose a webmcp.config.json", &self.desktop.file("shop/webmcp.config.json"));
        window.sees("main h1", "shop");
        window
    }
}

#[test]
fn a_project_is_listed_and_runs_only_the_command_that_was_shown() {
    let project = Project::new(json!([case("Grüßt Ann", "Ann", "Ann")]));
    project.write("webmcp.config.json", "{\"url\": \"localhost:1\",\n\"suits\": []}");
    let window = project.open();
    window.sees("main [role=alert]", "webmcp.config.json:2");
    project.configure("first");
    window.sees(CASES, "Grüßt Ann greet");
    window.press("Tools");
    window.sees("main", "greet 1 case");
    window.press("Routes");
    window.sees("[aria-label=Routes]", "/bücher");

    window.press("Run all");
    for shown in ["echo first", "--lang=de", "/shop"] {
        window.sees("dialog", shown);
    }
    window.press("Cancel");
    window.press("Run all");
    window.sees("dialog", "echo first");
    project.configure("second");
    window.press("Agree and run");
    window.sees("dialog", "They have changed since you agreed");
    window.sees("dialog", "echo second");

    // The file may also change between the window's last reading and the run.
    let (path, folder) = (project.desktop.file("shop/webmcp.config.json"), project.desktop.file("shop"));
    let agreed = json!({ "folder": folder, "server": "echo first", "browserArgs": ["--lang=de"] });
    let job = json!({ "path": path, "agreed": agreed });
    let refusal =
        window.eval(&format!("return __TAURI_INTERNALS__.invoke('start_server', {job}).catch((e) => e.message)"));
    assert!(refusal.as_str().is_some_and(|it| it.contains("have not agreed")), "{refusal}");
    assert_eq!(project.read("commands.log"), "");

    window.press("Agree and run");
    window.sees(VERDICT, "Check passed");
    assert_eq!(project.read("commands.log"), "second\n");
    assert!(!listens(project.port));
    window.sees("[aria-label=Routes]", "greet, hang");
    window.press("Tools");
    window.sees("main", "hang on /, /bücher no case");
    window.click("main [data-value=Findings]");
    window.sees("main", "name has no description");

    assert!(window.count(PASSED) > 0);
    project.write("index.html", html("tool('other')"));
    window.sees(VERDICT, "Outdated");
    window.has(PASSED, 0);
}

#[test]
fn a_failed_step_opens_as_a_call_and_its_input_goes_to_the_tool() {
    let project = Project::new(json!([case("Greets Ann", "Ann", "Ann"), case("Greets Bo", "Bo", "Bob")]));
    let window = project.open();
    window.press("Run Greets Ann");
    window.press("Agree and run");
    window.sees(VERDICT, "Case passed");
    window.has("[aria-label='not run']", 1);
    window.press("Run Greets Bo");
    window.sees(VERDICT, "Case failed");
    window.has(PASSED, 0);

    window.press("Open the failed call");
    window.sees(&format!("{RESULT} .diff .old"), "Bob");
    window.click(&format!("{RESULT} [data-value=result]"));
    window.sees(&format!("{RESULT} .tree"), "got");
    project.write("requests.log", "");
    window.press("Edit and run by hand");
    window.sees(INPUT, "Form");
    window.run("Run", "ok");
    window.sees(RESULT, "Bo");
    assert!(project.read("requests.log").contains("/signed-in"));
    assert_eq!(project.desktop.inspector.list(&["log"]).len(), 1, "the set-up call is not kept");

    assert!(listens(project.port));
    window.eval("setTimeout(() => dispatchEvent(new KeyboardEvent('keydown', { key: 'q', ctrlKey: true })))");
    wait_until("the server to end", || !listens(project.port));
}

#[test]
fn stopping_ends_the_server_and_a_server_that_exits_fails_the_check() {
    let hang = json!({ "functionName": "hang" });
    let project = Project::new(json!([case("Greets Ann", "Ann", "Ann"), { "name": "Hangs", "expectedCall": [hang] }]));
    let window = project.open();
    window.press("Run all");
    window.press("Agree and run");
    window.sees(VERDICT, "1 of 2 cases");
    window.has(PASSED, 1);
    window.press("Stop");
    window.sees(VERDICT, "Stopped");
    assert!(!listens(project.port));

    project.write("server.mjs", "console.error('No database'); process.exit(3)");
    window.press("Run all");
    window.sees(VERDICT, "Check failed");
    window.sees("main [role=alert]", "No database");
    window.has(PASSED, 0);

    window.eval("setTimeout(() => location.reload())");
    window.sees("main", "Inspect the tools of any page");
    window.press("Tests");
    window.sees(CASES, "Hangs");
}

#[test]
fn a_lone_suite_runs_only_on_the_chosen_page_and_its_result_is_outdated_by_changes() {
    let desktop = Desktop::new();
    let page = desktop.page("tool('greet', { execute: () => 'the first tab' })");
    let second = page.site.serve("/second", &html(TOOLS));
    let _tab = page.browser.open(&second);
    let suite = desktop.file("evals.json");
    let write = |cases: Value| std::fs::write(&suite, cases.to_string()).unwrap();
    write((0..500).map(|number| case(&format!("Case {number}."), "Ann", "Ann")).collect());

    let window = Window::open(&desktop, &[]);
    window.sees(SIDEBAR, "hang");
    window.press("Tests");
    window.press("Open a suite…");
    desktop.choose_file("Choose a suite", &suite);
    window.sees(VERDICT, "Give the URL");
    window.has("[data-command=run]:disabled", 1);
    window.press("Use the URL of an open page");
    window.press_item(&second);
    window.fill("[aria-label='Search cases']", "499");
    window.press("Run Case 499.");
    window.sees(VERDICT, "Case passed");

    window.fill("[aria-label='URL to test']", &page.site.origin());
    window.sees(VERDICT, "The URL has changed");
    window.has(PASSED, 0);
    window.fill("[aria-label='URL to test']", &second);
    window.sees(VERDICT, "Case passed");
    write(json!([case("Case 499.", "Ann", "Bo")]));
    window.sees(VERDICT, "The suite has changed");
    window.has(PASSED, 0);
    window.press("Run all");
    window.sees(VERDICT, "Suite failed");
}
