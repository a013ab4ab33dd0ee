//! Reads a result that has MCP's form: `{"content": [{"type": "text", "text": "…"}], "isError": false}`.

use serde_json::{Map, Value};

/// A result with a list of content blocks, which may be empty.
pub struct Content<'a> {
    pub blocks: &'a [Value],
    fields: &'a Map<String, Value>,
}

impl<'a> Content<'a> {
    pub fn of(output: &'a Value) -> Option<Self> {
        let fields = output.as_object()?;
        Some(Self { blocks: fields.get("content")?.as_array()?, fields })
    }

    /// The text of each text block.
    pub fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.blocks.iter().filter_map(text_of_block)
    }

    pub fn is_all_text(&self) -> bool {
        self.texts().count() == self.blocks.len()
    }

    /// The result's fields other than its blocks and `isError`.
    pub fn other_fields(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.fields.iter().filter(|(name, _)| !matches!(name.as_str(), "content" | "isError"))
    }
}

/// Pages often leave out a text block's `type`.
pub fn text_of_block(block: &Value) -> Option<&str> {
    block["text"].as_str().filter(|_| block.get("type").is_none_or(|kind| kind == "text"))
}

/// The text blocks of a result, a line apart; none if it has no text block.
pub fn text(output: &Value) -> Option<String> {
    let texts: Vec<_> = Content::of(output)?.texts().collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

pub fn is_error(output: &Value) -> bool {
    output["isError"] == true
}

/// The part of a result that its tool's `outputSchema` describes.
pub fn structured(output: &Value) -> &Value {
    output.get("structuredContent").unwrap_or(output)
}
