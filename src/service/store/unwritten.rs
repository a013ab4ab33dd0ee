//! Keeps the calls that the database could not take, or has yet to, from one service to the next, as JSON Lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use crate::api::Call;
use crate::json;

/// Saves as many as fit on the disk, and returns their number. The file ends after the last whole line.
pub fn save(path: &Path, calls: &[Arc<Call>]) -> io::Result<u64> {
    let mut file = super::private_file(path)?;
    let (mut saved, mut length) = (0, 0);
    for call in calls {
        let line = serde_json::to_string(call)? + "\n";
        if file.write_all(line.as_bytes()).is_err() {
            break;
        }
        (saved, length) = (saved + 1, length + line.len() as u64);
    }
    file.set_len(length).map(|()| saved)
}

/// The line break in front ends a line that a crash has cut short.
pub fn append(path: &Path, call: &Call) -> io::Result<()> {
    let mut file = super::private_file(path)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(format!("\n{}\n", serde_json::to_string(call)?).as_bytes())
}

pub fn load(path: &Path) -> Vec<Call> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.filter_map(|line| json::parse_bounded(str::from_utf8(&line).ok()?).ok()).collect()
}
