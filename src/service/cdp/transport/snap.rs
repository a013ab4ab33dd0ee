//! Browsers that are installed as a snap, as Ubuntu's Chromium is.

use std::io::Read;
use std::path::{Path, PathBuf};

/// The folder that this browser may write to, if it is a snap. A snap cannot use hidden folders of the user's home.
pub fn writable_folder(program: &Path) -> Option<PathBuf> {
    Some(dirs::home_dir()?.join("snap").join(name(program)?).join("common"))
}

/// A snap is started by a link to the `snap` program, or by a script that runs such a link.
fn name(program: &Path) -> Option<String> {
    if program.canonicalize().ok()?.ends_with("snap") {
        return Some(program.file_name()?.to_str()?.to_owned());
    }
    let mut script = String::new();
    std::fs::File::open(program).ok()?.take(16 << 10).read_to_string(&mut script).ok()?;
    let (_, rest) = script.split_once("/snap/bin/")?;
    rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').next().map(str::to_owned)
}
