//! What a text search of a frame's scripts shows.

use chromiumoxide::cdp::browser_protocol::page::{GetResourceTreeParams, SearchInResourceParams};
use futures::future::join_all;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

use crate::api::SourceLine;
use crate::service::cdp::{Browser, Place};

/// An old name this close to the current one is taken for its fallback.
const FALLBACK_LINES: u32 = 12;

static OLD_NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"navigator\s*\??\.\s*modelContext"));
static CURRENT_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"document\s*\??\.\s*modelContext|modelContext["']\s*in\s+document"#));
static OLD_METHOD: LazyLock<Regex> =
    LazyLock::new(|| regex(r"modelContext\s*\??\.\s*(provideContext|clearContext|unregisterTool)\s*\("));
static INSTALLATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?i:document|navigator)(\.prototype|\))?,\s*["'`]modelContext["'`]\s*,|(document|navigator)\.modelContext\s*(\?\?|\|\|)?=[^=]"#,
    )
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

#[derive(Default)]
pub struct Found {
    /// The lines that rely on an API which Chrome no longer has.
    pub dropped_api: Vec<SourceLine>,
    /// A script can install a `modelContext`, though it may do so only where the browser has none.
    pub polyfill: bool,
}

impl Browser {
    pub(super) async fn search_scripts(&self, place: &Place) -> Option<Found> {
        let reply = self.connection.request(&place.session, GetResourceTreeParams::default()).await.ok()?;
        let tree = subtree(&reply["frameTree"], &place.frame)?;
        let scripts = tree["resources"].as_array()?.iter().filter(|resource| resource["type"] == "Script");
        let urls = scripts.chain([&tree["frame"]]).filter_map(|resource| resource["url"].as_str());
        let searches = urls.map(async |url| {
            let mut search = SearchInResourceParams::new(place.frame.clone(), url, "modelContext");
            search.case_sensitive = Some(true);
            read_matches(url, &self.connection.request(&place.session, search).await.unwrap_or_default())
        });
        let found = join_all(searches.collect::<Vec<_>>()).await;
        let polyfill = found.iter().any(|found| found.polyfill);
        Some(Found { polyfill, dropped_api: found.into_iter().flat_map(|found| found.dropped_api).collect() })
    }
}

fn read_matches(url: &str, reply: &Value) -> Found {
    let matches = reply["result"].as_array().into_iter().flatten();
    let lines = matches
        .filter_map(|it| Some((it["lineNumber"].as_f64()? as u32 + 1, it["lineContent"].as_str()?.trim_start())));
    let is_prose =
        |text: &str| ["//", "*", "/*"].iter().any(|start| text.starts_with(start)) || text.contains("<code>");
    let lines: Vec<_> = lines.filter(|(_, text)| !is_prose(text)).collect();
    if lines.iter().any(|(_, text)| INSTALLATION.is_match(text)) {
        return Found { polyfill: true, dropped_api: Vec::new() };
    }
    let current: Vec<_> = lines.iter().filter(|(_, text)| CURRENT_NAME.is_match(text)).map(|(line, _)| *line).collect();
    let is_fallback = |line: u32| current.iter().any(|current| current.abs_diff(line) <= FALLBACK_LINES);
    let is_dropped = |(line, text): &&(u32, &str)| match OLD_NAME.is_match(text) {
        true => !is_fallback(*line),
        false => OLD_METHOD.is_match(text),
    };
    let source =
        |(line, _): &(u32, &str)| SourceLine { function: String::new(), url: url.into(), line: *line, column: 1 };
    Found { polyfill: false, dropped_api: lines.iter().filter(is_dropped).map(source).collect() }
}

fn subtree<'a>(tree: &'a Value, frame: &str) -> Option<&'a Value> {
    if tree["frame"]["id"] == frame {
        return Some(tree);
    }
    tree["childFrames"].as_array()?.iter().find_map(|child| subtree(child, frame))
}
