//! What there is to check in a Markdown file.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream};
use regex::Regex;

pub static ROOT: LazyLock<PathBuf> = LazyLock::new(|| env!("CARGO_MANIFEST_DIR").into());

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub commands: Vec<String>,
    /// Names and contents.
    pub files: Vec<(String, String)>,
    /// Code in running text.
    pub spans: Vec<String>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let inside = |folder| fs::read_dir(ROOT.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let paths = inside(".").chain(inside("docs")).chain(inside("skills").map(|skill| skill.join("SKILL.md")));
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).map(Self::read).collect()
    }

    pub fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let parser = Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
        let events: Vec<_> = TextMergeStream::new(parser).collect();
        let mut page = Self { path, ..Self::default() };
        for start in 0..events.len() {
            page.note(&events[start..]);
        }
        page
    }

    fn note(&mut self, events: &[Event]) {
        use Event::{Code, End, Start, Text};
        match events {
            [Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), Text(block), ..]
                if ["sh", "bash", "shell", "console"].contains(&&**language) =>
            {
                self.commands.extend(commands_in(block));
            }
            [Start(Tag::Paragraph), Code(name), Text(colon), End(_), Start(Tag::CodeBlock(_)), Text(block), ..]
                if &**colon == ":" =>
            {
                self.files.push((name.to_string(), block.to_string()));
            }
            [Code(span), ..] => self.spans.push(span.to_string()),
            [Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }), ..] => {
                self.links.push(dest_url.to_string());
            }
            [Start(Tag::Heading { .. }), rest @ ..] => {
                let words = rest.iter().map_while(|event| match event {
                    Text(words) | Code(words) => Some(words.to_lowercase().replace(' ', "-")),
                    _ => None,
                });
                let anchor =
                    words.collect::<String>().replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "");
                self.anchors.push(anchor);
            }
            _ => {}
        }
    }
}

/// A command is a line, with the lines that continue it and its here-document.
fn commands_in(block: &str) -> Vec<String> {
    let command = Regex::new(r"(?m)^[^#\s](?:.*\\\n)*(?:.*<<(?s:.*?)^[A-Z]+$|.*)").unwrap();
    command.find_iter(block).map(|found| found.as_str().to_owned()).collect()
}
