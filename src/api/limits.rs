//! How large a call's values may be. Within these limits, a call always fits what an import accepts.

use serde_json::Value;

use super::{Call, Cut, CutReason, Error, Result};
use crate::json;

/// A larger input of ours is refused, and another caller's is cut.
pub const MAX_INPUT_BYTES: usize = 4 << 20;
/// A larger result is cut.
pub const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// The longest address that Chromium navigates to. A page can give itself a longer one.
const MAX_URL_BYTES: usize = 2 << 20;

pub fn check_sendable(input: &Value) -> Result<()> {
    match json::size(input) {
        _ if !input.is_object() => {
            Err(Error::bad_input("The input must be a JSON object, such as {} or {\"name\": \"value\"}."))
        }
        size if size > MAX_INPUT_BYTES => Err(Error::bad_input(format!(
            "The input is {size} bytes, over the limit of {} MiB. Make it smaller.",
            MAX_INPUT_BYTES >> 20
        ))),
        _ => Ok(()),
    }
}

impl Call {
    /// Replaces each value that is over its limit with the start of its text, and marks the call.
    pub fn cut_to_limits(&mut self) {
        if let Some(bytes) = cut(&mut self.input, MAX_INPUT_BYTES) {
            self.input_cut.get_or_insert(bytes);
        }
        self.cut_output(MAX_OUTPUT_BYTES);
        if let Some(original) = self.decision.as_mut().and_then(|decision| decision.original_input.as_mut()) {
            cut(original, MAX_INPUT_BYTES);
        }
        self.url.truncate(self.url.floor_char_boundary(MAX_URL_BYTES));
        for text in self.error.iter_mut().flat_map(|error| [Some(&mut error.message), error.stack.as_mut()]).flatten() {
            text.truncate(text.floor_char_boundary(MAX_ERROR_BYTES));
        }
    }

    pub fn cut_output(&mut self, limit: usize) {
        if let Some(bytes) = cut(&mut self.output, limit) {
            self.cut.get_or_insert(Cut { reason: CutReason::Size, bytes });
        }
    }
}

/// Returns the value's size if it was cut. Sizes are those of JSON text, in which a character can take six bytes.
fn cut(value: &mut Value, limit: usize) -> Option<usize> {
    let quotes = if value.is_string() { 2 } else { 0 };
    let bytes = Some(json::size(value) - quotes).filter(|bytes| *bytes > limit)?;
    let text = match value.take() {
        Value::String(text) => text,
        other => other.to_string(),
    };
    let mut written = 0;
    let end = text.bytes().position(|byte| {
        written += match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
            ..b' ' => 6,
            _ => 1,
        };
        written > limit
    });
    *value = text[..text.floor_char_boundary(end.unwrap_or(text.len()))].into();
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_cut_value_fits_and_is_not_cut_again(text in "[\\x00-\\x22\\\\aé😀]{0,40}", nested: bool, limit in 0..60usize) {
            let mut value = if nested { json!({ "text": text }) } else { json!(text) };
            let whole = if nested { value.to_string() } else { text };
            if cut(&mut value, limit).is_some() {
                prop_assert!(whole.starts_with(value.as_str().unwrap()));
            }
            prop_assert!(json::size(&value) <= limit + 2);
            prop_assert_eq!(cut(&mut value, limit), None);
        }
    }
}
