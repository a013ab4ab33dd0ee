//! The data folder, which also selects the service.

use std::path::{Path, PathBuf};

use interprocess::local_socket::Name;
use sha2::{Digest, Sha256};

use crate::api::{Context, Error, Result};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `WEBMCP_HOME`, or the platform's own place.
    pub fn from_env() -> Result<Self> {
        let chosen = std::env::var_os("WEBMCP_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(|| Some(dirs::data_local_dir()?.join("webmcp-inspector")));
        Self::at(&path.ok_or_else(|| Error::failed("This user has no data folder. Set WEBMCP_HOME to one."))?)
    }

    pub fn at(path: &Path) -> Result<Self> {
        let attempt = format!("Cannot use {} as the data folder (WEBMCP_HOME chooses another)", path.display());
        create_private_dir(path).and_then(|()| dunce::canonicalize(path)).map(Self).context(attempt)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("calls.sqlite")
    }

    /// The calls that the database could not take when the service stopped, a line each.
    pub fn unwritten_calls(&self) -> PathBuf {
        self.0.join("calls.unwritten")
    }

    pub fn last_call_id(&self) -> PathBuf {
        self.0.join("calls.last-id")
    }

    pub fn spare_space(&self) -> PathBuf {
        self.0.join("spare-space")
    }

    pub fn rules(&self) -> PathBuf {
        self.0.join("rules.json")
    }

    /// The addresses that have a key in the system's key store, a line each.
    pub fn key_addresses(&self) -> PathBuf {
        self.0.join("key-addresses")
    }

    pub fn profile(&self) -> PathBuf {
        self.0.join("profile")
    }

    pub fn demo_port(&self) -> PathBuf {
        self.0.join("demo-port")
    }

    pub fn service_log(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn lock(&self) -> PathBuf {
        self.0.join("service.lock")
    }

    /// A short hash of the folder's path, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        format!("{:.16x}", Sha256::digest(self.0.as_os_str().as_encoded_bytes()))
    }

    /// The socket lies in a folder that only this user can enter. Its place does not depend on `XDG_RUNTIME_DIR` or
    /// `TMPDIR`, because MCP hosts remove those from the environment.
    #[cfg(unix)]
    pub fn socket(&self) -> Result<Name<'static>> {
        use std::os::unix::fs::MetadataExt;

        use interprocess::local_socket::{GenericFilePath, ToFsName};

        const LONGEST_SOCKET_PATH: usize = 103;
        let user = rustix::process::geteuid().as_raw();
        let mut path = self.0.join("run/service.sock");
        if path.as_os_str().len() > LONGEST_SOCKET_PATH {
            path = format!("/tmp/webmcp-{user}/{}.sock", self.fingerprint()).into();
        }
        let folder = path.parent().expect("both paths have a folder");
        let attempt = format!("Cannot keep the service's socket in {}", folder.display());
        let metadata = create_private_dir(folder).and_then(|()| folder.symlink_metadata()).context(&attempt)?;
        if metadata.uid() != user || metadata.mode() & 0o077 != 0 {
            return Err(Error::failed(format!("{attempt}: other users can enter that folder. Remove it.")));
        }
        path.to_fs_name::<GenericFilePath>().context(attempt)
    }

    #[cfg(windows)]
    pub fn socket(&self) -> Result<Name<'static>> {
        use interprocess::local_socket::{GenericNamespaced, ToNsName};

        format!("webmcp-{}", self.fingerprint()).to_ns_name::<GenericNamespaced>().context("Cannot name the pipe")
    }
}

pub fn create_private_dir(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
