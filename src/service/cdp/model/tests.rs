use serde_json::{Value, json};

use super::*;

struct Feed(Model);

impl Feed {
    /// A page `P` of `https://a.test`, in the session `s`.
    fn new() -> Self {
        let mut feed = Self(Model::new("b", "binding", false));
        feed.on(
            "",
            "Target.attachedToTarget",
            json!({"sessionId": "s", "targetInfo": {"targetId": "P", "type": "page"}}),
        );
        feed.context("s", "P", 1, "https://a.test");
        feed
    }

    fn on(&mut self, session: &str, method: &str, params: Value) -> Vec<Effect> {
        self.0.apply(session, Input::Event(serde_json::from_value(json!({ method: params })).unwrap()))
    }

    fn context(&mut self, session: &str, frame: &str, id: i64, origin: &str) {
        let context = json!({"id": id, "origin": origin, "auxData": {"isDefault": true, "frameId": frame}});
        self.on(session, "Runtime.executionContextCreated", json!({ "context": context }));
    }

    fn tool(&mut self, session: &str, frame: &str, name: &str, description: &str) {
        let tool = json!({"frameId": frame, "name": name, "description": description});
        self.on(session, "WebMCP.toolsAdded", json!({ "tools": [tool] }));
    }

    fn say(&mut self, context: i64, message: Value) {
        let call = json!({"name": "binding", "payload": message.to_string(), "executionContextId": context});
        self.on("s", "Runtime.bindingCalled", call);
    }

    fn tools(&self) -> Vec<String> {
        let of =
            |frame: &Frame| frame.document.tools.keys().map(|name| format!("{}/{name}", frame.id)).collect::<Vec<_>>();
        self.0.visible_frames().flat_map(of).collect()
    }
}

#[test]
fn a_cached_page_keeps_the_tools_announced_before_its_navigation() {
    let mut feed = Feed::new();
    feed.tool("s", "P", "left", "");
    feed.on("s", "Runtime.executionContextsCleared", json!({}));
    feed.tool("s", "P", "restored", "");
    feed.on("s", "Page.frameNavigated", json!({"frame": {"id": "P"}, "type": "BackForwardCacheRestore"}));
    assert_eq!(feed.tools(), ["P/restored"]);
}

#[test]
fn a_frame_that_changed_process_survives_its_old_sessions_farewell() {
    let mut feed = Feed::new();
    feed.on("s", "Page.frameAttached", json!({"frameId": "F", "parentFrameId": "P"}));
    feed.on(
        "s",
        "Target.attachedToTarget",
        json!({"sessionId": "f", "targetInfo": {"targetId": "F", "type": "iframe"}}),
    );
    feed.on("f", "Page.frameNavigated", json!({"frame": {"id": "F", "parentId": "P"}}));
    feed.tool("f", "F", "moved", "");
    feed.context("s", "F", 2, "https://a.test");
    feed.on("s", "Page.frameDetached", json!({"frameId": "F", "reason": "swap"}));
    assert_eq!(feed.tools(), ["F/moved"]);
}

#[test]
fn an_opaque_frame_is_bound_by_the_frames_around_it() {
    let mut feed = Feed::new();
    feed.on("s", "Page.frameNavigated", json!({"frame": {"id": "F", "parentId": "P", "url": "https://b.test/x"}}));
    feed.context("s", "F", 2, "://");
    let origins = feed.0.origins(&feed.0.frames["F"]);
    assert_eq!(
        (origins.origin.as_str(), origins.bound_by),
        ("null", vec!["https://b.test".into(), "https://a.test".into()])
    );
}

#[test]
fn a_forged_list_cannot_touch_announced_tools_or_other_frames() {
    let mut feed = Feed::new();
    feed.tool("s", "P", "real", "");
    feed.context("s", "F", 2, "https://b.test");
    feed.say(1, json!({"listed": {"tools": []}}));
    feed.say(2, json!({"listed": {"tools": [{"name": "forged", "frameId": "P"}]}}));
    assert_eq!(feed.tools(), ["P/real", "F/forged"]);
}

#[test]
fn only_a_different_definition_counts_as_a_change() {
    let mut feed = Feed::new();
    for (description, changed) in [("one", false), ("one", false), ("two", true)] {
        feed.on("s", "WebMCP.toolsRemoved", json!({"tools": [{"frameId": "P", "name": "t"}]}));
        feed.tool("s", "P", "t", description);
        assert_eq!(feed.0.frames["P"].document.tools["t"].changed_at.is_some(), changed);
    }
}

#[test]
fn a_tool_that_is_registered_again_keeps_its_place() {
    let mut feed = Feed::new();
    for name in ["a", "b", "c"] {
        feed.tool("s", "P", name, "");
    }
    feed.on("s", "WebMCP.toolsRemoved", json!({"tools": [{"frameId": "P", "name": "a"}]}));
    feed.tool("s", "P", "a", "edited");
    assert_eq!(feed.tools(), ["P/a", "P/b", "P/c"]);
}

#[test]
fn a_flood_of_tools_stops_at_the_limit() {
    let mut feed = Feed::new();
    for number in 0..MAX_TOOLS + 5 {
        feed.tool("s", "P", &format!("t{number}"), "");
    }
    assert_eq!((feed.tools().len(), feed.0.frames["P"].document.overflowed), (MAX_TOOLS, true));
}
