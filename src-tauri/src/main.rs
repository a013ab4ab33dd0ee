//! The desktop window: a webview whose requests go to the service.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod connection;
mod handler;
mod links;
mod signals;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use tauri::{Manager, RunEvent, WindowEvent};
use webmcp::api::{Context, Result, SuiteReport};
use webmcp::client::SERVICE_ARGUMENT;
use webmcp::home::Home;

use crate::connection::Connection;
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
    let home = Home::from_env()?;
    let mut context = tauri::generate_context!();
    // The identifier is what keeps the window single, and each data folder has a window of its own.
    context.config_mut().identifier += &format!(".home{}", home.fingerprint());

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| links::on_second_start(app, arguments)))
        .plugin(tauri_plugin_deep_link::init())
        .plugin(tauri_plugin_dialog::init())
        .manage(Connection::new(home.clone()))
        .manage(Signals::default())
        .invoke_handler(tauri::generate_handler![
            connection::request,
            connection::mcp_server,
            run_suite,
            links::format_link,
            signals::subscribe,
            window::come_forward,
            window::quit,
        ])
        .setup(move |app| {
            window::open(app, &home)?;
            links::listen(app.handle(), arguments);
            Ok(())
        })
        .build(context)
        .context("Cannot open the window")?;

    app.run(|app, event| {
        match event {
            RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => api.prevent_close(),
            RunEvent::ExitRequested { code: None, api, .. } if !app.webview_windows().is_empty() => api.prevent_exit(),
            _ => return,
        }
        tauri::async_runtime::spawn(window::quit(app.clone(), false));
    });
    Ok(())
}

#[tauri::command]
async fn run_suite(path: PathBuf, url: String) -> Result<SuiteReport> {
    webmcp::suite::run(&path, &url).await
}
