//! What the end-to-end tests share: the real CLI, a real Chromium and a web server.

// Each test binary uses a different part.
#![allow(dead_code, unused_imports)]

#[cfg(target_os = "linux")]
mod bus;
mod chromium;
mod crypto;
mod inspector;
mod mcp;
pub mod model;
mod person;
mod ports;
mod running;
mod site;
mod stage;

use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use bus::{Bus, KeyStore, Process};
pub use chromium::{Cdp, Chromium, Tab};
pub use crypto::{SelfSigned, sign_trial_tokens};
pub use inspector::{Inspector, Outcome};
pub use mcp::{McpClient, Pending};
pub use person::Person;
pub use ports::{free_port, listens};
pub use running::{Running, on_terminal};
pub use site::Site;
pub use stage::{Stage, execute_in_page, library, register, tool_script};

/// Only a failing test waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(60);

/// Looks again and again until `look` finds something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// Waits until `look` sees what is expected, and fails with what it saw last.
#[track_caller]
pub fn eventually<T: PartialEq<E> + std::fmt::Debug, E: std::fmt::Debug>(mut look: impl FnMut() -> T, expected: E) {
    let deadline = Instant::now() + TIMEOUT / 2;
    let seen = wait_for("a value", || Some(look()).filter(|seen| *seen == expected || Instant::now() > deadline));
    assert_eq!(seen, expected);
}
