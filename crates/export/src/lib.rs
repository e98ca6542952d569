//! An allocation as figures and files that other tools open.
//!
//! [`export`] serves both the page and the command line. What it gives depends only on the trace
//! and the [`Request`], so a saved trace exports to the same bytes as its program.

mod blank;
mod c1;
mod dot;
mod figure;
mod perfetto;
mod request;
mod scope;
mod table;

pub use figure::check_pixels;
pub use request::{Format, Request, Style, View};

use figure::Figure;
use regscope_trace::Replay;
use scope::Scope;
use std::ops::RangeInclusive;

const MOST_FRAMES: usize = 1000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request contradicts itself, whatever the trace.
    #[error("{0}")]
    Usage(String),
    /// The trace has no such step, instruction or view.
    #[error("{0}")]
    Absent(String),
    #[error("this picture is too large to draw ({0}): give a shorter range of instructions")]
    TooLarge(String),
}

pub fn export(replay: &Replay, request: &Request) -> Result<Vec<u8>, Error> {
    request.check()?;
    request.step.map_or(Ok(()), |step| scope::check_step(replay, step))?;
    let replay = &*blank::replay_for(replay, request)?;
    let scope = Scope::new(replay, request)?;
    Ok(match request.format {
        Format::Json => replay.trace().to_json().into(),
        Format::Perfetto => perfetto::write(&scope),
        Format::C1 => c1::write(&scope).into(),
        Format::Csv => table::write(&scope),
        Format::Dot => dot::write(&scope, request)?.into(),
        Format::Svg | Format::Png | Format::Tikz => {
            figure::encode(&Figure::new(&scope, request)?.scene(&scope)?, request)?
        }
    })
}

/// One picture of an animation.
pub struct Frame {
    /// Its step, padded with zeros so that file names sort in order.
    pub number: String,
    pub bytes: Vec<u8>,
}

/// A figure at each of `steps`, all of one size. Steps that lack the view are passed over.
pub fn frames<'a>(
    replay: &Replay,
    request: &'a Request,
    steps: RangeInclusive<usize>,
) -> Result<impl Iterator<Item = Result<Frame, Error>> + 'a, Error> {
    request.check_frames()?;
    let (first, last) = (*steps.start(), *steps.end());
    scope::check_step(replay, first.max(last))?;
    if first > last || last - first >= MOST_FRAMES {
        let why = format!("give 1 to {MOST_FRAMES} steps in rising order, not {first}..{last}");
        return Err(Error::Usage(why));
    }
    let drawn = blank::replay_for(replay, &Request { step: Some(first), ..request.clone() })?;
    let at = |step| Scope::new(&drawn, &Request { step: Some(step), ..request.clone() });
    let scopes: Vec<_> = steps.filter_map(|step| Some((step, at(step).ok()?))).collect();
    let Some((_, scope)) = scopes.first() else { return Err(at(first).err().expect("it failed")) };
    let scenes = Figure::new(scope, request)?.frames(scopes.iter().map(|(_, scope)| scope))?;
    let digits = replay.steps().to_string().len().max(3);
    let numbers: Vec<_> = scopes.iter().map(|(step, _)| format!("{step:0digits$}")).collect();
    let frame = |(number, scene)| Ok(Frame { number, bytes: figure::encode(&scene, request)? });
    Ok(numbers.into_iter().zip(scenes).map(frame))
}
