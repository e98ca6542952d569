//! Exports. The trace is written here, and `scripts/export.js` hands it to a worker.

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use regscope_trace::Trace;
use serde::Serialize;
use web_sys::Blob;

use super::App;
use crate::files::{self, download, export_dialog, export_now, settled};
use crate::lazy::{Later, UNFETCHED, Unfetched, in_part};
use crate::state::Tab;
use crate::work::{Job, Progress};

const EXPORTING: Progress = Progress::Doing("Exporting");
const CHUNK_BYTES: usize = 256 << 10;

/// The fields of the exporters' request that the menu decides.
#[derive(Serialize)]
struct Request<'a> {
    format: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<&'a str>,
    step: Option<usize>,
}

impl App {
    /// With no format, a dialog asks.
    pub fn export(self, format: Option<&'static str>) {
        let Some(replay) = self.session.replay() else { return };
        let request = self.request(format, replay.steps());
        self.refusal.set(None);
        let mut job = self.exporting.begin(EXPORTING);
        spawn_local(async move {
            let written = match writing(replay.trace(), &mut job).await {
                Ok(writing) => writing.await,
                Err(Unfetched) => {
                    return self.refusal.set(Some(format!("Cannot export: {UNFETCHED}.")));
                }
            };
            let Some(trace) = written.filter(|_| job.is_current()) else { return };
            let name = &replay.trace().listing.name;
            let outcome = match format {
                Some("json") => return download(&format!("{name}.trace.json"), &trace),
                Some(_) => settled(export_now(&trace, name, &request)).await,
                None => return export_dialog(&trace, name, &request),
            };
            if let Some(why) = outcome.err().filter(|_| job.is_current()) {
                self.refusal.set(Some(format!("Cannot export: {why}.")));
            }
        });
    }

    pub(super) fn stop_exporting(self) {
        self.exporting.cancel();
        files::stop_exporting();
    }

    /// The picture that a figure is of: its name for the exporters, and its title.
    pub fn figure(self) -> (&'static str, &'static str) {
        match self.tab.get() {
            Tab::Flow | Tab::Liveness => ("cfg", "Control flow"),
            Tab::Interference => ("interference", "Interference"),
            _ => ("timeline", "Timeline"),
        }
    }

    fn request(self, format: Option<&str>, last_step: usize) -> String {
        let view = match (self.figure().0, format) {
            (_, Some("csv" | "perfetto" | "c1")) => None,
            ("timeline", Some("dot")) => Some("interference"),
            (view, _) => Some(view),
        };
        let step = Some(self.player.step()).filter(|&step| view.is_some() && step < last_step);
        serde_json::to_string(&Request { format, view, step }).expect("a request is plain data")
    }
}

in_part!(
    traces,
    fn writing<'a>(trace: &'a Trace, job: &'a mut Job) -> Later<'a, Option<Blob>> {
        Box::pin(blob(trace, job))
    }
);

/// Gives nothing if it was cancelled.
async fn blob(trace: &Trace, job: &mut Job) -> Option<Blob> {
    let (chunks, mut chunk) = (Array::new(), String::new());
    let flush = |chunk: &mut String| {
        let bytes = Uint8Array::from(std::mem::take(chunk).as_bytes());
        Some(chunks.push(&Blob::new_with_u8_array_sequence(&Array::of1(&bytes)).ok()?.into()))
    };
    for part in trace.json_parts() {
        chunk += &part;
        if chunk.len() > CHUNK_BYTES {
            flush(&mut chunk)?;
        }
        job.breathe(EXPORTING).await?;
    }
    flush(&mut chunk)?;
    Blob::new_with_blob_sequence(&chunks).ok()
}
