use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::support::*;

/// Each frame answers `own` with its own `getTools()`, and registers and unregisters on request.
const FRAME: &str = "<body><script>
  const controllers = [];
  const unique = () => 't' + Math.random().toString(36).slice(2);
  const orders = {
    register() {
      const controller = new AbortController();
      controllers.push(controller);
      return document.modelContext.registerTool({ name: unique(), description: 'd', execute() {} }, controller);
    },
    unregister: () => controllers.shift()?.abort(),
    form: () => document.body.insertAdjacentHTML('beforeend', `<form toolname=${unique()} tooldescription=d></form>`),
    navigate: () => void location.replace(location.href.replace(/localhost|127.0.0.1/, (host) => host === 'localhost' ? '127.0.0.1' : 'localhost')),
    async own() {
      // With or without us, the browser now and then never answers a document. Only a new one has a list to give.
      const stuck = setTimeout(() => location.reload(), 5000);
      const tools = await document.modelContext.getTools().finally(() => clearTimeout(stuck));
      return tools.filter((tool) => tool.window === window).map((tool) => tool.name);
    },
  };
  onmessage = async ({ data, ports }) => ports[0].postMessage(await orders[data]());
  const tell = (target, order) => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => resolve(event.data);
    setTimeout(resolve, 1000, ['no answer from a frame of ' + document.body.innerHTML.split('</' + 'script>')[1]]);
    target.postMessage(order, '*', [port2]);
  });
  const all = () => [window, ...Array.from(window)];
  const frame = (src) => document.body.append(Object.assign(document.createElement('iframe'), { allow: 'tools *', src }));
  orders.register();
</script>";

#[test]
fn a_random_walk_ends_with_the_list_that_the_frames_give() {
    let stage = Stage::attached();
    let origins = [stage.site.origin(), stage.site.other_origin()];
    stage.site.serve("/", FRAME);
    for seed in 0..4 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut tabs: Vec<Tab> = Vec::new();
        for step in 0..40 {
            let url = format!("{}/?{seed}-{step}", origins[random.random_range(0..2)]);
            let (action, at, frame) =
                (random.random_range(0..14), random.random_range(0..tabs.len().max(1)), random.random_range(0..9));
            let tell = |order: &str| format!("void tell(all()[{frame} % all().length], '{order}')");
            let script = match action {
                _ if tabs.is_empty() || (action == 0 && tabs.len() < 3) => {
                    tabs.push(stage.chromium.open(&url));
                    continue;
                }
                1 if tabs.len() > 1 => {
                    tabs.remove(at).close();
                    continue;
                }
                2 => {
                    stage.inspector.json(&["detach"]);
                    stage.attach();
                    continue;
                }
                3 | 4 => format!("location = '{url}'"),
                5 | 6 => "history.back()".into(),
                7 | 8 => format!("frame('{url}')"),
                9 => "document.querySelector('iframe')?.remove()".into(),
                10 => tell("unregister"),
                11 => tell("form"),
                12 => tell("navigate"),
                _ => tell("register"),
            };
            // The page may be in the middle of the last step, and that is the point.
            let _ = tabs[at].try_eval(&script);
        }
        let mut truth = || {
            // Each look takes the answer to the last one, as a promise in a page that is leaving would never settle.
            let ask = "window.onmessage
                ? (Promise.all(all().map((frame) => tell(frame, 'own'))).then((lists) => window.own = lists.flat()), own)
                : []";
            let lists: Option<Vec<_>> = tabs.iter_mut().map(|tab| tab.try_eval(ask).ok()).collect();
            let mut names: Vec<String> =
                lists?.into_iter().flat_map(|list| serde_json::from_value::<Vec<_>>(list).unwrap()).collect();
            names.sort();
            Some(names)
        };
        eventually(
            || Some((truth(), stage.inspector.tool_names())).filter(|(truth, ours)| truth.as_ref() != Some(ours)),
            None,
        );
        tabs.into_iter().for_each(Tab::close);
    }
}
