//! Shares its name with the tests in `tests/window`, so that cargo builds the binary which they drive.

use std::process::Command;

#[test]
fn an_unknown_option_is_refused_with_the_usage() {
    let output = Command::new(env!("CARGO_BIN_EXE_webmcp-inspector")).arg("--nonsense").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("Usage: webmcp-inspector"));
}
