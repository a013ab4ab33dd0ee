use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::{Inspector, TIMEOUT};

/// The official MCP TypeScript client, connected to `webmcp mcp`. Dropping it hangs up.
pub struct McpClient {
    bridge: Child,
    replies: Receiver<Value>,
    unread: HashMap<u64, Value>,
    next_id: u64,
}

/// A request whose result has not been collected.
#[derive(Clone, Copy)]
pub struct Pending(u64);

impl McpClient {
    /// The name that the log shows.
    pub const NAME: &str = "test-agent";

    pub fn connect(inspector: &Inspector) -> Self {
        Self::connect_with(inspector, &[], None)
    }

    /// With more arguments for `webmcp mcp`, or pinned to a revision of MCP that has no handshake.
    pub fn connect_with(inspector: &Inspector, args: &[&str], revision: Option<&str>) -> Self {
        let (command, args) = (env!("CARGO_BIN_EXE_webmcp"), [&["mcp"], args].concat());
        let setup = json!({ "command": command, "args": args, "name": Self::NAME, "revision": revision });
        let mut bridge = Command::new("node")
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/mcp-bridge.js"), &setup.to_string()])
            .env("WEBMCP_HOME", inspector.home())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("Node.js");
        let (lines, (sender, replies)) = (BufReader::new(bridge.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(webmcp::json::parse_lossy(&line).unwrap()))
        });
        let mut client = Self { bridge, replies, unread: HashMap::new(), next_id: 0 };
        client.about();
        client
    }

    /// The server's `instructions` and `pid`, how many `list_changed` `notices` it has sent, and its `progress`.
    pub fn about(&mut self) -> Value {
        let request = self.post("about", Value::Null);
        self.finish(request)
    }

    /// MCP's own list of tools.
    pub fn tools(&mut self) -> Vec<Value> {
        let request = self.post("list", Value::Null);
        let reply = self.finish(request);
        reply["tools"].as_array().unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// What `list_page_tools` lists.
    pub fn page_tools(&mut self) -> Vec<Value> {
        let listing = Self::text(&self.call("list_page_tools", json!({})));
        webmcp::json::parse_lossy(&listing).expect(&listing)["tools"].as_array().unwrap().clone()
    }

    /// Calls one of the server's tools, and returns its `content` and `isError`, or a `protocolError`.
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let request = self.start(name, arguments);
        self.finish(request)
    }

    pub fn call_page_tool(&mut self, tool: &str, input: Value) -> Value {
        let request = self.start_page_tool(tool, input);
        self.finish(request)
    }

    pub fn start(&mut self, name: &str, arguments: Value) -> Pending {
        self.post("call", json!({ "name": name, "arguments": arguments }))
    }

    pub fn start_page_tool(&mut self, tool: &str, input: Value) -> Pending {
        self.start("call_page_tool", json!({ "tool": tool, "input": input }))
    }

    pub fn cancel(&mut self, Pending(id): Pending) {
        self.post("cancel", id.into());
    }

    pub fn finish(&mut self, Pending(id): Pending) -> Value {
        while !self.unread.contains_key(&id) {
            let mut reply = self.replies.recv_timeout(TIMEOUT).expect("the MCP client's reply (has `npm ci` run?)");
            self.unread.insert(reply["id"].as_u64().unwrap(), reply["result"].take());
        }
        self.unread.remove(&id).unwrap()
    }

    /// A result's text blocks, a line each.
    #[track_caller]
    pub fn text(result: &Value) -> String {
        let blocks = result["content"].as_array().unwrap_or_else(|| panic!("no content in {result}"));
        blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Ends the client as a crash would.
    pub fn kill(&mut self) {
        self.bridge.kill().unwrap();
    }

    /// Calls one of the methods of `mcp-bridge.js`.
    pub fn post(&mut self, method: &str, params: Value) -> Pending {
        self.next_id += 1;
        let request = json!({ "id": self.next_id, "method": method, "params": params });
        self.bridge.stdin.as_ref().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
        Pending(self.next_id)
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // Waiting closes the bridge's input first, which ends it.
        let _ = self.bridge.wait();
    }
}
