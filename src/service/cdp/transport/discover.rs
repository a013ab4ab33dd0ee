//! Finds running browsers by the `DevToolsActivePort` files in their profile folders.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use url::Url;

use super::dial::{self, HOW_TO_ENABLE};
use crate::api::{Error, FoundBrowser, Result};

/// A name, then its folder on Linux, macOS and Windows.
const PROFILES: [(&str, [&str; 3]); 9] = [
    ("Chrome", ["google-chrome", "Google/Chrome", "Google/Chrome"]),
    ("Chrome Beta", ["google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta"]),
    ("Chrome Dev", ["google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev"]),
    ("Chrome Canary", ["google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS"]),
    ("Chromium", ["chromium", "Chromium", "Chromium"]),
    ("Edge", ["microsoft-edge", "Microsoft Edge", "Microsoft/Edge"]),
    ("Edge Beta", ["microsoft-edge-beta", "Microsoft Edge Beta", "Microsoft/Edge Beta"]),
    ("Edge Dev", ["microsoft-edge-dev", "Microsoft Edge Dev", "Microsoft/Edge Dev"]),
    ("Brave", ["BraveSoftware/Brave-Browser"; 3]),
];

/// Where Linux packages with a sandbox of their own keep the profile, under the home folder.
const PACKAGED_PROFILES: [(&str, &str); 3] = [
    ("Chromium (snap)", "snap/chromium/common/chromium"),
    ("Chromium (Flatpak)", ".var/app/org.chromium.Chromium/config/chromium"),
    ("Chrome (Flatpak)", ".var/app/com.google.Chrome/config/google-chrome"),
];

fn profiles() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let usual = PROFILES.into_iter().filter_map(|(name, [linux, macos, windows])| {
        let base = dirs::config_local_dir()?;
        Some(match std::env::consts::OS {
            "macos" => (name, base.join(macos)),
            "windows" => (name, base.join(windows).join("User Data")),
            _ => (name, base.join(linux)),
        })
    });
    usual.chain(PACKAGED_PROFILES.into_iter().filter_map(|(name, path)| Some((name, dirs::home_dir()?.join(path)))))
}

/// Opens no debugging connection, so no browser asks its user anything.
pub async fn all() -> Vec<FoundBrowser> {
    let found = profiles().map(async |(name, profile)| {
        let stale = match read_address(&profile) {
            Ok(address) => !is_current(&address).await,
            Err(cause) if has_no_address(&cause) => return None,
            // It is listed, so that an attempt to attach can say what is in the way.
            Err(_) => false,
        };
        Some(FoundBrowser { name: name.into(), profile: profile.display().to_string(), stale })
    });
    futures::future::join_all(found).await.into_iter().flatten().collect()
}

/// The profile folder of the one browser that can be attached to.
pub async fn single_running() -> Result<String> {
    let (stale, running): (Vec<_>, Vec<_>) = all().await.into_iter().partition(|found| found.stale);
    match (running.as_slice(), stale.first()) {
        // Attaching to a stale one fails with the reason.
        ([only], _) | ([], Some(only)) => Ok(only.profile.clone()),
        ([], None) => Err(Error::not_found(format!("No running browser has remote debugging on. {HOW_TO_ENABLE}"))),
        (several, _) => {
            let choices: String =
                several.iter().map(|found| format!("\n  {}: {}", found.name, found.profile)).collect();
            Err(Error::bad_input(format!("Several browsers are running. Attach to one by its folder:{choices}")))
        }
    }
}

pub async fn address_of(profile: &Path) -> Result<Url> {
    let name = profile.display();
    let problem = match read_address(profile) {
        Ok(address) if is_current(&address).await => return Ok(address),
        Ok(address) => format!(
            "The DevToolsActivePort file in {name} is stale: its browser no longer listens at {}. {HOW_TO_ENABLE}",
            address.authority()
        ),
        Err(cause) if has_no_address(&cause) => {
            format!("{name} has no usable DevToolsActivePort file. {HOW_TO_ENABLE}")
        }
        // macOS 27 keeps other programs out of a browser's profile folder.
        Err(cause) => format!(
            "Cannot read the DevToolsActivePort file in {name}: {cause}. Attach by the port that \
             chrome://inspect/#remote-debugging shows, usually 9222{}.",
            if cfg!(target_os = "macos") { ", or give this app Full Disk Access in System Settings" } else { "" }
        ),
    };
    Err(Error::not_found(problem))
}

pub fn read_address(profile: &Path) -> io::Result<Url> {
    let file = profile.join("DevToolsActivePort");
    // In a protected folder, opening a missing file may fail as "not permitted", while its metadata is "not found".
    let text = file.metadata().and_then(|_| std::fs::read_to_string(&file))?;
    let mut words = text.split_whitespace();
    let mut parse = || {
        let (port, path) = (words.next()?.parse::<u16>().ok()?, words.next()?);
        Some(dial::websocket_at(format!("http://127.0.0.1:{port}").parse().ok()?, path))
    };
    parse().ok_or(ErrorKind::InvalidData.into())
}

fn has_no_address(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidData)
}

/// Whether the browser that wrote this address still listens at it.
async fn is_current(address: &Url) -> bool {
    dial::advertised_path(address).await.is_ok_and(|path| path.is_none_or(|path| path == address.path()))
}
