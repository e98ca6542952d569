//! The small readers: answers, lessons, parallel copies, and options with their choices.

use crate::allocators::{any_options, with_choices};
use crate::program::expect_refusal;
use crate::viewing::look_at;
use fastrand::Rng;
use regscope_driver::{Mark, Unit};
use regscope_formats::Language;
use regscope_lesson::Lesson;
use regscope_trace::{Method, Options, Playground, Replay};
use std::hint::black_box;
use std::sync::LazyLock;

const GLOSSARY: &str = include_str!("../../../public/lessons/glossary.md");
const HARMLESS_TAGS: &str = "a blockquote br code details div em h3 h4 h5 h6 hr li ol p pre span \
    strong summary table tbody td th thead tr ul";
const PROGRAM: &str = "\
c = a + b
again: d = c * a
x = call f(d, 0.5)
x = a; a = b; b = x
if d < x goto again
print c, a";
const ANSWERS: [&str; 4] = [
    "a: r0\nb: r1\nc: r2\nd: r3\nx: spill",
    "a, b -> spill; c = s1 # why\n- d: r3 then s0 at line 3 then r1 at line 5\nx in r0",
    "{a ↦ r2, b ↦ r3, c ↦ s0, d ↦ s1, x ↦ r0}",
    r#"{"a": "r2", "b": "r3", "c": "s0", "d": [[0, "r1"], [3, "spill"]], "x": "r0"}"#,
];

static UNIT: LazyLock<Unit> =
    LazyLock::new(|| Unit::read(PROGRAM, Language::Tac).expect("it is valid"));

pub fn try_all(text: &str, random: &mut Rng) -> bool {
    try_answer(text, random) | try_lesson(text) | try_copy(text) | try_options(text, random)
}

pub fn is_one(text: &str) -> bool {
    Lesson::read(text, GLOSSARY).is_ok() || text.len() < 60 && Playground::read(text).is_ok()
}

pub fn seeds() -> impl Iterator<Item = String> {
    let options = (0..40).map(Rng::with_seed).filter_map(|mut random| {
        let replay = with_choices(&UNIT, 0, &any_options(&mut random), &mut random)?;
        serde_json::to_string(&replay.trace().options).ok()
    });
    options.chain(ANSWERS.map(String::from))
}

fn try_answer(text: &str, random: &mut Rng) -> bool {
    let options = if random.u8(..4) > 0 { Options::default() } else { any_options(random) };
    match UNIT.mark(0, &options, text).expect("no answer makes the program wrong") {
        Mark::Drawn(replay) => look_at(*replay, random),
        Mark::Slip(_) => return false,
    }
    true
}

fn try_lesson(text: &str) -> bool {
    let Ok(lesson) = Lesson::read(text, GLOSSARY) else { return false };
    for tag in lesson.pages.iter().flat_map(|page| page.html.split('<').skip(1)) {
        let name = tag.trim_start_matches('/').split([' ', '>']).next().unwrap_or_default();
        assert!(HARMLESS_TAGS.split(' ').any(|harmless| harmless == name), "<{tag}");
        assert!(!tag.starts_with("a ") || tag.starts_with("a href=\"http"), "<{tag}");
    }
    let page = lesson.pages.last().expect("a lesson has a page");
    let unit = Unit::read(&page.program, Language::recognise(&page.program));
    let trace = unit.and_then(|unit| unit.trace(unit.function(None)?, &page.options));
    if let (Ok(trace), Some(cue)) = (trace, &page.cue) {
        black_box(Replay::new(trace).expect("our own trace is whole").find_step(cue));
    }
    true
}

fn try_copy(text: &str) -> bool {
    let Ok(playground) = Playground::read(text) else { return false };
    black_box(playground.first_loss());
    for method in Method::ALL {
        let ordering = playground.order(method);
        assert!(playground.verdict(&ordering).0 || method == Method::Naive, "{method:?}: {text}");
        for made in 0..=ordering.edits.len() {
            black_box((playground.view(&ordering, made), playground.explain(&ordering, made)));
        }
    }
    true
}

fn try_options(text: &str, random: &mut Rng) -> bool {
    let Ok(options) = serde_json::from_str::<Options>(text) else { return false };
    let Ok(trace) = UNIT.trace(0, &options).inspect_err(|why| expect_refusal(&UNIT, why)) else {
        return false;
    };
    let replay = Replay::new(trace).expect("our own trace is whole");
    assert_eq!(replay.verdict(), Ok(()), "{options:?}");
    look_at(replay, random);
    true
}
