//! The model picker.

use crate::support::model::ScriptedModel;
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
