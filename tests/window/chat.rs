//! The Chat section, with a scripted model.

use std::sync::atomic::{AtomicBool, Ordering};

use fantoccini::key::Key;
use serde_json::{Value, json};
use webmcp::api::Provider;

use crate::desktop::{Desktop, html};
use crate::models::choose;
use crate::support::eventually;
use crate::support::model::{Answer, Fault, Hold, Request, ScriptedModel};
use crate::window::*;

const PROMPT: &str = "[aria-label=Prompt]";
const TRANSCRIPT: &str = "[aria-label=Transcript]";
const LIST: &str = "[aria-label=Conversations]";
const PAGE: &str = "[aria-label=Page] :checked";
const IS_SCROLLED_TO_THE_END: &str =
    "const { scrollTop, clientHeight, scrollHeight } = document.querySelector('.transcript > *');
    return scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1";

/// Greets whoever the prompt names, and then repeats the result.
fn greeter(request: &Request) -> Answer {
    match request.results().first() {
        None => Answer::call("greet", json!({ "name": request.prompt() })),
        Some(result) => Answer::text(format!("The page said {result}")),
    }
}

const GREET: &str = "tool('greet', { execute: ({ name }) => `Grüezi, ${name}!` });";

#[track_caller]
fn send(window: &Window, prompt: &str) {
    window.fill(PROMPT, prompt);
    window.press("Send");
}

#[track_caller]
fn waits_for_a_prompt(window: &Window) {
    window.sees(".prompt-box", "Send");
}

fn chosen_page(window: &Window) -> Value {
    window.eval(&format!("return document.querySelector('{PAGE}')?.value"))
}

