use serde_json::Value;

use crate::support::*;

/// Uses the whole API, well and badly, and writes down all that it can tell.
const DIARY: &str = r#"async () => {
  const seen = [];
  const note = (...things) => seen.push(things.map((thing) => thing instanceof Error ? `${thing.name}: ${thing.message}` : String(thing)).join(' '));
  const attempt = async (label, act) => { try { note(label, await act()) } catch (error) { note(label, 'threw', error) } };
  const context = document.modelContext;
  const changed = () => new Promise((resolve) => context.addEventListener('toolchange', resolve, { once: true }));
  for (const type of ['toolactivated', 'toolcancel']) context.addEventListener(type, (event) => note(type, event.toolName));
  for (const type of ['input', 'change', 'submit']) addEventListener(type, (event) => note(type, event.isTrusted, event.agentInvoked));
  const unhandled = new Promise((resolve) => onunhandledrejection = (event) => resolve(event.reason));
  note(Object.keys(window).filter((key) => /webmcp/i.test(key)), 'modelContext' in navigator, context.registerTool.name, context.registerTool.length);

  const spy = (tool) => new Proxy(tool, { get: (target, key) => (note('read', key), target[key]) });
  const execute = function (input, options) {
    note('execute', this === undefined, JSON.stringify(input), options?.signal?.aborted);
    queueMicrotask(() => note('tick'));
    if (input.fail) throw new TypeError('no');
    return input.hang ? new Promise(() => window.started()) : { got: input };
  };
  const controller = new AbortController();
  await attempt('register', () => context.registerTool(spy({ name: 'a', title: 'A', description: 'd', inputSchema: { type: 'object' }, execute }), controller));
  await attempt('frozen', () => context.registerTool(Object.freeze({ name: 'b', description: 'd', execute })));
  await attempt('class', () => context.registerTool(new (class { #name = 'c'; get name() { return this.#name } description = 'd'; execute() {} })()));
  for (const bad of [undefined, null, 5, {}, { name: 'a', description: 'd', execute }, { name: '!', description: 'd', execute }, { name: 'd', description: 'd', execute: 1 }]) {
    await attempt('bad', () => context.registerTool(bad));
  }
  await attempt('no arguments', () => context.registerTool());
  await attempt('wrong this', () => context.registerTool.call({}, {}));
  await attempt('unhandled', () => (context.registerTool({ name: '', description: 'd', execute }), unhandled));

  const tools = await context.getTools();
  note(tools.map((tool) => JSON.stringify({ ...tool, window: tool.window === window })));
  const run = (name, input, options) => context.executeTool(tools.find((tool) => tool.name === name), window.encode?.(input) ?? input, options);
  await attempt('ok', () => run('a', { n: 1 }));
  await attempt('fail', () => run('b', { fail: true }));
  await attempt('form', () => run('form', { q: 'v' }));
  const caller = new AbortController();
  window.started = () => setTimeout(() => caller.abort());
  await attempt('cancel', () => run('a', { hang: true }, caller));
  const gone = changed();
  controller.abort();
  await gone;
  note((await context.getTools()).map((tool) => tool.name));

  debugger;
  const worker = new Worker(URL.createObjectURL(new Blob(['postMessage("worker ran")'])));
  note(await new Promise((resolve) => worker.onmessage = (event) => resolve(event.data)));
  const shared = new SharedWorker(URL.createObjectURL(new Blob(['onconnect = (event) => event.ports[0].postMessage("shared ran")'])));
  note(await new Promise((resolve) => shared.port.onmessage = (event) => resolve(event.data)));
  const registration = await navigator.serviceWorker.register('/worker.js');
  note((await navigator.serviceWorker.ready) === registration, await registration.unregister());
  return seen;
}"#;

const FORM: &str = "<form toolname=form tooldescription=d toolautosubmit
    onsubmit='event.preventDefault(); event.respondWith(Promise.resolve(q.value))'><input name=q></form>";

fn assert_same_with_and_without(stage: &Stage, page: &str) {
    stage.site.serve("/worker.js", "");
    let diary = || -> Value {
        let mut tab = stage.open("/", page);
        let diary = tab.eval(&format!("({DIARY})()"));
        tab.close();
        diary
    };
    let alone = diary();
    assert!(alone.as_array().unwrap().contains(&r#"ok {"got":{"n":1}}"#.into()), "{alone:#}");
    stage.attach();
    assert_eq!(diary(), alone);
    assert!(stage.log().contains(&"a other ok".into()));
    stage.rule(&stage.site.origin(), "allow");
    stage.rule("https://elsewhere.test", "deny");
    assert_eq!(diary(), alone);
}

#[test]
fn a_page_sees_the_same_api_with_and_without_the_inspector() {
    let stage = Stage::unattached(Chromium::start());
    let encoding = if stage.chromium.is_150() { "<script>encode = JSON.stringify</script>" } else { "" };
    assert_same_with_and_without(&stage, &(FORM.to_owned() + encoding));
}

#[test]
fn a_polyfilled_page_sees_the_same_api_too() {
    let install = "<script src=/polyfill.js></script><script>window.WebMCPPolyfill?.initializeWebMCPPolyfill(); encode = JSON.stringify</script>";
    assert_same_with_and_without(&Stage::unattached(Chromium::start_with(&[])), &(FORM.to_owned() + install));
}

#[test]
fn a_blank_document_that_is_being_replaced_does_not_get_its_renderer_killed() {
    let stage = Stage::attached();
    stage.site.serve("/popup", "<script>document.modelContext.getTools(); opener.loaded()</script>");
    let mut tab = stage.open("/", "");
    for _ in 0..40 {
        assert_eq!(
            tab.eval(
                "new Promise((resolve) => { loaded = resolve; popup = open('/popup') }).then(() => (popup.close(), 1))"
            ),
            1
        );
    }
}

#[test]
fn attaching_while_a_frame_is_on_its_way_does_not_crash_its_page() {
    let stage = Stage::unattached(Chromium::start());
    stage.site.serve_slowly("/frame", std::time::Duration::from_secs(2), &tool_script("framed"));
    let mut tab = stage.open("/", "<body>");
    tab.eval("document.body.innerHTML = '<iframe src=/frame></iframe>'; void frames[0].document.title");
    stage.attach();
    stage.expect_tools(&["framed"]);
    assert_eq!(stage.call("framed", serde_json::json!({}), &[])["output"], "framed");
}
