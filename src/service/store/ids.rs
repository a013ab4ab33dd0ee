//! Call ids. The highest one in use is kept in a file of its own, because an id is shown before its call is committed,
//! and also while the database cannot be written.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::api::CallId;

/// The file is written once for this many ids. A crash skips the unused ones.
const BLOCK: CallId = 100;

pub struct IdCounter {
    file: Option<File>,
    last: CallId,
    /// The number in the file.
    reserved: CallId,
}

impl IdCounter {
    /// Calls go on without the file if it cannot be opened.
    pub fn open(path: &Path, last_stored: CallId) -> Self {
        let mut file = super::private_file(path).ok();
        let mut text = String::new();
        _ = file.as_mut().map(|file| file.read_to_string(&mut text));
        let reserved = text.trim().parse::<u32>().map_or(0, CallId::from);
        Self { file, last: last_stored.max(reserved), reserved }
    }

    /// Returns the first of `count` new ids.
    pub fn take(&mut self, count: CallId) -> CallId {
        self.last += count;
        if self.last > self.reserved {
            _ = self.reserve(self.last + BLOCK);
        }
        self.last - count + 1
    }

    /// Gives the unused ids back, so that the next service leaves no gap.
    pub fn close(&mut self) {
        _ = self.reserve(self.last);
    }

    /// Overwrites the number in place, which also works on a full disk.
    fn reserve(&mut self, through: CallId) -> io::Result<()> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        file.rewind()?;
        file.write_all(format!("{through:20}\n").as_bytes())?;
        self.reserved = through;
        Ok(())
    }
}
