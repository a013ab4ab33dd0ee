use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Inspector, Outcome, Site, Stage, eventually, library, register};
use crate::{go_shopping, serve_demo, write};

fn findings(outcome: &Outcome) -> BTreeSet<String> {
    let findings = outcome.json().as_array().unwrap().clone();
    findings.iter().map(|f| format!("{} {}", f["rule"].as_str().unwrap(), f["tool"].as_str().unwrap_or("-"))).collect()
}

#[test]
fn the_demo_shop_has_no_findings_before_or_after_use() {
    let inspector = Inspector::new();
    inspector.json(&["demo", "--headless"]);
    assert_eq!(inspector.json(&["lint"]), json!([]));
    go_shopping(&inspector);
    assert_eq!(inspector.json(&["lint"]), json!([]));
}

#[test]
fn each_mistake_of_the_demo_is_found_and_nothing_else() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = serve_demo(&site).replace("index", "mistakes");
    let mut expected = BTreeSet::from(
        [
            "faulty-form request_catalog",
            "faulty-form send_feedback",
            "hidden-characters get_returns_policy",
            "invalid-default set_page_size",
            "invalid-schema rate_product",
            "long-name shop.account.preferences.update_language",
            "mcp-name shop.account.preferences.update_language",
            "misspelt-annotation list_offers",
            "prompt-injection recommend_product",
            "rejected-registration apply gift wrap",
            "rejected-registration count_reviews",
            "rejected-registration get_opening_hours",
            "sensitive-autosubmit sign_in",
            "sensitive-parameter save_card",
            "sensitive-parameter sign_in",
            "similar-tools get_open_hours",
            "undescribed-parameter lookup",
            "unknown-required apply_coupon",
        ]
        .map(String::from),
    );
    let outcome = inspector.run(&["lint", &url, "--json"]);
    assert_eq!((findings(&outcome), outcome.code), (expected.clone(), 1));
    assert!(!inspector.home().exists(), "a URL is linted outside the user's data folder");

    inspector.json(&["open", &url, "--headless"]);
    for tool in ["clear_history", "get_stock", "dump_orders", "daily_offer"] {
        inspector.json(&["call", tool]);
    }
    inspector.json(&["call", "add_tip", r#"{"amount": -5}"#, "--no-validate"]);
    let from_traffic = [
        "accepted-invalid-input add_tip",
        "changed-definition daily_offer",
        "empty-result clear_history",
        "empty-result get_stock",
        "large-result dump_orders",
    ];
    expected.extend(from_traffic.map(String::from));
    eventually(|| findings(&inspector.run(&["lint", "--json"])), expected);
}

#[test]
fn a_file_fails_on_errors_or_when_strict_on_warnings() {
    let inspector = Inspector::new();
    let schema = json!({"type": "object", "properties": {"q": {"type": "string"}}}).to_string();
    write(&inspector, "tools.json", json!([{"name": "find", "description": "", "inputSchema": schema}]));
    let lint = |options: &[&str]| inspector.run(&[&["lint", "tools.json"], options].concat());

    let all = lint(&[]);
    assert_eq!(all.code, 1);
    assert!(all.stdout.contains("undescribed-parameter  /inputSchema/properties/q"), "{all:?}");
    assert_eq!(lint(&["--skip", "missing-description"]).code, 0);
    assert_eq!(lint(&["--skip", "missing-description", "--strict"]).code, 1);
    assert_eq!(lint(&["--skip", "missing-description:find"]).code, 0);
    assert_eq!(lint(&["--skip", "missing-description:other"]).code, 1);
    for (skip, says) in [("mising-description:find", "Did you mean"), ("long-name:", "no tool"), ("find", "rules are")]
    {
        let outcome = lint(&["--skip", skip]);
        assert!(outcome.code == 2 && outcome.stderr.contains(says), "{outcome:?}");
    }

    let misplaced = (r#"[{"name": "a", "parameters": {}}]"#, 2, "Rename that to inputSchema");
    for (content, code, says) in
        [misplaced, ("[{\"name\": 1}]", 2, "tool 1"), ("[\n{,}]", 2, "line 2"), ("[]", 4, "no tools")]
    {
        write(&inspector, "tools.json", content);
        let outcome = lint(&[]);
        assert!(outcome.code == code && outcome.stderr.contains(says), "{outcome:?}");
    }
    assert!(inspector.run(&["lint", "mistyped.json"]).stderr.contains("Cannot read mistyped.json"));
}

#[test]
fn a_fixed_traffic_finding_stays_away_after_another_reload() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", "");
    let mut load = |path: &str, body: &str| {
        tab.go(&stage.site.serve(path, &format!("<script>{}</script>", register("save", body))));
        eventually(|| stage.inspector.list(&["tools"]).iter().any(|tool| tool["url"].to_string().contains(path)), true);
    };
    let lint = || Vec::from_iter(findings(&stage.inspector.run(&["lint", "--json"])));
    load("/faulty", "");
    stage.call("save", json!({}), &[]);
    eventually(lint, ["empty-result save"]);
    load("/fixed", "return 'Saved.'");
    stage.call("save", json!({}), &[]);
    eventually(lint, [""; 0]);
    load("/again", "return 'Saved.'");
    assert_eq!(lint(), [""; 0]);
}

#[test]
fn a_schema_under_another_key_is_an_error() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let page = "<script>
        const add = (name, rest) => document.modelContext.registerTool({name, description: name, execute() {}, ...rest});
        add('ported', {parameters: {type: 'object'}});
        add('both', {parameters: {}, inputSchema: {type: 'object'}});
        add('plain');
    </script>";
    let outcome = inspector.run(&["lint", &site.serve("/", page), "--json"]);
    assert_eq!((Vec::from_iter(findings(&outcome)), outcome.code), (vec!["misplaced-schema ported".into()], 1));
}

