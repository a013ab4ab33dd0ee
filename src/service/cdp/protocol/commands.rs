//! The commands for which chromiumoxide has no types that suit.

use chromiumoxide::types::{Command, Method, MethodId};
use serde::Serialize;
use serde_json::Value;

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
