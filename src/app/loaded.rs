//! Whether a page is the app's, and not an error page.

use super::App;
use crate::api::{CauseKind, Doctor, Error, GaveUp, Page, Result, Scope, Severity};

const FATAL: [CauseKind; 5] = [
    CauseKind::HttpError,
    CauseKind::Unreachable,
    CauseKind::BadCertificate,
    CauseKind::ScriptError,
    CauseKind::OpenDialog,
];

impl App {
    /// An error page has no tools, which must not pass for the app having none.
    /// It also fails if a tool that was waited for never came.
    pub async fn check_loaded(&self, page: &Page) -> Result<()> {
        if page.tool_count == 0 {
            let scope = Scope { frame: Some(page.id.clone()), ..Scope::default() };
            let frames = self.client().send(Doctor { scope }).await?;
            let mut causes = frames.iter().flat_map(|frame| &frame.causes);
            if let Some(cause) = causes.find(|it| it.severity == Severity::Error && FATAL.contains(&it.kind)) {
                let message = format!("{} has no tools. {}\n{}", page.url, cause.message, cause.fix);
                return Err(self.redact(Error::failed(message)));
            }
        }
        page.gave_up.clone().map(GaveUp::into_warning).transpose().map(drop)
    }
}
