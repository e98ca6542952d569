//! SVG and TikZ, and what all figures share: steps, ranges, styles, frames and limits.

use crate::support::*;
use regscope_core::{Algorithm, Choice};
use regscope_export::{Error, Format, Request, Style, View, export, frames};
use regscope_trace::Replay;
use regscope_trace::{Options, Target};
use std::collections::BTreeSet;

fn svg() -> Request {
    request(Format::Svg)
}

fn words(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let lines = document.descendants().filter(|node| node.has_tag_name("text"));
    lines
        .map(|line| line.descendants().filter(|it| it.is_text()).flat_map(|it| it.text()).collect())
        .collect()
}

fn size(svg: &str) -> [u32; 2] {
    let document = roxmltree::Document::parse(svg).unwrap();
    ["width", "height"]
        .map(|side| document.root_element().attribute(side).unwrap().parse().unwrap())
}

fn rotate() -> Replay {
    with_regs(ROTATE, 3)
}

#[test]
fn awkward_names_are_text_in_svg() {
    let replay = with_regs(AWKWARD, 3);
    for shown in [View::Timeline, View::Cfg, View::Interference] {
        let words = words(&text(&replay, &view(Format::Svg, shown))).join(" ");
        assert!(AWKWARD_NAMES.iter().all(|name| words.contains(name)), "{words}");
    }
}

#[test]
fn awkward_names_are_text_in_tikz() {
    let tikz = text(&with_regs(AWKWARD, 3), &request(Format::Tikz));
    let nodes: Vec<_> = tikz.lines().filter(|line| line.starts_with("\\node")).collect();
    assert!(!nodes.iter().any(|node| node.contains(['%', '_', '&', '#', '<', '"', '^', '~'])));
    assert!(nodes.iter().all(|node| node.matches('{').count() == node.matches('}').count()));
    assert!(tikz.contains(r"50{\ttfamily\char37}{\ttfamily\char95}x"));
    assert!(tikz.contains(r"\otherletter{量}{91CF}{\codepoint{91}{CF}}é"));
}

#[test]
fn an_svg_carries_its_fonts_and_refers_to_nothing_else() {
    let svg = text(&rotate(), &svg());
    assert_eq!(svg.matches("url(data:font/woff2;base64,").count(), 3);
    assert!(svg.split("url(").skip(1).all(|it| it.starts_with('#') || it.starts_with("data:")));
}

#[test]
fn a_range_keeps_only_its_instructions_and_their_values() {
    let words = words(&text(&rotate(), &Request { range: Some((18, 99)), ..svg() }));
    let has = |word: &str| words.iter().any(|it| it == word);
    assert!(has("r = x + k") && has("k") && !has("k = a * b") && !has("a"), "{words:?}");
}

#[test]
fn across_the_instructions_stand_side_by_side_and_the_registers_under_each_other() {
    let svg = text(&rotate(), &Request { across: true, ..svg() });
    let document = roxmltree::Document::parse(&svg).unwrap();
    let place = |word: &str| {
        let says = |node: &roxmltree::Node| node.descendants().any(|it| it.text() == Some(word));
        let node = document.descendants().filter(|it| it.has_tag_name("text")).find(says).unwrap();
        ["x", "y"].map(|axis| node.attribute(axis).unwrap().parse::<f32>().unwrap())
    };
    let [first, later, r0, r1] = ["0", "20", "r0", "r1"].map(place);
    assert!(first[0] < later[0] && first[1] == later[1] && r0[0] == r1[0] && r0[1] < r1[1]);
}

#[test]
fn print_has_only_greys() {
    for (_, shown) in View::NAMED {
        let svg = text(&rotate(), &Request { style: Style::Print, ..view(Format::Svg, shown) });
        let colours: Vec<_> = svg.split("=\"#").skip(1).map(|rest| &rest[..6]).collect();
        assert!(
            colours.len() > 5 && colours.iter().all(|it| *it == it[..2].repeat(3)),
            "{shown:?}"
        );
    }
}

