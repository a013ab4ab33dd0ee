//! What gives a model its tools.

use std::path::Path;

use crate::api::{Definition, Error, Result, Scope, Tools};
use crate::app::{App, Route};
use crate::contract;
use crate::suite::{Case, Selection};

/// Google's runner allows these.
const STEPS_ON_A_PAGE: usize = 20;
const STEPS_ON_A_FILE: usize = 6;
const WORKERS_ON_A_FILE: usize = 4;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Each run gets a page of its own.
    App(&'a App),
    /// A call gets its case's `mockOutput`.
    Tools(&'a [Definition]),
}

impl Subject<'_> {
    /// Those of the pages that the cases start on, each name once; with no cases, of the app's own address.
    pub async fn tools(&self, cases: &[Case]) -> Result<Vec<Definition>> {
        let app = match self {
            Self::App(app) => app,
            Self::Tools(definitions) => return Ok(definitions.to_vec()),
        };
        let mut paths: indexmap::IndexSet<_> = cases.iter().map(|case| start(case).path).collect();
        paths.extend(cases.is_empty().then(String::new));
        let mut definitions = indexmap::IndexMap::new();
        for path in paths {
            for tool in tools_at(app, &Route::at(path)).await? {
                definitions.entry(tool.name.clone()).or_insert(tool);
            }
        }
        Ok(definitions.into_values().collect())
    }

    pub fn app(&self) -> Option<&App> {
        match self {
            Self::App(app) => Some(app),
            Self::Tools(_) => None,
        }
    }

    /// Runs on pages share the app's server, so they take turns unless they are told otherwise.
    pub(super) fn workers(&self, selection: &Selection) -> usize {
        if self.app().is_some() || selection.workers.is_some() { selection.workers() } else { WORKERS_ON_A_FILE }
    }
}

pub fn default_max_steps(is_on_page: bool) -> usize {
    if is_on_page { STEPS_ON_A_PAGE } else { STEPS_ON_A_FILE }
}

pub fn read_tools(file: &Path) -> Result<Vec<Definition>> {
    let definitions = contract::read(file)?;
    if definitions.is_empty() {
        let advice = "Write one with `webmcp snapshot URL -o FILE`";
        return Err(Error::bad_input(format!("{} has no tools. {advice}.", file.display())));
    }
    Ok(definitions)
}

pub async fn tools_at(app: &App, route: &Route) -> Result<Vec<Definition>> {
    let page = app.open(route).await?;
    let scope = Scope { page: Some(page.id.clone()), ..Scope::default() };
    let tools = app.client().send(Tools { scope }).await;
    app.release(page).await;
    Ok(tools?.iter().map(|tool| (*tool.definition).clone()).collect())
}

pub fn start(case: &Case) -> Route {
    Route::at(case.url.as_deref().unwrap_or_default())
}
