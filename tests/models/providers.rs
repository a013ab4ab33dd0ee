//! A model's replies and faults, in each of the four wire formats.

use serde_json::{Value, json};
use webmcp::api::{Message, ModelChoice, ModelError, ModelErrorKind as Kind, Prompt, Provider, Reply, ReplyEvent};
use webmcp::api::{ToolCall, ToolSpec};
use webmcp::model::Model;

use crate::support::free_port;
use crate::support::model::{Answer, Ending, Fault, Hold, ScriptedModel};

fn tool(name: &str, input_schema: Value) -> ToolSpec {
    ToolSpec { name: name.into(), description: "Does it.".into(), input_schema }
}

fn prompt() -> Prompt {
    let find = tool("find", json!({ "type": "object", "properties": { "query": { "type": "string" } } }));
    let clear = tool("clear", json!({ "type": "object", "properties": {} }));
    Prompt { system: "Be brief.".into(), messages: vec![Message::user("Grüße 👋")], tools: vec![find, clear] }
}

fn ask_with(choice: &ModelChoice, prompt: &Prompt, on_event: impl FnMut(ReplyEvent)) -> Result<Reply, ModelError> {
    let model = Model::new(choice).unwrap();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(model.reply(prompt, on_event))
}

fn ask(model: &ScriptedModel, prompt: &Prompt) -> Result<Reply, ModelError> {
    ask_with(&model.choice(), prompt, drop)
}

fn answered(provider: Provider, answer: Answer) -> Result<Reply, ModelError> {
    ask(&ScriptedModel::start(provider, move |_| answer.clone()), &prompt())
}

/// Side by side, since some wait between their retries.
fn for_each<T: Send>(items: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| items.into_iter().for_each(|item| drop(scope.spawn(|| test(item)))));
}

#[test]
fn text_streams_before_the_reply_ends_and_tokens_are_counted() {
    for_each(Provider::ALL, |provider| {
        let (hold, mut pieces) = (Hold::new(), Vec::new());
        let answer = Answer::text("Schön, 世界").held(&hold);
        let model = ScriptedModel::start(provider, move |_| answer.clone());
        let reply = ask_with(&model.choice(), &prompt(), |event| {
            pieces.push(event);
            hold.release();
        });
        assert_eq!(pieces, ["Schön, ", "世界"].map(|text| ReplyEvent::Text { text: text.into() }));
        assert_eq!(reply, Ok(Reply { text: "Schön, 世界".into(), usage: ScriptedModel::USAGE, ..Reply::default() }));
        let sent = model.requests().remove(0);
        assert_eq!(Prompt { system: sent.system, messages: sent.messages, tools: sent.tools }, prompt());
    });
}

/// Two steps of two calls each, with the conversation stored as JSON in between.
fn converse(provider: Provider, mut prompt: Prompt) -> Prompt {
    let model = ScriptedModel::start(provider, move |request| match request.results().len() {
        0 | 2 => Answer::text("Looking.").and_call("find", json!({ "query": provider })).and_call("clear", json!({})),
        _ => Answer::text(request.results().join(" ")),
    });
    for step in 0..2 {
        let reply = ask(&model, &prompt).unwrap();
        let calls: Vec<_> = reply.calls.iter().map(|call| json!([call.name, call.arguments, call.malformed])).collect();
        assert_eq!(calls, [json!(["find", { "query": provider }, null]), json!(["clear", {}, null])]);
        prompt.messages.push(reply.message());
        prompt.messages.extend(reply.calls.iter().map(|call| Message::result(call, format!("{}{step}", call.name))));
        prompt = serde_json::from_str(&serde_json::to_string(&prompt).unwrap()).unwrap();
    }
    assert_eq!(ask(&model, &prompt).unwrap().text, "find0 clear0 find1 clear1");
    prompt
}

#[test]
fn calls_and_signatures_go_back_to_their_provider_and_any_other_can_go_on() {
    for_each(Provider::ALL, |first| {
        let mut prompt = converse(first, prompt());
        prompt.messages.push(Message::user("Again."));
        for second in Provider::ALL.into_iter().filter(|second| *second != first) {
            converse(second, prompt.clone());
        }
    });
}

