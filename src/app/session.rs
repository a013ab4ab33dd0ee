//! A saved session: a file in the format of Playwright's `storageState`.

use std::io::Write;
use std::path::Path;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::api::{Context, Error, GetStatus, Page, Pages, ReadSession, Result, Session, StorageState};
use crate::client::{Client, NO_PAGES};
use crate::file::{AtomicFile, short_path};
use crate::text::clip;
use crate::{json, origin};

const MAX_BYTES: usize = 16 << 20;

pub fn read(path: &Path) -> Result<StorageState> {
    let name = short_path(path).display();
    let advice = format!("Sign in with `webmcp open URL`, and run `webmcp session save -o {name}`.");
    if !path.exists() {
        return Err(Error::bad_input(format!("There is no session in {name}: the file does not exist. {advice}")));
    }
    let text = json::read_text(path, MAX_BYTES)?;
    parse(&text).map_err(|fault| Error::bad_input(format!("{name} is not a saved session: {fault}. {advice}")))
}

fn parse(text: &str) -> Result<StorageState, String> {
    let text = json::repair(text);
    // The parser quotes the value that it did not expect, which may be a secret.
    let value = regex::Regex::new(r#" (".*"|`[^`]*`), expected"#).expect("the pattern is valid");
    let fault = |cause: serde_json::Error| value.replace(&cause.to_string(), ", expected").into_owned();
    let file: Value = json::parse(&text).map_err(fault)?;
    if file.get("cookies").or(file.get("origins")).is_none() {
        return Err("it has neither \"cookies\" nor \"origins\"".into());
    }
    let mut state: StorageState = json::parse(&text).map_err(fault)?;
    if let Some(at) = state.cookies.iter().position(|cookie| cookie.url.is_none() && cookie.domain.is_none()) {
        return Err(format!("/cookies/{at} has neither a \"domain\" nor a \"url\""));
    }
    for (at, storage) in state.origins.iter_mut().enumerate() {
        let origin = origin::of_url(&storage.origin).filter(|origin| is_web(origin));
        storage.origin = origin.ok_or(format!("/origins/{at}/origin is not like https://example.com"))?;
    }
    Ok(state)
}

/// Saves the session of these origins, in a file that only its owner can read. Returns what was saved.
pub async fn save(client: &Client, origins: Vec<String>, path: &Path) -> Result<Session> {
    let output = AtomicFile::new(path, None)?;
    let session = client.send(ReadSession { origins: origins.clone(), page: None }).await?;
    let (text, origins) = (format!("{:#}\n", json!(session.state)), origins.join(" and "));
    if session.state == StorageState::default() {
        let left_out = session.left_out.iter().map(|sentence| format!("\n{sentence}")).collect::<String>();
        return Err(Error::not_found(format!("{origins} has no cookies or storage to save. Sign in first.{left_out}")));
    }
    if text.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(Error::failed(format!("{origins} stores over {limit} MiB. Sign in with a fresh profile.")));
    }
    output.file().write_all(text.as_bytes()).context(format!("Cannot write {}", path.display()))?;
    output.finish().map(|()| session)
}

/// The origins that were typed, or else those of the app. Someone's own browser has many sites that are not the app.
pub async fn choose_origins(client: &Client, typed: &[String], of_project: Option<String>) -> Result<Vec<String>> {
    let mut pages = client.send(Pages {}).await?;
    pages.retain(|page| is_web(&page.origin));
    let origins_of = |is_chosen: &dyn Fn(&Page) -> bool| -> Vec<String> {
        let origins = pages.iter().filter(|page| is_chosen(page)).map(|page| page.origin.clone());
        origins.collect::<IndexSet<_>>().into_iter().collect()
    };
    let open = origins_of(&|_| true);
    if !typed.is_empty() {
        let meant = |typed: &String| {
            let candidate = origin::candidates(typed)?.into_iter().find(|origin| open.contains(origin));
            candidate.map_or_else(|| origin::parse(origin::address(typed)?.as_str()), Ok)
        };
        return typed.iter().map(meant).collect();
    }
    if let Some(origin) = of_project.filter(|origin| open.contains(origin)) {
        return Ok(vec![origin]);
    }
    let browsers = client.send(GetStatus {}).await?.browsers;
    let ours = origins_of(&|page| browsers.iter().any(|it| it.id == page.browser && it.endpoint.is_none()));
    let with_tools = origins_of(&|page| page.tool_count > 0);
    match (ours.len(), with_tools.len(), open.len()) {
        (1.., ..) => Ok(ours),
        (_, 1, _) => Ok(with_tools),
        (.., 1) => Ok(open),
        (.., 0) => Err(Error::not_found(format!("{NO_PAGES} Then sign in there."))),
        _ => Err(Error::bad_input(format!(
            "Several sites are open. Name the one to save with --origin: {}",
            clip(&if with_tools.is_empty() { open } else { with_tools }.join(", "), 500)
        ))),
    }
}

fn is_web(origin: &str) -> bool {
    origin.starts_with("http://") || origin.starts_with("https://")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_refusal_names_the_place_and_never_the_value(secret in "[0-9]{9}[ -~]{0,12}", shape in 0..4usize) {
            let files = [
                json!({ "cookies": secret }),
                json!({ "cookies": [secret] }),
                json!({ "cookies": [{ "name": "a", "value": "b", "domain": "c", "expires": secret }] }),
                json!({ "origins": [{ "origin": "http://a", "localStorage": [secret] }] }),
            ];
            let fault = parse(&files[shape].to_string()).unwrap_err();
            prop_assert!(fault.contains("line 1") && !fault.contains(&secret[..9]), "{}", fault);
        }
    }
}
