//! `tools`.

use clap::Args;

use super::connect::{ScopeArgs, connect};
use super::terminal::{BOLD, DIM, MAGENTA, Output, PLAIN, Text, YELLOW};
use super::view::{self, section, short_id};
use super::{Exit, hint};
use crate::api::{Error, Pages, Policy, Result, Tool, Tools};
use crate::client::NO_PAGES;

/// List every tool, with its schema
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp tools --origin localhost:3000\n  webmcp tools add_to_cart")]
pub struct ToolsArgs {
    /// Only the tools of this name, with their whole schemas and where they were registered
    name: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl ToolsArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let client = connect().await?;
        let mut tools = client.send(Tools { scope: self.scope.into() }).await?;
        if let Some(name) = &self.name {
            tools.retain(|tool| tool.definition.name == *name);
            if tools.is_empty() {
                return Err(Error::not_found(format!("No tool is named \"{name}\". `webmcp tools` lists them all.")));
            }
        }
        out.show(&tools, |tools| {
            Text::blocks(tools.chunk_by(|a, b| a.frame == b.frame).map(|tools| frame(tools, self.name.is_some())))
        });
        if tools.is_empty() && !out.json {
            let no_pages = client.send(Pages {}).await?.is_empty();
            hint(if no_pages { NO_PAGES } else { "No tools were found. `webmcp doctor` says why." });
        }
        Ok(Exit::Done)
    }
}

fn frame(tools: &[Tool], in_full: bool) -> Text {
    let Tool { url, origin, page, frame, .. } = &tools[0];
    let mut heading = Text::new().styled(BOLD.underline(), url).dim(format!("  page {}", short_id(page)));
    if frame != page {
        heading = heading.dim(format!(", frame {}", short_id(frame)));
    }
    if !url.starts_with(origin) {
        heading = heading.dim(format!(", origin {origin}"));
    }
    let body = |tool: &Tool| if in_full { whole(tool) } else { view::parameters(&tool.definition.input_schema) };
    Text::blocks([heading.line()].into_iter().chain(tools.iter().map(|tool| summary(tool).then(body(tool)))))
}

fn summary(tool: &Tool) -> Text {
    let definition = &tool.definition;
    let mut text = Text::from("  ").bold(&definition.name);
    if let Some(title) = &definition.title {
        text = text.dim(format!("  {title}"));
    }
    for hint in view::hints(definition).into_iter().chain(tool.polyfilled.then_some("polyfilled")) {
        text = text.styled(MAGENTA, format!("  {hint}"));
    }
    if let Some(rule) = tool.rule {
        text = text.dim("  rule: ").then(view::policy(rule));
    }
    text = text.line().paragraph(4, PLAIN, &definition.description);
    if let Some(warning) = ungated(tool) {
        text = text.paragraph(4, YELLOW, &warning);
    }
    if let Some(schema) = &tool.rejected_schema {
        text = text.paragraph(4, YELLOW, &format!("Its inputSchema is not an object: {schema}"));
    }
    text
}

fn whole(tool: &Tool) -> Text {
    let schema = |schema: &serde_json::Value| if schema.is_null() { Text::new() } else { view::value(schema) };
    let lines = |lines: Vec<String>| lines.iter().map(|line| Text::new().plain(line).line()).collect();
    let changed = tool.changed_at.map(|at| format!("changed at {}", at.with_timezone(&chrono::Local).format("%T")));
    let came = format!("at {}", tool.registered_at.with_timezone(&chrono::Local).format("%T"));
    let registered = [came].into_iter().chain(changed).chain(tool.source.iter().map(view::source));
    let sections = [
        section(DIM, "Input schema", schema(&tool.definition.input_schema)),
        section(DIM, "Output schema", schema(&tool.definition.output_schema)),
        section(DIM, "Exposed to", lines(tool.exposed_to.clone())),
        section(DIM, "Registered", lines(registered.collect())),
    ];
    Text::from_iter(sections).indent(4)
}

/// The warning for a tool whose Deny or Ask other callers can get round.
pub fn ungated(tool: &Tool) -> Option<String> {
    let ungated = tool.ungated.as_ref().filter(|_| tool.rule > Some(Policy::Allow))?;
    let way_out = if ungated.reload_helps { " Reload the page to close the gap." } else { "" };
    let reason = ungated.reason.trim_end_matches('.');
    Some(format!("The rule does not bind other callers of {}. {reason}.{way_out}", tool.definition.name))
}
