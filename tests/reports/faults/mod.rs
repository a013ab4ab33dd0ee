mod full_disk;

use serde_json::{Value, json};
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use webmcp::api::{ClientKind, Run};

use crate::live::Shop;
use crate::support::{Inspector, Outcome, Person, eventually, wait_for};
use crate::{count, many_calls, sample_calls, stop, with_calls, write_lines};

async fn connect(inspector: &Inspector) -> SqliteConnection {
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(inspector.home().join("calls.sqlite"));
    options.connect().await.unwrap()
}

fn health(inspector: &Inspector) -> Value {
    inspector.json(&["status"])["log"].take()
}

#[tokio::test]
async fn an_unusable_log_is_explained_left_untouched_and_stops_neither_calls_nor_rules() {
    let shop = Shop::open();
    for cause in ["is read-only", "is damaged", "has format 99"] {
        let inspector = with_calls(&sample_calls());
        inspector.json(&["rule", "set", &shop.origin(), "deny", "--tool", "login"]);
        stop(&inspector);
        let path = inspector.home().join("calls.sqlite");
        match cause {
            "is read-only" => {
                let mut permissions = path.metadata().unwrap().permissions();
                permissions.set_readonly(true);
                std::fs::set_permissions(&path, permissions).unwrap();
            }
            "is damaged" => {
                let mut bytes = std::fs::read(&path).unwrap();
                bytes[4096..].fill(7);
                std::fs::write(&path, bytes).unwrap();
            }
            _ => {
                let mut connection = connect(&inspector).await;
                sqlx::query("PRAGMA user_version = 99").execute(&mut connection).await.unwrap();
                connection.close().await.unwrap();
            }
        }
        let before = std::fs::read(&path).unwrap();

        shop.attach(&inspector);
        assert_eq!(inspector.json(&["call", "echo", "{}"])["status"], "ok");
        assert_eq!(inspector.run(&["call", "login", "{}"]).code, 3);
        let log = inspector.run(&["log"]);
        assert!(log.code == 1 && log.stderr.contains(cause), "{log:?}");
        assert_eq!(health(&inspector)["unrecorded"], 2);
        assert!(inspector.run(&["stop"]).stderr.contains("2 calls"));
        stop(&inspector);
        assert!(std::fs::read(&path).unwrap() == before, "the log that {cause} was changed");
    }
}

#[tokio::test]
async fn calls_made_while_the_log_is_locked_are_counted_and_written_later() {
    let (shop, inspector) = (Shop::open(), Inspector::new());
    shop.attach(&inspector);
    let mut other = connect(&inspector).await;
    sqlx::query("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
    assert_eq!(inspector.json(&["call", "echo", "{}"])["status"], "ok");
    let health = health(&inspector);
    assert!(health["fault"].to_string().contains("is locked") && health["unrecorded"] == 1, "{health}");

    other.close().await.unwrap();
    eventually(|| count(&inspector, "status:ok"), 1);
}

#[cfg(unix)]
#[test]
fn an_import_that_runs_out_of_space_leaves_none_of_its_calls() {
    let inspector = with_calls(&sample_calls());
    write_lines(&inspector, "large.jsonl", &many_calls(3000, 2000));
    stop(&inspector);
    // The service inherits this limit on the size of files.
    let mut limited = std::process::Command::new("bash");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 5000; exec \"$0\" import large.jsonl", env!("CARGO_BIN_EXE_webmcp")]);
    limited.current_dir(inspector.folder()).env("WEBMCP_HOME", inspector.home());
    let outcome = Outcome::of(limited.stderr(std::process::Stdio::piped()).spawn().unwrap());
    assert!(outcome.code == 1 && outcome.stderr.contains("disk"), "{outcome:?}");

    stop(&inspector);
    eventually(|| count(&inspector, ""), 5);
    assert_eq!(inspector.json(&["import", "large.jsonl"])["added"], 3000);
}

#[tokio::test]
async fn killing_the_service_in_mid_burst_loses_no_call_that_was_seen() {
    let (mut shop, inspector) = (Shop::open(), Inspector::new());
    shop.tab.eval("void (async () => { for (let n = 0; ; n++) await run('echo', { n }).then(pause, pause); })()");
    let mut seen: Vec<Value> = Vec::new();
    for _ in 0..3 {
        shop.attach(&inspector);
        let newest = seen.last().map_or(0, |call| call["id"].as_u64().unwrap());
        let filter = format!("status:ok -id:0..{newest}");
        seen.extend(wait_for("a burst", || {
            Some(inspector.list(&["log", &filter, "--limit", "50"])).filter(|calls| calls.len() == 50)
        }));
        inspector.kill_service();

        let log = inspector.list(&["log", "--limit", "1000000"]);
        assert!(seen.iter().all(|call| log.contains(call)));
        assert_eq!((count(&inspector, ""), count(&inspector, "echo")), (log.len() as u64, log.len() as u64));
        assert_eq!(count(&inspector, "status:running,asking"), 0);
    }
    stop(&inspector);
    let check = sqlx::query_scalar::<_, String>("PRAGMA integrity_check");
    assert_eq!(check.fetch_one(&mut connect(&inspector).await).await.unwrap(), "ok");
}

