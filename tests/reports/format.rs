//! Each stored format has a database here, made by importing `calls.jsonl` . They never change.

use webmcp::home::create_private_dir;

use crate::support::Inspector;
use crate::{count, fixture, imported_calls, sample_calls, write_lines};

#[test]
fn a_log_of_format_1_is_read_whole_and_can_be_written() {
    let inspector = Inspector::new();
    create_private_dir(&inspector.home()).unwrap();
    std::fs::write(inspector.home().join("calls.sqlite"), std::fs::read(fixture("format-1.sqlite")).unwrap()).unwrap();

    assert_eq!(inspector.list(&["log"]), imported_calls());
    for (filter, expected) in [
        ("lamp", 2),
        ("-declined", 4),
        ("origin:localhost:3000 status:denied", 1),
        ("caller:assistant slower:600ms is:navigated", 1),
        ("is:broke-schema,cut", 2),
        ("since:2027-01-02T10:00:02Z until:2027-01-02T10:00:04Z", 2),
    ] {
        assert_eq!(count(&inspector, filter), expected, "{filter}");
    }

    assert_eq!(inspector.json(&["forget", "tool:pay"])["deleted"], 2);
    write_lines(&inspector, "again.jsonl", &sample_calls());
    assert_eq!(inspector.json(&["import", "again.jsonl"])["added"], 2);
    assert_eq!(count(&inspector, "id:6..7 tool:pay"), 2);
}
