//! A file that only holds disk space. On a full disk it is given up, so that calls can be deleted or saved.

use std::io;
use std::path::PathBuf;

use fs4::FileExt;

const SPARE_BYTES: u64 = 8 << 20;

pub struct SpareSpace(pub PathBuf);

impl SpareSpace {
    /// Takes at most half of what is free.
    pub fn claim(&self) -> io::Result<()> {
        let file = super::private_file(&self.0)?;
        let held = file.metadata()?.len();
        let wanted = SPARE_BYTES.min((held + fs4::available_space(&self.0)?) / 2);
        if wanted > held { file.allocate(wanted) } else { Ok(()) }
    }

    pub fn release(&self) {
        _ = std::fs::remove_file(&self.0);
    }
}
