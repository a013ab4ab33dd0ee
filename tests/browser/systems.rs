//! Consent dialogs through MCP, and what other systems do differently, as far as it can be staged here.

use serde_json::json;

use crate::peer::Peer;
use crate::support::*;

#[test]
fn an_mcp_server_never_dials_again_after_a_refusal() {
    let (inspector, peer) = (Inspector::new(), Peer::start(|_, _| vec![]));
    // A second dial would be answered too, so it shows in the count and not as a hang.
    (0..9).for_each(|_| peer.consent.send(false).unwrap());
    let mut agent = McpClient::connect_with(&inspector, &["--attach", &peer.port], None);
    for _ in 0..2 {
        let listing = McpClient::text(&agent.call("list_page_tools", json!({})));
        assert!(listing.contains("did not allow") && listing.contains("webmcp attach"), "{listing}");
        assert_eq!(agent.call_page_tool("echo", json!({}))["isError"], true);
        assert_eq!(agent.call("page_echo", json!({}))["isError"], true);
        inspector.json(&["stop"]);
    }

    let (chromium, site) = (Chromium::start(), Site::new());
    let _tab = chromium.open(&site.serve("/", &tool_script("by_hand")));
    inspector.json(&["attach", &chromium.port]);
    assert_eq!(agent.page_tools()[0]["name"], "by_hand");
    assert_eq!(peer.params_of("handshake").len(), 1);
}

#[test]
fn an_mcp_server_takes_the_end_of_the_wait_for_a_refusal() {
    let (inspector, peer) = (Inspector::new(), Peer::start(|_, _| vec![]));
    let mut agent = McpClient::connect_with(&inspector, &["--attach", &peer.port], None);
    let listing = agent.start("list_page_tools", json!({}));
    eventually(|| inspector.json(&["status"])["browsers"][0]["state"].clone(), "awaitingConsent");
    inspector.json(&["detach"]);
    assert!(McpClient::text(&agent.finish(listing)).contains("did not allow"));
    assert_eq!(peer.params_of("handshake").len(), 1);
}

#[test]
fn our_own_browser_does_not_tell_pages_that_it_is_automated() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let page = format!("<script>{}</script>", register("look", "return { webdriver: navigator.webdriver }"));
    inspector.json(&["open", &site.serve("/", &page), "--headless"]);
    assert_eq!(inspector.json(&["call", "look"])["output"], json!({ "webdriver": false }));
}

#[test]
#[cfg(target_os = "linux")]
fn a_profile_that_cannot_be_read_is_not_taken_for_one_without_debugging() {
    let inspector = Inspector::new();
    let config = inspector.folder().join("config");
    // Root can read any file, but nobody can read a folder as one.
    std::fs::create_dir_all(config.join("google-chrome/DevToolsActivePort")).unwrap();
    let outcome = Outcome::of(inspector.command(&["attach"]).env("XDG_CONFIG_HOME", config).spawn().unwrap());
    assert!(outcome.code == 4 && outcome.stderr.contains("Attach by the port"), "{outcome:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_snap_gets_a_profile_in_its_own_folder() {
    use std::os::unix::fs::PermissionsExt;

    let browser = std::env::var("WEBMCP_BROWSER").unwrap_or("chromium".into());
    let site = Site::new();
    for (program, script) in [("chromium-browser", "chromium-browser"), ("chromium", "snap")] {
        let inspector = Inspector::new();
        let (program, script) = (inspector.folder().join(program), inspector.folder().join(script));
        let mention = if program == script { "/snap/bin/chromium" } else { "" };
        let confined = format!(
            "#!/bin/sh\n# {mention}\n\
             case \"$*\" in *\"--user-data-dir=$HOME/snap/chromium/common/\"*) exec '{browser}' \"$@\";; esac\nexit 21"
        );
        std::fs::write(&script, confined).unwrap();
        std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
        if program != script {
            std::os::unix::fs::symlink(&script, &program).unwrap();
        }
        let mut open = inspector.command(&["open", &site.serve("/", &tool_script("snapped")), "--headless"]);
        let outcome = Outcome::of(open.env("WEBMCP_BROWSER", program).env("HOME", inspector.folder()).spawn().unwrap());
        assert_eq!((outcome.code, inspector.tool_names()), (0, vec!["snapped".to_owned()]), "{outcome:?}");
    }
}
