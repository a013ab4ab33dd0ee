//! What a suite can say beyond the format of webmcp-evals, and the choice of its cases.

use serde_json::{Value, json};

use crate::support::{Inspector, Outcome, Site};
use crate::write;

const TOOLS: &str = r#"<script>
  const tool = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
  tool("where", () => location.pathname);
  tool("echo", (input) => input);
  tool("add", () => ({ content: [{ type: "text", text: JSON.stringify({ id: (window.id = crypto.randomUUID()) }) }] }));
  tool("get", async ({ id }) => { if (id !== window.id) throw new RangeError("No such note"); return { id }; });
  tool("refuse", () => ({ ok: false, message: "Sign in first" }));
  tool("reject", () => void Promise.reject(new Error("Lost promise")));
  tool("timer", () => void setTimeout(() => { throw new Error("Late bang"); }));
  tool("mend", async () => {
    const promise = Promise.reject(new Error("Handled later"));
    await new Promise((resolve) => addEventListener("unhandledrejection", () => setTimeout(resolve)));
    await promise.catch(() => {});
    await new Promise((resolve) => addEventListener("rejectionhandled", resolve));
  });
</script>"#;

/// Each case has its calls or all its keys, and a part of the reason for which it fails.
fn assert_verdicts(site: &Site, cases: &[(Value, Option<&str>)]) {
    let inspector = Inspector::new();
    let whole = |case: &Value| if case.is_array() { json!({ "expectedCall": case }) } else { case.clone() };
    write(&inspector, "evals.json", cases.iter().map(|(case, _)| whole(case)).collect::<Value>());
    let outcome = inspector.run(&["test", "evals.json", "--url", &site.serve("/", TOOLS), "--json", "--workers", "2"]);
    assert_eq!(outcome.code, 1, "{outcome:?}");
    for (at, (case, reason)) in cases.iter().enumerate() {
        let report: webmcp::api::CaseReport = serde_json::from_value(outcome.json()["cases"][at].take()).unwrap();
        match (report.reason(), reason) {
            (Some(actual), Some(reason)) => assert!(actual.contains(reason), "{case}: {actual}"),
            (actual, reason) => assert_eq!(actual.as_deref(), *reason, "{case}"),
        }
    }
}

#[test]
fn a_case_has_its_own_url_expects_errors_and_uses_earlier_results() {
    let site = Site::new();
    site.serve("/notes", TOOLS);
    let add = json!({"functionName": "add", "saveAs": "note"});
    let get =
        |path| json!({"functionName": "get", "arguments": {"id": {"$from": path}}, "result": {"id": {"$from": path}}});
    let fails = |tool, error: Value| json!({"functionName": tool, "arguments": {"id": 1}, "error": error});
    let place = |path| json!({"functionName": "where", "result": path});
    let moved = json!({"url": "/", "functionName": "where", "result": "/"});
    let matcher = json!({"functionName": "echo", "arguments": {"$eq": {"a": {"$any": true}}}, "saveAs": "page"});
    let cases = [
        (
            json!({"url": "notes", "expectedCall": [place("/notes"), moved], "forbidden": ["add"], "then": [place("")]}),
            None,
        ),
        (json!({"url": "/gone", "expectedCall": [place("/gone")]}), Some("404")),
        (
            json!([
                add,
                get("note/id"),
                fails("get", "such note".into()),
                fails("get", json!({"$pattern": "^No such"}))
            ]),
            None,
        ),
        (
            json!([fails("refuse", json!({"$pattern": "^Sign in"})), fails("get", "Other".into())]),
            Some("but failed with: RangeError"),
        ),
        (json!([fails("echo", json!({"$any": true}))]), Some("but returned")),
        (json!([add, get("note/key")]), Some(r#"saved as "note" has nothing at /key. It is {"id""#)),
        (json!([matcher, {"functionName": "where", "result": {"$from": "page/a"}}]), Some("not the expected")),
    ];
    assert_verdicts(&site, &cases);
}

#[test]
fn an_uncaught_error_fails_its_own_case_and_no_other() {
    let site = Site::new();
    let broken = "<script>missing()</script>";
    site.serve("/broken", &format!("{TOOLS}{broken}"));
    site.serve("/advert", broken);
    site.serve("/framed", &format!("{TOOLS}<iframe src='{}/advert'></iframe>", site.other_origin()));
    let calls = |tool| json!([{"functionName": tool}]);
    let cases = [
        (calls("reject"), Some("Lost promise")),
        (calls("timer"), Some("Late bang")),
        (calls("mend"), None),
        (json!({"url": "/broken", "expectedCall": calls("where")}), Some("missing is not defined, at http")),
        (json!({"url": "/broken", "expectedCall": calls("where"), "ignoreErrors": ["missing is not"]}), None),
        (json!({"url": "/framed", "expectedCall": calls("where")}), None),
    ];
    assert_verdicts(&site, &cases);
}

#[test]
fn cases_are_chosen_by_name_and_shard_and_need_only_their_own_variables() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let case = |name, note: Value| json!({"name": name, "expectedCall": [{"functionName": "echo", "arguments": {"note": note}}]});
    let cases = [
        case("Ärger 1", 1.into()),
        case("Own", json!({"$env": "SUITE_WORD"})),
        case("Ärger 2", 2.into()),
        case("ärger 3", 3.into()),
    ];
    write(&inspector, "evals.json", json!(cases));
    let url = site.serve("/", TOOLS);
    let test =
        |options: &[&str]| inspector.command(&[&["test", "evals.json", "--url", &url, "--json"], options].concat());
    let run = |options: &[&str]| Outcome::of(test(options).spawn().unwrap());
    let names = |outcome: Outcome| {
        outcome.json()["cases"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Value>()
    };
    assert_eq!(names(run(&["--grep", "ÄRGER", "--shard", "1/2", "--workers", "2"])), json!(["Ärger 1", "ärger 3"]));
    assert_eq!(names(run(&["--shard", "5/5"])), json!([]));

    let outcome = Outcome::of(test(&["--grep", "own"]).env("SUITE_WORD", "plain word").spawn().unwrap());
    assert_eq!(outcome.json()["cases"][0]["steps"][0]["call"]["output"], json!({"note": "[redacted]"}));
    assert!(outcome.code == 0 && !outcome.stdout.contains("plain word"), "{outcome:?}");

    for (options, reason) in [
        (&[][..], "In evals.json, /1/expectedCall/0/arguments/note needs the environment variable SUITE_WORD"),
        (&["--grep", "nothing"], "No case that makes a call"),
        (&["--shard", "3/2"], "like 2/3"),
        (&["--workers", "0"], "--workers"),
    ] {
        let outcome = run(options);
        assert!(outcome.code == 2 && format!("{outcome:?}").contains(reason), "{outcome:?}");
    }
}

#[test]
fn without_a_url_the_project_gives_it() {
    let (inspector, site) = (Inspector::new(), Site::new());
    write(&inspector, "evals.json", json!([{"expectedCall": [{"functionName": "where", "result": "/app"}]}]));
    let outcome = inspector.run(&["test", "evals.json"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("Give --url"), "{outcome:?}");
    write(&inspector, "webmcp.config.json", json!({"url": site.serve("/app", TOOLS)}));
    assert_eq!(inspector.json(&["test", "evals.json"])["passed"], 1);
}
