//! The events that we read. Each type names only the fields that we use and keeps enums as text, so that a newer browser
//! cannot break it.

use serde::Deserialize;
use serde_json::{Map, Value};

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
