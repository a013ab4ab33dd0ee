//! Serves the demo site, which is built into the binary, on loopback.

use include_dir::{Dir, include_dir};
use parking_lot::Mutex;
use tiny_http::{Header, Request, Response, Server};

use crate::api::{Context, Result};
use crate::home::Home;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

#[derive(Default)]
pub struct DemoSite {
    port: Mutex<Option<u16>>,
}

impl DemoSite {
    /// Starts the server if need be.
    pub fn url(&self, home: &Home) -> Result<String> {
        let mut running = self.port.lock();
        let port = running.map_or_else(|| start(home), Ok)?;
        *running = Some(port);
        Ok(format!("http://localhost:{port}/"))
    }
}

/// On the port that it had last time, so that the demo's rules and calls keep their origin.
fn start(home: &Home) -> Result<u16> {
    let last = std::fs::read_to_string(home.demo_port()).ok().and_then(|port| port.parse::<u16>().ok());
    let server = Server::http(("127.0.0.1", last.unwrap_or(0))).or_else(|_| Server::http("127.0.0.1:0"));
    let server = server.context("Cannot serve the demo")?;
    let port = server.server_addr().to_ip().expect("it listens on TCP").port();
    let _ = std::fs::write(home.demo_port(), port.to_string());
    std::thread::spawn(move || server.incoming_requests().for_each(respond));
    Ok(port)
}

fn respond(request: Request) {
    let path = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let response = match FILES.get_file(if path.is_empty() { "index.html" } else { path }) {
        Some(file) => {
            let kind = format!("{}; charset=utf-8", mime_guess::from_path(file.path()).first_or_text_plain());
            Response::from_data(file.contents())
                .with_header(Header::from_bytes("Content-Type", kind).expect("it is ASCII"))
        }
        None => Response::from_data("Not found").with_status_code(404),
    };
    let _ = request.respond(response);
}