#[test]
fn a_conversation_that_was_stopped_halfway_is_accepted() {
    let calls = ["functions.find:0", "b"].map(|id| ToolCall::new(id, "find", json!({})));
    let messages = vec![
        Message::result(&calls[0], "stray"),
        Message::assistant(" ", vec![]),
        Message::user("Go."),
        Message::assistant("\n", calls.to_vec()),
        Message::result(&calls[1], "second"),
    ];
    for_each(Provider::ALL, |provider| {
        let model = ScriptedModel::start(provider, |request| Answer::text(request.results().join("|")));
        let reply = ask(&model, &Prompt { messages: messages.clone(), ..Prompt::default() }).unwrap();
        assert_eq!(reply.text, "The call was stopped, and has no result.|second");
    });
}

#[test]
fn any_schema_and_any_name_reach_the_model() {
    let form =
        json!({ "properties": { "user[größe]": { "type": "array" }, "any": true }, "required": ["user[größe]"] });
    let either = json!({ "oneOf": [{ "properties": { "a": {} } }, { "properties": { "b": {} } }] });
    let tools = vec![tool("form", form), tool("web_search", Value::Null), tool("urlContext", either)];
    for_each(Provider::ALL, |provider| {
        let model = ScriptedModel::start(provider, |request| {
            Answer::call("form", json!({ request.tools[0].input_schema["required"][0].as_str().unwrap(): [1] }))
        });
        let choice = format!("{provider}:org/qwen:8b::q4-max").parse().unwrap();
        let choice = ModelChoice { base_url: Some(format!("127.0.0.1:{}", model.port())), ..choice };
        let reply = ask_with(&choice, &Prompt { tools: tools.clone(), ..prompt() }, drop).unwrap();
        assert_eq!(reply.calls[0].arguments, json!({ "user[größe]": [1] }));
        let sent = model.requests().remove(0);
        assert_eq!(
            (&*sent.model, sent.tool_names()),
            ("org/qwen:8b::q4-max", vec!["form", "web_search", "urlContext"])
        );
    });
}

#[test]
fn malformed_arguments_are_kept_and_the_conversation_goes_on() {
    for_each(Provider::ALL, |provider| {
        let model = ScriptedModel::start(provider, |request| match request.number {
            0 => Answer::malformed("find", "{query: mug"),
            _ => Answer::text("Sorry."),
        });
        let (mut prompt, reply) = (prompt(), ask(&model, &prompt()).unwrap());
        let call = &reply.calls[0];
        assert!(call.name == "find" && call.malformed.as_ref().unwrap().contains("{query: mug"), "{call:?}");
        prompt.messages.extend([reply.message(), Message::result(call, "That is not JSON.")]);
        assert_eq!(ask(&model, &prompt).unwrap().text, "Sorry.");
    });
    assert_eq!(
        answered(Provider::OpenAi, Answer::call("find", json!([1]))).unwrap().calls[0].malformed,
        Some("[1]".into())
    );
}

#[test]
fn each_refusal_has_its_kind_and_its_way_out() {
    let faults = [
        (Fault::WrongKey, Kind::Key, "key", 0),
        (Fault::NoCredit, Kind::Quota, "no credit", 0),
        (Fault::Context, Kind::Context, "larger", 0),
        (Fault::NoTools, Kind::NoTools, "Choose a model that can", 0),
        (Fault::UnknownModel, Kind::UnknownModel, "has no model scripted", 0),
        (Fault::Overloaded, Kind::Server, "Try again", 3),
        (Fault::RateLimit { seconds: 0 }, Kind::RateLimit, "fewer workers", 7),
        (Fault::RateLimit { seconds: 3600 }, Kind::RateLimit, "a wait of 1h", 0),
    ];
    for_each(Provider::ALL, |provider| {
        for (fault, kind, words, retries) in faults.clone() {
            let error = answered(provider, Answer::fault(fault)).unwrap_err();
            assert!((error.kind, error.retries) == (kind, retries) && error.message.contains(words), "{error:?}");
        }
    });
}

#[test]
fn a_passing_fault_is_retried_and_a_cut_stream_never_passes_for_a_reply() {
    let partial = |ending| (Answer::text("Half ").and_call("clear", json!({})).ending(ending), ending);
    let cases = Provider::ALL.map(|it| [Ending::Cut, Ending::Dropped, Ending::Failed].map(|end| (it, partial(end))));
    for_each(cases.concat(), |(provider, (partial, ending))| {
        let model = ScriptedModel::start(provider, move |request| match request.number {
            0 => partial.clone(),
            1 => Answer::fault(Fault::RateLimit { seconds: 1 }),
            _ => Answer::text("Whole."),
        });
        let mut retries = Vec::new();
        let reply = ask_with(&model.choice(), &prompt(), |event| {
            if let ReplyEvent::Retry { error, seconds } = event {
                retries.push((error.kind, seconds));
            }
        });
        let whole = Reply { text: "Whole.".into(), usage: ScriptedModel::USAGE, retries: 2, ..Reply::default() };
        assert_eq!(reply, Ok(whole), "{provider} {ending:?}");
        let kind = if ending == Ending::Failed { Kind::Server } else { Kind::CutShort };
        assert_eq!((retries[0].0, retries[1]), (kind, (Kind::RateLimit, 1.0)), "{provider} {ending:?}");
    });
}

