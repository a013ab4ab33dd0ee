//! `approve`: shows asks one at a time, and reads an answer to each.

use std::io::{BufRead, IsTerminal};

use clap::Args;
use tokio::sync::mpsc;

use super::answer::{self, ANSWERS, Choice};
use super::connect::reconnect;
use super::terminal::{DIM, MAGENTA, Output, Text, YELLOW, print, print_json_line, prompt, say};
use super::view::{self, count, field, short_id};
use super::{Exit, hint, warn};
use crate::api::{
    Answer, AnswerAsk, AnswerEffect, Asks, Call, CallId, ClientKind, DenyAll, Error, ErrorCode, Pages, PreviewAnswer,
    Remember, Result, Revisions, Watch,
};
use crate::client::Client;
use crate::home::Home;
use crate::text::clip;

const TITLE_CHARS: usize = 80;

/// Answer asks in the terminal
#[derive(Args)]
#[command(after_help = format!("\
Answers, a line each. One that starts with an ask's id, as in `42 allow`, is for that ask alone.
{ANSWERS}

Examples:
  webmcp approve
  echo allow | webmcp approve"))]
pub struct ApproveArgs {}

impl ApproveArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let mut client = Client::connect(&Home::from_env()?, ClientKind::Approver).await?;
        let (typed, lines) = (std::io::stdin().is_terminal(), &mut lines());
        let mut session = Prompt { out, typed, lines, show: print, shown: None, missed_one: false };
        hint("Waiting for asks. Ctrl-C ends.");
        loop {
            match session.serve(&client).await {
                Err(error) if error.code == ErrorCode::Disconnected => {
                    session.abandon();
                    client = reconnect(ClientKind::Approver).await?;
                }
                result => return result.map(|()| Exit::Done),
            }
        }
    }
}

/// Lets a person answer asks while another command waits. Its client must be an approver.
pub async fn answer_asks(client: &Client, lines: &mut mpsc::Receiver<String>) -> Result<()> {
    let out = Output { json: false };
    Prompt { out, typed: true, lines, show: say, shown: None, missed_one: false }.serve(client).await
}

struct Prompt<'a> {
    out: Output,
    /// A person types the lines. From a pipe they may come ahead of their asks.
    typed: bool,
    lines: &'a mut mpsc::Receiver<String>,
    show: fn(Text),
    shown: Option<CallId>,
    /// An ask went away unanswered, so the next line may have been meant for it.
    missed_one: bool,
}

