use serde_json::json;

use crate::support::*;

fn nest(stage: &Stage) -> Tab {
    let (site, other) = (&stage.site, stage.site.other_origin());
    site.serve("/same", &tool_script("same"));
    site.serve("/nested", &tool_script("nested"));
    site.serve("/sandboxed", &tool_script("sandboxed"));
    site.serve("/popup", &(tool_script("popup") + "<script>opener.postMessage(0, '*')</script>"));
    site.serve(
        "/cross",
        &format!("{}<iframe allow=tools src={}/nested></iframe>", tool_script("cross"), site.origin()),
    );
    let frames = format!(
        "<iframe src=/same></iframe><iframe allow=tools src={other}/cross></iframe>
         <iframe srcdoc='{}<form toolname=inline_form tooldescription=d></form>'></iframe>
         <iframe sandbox=allow-scripts allow=tools src=/sandboxed></iframe>",
        tool_script("inline").replace('\'', "&#39;"),
    );
    let mut tab = stage.open("/", &(tool_script("top") + &frames));
    // Of the other site, as Chromium itself now and then cuts a same-origin popup off from WebMCP.
    tab.eval(&format!("new Promise((loaded) => {{ onmessage = () => loaded(); popup = open('{other}/popup') }})"));
    tab
}

const NESTED: [&str; 8] = ["cross", "inline", "inline_form", "nested", "popup", "same", "sandboxed", "top"];

fn assert_each_runs_under_its_origin(stage: &Stage) {
    let (origin, other) = (stage.site.origin(), stage.site.other_origin());
    for name in NESTED.into_iter().filter(|name| *name != "inline_form") {
        let expected = if name == "cross" || name == "popup" {
            &other
        } else if name == "sandboxed" {
            "null"
        } else {
            &origin
        };
        let call = stage.call(name, json!({}), &[]);
        assert_eq!((&call["output"], &call["origin"]), (&json!(name), &json!(expected)), "{call}");
    }
    assert_eq!(stage.tool("inline_form")["kind"], "form");
}

#[test]
fn frames_that_load_after_attaching_are_listed_under_their_origins() {
    let stage = Stage::attached();
    let mut tab = nest(&stage);
    stage.expect_tools(&NESTED);
    assert_each_runs_under_its_origin(&stage);
    assert!(stage.inspector.list(&["tools"]).iter().all(|tool| tool["ungated"].is_null()));

    tab.eval("popup.close(); document.querySelectorAll('iframe').forEach((frame) => frame.remove())");
    stage.expect_tools(&["top"]);
}

#[test]
fn frames_that_loaded_before_attaching_are_listed_as_soon_as_attach_returns() {
    let stage = Stage::unattached(Chromium::start());
    let _tab = nest(&stage);
    stage.attach();
    assert_eq!(stage.inspector.tool_names(), NESTED);
    assert_each_runs_under_its_origin(&stage);
    assert_eq!(stage.tool("same")["ungated"]["reloadHelps"], true);
}

#[test]
fn a_blank_frame_that_was_given_a_tool_before_attaching_is_listed() {
    let stage = Stage::unattached(Chromium::start());
    let _tab =
        stage.open("/", &format!("<iframe></iframe><script>frames[0].{}</script>", register("blank", "return 1")));
    stage.attach();
    assert_eq!(stage.inspector.tool_names(), ["blank"]);
    assert_eq!(stage.tool("blank")["origin"], stage.site.origin());
}

#[test]
fn history_leaves_neither_stale_nor_missing_tools() {
    let stage = Stage::attached();
    stage.site.serve("/next", &tool_script("next"));
    stage.site.serve_with("/moved", 302, &[("Location", &format!("{}/next", stage.site.other_origin()))], "");
    let mut tab = nest(&stage);
    tab.eval("popup.close(); popup = null");
    let all: Vec<_> = NESTED.into_iter().filter(|name| *name != "popup").collect();
    stage.expect_tools(&all);

    tab.eval("history.pushState(0, '', '/route'); location.hash = 'part'");
    eventually(|| stage.tool("top")["url"].clone(), format!("{}/route#part", stage.site.origin()));
    assert_eq!(stage.inspector.tool_names(), all);

    tab.eval("window.cached = true; location = '/moved'");
    stage.expect_tools(&["next"]);
    assert_eq!(stage.tool("next")["origin"], stage.site.other_origin());
    tab.eval("history.back()");
    tab.wait("window.cached === true");
    stage.expect_tools(&all);
    assert_eq!(stage.call("same", json!({}), &[])["output"], "same");

    stage.site.serve("/route", &tool_script("reloaded"));
    tab.send("Page.reload", json!({}));
    stage.expect_tools(&["reloaded"]);
    tab.close();
    stage.expect_tools(&[]);
}

