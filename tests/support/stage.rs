use serde_json::{Value, json};

use super::{Chromium, Inspector, Site, Tab, eventually};

/// An inspector, a browser to attach it to, and a site.
pub struct Stage {
    pub inspector: Inspector,
    pub chromium: Chromium,
    pub site: Site,
}

impl Stage {
    pub fn attached() -> Self {
        let stage = Self::unattached(Chromium::start());
        stage.attach();
        stage
    }

    /// With the real polyfills served as `/polyfill.js` and `/global.js`.
    pub fn unattached(chromium: Chromium) -> Self {
        let site = Site::new();
        for (path, package) in [("/polyfill.js", "webmcp-polyfill"), ("/global.js", "global")] {
            site.serve(path, &library(&format!("@mcp-b/{package}/dist/index.iife.js")));
        }
        Self { inspector: Inspector::new(), chromium, site }
    }

    pub fn attach(&self) {
        self.inspector.json(&["attach", &self.chromium.port]);
    }

    pub fn open(&self, path: &str, html: &str) -> Tab {
        self.chromium.open(&self.site.serve(path, html))
    }

    #[track_caller]
    pub fn expect_tools(&self, names: &[&str]) {
        eventually(|| self.inspector.tool_names(), names);
    }

    #[track_caller]
    pub fn tool(&self, name: &str) -> Value {
        super::wait_for(name, || self.inspector.list(&["tools"]).into_iter().find(|tool| tool["name"] == name))
    }

    /// The record of a call by hand, however it ended.
    #[track_caller]
    pub fn call(&self, tool: &str, input: Value, flags: &[&str]) -> Value {
        self.inspector.run(&[&["call", tool, &input.to_string(), "--json"], flags].concat()).json()
    }

    #[track_caller]
    pub fn rule(&self, origin: &str, policy: &str) {
        self.inspector.json(&["rule", "set", origin, policy]);
    }

    /// Each logged call as `tool caller status`.
    #[track_caller]
    pub fn log(&self) -> Vec<String> {
        let line = |call: Value| {
            [&call["tool"], &call["caller"]["kind"], &call["status"]].map(|it| it.as_str().unwrap()).join(" ")
        };
        self.inspector.list(&["log", "--limit", "1000"]).into_iter().map(line).collect()
    }

    pub fn last_call(&self) -> Value {
        self.inspector.list(&["log", "--limit", "1"]).remove(0)
    }
}

/// A file of an npm package.
pub fn library(path: &str) -> String {
    let file = format!("{}/node_modules/{path}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&file).unwrap_or_else(|error| panic!("{file}: {error} (has `npm ci` run?)"))
}

/// JavaScript that registers a tool, whose body has `input` and `options`.
pub fn register(name: &str, body: &str) -> String {
    let name = json!(name);
    format!(
        "document.modelContext.registerTool({{ name: {name}, description: 'd', async execute(input, options) {{ {body} }} }});"
    )
}

/// A script element with a tool that returns its own name.
pub fn tool_script(name: &str) -> String {
    format!("<script>{}</script>", register(name, &format!("return '{name}'")))
}

/// JavaScript that calls a tool as an agent inside the page would, with input that every implementation takes.
pub fn execute_in_page(name: &str, input: &Value) -> String {
    format!(
        "document.modelContext.getTools().then((tools) => document.modelContext.executeTool(
            tools.find((tool) => tool.name === '{name}'),
            Object.defineProperty({input}, Symbol.toPrimitive, {{ value() {{ return JSON.stringify(this) }} }})))"
    )
}
