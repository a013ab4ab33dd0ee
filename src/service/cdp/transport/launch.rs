//! Finds an installed browser and starts it with WebMCP on.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use chromiumoxide::detection::{DetectionOptions, default_executable};
use tokio::process::{Child, Command};

use super::{Transport, pipe, snap};
use crate::api::{Context, Environment, Error, Result};
use crate::home::Home;

const FLAGS: [&str; 10] = [
    "--remote-debugging-pipe",
    // The pipe alone would set `navigator.webdriver`, which sign-in pages refuse.
    "--disable-blink-features=AutomationControlled",
    // Started from an elevated terminal on Windows, Chrome would start itself again, without our pipes.
    "--do-not-de-elevate",
    // Chrome 149 knows the feature by the last two names.
    "--enable-features=WebMCP,WebMCPTesting,DevToolsWebMCPSupport",
    // In a process of its own, a sandboxed `srcdoc` frame would start before its gate is in place.
    "--disable-features=IsolateSandboxedIframes",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// For the browser of one run, whose pages are all isolated.
const TEMPORARY_FLAGS: [&str; 5] = [
    "--no-startup-window",
    // A tab that is cleared must keep no earlier document.
    "--disable-features=BackForwardCache",
    // With it, each load in a tab costs a third more.
    "--disable-features=RenderDocument",
    // A spare process serves one context, so it would be replaced each time that another loads a page.
    "--disable-features=SpareRendererForSitePerProcess",
    // Each window would load the address bar's popups, in a process of their own.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];

/// Installations that chromiumoxide does not look for.
const MORE_BROWSERS: [&str; 7] = [
    "google-chrome",
    "brave-browser",
    "brave",
    "/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files\Microsoft\Edge\Application\msedge.exe",
    r"C:\Program Files\BraveSoftware\Brave-Browser\Application\brave.exe",
];

pub struct Launch<'a> {
    pub profile: &'a Path,
    pub headless: bool,
    pub is_temporary: bool,
    pub debug_port: Option<u16>,
    /// The user's own.
    pub args: &'a [String],
    pub environment: &'a Environment,
}

pub struct Process {
    pub child: Child,
    pub args: Vec<String>,
    program: PathBuf,
    stderr: File,
}

/// The profile is in the data folder, unless the browser is a snap, which cannot write there.
///
/// A temporary data folder must leave no profile in the user's home. A snap has a `/tmp` of its own for that.
pub fn profile(home: &Home, environment: &Environment, is_temporary: bool) -> Result<PathBuf> {
    Ok(match snap::writable_folder(&find(environment)?) {
        Some(folder) if !is_temporary => folder.join(format!("webmcp-inspector-{}", home.fingerprint())),
        _ => home.profile(),
    })
}

impl Launch<'_> {
    pub fn start(&self) -> Result<(Process, Transport)> {
        let program = find(self.environment)?;
        let attempt = format!("Cannot start {}", program.display());
        let stderr = tempfile::tempfile().context(&attempt)?;
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(self.profile);

        let mut command = Command::new(&program);
        let temporary = TEMPORARY_FLAGS.into_iter().filter(|_| self.is_temporary);
        let flags = FLAGS.into_iter().chain(temporary).chain(self.args.iter().map(String::as_str));
        command.args(join_feature_lists(flags)).arg(profile).envs(&self.environment.0);
        command.args(self.debug_port.map(|port| format!("--remote-debugging-port={port}")));
        if self.headless {
            command.args(["--headless", "--disable-gpu"]);
        }
        // Chromium refuses to start its sandbox as root.
        #[cfg(unix)]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args((!self.is_temporary).then_some("about:blank")).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr.try_clone().context(&attempt)?);
        let (child, transport) = pipe::spawn(command).context(&attempt)?;
        Ok((Process { child, args: self.args.to_vec(), program, stderr }, transport))
    }
}

impl Process {
    /// Whether it has exited because another process has the profile.
    pub fn found_profile_in_use(&mut self) -> bool {
        const PROFILE_IN_USE: i32 = 21;
        self.child.try_wait().is_ok_and(|status| matches!(status.and_then(|it| it.code()), Some(0 | PROFILE_IN_USE)))
    }

    /// The error for a process that never answered, with the last line of its stderr.
    pub fn failure(mut self) -> Error {
        let mut said = String::new();
        let _ = self.stderr.rewind().and_then(|()| self.stderr.read_to_string(&mut said));
        let last = said.lines().rfind(|line| !line.trim().is_empty()).map(|line| format!(" It said: {line}"));
        Error::not_found(format!(
            "{} did not start as a browser. Set WEBMCP_BROWSER to Chrome, Chromium, Edge or Brave, or start one \
             yourself and attach to it.{}",
            self.program.display(),
            last.unwrap_or_default(),
        ))
    }
}

/// Of a flag that is given twice the browser takes the last, so a user's features would switch WebMCP off.
fn join_feature_lists<'a>(flags: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for flag in flags {
        let list = flag.split_once('=').filter(|(name, _)| name.ends_with("-features"));
        match list.and_then(|(name, more)| Some((joined.iter_mut().find(|it| it.starts_with(name))?, more))) {
            Some((earlier, more)) => earlier.extend([",", more]),
            None => joined.push(flag.into()),
        }
    }
    joined
}

fn find(environment: &Environment) -> Result<PathBuf> {
    let path = environment.get("PATH").map(OsString::from).or_else(|| std::env::var_os("PATH"));
    let look_up = |name: &str| which::which_in(name, path.as_ref(), ".").ok();
    if let Some(chosen) = environment.get("WEBMCP_BROWSER") {
        return look_up(chosen).ok_or_else(|| {
            Error::not_found(format!(
                "WEBMCP_BROWSER is \"{chosen}\", which is not a program. Set it to a browser, or unset it."
            ))
        });
    }
    let usual =
        default_executable(DetectionOptions { msedge: true, unstable: true }).ok().filter(|path| path.is_file());
    usual.or_else(|| MORE_BROWSERS.into_iter().find_map(look_up)).ok_or_else(|| {
        Error::not_found("No browser was found. Install Chrome, Chromium, Edge or Brave, or set WEBMCP_BROWSER to one.")
    })
}