#[tokio::test]
async fn calls_that_wait_for_a_locked_log_outlast_the_service() {
    let (shop, inspector) = (Shop::open(), Inspector::new());
    shop.attach(&inspector);
    let mut other = connect(&inspector).await;
    sqlx::query("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
    let calls = [(); 2].map(|()| inspector.json(&["call", "echo", "{}"]));
    for _ in 0..2 {
        assert_eq!(count(&inspector, ""), 0);
        let stopped = inspector.run(&["stop"]);
        assert!(stopped.code == 0 && stopped.stderr.contains("could not take 2 calls"), "{stopped:?}");
    }

    other.close().await.unwrap();
    assert_eq!(inspector.list(&["log"]), calls);
    inspector.json(&["forget", "--all"]);
    stop(&inspector);
    assert_eq!(count(&inspector, ""), 0);
}

#[test]
fn killing_the_service_reuses_no_id_and_loses_no_call_that_the_cli_printed() {
    let (shop, inspector) = (Shop::open(), Inspector::new());
    let mut agents_ids = Vec::new();
    for _ in 0..4 {
        shop.attach(&inspector);
        let pid = inspector.json(&["status"])["pid"].as_i64().unwrap();
        let printed = inspector.json(&["call", "echo", "{}"]);
        // An MCP client's reply does not wait for the commit.
        let agent = Person::of_kind(&inspector, ClientKind::Mcp);
        let run = Run { tool: "echo".into(), input: json!({}), ..Run::default() };
        let unstored = agent.send(run).unwrap().id;
        // Not through `status`, which would commit what is waiting.
        assert!(std::process::Command::new("kill").args(["-9", &pid.to_string()]).status().unwrap().success());
        std::fs::File::open(inspector.home().join("service.lock")).unwrap().lock().unwrap();

        let id = printed["id"].as_i64().unwrap();
        assert!(agents_ids.iter().all(|earlier| *earlier < id), "{id} after {agents_ids:?}");
        assert_eq!(inspector.json(&["show", &id.to_string()]), printed);
        agents_ids.push(unstored);
    }
}

#[tokio::test]
async fn a_damaged_row_is_named_and_blocks_no_other() {
    for damage in ["substr(body, 1, 40)", "CAST(x'7bff7d' AS TEXT)", "'{}'"] {
        let inspector = with_calls(&sample_calls());
        let update = format!("UPDATE calls SET body = {damage} WHERE id = 3");
        sqlx::query(sqlx::AssertSqlSafe(update)).execute(&mut connect(&inspector).await).await.unwrap();

        let export = inspector.run(&["export", "-o", "report.jsonl", "--json"]);
        assert_eq!((export.code, &export.json()["calls"], &export.json()["damaged"]), (0, &json!(4), &json!([3])));
        assert!(export.stderr.contains("Call 3 is left out"), "{export:?}");
        let listed = inspector.list(&["log"]);
        assert!(listed.len() == 5 && listed[2]["error"].to_string().contains("call 3 is damaged"), "{listed:?}");
        for command in ["show", "replay"] {
            assert!(inspector.run(&[command, "3"]).stderr.contains("`webmcp forget id:3`"));
        }

        assert_eq!(inspector.json(&["forget", "id:3"])["deleted"], 1);
        assert_eq!(inspector.json(&["export", "-o", "report.jsonl"])["damaged"], Value::Null);
    }
}

#[tokio::test]
async fn stop_fails_and_counts_the_lost_calls_if_their_file_cannot_be_created() {
    let (shop, inspector) = (Shop::open(), Inspector::new());
    shop.attach(&inspector);
    let mut other = connect(&inspector).await;
    sqlx::query("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
    std::fs::create_dir(inspector.home().join("calls.unwritten")).unwrap();
    let _calls = [(); 2].map(|()| inspector.json(&["call", "echo", "{}"]));
    let stopped = inspector.run(&["stop"]);
    assert!(stopped.code == 1 && stopped.stdout.is_empty() && stopped.stderr.contains("lost 2 calls"), "{stopped:?}");
}
