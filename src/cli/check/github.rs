//! Annotations, when the check runs in GitHub Actions.

use std::path::{Path, PathBuf};

use crate::api::CheckReport;
use crate::check::report;
use crate::cli::terminal::{Output, PLAIN, Text, print_document, say};

/// GitHub Actions obeys commands in a step's output, and a page's words may look like one. So we have it ignore them
/// until our own annotations come.
pub struct Commands {
    token: String,
    out: Output,
}

impl Commands {
    /// None outside GitHub Actions.
    pub fn stop(out: Output) -> Option<Self> {
        std::env::var_os("GITHUB_ACTIONS").filter(|value| !value.is_empty() && value != "false")?;
        let commands = Self { token: uuid::Uuid::new_v4().to_string(), out };
        commands.write(&format!("::stop-commands::{}\n", commands.token));
        Some(commands)
    }

    pub fn annotate(self, report: &CheckReport, project_file: &Path) {
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or(path.into());
        let root = real(&std::env::var_os("GITHUB_WORKSPACE").map_or(".".into(), PathBuf::from));
        let folder = real(project_file.parent().expect("a file has a folder"));
        let annotations = report::annotations(report, folder.strip_prefix(root).unwrap_or(&folder));
        self.resume(&annotations);
    }

    /// Has it obey commands again, and gives it these.
    pub fn resume(self, commands: &str) {
        self.write(&format!("::{}::\n{commands}", self.token));
    }

    /// It reads both streams, and JSON must have its stream to itself.
    fn write(&self, lines: &str) {
        if self.out.json { say(Text::new().lines(PLAIN, lines)) } else { print_document(lines) }
    }
}
