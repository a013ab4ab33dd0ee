//! Drives the window as a person does: by the names of its controls.

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::desktop::{Desktop, Process, window_binary};
use crate::support::{TIMEOUT, free_port, listens, wait_for, wait_until};

pub const INPUT: &str = "[aria-label=Input]";
pub const RESULT: &str = "[aria-label=Result]";
pub const LOG: &str = "[aria-label=Log]";
pub const SIDEBAR: &str = "nav";
pub const EDITOR: &str = "[aria-label='Input as JSON']";
pub const FILTER: &str = "[aria-label='Filter the log']";

/// Dropping it kills the window, as a crash would.
pub struct Window {
    client: Client,
    runtime: Runtime,
    _driver: Process,
}

impl Window {
    pub fn open(desktop: &Desktop, args: &[&str]) -> Self {
        // A window that was killed keeps its name on the bus for a moment, and a new one would quit in its favour.
        wait_until("the last window's end", || !desktop.has_window());
        let runtime = Runtime::new().unwrap();
        let options = json!({ "webkitgtk:browserOptions": { "binary": window_binary(), "args": args } });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(options.as_object().unwrap().clone());
        // The driver waits for ever for a window that has not reached it, so that takes a new driver.
        let (client, driver) = wait_for("the window", || {
            let (port, mut command) = (free_port(), desktop.command("WebKitWebDriver"));
            command.arg(format!("--port={port}")).env("TAURI_WEBVIEW_AUTOMATION", "true");
            let (driver, address) = (Process::start(&mut command, Signal::KILL), format!("http://127.0.0.1:{port}"));
            wait_until("the driver", || listens(port));
            let connect = async { tokio::time::timeout(TIMEOUT / 2, builder.connect(&address)).await };
            Some((runtime.block_on(connect).ok()?.ok()?, driver))
        });
        let window = Self { client, runtime, _driver: driver };
        window.sees("header", "Inspect");
        window
    }

    /// Tries until it works, and fails with what the window shows.
    #[track_caller]
    fn retry<T>(&self, what: &str, attempt: impl AsyncFn() -> Option<T>) -> T {
        let deadline = std::time::Instant::now() + TIMEOUT / 2;
        let found = wait_for(what, || {
            let found = self.runtime.block_on(attempt());
            (found.is_some() || std::time::Instant::now() > deadline).then_some(found)
        });
        let Some(found) = found else { panic!("gave up waiting for {what} in:\n{:.4000}", self.text("body")) };
        found
    }

    #[track_caller]
    fn act(&self, locator: Locator, action: impl AsyncFn(Element) -> Result<(), CmdError>) {
        self.retry(&format!("{locator:?}"), async || action(self.client.find(locator).await.ok()?).await.ok());
    }

    /// Clicks the enabled button or tab that has this name.
    #[track_caller]
    pub fn press(&self, name: &str) {
        let named =
            format!(r#"@aria-label="{name}" or normalize-space()="{name}" or .//text()[normalize-space()="{name}"]"#);
        let usable = "self::button and not(@disabled or @aria-disabled='true')";
        let reachable = "ancestor::dialog or not(//dialog)";
        self.act(Locator::XPath(&format!("//*[{usable}][{named}][{reachable}]")), async |button| button.click().await);
    }

    #[track_caller]
    pub fn press_item(&self, name: &str) {
        let item = format!("//*[@role='menuitem'][normalize-space()='{name}']");
        self.act(Locator::XPath(&item), async |item| item.click().await);
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act(Locator::Css(selector), async |element| element.click().await);
    }

    #[track_caller]
    pub fn pick(&self, selector: &str, option: &str) {
        self.act(Locator::Css(selector), async |list| list.select_by_label(option).await);
    }

    /// Replaces what a field holds, key by key.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.click(selector);
        self.chord(Key::Control, 'a');
        self.keys(&(Key::Backspace + text));
    }

    /// Replaces what an editor holds, all at once.
    #[track_caller]
    pub fn paste(&self, selector: &str, text: &str) {
        self.click(selector);
        self.chord(Key::Control, 'a');
        self.eval(&format!(
            "const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {});
             document.activeElement.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData, bubbles: true }}))",
            json!(text)
        ));
    }

    /// Types into whatever has the focus.
    pub fn keys(&self, text: &str) {
        self.perform(text.chars().flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]));
    }

    pub fn chord(&self, modifier: Key, key: impl Into<char>) {
        let keys = [modifier.into(), key.into()];
        let presses = keys.map(|value| KeyAction::Down { value });
        self.perform(presses.into_iter().chain(keys.into_iter().rev().map(|value| KeyAction::Up { value })));
    }

    fn perform(&self, actions: impl Iterator<Item = KeyAction>) {
        let actions = actions.fold(KeyActions::new("keyboard".into()), KeyActions::then);
        self.runtime.block_on(self.client.perform_actions(actions)).unwrap();
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, vec![])).unwrap()
    }

    async fn read(&self, selector: &str) -> Option<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.value ?? e.innerText).join(' ')";
        let text = self.client.execute(script, vec![selector.into()]).await.ok()?;
        Some(text.as_str()?.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The text of all that match, with single spaces.
    pub fn text(&self, selector: &str) -> String {
        self.runtime.block_on(self.read(selector)).unwrap()
    }

    pub fn count(&self, selector: &str) -> usize {
        self.runtime.block_on(self.client.find_all(Locator::Css(selector))).unwrap().len()
    }

    /// Waits until this many match. Panes fetch their data apart, so one may be ahead of another.
    #[track_caller]
    pub fn has(&self, selector: &str, count: usize) {
        self.retry(&format!("{count} of {selector}"), async || {
            (self.client.find_all(Locator::Css(selector)).await.ok()?.len() == count).then_some(())
        });
    }

    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        self.retry(&format!("{text:?} in {selector}"), async || {
            self.read(selector).await?.contains(text).then_some(())
        });
    }

    #[track_caller]
    pub fn sees_no(&self, selector: &str, text: &str) {
        self.retry(&format!("no {text:?} in {selector}"), async || {
            (!self.read(selector).await?.contains(text)).then_some(())
        });
    }

    #[track_caller]
    pub fn select_tool(&self, name: &str) {
        self.press(name);
        self.sees("main h1", name);
    }

    /// Presses a button that starts a call, and waits until the result shows a new call with this status.
    #[track_caller]
    pub fn run(&self, button: &str, status: &str) {
        let number = format!("{RESULT} footer .faint");
        let before = self.text(&number);
        self.press(button);
        self.retry("a new call", async || self.read(&number).await.filter(|now| *now != before));
        self.sees(&format!("{RESULT} .status"), status);
    }

    /// What the last "Copy" put on the clipboard, read by pasting it into the search box.
    #[track_caller]
    pub fn copied(&self, what: &str) -> String {
        let search = "[aria-label='Search tools']";
        self.sees(".toasts", &format!("Copied {what}"));
        self.click(search);
        self.chord(Key::Control, 'v');
        let text = self.retry("the paste", async || self.read(search).await.filter(|text| !text.is_empty()));
        self.fill(search, "");
        text
    }
}
