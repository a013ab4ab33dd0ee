//! Tells a redirect to a login from an innocent one.

use percent_encoding::percent_decode_str;
use url::Url;

use super::App;
use crate::api::{Error, FindLoginSigns, LoginSigns, Page, Result};
use crate::file::short_path;
use crate::{redact, text};

/// As parts of a path or of a tool's name, in lower case and without dashes.
const LOGIN_WORDS: [&str; 16] = [
    "login",
    "logon",
    "signin",
    "signon",
    "wplogin",
    "authenticate",
    "unauthenticated",
    "unauthorized",
    "sessionexpired",
    "anmelden",
    "einloggen",
    "connexion",
    "iniciarsesion",
    "entrar",
    "accedi",
    "inloggen",
];
/// These also name the settings or the manual of a login.
const AUTH_WORDS: [&str; 8] = ["auth", "authentication", "authorize", "oauth", "oauth2", "oidc", "saml", "sso"];
/// By these a login knows where to send its user afterwards.
const RETURN_PARAMETERS: [&str; 8] =
    ["next", "continue", "returnto", "returnurl", "redirectto", "redirecturi", "callbackurl", "samlrequest"];

impl App {
    /// Fails if the page was asked for `url`, and has gone to a login.
    pub(super) async fn refuse_login(&self, url: &str, page: &Page) -> Result<()> {
        let is_signed_in = self.target.storage_state.is_some() || !self.target.setup.is_empty();
        let (Some(asked), Some(landed)) = (Address::of(url), Address::of(&page.url)) else { return Ok(()) };
        // A person who opens a page may well have come to sign in.
        if asked.url == landed.url || self.scratch.is_none() && !is_signed_in {
            return Ok(());
        }
        // A page that shows a dialog cannot answer, and is reported for that.
        let signs = match page.dialog {
            None => self.client.send(FindLoginSigns { page: page.id.clone() }).await?,
            Some(_) => LoginSigns::default(),
        };
        if !is_login(&asked, &landed, signs, &self.tool_names(page).await?) {
            return Ok(());
        }
        let sign_in = match self.scratch {
            Some(_) => format!("run `webmcp open {url}`, sign in"),
            None => "sign in on the page, which stays open".into(),
        };
        let save = |file: &str| format!("{sign_in}, and run `webmcp session save -o {file}`");
        let advice = match &self.target.storage_state {
            _ if !self.target.setup.is_empty() => {
                "The set-up calls did not sign in, or their session does not outlast a load. Check \"setup\".".into()
            }
            Some(file) => {
                let file = short_path(file).display().to_string();
                format!("The session in {file} has expired, or is for another site. Save it again: {}.", save(&file))
            }
            None => format!(
                "To get past it, {}. Then add --storage-state auth.json, or \"storageState\" to the project.",
                save("auth.json")
            ),
        };
        Err(Error::failed(format!("{url} redirects to a login, at {}.\n{advice}", landed.without_query())))
    }
}

pub fn is_same_route(asked: &str, landed: &str) -> bool {
    Address::of(asked).zip(Address::of(landed)).is_some_and(|(asked, landed)| {
        asked.is_on_server_of(&landed) && asked.route() == landed.route() && asked.url.query() == landed.url.query()
    })
}

fn is_login(asked: &Address, landed: &Address, signs: LoginSigns, tools: &[String]) -> bool {
    if asked.parts.last().is_some_and(|last| LOGIN_WORDS.contains(&&**last) || AUTH_WORDS.contains(&&**last)) {
        return false;
    }
    let is_same_server = asked.is_on_server_of(landed);
    let subdomain = landed.url.domain().filter(|_| !is_same_server).and_then(|host| host.split('.').next());
    let new_parts = landed.parts.iter().filter(|part| !asked.parts.contains(part)).map(String::as_str).chain(subdomain);
    let says = |words: &[&str]| new_parts.clone().any(|part| words.contains(&part));
    if says(&LOGIN_WORDS) || says(&AUTH_WORDS) && signs.field {
        return true;
    }

    let (from, to) = (asked.route(), landed.route());
    let leads_on = from == to || !from.is_empty() && (to.starts_with(&from) || to.ends_with(&from));
    let query: Vec<_> =
        landed.url.query_pairs().filter(|pair| !asked.url.query_pairs().any(|it| it == *pair)).collect();
    if is_same_server && leads_on {
        // Some apps name their pages in the query.
        return signs.field && query.iter().any(|(name, value)| names_login(name) || names_login(value));
    }
    let has_way_back = query.iter().any(|(name, _)| RETURN_PARAMETERS.contains(&squeeze(name).as_str()));
    let offers_login = signs.button || tools.iter().any(|tool| names_login(tool));
    let has_other_tools = !tools.iter().all(|tool| names_login(tool));
    // Any public page may offer a login. It counts on a start page, or where there is nothing else to do.
    let is_turned_away = to.is_empty() && !from.is_empty() || has_way_back || !has_other_tools;
    signs.field || says(&AUTH_WORDS) || offers_login && is_turned_away || has_way_back && !has_other_tools
}

