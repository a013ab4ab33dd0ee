//! Why a frame does not have the document that its author meant.

use super::{error, warning};
use crate::api::{Cause, CauseKind};

/// From the browser's error code, such as `net::ERR_CONNECTION_REFUSED`, or else the HTTP status.
pub fn failed_load(code: Option<&str>, status: Option<u16>) -> Cause {
    let code = code.unwrap_or("no error code");
    let has = |signs: &[&str]| signs.iter().any(|sign| code.contains(sign));
    let (kind, what, fix) = match status {
        Some(status @ 400..) => return http_error(status),
        _ if has(&["AUTH_CREDENTIALS"]) => return http_error(401),
        _ if has(&["ERR_CERT_"]) => (
            CauseKind::BadCertificate,
            "The browser does not trust the server's certificate",
            "Use a certificate that this machine trusts and that names the host, or serve the page from http://localhost. \
             For a self-signed one, add --insecure.",
        ),
        _ if has(&["ERR_SSL_"]) => (
            CauseKind::BadCertificate,
            "The browser could not set up TLS with the server",
            "Check that the server speaks https at this port, or use http://.",
        ),
        _ if has(&["CONNECTION_REFUSED"]) => (
            CauseKind::Unreachable,
            "No server is running at this address",
            "Start the server, check the port, and reload.",
        ),
        _ if has(&["NAME_NOT_RESOLVED", "DNS_"]) => {
            (CauseKind::Unreachable, "The host's name is not known", "Check the address.")
        }
        _ if has(&["EMPTY_RESPONSE", "CONNECTION_RESET", "CONNECTION_CLOSED"]) => (
            CauseKind::Unreachable,
            "The server closed the connection without a response",
            "See the server's own output, and check whether it wants https://.",
        ),
        _ if has(&["TOO_MANY_REDIRECTS"]) => {
            (CauseKind::Unreachable, "The server redirects in a loop", "Check its redirects, and those of its login.")
        }
        _ if has(&["BLOCKED_BY_RESPONSE", "BLOCKED_BY_CSP"]) => (
            CauseKind::Unreachable,
            "A header forbids showing this page in a frame",
            "Check its X-Frame-Options and frame-ancestors, and the frame-src of the page around it.",
        ),
        _ => (
            CauseKind::Unreachable,
            "The browser could not load the page",
            "Check the address, and that its server is running.",
        ),
    };
    error(kind, format!("{what} ({code})."), fix)
}

pub fn http_error(status: u16) -> Cause {
    let (meaning, fix) = match status {
        401 | 407 => (
            "it wants a login",
            "Sign in, in a browser with a window, and reload. With a URL, give --basic-auth, --header or --storage-state, or check the one that you gave.",
        ),
        403 => (
            "access is forbidden",
            "Sign in as a user who may see this page, and reload. With a URL, give --header or --storage-state, or check the one that you gave.",
        ),
        404 | 410 => ("it has no such page", "Check the path, and the app's base path."),
        502..=504 => ("the app behind it is not answering", "Start the app behind this proxy, and reload."),
        500.. => ("it failed", "See the server's own output for the error, and reload."),
        _ => ("it refused the request", "Check the address, and see the server's own output."),
    };
    error(CauseKind::HttpError, format!("The server answered with HTTP {status}: {meaning}."), fix)
}

pub fn awaited_response(url: &str) -> Cause {
    let address = url.split(['?', '#']).next().unwrap_or_default();
    warning(
        CauseKind::AwaitingResponse,
        format!("The server has not answered the request for {address} yet."),
        "Wait, as a dev server may still be building the page, or see the server's own output.",
    )
}
