//! The model picker.

use webmcp::api::Provider;

use crate::desktop::Desktop;
use crate::support::eventually;
use crate::support::model::{Answer, ScriptedModel};
use crate::window::Window;

const PICKER: &str = ".model-picker";
const DIALOG: &str = "dialog[aria-label='Choose a model']";

fn fill_in(window: &Window, model: &ScriptedModel) {
    window.click(&format!("{DIALOG} [data-value={}]", model.choice().provider));
    window.fill("#model-name", ScriptedModel::NAME);
    window.fill("#model-address", &model.base_url());
    window.sees(DIALOG, &format!("will go to {}, on this computer", model.base_url()));
}

/// Chooses it with the picker that can be reached.
pub fn choose(window: &Window, model: &ScriptedModel) {
    window.click(&format!("dialog {PICKER} button, body:not(:has(dialog)) {PICKER} button"));
    fill_in(window, model);
    window.press("Use this model");
    window.has(DIALOG, 0);
}

fn polite(provider: Provider) -> ScriptedModel {
    ScriptedModel::start(provider, |_| Answer::text("Hello."))
}

fn open_picker(desktop: &Desktop) -> Window {
    let window = Window::open(desktop, &[]);
    window.press("Chat");
    window.click(&format!("{PICKER} button"));
    window
}

#[test]
fn local_models_are_looked_for_only_in_the_picker_and_none_is_chosen() {
    let (mut desktop, ollama, llama) = (Desktop::new(), polite(Provider::Ollama), polite(Provider::OpenAi));
    desktop.variables =
        vec![("OLLAMA_HOST", format!(":{}", ollama.port())), ("LLAMA_ARG_PORT", llama.port().to_string())];
    let window = Window::open(&desktop, &[]);
    window.press("Chat");
    window.sees(PICKER, "Choose a model");
    assert_eq!((ollama.listings(), llama.listings()), (0, 0));

    window.click(&format!("{PICKER} button"));
    eventually(|| window.text(".local-models"), "scripted Ollama scripted llama.cpp");
    window.sees(DIALOG, "Nothing is sent anywhere");
    window.click(".local-models label:last-child");
    window.sees(DIALOG, &format!("will go to {}, on this computer", llama.base_url()));
    window.press("Use this model");
    window.sees(PICKER, "scripted this computer");

    window.press("Change the model");
    window.click(".local-models label:first-child");
    window.fill("#model-name", "far:cloud");
    window.sees(DIALOG, "and from there to Ollama's cloud");
    assert!(ollama.requests().is_empty() && llama.requests().is_empty());
}

#[test]
fn a_key_goes_to_the_store_and_only_the_choice_is_remembered() {
    const KEY: &str = "Zq81mVxw04TtLp";
    let (desktop, model) = (Desktop::new(), polite(Provider::Anthropic));
    let _store = desktop.bus.start_key_store();
    let window = open_picker(&desktop);
    fill_in(&window, &model);
    window.fill("#model-key", KEY);
    window.press("Use this model");
    window.has(DIALOG, 0);
    assert_eq!(desktop.inspector.list(&["key", "list"])[0]["address"], model.base_url());
    let remembered = window.eval("return JSON.stringify(localStorage)").to_string();
    assert!(remembered.contains(&model.base_url()) && !remembered.contains(KEY), "{remembered}");

    window.press("Change the model");
    window.press("Remove the key");
    window.sees_no(DIALOG, "Remove the key");
    assert!(desktop.inspector.list(&["key", "list"]).is_empty());

    window.fill("#model-address", "http://box.invalid:8000");
    window.sees(DIALOG, "will go to http://box.invalid:8000/v1, on another computer, without encryption");
}
