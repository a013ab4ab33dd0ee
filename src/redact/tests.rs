use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::api::{Cut, CutReason, ToolKind};

fn call(input: Value) -> Call {
    Call { origin: "https://a.test".into(), tool: "echo".into(), page: "one".into(), input, ..Call::default() }
}

fn with_schema(input_schema: Value, input: Value) -> Call {
    Call { definition: Some(Arc::new(Definition { input_schema, ..Definition::default() })), ..call(input) }
}

/// Learns from the calls as the store does, and then redacts each.
fn redact<const N: usize>(mut calls: [Call; N]) -> ([Call; N], u64) {
    let mut secrets = Secrets::default();
    let declaring = calls.each_ref().map(|it| it.definition.iter().any(|tool| secrets.learn_tool(&it.origin, tool)));
    for (call, declares) in calls.iter().zip(declaring) {
        if declares || Secrets::may_be_in(&json!(Call { definition: None, ..call.clone() }).to_string()) {
            secrets.learn(call.clone());
        }
    }
    let mut redactor = Redactor::new(secrets);
    let count = calls.iter_mut().map(|call| redactor.call(call, &mut [])).sum();
    (calls, count)
}

fn redacted(input: Value) -> (Value, u64) {
    let ([call], count) = redact([call(input)]);
    (call.input, count)
}

/// With `_` for the marker.
fn short(value: &Value) -> Value {
    crate::json::parse(&value.to_string().replace(REDACTED, "_")).unwrap()
}

/// What is left of a text in a call that comes before another.
fn beside(other: Call, text: &str) -> Value {
    short(&redact([call(text.into()), other]).0[0].input)
}

