//! Turns tools' definitions into what a model is offered.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Options, names, overrides};
use crate::api::{Definition, LeftOutTool, Offer, OfferedTool, Overrides, Provider, ToolSpec};
use crate::model::schema::accepted;
use crate::schema::{Fault, Validator};

/// What `model`, a `PROVIDER:NAME`, would be offered. Of two tools with one name, the first keeps it.
pub fn offer(model: &str, definitions: &[Definition], options: &Options) -> Offer {
    let definitions = definitions.iter().cloned().map(Arc::new).collect();
    Offer::clone(&Prepared::new(model, definitions, options).offer)
}

/// The name by which a model knows a tool, unless another tool has it too.
pub fn offered_name(tool: &str, overrides: &Overrides) -> String {
    names::for_model(overrides.0.get(tool).and_then(|changes| changes.name.as_deref()).unwrap_or(tool))
}

/// An offer, and what it was made from.
pub(super) struct Prepared {
    pub offer: Arc<Offer>,
    definitions: Vec<Arc<Definition>>,
    overrides: Overrides,
    /// The place in `definitions` of each offered tool.
    sources: Vec<usize>,
}

impl Prepared {
    fn new(model: &str, definitions: Vec<Arc<Definition>>, options: &Options) -> Self {
        let (mut sources, mut tools, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for (source, definition) in definitions.iter().enumerate() {
            let Definition { name, description, input_schema, .. } = overrides::apply(&options.overrides, definition);
            // These repairs are made for every provider. Making them here lets the transcript show them.
            let (tool, input_schema) = (definition.name.clone(), accepted(Provider::OpenAi, &input_schema));
            if let Err(fault @ Fault::Invalid(_)) = Validator::new(&input_schema) {
                left_out
                    .push(LeftOutTool { tool, reason: format!("{fault} A provider would refuse the whole request.") });
            } else {
                sources.push(source);
                tools.push(OfferedTool { tool, spec: ToolSpec { name, description, input_schema } });
            }
        }
        let names = names::all_for_model(&tools.iter().map(|tool| tool.spec.name.as_str()).collect::<Vec<_>>());
        tools.iter_mut().zip(names).for_each(|(tool, name)| tool.spec.name = name);
        let offer = Offer { model: model.into(), system: options.system.clone(), tools, left_out };
        Self { offer: Arc::new(offer), definitions, overrides: options.overrides.clone(), sources }
    }

    /// The place among the definitions of the tool that is offered under this name.
    pub fn source(&self, name: &str) -> Option<usize> {
        self.offer.tools.iter().position(|tool| tool.spec.name == name).map(|at| self.sources[at])
    }
}

/// The last offer. Checking schemas is slow, and most steps and runs have the same tools.
#[derive(Clone, Default)]
pub struct OfferCache(Arc<Mutex<Option<Arc<Prepared>>>>);

impl OfferCache {
    pub(super) fn get(&self, model: &str, definitions: Vec<Arc<Definition>>, options: &Options) -> Arc<Prepared> {
        let mut last = self.0.lock();
        last.take_if(|last| {
            let is_same = |(old, new)| Arc::ptr_eq(old, new) || old == new;
            (&*last.offer.model, &last.offer.system, &last.overrides) != (model, &options.system, &options.overrides)
                || last.definitions.len() != definitions.len()
                || !last.definitions.iter().zip(&definitions).all(is_same)
        });
        last.get_or_insert_with(|| Arc::new(Prepared::new(model, definitions, options))).clone()
    }
}