#[test]
fn a_model_of_each_provider_calls_the_chosen_page_and_the_conversation_is_kept() {
    let desktop = Desktop::new();
    let page = desktop.page(&format!("{GREET} tool('wipe')"));
    let _other = page.browser.open(&page.site.serve("/bank", &html("document.title = 'Bank'; tool('pay')")));
    desktop.inspector.json(&["rule", "set", &page.site.origin(), "allow"]);
    desktop.inspector.json(&["rule", "set", &page.site.origin(), "deny", "--tool", "wipe"]);
    let window = Window::open(&desktop, &[]);
    window.sees(SIDEBAR, "pay");
    window.select_tool("greet");
    window.press("Chat with this page");
    window.sees("main", "Nothing is sent until you have chosen");
    eventually(|| chosen_page(&window), json!(page.tab.id));
    window.press("1 tool, 1 left out");
    window.sees("dialog", "wipeLeft out. A rule denies it.");
    window.press("Close");

    // One conversation goes through all four, so each is also sent what the others said.
    let models = Provider::ALL.map(|provider| ScriptedModel::start(provider, greeter));
    for (provider, model) in Provider::ALL.iter().zip(&models) {
        choose(&window, model);
        window.sees(".composer", &format!("Goes to 127.0.0.1:{}", model.port()));
        assert!(model.requests().is_empty());
        send(&window, &provider.to_string());
        window.sees(TRANSCRIPT, &format!("The page said Grüezi, {provider}!"));
        window.sees(LOG, &format!("greet {provider}:scripted ok"));
        waits_for_a_prompt(&window);
        assert!(model.requests().iter().all(|request| request.tool_names() == ["greet"]));
    }
    window.sees(".composer", "800 tokens in, 80 out");
    eventually(|| window.eval(IS_SCROLLED_TO_THE_END), json!(true));

    window.click("[aria-label='Step 2'] header button");
    let sent = &models[0].requests()[1];
    window.sees("dialog", &format!(r#"{} USER openai ASSISTANT greet({{"name":"openai"}}) TOOL greet"#, sent.system));
    window.sees_no("dialog", "The page said");
    window.press("Close");
    window.press("Open call 2");
    window.sees(RESULT, "Grüezi, anthropic!");

    window.press("Chat");
    window.press("Save as test");
    window.press("New suite…");
    let suite = desktop.file("evals.json");
    desktop.choose_file("Save a new suite", &suite);
    window.press("Add to the suite");
    window.sees("dialog", "Saved 4 calls to evals.json");
    window.press("Done");

    // The window now knows a suite for this origin, so one click is enough.
    window.press("New conversation");
    window.sees("main", "Ask for something");
    send(&window, "Ann");
    window.sees(TRANSCRIPT, "The page said Grüezi, Ann!");
    window.press("Save as test");
    window.sees(".toasts", "Saved 1 call to evals.json");
    let cases: Value = serde_json::from_slice(&std::fs::read(&suite).unwrap()).unwrap();
    assert_eq!(cases[1]["messages"][0]["content"], "Ann");
    assert_eq!(cases[1]["expectedCall"][0]["arguments"], json!({ "name": "Ann" }));

    window.press("More for this conversation");
    window.press_item("Delete…");
    window.press("Delete");
    window.sees_no(LIST, "Ann");

    // Its page goes while the window is closed. Another of the same origin is offered, and not taken.
    drop(window);
    desktop.inspector.json(&["stop"]);
    page.tab.close();
    desktop.inspector.json(&["attach", &page.browser.port]);
    let window = Window::open(&desktop, &[]);
    window.press("Chat");
    window.press("openai");
    window.sees(TRANSCRIPT, "The page said Grüezi, ollama!");
    window.sees(TRANSCRIPT, "Fixture, has closed");
    window.sees("[aria-label='Open pages']", "Bank");
    window.has(".conversation", 1);
    assert_eq!(chosen_page(&window), "");
}

#[test]
fn a_turn_can_be_asked_about_stopped_limited_and_retried_and_its_words_stay_text() {
    const MARKUP: &str = "<img src=x> [a](http://127.0.0.1:0/) <b>bold</b>";
    let desktop = Desktop::new();
    let page =
        desktop.page(&format!("{GREET} tool('markup', {{ description: '{MARKUP}', execute: () => '{MARKUP}' }})"));
    let (hold, later, has_failed) = (Hold::new(), Hold::new(), AtomicBool::new(false));
    let holds = (hold.clone(), later.clone());
    let model = ScriptedModel::start(Provider::OpenAi, move |request| match request.prompt() {
        "story" => Answer::text("Once upon a time").held(&holds.0),
        "elsewhere" => Answer::text("Meanwhile").and_call("markup", json!({})).held(&holds.1),
        "fault" if !has_failed.swap(true, Ordering::SeqCst) => Answer::fault(Fault::NoCredit),
        "fault" => Answer::text(MARKUP),
        _ => greeter(request),
    });
    let window = Window::open(&desktop, &[]);
    window.press("Chat");
    choose(&window, &model);
    window.sees("main", "Ask for something that Fixture can do");

    // An Enter that confirms a composition sends nothing.
    window.fill(PROMPT, "An");
    for enter in ["isComposing: true", "keyCode: 229"] {
        let event = format!("new KeyboardEvent('keydown', {{ key: 'Enter', bubbles: true, {enter} }})");
        window.eval(&format!("document.activeElement.dispatchEvent({event})"));
    }
    window.keys(&format!("n{}", Key::Enter));
    window.sees("dialog", r#""name": "Ann""#);
    window.sees(".inline-call .status", "asking");
    window.press("Allow once");
    window.sees(TRANSCRIPT, "The page said Grüezi, Ann!");
    desktop.inspector.json(&["rule", "set", &page.site.origin(), "allow"]);

    send(&window, "story");
    window.sees(TRANSCRIPT, "Once upon a time");
    // Stop takes the place of Send, and ignores the second half of a double click.
    window.click(PROMPT);
    window.press("Stop");
    window.sees(TRANSCRIPT, "Once upon a time This reply is unfinished, and is not sent back. Stopped.");
    hold.release();
    window.press("Continue");
    window.sees("[aria-label='Step 4']", "100 tokens in");

    window.pick("[aria-label='Step limit']", "Up to 1 step");
    send(&window, "elsewhere");
    window.sees(TRANSCRIPT, "Meanwhile");
    window.fill(PROMPT, "fault");
    window.press("Rules");
    later.release();
    window.sees(LOG, "markup openai:scripted ok");
    window.press("Chat");
    window.sees(TRANSCRIPT, "reached the step limit");

    window.press("Send");
    window.sees(&format!("{TRANSCRIPT} [role=alert]"), "credit");
    window.press("Retry");
    window.sees("[aria-label='Step 7']", MARKUP);
    waits_for_a_prompt(&window);
    window.click("[aria-label='Step 5'] [aria-expanded]");
    window.sees(".call-details", MARKUP);
    window.has("main :is(img, a, .prose b, pre b)", 0);

    // A turn that cannot start gives its prompt back, and a mended override reaches the model.
    let rename = |tool, name| {
        window.click("[data-command=offer]");
        window.press("Try other words");
        window.pick("dialog [aria-label=Tool]", tool);
        window.fill("dialog [name=name]", name);
        window.press("Keep the edits");
        window.press("Close");
    };
    rename("greet", "markup");
    send(&window, "story");
    window.sees(".composer [role=alert]", "Cannot override greet");
    window.sees(PROMPT, "story");
    rename("greet (edited)", "welcome");
    window.press("Send");
    window.sees("[aria-label='Step 8']", "Once upon a time");
    assert!(model.requests().last().unwrap().tool_names().contains(&"welcome"));
}
