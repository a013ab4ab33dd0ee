//! A scripted CDP peer, for the browsers that cannot be installed here.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use async_tungstenite::tungstenite;
use serde_json::{Value, json};

/// Given a command, returns its reply (`result` or `error`) and then any events; nothing for the usual empty reply.
type Script = fn(&str, &Value) -> Vec<Value>;

/// Has one page, `P`. Like a browser with the `chrome://inspect` switch on, it keeps each handshake waiting.
pub struct Peer {
    pub port: String,
    /// Takes the user's answer to a consent dialog.
    pub consent: Sender<bool>,
    /// The method and parameters of each command; a handshake counts as one.
    pub heard: Arc<Mutex<Vec<(String, Value)>>>,
}

pub fn event(method: &str, params: Value) -> Value {
    json!({ "method": method, "params": params, "sessionId": "page" })
}

impl Peer {
    pub fn start(script: Script) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (consent, answers) = channel();
        let peer = Self { port: listener.local_addr().unwrap().port().to_string(), consent, heard: Arc::default() };
        let (heard, answers) = (peer.heard.clone(), Arc::new(Mutex::new(answers)));
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let (heard, answers) = (heard.clone(), answers.clone());
                std::thread::spawn(move || serve(stream, script, &heard, &answers));
            }
        });
        peer
    }

    pub fn params_of(&self, wanted: &str) -> Vec<Value> {
        self.heard
            .lock()
            .unwrap()
            .iter()
            .filter(|(method, _)| method == wanted)
            .map(|(_, params)| params.clone())
            .collect()
    }
}

fn serve(
    mut stream: TcpStream,
    script: Script,
    heard: &Mutex<Vec<(String, Value)>>,
    answers: &Mutex<Receiver<bool>>,
) -> Option<()> {
    let mut start = [0; 9];
    stream.peek(&mut start).ok()?;
    let refusal = if &start == b"GET /json" {
        Some("404 Not Found")
    } else {
        heard.lock().unwrap().push(("handshake".into(), Value::Null));
        (!answers.lock().unwrap().recv().ok()?).then_some("403 Forbidden")
    };
    if let Some(status) = refusal {
        let _request = stream.read(&mut [0; 4096]).ok()?;
        return write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").ok();
    }
    let mut socket = tungstenite::accept(stream).ok()?;
    loop {
        let command: Value = serde_json::from_str(socket.read().ok()?.to_text().ok()?).ok()?;
        let (method, params) = (command["method"].as_str()?, &command["params"]);
        heard.lock().unwrap().push((method.into(), params.clone()));
        let scripted = Some(script(method, params)).filter(|messages| !messages.is_empty());
        for mut message in scripted.unwrap_or_else(|| usual(method, &command["sessionId"], params)) {
            if message["method"].is_null() {
                message["id"] = command["id"].clone();
            }
            socket.send(message.to_string().into()).ok()?;
        }
    }
}

fn usual(method: &str, session: &Value, params: &Value) -> Vec<Value> {
    let info = json!({"targetId": "P", "type": "page", "url": "https://shop.test/"});
    let attached = json!({"method": "Target.attachedToTarget", "params": {"sessionId": "page", "targetInfo": info}});
    let context = json!({"id": 1, "uniqueId": "u", "origin": "https://shop.test", "auxData": {"isDefault": true, "frameId": "P"}});
    let hello = json!({"hello": {"native": true, "secure": true, "allowed": true, "keyed": true}}).to_string();
    let before = match (method, session.as_str()) {
        ("Target.setAutoAttach", None) => Some(attached),
        ("Runtime.enable", _) => Some(event("Runtime.executionContextCreated", json!({ "context": context }))),
        ("Runtime.addBinding", _) => Some(event(
            "Runtime.bindingCalled",
            json!({"name": params["name"], "payload": hello, "executionContextId": 1}),
        )),
        _ => None,
    };
    before.into_iter().chain([json!({"result": {"product": "Chrome/999"}})]).collect()
}
