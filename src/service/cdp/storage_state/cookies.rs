//! Cookies, between Playwright's format and the browser's. The two differ only in a partition's key.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::api::{Cookie, Error, Result, SameSite};
use crate::service::cdp::Browser;
use crate::service::cdp::connection::ROOT;
use crate::service::cdp::protocol::{GetAllCookies, SetCookies};

impl Browser {
    /// The cookies of a page's context that the browser would send to one of these origins.
    pub async fn read_cookies(&self, page: &str, origins: &[String]) -> Result<Vec<Cookie>, String> {
        let mut reply = self.connection.request(&self.session_of(page)?, GetAllCookies {}).await?;
        let hosts: Vec<_> = origins.iter().filter_map(|origin| host(origin)).collect();
        let all = reply["cookies"].as_array_mut().map(std::mem::take).unwrap_or_default();
        Ok(all.into_iter().filter_map(from_browser).filter(|cookie| is_for(cookie, &hosts)).collect())
    }

    pub(super) async fn set_cookies(&self, page: &str, cookies: &[Cookie]) -> Result<()> {
        let context = self.model().pages.get(page).map(|page| page.context.clone()).unwrap_or_default();
        let set = |cookies: &[Cookie]| {
            let cookies = cookies.iter().map(for_browser).collect();
            self.connection.request(ROOT, SetCookies { cookies, browser_context_id: context.clone() })
        };
        if cookies.is_empty() || set(cookies).await.is_ok() {
            return Ok(());
        }
        // The browser does not say which one it refuses.
        for cookie in cookies {
            set(std::slice::from_ref(cookie)).await.map_err(|cause| {
                let name = crate::text::clip(&cookie.name, 100);
                Error::bad_input(format!(
                    "The browser refuses the session's cookie \"{name}\": {cause}. Correct it, or save the session again."
                ))
            })?;
        }
        Ok(())
    }
}

fn from_browser(mut cookie: Value) -> Option<Cookie> {
    let partition = cookie["partitionKey"].take();
    let cookie = Cookie::deserialize(cookie).ok()?;
    Some(Cookie {
        same_site: cookie.same_site.or(Some(SameSite::Lax)),
        partition_key: partition["topLevelSite"].as_str().map(str::to_owned),
        has_cross_site_ancestor: partition["hasCrossSiteAncestor"].as_bool(),
        ..cookie
    })
}

fn for_browser(cookie: &Cookie) -> Value {
    let mut value = json!(Cookie { has_cross_site_ancestor: None, ..cookie.clone() });
    if let Some(site) = &cookie.partition_key {
        let has_ancestor = cookie.has_cross_site_ancestor.unwrap_or(true);
        value["partitionKey"] = json!({ "topLevelSite": site, "hasCrossSiteAncestor": has_ancestor });
    }
    value
}

fn is_for(cookie: &Cookie, hosts: &[String]) -> bool {
    let is_within = |domain: &str| hosts.iter().any(|host| format!(".{host}").ends_with(&format!(".{domain}")));
    let domain = cookie.domain.as_deref().unwrap_or_default();
    let is_sent = domain.strip_prefix('.').map_or_else(|| hosts.iter().any(|host| host == domain), is_within);
    // A cookie that was set in a frame of another site would tell of a visit to that site.
    is_sent && cookie.partition_key.as_ref().is_none_or(|site| host(site).is_some_and(|site| is_within(&site)))
}

fn host(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_cookies_that_a_host_is_sent_are_its_own() {
        let is_saved = |domain: &str, site: Option<&str>| {
            let cookie =
                Cookie { domain: Some(domain.into()), partition_key: site.map(Into::into), ..Cookie::default() };
            is_for(&cookie, &["app.example.com".into()])
        };
        assert!(["app.example.com", ".app.example.com", ".example.com"].iter().all(|domain| is_saved(domain, None)));
        for domain in ["example.com", "mail.example.com", ".ample.com", "x.app.example.com", ""] {
            assert!(!is_saved(domain, None), "{domain}");
        }
        assert!(is_saved("app.example.com", Some("https://example.com")));
        assert!(!is_saved("app.example.com", Some("https://news.test")));
    }
}
