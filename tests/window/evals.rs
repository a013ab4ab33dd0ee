use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use webmcp::api::Provider;

use crate::checks::Project;
use crate::desktop::Desktop;
use crate::models::choose;
use crate::support::model::{Answer, Fault, Hold, Request, ScriptedModel};
use crate::support::{Site, listens, wait_until};
use crate::window::*;

const SUMMARY: &str = "[aria-label=Summary]";
const GRID: &str = "[aria-label='Cases by runs']";
const RESULTS: &str = "[aria-label=Results]";
const PROGRESS: &str = "[aria-label=Progress]";
const RUN_VERDICT: &str = "[aria-label='Verdict of the run']";
const TRANSCRIPT: &str = "[aria-label=Transcript]";

/// Each misleads to the other.
const SWAPPED: [(&str, &str); 2] = [("water_plant", "Prunes a plant."), ("prune_plant", "Waters a plant.")];
const PLANTS: [&str; 10] = ["fern", "rose", "ivy", "fig", "palm", "mint", "vine", "aloe", "lily", "Grünlilie"];

fn case(prompt: &str, tool: &str) -> Value {
    let messages = json!([{ "role": "user", "type": "message", "content": prompt }]);
    json!({ "name": prompt, "messages": messages, "expectedCall": [{ "functionName": tool }] })
}

/// Calls the tool whose description starts with the prompt's verb. Asked with no tools, it proposes the repair.
fn gardener(request: &Request, says: &str) -> Answer {
    let verb = request.prompt().split(' ').next().unwrap();
    match request.tools.iter().find(|tool| tool.description.starts_with(verb)) {
        Some(tool) if request.results().is_empty() => Answer::call(&tool.name, json!({})),
        Some(_) => Answer::text(says),
        None => {
            let repair = |at: usize| json!({ "tool": SWAPPED[at].0, "description": SWAPPED[1 - at].1 });
            Answer::text(json!([repair(0), repair(1)]).to_string())
        }
    }
}

/// The Evals section on a tools file, with one run a case.
fn open_garden(desktop: &Desktop) -> Window {
    let tools = SWAPPED.map(|(name, description)| json!({ "name": name, "description": description }));
    std::fs::write(desktop.file("tools.json"), json!({ "tools": tools }).to_string()).unwrap();
    let window = Window::open(desktop, &[]);
    window.press("Evals");
    window.press("A tools file");
    window.press("Choose a tools file…");
    desktop.choose_file("Choose a tools file", &desktop.file("tools.json"));
    window.fill("[aria-label='Runs a case']", "1");
    window
}

/// Waits until the eval with this number has ended.
fn ended(window: &Window, number: usize, summary: &str) {
    window.sees(&format!("{RESULTS} .selected:has(b) p"), &format!("#{number} "));
    window.sees(SUMMARY, summary);
}