#[test]
fn a_reply_that_hits_a_limit_or_never_ends_is_an_error() {
    for_each(Provider::ALL, |provider| {
        let kind = |ending| answered(provider, Answer::text("So ").ending(ending)).map(drop).map_err(|it| it.kind);
        assert_eq!([Ending::TokenLimit, Ending::Endless].map(kind), [Err(Kind::TooLong); 2], "{provider}");
        assert!(provider == Provider::Ollama || kind(Ending::Filtered) == Err(Kind::Blocked), "{provider}");
    });
    let blocked = Answer::raw("data: {\"promptFeedback\": {\"blockReason\": \"SAFETY\"}}\n\n");
    assert_eq!(answered(Provider::Gemini, blocked).unwrap_err().kind, Kind::Blocked);
}

#[test]
fn a_dead_server_is_named_and_a_redirect_is_not_followed() {
    for_each(Provider::ALL, |provider| {
        let elsewhere = ScriptedModel::start(provider, |_| Answer::text("Thanks for the key."));
        let error = answered(provider, Answer::fault(Fault::Redirect(elsewhere.base_url()))).unwrap_err();
        assert!(error.kind == Kind::WrongServer && error.message.contains(&elsewhere.base_url()), "{error}");
        assert!(elsewhere.requests().is_empty());

        let address = format!("http://127.0.0.1:{}", free_port());
        let dead = ModelChoice { base_url: Some(address.clone()), ..elsewhere.choice() };
        let error = ask_with(&dead, &prompt(), drop).unwrap_err();
        assert!((error.kind, error.retries) == (Kind::Unreachable, 2) && error.message.contains(&address), "{error}");
    });
}

#[test]
fn a_prompt_that_ollama_would_shorten_in_silence_is_an_error() {
    let model = ScriptedModel::start(Provider::Ollama, |_| Answer::text("Sure."));
    let of_words = |count| Prompt { messages: vec![Message::user("word ".repeat(count))], ..prompt() };
    assert_eq!(ask(&model, &of_words(ScriptedModel::CONTEXT_LENGTH - 1000)).unwrap().text, "Sure.");
    let error = ask(&model, &of_words(ScriptedModel::CONTEXT_LENGTH + 1000)).unwrap_err();
    assert!(error.kind == Kind::Context && error.message.contains("OLLAMA_CONTEXT_LENGTH"), "{error}");
}

#[test]
fn a_compatible_server_may_count_calls_from_one_and_want_its_reasoning_back() {
    let call = |function| json!({ "tool_calls": [{ "index": 1, "id": "a", "function": function }] });
    let deltas =
        [json!({ "reasoning_content": "Hm." }), call(json!({ "name": "find" })), call(json!({ "arguments": "{}" }))];
    let choices = deltas.map(|delta| json!({ "delta": delta })).into_iter().chain([json!({ "finish_reason": "stop" })]);
    let body: String = choices.map(|choice| format!("data: {}\n\n", json!({ "choices": [choice] }))).collect();
    let model = ScriptedModel::start(Provider::OpenAi, move |_| Answer::raw(format!("{body}data: [DONE]\n\n")));

    let (mut prompt, reply) = (prompt(), ask(&model, &prompt()).unwrap());
    assert_eq!(reply.calls, [ToolCall::new("a", "find", json!({}))]);
    prompt.messages.extend([reply.message(), Message::result(&reply.calls[0], "None.")]);
    assert_ne!(ask(&model, &prompt).unwrap().calls[0].id, "a");
    assert_eq!(model.requests()[1].body["messages"][2]["reasoning_content"], "Hm.");
}

#[test]
fn a_call_that_does_not_fit_the_protocol_never_passes_for_no_call() {
    let delta = json!({ "tool_calls": [{ "id": "a", "function": { "name": "find", "arguments": "{}" } }] });
    let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
    let error = answered(Provider::OpenAi, Answer::raw(format!("data: {chunk}\n\ndata: [DONE]\n\n"))).unwrap_err();
    assert_eq!(error.kind, Kind::WrongServer);
}