#[test]
fn the_previews_of_a_call_over_its_rate_go_if_its_tool_declares_a_secret() {
    let whole = with_schema(json!({ "properties": { "a": { "format": "password" } } }), json!({}));
    let previews = |tool: &str| Call {
        tool: tool.into(),
        output: "Tried sesame".into(),
        cut: Some(Cut { reason: CutReason::Rate, bytes: 2000 }),
        ..call(r#"{"a":"sesame"}"#.into())
    };
    let declaring = previews(&whole.definition.as_ref().unwrap().name);
    let ([_, declaring, other], count) = redact([whole, declaring, previews("other")]);
    assert_eq!((declaring.input, declaring.output, count), (REDACTED.into(), REDACTED.into(), 2));
    assert_eq!(other.output, "Tried sesame");
}

#[test]
fn secrets_are_found_by_name() {
    let names = "password newPassword2 X-API-Key client_secret cardNumber PIN user[passwd] csrftoken seedPhrase \
        mnemonic recovery_phrase passwort Kennwort motDePasse contraseña senha wachtwoord Пароль 密码 securityAnswer \
        cardCode pageAccessToken";
    for name in names.split(' ') {
        assert_eq!(redacted(json!({ name: [1234] })), (json!({ name: ["[redacted]"] }), 1), "{name}");
        assert!(!redacted(format!("got {name}=x1").into()).0.to_string().contains("x1"), "{name}");
    }
    let fields = json!([{ "name": "password", "value": "x" }, { "n": 4111111111111111u64 }, { "4111111111111111": 1 }]);
    assert_eq!(redacted_paths(&redacted(fields).0), ["/0/value", "/1/n", "/2/[redacted]"]);
}

#[test]
fn secrets_are_found_in_text() {
    for (text, expected) in [
        ("Authorization: Basic dXNlcg==\nHost: a", "Authorization: _\nHost: a"),
        ("sent Basic ZGV2OnB3 twice", "sent Basic _ twice"),
        ("sent Bearer abc.def-1 twice", "sent Bearer _ twice"),
        ("pay 4111 1111 1111 1111 12/29 or 3782-822463-10005.", "pay _ 12/29 or _."),
        (
            "https://me:pw1@a.test/?q=lamp&api_key=k1#access_token=t1",
            "https://me:_@a.test/?q=lamp&api_key=_#access_token=_",
        ),
        ("https://me:a(b);c@d@a.test/x@y", "https://me:_@a.test/x@y"),
        ("/go?next=%2Fin%3Ftoken%3Dabc&card=4111%201111%201111%201111", "/go?next=_&card=_"),
        (r#"{"a": {"password": "x y"}}"#, r#"{"a":{"password":"_"}}"#),
        (r#"["{\"secret\":\"a\\\"b\",\"n\":1}"]"#, r#"["{\"secret\":\"_\",\"n\":1}"]"#),
        (r#"cut short {"user":"ann","password":"hun"#, r#"cut short {"user":"ann","password":"_"#),
        ("error: token=abc, {pin: 'x z'}", "error: token=_, {pin: '_'}"),
        ("Invalid token: a81f, for password: swordfish", "Invalid token: _, for password: _"),
        ("Your seed phrase: must wrong apple\nKeep it", "Your seed phrase: _\nKeep it"),
        ("eyJhbGciOiJI.eyJzdWIiOiIx.c2ln", "_"),
    ] {
        assert_eq!(short(&redacted(text.into()).0), expected);
    }
}

#[test]
fn ordinary_values_are_left_alone() {
    let input = json!({
        "maxTokens": 100, "tokenCount": 3, "shipping": "fast", "passengers": 2, "author": "Ann", "key": "a", "code": "X1",
        "hasPassword": true, "password": "", "at": 1798889203006u64, "order": "4111111111111112", "share": "0.4111111111111111",
        "text": "The bearer of this note forgot a password. See https://a.test:8443/?q=a%20b", "json": "{ \"spaced\": 1.0 }",
        "pageToken": "CiAKGjBp1", "nextPageToken": "CiAKGjBp2", "next": "/list?page_token=CiAKGjBp3", "seed": 42,
        "boardingPass": "LH400", "plan": "The basic plan has Basic authentication",
        "reasons": [
            "Invalid token: expired at 12:00", "Wrong token: revoked.", "Invalid password: too short",
            "password: required", "Bad authorization: scheme not supported", "Unexpected token: <", "No cookie: none set",
        ],
    });
    assert_eq!(redacted(input.clone()), (input, 0));
}

#[test]
fn what_a_schema_declares_is_secret_under_any_name() {
    let secret = json!({ "type": "string", "format": "password" });
    let schema = json!({
        "properties": {
            "a": secret, "b": { "writeOnly": true }, "c": { "$ref": "#/$defs/hidden" }, "d": { "items": secret },
            "e": { "anyOf": [{ "type": "null" }, { "allOf": [secret] }] }, "f": { "additionalProperties": secret },
            "g": { "description": "Your password" }, "again": { "anyOf": [{ "$ref": "#" }, { "type": "null" }] },
            "user": { "description": "Whom to send a new password", "writeOnly": false },
        },
        "then": { "properties": { "h": secret } },
        "$defs": { "hidden": secret },
    });
    let input = |it: &str| {
        json!({
            "a": it, "b": { "x": [it] }, "c": it, "d": [it], "e": it, "f": { "x": it }, "g": it, "h": it,
            "again": { "a": it, "user": "ann" }, "user": "ann",
        })
    };
    // One letter is too short to be found as a repeat.
    let ([call], count) = redact([with_schema(schema.clone(), input("x"))]);
    assert_eq!((short(&call.input), count), (input("_"), 9));

    let cut = with_schema(schema.clone(), r#"{"user":"ann","a":"hunt…"#.into());
    let definition = Some(Arc::new(Definition { output_schema: schema, ..Definition::default() }));
    let output = json!({ "content": [{ "text": "It is plum." }], "structuredContent": { "a": "plum" } });
    let ([cut, result], _) = redact([cut, Call { definition, output, ..call.clone() }]);
    assert_eq!(cut.input, REDACTED);
    assert_eq!(
        short(&result.output),
        json!({ "content": [{ "text": "It is _." }], "structuredContent": { "a": "_" } })
    );
}

#[test]
fn a_schema_that_only_mentions_a_secret_keeps_its_other_values() {
    let kind = json!({ "enum": ["basic", "oauth"] });
    let properties = json!({ "email": { "default": "a@a.test" }, "secret": kind, "auth": { "const": "basic" } });
    let original =
        with_schema(json!({ "title": "Change password", "properties": properties }), json!({ "email": "b" }));
    assert_eq!(redact([original.clone()]), ([original], 0));
}

#[test]
fn a_forms_secret_fields_also_cover_its_calls_that_were_stored_without_them() {
    let form = |secret_fields: Vec<String>, input| {
        let input_schema = json!({ "properties": { "p": { "default": "prefilled" } } });
        let (name, kind) = ("echo".into(), ToolKind::Form);
        let definition = Definition { name, kind, input_schema, secret_fields, ..Definition::default() };
        Call { definition: Some(Arc::new(definition)), ..call(input) }
    };
    let (calls, _) =
        redact([form(vec![], json!({ "p": "old", "n": 1 })), form(vec!["p".into()], json!({ "p": "new" }))]);
    assert_eq!(calls.each_ref().map(|call| short(&call.input)), [json!({ "p": "_", "n": 1 }), json!({ "p": "_" })]);
    assert!(!json!(calls).to_string().contains("prefilled"));
}

#[test]
fn a_repeat_is_looked_for_as_far_as_it_cannot_be_chance() {
    let elsewhere = |input| Call { page: "two".into(), ..call(input) };
    assert_eq!(beside(elsewhere(json!({ "password": "swordfish" })), "for swordfish"), "for _");
    assert_eq!(beside(elsewhere(json!({ "token": "t0ps3cr3t" })), "at/t0ps3cr3t"), "at/_");
    assert_eq!(beside(elsewhere("https://a.test/?password=a%26b+cde".into()), "a&b cde"), "_");
    assert_eq!(beside(call(json!({ "cvc": 737, "pin": "1234" })), "737 and 1234, not 7370"), "_ and _, not 7370");
    assert_eq!(beside(elsewhere(json!({ "cvc": 737 })), "costs 737"), "costs 737");
    assert_eq!(beside(call(json!({ "token": "ethereum" })), "ethereum"), "ethereum");
    assert_eq!(beside(call(json!({ "creditCard": { "brand": "mastercard" } })), "mastercard"), "mastercard");
    let complaint = Call { output: json!({ "errors": { "password": "is required" } }), ..call(json!({})) };
    assert_eq!(beside(complaint, "A name is required"), "A name is required");

    let weak = json!({ "password": "password", "note": "password: two words", "secret": "two words" });
    assert_eq!(short(&redacted(weak).0), json!({ "password": "_", "note": "_: _", "secret": "_" }));
}

#[test]
fn many_tokens_push_out_no_password() {
    let tokens = call(json!({ "token": (0..30_000).map(|nth| format!("{nth:08}")).collect::<Vec<_>>() }));
    let ([tokens, _, repeat], _) = redact([tokens, call(json!({ "password": "swordfish" })), call("swordfish".into())]);
    assert_eq!((&tokens.input["token"][29_999], &repeat.input), (&json!(REDACTED), &json!(REDACTED)));
}

#[test]
fn an_address_keeps_only_what_tells_pages_apart() {
    assert_eq!(address("https://ann:pw@a.test:81/cart?q=1#top"), "https://a.test:81/cart");
    assert_eq!(address("https://t0ken@a.test/a;jsessionid=1F"), "https://a.test/a;jsessionid=[redacted]");
    assert_eq!(address("about:srcdoc"), "about:srcdoc");
}

/// Text that looks like the start or the end of a secret.
pub fn any_value() -> impl Strategy<Value = Value> {
    let text = r#"(password|token|Bearer |4111 1111 1111 1111|\[redacted\]|[=:"'\\{}\[&?% \n]|\PC){0,8}"#;
    let leaf = prop_oneof![Just(Value::Null), any::<f64>().prop_map(Value::from), text.prop_map(Value::from)];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text, inner.clone()), 0..3).prop_map(Value::from_iter),
            inner.prop_map(|value| value.to_string().into()),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_secret_is_removed_wherever_it_lies(noise in any_value(), wrappings in prop::collection::vec(0..3, 0..4)) {
        let wrap = |inner: Value, how: &i32| match how {
            0 => json!([noise, inner]),
            1 => json!({ "a": noise, "b": inner }),
            _ => inner.to_string().into(),
        };
        let (clean, count) = redacted(wrappings.iter().fold(json!({ "password": "hunter two" }), wrap));
        prop_assert!(count > 0 && !clean.to_string().contains("hunter"), "{}", clean);
        prop_assert!(!redacted_paths(&clean).is_empty());
    }

    #[test]
    fn a_password_is_removed_in_any_encoding(password in "[a-z]([ -~]|é|密){6,30}[0-9]", user in "[a-z]{0,5}") {
        const AS_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'%');
        let login = || call(json!({ "password": password }));
        let encode = |text: &str, set| utf8_percent_encode(text, set).to_string();
        let component = encode(&password, NON_ALPHANUMERIC);
        let form = url::form_urlencoded::byte_serialize(password.as_bytes()).collect();
        for spelling in [password.clone(), encode(&password, AS_URI), encode(&component, AS_URI), component, form] {
            prop_assert_eq!(beside(login(), &format!("é%20 /{spelling}/ end")), "é%20 /_/ end");
        }
        let pair = format!("{user}:{password}");
        for base64 in [STANDARD.encode(&pair), URL_SAFE_NO_PAD.encode(&pair)] {
            let left = beside(login(), &base64);
            prop_assert!(left.as_str().unwrap().trim_end_matches('=').len() <= (user.len() + 1) * 4 / 3 + 3, "{}", left);
        }
    }
}
