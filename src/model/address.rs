//! The address of a model's server, in one spelling.

use std::fmt;
use std::time::Duration;

use url::{Host, Url};

use super::variable;
use crate::api::{Context, Error, Provider, Result};
use crate::{http, origin};

const OLLAMA_PORT: u16 = 11434;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub provider: Provider,
    /// With the API's version, and with no credentials or query.
    url: Url,
}

impl Address {
    /// The address that the user gave, or else that in the provider's variable, or else the provider's own.
    pub fn of(provider: Provider, base_url: Option<&str>) -> Result<Self> {
        if let Some(typed) = base_url.filter(|typed| !typed.trim().is_empty()) {
            return Self::parse(provider, typed);
        }
        let name = address_variable(provider);
        let Some(value) = variable(name) else { return Ok(Self::official(provider)) };
        let value = if provider == Provider::Ollama { ollama_host(&value) } else { value };
        Self::parse(provider, &value).map_err(|error| Error::bad_input(format!("{name}: {error}")))
    }

    fn official(provider: Provider) -> Self {
        let url = match provider {
            Provider::OpenAi => "https://api.openai.com",
            Provider::Anthropic => "https://api.anthropic.com",
            Provider::Gemini => "https://generativelanguage.googleapis.com",
            Provider::Ollama => &ollama_host("127.0.0.1"),
        };
        Self::parse(provider, url).expect("it is an address")
    }

    /// Its errors do not repeat the text, which may hold a key.
    pub fn parse(provider: Provider, typed: &str) -> Result<Self> {
        let refuse = |why: &str| Error::bad_input(format!("The address of the model's server {why}."));
        let url = origin::address(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url =
            url.ok_or_else(|| refuse("is not an http or https address. Write it like http://localhost:8080"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(refuse("must have no user, password or query. Save its key with `webmcp key set`"));
        }
        // A server that listens on every interface is reached on this one.
        if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
            url.set_host(Some("127.0.0.1")).expect("it is a host");
        }
        url.set_fragment(None);
        url.set_path(&base_path(provider, url.path()));
        Ok(Self { provider, url })
    }

    /// Whether it is the address that applies when none is given.
    pub fn is_default(&self) -> bool {
        Self::of(self.provider, None).is_ok_and(|default| default == *self)
    }

    pub fn needs_key(&self) -> bool {
        !self.is_local() && *self == Self::official(self.provider)
    }

    pub fn is_local(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        }
    }

    pub fn is_unencrypted(&self) -> bool {
        self.url.scheme() == "http" && !self.is_local()
    }

    /// It follows no redirect, which would take the key and the prompt elsewhere.
    pub(super) fn client(&self) -> Result<reqwest::Client> {
        let builder = match (self.is_local(), self.url.scheme()) {
            (true, "http") => http::plain_client(),
            (true, _) => http::client().no_proxy(),
            (false, _) => http::client(),
        };
        let builder = builder.redirect(reqwest::redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        builder.build().context("Cannot prepare the connection to the model")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.as_str().trim_end_matches('/'))
    }
}

/// As the providers' own libraries name it.
pub fn address_variable(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi => "OPENAI_BASE_URL",
        Provider::Anthropic => "ANTHROPIC_BASE_URL",
        Provider::Gemini => "GOOGLE_GEMINI_BASE_URL",
        Provider::Ollama => "OLLAMA_HOST",
    }
}

/// `OLLAMA_HOST` may lack its scheme, and then also its host or its port.
fn ollama_host(value: &str) -> String {
    let (host, path) = value.split_at(value.find('/').unwrap_or(value.len()));
    match host.rsplit_once(':') {
        _ if value.contains("://") => value.into(),
        _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("http://[{host}]:{OLLAMA_PORT}{path}"),
        Some(("", port)) => format!("http://127.0.0.1:{port}{path}"),
        Some((_, port)) if !port.ends_with(']') => format!("http://{value}"),
        _ => format!("http://{host}:{OLLAMA_PORT}{path}"),
    }
}

/// Libraries disagree on whether a base address has the API's version, and people paste whole endpoints.
fn base_path(provider: Provider, path: &str) -> String {
    let without = |ends: &[&str]| ends.iter().fold(path.trim_end_matches('/'), |path, end| path.trim_end_matches(end));
    match provider {
        Provider::OpenAi => Some(without(&["/chat/completions"])).filter(|it| !it.is_empty()).unwrap_or("/v1").into(),
        Provider::Anthropic => format!("{}/v1", without(&["/messages", "/v1"])),
        Provider::Gemini if path.contains("/v1") => without(&["/models"]).into(),
        Provider::Gemini => format!("{}/v1beta", without(&[])),
        Provider::Ollama => without(&["/api/chat", "/api", "/v1"]).into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::Provider::*;

    fn spelled(provider: Provider, typed: &str) -> String {
        Address::parse(provider, typed).unwrap().to_string()
    }

    #[test]
    fn an_address_may_have_or_lack_its_version() {
        for typed in ["localhost:1", "http://localhost:1/", "HTTP://LOCALHOST:1/v1/"] {
            assert_eq!(spelled(OpenAi, typed), "http://localhost:1/v1");
            assert_eq!(spelled(Anthropic, typed), "http://localhost:1/v1");
            assert_eq!(spelled(Ollama, typed), "http://localhost:1");
        }
        assert_eq!(spelled(OpenAi, "a.example/api/v4/chat/completions"), "https://a.example/api/v4");
        assert_eq!(spelled(Anthropic, "a.example/anthropic"), "https://a.example/anthropic/v1");
        assert_eq!(spelled(Gemini, "a.example"), "https://a.example/v1beta");
        assert_eq!(spelled(Gemini, "a.example/v1/"), "https://a.example/v1");
    }

    #[test]
    fn ollama_host_is_read_as_ollama_reads_it() {
        let hosts = [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":7", "http://127.0.0.1:7"),
            ("::1", "http://[::1]:11434"),
            ("[::1]", "http://[::1]:11434"),
            ("box.example:7/ai", "http://box.example:7/ai"),
            ("https://box.example", "https://box.example"),
        ];
        for (value, address) in hosts {
            assert_eq!(spelled(Ollama, &ollama_host(value)), address);
        }
    }

    #[test]
    fn a_refused_address_is_not_repeated() {
        for typed in ["https://me:hunter2@a.example", "https://a.example/?key=hunter2", "ftp://hunter2", "/hunter2"] {
            assert!(!Address::parse(OpenAi, typed).unwrap_err().message.contains("hunter2"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_spelled_address_spells_itself(at in 0..4usize, typed in "https?://[a-c.]{1,5}(:[0-9]{1,3})?(/(v1|v1beta|x)){0,3}/?") {
            if let Ok(address) = Address::parse(Provider::ALL[at], &typed) {
                prop_assert_eq!(Address::parse(address.provider, &address.to_string()).unwrap(), address);
            }
        }
    }
}
