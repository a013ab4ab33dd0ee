//! All that the CLI prints passes through here, so that text from a page cannot send escape codes to the terminal.

mod stream;
mod table;
mod text;

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

pub use self::stream::Stream;
pub use self::table::Table;
pub use self::text::*;
use crate::api::{Error, Result};

/// Why stdout stopped taking output. A command carries on without it, so that its exit status stays true.
static STDOUT_FAULT: OnceLock<std::io::Error> = OnceLock::new();

/// Whether a command prints for a person or for a script.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a command's result: as JSON, or as `view` draws it.
    pub fn show<T: Serialize + ?Sized>(self, value: &T, view: impl FnOnce(&T) -> Text) {
        if self.json { print_json(value) } else { print(view(value)) }
    }
}

pub fn print(text: Text) {
    write_stdout(|| write_styled(anstream::stdout(), &text.render()));
}

fn write_styled(mut stream: AutoStream<impl RawStream + AsLockedWrite>, rendered: &str) -> std::io::Result<()> {
    match stream.current_choice() {
        // anstream can strip the colours as it writes, but then makes a system call for each piece.
        ColorChoice::Never => stream.into_inner().write_all(strip_str(rendered).to_string().as_bytes()),
        _ => stream.write_all(rendered.as_bytes()),
    }
}

/// Indented on a terminal, and otherwise on one line.
pub fn print_json(value: &(impl Serialize + ?Sized)) {
    if !std::io::stdout().is_terminal() {
        return print_json_line(value);
    }
    print_document(&(serde_json::to_string_pretty(value).expect("replies are JSON") + "\n"));
}

pub fn print_json_line(value: &(impl Serialize + ?Sized)) {
    print_document(&(serde_json::to_string(value).expect("replies are JSON") + "\n"));
}

/// Prints a whole document, such as a report. It keeps its tabs and line ends, and JSON keeps its meaning.
pub fn print_document(document: &str) {
    write_stdout(|| std::io::stdout().write_all(crate::hidden::visible(document).as_bytes()));
}

fn write_stdout(write: impl FnOnce() -> std::io::Result<()>) {
    if stdout_is_open()
        && let Err(fault) = write().and_then(|()| std::io::stdout().flush())
    {
        let _ = STDOUT_FAULT.set(fault);
    }
}

pub fn stdout_is_open() -> bool {
    STDOUT_FAULT.get().is_none()
}

/// Fails if a write to stdout failed, unless the reader closed the pipe, as `head` does.
pub fn check_stdout() -> Result<()> {
    match STDOUT_FAULT.get().filter(|fault| fault.kind() != ErrorKind::BrokenPipe) {
        Some(fault) => Err(Error::failed(format!("Cannot write the output: {fault}."))),
        None => Ok(()),
    }
}

/// Writes a message to stderr.
pub fn say(text: Text) {
    write_stderr(&text.render());
}

/// Leaves the cursor behind the text, for the user to type.
pub fn prompt(text: Text) {
    write_stderr(text.render().trim_end_matches('\n'));
}

/// Rewrites the current line of a terminal; empty text clears it.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        write_stderr(&format!("\r{text:<40}\r"));
    }
}

fn write_stderr(rendered: &str) {
    let _ = write_styled(anstream::stderr(), rendered);
}

/// The terminal's columns; none for a pipe or a file, where nothing is cut or wrapped.
pub fn width() -> Option<usize> {
    static WIDTH: OnceLock<Option<usize>> = OnceLock::new();
    *WIDTH.get_or_init(|| terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into()))
}
