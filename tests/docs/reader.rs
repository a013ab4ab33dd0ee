//! Someone who types a page's commands into a shell.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::page::{Page, ROOT};
use crate::support::{Inspector, Outcome, Site, TIMEOUT};
use crate::{Verdict, require};

pub struct Reader {
    inspector: Inspector,
    demo: String,
    site: Site,
}

impl Reader {
    pub fn of(page: &Page, demo: &str) -> Self {
        let inspector = Inspector::new();
        inspector.json(&["rule", "set", demo, "allow"]);
        if !page.commands.iter().any(|line| line.starts_with("webmcp demo") || line.starts_with("webmcp open")) {
            inspector.json(&["open", demo]);
            inspector.json(&["call", "search_products", r#"{"query": "tea"}"#]);
            inspector.json(&["snapshot", "-o", "tools.json"]);
        }
        for (name, text) in &page.files {
            fs::write(inspector.folder().join(name), text).unwrap();
        }
        let site = Site::new();
        if let Ok(html) = fs::read_to_string(inspector.folder().join("index.html")) {
            site.serve("/", &html);
            site.serve("/bundle.js", &bundle(inspector.folder()));
        }
        Self { inspector, demo: demo.into(), site }
    }

    pub fn run(&self, line: &str) -> Verdict {
        let expected = line.split_once("# exits ").map_or(0, |(_, code)| code.parse().unwrap());
        let line = line.replace("localhost:3000", self.demo.trim_start_matches("http://"));
        let line = line.replace("127.0.0.1:8000", &format!("127.0.0.1:{}", self.site.port()));
        let binaries = Path::new(env!("CARGO_BIN_EXE_webmcp")).parent().unwrap();

        let mut shell = Command::new("timeout");
        shell.arg(TIMEOUT.as_secs().to_string()).args(["bash", "-e", "-o", "pipefail", "-c", &line]);
        shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        shell.current_dir(self.inspector.folder()).env("WEBMCP_HOME", self.inspector.home());
        shell.env("npm_config_update_notifier", "false");
        crate::support::model::without_models(&mut shell);
        shell.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let Outcome { code, stdout, stderr } = Outcome::of(shell.spawn().unwrap());
        require(code == expected, &format!("exited with {code}\n{stdout}{stderr}"))
    }
}

/// The folder's `main.js`, with the kit and the kit's own copies of its libraries.
fn bundle(folder: &Path) -> String {
    let packages = ROOT.join("kit/node_modules");
    let mut esbuild = Command::new(packages.join(".bin/esbuild"));
    esbuild.args(["main.js", "--bundle"]).arg(format!("--alias:webmcp-kit={}/kit/src/index.ts", ROOT.display()));
    let output = esbuild.current_dir(folder).env("NODE_PATH", packages).output().expect("run `npm ci` in kit/");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
