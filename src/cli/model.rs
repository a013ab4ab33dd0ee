//! The options that choose a model.

use clap::Args;

use crate::api::{Error, ModelChoice, Result};
use crate::model::Model;
use crate::project::Project;

#[derive(Args, Clone, Default)]
pub struct ModelArgs {
    /// Such as ollama:qwen3. The provider is openai, anthropic, gemini or ollama [default: the project's model]
    #[arg(long, value_name = "PROVIDER:NAME")]
    pub model: Option<ModelChoice>,
    /// Another server that speaks the provider's protocol, such as http://localhost:8080/v1
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

impl ModelArgs {
    /// The options, over the project's `model`. With no project given, that is the nearest one.
    pub fn choice(&self, project: Option<&Project>) -> Result<ModelChoice> {
        let choice = match (&self.model, project) {
            (Some(choice), _) => Some(choice.clone()),
            (None, Some(project)) => project.model()?,
            (None, None) => Project::find()?.map(|project| project.model()).transpose()?.flatten(),
        };
        let choice = choice.ok_or_else(|| {
            Error::bad_input(
                "No model is chosen. Give --model PROVIDER:NAME, such as ollama:qwen3, or put \"model\" in the project \
                 file. The provider is openai, anthropic, gemini or ollama.",
            )
        })?;
        Ok(ModelChoice { base_url: self.base_url.clone(), ..choice })
    }

    pub fn open(&self, project: Option<&Project>) -> Result<Model> {
        Model::new(&self.choice(project)?)
    }
}
