//! A `webmcp.config.json`: where an app is, how to start and enter it, and what to check.

mod config;
mod group;
mod init;
pub mod schema;
mod server;
mod suites;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use self::config::{Config, RouteConfig};
pub use self::config::{EvalsConfig, LintConfig};
pub use self::init::{Created, init};
pub use self::server::{Server, ServerCommand};
use crate::api::{CheckInput, Error, Location, ModelChoice, Result};
use crate::app::{BasicAuth, Route, SetupCall, Target};
use crate::file::short_path;
use crate::suite::Selection;
use crate::{json, origin, variables};

pub const FILE_NAME: &str = "webmcp.config.json";
const MAX_BYTES: usize = 1 << 20;
const SERVER_SECONDS: f64 = 60.0;
const ACCESS_KEYS: [&str; 9] =
    ["storageState", "setup", "headers", "basicAuth", "insecure", "attach", "browserArgs", "waitFor", "timeout"];

/// A file that fits the schema. Variables are read when their key is asked for, so one that is not set fails only the
/// commands that need it.
#[derive(Clone)]
pub struct Project {
    /// Absolute.
    pub file: PathBuf,
    text: String,
    value: Value,
}

impl Project {
    /// The nearest one, from the working folder upwards.
    pub fn find() -> Result<Option<Self>> {
        Self::find_file()?.map(|file| Self::read(&file)).transpose()
    }

