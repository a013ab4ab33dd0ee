//! Tells a request that changes something from one that only asks. The method does not say for a POST.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::json;
use crate::service::cdp::protocol::Request;
use crate::text::{clip, words};

const CHANGING: &str = "add append apply approve archive book buy cancel clear confirm create delete destroy edit \
    increment insert mark pay publish put register remove reserve reset save saved send set submit subscribe toggle \
    unsubscribe update upload upsert write";
const ASKING: &str = "aggregate autocomplete availability browse calculate check compare convert count describe \
    estimate fetch filter find geocode get graphql list load lookup msearch preview queries query quote read \
    recommendations resolve retrieve search searches suggest suggestions translate validate \
    abfrage busca buscar busqueda cerca chercher consulta pesquisa poisk recherche ricerca sok suche suchen szukaj zoeken";
/// Such a request reports on the page, and changes nothing of its user's.
const TELEMETRY: &str = "analytics collect envelope metrics rum telemetry traces vitals";
const QUERY_FIELDS: [&str; 9] = ["q", "query", "queries", "search", "term", "keyword", "keywords", "filter", "filters"];

/// Strings, comments, names and brackets.
static GRAPHQL_TOKENS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|#.*|[A-Za-z_][A-Za-z0-9_]*|[{}()]"#).expect("it is valid"));

/// What a request does, as in `sent PUT https://a.test/cart`; none if it changes nothing.
pub fn change(request: &Request) -> Option<String> {
    let Request { method, url, post_data } = request;
    if !matches!(method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE") {
        return None;
    }
    let url = url::Url::parse(url).ok()?;
    let sent = format!("sent {method} {}{}", url.origin().ascii_serialization(), clip(url.path(), 200));
    if method != "POST" {
        return Some(sent);
    }
    let body = post_data.as_deref().unwrap_or_default();
    let fields = json::parse_lossy(body).unwrap_or_else(|_| {
        url::form_urlencoded::parse(body.as_bytes()).map(|(name, value)| (name, Value::from(value))).collect()
    });
    // A list is a batch of operations.
    let batch = fields.as_array().filter(|all| !all.is_empty()).map_or(std::slice::from_ref(&fields), Vec::as_slice);
    batch.iter().find_map(|fields| Some(format!("{sent}{}", changing_operation(url.path(), body, fields)?)))
}

/// None for a POST that only asks. Otherwise the operation's name in brackets, or nothing if it has no name.
fn changing_operation(path: &str, body: &str, fields: &Value) -> Option<String> {
    let operations = graphql_operations(fields["query"].as_str().unwrap_or(body));
    if !operations.is_empty() {
        let chosen = fields["operationName"].as_str();
        let is_run = |name: &str| chosen.is_none_or(|chosen| chosen == name) || operations.len() == 1;
        let (_, name) = operations.iter().find(|(kind, name)| *kind == "mutation" && is_run(name))?;
        return Some(format!(" ({})", format!("mutation {}", clip(name, 60)).trim_end()));
    }
    let name = ["operationName", "method", "action"].into_iter().find_map(|key| fields[key].as_str());
    let has = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    // The last part that has a verb decides, as in /search/save and /book/search. In a part, the first verb does.
    let mut parts = name.into_iter().chain(path.rsplit(['/', '.', ':']));
    let verb = parts.find_map(|part| {
        let words = words(part);
        let is_verb = |word: &&String| [CHANGING, ASKING, TELEMETRY].iter().any(|list| has(list, word));
        words.iter().find(is_verb).cloned()
    });
    let changes = match verb {
        Some(verb) => has(CHANGING, &verb),
        None => !QUERY_FIELDS.iter().any(|name| fields.get(name).is_some()),
    };
    changes.then(|| name.map(|name| format!(" ({})", clip(name, 60))).unwrap_or_default())
}

