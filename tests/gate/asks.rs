use serde_json::json;
use webmcp::api::{Answer, AnswerAsk, ClientKind, DenyAll, ErrorCode, Policy, Remember, SetRule};

use crate::pages::*;
use crate::support::*;

#[test]
fn an_ask_is_a_breakpoint() {
    let (stage, mut tab) = ruled("ask");
    let person = Person::at(&stage.inspector);
    let mut answered = |answer: Answer| {
        let invocation = tab.invoke("act", input());
        person.answer(answer.clone());
        let response = tab.response(&invocation);
        let agent = stage.inspector.spawn(&["call", "act", &input().to_string(), "--as-agent", "a", "--json"]);
        person.answer(answer);
        (response, Outcome::of(agent).json(), runs(&mut tab))
    };

    let edited = json!({"q": "edited"});
    let (other, agent, runs) = answered(Answer::Allow { remember: None, input: Some(edited.clone()) });
    assert_eq!([&other["output"], &agent["output"], &agent["input"]], [&edited; 3]);
    assert_eq!((&agent["decision"]["originalInput"], runs), (&input(), json!(2)));

    let (other, agent, _) = answered(Answer::Result { output: json!([1]) });
    assert_eq!([&other["output"], &agent["output"]], [&json!([1]); 2]);
    let (other, agent, runs) = answered(Answer::Error { message: "Out of stock".into() });
    assert!(other["exception"]["description"].as_str().unwrap().contains("Out of stock"));
    assert_eq!(
        (&agent["status"], &agent["decision"]["verdict"], runs),
        (&json!("error"), &json!("answeredByUser"), json!(2))
    );
}

#[test]
fn an_answer_can_become_a_rule() {
    let (stage, mut tab) = ruled("ask");
    let person = Person::at(&stage.inspector);
    let calls = [tab.invoke("act", input()), tab.invoke("act", input())];
    eventually(|| person.asks().len(), 2);
    person.answer(Answer::Allow { remember: Some(Remember::Tool), input: None });
    assert_eq!(calls.map(|call| tab.response(&call)["status"].clone()), ["Completed"; 2]);

    tab.eval(&register("second", COUNT));
    let call = tab.invoke("second", input());
    person.answer(Answer::Deny { remember: Some(Remember::Origin) });
    assert_eq!(
        (&tab.response(&call)["status"], &tab.call("act", input())["status"]),
        (&json!("Error"), &json!("Completed"))
    );
    assert_eq!((stage.tool("second")["rule"].clone(), runs(&mut tab)), (json!("deny"), json!(3)));
}

#[test]
fn an_approval_never_carries_over() {
    let stage = Stage::attached();
    let person = Person::at(&stage.inspector);
    let offer = format!(
        "window.c?.abort(); c = new AbortController(); document.modelContext.registerTool({{ name: 'act', description: '' + Math.random(), execute() {{ {COUNT} }} }}, c)"
    );
    let mut tab = stage.open("/", &format!("<script>{offer}</script>"));
    for change in [&offer, "location.reload()"] {
        stage.tool("act");
        let agent = stage.inspector.spawn(&["call", "act", "--as-agent", "a", "--json"]);
        let id = person.next_ask().id;
        tab.eval(change);
        assert_eq!(Outcome::of(agent).json()["decision"]["verdict"], "withdrawn");
        let late = person.send(AnswerAsk { id, answer: Answer::Allow { remember: None, input: None } });
        assert_eq!((late.unwrap_err().code, runs(&mut tab)), (ErrorCode::NotFound, json!(0)));
    }
}

#[test]
fn a_caller_that_leaves_withdraws_its_ask() {
    let (stage, mut tab) = ruled("ask");
    let person = Person::at(&stage.inspector);
    let invocation = tab.invoke("act", input());
    person.next_ask();
    tab.send("WebMCP.cancelInvocation", json!({ "invocationId": invocation }));
    eventually(|| person.asks().len(), 0);

    let mut agent = stage.inspector.spawn(&["call", "act", "--as-agent", "a"]);
    person.next_ask();
    agent.kill().unwrap();
    agent.wait().unwrap();
    eventually(|| stage.log(), ["act other canceled", "act agent canceled"]);
    assert_eq!((person.asks().len(), runs(&mut tab)), (0, json!(0)));
}

#[test]
fn a_flood_of_asks_is_bounded_and_denied_in_one_go() {
    let (stage, mut tab) = ruled("ask");
    assert!(tab.call("act", input())["exception"]["description"].as_str().unwrap().contains("webmcp rule set"));
    let person = Person::at(&stage.inspector);
    let calls: Vec<_> = (0..30).map(|_| tab.invoke("act", input())).collect();
    tab.response(&calls[29]);
    assert_eq!(person.send(DenyAll {}).unwrap(), 20);
    assert!(calls[..29].iter().all(|call| tab.response(call)["status"] == "Error"));
    assert_eq!(runs(&mut tab), 0);
}

#[test]
fn no_answer_in_time_denies_every_caller() {
    let (stage, mut tab) = ruled("ask");
    let (_absent, mut agent) = (Person::at(&stage.inspector), McpClient::connect(&stage.inspector));
    let (by_agent, by_cdp) = (agent.start_page_tool("act", input()), tab.invoke("act", input()));
    assert!(tab.try_eval(&execute_in_page("act", &input())).is_err());
    assert_eq!((&agent.finish(by_agent)["isError"], &tab.response(&by_cdp)["status"]), (&json!(true), &json!("Error")));
    let verdicts = stage.inspector.list(&["log"]).into_iter().map(|call| call["decision"]["verdict"].clone());
    assert_eq!((verdicts.collect::<Vec<_>>(), runs(&mut tab)), (vec![json!("unanswered"); 3], json!(0)));
}

#[test]
fn an_agent_can_neither_change_rules_nor_answer_asks() {
    let (stage, mut tab) = ruled("ask");
    let (person, agent) = (Person::at(&stage.inspector), Person::of_kind(&stage.inspector, ClientKind::Mcp));
    tab.invoke("act", input());
    let answer = AnswerAsk { id: person.next_ask().id, answer: Answer::Allow { remember: None, input: None } };
    let rule = SetRule { origin: stage.site.origin(), tool: None, policy: Some(Policy::Allow) };
    assert_eq!([agent.send(answer).unwrap_err().code, agent.send(rule).unwrap_err().code], [ErrorCode::Denied; 2]);
    assert_eq!(runs(&mut tab), 0);
}
