//! A logged call as code that repeats it.

use serde_json::Value;

use crate::api::{Call, Snippets};
use crate::hidden::visible;

pub fn snippets(call: &Call) -> Snippets {
    Snippets { command: command(call), console: console(call) }
}

fn command(call: &Call) -> String {
    let check = if call.input_problems.is_empty() { "" } else { " --no-validate" };
    let (options, arguments) = (format!("--origin={}{check}", quote(&call.origin)), quote(&literal(&call.input)));
    match quote(&call.tool) {
        tool if call.tool.starts_with('-') => format!("webmcp call {options} -- {tool} {arguments}"),
        tool => format!("webmcp call {tool} {arguments} {options}"),
    }
}

fn console(call: &Call) -> String {
    let name = literal(&call.tool.as_str().into());
    let mut input = literal(&call.input);
    if input.contains("\"__proto__\"") {
        // In an object literal, that key would set the prototype instead.
        input = format!("JSON.parse({})", literal(&input.into()));
    }
    format!(
        r#"await (async (name, input) => {{
  const context = document.modelContext ?? navigator.modelContext;
  const named = (await context.getTools()).filter((tool) => tool.name === name);
  const tool = named.find((tool) => (tool.source ?? tool.window) === window) ?? named[0];
  if (!tool) throw new Error(`This frame has no tool named ${{name}}`);
  // Chrome takes the input as an object; polyfills and Chrome before 155 take its JSON.
  Object.defineProperty(input, Symbol.toPrimitive, {{ value: () => JSON.stringify(input) }});
  return context.executeTool(tool, input);
}})({name}, {input});"#
    )
}

/// For a POSIX shell. A control character would act on the terminal that the word is pasted into.
pub fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace(char::is_control, "\u{fffd}")).unwrap_or_default().into_owned()
}

/// JSON with nothing in it that is invisible or that reorders the text around it.
pub fn literal(value: &Value) -> String {
    visible(&value.to_string()).into_owned()
}
