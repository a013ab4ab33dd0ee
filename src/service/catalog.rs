//! The pages and tools of all browsers, each with its rule.

use std::sync::Arc;

use futures::future::join_all;

use super::browsers::Browsers;
use super::cdp::{Browser, CompiledTool, Frame, Model, Place};
use super::rules::Rules;
use crate::api::{self, ActOnPage, Diagnosis, Error, PageAction, PageState, Policy, Result, Scope, Tool};
use crate::origin;

/// A tool that a call can be sent to.
#[derive(Clone)]
pub struct Target {
    pub browser: Arc<Browser>,
    pub place: Place,
    pub compiled: Arc<CompiledTool>,
}

pub struct Catalog {
    browsers: &'static Browsers,
    rules: Arc<Rules>,
}

impl Catalog {
    pub fn new(browsers: &'static Browsers, rules: Arc<Rules>) -> Self {
        Self { browsers, rules }
    }

    /// Maps the visible frames in scope.
    fn frames<T>(&self, scope: &Scope, mut map: impl FnMut(&Arc<Browser>, &Model, &Frame) -> Vec<T>) -> Result<Vec<T>> {
        let origins = scope.origin.as_deref().map(origin::candidates).transpose()?;
        let is = |id: &str, typed: &Option<String>| {
            typed
                .as_ref()
                .is_none_or(|typed| id.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed)))
        };
        let (mut found, mut page_exists) = (Vec::new(), false);
        for browser in self.browsers.connected() {
            let model = browser.model();
            for frame in model.visible_frames().filter(|frame| is(&frame.page, &scope.page)) {
                page_exists = true;
                if is(&frame.id, &scope.frame)
                    && scope.document.as_ref().is_none_or(|document| *document == frame.document.id)
                    && origins.as_ref().is_none_or(|origins| origins.contains(&model.origin(frame)))
                {
                    found.extend(map(&browser, &model, frame));
                }
            }
        }
        match &scope.page {
            Some(page) if !page_exists => Err(no_such_page(page)),
            _ => Ok(found),
        }
    }

    pub fn pages(&self) -> Vec<api::Page> {
        let mut pages = indexmap::IndexMap::new();
        for browser in self.browsers.connected() {
            let model = browser.model();
            for frame in model.visible_frames() {
                let (Some(page), Some(state)) = (model.pages.get(&frame.page), model.page_state(&frame.page)) else {
                    continue;
                };
                let page = pages.entry(frame.page.clone()).or_insert_with(|| api::Page {
                    id: frame.page.clone(),
                    browser: browser.id.clone(),
                    url: page.url.clone(),
                    title: page.title.clone(),
                    origin: model.origin(frame),
                    state,
                    tool_count: 0,
                    frames: Vec::new(),
                    dialog: page.dialog.clone(),
                    gave_up: None,
                });
                page.tool_count += frame.document.tools.len();
                page.frames.push(api::Frame {
                    rule: self.rules.policy(&model.origins(frame), None),
                    ..model.frame_record(frame)
                });
            }
        }
        pages.into_values().collect()
    }

    /// The pages with their current titles. With `check_pulse`, each is first asked whether it still responds.
    pub async fn fresh_pages(&self, check_pulse: bool) -> Vec<api::Page> {
        join_all(self.browsers.connected().iter().map(async |browser| {
            if check_pulse {
                browser.check_pulse(None).await;
            }
            browser.refresh_titles().await;
        }))
        .await;
        self.pages()
    }

    pub fn tools(&self, scope: &Scope) -> Result<Vec<Tool>> {
        self.frames(scope, |_, model, frame| {
            let origins = model.origins(frame);
            let tools = frame.document.tools.iter();
            tools
                .map(|(name, it)| Tool {
                    rule: self.rules.policy(&origins, Some(name)),
                    ..frame.tool(it, &origins.origin)
                })
                .collect()
        })
    }

    /// Waits for the parts of definitions that the browser leaves out, and the probe sends a moment later.
    pub async fn until_described(&self) {
        join_all(self.browsers.connected().iter().map(async |browser| browser.until_described().await)).await;
    }

    /// The one tool of this name in scope.
    pub async fn find_tool(&self, name: &str, scope: &Scope, for_agent: bool) -> Result<Target> {
        let look = || {
            self.frames(scope, |browser, model, frame| {
                let compiled = frame.document.tools.get(name).map(|entry| entry.compiled.clone());
                Vec::from_iter(compiled.map(|compiled| Target {
                    browser: browser.clone(),
                    place: model.place(frame),
                    compiled,
                }))
            })
        };
        let mut found = look()?;
        if found.is_empty() {
            // It may be in a page that is loading, as after a call that navigated, or in a polyfill not yet noticed.
            join_all(self.browsers.connected().iter().map(async |browser| browser.catch_up().await)).await;
            found = look()?;
        }
        let is_partial = |Target { browser, place, .. }: &Target| {
            let model = browser.model();
            model.frames.get(&place.frame).is_some_and(|frame| model.is_being_described(frame))
        };
        if found.iter().any(is_partial) {
            self.until_described().await;
            found = look()?;
        }
        if for_agent {
            // A denied tool is hidden, so it makes no name ambiguous.
            let is_denied =
                |target: &Target| self.rules.policy(&target.place.origins, Some(name)) == Some(Policy::Deny);
            let (mut denied, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_denied);
            denied.truncate(1);
            found = if others.is_empty() { denied } else { others };
        }
        match <[Target; 1]>::try_from(found) {
            Ok([target]) if target.browser.model().page_state(&target.place.page) == Some(PageState::NotResponding) => {
                let cause = target.browser.model().pages.get(&target.place.page).and_then(|page| page.dialog.clone());
                let cause = cause.map_or("Look at its tab.".into(), |dialog| dialog.explain());
                Err(Error::failed(format!("The page of \"{name}\" is not responding, so it was not called. {cause}")))
            }
            Ok([target]) => Ok(target),
            Err(none) if none.is_empty() => Err(self.no_such_tool(name, scope, for_agent)),
            Err(several) => {
                let line = |Target { place, .. }: &Target| {
                    format!("\n  origin {}  page {:.8}  frame {:.8}", place.origins.origin, place.page, place.frame)
                };
                let list: String = several.iter().map(line).collect();
                Err(Error::bad_input(format!(
                    "Several tools are named \"{name}\". Choose by origin, page or frame:{list}"
                )))
            }
        }
    }

    fn no_such_tool(&self, name: &str, scope: &Scope, for_agent: bool) -> Error {
        if self.browsers.connected().is_empty() {
            return Error::not_found(
                "No browser is connected. Open a page or attach to a browser first (in a terminal: `webmcp open URL`, `webmcp attach` or `webmcp demo`).",
            );
        }
        let tools = self.tools(scope).unwrap_or_default();
        let visible = tools.iter().filter(|tool| !for_agent || tool.rule != Some(Policy::Deny));
        let scored = visible.map(|tool| (strsim::jaro_winkler(name, &tool.definition.name), &tool.definition.name));
        let advice = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            _ if scope.document.is_some() => "Its page has navigated, or has removed it.".into(),
            Some((likeness, similar)) if likeness > 0.85 => format!("Did you mean \"{similar}\"?"),
            _ if for_agent => "List the tools again to see what the pages offer now.".into(),
            _ => "Open the page that has it, or ask why it is missing (in a terminal: `webmcp doctor`).".into(),
        };
        let place = scope.origin.as_ref().map(|origin| format!(" of {origin}")).unwrap_or_default();
        Error::not_found(format!("No open page{place} has a tool named \"{name}\". {advice}"))
    }

    /// Surveys the pages in scope, without searching their scripts.
    pub async fn diagnoses(&self, scope: &Scope) -> Result<Vec<(Arc<Browser>, Diagnosis)>> {
        let pages = self.frames(scope, |browser, _, frame| vec![(frame.page.clone(), browser.clone())])?;
        let pages: indexmap::IndexMap<_, _> = pages.into_iter().collect();
        join_all(pages.iter().map(async |(page, browser)| browser.survey(page).await)).await;
        self.frames(scope, |browser, model, frame| vec![(browser.clone(), model.diagnose(frame))])
    }

    pub async fn doctor(&self, scope: &Scope) -> Result<Vec<Diagnosis>> {
        let examined = self.diagnoses(scope).await?.into_iter().map(|(browser, mut diagnosis)| async move {
            browser.examine(&mut diagnosis).await;
            diagnosis
        });
        Ok(join_all(examined).await)
    }

    /// What a page's read-only tools have changed.
    pub async fn writes(&self, page: &str, confirm: bool) -> Vec<api::Write> {
        let browsers = self.browsers.connected();
        let found = join_all(browsers.iter().map(|browser| browser.writes(page, confirm))).await;
        found.into_iter().flatten().flatten().collect()
    }

    pub async fn act_on_page(&self, ActOnPage { page, action, tool }: ActOnPage) -> Result<()> {
        let browser = self.browser_of(&page)?;
        match action {
            PageAction::Reveal => browser.reveal(&page, tool.as_deref()),
            PageAction::Reload => browser.reload(&page),
            PageAction::AnswerDialog { accept, text } => browser.answer_dialog(&page, accept, text).await?,
            PageAction::Close if browser.is_own_page(&page) => browser.close_page(&page).await,
            PageAction::Close => {
                return Err(Error::bad_input("The inspector closes no tab of your own browser. Close it there."));
            }
        }
        Ok(())
    }

    pub async fn page_errors(&self, page: &str) -> Result<Vec<crate::api::PageError>> {
        let browser = self.browser_of(page)?;
        browser.until_idle(page).await;
        Ok(browser.model().page_errors(page))
    }

    pub fn browser_of(&self, page: &str) -> Result<Arc<Browser>> {
        let has_it = |browser: &Arc<Browser>| browser.model().pages.contains_key(page);
        self.browsers.connected().into_iter().find(has_it).ok_or_else(|| no_such_page(page))
    }
}

fn no_such_page(page: &str) -> Error {
    Error::not_found(format!("There is no open page \"{page}\". It may have closed: list the pages again."))
}