#[test]
fn blank_gives_no_answer_away() {
    for replay in random_runs(7) {
        let blank =
            |shown| text(&replay, &Request { style: Style::Blank, ..view(Format::Svg, shown) });
        let (timeline, graph) = (blank(View::Timeline), blank(View::Interference));
        assert!(timeline.contains("not placed yet"));
        assert!(
            ![": in ", "Split", "(spill", "(reload", "(move"]
                .iter()
                .any(|it| timeline.contains(it))
        );
        assert!(!words(&blank(View::Cfg)).contains(&"∅".into()));
        assert!(!words(&graph).iter().any(|word| word.contains("spill")));
    }
}

#[test]
fn a_blank_is_the_same_whatever_the_solution() {
    for (target, regs) in [(Target::Teaching, 2), (Target::Teaching, 12), (Target::X86_64, 5)] {
        let options = |allocator| Options { allocator, target, regs, ..Options::default() };
        let mut runs = Vec::from(Algorithm::ALL.map(|it| record(ROTATE, &options(it))));
        let step = (1..).find(|&step| runs[0].at(step).question().is_some()).unwrap();
        let what_if = options(Algorithm::LinearScan).choosing(step, Some(Choice::Spill));
        runs.push(record(ROTATE, &what_if));
        assert_ne!(runs[0].trace().events, runs[7].trace().events);
        let blanks = every_request().into_iter().filter(|it| it.style == Style::Blank);
        for request in
            blanks.flat_map(|it| [Request { caption: it.format.is_figure(), ..it.clone() }, it])
        {
            let first = text(&runs[0], &request);
            assert!(runs.iter().all(|run| text(run, &request) == first), "{request:?}");
        }
    }
}

#[test]
fn a_blank_timeline_has_a_lane_for_every_register_and_for_slots_that_nobody_needs() {
    let request = Request { style: Style::Blank, ..request(Format::Svg) };
    let words =
        words(&text(&record(ROTATE, &Options { regs: 12, ..Options::default() }), &request));
    assert!(
        ["r11", "s0", "s1"].iter().all(|lane| words.iter().any(|it| it.ends_with(lane))),
        "{words:?}"
    );
    assert!(!words.contains(&"none".into()));
}

#[test]
fn frames_are_numbered_by_step_and_have_one_size() {
    let replay = rotate();
    for (_, shown) in View::NAMED {
        let request = Request { caption: true, ..view(Format::Svg, shown) };
        let all = frames(&replay, &request, 0..=replay.steps()).unwrap().map(Result::unwrap);
        let (numbers, pictures): (Vec<_>, Vec<_>) =
            all.map(|it| (it.number, String::from_utf8(it.bytes).unwrap())).unzip();
        assert_eq!(pictures.iter().map(|svg| size(svg)).collect::<BTreeSet<_>>().len(), 1);
        assert!(numbers.is_sorted() && numbers.len() > 3);
        assert_eq!(numbers.len() == replay.steps() + 1, shown != View::Copy);
        let step: usize = numbers[2].parse().unwrap();
        assert!(words(&pictures[2]).last().unwrap().starts_with(&format!("Step {step}: ")));
    }
}

#[test]
fn a_picture_too_large_is_refused_until_it_has_a_range() {
    let line = |n| format!("v{} = v{} + v{n}\nif v{n} > 0 goto b{n}\nb{n}:\n", n + 2, n + 1);
    let replay = with_regs(&(0..700).map(line).collect::<String>(), 4);
    for shown in [View::Timeline, View::Cfg, View::Interference] {
        let refusal = export(&replay, &view(Format::Svg, shown)).unwrap_err();
        assert!(matches!(refusal, Error::TooLarge(_)) && refusal.to_string().contains("range"));
        assert!(
            export(&replay, &Request { range: Some((3000, 3060)), ..view(Format::Svg, shown) })
                .is_ok()
        );
    }
    let tall = Request { range: Some((0, 2000)), ..request(Format::Tikz) };
    assert!(matches!(export(&replay, &tall), Err(Error::TooLarge(_))));
}

#[test]
fn what_is_not_there_is_named() {
    let refusal = |request| export(&rotate(), &request).unwrap_err().to_string();
    assert!(refusal(Request { step: Some(999), ..svg() }).starts_with("there is no step 999"));
    assert!(refusal(Request { range: Some((90, 99)), ..svg() }).ends_with("0, 2, … 20"));
    assert!(refusal(Request { step: Some(1), ..view(Format::Svg, View::Copy) }).contains("try "));
    assert!(refusal(Request { scale: Some(3.0), ..svg() }).starts_with("--scale does not apply"));
}