/// The kind and name of each operation; none if the text is not GraphQL.
fn graphql_operations(text: &str) -> Vec<(&str, &str)> {
    let (mut operations, mut head, mut depth) = (Vec::new(), Vec::new(), 0usize);
    let tokens = GRAPHQL_TOKENS.find_iter(text).map(|token| token.as_str());
    let mut tokens = tokens.filter(|token| !token.starts_with('#')).peekable();
    while let Some(token) = tokens.next() {
        match (token, depth, head.as_slice()) {
            // JSON starts with a brace too.
            ("{", 0, []) if tokens.peek().is_some_and(|next| !next.starts_with(['"', '}'])) => {
                operations.push(("query", ""))
            }
            ("{", 0, [kind @ ("query" | "mutation" | "subscription"), rest @ ..]) => {
                operations.push((*kind, rest.first().copied().unwrap_or_default()))
            }
            ("{", 0, ["fragment", ..]) => {}
            ("{", 0, _) => return Vec::new(),
            ("(" | ")" | "}", ..) | (_, 1.., _) => {}
            _ => head.push(token),
        }
        match token {
            "{" if depth == 0 => (head, depth) = (Vec::new(), 1),
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    operations
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of(method: &str, path: &str, body: &str) -> Option<String> {
        change(&Request { method: method.into(), url: format!("https://a.test{path}"), post_data: Some(body.into()) })
    }

    #[test]
    fn a_post_that_only_asks_is_no_change() {
        for (path, body) in [
            ("/api", r#"{"query": "query Notes($a: In = {b: 1}) { notes { mutation } }"}"#),
            ("/api", r#"{"query": "{ notes(text: \"} mutation {\") { id } }"}"#),
            ("/api", r##"[{"query": "# mutation {\nfragment F on N { id } query { ...F }"}]"##),
            ("/api", r#"{"query": "query A { a } mutation B { b }", "operationName": "A"}"#),
            ("/api", "query { notes { id } }"),
            ("/graphql", r#"{"operationName": "Notes", "extensions": {"persistedQuery": {}}}"#),
            ("/rpc", r#"{"jsonrpc": "2.0", "method": "notes.list"}"#),
            ("/book/search?key=1", "{}"),
            ("/1/indexes/*/queries", ""),
            ("/api/getSavedNotes", "{}"),
            ("/api/produkte", r#"{"query": "mutation"}"#),
            ("/api/produkte", "q=tee&seite=2"),
            ("/api/suche", r#"{"begriff": "tee"}"#),
            ("/g/collect", ""),
        ] {
            assert_eq!(of("POST", path, body), None, "{path} {body}");
        }
        assert_eq!(of("GET", "/delete", ""), None);
    }

    #[test]
    fn a_change_is_named_without_its_query_or_body() {
        for (method, path, body, expected) in [
            ("DELETE", "/search/1?token=x", "", "/search/1"),
            ("POST", "/orders", r#"{"item": "mug"}"#, "/orders"),
            ("POST", "/orders", "[]", "/orders"),
            ("POST", "/search/save", r#"{"query": "mug"}"#, "/search/save"),
            ("POST", "/graphql", r#"{"query": "mutation Seen { seen }"}"#, "/graphql (mutation Seen)"),
            ("POST", "/graphql", r#"[{"query": "{ a }"}, {"query": "mutation{b}"}]"#, "/graphql (mutation)"),
            ("POST", "/graphql", r#"{"operationName": "AddNote"}"#, "/graphql (AddNote)"),
            ("POST", "/rpc", r#"{"method": "notes.create"}"#, "/rpc (notes.create)"),
        ] {
            assert_eq!(of(method, path, body), Some(format!("sent {method} https://a.test{expected}")));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_string_or_comment_hides_or_makes_a_mutation(noise in "(mutation|query|[{}()#\"\\\\ é\n]){0,12}") {
            let (string, comment) = (Value::from(noise.as_str()), noise.replace('\n', " "));
            for kind in ["query", "mutation"] {
                let text = format!("# {comment}\n{kind} A {{ a(b: {string}) }}");
                prop_assert_eq!(graphql_operations(&text), [(kind, "A")]);
            }
            graphql_operations(&noise);
        }
    }
}