fn names_login(name: &str) -> bool {
    let words = text::words(name);
    let pairs = words.windows(2).map(|pair| pair.concat());
    words.iter().cloned().chain(pairs).any(|word| LOGIN_WORDS.contains(&word.as_str()))
}

fn squeeze(text: &str) -> String {
    text.to_lowercase().replace(['-', '_'], "")
}

struct Address {
    url: Url,
    /// Those of the path, and of a route after `#`.
    parts: Vec<String>,
}

impl Address {
    fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let parts = url.path().split('/').chain(hash_route(&url).trim_start_matches('!').split('/')).map(|part| {
            let part = percent_decode_str(part).decode_utf8_lossy();
            squeeze(part.split(['.', ';']).next().unwrap_or_default())
        });
        Some(Self { parts: parts.filter(|part| !part.is_empty()).collect(), url })
    }

    /// Its parts, without a locale in front or the name of a start page at the end.
    fn route(&self) -> Vec<&str> {
        let first = self.url.path().split('/').nth(1).unwrap_or_default();
        let language = first.split(['-', '_']).next().unwrap_or_default();
        let has_locale = language.len() == 2 && first.len() <= 7 && language.bytes().all(|it| it.is_ascii_lowercase());
        let mut parts: Vec<_> = self.parts.iter().skip(has_locale.into()).map(String::as_str).collect();
        parts.pop_if(|last| ["home", "index"].contains(last));
        parts
    }

    /// It may have gained https, or gained or lost `www`.
    fn is_on_server_of(&self, other: &Self) -> bool {
        let server = |url: &Url| (url.host_str().map(|host| host.trim_start_matches("www.").to_owned()), url.port());
        server(&self.url) == server(&other.url)
    }

    fn without_query(&self) -> String {
        let route = Some(hash_route(&self.url)).filter(|route| !route.is_empty()).map(|route| format!("#{route}"));
        redact::address(self.url.as_str()) + &route.unwrap_or_default()
    }
}

/// Nothing for a fragment that holds parameters.
fn hash_route(url: &Url) -> &str {
    url.fragment().and_then(|it| it.split('?').next()).filter(|route| !route.contains('=')).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `has` lists what the page shows: `field`, `button`, and the names of its tools.
    fn goes_to_login(asked: &str, landed: &str, has: &str) -> bool {
        let address = |path| Address::of(Url::parse("http://app.test").unwrap().join(path).unwrap().as_str()).unwrap();
        let signs = LoginSigns { field: has.contains("field"), button: has.contains("button") };
        let tools = has.split_whitespace().filter(|word| !["field", "button"].contains(word)).map(str::to_owned);
        is_login(&address(asked), &address(landed), signs, &tools.collect::<Vec<_>>())
    }

    #[test]
    fn a_login_is_known_by_its_address_or_by_what_it_shows() {
        for (asked, landed, has) in [
            ("/orders", "/login?next=/orders", "search"),
            ("/", "/users/sign_in", ""),
            ("/admin", "/admin/Login.aspx", ""),
            ("/#/orders", "/#/login?from=x", ""),
            ("/auth/settings", "/auth/login", ""),
            ("/app", "/app/auth", "field"),
            ("/orders", "/입장", "field search"),
            ("/", "/welcome", "signIn"),
            ("/orders", "/", "button search"),
            ("/orders", "/gate?return_to=/orders", ""),
            ("/index.php", "/index.php?r=site/login", "field"),
            ("/orders", "https://sso.app.test/", ""),
            ("/", "http://app.test:8080/", "field"),
            ("/orders", "https://id.test/u?redirect_uri=x", ""),
        ] {
            assert!(goes_to_login(asked, landed, has), "{asked} to {landed}");
        }
    }

    #[test]
    fn an_innocent_redirect_is_none() {
        for (asked, landed, has) in [
            ("/orders", "/orders/", "field"),
            ("/", "/home", "field button sign_in"),
            ("/", "/dashboard", "button sign_in search"),
            ("/", "/de-DE/", "field"),
            ("/orders", "/en/orders", "field sign_in"),
            ("/orders", "/orders?page=1#top", "field"),
            ("/orders", "https://www.app.test/orders", "field"),
            ("/settings", "/settings/password", "field"),
            ("/docs", "/docs/auth", "button"),
            ("/latest", "/blog/how-to-login", "button search"),
            ("/old", "/new", "button search"),
            ("/old", "/", "search"),
            ("/", "/authors", "catalog_in_stock"),
            ("/login", "https://sso.app.test/signin", "field"),
        ] {
            assert!(!goes_to_login(asked, landed, has), "{asked} to {landed}");
        }
    }
}
