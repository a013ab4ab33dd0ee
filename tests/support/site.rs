use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tiny_http::{Header, Request, Response, Server};

#[derive(Clone)]
struct File {
    status: u16,
    headers: Vec<Header>,
    body: String,
    /// How long this server takes to answer.
    latency: Duration,
    /// The response gets its headers, and never ends.
    is_endless: bool,
}

impl File {
    fn send(self, request: Request) {
        std::thread::sleep(self.latency);
        if self.is_endless {
            let mut stream = request.into_writer();
            let head = format!("HTTP/1.1 200 OK\r\n{}\r\nTransfer-Encoding: chunked\r\n\r\n", self.headers[0]);
            let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.flush());
            return std::thread::sleep(super::TIMEOUT);
        }
        let response = Response::from_data(self.body).with_status_code(self.status);
        let _ = request.respond(self.headers.into_iter().fold(response, Response::with_header));
    }
}

/// A web server on loopback. `localhost` and `127.0.0.1` are two sites of it.
pub struct Site {
    server: Arc<Server>,
    files: Arc<Mutex<HashMap<String, File>>>,
}

impl Site {
    pub fn new() -> Self {
        let site = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), files: Arc::default() };
        let (server, files) = (site.server.clone(), site.files.clone());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let path = request.url().split('?').next().unwrap();
                match files.lock().unwrap().get(path).cloned() {
                    Some(file) => drop(std::thread::spawn(|| file.send(request))),
                    None => drop(request.respond(Response::from_data("Not found").with_status_code(404))),
                }
            }
        });
        site
    }

    pub fn port(&self) -> u16 {
        self.server.server_addr().to_ip().unwrap().port()
    }

    pub fn origin(&self) -> String {
        format!("http://localhost:{}", self.port())
    }

    /// A different site, whose frames get a process of their own.
    pub fn other_origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port())
    }

    /// Serves a page, or a script if the path ends in `.js`, and returns its address.
    pub fn serve(&self, path: &str, body: &str) -> String {
        self.serve_with(path, 200, &[], body)
    }

    pub fn serve_with(&self, path: &str, status: u16, headers: &[(&str, &str)], body: &str) -> String {
        let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html; charset=utf-8" };
        let all = headers.iter().copied().chain([("Content-Type", kind)]);
        let headers = all.map(|(name, value)| Header::from_bytes(name, value).unwrap()).collect();
        self.files.lock().unwrap().insert(
            path.into(),
            File { status, headers, body: body.into(), latency: Duration::ZERO, is_endless: false },
        );
        format!("{}{path}", self.origin())
    }

    pub fn serve_slowly(&self, path: &str, latency: Duration, body: &str) {
        self.serve(path, body);
        self.files.lock().unwrap().get_mut(path).unwrap().latency = latency;
    }

    pub fn serve_endlessly(&self, path: &str, kind: &str) {
        self.serve_with(path, 200, &[("Content-Type", kind)], "");
        self.files.lock().unwrap().get_mut(path).unwrap().is_endless = true;
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
