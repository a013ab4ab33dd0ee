//! `key set`, `key remove` and `key list`.

use std::io::IsTerminal;

use clap::{Args, Subcommand};
use serde_json::json;

use super::terminal::{Output, Table, Text};
use super::{Exit, hint, view, warn};
use crate::api::{Context, Error, Provider, Result};
use crate::json;
use crate::model::{Address, keys};

/// Keep the keys of models in the system's key store
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp key set openai\n  webmcp key list")]
pub struct KeyArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Save a key, from a hidden prompt or standard input. It will go to this address, and to no other
    #[command(after_help = "Examples:
  webmcp key set anthropic
  webmcp key set openai --base-url https://models.example.com/v1")]
    Set(ServerArgs),
    /// Delete a saved key
    #[command(after_help = "Example:\n  webmcp key remove anthropic")]
    Remove(ServerArgs),
    /// List the addresses that have a key, without the keys
    #[command(after_help = "Example:\n  webmcp key list")]
    List,
}

#[derive(Args)]
struct ServerArgs {
    /// openai, anthropic, gemini or ollama
    provider: String,
    /// Another server that speaks the provider's protocol
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Taken here, because clap's error would repeat a key that was given by mistake.
    #[arg(hide = true)]
    rest: Vec<String>,
}

impl ServerArgs {
    fn address(&self) -> Result<Address> {
        let provider = self.provider.parse().ok().filter(|_| self.rest.is_empty()).ok_or_else(|| {
            Error::bad_input(
                "Name only the provider: openai, anthropic, gemini or ollama. A key is never an argument, where other \
                 programs and the shell's history would see it: `key set` asks for it, or reads standard input.",
            )
        })?;
        Address::of(provider, self.base_url.as_deref())
    }
}

impl KeyArgs {
    pub fn run(self, out: Output) -> Result<Exit> {
        match self.action {
            Action::Set(server) => set(&server.address()?, out),
            Action::Remove(server) => remove(&server.address()?, out),
            Action::List => list(out),
        }?;
        Ok(Exit::Done)
    }
}

fn set(address: &Address, out: Output) -> Result<()> {
    let key = match std::io::stdin() {
        input if input.is_terminal() => {
            rpassword::prompt_password(format!("Key for {address}: ")).context("Cannot read the key")?
        }
        input => json::read_text_from(input, "standard input", 4 * keys::MAX_BYTES)?,
    };
    keys::save(address, &key)?;
    out.show(&json!({ "address": address.to_string() }), |_| view::done(format!("Saved the key for {address}")));
    if address.is_unencrypted() {
        warn("That address is not https, so others on the network can read the key when it is sent.");
    }
    if let Some(name) = keys::set_variable(address.provider).filter(|_| address.is_default()) {
        warn(format!("{name} is set, and is used instead."));
    }
    Ok(())
}

fn remove(address: &Address, out: Output) -> Result<()> {
    if !keys::remove(address)? {
        return Err(Error::not_found(format!("No key is saved for {address}. `webmcp key list` shows the addresses.")));
    }
    out.show(&json!({ "address": address.to_string() }), |_| view::done(format!("Removed the key for {address}")));
    Ok(())
}

fn list(out: Output) -> Result<()> {
    let mut rows = Vec::new();
    for provider in Provider::ALL {
        if let Some(name) = keys::set_variable(provider) {
            rows.push([Address::of(provider, None)?.to_string(), name.into()]);
        }
    }
    rows.extend(keys::addresses()?.into_iter().map(|address| [address, "key store".into()]));
    if rows.is_empty() && !out.json {
        hint("No key is saved or set. `webmcp key set PROVIDER` saves one, and a local model needs none.");
        return Ok(());
    }
    let listed: Vec<_> = rows.iter().map(|[address, source]| json!({ "address": address, "source": source })).collect();
    let cells = rows.iter().map(|row| row.each_ref().map(|cell| Text::new().plain(cell)));
    out.show(&listed, |_| Table::new(&["ADDRESS", "KEY FROM"]).draw(cells));
    Ok(())
}
