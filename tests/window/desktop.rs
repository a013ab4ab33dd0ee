//! A screen, a session bus and a data folder that belong to one test.

use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::Signal;

pub use crate::support::Process;
use crate::support::{Bus, Chromium, Inspector, Site, Tab, wait_for, wait_until};

pub struct Desktop {
    pub inspector: Inspector,
    display: String,
    pub bus: Bus,
    /// Set for each command.
    pub variables: Vec<(&'static str, String)>,
    _screen: Process,
}

/// A tab of a browser that the inspector is attached to.
pub struct Page {
    pub tab: Tab,
    pub site: Site,
    pub browser: Chromium,
}

pub fn window_binary() -> PathBuf {
    let binary = Path::new(env!("CARGO_BIN_EXE_webmcp")).with_file_name("webmcp-inspector");
    assert!(binary.exists(), "the window is not built: pass --workspace to cargo test");
    binary
}

impl Desktop {
    pub fn new() -> Self {
        let screen = ["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"];
        let mut screen = Process::start(Command::new("Xvfb").args(screen), Signal::TERM);
        let display = format!(":{}", screen.first_line());
        Self { inspector: Inspector::new(), display, bus: Bus::start(), variables: Vec::new(), _screen: screen }
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.inspector.folder()).env("WEBMCP_HOME", self.inspector.home());
        command
            .env("DISPLAY", &self.display)
            .env("DBUS_SESSION_BUS_ADDRESS", &self.bus.address)
            .env_remove("WAYLAND_DISPLAY");
        command.env("LC_ALL", "C.UTF-8").env_remove("LANGUAGE");
        crate::support::model::without_models(&mut command).envs(self.variables.clone());
        // The user's own browsers, settings and recent files are left alone.
        command.env("XDG_CONFIG_HOME", self.file("config"));
        command.env("XDG_DATA_HOME", self.file("data")).env("GSETTINGS_BACKEND", "memory").env("NO_AT_BRIDGE", "1");
        command
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.inspector.folder().join(name)
    }

    /// Opens a page whose script may call `tool(name, definition)`. A tool echoes its input unless it says otherwise.
    pub fn page(&self, script: &str) -> Page {
        let (site, browser) = (Site::new(), Chromium::start());
        self.inspector.json(&["attach", &browser.port]);
        let tab = browser.open(&site.serve("/", &html(script)));
        Page { tab, site, browser }
    }

    /// Starts the window's binary while a window is open, as the desktop does for a link.
    pub fn start_again(&self, args: &[&str]) {
        assert!(self.command(window_binary()).args(args).output().unwrap().status.success());
    }

    /// Whether a window holds the name by which a second start finds it.
    pub fn has_window(&self) -> bool {
        self.bus.send("org.freedesktop.DBus", &["/", "org.freedesktop.DBus.ListNames"]).contains(".SingleInstance")
    }

    pub fn xdotool(&self, args: &[&str]) -> String {
        String::from_utf8(self.command("xdotool").args(args).output().expect("xdotool is installed").stdout).unwrap()
    }

    fn window_titled(&self, title: &str) -> Option<String> {
        self.xdotool(&["search", "--onlyvisible", "--name", title]).lines().next().map(str::to_owned)
    }

    pub fn find_window(&self, title: &str) -> String {
        wait_for(title, || self.window_titled(title))
    }

    /// Types a path into the desktop's own file dialog.
    pub fn choose_file(&self, title: &str, path: &Path) {
        let dialog = self.find_window(title);
        self.xdotool(&["windowfocus", "--sync", &dialog, "key", "ctrl+l"]);
        let accept = if title.starts_with("Save") { "alt+s" } else { "alt+o" };
        // On a busy machine, a dialog that has just opened drops the first keys, and then refuses the path.
        let mut is_time_to_type = (0..10).map(|attempt| attempt == 0).cycle();
        wait_until("the file dialog to close", || {
            if is_time_to_type.next().unwrap() {
                self.xdotool(&["windowfocus", "--sync", &dialog, "key", "ctrl+a", "type", path.to_str().unwrap()]);
            }
            self.xdotool(&["key", "--delay", "400", accept]);
            self.window_titled(title).is_none()
        });
    }
}

pub fn html(script: &str) -> String {
    format!(
        "<title>Fixture</title><script>
        window.runs = 0;
        const tool = (name, definition) => document.modelContext.registerTool({{
            name, description: 'Returns what it is given.', execute: (input) => (runs++, {{ got: input }}), ...definition,
        }});
        {script}</script>"
    )
}
