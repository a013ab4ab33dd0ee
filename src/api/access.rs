//! What it takes to get into an app: a saved session, headers and a password.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// It holds for a page, its frames, popups and service workers, and for no other page of the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    pub storage_state: StorageState,
    /// The one origin that gets `headers` and `basic_auth`.
    pub origin: String,
    pub headers: Vec<(String, String)>,
    pub basic_auth: Option<BasicAuth>,
    /// Accepts a bad certificate.
    pub insecure: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BasicAuth {
    pub username: String,
    pub password: String,
}

/// A session, in Playwright's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, expecting = "an object with cookies and origins")]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginStorage>,
}

/// It has either a `url`, or a `domain` and a `path`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", expecting = "a cookie")]
#[ts(optional_fields)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// With a dot in front, it includes the subdomains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In seconds since 1970, or -1 for as long as the browser runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
    /// The top-level site of a partitioned cookie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", expecting = "an origin with its localStorage")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
    /// This and `opfs` are read by the script that restores them.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opfs: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(expecting = "a name and a value")]
pub struct StorageItem {
    pub name: String,
    pub value: String,
}

/// Reads the cookies and storage of some origins from the pages that are open. It changes nothing in them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReadSession {
    /// One of them must have an open page.
    pub origins: Vec<String>,
    /// In place of the newest page of each origin.
    pub page: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub state: StorageState,
    /// A sentence for each thing that the state lacks.
    pub left_out: Vec<String>,
}

/// Looks at a page for the signs of a login.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FindLoginSigns {
    pub page: String,
}

/// Only what a person can see counts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LoginSigns {
    /// A field for a password, a passkey or a one-time code.
    pub field: bool,
    /// A link or button that says "Sign in".
    pub button: bool,
}
