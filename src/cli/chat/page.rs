//! Finds the one page that a chat is about.

use crate::api::{ConversationPage, Error, Page, Pages, Result};
use crate::cli::view::short_id;
use crate::client::{Client, NO_PAGES};
use crate::{origin, redact};

/// With neither `origin` nor `id`, a conversation stays in its `last` page or, if that has closed, at its origin.
pub async fn choose(
    client: &Client,
    origin: Option<&str>,
    id: Option<&str>,
    last: Option<&ConversationPage>,
) -> Result<Page> {
    let origins = origin.map(origin::candidates).transpose()?;
    let all = client.send(Pages {}).await?;
    let mut pages: Vec<_> = all.iter().collect();
    if let Some(id) = id {
        pages.retain(|page| page.id.to_lowercase().starts_with(&id.to_lowercase()));
    }
    if let Some(origins) = &origins {
        pages.retain(|page| page.frames.iter().any(|frame| origins.contains(&frame.origin)));
        prefer(&mut pages, |page| origins.contains(&page.origin));
    }
    let last = last.filter(|_| origin.is_none() && id.is_none());
    if let Some(last) = last {
        pages.retain(|page| page.id == last.id || (page.origin == last.origin && page.origin != origin::OPAQUE));
        prefer(&mut pages, |page| page.id == last.id);
    }
    prefer(&mut pages, |page| page.tool_count > 0);

    let line = |page: &Page| format!("\n  {}  {}", short_id(&page.id), redact::address(&page.url));
    let choices =
        |pages: Vec<&Page>| format!("Choose one with --page:{}", String::from_iter(pages.into_iter().map(line)));
    match (&pages[..], last) {
        ([page], _) => Ok(Page::clone(page)),
        ([], _) if all.is_empty() => Err(Error::not_found(NO_PAGES)),
        ([], Some(_)) => {
            Err(Error::not_found(format!("The conversation's page has closed. {}", choices(all.iter().collect()))))
        }
        ([], None) => Err(Error::not_found(format!("No open page matches. {}", choices(all.iter().collect())))),
        _ => Err(Error::bad_input(format!("Several pages are open, and a model gets only one. {}", choices(pages)))),
    }
}

fn prefer(pages: &mut Vec<&Page>, is_better: impl Fn(&Page) -> bool) {
    if pages.iter().any(|page| is_better(page)) {
        pages.retain(|page| is_better(page));
    }
}
