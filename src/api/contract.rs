use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContractChange {
    pub tool: String,
    /// A call that worked before may fail now.
    pub breaking: bool,
    /// Such as `input.address.zip` or `output.items[]`; empty for the whole tool.
    pub place: String,
    pub message: String,
}

impl ContractChange {
    /// What follows the tool's name.
    pub fn sentence(&self) -> String {
        format!("{} {}", self.place, self.message).trim_start().into()
    }
}
