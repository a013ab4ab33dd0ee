use serde_json::json;

use crate::open;
use crate::support::*;

/// The text of a report on the whole log.
fn report(stage: &Stage, format: &str) -> String {
    stage.inspector.json(&["export", "--format", format, "-o", format]);
    std::fs::read_to_string(stage.inspector.folder().join(format)).unwrap()
}

#[test]
fn a_tool_that_navigates_keeps_its_own_value() {
    let stage = Stage::attached();
    stage.site.serve("/next", r#"<script type="application/ld+json">{"paid":true}</script>"#);
    let tools =
        [("both", "location = '/next'; return ['mine']"), ("leave", "location = '/next'; await new Promise(() => {})")];
    let mut tab = open(&stage, &tools);
    let both = stage.call("both", json!({}), &[]);
    assert_eq!(
        [&both["output"], &both["navigated"], &both["nextPageData"]],
        [&json!(["mine"]), &json!(true), &json!(null)]
    );
    let views = || {
        [
            stage.inspector.run(&["show", &stage.last_call()["id"].to_string()]).stdout,
            report(&stage, "md"),
            report(&stage, "html"),
        ]
    };
    assert!(views().iter().all(|view| view.contains("navigated") && !view.contains("structured data")));

    tab.wait("location.pathname === '/next'");
    tab.go(&stage.site.origin());
    stage.tool("leave");
    assert_eq!(stage.call("leave", json!({}), &[])["nextPageData"], true);
    assert!(views().iter().all(|view| view.contains("structured data")));
    assert_eq!(stage.log(), ["both user ok", "leave user ok"]);
}

#[test]
fn an_outcome_that_is_only_inferred_says_so_in_every_view() {
    let stage = Stage::attached();
    stage.site.serve("/next", "");
    let mut tab = open(&stage, &[("hang", "runs.push('hang'); await new Promise(() => {})")]);
    tab.eval(&format!("void {}", execute_in_page("hang", &json!({}))));
    tab.wait("runs.length === 1");
    tab.eval("location = '/next'");
    eventually(|| stage.log(), ["hang other ok"]);
    let call = stage.last_call();
    assert_eq!(call["inferred"], true);
    let [shown, listed] =
        [&["show", &call["id"].to_string()][..], &["log"]].map(|args| stage.inspector.run(args).stdout);
    for view in [shown, listed, report(&stage, "md"), report(&stage, "html")] {
        assert!(view.contains("ok (inferred)"), "{view}");
    }
    assert!(report(&stage, "csv").contains("inferred"));
}

#[test]
fn a_tool_that_loads_a_frame_keeps_its_own_outcome() {
    let stage = Stage::attached();
    stage.site.serve("/frame", r#"<script type="application/ld+json">{"ofFrame":true}</script>"#);
    let body = "const frame = Object.assign(document.createElement('iframe'), { src: input.src });
        await new Promise((resolve) => document.documentElement.append(Object.assign(frame, { onload: resolve })));
        await new Promise((resolve) => runs.push(resolve));
        if (input.fails) throw new Error('declined');
        return input.value";
    let mut tab = open(&stage, &[("pay", body)]);
    for origin in [stage.site.origin(), stage.site.other_origin()] {
        for (value, fails) in
            [(json!("paid"), false), (json!([]), false), (json!(["paid"]), false), (json!(null), true)]
        {
            let input = json!({ "src": format!("{origin}/frame"), "value": value, "fails": fails });
            let call = stage.inspector.spawn(&["call", "pay", &input.to_string(), "--json"]);
            tab.wait("runs.length === 1");
            tab.eval("runs.pop()()");
            let call = Outcome::of(call).json();
            let status = json!(if fails { "error" } else { "ok" });
            assert_eq!([&call["status"], &call["output"], &call["navigated"]], [&status, &value, &json!(false)]);
        }
    }
}
