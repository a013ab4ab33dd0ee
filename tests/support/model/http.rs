//! As much of HTTP/1.1 as it takes to stream, stall and cut a response.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Listener {
    pub port: u16,
    is_closed: Arc<AtomicBool>,
}

pub struct HttpRequest {
    /// Such as `POST /api/chat`.
    pub line: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub struct Response<'a>(&'a TcpStream);

impl Listener {
    /// An error of `serve` ends the connection.
    pub fn start(serve: impl Fn(HttpRequest, Response) -> io::Result<()> + Clone + Send + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self { port: socket.local_addr().unwrap().port(), is_closed: Arc::default() };
        let is_closed = listener.is_closed.clone();
        std::thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                std::thread::spawn(move || -> io::Result<()> {
                    stream.set_nodelay(true)?;
                    let mut reader = BufReader::new(&stream);
                    loop {
                        serve(read(&mut reader)?, Response(&stream))?;
                    }
                });
            }
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn read(reader: &mut impl BufRead) -> io::Result<HttpRequest> {
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let line = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?.trim_end_matches(" HTTP/1.1").into();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    Ok(HttpRequest { line, headers, body })
}

impl Response<'_> {
    pub fn whole(mut self, status: u16, headers: &[String], body: &str) -> io::Result<()> {
        self.head(status, headers)?;
        self.send(body)?;
        self.end()
    }

    pub fn head(&mut self, status: u16, headers: &[String]) -> io::Result<()> {
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        self.0.write_all(format!("HTTP/1.1 {status} -\r\n{headers}Transfer-Encoding: chunked\r\n\r\n").as_bytes())
    }

    pub fn send(&mut self, text: &str) -> io::Result<()> {
        if text.is_empty() { Ok(()) } else { self.0.write_all(format!("{:x}\r\n{text}\r\n", text.len()).as_bytes()) }
    }

    pub fn end(mut self) -> io::Result<()> {
        self.0.write_all(b"0\r\n\r\n")
    }
}
