//! Writing a file whole or not at all.

use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::api::{Context, Error, Result};

/// A temporary file that replaces its target when it is finished, and is otherwise removed.
pub struct AtomicFile {
    file: NamedTempFile,
    pub target: PathBuf,
}

impl AtomicFile {
    /// With no permissions given, only the user can read it.
    pub fn new(path: &Path, permissions: Option<Permissions>) -> Result<Self> {
        let refuse = |why: &dyn Display| Error::bad_input(format!("{}: {why}. Choose another path.", attempt(path)));
        // A link is followed, not replaced.
        let target = dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(|why| refuse(&why))?;
        if target.metadata().is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(refuse(&"that is not a file that may be replaced"));
        }
        let folder = target.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| refuse(&"its folder does not exist"))?;
        let mut builder = tempfile::Builder::new();
        permissions.map(|permissions| builder.permissions(permissions));
        let file = builder.prefix(".webmcp-").tempfile_in(folder).map_err(|cause| refuse(&cause.kind()))?;
        Ok(Self { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn finish(self) -> Result<()> {
        self.file().sync_all().context(attempt(&self.target))?;
        self.file.persist(&self.target).map(drop).context(attempt(&self.target))
    }
}

/// Writes an ordinary file, which others can read as far as the umask allows.
pub fn write(path: &Path, text: &str) -> Result<()> {
    #[cfg(unix)]
    let permissions = Some(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    #[cfg(not(unix))]
    let permissions = None;
    let output = AtomicFile::new(path, permissions)?;
    output.file().write_all(text.as_bytes()).context(attempt(path))?;
    output.finish()
}

/// For messages: from the working folder, if it is within that.
pub fn short_path(path: &Path) -> &Path {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path)
}

fn attempt(path: &Path) -> String {
    format!("Cannot write {}", path.display())
}
