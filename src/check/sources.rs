//! Where in an app's own files a tool is defined.
//!
//! The browser knows only the line of a script as it was served, which a dev server has rewritten, and often that of a
//! helper that registers every tool. So we search the files for the tool's name.

use std::cell::OnceCell;
use std::collections::HashMap;

use regex::Regex;

use super::files;
use crate::api::{Location, Tool};
use crate::json;
use crate::project::Project;

const MAX_BYTES: usize = 1 << 20;

pub struct Sources<'a> {
    project: &'a Project,
    tools: Vec<&'a Tool>,
    /// Every `name: "…"` and `toolname="…"`. A check with nothing to report reads no file.
    names: OnceCell<HashMap<String, Vec<Location>>>,
}

impl<'a> Sources<'a> {
    pub fn new(project: &'a Project, tools: Vec<&'a Tool>) -> Self {
        Self { project, tools, names: OnceCell::new() }
    }

    /// None unless one place alone fits.
    pub fn of_tool(&self, name: &str) -> Option<Location> {
        let tools: Vec<_> = self.tools.iter().filter(|tool| tool.definition.name == name).collect();
        let mut places = self.names.get_or_init(|| names(self.project)).get(name)?.clone();
        if places.len() > 1 {
            let scripts = tools.iter().flat_map(|tool| tool.source.iter().map(|line| &line.url));
            let paths: Vec<_> = scripts.filter_map(|url| url.split(['?', '#']).next()).collect();
            places.retain(|place| paths.iter().any(|path| path.ends_with(&format!("/{}", place.file))));
        }
        places.pop().filter(|_| places.is_empty() && !tools.is_empty())
    }
}

fn names(project: &Project) -> HashMap<String, Vec<Location>> {
    let naming =
        Regex::new(r#"(?-u)(?:\bname["']?\s*:|(?i:toolname)\s*=)\s*["'`]([\w.-]+)["'`]"#).expect("it is valid");
    let mut names = HashMap::<_, Vec<_>>::new();
    for entry in files::walk(project.folder()) {
        let is_test = [".test.", ".spec."].iter().any(|mark| entry.file_name().to_string_lossy().contains(mark));
        if is_test || !files::is_source(entry.path()) || !entry.file_type().is_some_and(|kind| kind.is_file()) {
            continue;
        }
        let Ok(text) = json::read_text(entry.path(), MAX_BYTES) else { continue };
        for name in naming.captures_iter(&text).filter_map(|found| found.get(1)) {
            let place = Location { file: project.relative(entry.path()), line: json::line_at(&text, name.start()) };
            names.entry(name.as_str().to_owned()).or_default().push(place);
        }
    }
    names
}
