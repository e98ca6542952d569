//! Long work, in slices short enough that the page never stops answering.
//!
//! Each kind of work has at most one job. Beginning another cancels it, and so does closing the
//! view that owns the work.

use std::fmt;

use js_sys::Date;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

const SLICE_MS: f64 = 15.0;

#[wasm_bindgen(module = "/scripts/pause.js")]
extern "C" {
    fn pause(milliseconds: i32) -> js_sys::Promise;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Doing(&'static str),
    Reading { done: usize, of: usize },
    Allocating { steps: usize },
    Sweeping { regs: u8 },
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Progress::Doing(what) => write!(out, "{what}…"),
            Progress::Reading { done, of } => write!(out, "Reading… {}%", done / (of / 100 + 1)),
            Progress::Allocating { steps } => write!(out, "Allocating… {steps} steps"),
            Progress::Sweeping { regs } => write!(out, "Allocating for {regs} registers…"),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Work {
    latest_job: StoredValue<usize>,
    progress: RwSignal<Option<Progress>>,
}

impl Work {
    pub fn begin(self, progress: Progress) -> Job {
        self.latest_job.update_value(|job| *job += 1);
        self.progress.set(Some(progress));
        Job { work: self, number: self.latest_job.get_value(), slice_start: Date::now() }
    }

    pub fn cancel(self) {
        self.latest_job.update_value(|job| *job += 1);
        self.progress.set(None);
    }

    /// Nothing, unless a job is under way.
    pub fn progress(self) -> Option<Progress> {
        self.progress.get()
    }
}

pub struct Job {
    work: Work,
    number: usize,
    slice_start: f64,
}

impl Job {
    pub fn is_current(&self) -> bool {
        self.work.latest_job.try_get_value() == Some(self.number)
    }

    /// Whether this slice has run its time.
    pub fn is_due(&self) -> bool {
        Date::now() - self.slice_start > SLICE_MS
    }

    /// Lets the browser draw and take input, if that is due. Gives nothing once it is cancelled.
    pub async fn breathe(&mut self, progress: Progress) -> Option<()> {
        if self.is_due() && self.is_current() {
            self.work.progress.set(Some(progress));
            return self.pause(0).await;
        }
        self.is_current().then_some(())
    }

    /// Gives nothing if it is cancelled meanwhile.
    pub async fn pause(&mut self, milliseconds: i32) -> Option<()> {
        JsFuture::from(pause(milliseconds)).await.unwrap_throw();
        self.slice_start = Date::now();
        self.is_current().then_some(())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.is_current() {
            self.work.progress.set(None);
        }
    }
}
