//! Logged calls, taken back to a real page.

use serde_json::json;
use webmcp::api::Call;

use crate::support::{Chromium, Inspector, Site, Tab};

const PAGE: &str = r#"<script>
  const context = document.modelContext;
  window.received = [];
  for (const name of ["echo", "login"]) {
    const execute = (input) => (received.push(JSON.stringify(input)), { got: Object.keys(input).length });
    context.registerTool({ name, description: "Counts its input.", inputSchema: { type: "object" }, execute });
  }
  window.run = async (name, input) => context.executeTool((await context.getTools()).find((tool) => tool.name === name), input);
  window.pause = () => new Promise((resume) => setTimeout(resume));
</script>"#;

const HAS_TOOLS: &str = "context.getTools().then((tools) => tools.length === 2)";

pub struct Shop {
    pub tab: Tab,
    browser: Chromium,
    site: Site,
}

impl Shop {
    pub fn open() -> Self {
        let (browser, site) = (Chromium::start(), Site::new());
        let mut tab = browser.open(&site.serve("/", PAGE));
        tab.wait(HAS_TOOLS);
        Self { tab, browser, site }
    }

    pub fn origin(&self) -> String {
        self.site.origin()
    }

    pub fn attach(&self, inspector: &Inspector) {
        inspector.json(&["attach", &self.browser.port]);
    }
}

#[test]
fn a_teammate_replays_imported_calls_but_never_a_redacted_value() {
    let (mut shop, mine, theirs) = (Shop::open(), Inspector::new(), Inspector::new());
    shop.attach(&mine);
    mine.json(&["call", "echo", r#"{"a":1}"#]);
    mine.json(&["call", "login", r#"{"password":"hunter2"}"#]);
    let report = theirs.folder().join("report.json").display().to_string();
    mine.json(&["export", "-o", &report]);
    assert_eq!(mine.json(&["import", &report])["added"], 0);
    mine.json(&["detach"]);

    theirs.json(&["import", &report]);
    shop.attach(&theirs);
    assert_eq!(theirs.run(&["replay", "1"]).code, 0);
    let refused = theirs.run(&["replay", "2"]);
    assert!(refused.code == 2 && refused.stderr.contains("/password"), "{refused:?}");
    assert_eq!(shop.tab.eval("received"), json!([r#"{"a":1}"#, r#"{"password":"hunter2"}"#, r#"{"a":1}"#]));
}

#[test]
fn the_console_snippet_sends_the_logged_input_natively_and_through_polyfills() {
    let input = json!({ "__proto__": { "a": 1 }, "text": "`${x}` \"); throw 1 // \u{2028}\u{202e}" });
    let snippet =
        webmcp::report::snippets(&Call { tool: "echo".into(), input: input.clone(), ..Call::default() }).console;
    let check = |tab: &mut Tab| {
        tab.eval(&format!("(async () => {{ {snippet} }})()"));
        assert_eq!(tab.eval("received"), json!([input.to_string()]));
    };
    let mut shop = Shop::open();
    check(&mut shop.tab);

    let without_webmcp = Chromium::start_with(&[]);
    for package in ["webmcp-polyfill", "global"] {
        let path = format!("{}/node_modules/@mcp-b/{package}/dist/index.iife.js", env!("CARGO_MANIFEST_DIR"));
        let script = shop.site.serve(&format!("/{package}.js"), &std::fs::read_to_string(path).expect("run `npm ci`"));
        let mut tab =
            without_webmcp.open(&shop.site.serve("/polyfilled", &format!("<script src={script}></script>{PAGE}")));
        tab.wait(HAS_TOOLS);
        check(&mut tab);
    }
}