#[test]
fn an_eval_is_recorded_replayed_improved_and_repaired_in_each_wire_format() {
    let (desktop, site) = (Desktop::new(), Site::new());
    let verbs = [("Water", "water_plant"), ("Prune", "prune_plant")].into_iter().cycle();
    let cases = PLANTS.iter().zip(verbs).map(|(plant, (verb, tool))| case(&format!("{verb} the {plant}"), tool));
    std::fs::write(desktop.file("evals.json"), Value::from_iter(cases).to_string()).unwrap();
    let window = open_garden(&desktop);
    window.press("Open a suite…");
    desktop.choose_file("Choose a suite", &desktop.file("evals.json"));
    window.sees(GRID, "Prune the Grünlilie");
    window.sees(PROGRESS, "Choose a model");
    window.has("[data-command=run]:disabled", 1);

    let markup = format!("<img src={0}/a.png> ![b]({0}/b.png)", site.origin());
    for (round, provider) in Provider::ALL.into_iter().enumerate() {
        let says = markup.clone();
        let model = ScriptedModel::start(provider, move |request| gardener(request, &says));
        let recording = desktop.file(&format!("{provider}.json"));
        choose(&window, &model);
        window.press("Record or replay");
        window.press_item("Run and record…");
        desktop.choose_file("Save the recording", &recording);
        ended(&window, 2 * round + 1, "0 of 10 runs passed");
        window.sees(SUMMARY, "10 wrong tool");

        let asked = model.requests().len();
        window.press("Record or replay");
        window.press_item("Replay a recording…");
        desktop.choose_file("Choose a recording", &recording);
        ended(&window, 2 * round + 2, "0 of 10 runs passed");
        window.press("Water the fern");
        window.sees(RUN_VERDICT, "wrong tool");
        window.sees(RUN_VERDICT, "EXPECTED water_plant");
        window.sees(TRANSCRIPT, "prune_plant");
        window.sees(TRANSCRIPT, &markup);
        window.has("main :is(img, a)", 0);
        window.press("Back to the grid");

        window.press("Improve");
        window.sees("main", "at most 170 requests");
        assert_eq!(model.requests().len(), asked, "neither a replay nor a plan asks the model");
        window.press(if round == 0 { "Start improving" } else { "Improve again" });
        wait_until("the proposal", || model.requests().iter().any(|it| it.tools.is_empty()));
        window.sees("main", "The proposal is better");
        window.sees("main .diff .new", "Waters a plant.");
    }

    let model = ScriptedModel::start(Provider::OpenAi, |request| gardener(request, "Done"));
    choose(&window, &model);
    window.press("Confusion");
    window.press("Expected water_plant, called prune_plant: 5 runs");
    window.has(&format!("{GRID} li"), 5);
    window.press("Tools");
    window.sees("main", "That is an estimate");
    window.press("Edit water_plant");
    window.fill("dialog [name=name]", "give_water");
    window.fill("dialog [name=description]", "Waters it.");
    window.pick("dialog select", "prune_plant");
    window.fill("dialog [name=description]", "Prunes it.");
    window.press("Keep the edits");
    window.sees(PROGRESS, "The edits have changed since #8");
    window.press("Run the eval");
    ended(&window, 9, "10 of 10 runs passed");
    assert!(model.requests()[0].tool_names().contains(&"give_water"));
    window.sees(SUMMARY, "Against #8 better");
    window.press("Run the eval");
    ended(&window, 10, "Against #9 noise");
    window.press("Compare");
    window.pick("[aria-label='Eval to compare with']", "#1 openai:scripted");
    window.sees("[aria-label=Comparison] tbody > :first-child", "All cases 0%");
    window.sees("[aria-label=Comparison] tbody > :first-child", "better");

    window.press("Record or replay");
    window.press_item("Replay a recording…");
    desktop.choose_file("Choose a recording", &desktop.file("openai.json"));
    window.sees("main .notice", "_plant");
}

#[test]
fn cases_are_drafted_into_a_new_suite_and_a_fault_or_a_stop_keeps_the_finished_runs() {
    let (hold, has_key) = (Hold::new(), Arc::new(AtomicBool::new(true)));
    let (held, is_let_in) = (hold.clone(), has_key.clone());
    let model = ScriptedModel::start(Provider::Anthropic, move |request| match request.prompt() {
        prompt if request.tools.is_empty() && prompt.contains("need water_plant") => {
            let plant = PLANTS[request.number];
            Answer::text(json!([{ "request": format!("Prune the {plant}"), "tool": "water_plant" }]).to_string())
        }
        _ if request.tools.is_empty() => Answer::text(json!([{ "request": "Thank you", "tool": null }]).to_string()),
        "Thank you" if is_let_in.load(Ordering::SeqCst) => Answer::text("Gladly").held(&held),
        "Thank you" => Answer::fault(Fault::WrongKey),
        _ => gardener(request, "Done"),
    });
    let desktop = Desktop::new();
    let window = open_garden(&desktop);
    window.fill("[aria-label='At once']", "1");
    window.press("Draft cases…");
    window.press("New suite…");
    desktop.choose_file("Save a new suite", &desktop.file("drafts.json"));
    window.sees("dialog", "at most 5 requests");
    choose(&window, &model);
    assert_eq!(model.requests().len(), 0);
    window.press("Draft them");
    window.sees("dialog", "Added 3 cases");
    window.press("Done");
    window.sees(GRID, "Thank you");

    window.press("Run the eval");
    window.sees(PROGRESS, "2 of 3 runs");
    window.click(&format!("{GRID} [aria-label='Run 1: passed']"));
    window.sees(TRANSCRIPT, "Done");
    window.press("Back to the grid");
    window.press("Stop");
    ended(&window, 1, "2 of 2 runs passed");
    hold.release();

    has_key.store(false, Ordering::SeqCst);
    window.press("Run the eval");
    ended(&window, 2, "2 of 2 runs passed");
    window.sees(SUMMARY, "1 provider's error (not scored)");
    window.sees(&format!("{SUMMARY} [role=alert]"), "key");

    window.press("Save or remove #2");
    window.press_item("Save the report…");
    desktop.choose_file("Save the report", &desktop.file("report.json"));
    wait_until("the report", || desktop.file("report.json").exists());
    window.press("Open a saved report");
    desktop.choose_file("Choose the report", &desktop.file("report.json"));
    ended(&window, 3, "2 of 2 runs passed");
    window.press("Thank you");
    window.sees(RUN_VERDICT, "is in no rate");
}

