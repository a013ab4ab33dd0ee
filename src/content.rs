//! Reads a result that has MCP's form: `{"content": [{"type": "text", "text": "…"}], "isError": false}`.

use serde_json::{Map, Value};

use crate::api::ContentPart;

/// A result with more blocks is easier to read as a tree.
const MAX_DRAWN_BLOCKS: usize = 50;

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
fn text_of_block(block: &Value) -> Option<&str> {
    block["text"].as_str().filter(|_| block.get("type").is_none_or(|kind| kind == "text"))
}

fn image_of_block(block: &Value) -> Option<String> {
    let (format, data) = (block["mimeType"].as_str()?.strip_prefix("image/")?, block["data"].as_str()?);
    let is_format = format.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte));
    (block["type"] == "image" && is_format).then(|| format!("data:image/{format};base64,{data}"))
}

/// The parts that the window draws; none unless the result has a text or an image among its blocks.
pub fn parts(output: &Value) -> Vec<ContentPart> {
    let Some(content) = Content::of(output).filter(|it| it.blocks.len() <= MAX_DRAWN_BLOCKS) else { return Vec::new() };
    let part = |block| match (text_of_block(block), image_of_block(block)) {
        (Some(text), _) => ContentPart::Text { text: text.into() },
        (_, Some(url)) => ContentPart::Image { url },
        _ => ContentPart::Json { value: block.clone() },
    };
    let mut parts: Vec<_> = content.blocks.iter().map(part).collect();
    if parts.iter().all(|part| matches!(part, ContentPart::Json { .. })) {
        return Vec::new();
    }
    let others: Map<_, _> = content.other_fields().map(|(name, field)| (name.clone(), field.clone())).collect();
    parts.extend((!others.is_empty()).then(|| ContentPart::Json { value: others.into() }));
    parts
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn texts_and_images_are_drawn_and_nothing_else_is_lost() {
        let image = |kind: &str| json!({ "type": "image", "mimeType": kind, "data": "AA==" });
        let blocks = json!([{ "type": "text", "text": "a" }, { "text": "b" }, image("image/png"), image("text/html")]);
        let output = json!({ "content": blocks, "total": 2 });
        let expected = json!([
            { "kind": "text", "text": "a" }, { "kind": "text", "text": "b" },
            { "kind": "image", "url": "data:image/png;base64,AA==" },
            { "kind": "json", "value": image("text/html") }, { "kind": "json", "value": { "total": 2 } },
        ]);
        assert_eq!((json!(parts(&output)), text(&output)), (expected, Some("a\nb".into())));
        assert_eq!(parts(&json!({ "content": [{ "type": "post", "text": "a" }] })), []);
    }
}
