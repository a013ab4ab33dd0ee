use std::collections::VecDeque;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use async_tungstenite::tungstenite::{self, WebSocket};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{TIMEOUT, wait_for, wait_until};

const LOADED: &str = "location.href !== 'about:blank' && document.readyState === 'complete'";

/// A headless browser that the inspector did not launch.
pub struct Chromium {
    process: Child,
    profile: TempDir,
    pub port: String,
}

impl Chromium {
    /// With WebMCP on.
    pub fn start() -> Self {
        Self::start_with(&["--enable-features=WebMCP"])
    }

    pub fn start_with(flags: &[&str]) -> Self {
        let profile = TempDir::new().unwrap();
        let mut command = Command::new(std::env::var("WEBMCP_BROWSER").unwrap_or("chromium".into()));
        command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0"]);
        command.arg(format!("--user-data-dir={}", profile.path().display())).args(flags);
        #[cfg(unix)]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let process = command.arg("about:blank").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let port = wait_for("Chromium's port", || Some(active_port(profile.path())?.0));
        Self { process, profile, port }
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }

    /// The oldest version that we support. Its `registerTool` returns nothing and throws at once, its `executeTool`
    /// takes JSON text, and its tools get no abort signal.
    pub fn is_150(&self) -> bool {
        self.cdp().send(None, "Browser.getVersion", json!({}))["product"].as_str().unwrap().contains("/150.")
    }

    /// A second CDP client.
    pub fn cdp(&self) -> Cdp {
        Cdp::to_profile(self.profile())
    }

    /// Opens a tab, with a CDP client of its own, and waits until the page has loaded.
    pub fn open(&self, url: &str) -> Tab {
        let mut cdp = self.cdp();
        // Blank first, as the browser holds no tab that a CDP client creates with its address.
        let target = cdp.send(None, "Target.createTarget", json!({ "url": "about:blank" }));
        let mut tab = cdp.attach(target["targetId"].as_str().unwrap());
        tab.go(url);
        tab
    }

    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.kill();
    }
}

fn active_port(profile: &Path) -> Option<(String, String)> {
    let text = std::fs::read_to_string(profile.join("DevToolsActivePort")).ok()?;
    text.split_once('\n').map(|(port, path)| (port.into(), path.trim().into()))
}

pub struct Cdp {
    socket: WebSocket<TcpStream>,
    next_id: u64,
    unread: VecDeque<Value>,
}

impl Cdp {
    /// Connects to the browser that has this profile open with a debugging port.
    pub fn to_profile(profile: &Path) -> Self {
        let (port, path) = wait_for("a debugging port", || active_port(profile));
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let config = tungstenite::protocol::WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let address = format!("ws://127.0.0.1:{port}{path}");
        let (socket, _) = tungstenite::client::client_with_config(address, stream, Some(config)).unwrap();
        Self { socket, next_id: 0, unread: VecDeque::new() }
    }

    /// Sends a command without waiting for its reply, and returns its id.
    pub fn post(&mut self, session: Option<&str>, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        let mut message = json!({ "id": self.next_id, "method": method, "params": params });
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.socket.send(message.to_string().into()).unwrap();
        self.next_id
    }

    #[track_caller]
    pub fn send(&mut self, session: Option<&str>, method: &str, params: Value) -> Value {
        let id = self.post(session, method, params);
        let mut reply = self.take(|message| message["id"] == id);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Takes the first message that matches, waiting for it if need be.
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.unread.iter().position(&wanted) {
            return self.unread.remove(at).unwrap();
        }
        loop {
            let text = self.socket.read().expect("a CDP message").into_text().unwrap();
            let message = webmcp::json::parse_lossy(&text).unwrap();
            if wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    /// Attaches to a page or a cross-site frame.
    pub fn attach(mut self, target: &str) -> Tab {
        let reply = self.send(None, "Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        let mut tab = Tab { cdp: self, id: target.into(), session: reply["sessionId"].as_str().unwrap().into() };
        tab.send("WebMCP.enable", json!({}));
        tab
    }
}

pub struct Tab {
    pub cdp: Cdp,
    /// The id of the page, and of its main frame.
    pub id: String,
    pub session: String,
}

impl Tab {
    #[track_caller]
    pub fn send(&mut self, method: &str, params: Value) -> Value {
        self.cdp.send(Some(&self.session), method, params)
    }

    pub fn go(&mut self, url: &str) {
        self.send("Page.navigate", json!({ "url": url }));
        self.wait(LOADED);
    }

    /// Evaluates JavaScript, awaiting a promise; a throw fails the test.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        self.try_eval(expression).unwrap_or_else(|reply| panic!("{expression}: {reply}"))
    }

    /// Waits until an expression is `true`, across navigations.
    #[track_caller]
    pub fn wait(&mut self, expression: &str) {
        wait_until(expression, || self.try_eval(expression) == Ok(true.into()));
    }

    pub fn try_eval(&mut self, expression: &str) -> Result<Value, Value> {
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true });
        let id = self.cdp.post(Some(&self.session), "Runtime.evaluate", params);
        let mut reply = self.cdp.take(|message| message["id"] == id);
        let succeeded = reply["error"].is_null() && reply["result"]["exceptionDetails"].is_null();
        if succeeded { Ok(reply["result"]["result"]["value"].take()) } else { Err(reply) }
    }

    /// Starts a tool of the main frame, and returns the invocation's id.
    pub fn invoke(&mut self, tool: &str, input: Value) -> Value {
        self.invoke_in(&self.id.clone(), tool, input)
    }

    pub fn invoke_in(&mut self, frame: &str, tool: &str, input: Value) -> Value {
        self.send("WebMCP.invokeTool", json!({ "frameId": frame, "toolName": tool, "input": input }))["invocationId"]
            .take()
    }

    /// The `toolResponded` event of an invocation.
    pub fn response(&mut self, invocation: &Value) -> Value {
        let is_it = |m: &Value| m["method"] == "WebMCP.toolResponded" && m["params"]["invocationId"] == *invocation;
        self.cdp.take(is_it)["params"].take()
    }

    pub fn call(&mut self, tool: &str, input: Value) -> Value {
        let invocation = self.invoke(tool, input);
        self.response(&invocation)
    }

    pub fn close(mut self) {
        self.cdp.send(None, "Target.closeTarget", json!({ "targetId": self.id }));
    }
}
