//! Keys in the system's key store, each under its address.
//!
//! A file in the data folder lists the addresses. So the store, which may ask for a password, is opened only for a key
//! that it has.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use keyring::Entry;

use super::{Address, keys};
use crate::api::{Context, Error, Result};
use crate::file;
use crate::home::Home;

const SERVICE: &str = "WebMCP Inspector";

/// The addresses that have a saved key.
pub fn addresses() -> Result<BTreeSet<String>> {
    let path = Home::from_env()?.key_addresses();
    match std::fs::read(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
        read => {
            let bytes = read.context(format!("Cannot read {}", path.display()))?;
            Ok(String::from_utf8_lossy(&bytes).split_whitespace().map(String::from).collect())
        }
    }
}

pub fn read(address: &Address) -> Result<String> {
    with_entry(address, Entry::get_password).map_err(|cause| {
        let (set, remove) = (keys::command("set", address), keys::command("remove", address));
        Error::failed(format!(
            "Cannot read the key that was saved for {address}: {}. Unlock the key store, or save the key again with \
             `{set}`, or forget it with `{remove}`.",
            reason(&cause)
        ))
    })
}

pub fn write(address: &Address, key: &str) -> Result<()> {
    with_entry(address, |entry| entry.set_password(key)).map_err(|cause| {
        let variable = keys::variable_for(address);
        Error::failed(format!("Cannot save the key: {}. Put it in the variable {variable} instead.", reason(&cause)))
    })?;
    change_list(|list| list.insert(address.to_string())).map(drop)
}

/// Says whether there was a key.
pub fn remove(address: &Address) -> Result<bool> {
    let was_listed = change_list(|list| list.remove(&address.to_string()))?;
    match with_entry(address, Entry::delete_credential) {
        Ok(()) => Ok(true),
        Err(keyring::Error::NoEntry) => Ok(was_listed),
        Err(keyring::Error::NoDefaultStore) if !was_listed => Ok(false),
        Err(cause) => Err(Error::failed(format!(
            "The key for {address} is no longer used, but may still be in the key store: {}. Unlock the store, and \
             remove the key again.",
            reason(&cause)
        ))),
    }
}

fn change_list(change: impl FnOnce(&mut BTreeSet<String>) -> bool) -> Result<bool> {
    let mut list = addresses()?;
    let changed = change(&mut list);
    if changed {
        file::write(&Home::from_env()?.key_addresses(), &list.into_iter().map(|it| it + "\n").collect::<String>())?;
    }
    Ok(changed)
}

/// On a thread of its own, because the store's library may start a runtime, which it cannot do inside ours.
fn with_entry<T: Send>(address: &Address, act: impl FnOnce(&Entry) -> keyring::Result<T> + Send) -> keyring::Result<T> {
    let work = || act(&Entry::new(SERVICE, &address.to_string())?);
    std::thread::scope(|scope| scope.spawn(work).join()).expect("the key store does not panic")
}

fn reason(cause: &keyring::Error) -> String {
    match cause {
        keyring::Error::NoDefaultStore => "this session has no key store, such as GNOME Keyring or KWallet".into(),
        keyring::Error::NoEntry => "the key store no longer has it".into(),
        other => format!("the key store says \"{other}\""),
    }
}
