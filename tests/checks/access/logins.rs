use serde_json::json;

use super::server::{Reply, Request, Server};
use super::{fail, pass, run, runner, tools};
use crate::support::{Inspector, register, tool_script};
use crate::write;

const PASSWORD: &str = "correct horse";

fn answer(request: &Request) -> Reply {
    let is_signed_in = request.header("cookie").contains("session=good");
    let sign_in = |then: &str| {
        let body =
            format!("if (input.word !== '{PASSWORD}') return {{ error: 'Not ' + input.word }}; {then}; return 'ok'");
        format!("<input type=password><script>{}</script>", register("sign_in", &body))
    };
    match request.path.as_str() {
        "/orders" | "/inline" if is_signed_in => Reply::page(runner()),
        "/orders" => Reply::redirect("/login?next=/orders"),
        "/login" | "/inline" => Reply::page(sign_in("document.cookie = 'session=good'")),
        "/memory" => Reply::page(sign_in(&register("private", "").replace(';', ""))),
        "/routed" => Reply::page(
            "<script>fetch('/me').then(() => { history.replaceState(null, '', '/入口'); document.body.innerHTML = '<input type=password>' })</script><p>",
        ),
        "/away" => Reply::page(format!("<script>location = '{}'</script>", request.query)),
        "/gate" => Reply::page("<button>Continue with Acme</button>"),
        "/" => Reply::redirect("/de/home/"),
        _ => Reply::page(format!("<a href=/login>Log in</a><input type=password>{}", tool_script("search"))),
    }
}

#[test]
fn a_redirect_to_a_login_fails_and_names_the_way_out() {
    let (server, inspector) = (Server::new(answer), Inspector::new());
    let orders = server.url("/orders");
    let way_out = ["redirects to a login", "session save", "--storage-state"];
    fail(&inspector, &["lint", &orders, "--wait-for", "run", "--timeout", "1000"], 1, &way_out);
    fail(&inspector, &["doctor", &server.url("/routed")], 1, &way_out);
    fail(&inspector, &["snapshot", &server.url(&format!("/away?{}", server.other_url("/gate")))], 1, &way_out);

    write(
        &inspector,
        "auth.json",
        json!({ "cookies": [{ "name": "session", "value": "good", "url": orders, "expires": 1 }] }),
    );
    fail(
        &inspector,
        &["lint", &orders, "--storage-state", "auth.json"],
        1,
        &["auth.json has expired", "Save it again"],
    );

    assert_eq!(tools(&inspector, &[&server.url("/")]), ["search"]);
    assert_eq!(tools(&inspector, &[&server.url("/login")]), ["sign_in"]);
}

#[test]
fn set_up_calls_sign_in_before_each_page() {
    let (server, inspector) = (Server::new(answer), Inspector::new());
    let project = |word: &str| {
        let setup = json!([{ "functionName": "sign_in", "arguments": { "word": word } }]);
        write(&inspector, "webmcp.config.json", json!({ "url": server.url("/"), "setup": setup }));
    };
    project(PASSWORD);
    pass(&inspector, &server.url("/orders"), &[], &[run("return location.pathname", json!("/orders"))]);
    assert_eq!(tools(&inspector, &[&server.url("/inline")]), ["run"]);
    assert_eq!(tools(&inspector, &[&server.url("/memory")]), ["private", "sign_in"]);

    let setup = json!([{ "functionName": "sign_in", "url": "/login", "arguments": { "word": { "$env": "WORD" } } }]);
    write(&inspector, "webmcp.config.json", json!({ "url": server.url("/"), "setup": setup }));
    let refused = inspector.command(&["lint", &server.url("/")]).env("WORD", "a wrong guess").output().unwrap();
    let said = String::from_utf8(refused.stderr).unwrap();
    assert_eq!(refused.status.code(), Some(1), "{said}");
    assert!(said.contains("Set-up call 1 (sign_in)") && said.contains("Not [redacted]"), "{said}");
}
