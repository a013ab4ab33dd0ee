use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Response, Server};

struct File {
    status: u16,
    headers: Vec<Header>,
    body: String,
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
                let response = match files.lock().unwrap().get(path) {
                    Some(File { status, headers, body }) => {
                        let response = Response::from_data(body.clone()).with_status_code(*status);
                        headers.iter().cloned().fold(response, Response::with_header)
                    }
                    None => Response::from_data("Not found").with_status_code(404),
                };
                let _ = request.respond(response);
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
        self.files.lock().unwrap().insert(path.into(), File { status, headers, body: body.into() });
        format!("{}{path}", self.origin())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
