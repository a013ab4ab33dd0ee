//! HTTP clients.

use reqwest::ClientBuilder;

/// For any server: it checks certificates against the system's, and uses the system's proxy.
pub fn client() -> ClientBuilder {
    // `ring` builds faster than reqwest's default. Installing it again changes nothing.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}

/// For `http://` alone, with no proxy or redirect. It does not spend time on reading the system's certificates.
pub fn plain_client() -> ClientBuilder {
    client().tls_certs_only([]).no_proxy().redirect(reqwest::redirect::Policy::none())
}
