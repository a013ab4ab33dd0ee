use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([webmcp::client::SERVICE_ARGUMENT]) {
        return webmcp::service::run();
    }
    webmcp::cli::run()
}
