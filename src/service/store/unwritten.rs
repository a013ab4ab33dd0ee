//! Keeps the calls that the database could not take, from one service to the next, as JSON Lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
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

pub fn load(path: &Path) -> Vec<Call> {
    let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    lines.filter_map(|line| json::parse_bounded(&line).ok()).collect()
}
