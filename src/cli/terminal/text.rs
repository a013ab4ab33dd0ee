//! Styled text that is safe to print, even when it comes from a page.

use anstyle::{AnsiColor, Style};
use textwrap::WordSplitter::NoHyphenation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::hidden::{visible, visible_line};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Words are escaped as they are added. Only `line`, `lines` and `paragraph` can end a line.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Text(Vec<(Style, String)>);

impl Text {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn styled(mut self, style: Style, words: impl AsRef<str>) -> Self {
        if !words.as_ref().is_empty() {
            self.0.push((style, visible_line(words.as_ref())));
        }
        self
    }

    pub fn plain(self, words: impl AsRef<str>) -> Self {
        self.styled(PLAIN, words)
    }

    pub fn bold(self, words: impl AsRef<str>) -> Self {
        self.styled(BOLD, words)
    }

    pub fn dim(self, words: impl AsRef<str>) -> Self {
        self.styled(DIM, words)
    }

    pub fn then(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    /// Ends the current line.
    pub fn line(mut self) -> Self {
        self.0.push((PLAIN, "\n".into()));
        self
    }

    /// Adds words that may span lines, and ends the last.
    pub fn lines(self, style: Style, words: &str) -> Self {
        words.lines().fold(self, |text, line| text.styled(style, line.replace('\t', "    ")).line())
    }

    /// Adds indented lines of prose, wrapped to the terminal.
    pub fn paragraph(self, indent: usize, style: Style, words: &str) -> Self {
        let wrapped = super::width().map(|width| {
            // An address or an option stays in one piece, ready to be copied.
            let options = textwrap::Options::new(width.min(120).saturating_sub(indent).max(20));
            textwrap::fill(&visible(words), options.break_words(false).word_splitter(NoHyphenation))
        });
        self.then(Self::new().lines(style, wrapped.as_deref().unwrap_or(words)).indent(indent))
    }

    pub fn indent(self, columns: usize) -> Self {
        let mut indented = Self::new();
        for span in self.0 {
            if indented.is_between_lines() && span.1 != "\n" {
                indented = indented.plain(" ".repeat(columns));
            }
            indented.0.push(span);
        }
        indented
    }

    /// Puts an empty line between blocks of whole lines.
    pub fn blocks(blocks: impl IntoIterator<Item = Self>) -> Self {
        let blocks = blocks.into_iter().filter(|block| !block.is_empty());
        blocks.reduce(|all, block| all.line().then(block)).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn is_between_lines(&self) -> bool {
        self.0.last().is_none_or(|(_, words)| words == "\n")
    }

    pub(super) fn width(&self) -> usize {
        self.0.iter().map(|(_, words)| words.width()).sum()
    }

    /// Cuts one line to a width, marking the cut.
    pub(super) fn cut(mut self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let mut used = 1;
        for (_, words) in &mut self.0 {
            words.retain(|character| {
                used += character.width().unwrap_or(0);
                used <= width
            });
        }
        self.dim("…")
    }

    /// With colour codes, and with its last line ended.
    pub fn render(&self) -> String {
        let spans = self.0.iter().map(|(style, words)| format!("{style}{words}{style:#}"));
        spans.chain((!self.is_between_lines()).then(|| "\n".into())).collect()
    }
}

impl FromIterator<Text> for Text {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::new(), Self::then)
    }
}

impl From<&str> for Text {
    fn from(words: &str) -> Self {
        Self::new().plain(words)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HOSTILE: &str = "([\\x00-\\x20\\x7f-\\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}\u{e0041}]|\\PC){0,40}";

    fn is_unsafe(letter: char) -> bool {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0041}')
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_cannot_steer_the_terminal(words in HOSTILE) {
            let rendered = Text::new().plain(&words).lines(PLAIN, &words).paragraph(2, PLAIN, &words).render();
            prop_assert!(!rendered.replace('\n', "").contains(is_unsafe));
            prop_assert_eq!(Text::new().plain(&words).plain(".").render().lines().count(), 1);
        }

        #[test]
        fn escaped_json_means_the_same(words in HOSTILE) {
            let json = serde_json::to_string(&words).unwrap();
            let escaped = visible(&json);
            prop_assert!(!escaped.contains(is_unsafe));
            prop_assert_eq!(crate::json::parse::<String>(&escaped).unwrap(), words);
        }
    }
}
