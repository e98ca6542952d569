//! `regscope trace`: a program or a saved trace, written out in any format.

use crate::arguments::{Arguments, ProgramArguments, one_of, wrong_usage};
use crate::input::{Failure, Input};
use crate::{output, progress};
use clap::parser::ValueSource;
use clap::{Args, CommandFactory};
use regscope_export::{Error, Format, Request, Style, View};
use regscope_trace::{Options, Replay, Trace};
use serde_json::{Value, json};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ExportArguments {
    /// What to write [default: by OUT's extension; with none, json]
    #[arg(long, value_parser = one_of(Format::NAMED))]
    format: Option<Format>,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What to draw [default: timeline; for dot, interference]
    #[arg(long, value_parser = one_of(View::NAMED))]
    view: Option<View>,
    /// The state after N steps, or numbered frames for steps A..B [default: the result]
    #[arg(long, visible_alias = "steps", value_name = "N|A..B", value_parser = steps)]
    step: Option<Steps>,
    /// Only the instructions numbered A to B
    #[arg(long, value_name = "A..B", value_parser = bounds)]
    range: Option<(u32, Option<u32>)>,
    /// Print is black and white; blank also leaves the answer out
    #[arg(long, default_value = "colour", value_parser = one_of(Style::NAMED))]
    style: Style,
    /// Let the timeline's time run from left to right
    #[arg(long)]
    across: bool,
    /// Write the step's heading under the picture
    #[arg(long)]
    caption: bool,
    /// A PNG's pixels to each of the picture's [default: 2]
    #[arg(long, value_name = "S")]
    scale: Option<f32>,
}

#[derive(Clone, Copy)]
enum Steps {
    One(usize),
    Frames(u32, Option<u32>),
}

fn steps(text: &str) -> Result<Steps, String> {
    let frames = |_| bounds(text).map(|(first, last)| Steps::Frames(first, last));
    text.parse().map(Steps::One).or_else(frames)
}

/// `A..B` or `A-B`, both included. Either end may be left open.
fn bounds(text: &str) -> Result<(u32, Option<u32>), String> {
    let end = |word: &str| (!word.is_empty()).then(|| word.parse()).transpose().ok();
    let ends = ["..", "-", ":"].into_iter().find_map(|between| text.split_once(between));
    let ends = ends.and_then(|(first, last)| Some((end(first)?.unwrap_or(0), end(last)?)));
    ends.ok_or_else(|| "expected whole numbers, such as 4..20".into())
}

impl ExportArguments {
    fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    /// A name with no extension, such as a device's or a folder's, asks for nothing.
    fn format_by_extension(&self) -> Format {
        let path = self.output().filter(|path| !path.is_dir());
        let Some((path, extension)) = path.and_then(|path| Some((path, path.extension()?))) else {
            return Format::default();
        };
        let name = path.to_string_lossy().to_lowercase();
        let formats = Format::NAMED.map(|(_, format)| (format!(".{}", format.extension()), format));
        let meant = formats.iter().rfind(|(ending, _)| name.ends_with(ending));
        meant.map(|&(_, format)| format).unwrap_or_else(|| {
            let known = Vec::from_iter(formats.iter().map(|(ending, _)| ending.as_str())).join(", ");
            let advice = match extension.eq_ignore_ascii_case("pdf") {
                true => ". For a PDF, write a .tex file and run pdflatex on it",
                false => "",
            };
            let extension = extension.display();
            wrong_usage(format!(
                "no format has the extension .{extension}: use one of {known}, or give --format{advice}"
            ))
        })
    }

    fn request(&self) -> Request {
        let Self { view, style, across, caption, scale, .. } = *self;
        Request {
            format: self.format.unwrap_or_else(|| self.format_by_extension()),
            step: if let Some(Steps::One(step)) = self.step { Some(step) } else { None },
            range: self.range.map(|(first, last)| (first, last.unwrap_or(u32::MAX))),
            view,
            style,
            across,
            caption,
            scale,
        }
    }
}

