//! Estimates tokens. Each model has a table and a layout of its own.

use serde_json::json;
use tiktoken_rs::cl100k_base_singleton as table;

use crate::api::ToolSpec;

/// The time to split a text into tokens grows with the square of its longest word.
const PIECE_BYTES: usize = 4096;

/// Loading the table takes longer than a short eval, so it is done beside the runs.
pub fn prepare() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(table)));
}

/// What a tool's definition adds to a request.
pub fn estimate(ToolSpec { name, description, input_schema }: &ToolSpec) -> usize {
    count(&json!({ "name": name, "description": description, "parameters": input_schema }).to_string())
}

/// It blocks until the table is loaded.
pub fn count(text: &str) -> usize {
    let (mut rest, mut tokens) = (text, 0);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        tokens += table().encode_ordinary(piece).len();
    }
    tokens
}
