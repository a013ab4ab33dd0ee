use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::*;
use crate::service::Service;

#[tokio::test]
async fn a_panic_in_its_reader_loses_the_browser() {
    let folder = tempfile::tempdir().unwrap();
    let service = Service::open(Home::at(folder.path()).unwrap()).await.unwrap();
    let browsers = service.browsers;

    // A browser that agrees to every command, and whose stream panics when it is told to.
    let (sender, mut messages) = mpsc::unbounded_channel::<Option<String>>();
    let replies = sender.clone();
    let outgoing = futures::sink::drain().sink_map_err(std::io::Error::other).with(move |command: String| {
        let id = serde_json::from_str::<Value>(&command).unwrap()["id"].take();
        let _ = replies.send(Some(json!({ "id": id, "result": {} }).to_string()));
        std::future::ready(Ok(()))
    });
    let incoming = futures::stream::poll_fn(move |context| messages.poll_recv(context)).map(Option::unwrap).boxed();
    let id = browsers.add(&Client::default(), Some("endpoint".into()), false, None);
    let browser = browsers.connect(&id, Transport { outgoing: Box::pin(outgoing), incoming }).await.unwrap().unwrap();
    assert_eq!(browsers.list()[0].state, BrowserState::Connected);

    sender.send(None).unwrap();
    let mut revisions = service.revisions.subscribe();
    let lost = revisions.wait_for(|_| browsers.list()[0].state == BrowserState::Lost);
    tokio::time::timeout(Duration::from_secs(60), lost).await.unwrap().unwrap();
    assert!(browsers.connected().is_empty() && browser.begin().await.is_err());
}