#[test]
fn a_projects_model_is_asked_only_once_the_user_has_agreed() {
    let model = ScriptedModel::start(Provider::Ollama, |request| match request.results().is_empty() {
        true => Answer::call("greet", json!({ "name": "Ann" })),
        false => Answer::text("Greeted"),
    });
    let mut project = Project::new(json!([case("Greet Ann", "greet")]));
    project.desktop.variables.push(("OLLAMA_HOST", model.base_url()));
    let mut config: Value = serde_json::from_str(&project.read("webmcp.config.json")).unwrap();
    (config["model"], config["evals"], config["routes"]) =
        ("ollama:scripted".into(), json!({ "runs": 1 }), json!(["/"]));
    project.write("webmcp.config.json", config);
    let window = project.open();

    // Listing the tools takes the project's commands, and not its model.
    window.click("header [data-value=evals]");
    window.sees(PROGRESS, "Choose a model");
    window.press("Tools");
    window.press("List the tools");
    window.sees("dialog", "echo first");
    window.sees_no("dialog", "ollama");
    window.press("Agree and run");
    window.sees("[aria-label='Tools and their tokens']", "greet ≈");
    assert!(!listens(project.port));

    window.press("Tests");
    window.press("Run all");
    window.sees("dialog", &format!("ollama:scripted {}", model.base_url()));
    let (path, folder) = (project.desktop.file("shop/webmcp.config.json"), project.desktop.file("shop"));
    let server = format!("echo first >> commands.log; node server.mjs {}", project.port);
    let agreed = json!({ "folder": folder, "server": server, "browserArgs": ["--lang=de"] });
    let job = json!({ "source": { "kind": "project", "path": path }, "url": "", "agreed": agreed, "evalId": 9 });
    let call = format!("__TAURI_INTERNALS__.invoke('run_tests', {{ job: {job}, events: '__CHANNEL__:1' }})");
    let refusal = window.eval(&format!("return {call}.catch((error) => error.message)"));
    assert!(refusal.as_str().is_some_and(|it| it.contains("names a model that you have not agreed")), "{refusal}");
    assert_eq!(model.requests().len(), 0);

    window.press("Agree and run");
    window.sees("[aria-label=Verdict]", "Check passed");
    window.click("main [data-value=Evals]");
    window.sees(SUMMARY, "1 of 1 run passed");
    window.press("Greet Ann");
    window.sees(TRANSCRIPT, "Greeted");

    window.press("Back to the grid");
    choose(&window, &model);
    window.fill("[aria-label='Runs a case']", "2");
    window.press("Run the eval");
    ended(&window, 2, "2 of 2 runs passed");
    assert!(model.requests().last().unwrap().results()[0].contains("Ann"), "the page's tool has run");
    assert!(!listens(project.port));
}
