use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

use super::{Inspector, TIMEOUT};

/// A command that keeps running, with its input and output in reach.
pub struct Running {
    pub child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        Self { stdout: Lines::of(child.stdout.take().unwrap()), stderr: Lines::of(child.stderr.take().unwrap()), child }
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// As Ctrl-C does.
    pub fn interrupt(&self) {
        assert!(Command::new("kill").args(["-INT", &self.child.id().to_string()]).status().unwrap().success());
    }

    pub fn code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Lines(Receiver<String>);

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
        });
        Self(lines)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        webmcp::json::parse_bounded(&self.0.recv_timeout(TIMEOUT).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn skip_to(&self, words: &str) {
        while !self.0.recv_timeout(TIMEOUT).expect(words).contains(words) {}
    }
}

/// The command on a terminal, through util-linux's `script`. All that it shows comes out on stdout.
pub fn on_terminal(inspector: &Inspector, args: &[&str]) -> Command {
    let line = shlex::try_join([env!("CARGO_BIN_EXE_webmcp")].iter().chain(args).copied()).unwrap();
    let mut command = Command::new("script");
    command.args(["--quiet", "--return", "--command", &format!("stty cols 100 rows 40; {line}"), "/dev/null"]);
    command.env("WEBMCP_HOME", inspector.home()).env("TERM", "xterm").env_remove("NO_COLOR");
    super::model::without_models(&mut command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}
