//! The desktop window: a webview whose requests go to the service.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod chat;
mod checks;
mod connection;
mod evals;
mod handler;
mod links;
mod menu;
mod models;
mod signals;
mod window;

use std::process::ExitCode;

use clap::Parser;
use tauri::{Manager, RunEvent, WindowEvent};
use webmcp::api::{Context, Result};
use webmcp::client::SERVICE_ARGUMENT;
use webmcp::home::Home;

use crate::checks::runner::Runner;
use crate::connection::Connection;
use crate::evals::reports::Reports;
use crate::links::Arguments;
use crate::signals::Signals;

fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([SERVICE_ARGUMENT]) {
        return webmcp::service::run();
    }
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    #[cfg(target_os = "linux")]
    check_display()?;
    let home = Home::from_env()?;
    let mut context = tauri::generate_context!();
    // The single-instance plugin allows one window for each identifier, and each data folder needs its own.
    context.config_mut().identifier += &format!(".home{}", home.fingerprint());

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| links::on_second_start(app, arguments)))
        .plugin(tauri_plugin_deep_link::init())
        .plugin(tauri_plugin_dialog::init())
        .manage(Connection::new(home.clone()))
        .manage(Runner::default())
        .manage(Reports::default())
        .manage(Signals::default())
        .invoke_handler(tauri::generate_handler![
            connection::request,
            connection::cancel_request,
            connection::mcp_server,
            chat::take_turn,
            chat::preview_offer,
            checks::source::list_tests,
            checks::source::wait_for_edit,
            checks::runner::run_tests,
            checks::runner::start_server,
            checks::runner::has_server,
            checks::runner::stop_tests,
            checks::page::open_page,
            checks::step::describe_call,
            checks::snapshot::save_snapshot,
            checks::snapshot::diff_snapshot,
            evals::run::list_eval,
            evals::run::run_eval,
            evals::reports::get_run,
            evals::reports::compare_evals,
            evals::reports::save_eval,
            evals::reports::open_eval,
            evals::reports::forget_eval,
            evals::tools::list_eval_tools,
            evals::tools::count_tokens,
            evals::tools::read_overrides,
            evals::tools::save_overrides,
            evals::improve::plan_improve,
            evals::improve::run_improve,
            evals::generate::list_draft_tools,
            evals::generate::plan_generate,
            evals::generate::run_generate,
            links::format_link,
            models::local_models,
            models::model_destination,
            models::save_key,
            models::remove_key,
            signals::subscribe,
            window::come_forward,
            window::quit,
        ])
        .setup(move |app| {
            window::open(app, &home)?;
            if cfg!(target_os = "macos") {
                menu::install(app.handle())?;
            }
            links::listen(app.handle(), arguments);
            Ok(())
        })
        .build(context)
        .context("Cannot open the window")?;

    app.run(|app, event| {
        match event {
            RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => api.prevent_close(),
            RunEvent::ExitRequested { code: None, api, .. } if !app.webview_windows().is_empty() => api.prevent_exit(),
            // Quit in the Dock and logging out cannot be held back, but the browsers can still be released.
            RunEvent::Exit if cfg!(target_os = "macos") => {
                tauri::async_runtime::block_on(app.state::<Runner>().stop());
                return drop(tauri::async_runtime::block_on(window::release_browsers(app, true)));
            }
            _ => return,
        }
        tauri::async_runtime::spawn(window::quit(app.clone(), false));
    });
    Ok(())
}

/// Tauri would panic.
#[cfg(target_os = "linux")]
fn check_display() -> Result<()> {
    gtk::init().map_err(|_| {
        let named = ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find_map(|name| {
            let display = std::env::var(name).ok().filter(|display| !display.is_empty())?;
            Some(format!("{name}={display} cannot be reached"))
        });
        webmcp::api::Error::failed(format!(
            "The window needs a display, and {}. The command line works without one: see `webmcp --help`.",
            named.unwrap_or("neither DISPLAY nor WAYLAND_DISPLAY is set".into())
        ))
    })
}
