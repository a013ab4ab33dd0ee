//! HTTP clients.

use reqwest::ClientBuilder;

/// For any server: it checks certificates against the system's, and uses the system's proxy.
pub fn client() -> ClientBuilder {
    // Installing it again changes nothing.
    #[expect(deprecated, reason = "it has no post-quantum key exchange, but builds much faster than AWS-LC")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}

/// For `http://` alone, with no proxy or redirect. It does not spend time on reading the system's certificates.
pub fn plain_client() -> ClientBuilder {
    client().tls_certs_only([]).no_proxy().redirect(reqwest::redirect::Policy::none())
}
