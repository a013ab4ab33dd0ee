//! Calls that are saved as a suite, which must pass when it is run at once.

use serde_json::{Value, json};

use crate::support::{Outcome, Stage};
use crate::{read, write};

const PASSWORD: &str = "open sesame 42";
/// Every route serves this. Its ids differ in each run, and only `sign_in` works before signing in.
const APP: &str = r#"<script>
  const tool = (name, execute, readOnlyHint) =>
    document.modelContext.registerTool({ name, description: name, execute, annotations: { readOnlyHint } });
  const notes = JSON.parse(localStorage.notes ?? "[]");
  const store = (result) => ((localStorage.notes = JSON.stringify(notes)), result);
  const find = (id) => notes.find((note) => note.id === id) ?? (() => { throw new Error(`No note ${id}`) })();
  tool("sign_in", ({ password }) => ({ ok: (localStorage.user = password === "open sesame 42") }));
  if (localStorage.user === "true") {
    tool("add_note", ({ title }) => store(notes[notes.push({ id: crypto.randomUUID(), title, at: Date.now() }) - 1]));
    tool("list_notes", () => ({ notes }), true);
    tool("read_note", ({ id }) => find(id ?? location.hash.slice(1)), true);
    tool("share_note", ({ id }) => `Shared ${find(id).title} as ${(sessionStorage.link = "s1" + crypto.randomUUID().slice(0, 8))}`);
    tool("open_link", ({ link }) => ({ ok: link === sessionStorage.link }), true);
  }
</script>"#;

#[test]
fn a_suite_saved_from_an_app_with_a_login_and_generated_ids_passes() {
    let stage = Stage::attached();
    let (inspector, notes) = (&stage.inspector, stage.site.serve("/notes", APP));
    let mut tab = stage.open("/login", APP);
    let call = |tool: &str, input: Value| {
        stage.tool(tool);
        stage.call(tool, input, &[])["output"].clone()
    };
    call("sign_in", json!({ "password": PASSWORD }));
    tab.go(&notes);
    let id = call("add_note", json!({ "title": "Käse" }))["id"].clone();
    let shared = call("share_note", json!({ "id": id }));
    call("open_link", json!({ "link": shared.as_str().unwrap().rsplit(' ').next() }));
    call("read_note", json!({ "id": "missing" }));
    let detail = format!("{}#{}", stage.site.serve("/note", APP), id.as_str().unwrap());
    tab.go(&detail);
    crate::support::wait_until("the note's page", || stage.tool("list_notes")["url"] == detail);
    call("read_note", json!({}));
    call("list_notes", json!({}));

    let old = "\u{feff}[\r\n\t{ \"name\": \"Notes\", \"_price\": 1.50, \"expectedCall\": null }\r\n]\r\n";
    write(inspector, "evals.json", old);
    let said = inspector.run(&["export", "-o", "evals.json", "--name", "Notes"]).stdout;
    assert!(said.contains("Left out read_note (call 5): failed") && said.contains("set WEBMCP_TEST_SIGN_IN_PASSWORD"));
    let text = read(inspector, "evals.json");
    assert!(text.starts_with(&old.replace("\r\n]\r\n", ",\r\n\t{\r\n\t\t\"name\": \"Notes (2)\"")), "{text}");
    assert!(!text.contains("sesame") && !text.contains(id.as_str().unwrap()), "{text}");

    let test = |file: &str| {
        let mut command = inspector.command(&["test", file, "--url", &stage.site.origin(), "--json"]);
        Outcome::of(command.env("WEBMCP_TEST_SIGN_IN_PASSWORD", PASSWORD).spawn().unwrap())
    };
    let outcome = test("evals.json");
    assert!(outcome.code == 0 && outcome.json()["passed"] == 3, "{text}\n{outcome:?}");
    assert!(!outcome.stdout.contains("sesame"), "{outcome:?}");

    inspector.json(&["export", "id:1,5", "--errors", "-o", "errors.json"]);
    stage.site.serve("/notes", &APP.replace("No note", "Nothing at"));
    let outcome = test("errors.json");
    assert!(outcome.code == 1 && outcome.stdout.contains("but failed with: Error: Nothing at missing"), "{outcome:?}");

    write(inspector, "tools.json", r#"[{"name": "a"}]"#);
    let outcome = inspector.run(&["export", "--append", "-o", "tools.json"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("is not a suite"), "{outcome:?}");
    assert_eq!(read(inspector, "tools.json"), r#"[{"name": "a"}]"#);
    inspector.json(&["export", "tool:sign_in", "-o", "evals.json"]);
    assert!(!read(inspector, "evals.json").contains("Notes"), "without --append or --name, the file is replaced");
}
