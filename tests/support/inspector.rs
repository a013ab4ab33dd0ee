use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The `webmcp` binary with a data folder of its own. Its service is stopped at the end.
pub struct Inspector {
    folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Inspector {
    pub fn new() -> Self {
        Self { folder: TempDir::with_prefix("webmcp-test-").unwrap() }
    }

    /// A place for the test's own files, and the working directory of its commands.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn home(&self) -> PathBuf {
        self.folder().join("home")
    }

    /// With no display, so that an ask cannot start a window.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webmcp"));
        command.args(args).current_dir(self.folder()).env("WEBMCP_HOME", self.home());
        super::model::without_models(&mut command);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(args).spawn().unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.spawn(args))
    }

    /// Runs a command that must succeed, with `--json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let outcome = self.run(&[args, &["--json"]].concat());
        assert_eq!(outcome.code, 0, "webmcp {args:?}: {outcome:?}");
        outcome.json()
    }

    #[track_caller]
    pub fn list(&self, args: &[&str]) -> Vec<Value> {
        match self.json(args) {
            Value::Array(items) => items,
            other => panic!("webmcp {args:?} printed {other}"),
        }
    }

    /// The names of all listed tools, sorted.
    #[track_caller]
    pub fn tool_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.list(&["tools"]).iter().map(|t| t["name"].as_str().unwrap().to_owned()).collect();
        names.sort();
        names
    }

    /// Ends the service as a crash would.
    pub fn kill_service(&self) {
        let pid = self.json(&["status"])["pid"].to_string();
        assert!(Command::new("kill").args(["-9", &pid]).status().unwrap().success());
        let lock = std::fs::File::open(self.home().join("service.lock")).unwrap();
        lock.lock().unwrap();
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.run(&["stop"]);
    }
}

impl Outcome {
    pub fn of(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: status.code().unwrap_or(-1), stdout: text(stdout), stderr: text(stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        webmcp::json::parse_bounded(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
