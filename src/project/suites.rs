//! Finds the files that a pattern such as `evals/**/*.json` names.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use ignore::WalkBuilder;

/// Sorted by path. The error says what is wrong with the pattern.
pub fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    // A name may hold brackets, as the folders of some routers do.
    let literal = super::join(folder, pattern);
    if literal.is_file() {
        return Ok(vec![literal]);
    }
    if literal.is_dir() {
        return Err(format!("is a folder. Write \"{}/*.json\"", pattern.trim_end_matches('/')));
    }
    let wildcard = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
    let (base, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let base = super::join(folder, base);
    let glob = GlobBuilder::new(rest).literal_separator(true).build();
    let glob = glob.map_err(|cause| format!("is not a pattern: {}", cause.kind()))?.compile_matcher();

    let mut walk = WalkBuilder::new(&base);
    walk.standard_filters(false).hidden(true).follow_links(true).sort_by_file_path(Path::cmp);
    walk.max_depth((!rest.contains("**")).then(|| rest.split('/').count()));
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build();
    let mut files = Vec::new();
    for entry in entries {
        match entry.map(ignore::DirEntry::into_path) {
            Ok(path) if path.is_file() && path.strip_prefix(&base).is_ok_and(|it| glob.is_match(it)) => {
                files.push(path)
            }
            // Suites in a folder that cannot be read would be left out unnoticed.
            Err(cause) if cause.io_error().is_some_and(|it| it.kind() == std::io::ErrorKind::PermissionDenied) => {
                return Err(format!("cannot be searched: {cause}"));
            }
            _ => {}
        }
    }
    if files.is_empty() {
        return Err(format!(
            "is \"{pattern}\", which matches no file in {}. Correct it, or remove it",
            folder.display()
        ));
    }
    Ok(files)
}
