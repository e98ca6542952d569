use regscope_core::Algorithm;
use regscope_driver::Unit;
use regscope_export::{Format, Request, Style, View, export};
use regscope_formats::Language;
use regscope_ir::random::{self, Shape};
use regscope_trace::{Options, Replay, Target};

pub const ROTATE: &str = include_str!("../../../../public/examples/rotate.tac");
/// Bril's JSON lets a name hold anything.
pub const AWKWARD: &str = include_str!("../awkward-names.json");
pub const AWKWARD_NAMES: [&str; 6] = ["<a&b>", "\"q'", "50%_x", "b\\n{}", "=1+1", "变量é"];

pub fn record(text: &str, options: &Options) -> Replay {
    let unit = Unit::read(text, Language::recognise(text)).unwrap();
    Replay::new(unit.trace(unit.function(None).unwrap(), options).unwrap()).unwrap()
}

pub fn with_regs(text: &str, regs: u8) -> Replay {
    record(text, &Options { regs, ..Options::default() })
}

/// Small random programs, taking each allocator and machine in turn.
pub fn random_runs(count: u64) -> impl Iterator<Item = Replay> {
    (0..count).zip(Algorithm::ALL.into_iter().cycle()).map(|(seed, allocator)| {
        let shape = Shape { blocks: 4, statements: 2, variables: 6, ..Shape::default() };
        let target = if seed % 3 == 2 { Target::X86_64 } else { Target::Teaching };
        let options = Options { allocator, target, ssa: seed % 2 == 0, ..Options::default() };
        record(&random::program(seed, &shape).to_string(), &options)
    })
}

pub fn request(format: Format) -> Request {
    Request { format, ..Request::default() }
}

pub fn view(format: Format, view: View) -> Request {
    Request { view: Some(view), ..request(format) }
}

pub fn text(replay: &Replay, request: &Request) -> String {
    String::from_utf8(export(replay, request).unwrap()).unwrap()
}

/// Every format but PNG, which is slow and is drawn from the SVG, with each view that it takes.
pub fn every_request() -> Vec<Request> {
    let formats = Format::NAMED.map(|it| it.1).into_iter().filter(|&format| format != Format::Png);
    let variants = formats.flat_map(|format| {
        let plain = [request(format), Request { across: true, caption: true, ..request(format) }];
        plain.into_iter().chain(View::NAMED.into_iter().flat_map(move |(_, it)| {
            [Style::Colour, Style::Blank].map(|style| Request { style, ..view(format, it) })
        }))
    });
    variants.filter(|request| request.check().is_ok()).collect()
}
