//! The files of an app, without its packages and what its .gitignore names.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

/// A project file in a home folder must not make a check walk the whole disk.
const MAX_ENTRIES: usize = 50_000;
const SOURCE_EXTENSIONS: [&str; 24] = [
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "html", "htm", "css", "erb", "php",
    "py", "rb", "go", "rs", "java", "cs", "ex", "heex",
];

/// Folders too, the given one first.
pub fn walk(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let mut walk = WalkBuilder::new(folder);
    walk.require_git(false).filter_entry(|entry| entry.file_name() != "node_modules");
    walk.build().flatten().take(MAX_ENTRIES)
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known))
}
