use serde_json::{Value, json};
use webmcp::api::Provider;

use crate::house::{House, ROOMS, TRUE, assert_has, by_description, tools};
use crate::support::Site;
use crate::support::model::{Answer, Fault, Request, ScriptedModel};

const GENERATE: &str = "generate --tools tools.json --count 2 -o";

/// Drafts one case for each request, about a room of its own.
fn drafting(request: &Request) -> Answer {
    let room = ROOMS[ROOMS.len() - 1 - request.number % ROOMS.len()];
    let draft =
        |verb, tool| json!({ "request": format!("{verb} the {room}"), "tool": tool, "arguments": { "room": room } });
    let draft = match request.prompt() {
        _ if !request.tools.is_empty() => return by_description(request),
        prompt if prompt.contains("need set_lamp") => draft("Light", "set_lamp"),
        prompt if prompt.contains("need set_radiator") => draft("Heat", "set_radiator"),
        _ => json!({ "request": "Vielen Dank, schöne Grüße!", "tool": null }),
    };
    Answer::text(format!("Sure!\n```json\n[{draft},]\n```"))
}

fn cases(house: &House, name: &str) -> Vec<Value> {
    serde_json::from_str(&house.read(name).unwrap()).unwrap()
}

#[test]
fn drafts_from_a_page_are_marked_and_run_with_and_without_a_model() {
    let site = Site::new();
    let register = "document.modelContext.registerTool({...tool, execute: () => 'ok'})";
    let url = site.serve("/", &format!("<script>for (const tool of {}) {register}</script>", tools(TRUE)));
    let (house, model) = (House::new(TRUE, 0), ScriptedModel::start(Provider::Anthropic, drafting));
    let outcome = house.run(&format!("generate --url {url} -o new.json"), &model.args());
    assert_has(&outcome.stdout, "Added 5 cases to new.json (direct: 2, near misses: 2, no tool: 1)");
    assert_has(&outcome.stderr, "at most 5 requests");
    assert_eq!((outcome.code, model.requests().len()), (0, 5));

    let cases = cases(&house, "new.json");
    assert!(cases.iter().all(|case| case["comment"] == "Written by a model, anthropic:scripted"));
    assert_eq!(cases[1]["tags"], json!(["model-written", "near-miss"]));
    assert_eq!(cases[4]["expectedCall"], json!([]));
    assert_eq!(house.run("eval new.json --tools tools.json --runs 1", &model.args()).code, 0);
    assert_has(&house.run(&format!("test new.json --url {url}"), &[]).stdout, "4 passed, 0 failed, 1 skipped");
}

#[test]
fn each_of_a_projects_routes_gets_cases_that_start_there() {
    let (site, tools) = (Site::new(), tools(TRUE));
    for (path, tool) in [("/", &tools[0]), ("/heating", &tools[1])] {
        site.serve(
            path,
            &format!("<script>document.modelContext.registerTool({{...{tool}, execute: () => 1}})</script>"),
        );
    }
    let (house, model) = (House::new(TRUE, 0), ScriptedModel::start(Provider::OpenAi, drafting));
    house.write("webmcp.config.json", &json!({ "url": site.origin(), "routes": ["/", "/heating"] }));
    assert_eq!(house.run("generate -o new.json", &model.args()).code, 0);
    let case = &cases(&house, "new.json")[2];
    assert_eq!([&case["url"], &case["expectedCall"][0]["functionName"]], ["/heating", "set_radiator"]);
}

#[test]
fn a_suite_keeps_its_text_and_is_told_what_was_dropped() {
    let model = ScriptedModel::start(Provider::Ollama, |request| {
        let drafts = json!([
            { "request": "light the ATTIC!", "arguments": { "room": "attic" } },
            { "request": "Light my home", "arguments": { "room": { "$env": "HOME" } } },
            { "request": "Light it", "arguments": { "room": 1 } },
            { "request": "Open the porch", "tool": "open_door" },
            { "request": "Light the loft", "arguments": { "room": "loft" }, "url": "https://example.test/" },
        ]);
        Answer::text(if request.number == 0 { drafts.to_string() } else { "I cannot.\u{1b}[2J".into() })
    });
    let house = House::new(TRUE, 2);
    let old = house.read("evals.json").unwrap();
    let outcome = house.run(&format!("{GENERATE} evals.json --tool set_lamp"), &model.args());
    for reason in ["duplicate", "directive", "do not fit the schema", "no tool open_door", "the answer holds no case"] {
        assert_has(&outcome.stdout, reason);
    }
    let new = house.read("evals.json").unwrap();
    assert!(
        new.starts_with(old.trim_end_matches(['\n', ']'])) && !new.contains("$env") && !new.contains("example.test")
    );
    assert_eq!((outcome.code, cases(&house, "evals.json").len()), (0, 3));
    assert!(!outcome.stdout.contains('\u{1b}'));
    assert_has(model.requests()[0].prompt(), "- Light the attic");
}

#[test]
fn a_providers_error_loses_no_draft() {
    let model = ScriptedModel::start(Provider::Gemini, |request| match request.number {
        1 => Answer::fault(Fault::Context),
        3 => Answer::fault(Fault::WrongKey),
        _ => drafting(request),
    });
    let house = House::new(TRUE, 0);
    let outcome = house.run(&format!("{GENERATE} new.json --json"), &model.args());
    assert_has(outcome.json()["dropped"][0].as_str().unwrap(), "Near misses for set_lamp: ");
    assert_has(&outcome.stderr, outcome.json()["error"].as_str().unwrap());
    assert_eq!((outcome.code, model.requests().len(), cases(&house, "new.json").len()), (1, 4, 2));
}

#[test]
fn bad_input_is_refused_before_any_request() {
    let (house, model) = (House::new(TRUE, 0), ScriptedModel::start(Provider::OpenAi, drafting));
    let tools = house.read("tools.json");
    for (rest, code, said) in [
        ("tools.json", 2, "tools.json is not a suite"),
        ("gone/new.json", 2, "its folder does not exist"),
        ("new.json --tool set_lam", 4, "Did you mean set_lamp?"),
        ("new.json --dry-run", 0, "at most 5 requests"),
    ] {
        let outcome = house.run(&format!("{GENERATE} {rest}"), &model.args());
        assert_has(&(outcome.stdout + &outcome.stderr), said);
        assert_eq!(outcome.code, code, "{rest}");
    }
    assert_eq!((model.requests().len(), house.read("tools.json"), house.read("new.json")), (0, tools, None));
}
