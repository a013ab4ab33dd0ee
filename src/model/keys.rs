//! Which key goes to which address.
//!
//! Only the user chooses an address: in an option, in the window or in a variable. No project file can.

use super::address::{Address, address_variable};
pub use super::store::{addresses, remove};
use super::{store, variable};
use crate::api::{Error, KeySource, Provider, Result};

pub const MAX_BYTES: usize = 8 << 10;

/// It has no `Debug` or `Serialize`, so that it cannot be written by accident.
pub(super) struct Key {
    pub text: String,
    pub source: KeySource,
}

/// The providers' usual variables, the preferred one first.
fn variables(provider: Provider) -> &'static [&'static str] {
    match provider {
        Provider::OpenAi => &["OPENAI_API_KEY"],
        Provider::Anthropic => &["ANTHROPIC_API_KEY"],
        Provider::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        Provider::Ollama => &["OLLAMA_API_KEY"],
    }
}

/// Windows ignores the case of a variable's name.
pub fn is_key_variable(name: &str) -> bool {
    Provider::ALL.into_iter().flat_map(variables).any(|known| known.eq_ignore_ascii_case(name))
}

/// The name of the variable that holds a key for this provider.
pub fn set_variable(provider: Provider) -> Option<&'static str> {
    variables(provider).iter().copied().find(|name| variable(name).is_some())
}

/// A variable is meant for the default address, so at any other a key that was saved for it comes first.
pub(super) fn source(address: &Address) -> Result<Option<KeySource>> {
    let saved = addresses()?.contains(&address.to_string()).then_some(KeySource::Store);
    let in_variable = set_variable(address.provider).map(|name| KeySource::Variable { name: name.into() });
    Ok(choose(in_variable, saved, address.is_default(), address.is_unencrypted()))
}

fn choose<T>(in_variable: Option<T>, saved: Option<T>, is_default: bool, is_unencrypted: bool) -> Option<T> {
    if is_default { in_variable.or(saved) } else { saved.or(in_variable.filter(|_| !is_unencrypted)) }
}

pub(super) fn find(address: &Address) -> Result<Option<Key>> {
    let Some(source) = source(address)? else {
        return if address.needs_key() { Err(missing(address)) } else { Ok(None) };
    };
    let text = match &source {
        KeySource::Variable { name } => checked(&variable(name).unwrap_or_default(), &format!("The key in {name}"))?,
        KeySource::Store => store::read(address)?,
    };
    Ok(Some(Key { text, source }))
}

pub fn save(address: &Address, key: &str) -> Result<()> {
    store::write(address, &checked(key, "The key")?)
}

fn checked(key: &str, subject: &str) -> Result<String> {
    let fault = match key.trim() {
        "" => "is empty",
        key if key.len() > MAX_BYTES => "is longer than any key",
        key if !key.bytes().all(|byte| byte.is_ascii_graphic()) => "has a space or a character that no key has",
        key => return Ok(key.into()),
    };
    Err(Error::bad_input(format!("{subject} {fault}. Copy it again from the provider.")))
}

pub(super) fn missing(address: &Address) -> Error {
    Error::bad_input(format!("{address} needs a key. {}", advice(address, None)))
}

/// What to do about a key that is missing or was refused.
pub(super) fn advice(address: &Address, sent: Option<&KeySource>) -> String {
    let save = format!("save one in the window or with `{}`", command("set", address));
    match (sent, set_variable(address.provider)) {
        (Some(KeySource::Variable { name }), _) => format!("The key came from {name}. Put a valid one there."),
        (Some(KeySource::Store), _) => format!("The key came from the key store. To replace it, {save}."),
        (None, Some(name)) => format!(
            "{name} was not sent, because the connection is not encrypted. Use https, or {save}, or put the address \
             in {} to allow it.",
            address_variable(address.provider)
        ),
        (None, None) => format!("Set {}, or {save}.", variable_for(address)),
    }
}

pub(super) fn variable_for(address: &Address) -> &'static str {
    variables(address.provider)[0]
}

/// The `webmcp key` command for an address.
pub(super) fn command(action: &str, address: &Address) -> String {
    let option = if address.is_default() { String::new() } else { format!(" --base-url {address}") };
    format!("webmcp key {action} {}{option}", address.provider)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_goes_unencrypted_only_to_the_address_in_the_variable_beside_it() {
        let address = Address::parse(Provider::OpenAi, "http://box.example:8000").unwrap();
        assert!(address.is_unencrypted());
        assert_eq!(choose(Some("variable"), None, false, true), None);
        assert_eq!(choose(Some("variable"), None, true, true), Some("variable"));
        assert_eq!(choose(Some("variable"), Some("saved"), false, true), Some("saved"));
    }

    #[test]
    fn only_loopback_is_local() {
        let is_local = |typed| Address::parse(Provider::OpenAi, typed).unwrap().is_local();
        assert!(["localhost:1", "127.0.0.2:1", "[::1]:1", "0.0.0.0:1"].into_iter().all(is_local));
        assert!(!["localhost.example", "127.0.0.1.example", "192.0.2.1"].into_iter().any(is_local));
    }
}
