//! The CDP events that we read, and the `WebMCP` commands, for which chromiumoxide has no types.
//!
//! Each type names only the fields that we use and keeps enums as text, so that a newer browser cannot break it.

use chromiumoxide::types::{Command, Method, MethodId};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::json;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a> {
    pub id: Option<u64>,
    #[serde(default)]
    pub session_id: String,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

pub type Reply = Result<Value, String>;

impl Envelope<'_> {
    /// None for an event that we do not know, or cannot read.
    pub fn event(&self) -> Option<Event> {
        let (method, params) = (self.method.as_ref()?, self.params.map_or("{}", RawValue::get));
        // An error's text can quote the page's data, so only its place is traced.
        json::parse_bounded(&format!("{{\"{method}\":{params}}}"))
            .inspect_err(|error| match error.to_string().starts_with("unknown variant") {
                true => tracing::trace!(method, "dropped an event that we do not use"),
                false => tracing::warn!(method, column = error.column(), "dropped an event that we cannot read"),
            })
            .ok()
    }

    pub fn failure(&self) -> Option<&str> {
        self.error.as_ref().map(|failure| failure.message.as_str())
    }

    pub fn reply(&self) -> Reply {
        match &self.error {
            Some(failure) => Err(failure.message.clone()),
            None => json::parse_bounded(self.result.map_or("{}", RawValue::get)).map_err(|error| error.to_string()),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Event {
    #[serde(rename = "Target.attachedToTarget")]
    Attached { session_id: String, target_info: Target },
    #[serde(rename = "Target.detachedFromTarget")]
    Detached { session_id: String },
    #[serde(rename = "Target.targetInfoChanged")]
    TargetChanged { target_info: Target },
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},

    #[serde(rename = "Page.frameAttached")]
    FrameAttached { frame_id: String, parent_frame_id: String },
    #[serde(rename = "Page.frameDetached")]
    FrameDetached { frame_id: String },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested { frame_id: String, reason: Option<String>, disposition: Option<String> },
    #[serde(rename = "Page.frameStartedNavigating")]
    NavigationStarted {
        frame_id: String,
        navigation_type: Option<String>,
        #[serde(default)]
        url: String,
    },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: FrameInfo, r#type: Option<String> },
    #[serde(rename = "Page.navigatedWithinDocument")]
    Routed { frame_id: String, url: String },
    #[serde(rename = "Page.domContentEventFired")]
    Parsed {},
    #[serde(rename = "Page.frameStoppedLoading")]
    Loaded { frame_id: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpened { r#type: String, message: String, default_prompt: Option<String> },
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed {},

    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated { context: ContextInfo },
    #[serde(rename = "Runtime.executionContextDestroyed")]
    ContextDestroyed { execution_context_id: i64 },
    #[serde(rename = "Runtime.executionContextsCleared")]
    ContextsCleared {},
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled { name: String, payload: String, execution_context_id: i64 },
    #[serde(rename = "Runtime.consoleAPICalled")]
    Console { r#type: String, args: Vec<RemoteObject> },
    #[serde(rename = "Runtime.exceptionThrown")]
    Uncaught { exception_details: Exception },
    /// The page has handled a rejection after all.
    #[serde(rename = "Runtime.exceptionRevoked")]
    Handled { exception_id: i64 },
    #[serde(rename = "Audits.issueAdded")]
    Issue { issue: Value },

    #[serde(rename = "Network.requestWillBeSent")]
    Request { request_id: String, request: Request, r#type: Option<String>, loader_id: Option<String> },
    #[serde(rename = "Network.responseReceived")]
    Response { request_id: String, response: Response },
    #[serde(rename = "Network.loadingFinished")]
    RequestFinished { request_id: String },
    #[serde(rename = "Network.loadingFailed")]
    RequestFailed { request_id: String, error_text: String },
    /// Unlike `Response`, it has the cookies.
    #[serde(rename = "Network.responseReceivedExtraInfo")]
    ResponseHeaders { headers: Value },

    #[serde(rename = "DOMStorage.domStorageItemAdded", alias = "DOMStorage.domStorageItemUpdated")]
    #[serde(alias = "DOMStorage.domStorageItemRemoved", alias = "DOMStorage.domStorageItemsCleared")]
    ItemWritten { storage_id: StorageId, key: Option<String> },
    #[serde(rename = "Storage.indexedDBContentUpdated")]
    DatabaseWritten { database_name: String, object_store_name: String },
    #[serde(rename = "Storage.cacheStorageContentUpdated")]
    CacheWritten { cache_name: String },

    #[serde(rename = "Network.webSocketCreated")]
    SocketCreated { url: String },
    #[serde(rename = "Fetch.requestPaused")]
    RequestPaused { request_id: String, request: PausedRequest },
    #[serde(rename = "Fetch.authRequired")]
    AuthRequired { request_id: String, auth_challenge: Challenge },

    #[serde(rename = "WebMCP.toolsAdded")]
    ToolsAdded { tools: Vec<ToolInfo> },
    #[serde(rename = "WebMCP.toolsRemoved")]
    ToolsRemoved { tools: Vec<ToolInfo> },
    #[serde(rename = "WebMCP.toolInvoked")]
    ToolInvoked {
        frame_id: String,
        invocation_id: String,
        tool_name: Option<String>,
        tool_id: Option<String>,
        #[serde(default)]
        input: Value,
    },
    #[serde(rename = "WebMCP.toolResponded")]
    ToolResponded(ToolResponse),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Target {
    pub target_id: String,
    pub browser_context_id: String,
    pub r#type: String,
    /// Set for a page that nobody sees yet, such as a prerendered one.
    pub subtype: Option<String>,
    pub title: String,
    pub url: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameTree {
    pub frame: FrameInfo,
    pub child_frames: Vec<FrameTree>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameInfo {
    pub id: String,
    pub parent_id: Option<String>,
    pub url: String,
    pub url_fragment: String,
    /// The address that an error page stands for.
    pub unreachable_url: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextInfo {
    pub id: i64,
    pub unique_id: String,
    /// Unlike the frame tree's, this is the effective origin; `://` if that is opaque.
    pub origin: String,
    pub aux_data: ContextOwner,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContextOwner {
    pub is_default: bool,
    pub frame_id: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exception {
    pub exception_id: i64,
    pub text: String,
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
    pub execution_context_id: i64,
    pub exception: Option<RemoteObject>,
    pub stack_trace: StackTrace,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    /// The browser keeps the object alive until we release it.
    pub object_id: Option<String>,
    pub r#type: String,
    pub value: Value,
    pub description: Option<String>,
    pub preview: Value,
}

impl RemoteObject {
    /// Roughly as a console shows it.
    pub fn text(&self) -> String {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match (self.preview["properties"].as_array(), self.preview["subtype"].as_str()) {
            (Some(items), Some("array")) => {
                format!("[{}]", items.iter().map(|item| text(&item["value"])).collect::<Vec<_>>().join(", "))
            }
            (Some(fields), None) => {
                let fields = fields.iter().map(|field| format!("{}: {}", text(&field["name"]), text(&field["value"])));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            _ if self.r#type == "undefined" => self.r#type.clone(),
            _ => self.description.clone().unwrap_or_else(|| text(&self.value)),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub method: String,
    pub url: String,
    /// None for a large body, a file or a stream.
    pub post_data: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StorageId {
    pub is_local_storage: bool,
}

#[derive(Debug, Deserialize)]
pub struct PausedRequest {
    pub url: String,
    pub headers: std::collections::BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
pub struct Challenge {
    /// `Server` or `Proxy`.
    pub source: Option<String>,
    pub origin: String,
}

#[derive(Debug, Deserialize)]
pub struct Response {
    pub status: u16,
    #[serde(default)]
    pub headers: Map<String, Value>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.as_str()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolInfo {
    pub frame_id: String,
    pub tool_id: Option<String>,
    pub name: String,
    pub title: Value,
    pub description: Value,
    pub input_schema: Value,
    pub output_schema: Value,
    pub annotations: Option<Map<String, Value>>,
    pub backend_node_id: Option<i64>,
    pub stack_trace: Option<StackTrace>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CallFrame {
    pub function_name: String,
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResponse {
    pub invocation_id: String,
    pub status: String,
    pub output: Value,
    pub error_text: Option<String>,
    pub exception: Option<RemoteObject>,
}

#[derive(Serialize)]
pub struct EnableWebMcp {}

/// Names the tool by its id if the browser gave it one, and else by its name: never both.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InvokeTool<'a> {
    pub frame_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<&'a str>,
    pub input: &'a Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CancelInvocation<'a> {
    pub invocation_id: &'a str,
}

/// Unlike `Storage.getCookies`, it reads the cookies of the page's own profile.
#[derive(Serialize)]
pub struct GetAllCookies {}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetCookies {
    pub cookies: Vec<Value>,
    pub browser_context_id: String,
}

macro_rules! commands {
    ($($params:ty => $method:literal,)*) => {$(
        impl Method for $params {
            fn identifier(&self) -> MethodId {
                $method.into()
            }
        }

        impl Command for $params {
            type Response = Value;
        }
    )*};
}

commands! {
    EnableWebMcp => "WebMCP.enable",
    InvokeTool<'_> => "WebMCP.invokeTool",
    CancelInvocation<'_> => "WebMCP.cancelInvocation",
    GetAllCookies => "Network.getAllCookies",
    SetCookies => "Storage.setCookies",
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn odd_json() -> impl Strategy<Value = String> {
        let leaf = prop_oneof![r#""([a-z]|\\ud83d|\\ude00|\\\\){0,6}""#, "null|true|-?[1-9][0-9]{0,25}"];
        let branch = leaf.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(|items| format!("[{}]", items.join(","))),
                inner.prop_map(|value| format!(r#"{{"\udc00":{value}}}"#)),
            ]
        });
        (branch, prop_oneof![Just(0), 0..600usize])
            .prop_map(|(value, depth)| format!("{}{value}{}", "[".repeat(depth), "]".repeat(depth)))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_odd_value_hides_the_tools_beside_it(odd in odd_json()) {
            let tool = format!(r#"{{"name":"odd","description":{odd},"inputSchema":{odd},"new":{odd}}}"#);
            let text = format!(r#"{{"method":"WebMCP.toolsAdded","params":{{"tools":[{tool},{{"name":"plain"}}]}}}}"#);
            let text = json::repair(&text);
            let event = json::parse_bounded::<Envelope>(&text).unwrap().event();
            let Some(Event::ToolsAdded { tools }) = event else { panic!("{event:?}") };
            prop_assert_eq!(tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>(), ["odd", "plain"]);
        }
    }
}
