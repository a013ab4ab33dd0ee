//! Checks a target's options, and turns them into what the service takes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderName, HeaderValue};

use super::{Target, session};
use crate::api::{Access, BasicAuth, Call, Error, Result};
use crate::origin;
use crate::redact::Secrets;
use crate::text::clip;

/// The browser lets nobody set these, or any that starts with `Proxy-`.
const FIXED_HEADERS: [&str; 10] = [
    "connection",
    "content-length",
    "cookie2",
    "host",
    "keep-alive",
    "set-cookie",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
/// Shorter values are settings, such as a language or a theme, and equal too many other texts.
const MIN_HEADER_BYTES: usize = 6;
const MIN_COOKIE_BYTES: usize = 8;
const MIN_STORAGE_BYTES: usize = 16;

pub fn of(target: &Target) -> Result<Access> {
    let url = origin::address(&target.url)?;
    target.headers.iter().try_for_each(|(name, value)| check_header(name, value))?;
    if target.attach.is_some() && (target.insecure || !target.browser_args.is_empty()) {
        return Err(Error::bad_input(
            "--insecure and --browser-arg are for a browser that we launch, so they cannot go with --attach. Start that \
             browser with the arguments yourself: for a bad certificate, --ignore-certificate-errors.",
        ));
    }
    if let Some(arg) = target.browser_args.iter().find(|arg| !arg.starts_with('-')) {
        return Err(Error::bad_input(format!("The browser's argument \"{arg}\" is no flag. Write it like --lang=de.")));
    }

    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let in_url = BasicAuth { username: decoded(url.username()), password: decoded(url.password().unwrap_or_default()) };
    let in_url = Some(in_url).filter(|auth| !auth.username.is_empty() || !auth.password.is_empty());
    Ok(Access {
        storage_state: target.storage_state.as_deref().map(session::read).transpose()?.unwrap_or_default(),
        origin: url.origin().ascii_serialization(),
        headers: target.headers.clone(),
        basic_auth: target.basic_auth.clone().or(in_url),
        insecure: target.insecure,
    })
}

pub fn is_needed(access: &Access) -> bool {
    *access != Access { origin: access.origin.clone(), ..Access::default() }
}

/// No error shows the value.
fn check_header(name: &str, value: &str) -> Result<()> {
    let Ok(known) = HeaderName::from_bytes(name.as_bytes()) else {
        return Err(Error::bad_input("A header's name may hold only letters, digits and dashes. Write it like X-Key."));
    };
    let fault = match known.as_str() {
        name if FIXED_HEADERS.contains(&name) || name.starts_with("proxy-") => "is the browser's to set. Leave it out",
        _ if HeaderValue::from_bytes(value.as_bytes()).is_err() => "has a line break or a control character. Remove it",
        _ => return Ok(()),
    };
    Err(Error::bad_input(format!("The header {} {fault}.", clip(name, 100))))
}

pub fn secrets(target: &Target, Access { storage_state, headers, basic_auth, .. }: &Access) -> Vec<String> {
    // A page may repeat a token without the word in front of it.
    let headers = headers.iter().flat_map(|(_, value)| [value, value.rsplit([' ', '=']).next().unwrap_or_default()]);
    let cookies = storage_state.cookies.iter().map(|cookie| cookie.value.as_str());
    let items = storage_state.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| item.value.as_str());
    let mut secrets: Vec<String> = (headers.filter(|text| text.len() >= MIN_HEADER_BYTES))
        .chain(cookies.filter(|text| text.len() >= MIN_COOKIE_BYTES))
        .chain(items.filter(|text| text.len() >= MIN_STORAGE_BYTES))
        .map(str::to_owned)
        .collect();
    if let Some(BasicAuth { username, password }) = basic_auth {
        secrets.extend([password.clone(), BASE64_STANDARD.encode(format!("{username}:{password}"))]);
    }
    let mut of_setup = Secrets::default();
    for call in &target.setup {
        of_setup.learn(Call { input: call.arguments.clone(), ..Call::default() });
    }
    secrets.extend(of_setup.texts().map(str::to_owned).chain(target.secrets.clone()));
    secrets
}
