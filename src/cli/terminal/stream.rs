//! Prints a text that comes in pieces, just as it would be printed whole.

use super::print_document;
use crate::hidden::is_hidden;

#[derive(Default)]
pub struct Stream {
    /// The end of the text so far. Whether it is escaped depends on what follows.
    held: String,
    has_started: bool,
    is_in_line: bool,
}

impl Stream {
    pub fn add(&mut self, piece: &str) {
        // Models often start with empty lines.
        self.held += if self.has_started { piece } else { piece.trim_start() };
        self.has_started |= !self.held.is_empty();
        self.print(settled(&self.held));
    }

    /// Prints the rest and ends its line. Another text may follow.
    pub fn end(&mut self) {
        self.print(self.held.len());
        if std::mem::take(self).is_in_line {
            print_document("\n");
        }
    }

    fn print(&mut self, bytes: usize) {
        if bytes > 0 {
            print_document(&self.held[..bytes]);
            self.is_in_line = !self.held[..bytes].ends_with('\n');
            self.held.drain(..bytes);
        }
    }
}

/// How much of a text looks the same whatever follows. A joiner depends on the letters beside it, and `\r` on a `\n`.
fn settled(text: &str) -> usize {
    let mut precedes_letter = false;
    for (at, letter) in text.char_indices().rev() {
        if matches!(letter, ' '..='~' | '\n') || (precedes_letter && !is_hidden(letter)) {
            return at + letter.len_utf8();
        }
        precedes_letter = !is_hidden(letter);
    }
    0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::hidden::visible;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn where_a_text_is_split_changes_nothing(
            pieces in prop::collection::vec("[a\\[é👩\r\n\t\u{1b}\u{9b}\u{200d}\u{fe0f}\u{202e}]{0,3}", 0..12),
        ) {
            let (mut held, mut shown) = (String::new(), String::new());
            for piece in &pieces {
                held += piece;
                let ready: String = held.drain(..settled(&held)).collect();
                shown += &visible(&ready);
            }
            prop_assert_eq!(shown + &visible(&held), visible(&pieces.concat()).into_owned());
        }
    }
}