pub fn trace(
    program: &ProgramArguments,
    export: &ExportArguments,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let path = export.output();
    path.map_or(Ok(()), |path| output::keep_apart(&program.file, path))?;
    let request = export.request();
    request.check().unwrap_or_else(|error| wrong_usage(error));
    let input = Input::open(&program.file, program.lang)?;
    let replay = open_or_record(program, &input)?;
    let failure = |error| match error {
        Error::Usage(_) => wrong_usage(error),
        Error::Absent(_) => input.complain(error),
        Error::TooLarge(_) => input.complain(format!("{error}, as in --range 0..200")),
    };
    if let Some(Steps::Frames(first, last)) = export.step {
        let path = path.unwrap_or_else(|| wrong_usage("frames are files: name them with -o"));
        let steps = first as usize..=last.map_or(replay.steps(), |last| last as usize);
        let bar = progress::bar("Drawing", steps.clone().count());
        for frame in regscope_export::frames(&replay, &request, steps).map_err(failure)? {
            let frame = frame.map_err(failure)?;
            output::write(&numbered(path, &frame.number, request.format), &frame.bytes)?;
            bar.inc(1);
        }
        return Ok(());
    }
    if path.is_none() && request.format == Format::Png && io::stdout().is_terminal() {
        wrong_usage("a PNG is not for a terminal: name a file with -o");
    }
    let bytes = progress::during("Exporting", || regscope_export::export(&replay, &request))
        .map_err(failure)?;
    path.map_or_else(|| Ok(out.write_all(&bytes)?), |path| output::write(path, &bytes))
}

/// `spill.svg` gives `spill-012.svg`, and a folder gives `step-012.svg` within it.
fn numbered(path: &Path, number: &str, format: Format) -> PathBuf {
    let path = if path.is_dir() { path.join("step") } else { path.into() };
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}."));
    name.push(path.extension().unwrap_or(format.extension().as_ref()));
    path.with_file_name(name)
}

fn open_or_record(program: &ProgramArguments, input: &Input) -> Result<Replay, Failure> {
    if input.is_trace() {
        let replay = input.replay()?;
        refuse_other_options(program, replay.trace());
        return Ok(replay);
    }
    let (options, unit) = (program.options(), input.unit()?);
    let function = unit.function(program.function.as_deref());
    let trace = progress::during("Allocating", || unit.trace(function?, &options));
    input.checked(Replay::new(trace.map_err(|error| input.report(&error))?))
}

/// A saved trace is one run, so an option may repeat what it says but not differ from it.
fn refuse_other_options(program: &ProgramArguments, trace: &Trace) {
    let matches = Arguments::command().get_matches();
    let given = matches.subcommand().expect("this is a subcommand").1;
    let describe = |options: &Options, function: Option<&str>, language: Option<&str>| {
        let mut all = json!(options);
        let settings = json!(options.settings);
        all.as_object_mut()
            .into_iter()
            .for_each(|all| all.extend(settings.as_object().cloned().unwrap_or_default()));
        (all["function"], all["lang"]) = (json!(function), json!(language));
        all["without"] = json!(options.switched_off);
        all["no_move_biasing"] = Value::Bool(!options.settings.move_biasing);
        all
    };
    let saved = describe(&trace.options, Some(&trace.listing.name), Some(&trace.source.language));
    let asked = describe(
        &program.unchecked_options(program.target.unwrap_or_default()),
        program.function.as_deref(),
        program.lang.map(|it| it.name()),
    );
    for id in given.ids().map(|id| id.as_str()) {
        if given.value_source(id) == Some(ValueSource::CommandLine) && asked[id] != saved[id] {
            let option = id.replace('_', "-");
            wrong_usage(format!(
                "--{option} differs from what this saved trace was made with: leave it out, or give the program"
            ));
        }
    }
}