    pub fn find_file() -> Result<Option<PathBuf>> {
        let here = std::env::current_dir();
        let here = here.map_err(|cause| Error::bad_input(format!("Cannot use the working folder: {cause}.")))?;
        Ok(here.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.symlink_metadata().is_ok()))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = json::read_text(path, MAX_BYTES)?;
        let file = std::path::absolute(path).unwrap_or(path.into());
        let mut project = Self { file, text, value: Value::Null };
        project.value = match json::parse::<Value>(&project.text) {
            Ok(value) if value.is_object() => value,
            Ok(_) => return Err(project.refusal("", "must be an object, such as {\"url\": \"http://localhost:5173\"}")),
            Err(cause) => {
                let advice = "Correct it: JSON has no comments, and no comma after a last item";
                return Err(Error::bad_input(format!(
                    "{} is not JSON: {cause}. {advice}.",
                    short_path(&project.file).display()
                )));
            }
        };
        let losses = crate::schema::check_input(&CheckInput { schema: Value::Null, text: project.text.clone() });
        let problems = schema::problems(&project.value).into_iter().chain(losses.warnings);
        let messages: Vec<_> =
            problems.map(|problem| project.refusal(&problem.path, problem.message).message).collect();
        if messages.is_empty() { Ok(project) } else { Err(Error::bad_input(messages.join("\n"))) }
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().expect("a file has a folder")
    }

    /// A file as reports name it: from the project's folder, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let path = path.strip_prefix(self.folder()).unwrap_or(path);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Where the file has the value that a JSON Pointer names, or else what is around it.
    pub fn location(&self, pointer: &str) -> Location {
        Location { file: self.relative(&self.file), line: json::line_of(&self.text, pointer) }
    }

    pub fn url(&self) -> Result<String> {
        let url = self.config(&["url"])?.url;
        let page = join(self.folder(), &url);
        let url = if page.is_file() { page.display().to_string() } else { url };
        origin::address(&url).map(String::from).map_err(|error| self.error_at("/url", error))
    }

    /// The app's address, and what it takes to get in.
    pub fn target(&self) -> Result<Target> {
        let config = self.config(&ACCESS_KEYS)?;
        let setup = config.setup.into_iter();
        let profile = |attach: &String| Some(join(self.folder(), attach)).filter(|folder| folder.is_dir());
        Ok(Target {
            url: self.url()?,
            storage_state: config.storage_state.map(|path| join(self.folder(), &path)),
            setup: setup
                .map(|it| SetupCall { tool: it.function_name, arguments: it.arguments.into(), url: it.url })
                .collect(),
            headers: config.headers.into_iter().collect(),
            basic_auth: config.basic_auth.map(|it| BasicAuth { username: it.username, password: it.password }),
            insecure: config.insecure,
            attach: config.attach.map(|attach| profile(&attach).map_or(attach, |folder| folder.display().to_string())),
            browser_args: config.browser_args,
            wait_for: config.wait_for,
            secrets: self.secrets(),
            timeout_ms: config.timeout.map(|seconds| (seconds * 1000.0).ceil() as u64),
        })
    }

    /// The nearest one, if this address is of its origin.
    pub fn find_for(url: &str) -> Result<Option<Self>> {
        let origin_of = |url: &str| origin::of_url(origin::address(url).ok()?.as_str());
        let is_its_own = |project: &Self| {
            project.url().ok().and_then(|own| origin_of(&own)).is_some_and(|own| Some(own) == origin_of(url))
        };
        Ok(Self::find()?.filter(is_its_own))
    }

    /// What the nearest project says about getting into this address.
    pub fn target_for(url: &str) -> Result<Target> {
        let target = Self::find_for(url)?.map(|project| project.target()).transpose()?;
        Ok(Target { url: url.into(), ..target.unwrap_or_default() })
    }

    pub fn browser_args(&self) -> Result<Vec<String>> {
        Ok(self.config(&["browserArgs"])?.browser_args)
    }

    /// At least one.
    pub fn routes(&self) -> Result<Vec<Route>> {
        let (target, mut routes) = (Target::at(self.url()?), Vec::new());
        for (at, route) in self.config(&["routes"])?.routes.into_iter().enumerate() {
            let route = match route {
                RouteConfig::Path(path) => Route::at(path),
                RouteConfig::Detailed { path, wait_for } => Route { path, wait_for },
            };
            target.url_of(&route).map_err(|error| self.error_at(&format!("/routes/{at}"), error))?;
            routes.push(route);
        }
        Ok(if routes.is_empty() { vec![Route::default()] } else { routes })
    }

    pub fn server(&self) -> Result<Option<ServerCommand>> {
        let Some(server) = self.config(&["server"])?.server else { return Ok(None) };
        let url = origin::address(&server.url.map_or_else(|| self.url(), Ok)?);
        let url = url.map_err(|error| self.error_at("/server/url", error))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(self.refusal("/server", "needs an http or https address to wait for. Give it a \"url\""));
        }
        Ok(Some(ServerCommand {
            command: server.command,
            folder: self.folder().into(),
            url,
            timeout: Duration::from_secs_f64(server.timeout.unwrap_or(SERVER_SECONDS)),
            place: self.place("/server/command"),
        }))
    }

    /// Each file once, in the order of the patterns.
    pub fn suite_files(&self) -> Result<Vec<PathBuf>> {
        self.files("/suites", &self.config(&["suites"])?.suites)
    }

    /// None unless it asks for evals.
    pub fn evals(&self) -> Result<Option<EvalsConfig>> {
        Ok(self.config(&["evals"])?.evals)
    }

    /// The suites whose messages go to a model; none unless it asks for evals.
    pub fn eval_files(&self) -> Result<Vec<PathBuf>> {
        match self.evals()? {
            Some(evals) if evals.suites.is_empty() => self.suite_files(),
            evals => self.files("/evals/suites", &evals.unwrap_or_default().suites),
        }
    }

    pub fn recording(&self) -> Result<Option<PathBuf>> {
        Ok(self.evals()?.and_then(|evals| evals.recording).map(|path| join(self.folder(), &path)))
    }

    fn files(&self, pointer: &str, patterns: &[String]) -> Result<Vec<PathBuf>> {
        let mut files = indexmap::IndexSet::new();
        for (at, pattern) in patterns.iter().enumerate() {
            let found = suites::matching(self.folder(), pattern);
            files.extend(found.map_err(|fault| self.refusal(&format!("{pointer}/{at}"), fault))?);
        }
        Ok(files.into_iter().collect())
    }

    pub fn snapshot(&self) -> Result<Option<PathBuf>> {
        Ok(self.config(&["snapshot"])?.snapshot.map(|path| join(self.folder(), &path)))
    }

    pub fn lint(&self) -> Result<LintConfig> {
        let lint = self.config(&["lint"])?.lint;
        for (at, skip) in lint.skip.iter().enumerate() {
            crate::lint::check_skip(skip).map_err(|error| self.error_at(&format!("/lint/skip/{at}"), error))?;
        }
        Ok(lint)
    }

    pub fn model(&self) -> Result<Option<ModelChoice>> {
        let model = self.config(&["model"])?.model.map(|model| model.parse()).transpose();
        model.map_err(|error| self.error_at("/model", error))
    }

    pub fn selection(&self) -> Result<Selection> {
        let Config { workers, shard, grep, .. } = self.config(&["workers", "shard", "grep"])?;
        let shard = shard.map(|shard| shard.parse()).transpose();
        let shard = shard.map_err(|advice| self.refusal("/shard", format!("is not a shard: {advice}")))?;
        Ok(Selection { workers: workers.map(|workers| workers as u8), shard, grep })
    }

    /// The values of its variables, to be redacted. Addresses and paths are not among them: a report is about those.
    pub fn secrets(&self) -> Vec<String> {
        let places = ["/setup", "/headers", "/basicAuth", "/attach", "/browserArgs", "/server/command"];
        let values = |place| variables::substitute(&mut self.value.pointer(place)?.clone(), &self.file, place).ok();
        places.into_iter().filter_map(values).flat_map(|variables| variables.values).collect()
    }

    /// These keys with their variables read, and the defaults of the others.
    fn config(&self, keys: &[&str]) -> Result<Config> {
        let mut part: Value = keys.iter().filter_map(|key| Some((*key, self.value.get(key)?.clone()))).collect();
        variables::resolve(&mut part, short_path(&self.file), "")?;
        Config::deserialize(part).map_err(|cause| self.refusal("", format!("cannot be read: {cause}")))
    }

    /// The error for a value, where `fault` continues a sentence that starts with its name.
    pub fn refusal(&self, pointer: &str, fault: impl Display) -> Error {
        let subject = if pointer.is_empty() { "The file" } else { pointer };
        Error::bad_input(format!("{}: {subject} {fault}.", self.place(pointer)))
    }

    fn error_at(&self, pointer: &str, error: Error) -> Error {
        Error::bad_input(format!("{}: {pointer}: {error}", self.place(pointer)))
    }

    fn place(&self, pointer: &str) -> String {
        format!("{}:{}", short_path(&self.file).display(), self.location(pointer).line)
    }
}

/// Going by components drops `.` parts, so that one file has one name.
fn join(folder: &Path, path: &str) -> PathBuf {
    folder.join(path).components().collect()
}
