//! Reads a signed-in session from the open pages.

use super::Service;
use crate::api::{Context, Error, ReadSession, Result, Session};

impl Service {
    pub(super) async fn read_session(&self, ReadSession { origins, page }: ReadSession) -> Result<Session> {
        // The newest page is the likeliest to be the one where the user has just signed in.
        let mut pages = self.catalog.pages();
        pages.reverse();
        pages.retain(|it| page.as_ref().is_none_or(|id| *id == it.id));
        let page_of = |origin: &String| pages.iter().find(|page| page.origin == *origin);
        let Some(first) = origins.iter().find_map(page_of) else {
            let origins = origins.join(" or ");
            return Err(Error::not_found(format!("No page of {origins} is open. Open one, sign in, and try again.")));
        };

        let mut session = Session::default();
        let cookies = self.catalog.browser_of(&first.id)?.read_cookies(&first.id, &origins).await;
        session.state.cookies = cookies.context("Cannot read the cookies")?;
        for origin in &origins {
            let Some(page) = page_of(origin) else {
                session.left_out.push(format!("The storage of {origin} was left out: no page of it is open."));
                continue;
            };
            let storage = self.catalog.browser_of(&page.id)?.read_storage(&page.id).await;
            let (storage, left_out) = storage.context(format!("Cannot read the storage of {origin}"))?;
            // The page may have gone to another site meanwhile.
            if storage.origin != *origin {
                return Err(Error::failed(format!("The page has left {origin}. Try again once it has loaded.")));
            }
            session.left_out.extend(left_out);
            if !storage.local_storage.is_empty() || !storage.indexed_db.is_empty() {
                session.state.origins.push(storage);
            }
        }
        Ok(session)
    }
}