impl Prompt<'_> {
    /// Shows asks and sends the answers, until the input ends.
    async fn serve(&mut self, client: &Client) -> Result<()> {
        let (mut seen, mut early) = (None::<Revisions>, None);
        loop {
            if let Some(id) = self.shown
                && let Some(line) = early.take()
            {
                self.answer(client, id, line).await?;
                self.refresh(client).await?;
            }
            tokio::select! {
                line = self.lines.recv(), if early.is_none() => match line {
                    None => return Ok(()),
                    Some(_) if self.shown.is_none() && (self.typed || self.missed_one) => {
                        hint("No ask is waiting for that answer.");
                        self.missed_one = false;
                    }
                    line => early = line,
                },
                revisions = client.send(Watch { seen, ignore_calls: None }) => {
                    let revisions = revisions?;
                    if seen.replace(revisions).is_none_or(|before| before.asks != revisions.asks) {
                        self.refresh(client).await?;
                    }
                }
            }
        }
    }

    /// Shows the oldest ask, unless the one on show still waits.
    async fn refresh(&mut self, client: &Client) -> Result<()> {
        let asks = client.send(Asks {}).await?;
        if asks.iter().any(|ask| Some(ask.id) == self.shown) {
            return Ok(());
        }
        self.abandon();
        let Some(ask) = asks.first() else { return Ok(()) };
        let description = if self.out.json { None } else { Some(describe(client, ask, asks.len() - 1).await?) };
        // Lines that were typed before the ask appeared cannot be answers to it.
        while self.typed && self.lines.try_recv().is_ok() {}
        self.shown = Some(ask.id);
        description.map_or_else(|| print_json_line(ask), self.show);
        if self.typed {
            say(Text::new().line().lines(DIM, ANSWERS).indent(2));
        }
        if self.missed_one {
            hint(format!("Start the answer with this ask's id, as in `{} allow`.", ask.id));
        }
        self.prompt();
        Ok(())
    }

    fn abandon(&mut self) {
        if let Some(id) = self.shown.take() {
            say(Text::new().line().styled(YELLOW, format!("Ask {id} is no longer waiting.")));
            self.missed_one = true;
        }
    }

    fn prompt(&self) {
        if let Some(id) = self.shown.filter(|_| self.typed) {
            prompt(Text::new().bold(format!("Ask {id}> ")));
        }
    }

    async fn answer(&mut self, client: &Client, id: CallId, line: String) -> Result<()> {
        match self.send(client, id, &line).await {
            Ok(()) => {}
            Err(error) if error.code == ErrorCode::NotFound => warn(error.message),
            Err(error) if error.code == ErrorCode::BadInput && self.typed => say(view::error(&error.message)),
            // In a pipe, the line after a bad one would land on the wrong ask.
            Err(error) => return Err(error),
        }
        self.prompt();
        Ok(())
    }

    async fn send(&mut self, client: &Client, shown: CallId, line: &str) -> Result<()> {
        let (named, choice) = answer::parse(line)?;
        let missed_one = std::mem::take(&mut self.missed_one);
        // A mistyped id must not answer an ask that has not been shown.
        let doubtful = named.map_or(missed_one, |named| self.typed && named != shown);
        let id = named.unwrap_or(shown);
        let outcome = match choice {
            Choice::DenyAll => {
                self.shown = None;
                format!("Denied {}", count(client.send(DenyAll {}).await?, "ask"))
            }
            Choice::One(_) if doubtful => {
                return Err(Error::not_found(format!(
                    "That answer may be for another ask, so ask {shown} still waits."
                )));
            }
            Choice::One(answer) => {
                let verb = match answer {
                    Answer::Allow { .. } => "Allowed",
                    Answer::Deny { .. } => "Denied",
                    Answer::Result { .. } | Answer::Error { .. } => "Answered",
                };
                let sent = client.send(AnswerAsk { id, answer }).await;
                let is_over = sent.as_ref().err().is_none_or(|error| error.code == ErrorCode::NotFound);
                self.shown.take_if(|shown| is_over && *shown == id);
                match sent? {
                    0 => format!("{verb} ask {id}"),
                    others => format!("{verb} ask {id}, and by the new rule {}", count(others, "other waiting call")),
                }
            }
        };
        say(view::done(outcome));
        Ok(())
    }
}

/// The input is shown whole, however long, and `Text` spells out its invisible characters.
async fn describe(client: &Client, ask: &Call, behind: usize) -> Result<Text> {
    let title = client.send(Pages {}).await?.into_iter().find(|page| page.id == ask.page).map(|page| page.title);
    let tab =
        Text::new().plain(clip(&title.unwrap_or_default(), TITLE_CHARS)).dim(format!("  {}", short_id(&ask.page)));
    let also = if behind > 0 { also_released(client, ask.id).await } else { Text::new() };
    let hints = ask.definition.as_deref().map(view::hints).unwrap_or_default().join(", ");
    let more = if behind > 0 { format!("  ({behind} more waiting)") } else { String::new() };
    let problems = crate::report::text::problems(ask);
    let facts = [
        field("Origin", Text::new().bold(&ask.origin)),
        field("Tab", tab),
        field("Address", &*ask.url),
        field("Caller", view::caller(&ask.caller)),
        field("Tool", Text::new().bold(&ask.tool)),
        field("Hints", if hints.is_empty() { "none".into() } else { Text::new().styled(MAGENTA, hints) }),
        view::section(DIM, "Input", view::value(&ask.input)),
        problems.map(|problem| Text::new().styled(YELLOW, problem).line()).collect(),
        also,
    ];
    let heading = Text::new().line().styled(YELLOW.bold(), format!("Ask {}", ask.id)).dim(more).line();
    Ok(heading.then(Text::from_iter(facts).indent(2)))
}

/// How many other calls each "Always allow" would let run unseen.
async fn also_released(client: &Client, id: CallId) -> Text {
    let mut text = Text::new();
    for (word, remember) in [("allow-tool", Remember::Tool), ("allow-origin", Remember::Origin)] {
        let answer = Answer::Allow { remember: Some(remember), input: None };
        if let Ok(AnswerEffect { others: others @ 1.., .. }) = client.send(PreviewAnswer { id, answer }).await {
            text = text.styled(YELLOW, format!("{word} also runs {}.", count(others, "other waiting call"))).line();
        }
    }
    text
}

/// Standard input's lines, without the blank ones.
pub fn lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(64);
    std::thread::spawn(move || {
        // A line that is not UTF-8 must not pass for the end of the input.
        let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
        lines.filter(|line| !line.trim().is_empty()).try_for_each(|line| sender.blocking_send(line))
    });
    lines
}