#[test]
fn a_prerendered_page_shows_its_tools_only_once_it_is_shown() {
    let stage = Stage::unattached(Chromium::start());
    stage.site.serve(
        "/next",
        &(tool_script("next") + "<script>localStorage.prerendering ??= document.prerendering</script>"),
    );
    let page = format!(
        "<script>setInterval(() => document.title = localStorage.prerendering, 20); {}</script>
         <script type=speculationrules>{{\"prerender\": [{{\"urls\": [\"/next\"]}}]}}</script>",
        register("go", "setTimeout(() => location = '/next'); return 1"),
    );
    // No session is attached to the page yet, as that would turn prerendering off.
    let mut cdp = stage.chromium.cdp();
    let target = cdp.send(None, "Target.createTarget", json!({ "url": stage.site.serve("/", &page) }));
    eventually(|| cdp.send(None, "Target.getTargetInfo", target.clone())["targetInfo"]["title"].take(), "true");
    stage.attach();
    assert_eq!(stage.inspector.tool_names(), ["go"]);
    stage.call("go", json!({}), &[]);
    stage.expect_tools(&["next"]);
    assert_eq!(stage.call("next", json!({}), &[])["output"], "next");
}

#[test]
fn a_crash_loses_the_tools_and_the_calls_until_a_reload() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", &format!("<script>{}</script>", register("hang", "await new Promise(() => {})")));
    stage.expect_tools(&["hang"]);
    let call = stage.inspector.spawn(&["call", "hang", "--json"]);
    eventually(|| stage.log(), ["hang user running"]);
    tab.cdp.post(Some(&tab.session), "Page.crash", json!({}));
    assert_eq!(Outcome::of(call).json()["status"], "lost");
    stage.expect_tools(&[]);
    assert!(stage.inspector.list(&["pages"]).iter().any(|page| page["state"] == "crashed"));
    tab.send("Page.reload", json!({}));
    stage.expect_tools(&["hang"]);
}

#[test]
fn a_call_runs_in_the_chosen_page_or_not_at_all() {
    let stage = Stage::attached();
    let page = format!("<script>{}</script>", register("count", "return window.runs = (window.runs ?? 0) + 1"));
    let (mut first, mut second) = (stage.open("/", &page), stage.open("/", &page));
    stage.expect_tools(&["count", "count"]);
    let ambiguous = stage.inspector.run(&["call", "count"]);
    assert!(
        ambiguous.code == 2 && ambiguous.stderr.contains(&first.id[..8]) && ambiguous.stderr.contains(&second.id[..8]),
        "{ambiguous:?}"
    );
    stage.call("count", json!({}), &["--page", &second.id]);
    assert_eq!((first.eval("window.runs"), second.eval("window.runs")), (json!(null), json!(1)));

    // The next document has a tool of the same name, and is on its way when the call is made.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    second.eval(&format!("location = 'http://{}/'", server.local_addr().unwrap()));
    let mut requests = server.incoming().map(Result::unwrap);
    let mut request = requests.next().unwrap();
    let call = stage.inspector.spawn(&["call", "count", "--page", &second.id, "--json"]);
    eventually(|| stage.log().len(), 2);
    let response =
        format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n{page}", page.len());
    std::io::Write::write_all(&mut request, response.as_bytes()).unwrap();
    assert_eq!(Outcome::of(call).json()["status"], "lost");
    second.wait("location.hostname === '127.0.0.1' && document.readyState === 'complete'");
    assert_eq!(second.eval("window.runs"), json!(null));
}

#[test]
fn a_tool_shows_what_cdp_leaves_out_and_its_history() {
    let stage = Stage::attached();
    let mut tab = stage.open(
        "/",
        "<script>
        async function offer(description) {
          window.controller?.abort();
          controller = new AbortController();
          const tool = { name: 't', title: 'Title', description, outputSchema: { type: 'string' }, execute() {} };
          tool.annotations = { readOnlyHint: true, readonlyhint: true };
          return document.modelContext.registerTool(tool, { signal: controller.signal, exposedTo: ['https://partner.test'] });
        }
        offer('one')</script><form toolname=f tooltitle='Form title' tooldescription=d></form>",
    );
    eventually(|| stage.tool("f")["title"].clone(), "Form title");
    let tool = stage.tool("t");
    assert_eq!((&tool["title"], &tool["exposedTo"]), (&json!("Title"), &json!(["https://partner.test"])));
    assert_eq!(tool["annotations"], json!({"readOnlyHint": true, "readonlyhint": true}));
    assert_eq!((&tool["source"][0]["function"], &tool["source"][0]["line"]), (&json!("offer"), &json!(7)));
    assert_eq!((&tool["outputSchema"], &tool["changedAt"]), (&json!({"type": "string"}), &json!(null)));

    tab.eval("offer('two').then(() => controller.abort())");
    stage.expect_tools(&["f"]);
    let page = stage.inspector.list(&["pages"]).into_iter().find(|page| page["id"] == tab.id).unwrap();
    let history = page["frames"][0]["history"].as_array().unwrap().iter().filter(|change| change["tool"] == "t");
    assert_eq!(history.map(|change| &change["change"]).collect::<Vec<_>>(), ["came", "changed", "went"]);
}
