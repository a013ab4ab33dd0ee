//! Inputs that the user saved under a name.

use super::Store;
use crate::api::{Error, MAX_INPUT_BYTES, Result, SaveInput, SavedInput, SavedInputs};
use crate::json;

impl Store {
    pub async fn saved_inputs(&self, op: SavedInputs) -> Result<Vec<SavedInput>> {
        let list = "SELECT name, json FROM saved_inputs WHERE origin = ? AND tool = ? ORDER BY name COLLATE nocase";
        let list = sqlx::query_as(list).bind(op.origin).bind(op.tool);
        self.run(async move |store| {
            let rows: Vec<(String, String)> = list.fetch_all(&mut *store.snapshot().await?).await?;
            rows.into_iter().map(|(name, text)| Ok(SavedInput { name, input: json::parse_bounded(&text)? })).collect()
        })
        .await
    }

    pub async fn save_input(&self, op: SaveInput) -> Result<()> {
        let (name, text) = (op.name.trim(), op.input.map(|input| input.to_string()));
        if name.is_empty() {
            return Err(Error::bad_input("A saved input needs a name."));
        }
        let statement = match &text {
            Some(text) if text.len() > MAX_INPUT_BYTES => {
                let limit = MAX_INPUT_BYTES >> 20;
                return Err(Error::bad_input(format!("The input is over the limit of {limit} MiB. Make it smaller.")));
            }
            Some(_) => "REPLACE INTO saved_inputs VALUES (?, ?, ?, ?)",
            None => "DELETE FROM saved_inputs WHERE origin = ? AND tool = ? AND name = ?",
        };
        self.execute(sqlx::query(statement).bind(op.origin).bind(op.tool).bind(name).bind(text)).await
    }
}
