//! The file of a recording. It has no time, address or call id, so the same replies give the same bytes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fingerprint::Tools;
use super::sources::Source;
use crate::api::{Error, Result, Usage};
use crate::json;

pub const VERSION: u64 = 1;
const MAX_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct File {
    pub version: u64,
    /// `PROVIDER:NAME`.
    pub model: String,
    /// Each list of tools that the model was offered, by its fingerprint.
    pub tools: BTreeMap<String, Tools>,
    /// By the fingerprint of the name, since a name may hold a secret.
    pub cases: BTreeMap<String, Case>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Redacted, and only for readers.
    pub name: String,
    pub fingerprint: String,
    pub runs: Vec<Vec<Step>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub tools: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    pub usage: Usage,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub name: String,
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub malformed: Option<String>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let text = json::read_text(path, MAX_BYTES)?;
        let refusal = |cause| {
            Error::bad_input(format!("{} is not a recording: {cause}. Make one with --record.", path.display()))
        };
        match json::parse::<Head>(&text).map_err(refusal)?.version {
            VERSION => json::parse(&text).map_err(refusal),
            other => Err(Error::bad_input(format!(
                "{} has version {other}, and this program reads {VERSION}. Update it, or record again.",
                path.display()
            ))),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("it is JSON") + "\n";
        if text.len() > MAX_BYTES {
            return Err(Error::failed(format!("The recording is over {} MiB. Record fewer runs.", MAX_BYTES >> 20)));
        }
        crate::file::write(path, &text)
    }
}
