//! Opens and migrates the database, and names its faults.

use std::path::Path;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{ConnectOptions, Connection, SqliteConnection, SqlitePool};
use tokio::sync::Mutex;

use super::writer::Writer;
use crate::api::{CallId, Error};

/// The stored format. Each migration sets `user_version` to its own number.
pub const FORMAT_VERSION: i64 = 3;
static MIGRATOR: Migrator = sqlx::migrate!("src/service/store/migrations");

pub struct Database {
    /// The lock is fair, so live calls are written between the steps of a long import or deletion.
    pub writer: Mutex<Writer>,
    pub readers: SqlitePool,
    pub last_id: CallId,
}

impl Database {
    pub async fn open(path: &Path) -> Result<Self, Fault> {
        create_private(path)?;
        let options = SqliteConnectOptions::new()
            .filename(path)
            .busy_timeout(Duration::from_millis(250))
            .disable_statement_logging();
        let opened = match Self::connect(options.clone()).await {
            // This needs no `-shm` file, but keeps other programs out of the database.
            Err(Fault::Full) if cfg!(unix) => Self::connect(options.vfs("unix-excl")).await,
            opened => opened,
        };
        opened.map_err(|fault| if fault == Fault::Full { Fault::TooFullToOpen } else { fault })
    }

    async fn connect(options: SqliteConnectOptions) -> Result<Self, Fault> {
        let mut connection = options.connect().await?;
        if let Err(fault) = migrate(&mut connection).await {
            _ = connection.close().await;
            return Err(fault);
        }
        let last_id = "SELECT max(id) FROM (
            SELECT 0 AS id UNION SELECT seq FROM sqlite_sequence WHERE name = 'calls' UNION SELECT last FROM imports
        )";
        let last_id = sqlx::query_scalar(last_id).fetch_one(&mut connection).await?;
        let pool = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false);
        let readers = pool.idle_timeout(None).max_lifetime(None).connect_lazy_with(options.pragma("query_only", "on"));
        Ok(Self { writer: Mutex::new(Writer::new(connection)), readers, last_id })
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.lock().await.close().await;
    }
}

/// SQLite gives its other files the mode of this one.
fn create_private(path: &Path) -> Result<(), Fault> {
    match path.metadata() {
        Ok(file) if file.permissions().readonly() => Err(Fault::ReadOnly),
        Ok(_) => Ok(()),
        Err(_) => super::private_file(path).map(drop).map_err(|cause| Fault::Io(cause.to_string())),
    }
}

async fn migrate(connection: &mut SqliteConnection) -> Result<(), Fault> {
    let look = "SELECT user_version, (SELECT count(*) FROM sqlite_schema WHERE tbl_name != '_sqlx_migrations')
        FROM pragma_user_version";
    match sqlx::query_as::<_, (i64, i64)>(look).fetch_one(&mut *connection).await? {
        // An empty file has nothing to lose, and waiting for the disk would slow the first start.
        (0, 0) => {
            let fresh = "PRAGMA synchronous = off; PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal";
            sqlx::raw_sql(fresh).execute(&mut *connection).await?;
        }
        (0, _) => return Err(Fault::Damaged("it is another program's database".into())),
        (version, _) if version > FORMAT_VERSION => return Err(Fault::Newer(version)),
        _ => {}
    }
    MIGRATOR.run_direct(None, &mut *connection, false).await?;
    let settings = "PRAGMA synchronous = normal; PRAGMA secure_delete = on; PRAGMA temp_store = memory;
        PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -8192";
    sqlx::raw_sql(settings).execute(connection).await?;
    Ok(())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Locked,
    Full,
    /// There is no room to create or migrate it, so calls cannot be deleted either.
    TooFullToOpen,
    ReadOnly,
    Io(String),
    Damaged(String),
    Newer(i64),
    Closed,
    /// The request is at fault, not the database.
    Request(Error),
}

impl Fault {
    /// Trying again cannot help, and could do harm.
    pub fn is_permanent(&self) -> bool {
        matches!(self, Self::ReadOnly | Self::Damaged(_) | Self::Newer(_))
    }

    pub fn explain(&self, path: &Path) -> Error {
        const RESTART: &str = "then run `webmcp stop`";
        let cause = match self {
            Self::Request(error) => return error.clone(),
            Self::Closed => "is closed, as the service is stopping. Try again".into(),
            Self::Locked => {
                format!("is locked by another program. Close that program; if this message stays, {RESTART}")
            }
            Self::Full => {
                let way_out = "Free some space, or delete calls with `webmcp forget`";
                format!("cannot grow, as the disk is full. {way_out}; if this message stays, {RESTART}")
            }
            Self::TooFullToOpen => {
                format!("cannot be created or upgraded, as the disk is full. Free a few megabytes, {RESTART}")
            }
            Self::ReadOnly => format!("is read-only. Make it and its folder writable, {RESTART}"),
            Self::Io(cause) => format!("cannot be used ({cause}). Check the disk's space and permissions, {RESTART}"),
            Self::Damaged(cause) => format!("is damaged ({cause}). Move it aside to start a new log, {RESTART}"),
            Self::Newer(version) => format!(
                "has format {version}, newer than this version's {FORMAT_VERSION}. \
                 Upgrade WebMCP Inspector or move the file aside, {RESTART}"
            ),
        };
        Error::failed(format!("The log {} {cause}.", path.display()))
    }
}

impl From<sqlx::Error> for Fault {
    fn from(error: sqlx::Error) -> Self {
        let sqlx::Error::Database(cause) = &error else {
            return if matches!(error, sqlx::Error::PoolClosed) { Self::Closed } else { Self::Io(error.to_string()) };
        };
        const CANNOT_GROW_SHM_FILE: u32 = 4874;
        let code = cause.code().and_then(|code| code.parse::<u32>().ok());
        // The low byte is SQLite's primary result code.
        match code.map(|code| code & 0xff) {
            _ if code == Some(CANNOT_GROW_SHM_FILE) => Self::Full,
            Some(5 | 6) => Self::Locked,
            Some(8) => Self::ReadOnly,
            Some(11 | 26) => Self::Damaged(cause.message().into()),
            Some(13) => Self::Full,
            _ => Self::Io(cause.message().into()),
        }
    }
}

impl From<MigrateError> for Fault {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
            MigrateError::VersionMissing(version) => Self::Newer(version),
            other => Self::Damaged(other.to_string()),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Request(Error::failed(format!("A record in the log cannot be read ({error}).")))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Request(error)
    }
}
