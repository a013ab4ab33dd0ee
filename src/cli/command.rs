//! The table of commands.

use std::ffi::OsString;

use clap::builder::Styles;
use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::Runtime;

use super::terminal::{self, BOLD, CYAN, DIM, Output};
use super::{
    Exit, approve, browser, call, chat, check, compare, contract, dialog, doctor, eval, fuzz, generate, improve, init,
    key, lint, log, mcp, report, rule, session, status, suite, tools,
};
use crate::api::Result;

const AFTER_HELP: &str = "\
Examples:
  webmcp demo
  webmcp tools
  webmcp call search_products '{\"query\": \"mug\"}'
  webmcp log

Environment:
  WEBMCP_HOME     The data folder, which also selects the service
  WEBMCP_BROWSER  The browser to launch
  WEBMCP_LOG      What the service writes to its own log, such as debug
  NO_COLOR        Switches colour off

Exit status:
  0 done; 1 the tool, check or test failed; 2 bad usage or input; 3 denied; 4 no such browser, page or tool";

/// Inspect, run, log and gate the WebMCP tools of web pages
#[derive(Parser)]
#[command(name = "webmcp", version, after_help = AFTER_HELP, max_term_width = 110)]
#[command(styles = Styles::styled().header(BOLD).usage(BOLD).literal(CYAN).placeholder(DIM))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON, for scripts
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

impl Cli {
    /// Exits after help or bad usage.
    pub fn read(words: &[OsString]) -> Self {
        // Only these need every command's description, which takes time to build.
        Self::try_parse_from(words).unwrap_or_else(|error| {
            let mut whole = Self::command();
            whole.build();
            whole.try_get_matches_from(words).err().unwrap_or(error).exit()
        })
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    Demo(browser::DemoArgs),
    Open(browser::OpenArgs),
    Attach(browser::AttachArgs),
    Detach(browser::DetachArgs),
    Session(session::SessionArgs),
    Status(status::StatusArgs),
    Stop(status::StopArgs),
    Pages(browser::PagesArgs),
    Dialog(dialog::DialogArgs),
    Tools(tools::ToolsArgs),
    Call(call::CallArgs),
    Log(log::LogArgs),
    Show(log::ShowArgs),
    Replay(call::ReplayArgs),
    Forget(log::ForgetArgs),
    Rule(rule::RuleArgs),
    Approve(approve::ApproveArgs),
    Mcp(mcp::McpArgs),
    Chat(chat::ChatArgs),
    Doctor(doctor::DoctorArgs),
    Export(report::ExportArgs),
    Import(report::ImportArgs),
    Init(init::InitArgs),
    Check(check::CheckArgs),
    Snapshot(contract::SnapshotArgs),
    Diff(contract::DiffArgs),
    Lint(lint::LintArgs),
    Fuzz(fuzz::FuzzArgs),
    Test(suite::TestArgs),
    Eval(eval::EvalArgs),
    Compare(compare::CompareArgs),
    Generate(generate::GenerateArgs),
    Improve(improve::ImproveArgs),
    Key(key::KeyArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(webmcp completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(self, runtime: &Runtime, out: Output) -> Result<Exit> {
        match self {
            Self::Demo(args) => block_on(runtime, || args.run(out)),
            Self::Open(args) => block_on(runtime, || args.run(out)),
            Self::Attach(args) => block_on(runtime, || args.run(out)),
            Self::Detach(args) => block_on(runtime, || args.run(out)),
            Self::Session(args) => block_on(runtime, || args.run(out)),
            Self::Status(args) => block_on(runtime, || args.run(out)),
            Self::Stop(args) => block_on(runtime, || args.run(out)),
            Self::Pages(args) => block_on(runtime, || args.run(out)),
            Self::Dialog(args) => block_on(runtime, || args.run(out)),
            Self::Tools(args) => block_on(runtime, || args.run(out)),
            Self::Call(args) => block_on(runtime, || args.run(out)),
            Self::Log(args) => block_on(runtime, || args.run(out)),
            Self::Show(args) => block_on(runtime, || args.run(out)),
            Self::Replay(args) => block_on(runtime, || args.run(out)),
            Self::Forget(args) => block_on(runtime, || args.run(out)),
            Self::Rule(args) => block_on(runtime, || args.run(out)),
            Self::Approve(args) => block_on(runtime, || args.run(out)),
            Self::Mcp(args) => block_on(runtime, || args.run()),
            Self::Chat(args) => block_on(runtime, || args.run(out)),
            Self::Doctor(args) => block_on(runtime, || args.run(out)),
            Self::Export(args) => block_on(runtime, || args.run(out)),
            Self::Import(args) => block_on(runtime, || args.run(out)),
            Self::Init(args) => args.run(out),
            Self::Check(args) => block_on(runtime, || args.run(out)),
            Self::Snapshot(args) => block_on(runtime, || args.run(out)),
            Self::Diff(args) => block_on(runtime, || args.run(out)),
            Self::Lint(args) => block_on(runtime, || args.run(out)),
            Self::Fuzz(args) => block_on(runtime, || args.run(out)),
            Self::Test(args) => block_on(runtime, || args.run(out)),
            Self::Eval(args) => block_on(runtime, || args.run(out)),
            Self::Compare(args) => args.run(out),
            Self::Generate(args) => block_on(runtime, || args.run(out)),
            Self::Improve(args) => block_on(runtime, || args.run(out)),
            Self::Key(args) => args.run(out),
            Self::Completions { shell } => Ok(completions(shell, out)),
        }
    }
}

/// Inlined, it would make every command touch as much stack as the largest one needs.
#[inline(never)]
fn block_on(runtime: &Runtime, command: impl AsyncFnOnce() -> Result<Exit>) -> Result<Exit> {
    runtime.block_on(command())
}

fn completions(shell: clap_complete::Shell, out: Output) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "webmcp", &mut script);
    let script = String::from_utf8_lossy(&script);
    if out.json {
        terminal::print_json(&script)
    } else {
        terminal::print_document(&script)
    }
    Exit::Done
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::filter::shield_negations;

    #[test]
    fn every_command_has_examples_that_parse() {
        fn check(command: &clap::Command) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains("webmcp "), "{} has no example", command.get_name());
            for example in help.lines().map(str::trim).filter(|line| line.starts_with("webmcp ")) {
                let words = shlex::split(example).unwrap().into_iter().take_while(|word| word != "|" && word != ">");
                let parsed = Cli::try_parse_from(shield_negations(words.map(Into::into).collect()));
                assert!(parsed.is_ok(), "{example}");
            }
            command.get_subcommands().filter(|it| it.get_name() != "help").for_each(check);
        }
        Cli::command().debug_assert();
        let mut whole = Cli::command();
        whole.build();
        check(&whole);
    }
}
