use serde_json::json;

use crate::rig::{Rig, Running, on_terminal};
use crate::support::{Inspector, Outcome, Site, wait_until};

const HOSTILE: &str = "a\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\u{7f}\rz";

#[test]
fn a_pages_control_characters_never_reach_the_terminal() {
    let rig = Rig::with(&format!(
        "<script>
          const text = document.title = {};
          const inputSchema = {{ type: 'object', properties: {{ [text]: {{ description: text, enum: [text] }} }} }};
          const about = {{ title: text, description: text, inputSchema }};
          document.modelContext.registerTool({{ name: 'say', ...about, execute: () => (console.log(text), text) }});
          document.modelContext.registerTool({{ name: 'fail', ...about, execute() {{ throw new Error(text); }} }});
          document.modelContext.registerTool({{ name: text, ...about, execute() {{}} }}).catch(() => {{}});
        </script>",
        json!(HOSTILE)
    ));
    let call = rig.inspector.json(&["call", "say"]);
    assert_eq!(call["output"], HOSTILE);
    let id = call["id"].to_string();
    for line in [
        "pages",
        "tools",
        "tools say",
        "call say",
        "call fail",
        "log",
        "doctor",
        "show ID",
        "replay ID",
        "tools --json",
        "log --json",
        "export --format md",
        "export --format csv",
        "export --format html",
        "export --format jsonl",
    ] {
        let line = line.replace("ID", &id);
        let args: Vec<_> = line.split(' ').collect();
        let shown = Outcome::of(on_terminal(&rig.inspector, &args).env("NO_COLOR", "1").spawn().unwrap()).stdout;
        assert!(shown.contains("title"), "{line}: {shown}");
        let steers =
            |character: char| (character.is_control() && !"\n\t".contains(character)) || character == '\u{202e}';
        assert!(!shown.replace("\r\r\n", "\n").replace("\r\n", "\n").contains(steers), "{line}: {shown:?}");
    }
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let inspector = Inspector::new();
    let has_colour =
        |command: &mut std::process::Command| Outcome::of(command.spawn().unwrap()).stdout.contains('\u{1b}');
    assert!(has_colour(&mut on_terminal(&inspector, &["status"])));
    assert!(!has_colour(on_terminal(&inspector, &["status"]).env("NO_COLOR", "1")));
    assert!(!has_colour(&mut inspector.command(&["status"])));
}

#[test]
fn status_stop_and_help_start_no_service() {
    let inspector = Inspector::new();
    assert_eq!(inspector.json(&["status"])["running"], false);
    assert_eq!(inspector.json(&["stop"])["stopped"], false);
    assert_eq!(inspector.run(&["--version"]).stdout.trim(), format!("webmcp {}", env!("CARGO_PKG_VERSION")));
    assert!(inspector.run(&["call", "--help"]).stdout.contains("webmcp call search_products"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(inspector.run(&["completions", shell]).stdout.contains("as-agent"), "{shell}");
    }
    assert!(!inspector.home().join("service.lock").exists());
}

#[test]
fn a_closed_pipe_is_quiet_but_a_full_disk_is_not() {
    let inspector = Inspector::new();
    for args in [&["status"][..], &["completions", "bash"], &["log", "--json"]] {
        let (_, closed) = std::io::pipe().unwrap();
        let outcome = Outcome::of(inspector.command(args).stdout(closed).spawn().unwrap());
        assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    }
    let full = std::fs::File::create("/dev/full").unwrap();
    let outcome = Outcome::of(inspector.command(&["status"]).stdout(full).spawn().unwrap());
    assert!(outcome.code == 1 && outcome.stderr.contains("No space"), "{outcome:?}");
}

#[test]
fn a_command_given_a_url_leaves_nothing_behind_even_on_ctrl_c() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let temporary = tempfile::TempDir::new().unwrap();
    let command = |url: &str| {
        let mut command = inspector.command(&["doctor", url, "--json"]);
        command.env("TMPDIR", temporary.path());
        command
    };
    let is_in_use =
        || std::process::Command::new("pgrep").arg("-f").arg(temporary.path()).output().unwrap().status.success();
    let has_folder = || {
        temporary
            .path()
            .read_dir()
            .unwrap()
            .any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with("webmcp"))
    };

    let healthy = Outcome::of(command(&site.serve("/", include_str!("tools.html"))).spawn().unwrap());
    assert_eq!((healthy.code, &healthy.json()[0]["toolCount"]), (0, &json!(6)), "{healthy:?}");
    assert!(!has_folder());

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut stuck = Running::start(command(&format!("http://{}", silent.local_addr().unwrap())));
    let _request = silent.accept().unwrap();
    assert!(is_in_use());
    stuck.interrupt();
    assert_eq!(stuck.code(), Some(1));
    wait_until("the browser to go", || !is_in_use());
    assert!(!has_folder());
    assert_eq!(inspector.json(&["status"])["running"], false);
}
