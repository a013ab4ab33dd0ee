//! The service's life as a process: one for each data folder, for as long as it is needed.

use std::fs::{File, TryLockError};
use std::process::ExitCode;
use std::time::Duration;

use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::EnvFilter;

use super::{Service, Shared, socket};
use crate::api::{Context, Result, Stopped, VERSION};
use crate::home::{Home, create_private_dir};

/// How long an unneeded service stays, so that a script's next command need not start another.
const LINGER: Duration = Duration::from_secs(1);
const LAST_REPLIES: Duration = Duration::from_secs(2);

pub fn run() -> ExitCode {
    // A session of its own, so that Ctrl-C in the terminal that started it does not end it.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    // One thread: the work for a message is far shorter than a hand-over between threads.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("Cannot start");
    let outcome = runtime.and_then(|runtime| {
        let outcome = runtime.block_on(serve());
        // This closes the sockets. It comes after the lock is released, as a client may then start a new service.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve() -> Result<()> {
    let home = Home::from_env()?;
    let Some(_lock) = lock(&home)? else { return Ok(()) };
    let _ = std::env::set_current_dir(home.path());
    start_logging(&home);
    let listener = socket::listen(&home)?;
    let service = Service::open(home).await?;
    tracing::info!(version = VERSION, "started");
    tokio::select! {
        () = socket::accept(service, listener) => {}
        () = apply_rule_edits(service) => {}
        () = until_unneeded(service) => {}
        () = service.stopping.cancelled() => {}
        () = terminated() => {}
    }
    service.browsers.release(|_| true).await;
    // The callers of the calls that have just ended are told why.
    service.open_runs.close();
    let _ = tokio::time::timeout(LAST_REPLIES, service.open_runs.wait()).await;
    service.stopped.send_replace(service.store.close().await);
    let _ = tokio::time::timeout(LAST_REPLIES, service.stopped.closed()).await;
    tracing::info!("stopped");
    Ok(())
}

impl Service {
    /// Returns once the log is closed, just before the process ends.
    pub(super) async fn stop(&self) -> Stopped {
        let mut stopped = self.stopped.subscribe();
        self.stopping.cancel();
        let _ = stopped.changed().await;
        *stopped.borrow()
    }
}

/// None if another service has the folder.
fn lock(home: &Home) -> Result<Option<File>> {
    let attempt = format!("Cannot lock {} (WEBMCP_HOME chooses another data folder)", home.lock().display());
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).read(true).open(home.lock()).context(&attempt)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        locked => locked.map(|()| Some(file)).context(attempt),
    }
}

/// If the log file cannot be opened, the service runs without one.
fn start_logging(home: &Home) {
    let _ = create_private_dir(&home.service_log());
    let files = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(7);
    let Ok(files) = files.filename_prefix("service").filename_suffix("log").build(home.service_log()) else { return };
    // Libraries would log whole messages, with the inputs and results in them.
    let chosen = std::env::var("WEBMCP_LOG").unwrap_or("info".into());
    let filter = EnvFilter::new(format!("{chosen},tungstenite=warn,async_tungstenite=warn,sqlx=error"));
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(files).with_ansi(false);
    logger.log_internal_errors(false).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(at = ?panic.location(), "panicked")));
}

async fn apply_rule_edits(service: Shared) {
    loop {
        service.rules.edited().await;
        service.apply_rules().await;
    }
}

async fn until_unneeded(service: Shared) {
    let mut clients = service.clients.watch();
    let mut revisions = service.revisions.subscribe();
    loop {
        let unneeded = clients.borrow_and_update().is_empty() && !service.browsers.any_live();
        tokio::select! {
            _ = clients.changed() => {}
            _ = revisions.changed() => {}
            () = tokio::time::sleep(LINGER), if unneeded => return,
        }
    }
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}
