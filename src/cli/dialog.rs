//! `dialog`.

use clap::{Args, ValueEnum};

use super::connect::connect;
use super::terminal::{Output, PLAIN, Text};
use super::view::{self, short_id};
use super::{Exit, hint};
use crate::api::{ActOnPage, Error, Page, PageAction, Pages, Result};

/// Show or answer a page's alert, confirm or prompt
#[derive(Args)]
#[command(
    after_help = "Examples:\n  webmcp dialog\n  webmcp dialog accept\n  webmcp dialog accept 'My name' --page 3F2A"
)]
pub struct DialogArgs {
    /// With none, the open dialogs are listed
    answer: Option<Answer>,
    /// What to type into a prompt [default: the prompt's own text]
    text: Option<String>,
    /// The page, if several show a dialog: its id, or the start of it
    #[arg(long, value_name = "ID")]
    page: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Answer {
    /// Press OK
    Accept,
    /// Press Cancel
    Dismiss,
}

impl DialogArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let client = connect().await?;
        let mut pages = client.send(Pages {}).await?;
        let start = self.page.unwrap_or_default().to_uppercase();
        pages.retain(|page| page.dialog.is_some() && page.id.to_uppercase().starts_with(&start));
        let Some(answer) = self.answer else {
            out.show(&pages, |pages| Text::blocks(pages.iter().map(describe)));
            if !out.json {
                hint(if pages.is_empty() {
                    "No page shows a dialog."
                } else {
                    "`webmcp dialog accept` or `dismiss` answers."
                });
            }
            return Ok(Exit::Done);
        };
        let page = match &pages[..] {
            [page] => page,
            [] => {
                return Err(Error::not_found(
                    "No page shows a dialog. One that opened before you attached is answered in its tab.",
                ));
            }
            several => {
                let ids: Vec<_> = several.iter().map(|page| short_id(&page.id)).collect();
                return Err(Error::bad_input(format!(
                    "Several pages show a dialog. Choose with --page: {}.",
                    ids.join(", ")
                )));
            }
        };
        let accept = answer == Answer::Accept;
        let action = PageAction::AnswerDialog { accept, text: self.text };
        client.send(ActOnPage { page: page.id.clone(), action, tool: None }).await?;
        out.show(page, |page| {
            view::done(if accept { "Accepted the dialog of " } else { "Dismissed the dialog of " }).bold(&page.url)
        });
        Ok(Exit::Done)
    }
}

fn describe(page: &Page) -> Text {
    let heading = Text::new().bold(&page.url).dim(format!("  page {}", short_id(&page.id))).line();
    page.dialog
        .iter()
        .fold(heading, |text, dialog| text.paragraph(2, PLAIN, &format!("{}: {}", dialog.kind, dialog.message)))
}
