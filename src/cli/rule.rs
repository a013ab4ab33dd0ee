//! `rule list`, `rule set` and `rule clear`.

use clap::{Args, Subcommand};

use super::connect::connect;
use super::terminal::{Output, Table, Text};
use super::{Exit, hint, tools, view, warn};
use crate::api::{Error, GetStatus, Policy, Result, Rule, Rules, Scope, SetRule, ToolPattern, Tools};
use crate::origin;

/// Allow, deny or ask about the calls to an origin's tools
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp rule set https://shop.example ask\n  webmcp rule list")]
pub struct RuleArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the rules
    #[command(after_help = "Example:\n  webmcp rule list")]
    List,
    /// Set the rule for an origin, or an exception for some of its tools
    #[command(after_help = "Examples:
  webmcp rule set http://localhost:3000 allow
  webmcp rule set http://localhost:3000 ask --tool checkout
  webmcp rule set http://localhost:3000 deny --tool 'delete_*'")]
    Set {
        #[command(flatten)]
        target: Target,
        policy: Policy,
    },
    /// Remove a rule
    #[command(after_help = "Example:\n  webmcp rule clear http://localhost:3000 --tool checkout")]
    Clear(Target),
}

#[derive(Args)]
struct Target {
    /// Scheme, host and port, such as https://shop.example
    origin: String,
    /// Only the tools that match. * stands for any text, and a comma means "or"
    #[arg(long)]
    tool: Option<String>,
}

impl RuleArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        match self.action {
            Action::List => list(out).await?,
            Action::Set { target, policy } => change(out, target, Some(policy)).await?,
            Action::Clear(target) => change(out, target, None).await?,
        }
        Ok(Exit::Done)
    }
}

async fn list(out: Output) -> Result<()> {
    let client = connect().await?;
    let rules = client.send(Rules {}).await?;
    let row = |rule: &Rule| {
        let has_exceptions = || rules.iter().any(|other| other.origin == rule.origin && other.tool.is_some());
        let every = || Text::new().dim(if has_exceptions() { "every other tool" } else { "every tool" });
        let tool = rule.tool.as_ref().map_or_else(every, |tool| Text::new().bold(tool));
        [view::policy(rule.policy), Text::new().plain(&rule.origin), tool]
    };
    out.show(&rules, |rules| Table::new(&["RULE", "ORIGIN", "TOOL"]).draw(rules.iter().map(row)));
    if rules.is_empty() && !out.json {
        hint("No rules: agents are asked, and other callers run. `webmcp rule set ORIGIN allow|deny|ask` adds one.");
    }
    if let Some(fault) = client.send(GetStatus {}).await?.rules_fault {
        return Err(Error::failed(fault));
    }
    Ok(())
}

async fn change(out: Output, Target { origin, tool }: Target, policy: Option<Policy>) -> Result<()> {
    let origin = origin::parse(&origin)?;
    let client = connect().await?;
    let rules = client.send(SetRule { origin: origin.clone(), tool: tool.clone(), policy }).await?;
    let subject = tool.as_ref().map_or(origin.clone(), |tool| format!("{tool} of {origin}"));
    out.show(&rules, |_| match policy {
        Some(policy) => view::done("The rule for ").bold(subject).plain(" is ").then(view::policy(policy)),
        None => view::done("There is now no rule for ").bold(subject),
    });
    let open = client.send(Tools { scope: Scope::default() }).await?;
    let open: Vec<_> = open.iter().filter(|open| open.origin == origin).collect();
    let pattern = tool.as_deref().map(ToolPattern::parse).transpose()?;
    let is_covered = |name: &str| pattern.as_ref().is_none_or(|pattern| pattern.matches(name));
    let covered: Vec<_> = open.iter().copied().filter(|open| is_covered(&open.definition.name)).collect();

    match &tool {
        None => {
            for rule in rules.iter().filter(|rule| rule.origin == origin) {
                let Some(tool) = &rule.tool else { continue };
                hint(format!("The exception for {tool} still holds: {}.", view::words(rule.policy)));
            }
        }
        Some(tool) if policy.is_some() && covered.is_empty() && !open.is_empty() => {
            warn(format!("No open tool of {origin} matches {tool}. `webmcp tools` lists their names."));
        }
        Some(_) => {
            for open in &covered {
                let Some(other) = open.rule.filter(|in_force| Some(*in_force) != policy) else { continue };
                hint(format!("Another rule holds for {}: {}.", open.definition.name, view::words(other)));
            }
        }
    }
    covered.into_iter().filter_map(tools::ungated).for_each(warn);
    Ok(())
}
