//! On a real file system that is full. `scripts/test` runs these in a mount namespace of their own.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::Command;

use crate::live::Shop;
use crate::support::{Inspector, eventually};
use crate::{count, fixture, many_calls, stop, write_lines};

/// An inspector whose data folder is a file system of 64 MiB.
struct SmallDisk(Inspector);

impl SmallDisk {
    fn empty() -> Self {
        let disk = Self(Inspector::new());
        std::fs::create_dir(disk.0.home()).unwrap();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs"]).arg(disk.0.home());
        assert!(mount.status().unwrap().success());
        disk
    }

    /// With 3,000 calls in its log.
    fn new() -> Self {
        let disk = Self::empty();
        write_lines(&disk.0, "calls.jsonl", &many_calls(3000, 6000));
        disk.0.json(&["import", "calls.jsonl"]);
        disk
    }

    fn fill(&self) {
        let mut filler = File::options().create(true).append(true).open(self.0.home().join("filler")).unwrap();
        std::io::copy(&mut std::io::repeat(1), &mut filler).unwrap_err();
    }

    fn free_bytes(&self) -> u64 {
        fs4::available_space(self.0.home()).unwrap()
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        self.0.run(&["stop"]);
        let _ = Command::new("umount").arg("--lazy").arg(self.0.home()).status();
    }
}

#[test]
#[ignore = "mounts a file system, which takes root"]
fn the_log_opens_and_forget_frees_space() {
    let disk = SmallDisk::new();
    let inspector = &disk.0;
    stop(inspector);
    disk.fill();
    assert_eq!(inspector.json(&["export", "-o", "all.jsonl"])["calls"], 3000);

    assert_eq!(inspector.json(&["forget", "id:1"])["deleted"], 1);
    disk.fill();
    assert_eq!(inspector.json(&["forget", "id:1..2900"])["deleted"], 2899);
    assert!(disk.free_bytes() > 15 << 20, "{}", disk.free_bytes());
    assert_eq!(count(inspector, "echo"), 100);
}

#[test]
#[ignore = "mounts a file system, which takes root"]
fn forget_needs_no_room_for_a_second_search_index() {
    let disk = SmallDisk::new();
    let inspector = &disk.0;
    inspector.json(&["forget", "--all"]);
    let mut calls = many_calls(12_000, 0);
    for (index, call) in (0u64..).zip(&mut calls) {
        let word = |n: u64| format!("{:x} ", (index * 100 + n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32);
        call["output"] = (0..100).map(word).collect::<String>().into();
    }
    write_lines(inspector, "words.jsonl", &calls);
    inspector.json(&["import", "words.jsonl"]);
    let first = inspector.list(&["log", "--limit", "1"])[0]["id"].as_u64().unwrap() - 11_999;
    stop(inspector);
    for (filter, deleted) in [(format!("id:{first}..{}", first + 1999), 2000), ("*".into(), 10_000)] {
        disk.fill();
        assert_eq!(inspector.json(&["forget", &filter])["deleted"], deleted);
    }
}

#[test]
#[ignore = "mounts a file system, which takes root"]
fn waiting_calls_outlast_a_stop_and_are_written_after_a_forget() {
    let (mut shop, disk) = (Shop::open(), SmallDisk::new());
    let inspector = &disk.0;
    stop(inspector);
    shop.attach(inspector);
    disk.fill();
    shop.tab.eval("(async () => { for (let n = 0; n < 500; n++) await run('echo', { n }) })()");
    eventually(|| inspector.json(&["status"])["log"]["waiting"].clone(), 500);
    let stopped = inspector.run(&["stop"]);
    assert!(stopped.code == 0 && stopped.stderr.contains("could not take 500 calls"), "{stopped:?}");

    disk.fill();
    assert_eq!(inspector.json(&["forget", "is:imported"])["deleted"], 3000);
    eventually(|| count(inspector, "caller:other -is:imported"), 500);
}

#[test]
#[ignore = "mounts a file system, which takes root"]
fn stop_fails_if_it_loses_calls() {
    let (mut shop, disk) = (Shop::open(), SmallDisk::new());
    let inspector = &disk.0;
    stop(inspector);
    shop.attach(inspector);
    disk.fill();
    shop.tab.eval("(async () => { for (let n = 0; n < 10; n++) await run('echo', { text: 'x '.repeat(5e5) }) })()");
    eventually(|| inspector.json(&["status"])["log"]["waiting"].clone(), 10);
    let stopped = inspector.run(&["stop"]);
    assert!(stopped.code == 1 && stopped.stderr.contains("lost 2 calls"), "{stopped:?}");
    std::fs::remove_file(inspector.home().join("filler")).unwrap();
    eventually(|| count(inspector, "-is:imported"), 8);
}

#[test]
#[ignore = "mounts a file system, which takes root"]
fn a_log_with_no_room_for_its_upgrade_names_a_way_out_that_works() {
    let disk = SmallDisk::empty();
    let (inspector, log) = (&disk.0, disk.0.home().join("calls.sqlite"));
    std::fs::write(log, std::fs::read(fixture("format-1.sqlite")).unwrap()).unwrap();
    disk.fill();
    let refused = inspector.run(&["log"]);
    let advice = "the disk is full. Free a few megabytes, then run `webmcp stop`";
    assert!(refused.code == 1 && refused.stderr.contains(advice) && !refused.stderr.contains("forget"), "{refused:?}");

    let filler = File::options().write(true).open(inspector.home().join("filler")).unwrap();
    filler.set_len(filler.metadata().unwrap().len() - (2 << 20)).unwrap();
    inspector.json(&["stop"]);
    assert_eq!(inspector.list(&["log"]), crate::imported_calls());
}