#[test]
fn following_the_advice_on_a_radio_group_clears_its_finding() {
    let stage = Stage::attached();
    let form = "<form toolname=ship tooldescription=Ship.><fieldset id=group>
        <label><input type=radio name=speed value=slow> Slow</label>
        <label><input type=radio name=speed value=fast> Fast</label></fieldset></form>";
    let mut tab = stage.open("/", form);
    let fixes = || {
        stage
            .inspector
            .list(&["lint", "--skip", "chatgpt-dropped"])
            .iter()
            .map(|it| it["fix"].clone())
            .collect::<Vec<_>>()
    };
    stage.expect_tools(&["ship"]);
    eventually(
        fixes,
        ["Put the group in a <fieldset> of its own, and give the fieldset a toolparamdescription attribute."],
    );
    tab.eval("group.setAttribute('toolparamdescription', 'How fast.'); document.forms[0].setAttribute('tooldescription', 'Send.')");
    eventually(|| fixes().iter().any(|fix| fix.to_string().contains("description")), false);
    assert_eq!(stage.tool("ship")["inputSchema"]["properties"]["speed"]["description"], "How fast.");
}

#[test]
fn a_checkbox_that_react_controls_is_found_and_the_advice_makes_it_work() {
    let stage = Stage::attached();
    let react = ["react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"].map(library);
    stage.site.serve("/react.js", &react.join(";\n"));
    let page = "<div id=app></div><script src=/react.js></script><script>
        const h = React.createElement;
        function Form({ name, controlled }) {
            const [gift, setGift] = React.useState(false);
            const state = controlled ? { checked: gift, onChange: (e) => setGift(e.target.checked) } : { defaultChecked: false };
            const onSubmit = (e) => {
                e.preventDefault();
                e.nativeEvent.respondWith(Promise.resolve({ gift: controlled ? gift : new FormData(e.target).has('gift') }));
            };
            return h('form', { toolname: name, tooldescription: name, toolautosubmit: '', onSubmit },
                h('input', { type: 'checkbox', name: 'gift', toolparamdescription: 'Wrap it.', ...state }));
        }
        ReactDOM.createRoot(app).render(h('div', null, h(Form, { name: 'before', controlled: true }), h(Form, { name: 'fixed' })));
    </script>";
    let _tab = stage.open("/", page);
    stage.expect_tools(&["before", "fixed"]);
    let lint = stage.inspector.run(&["lint", "--skip", "chatgpt-dropped", "--json"]);
    assert_eq!(Vec::from_iter(findings(&lint)), ["controlled-field before"]);
    let gifts = ["before", "fixed"].map(|tool| stage.call(tool, json!({"gift": true}), &[])["output"]["gift"].clone());
    assert_eq!(gifts, [false, true]);
}

#[test]
fn a_hot_reload_is_no_changed_definition() {
    let stage = Stage::attached();
    let page = "<script>
        let registration;
        function define(description) {
            registration?.abort();
            registration = new AbortController();
            document.modelContext.registerTool({ name: 'edit', description, execute() {} }, { signal: registration.signal });
        }
        define('One.');
    </script>";
    let mut tab = stage.open("/", page);
    let mut lint_after = |script: &str, description: &str| {
        tab.eval(&format!("{script}; define('{description}')"));
        eventually(|| stage.inspector.list(&["tools"]).iter().any(|tool| tool["description"] == description), true);
        Vec::from_iter(findings(&stage.inspector.run(&["lint", "--json"])))
    };
    stage.expect_tools(&["edit"]);
    assert_eq!(lint_after("", "Two."), ["changed-definition edit"]);
    assert_eq!(lint_after("console.debug('[vite]', 'hot updated: /src/App.jsx')", "Three."), [""; 0]);
}
