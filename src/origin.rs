//! Origins, as rules and the log key them.

use std::path::Path;

use url::Url;

use crate::api::{Error, Result};

/// What browsers call the origin of a sandboxed frame or a `data:` page.
pub const OPAQUE: &str = "null";

/// The key for a page at this address: scheme, host and port, or the path of a `file:` page.
pub fn of_url(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    match url.origin() {
        origin if origin.is_tuple() => Some(origin.ascii_serialization()),
        _ if url.scheme() == "file" => Some(url[..url::Position::AfterPath].to_owned()),
        _ => {
            let host = url.host_str().filter(|host| !host.is_empty())?.to_lowercase();
            let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
            Some(format!("{}://{host}{port}", url.scheme()))
        }
    }
}

/// Reads an origin as a person types it: with a path, capitals or a default port.
pub fn parse(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let refuse = |why: String| Err(Error::bad_input(format!("\"{typed}\" is not one origin: {why}.")));
    if typed == OPAQUE {
        return refuse("opaque frames share that name. Use the origin of the frame's parent".into());
    }
    if !typed.contains("://") {
        return refuse(format!("it has no scheme. Write https://{typed} or http://{typed}"));
    }
    match of_url(typed) {
        Some(origin) if origin.contains('*') => refuse("wildcards are not supported. Name each origin".into()),
        Some(origin) => Ok(origin),
        None => refuse("write it like https://example.com or http://localhost:3000".into()),
    }
}

/// The origins that typed text selects in a list, where a missing scheme may mean either.
pub fn candidates(typed: &str) -> Result<Vec<String>> {
    match typed.trim() {
        OPAQUE => Ok(vec![OPAQUE.to_owned()]),
        typed if typed.contains("://") => Ok(vec![parse(typed)?]),
        typed => ["https", "http"].iter().map(|scheme| parse(&format!("{scheme}://{typed}"))).collect(),
    }
}

/// Reads what a person would type into an address bar.
pub fn address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let url = match typed {
        path if Path::new(path).is_absolute() => Url::from_file_path(path).ok(),
        url if url.contains("://") || url.starts_with("about:") || url.starts_with("data:") => Url::parse(url).ok(),
        host => Url::parse(&format!("http://{host}")).ok().and_then(|url| {
            let is_public = url.domain().is_some_and(|name| name.contains('.') && !name.ends_with(".localhost"));
            if is_public && url.port().is_none() { Url::parse(&format!("https://{host}")).ok() } else { Some(url) }
        }),
    };
    url.filter(|url| url.scheme() != "javascript")
        .ok_or_else(|| Error::bad_input(format!("\"{typed}\" is not an address. Write it like http://localhost:3000.")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn custom_schemes_and_files_have_keys() {
        assert_eq!(parse("hyper://ABC/page").unwrap(), "hyper://abc");
        assert_eq!(parse("file:///srv/my shop.html?x#y").unwrap(), "file:///srv/my%20shop.html");
        assert_eq!(of_url("data:text/html,hi"), None);
    }

    #[test]
    fn ambiguous_origins_are_refused() {
        for typed in ["example.com", "localhost:3000", "null", "https://*.example.com", "https://", ""] {
            assert!(parse(typed).is_err(), "{typed}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spelling_does_not_change_an_origin(host in "[a-w]{1,9}\\.[a-w]{2,3}", port in "(:443)?", rest in "([/?#]\\PC{0,20})?") {
            let typed = format!(" HTTPS://{}{port}{rest}", host.to_uppercase());
            prop_assert_eq!(parse(&typed).unwrap(), format!("https://{host}"));
        }

        #[test]
        fn a_parsed_origin_parses_to_itself(typed in "(https?|file|app)://\\PC{0,20}") {
            if let Ok(origin) = parse(&typed) {
                prop_assert_eq!(parse(&origin).unwrap(), origin);
            }
        }
    }
}
