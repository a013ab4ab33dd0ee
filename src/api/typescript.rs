//! Keeps the window's types in step with these.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}

#[test]
fn the_windows_types_are_current() {
    let mut declarations = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    declarations.visit::<super::Request>();
    declarations.visit::<super::Replies>();
    declarations.visit::<super::Error>();
    declarations.visit::<super::AgentEvent>();
    declarations.visit::<super::Overrides>();
    declarations.visit::<super::SuiteReport>();
    declarations.visit::<super::SuiteEvent>();
    declarations.visit::<super::ProjectOutline>();
    declarations.visit::<super::CheckReport>();
    declarations.visit::<super::CheckEvent>();
    declarations.visit::<super::EvalEvent>();
    declarations.visit::<super::RequestPlan>();
    declarations.visit::<super::ImproveEvent>();
    declarations.visit::<super::ImproveReport>();
    declarations.visit::<super::GenerateEvent>();
    declarations.visit::<super::GenerateReport>();
    declarations.visit::<super::ContractChange>();
    declarations.visit::<super::Prompt>();
    declarations.visit::<super::Destination>();
    declarations.visit::<super::LocalServer>();

    let body = declarations.by_name.into_values().collect::<Vec<_>>().join("\n");
    let ranges =
        crate::hidden::HIDDEN.map(|it| format!("{}-{}", it.start().escape_unicode(), it.end().escape_unicode()));
    let (seconds, hidden) = (super::ASK_SECONDS, serde_json::json!(format!("[{}]", ranges.concat())));
    let constants = format!("export const ASK_SECONDS = {seconds};\nexport const HIDDEN_CHARACTERS = {hidden};\n");
    let current =
        format!("// Generated from src/api by `cargo test --lib typescript`. Do not edit.\n\n{constants}\n{body}");
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/api/types.ts");
    if std::fs::read_to_string(path).ok().as_ref() != Some(&current) {
        std::fs::write(path, current).unwrap();
        panic!("{path} was stale and has been rewritten: commit it");
    }
}
