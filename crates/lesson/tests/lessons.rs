//! Runs every lesson of the page, and reads lessons as a lecturer might write them.

use regscope_core::Algorithm;
use regscope_driver::{Mark, Slip, Unit};
use regscope_formats::Language;
use regscope_lesson::Lesson;
use regscope_trace::Replay;
use std::path::Path;

fn file(name: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    std::fs::read_to_string(root.join(name)).unwrap()
}

fn read(markdown: &str) -> Result<Lesson, String> {
    Lesson::read(markdown, &file("public/lessons/glossary.md"))
}

/// The pages whose step does not happen.
fn broken_pages(lesson: &Lesson) -> Vec<String> {
    let pages = lesson.pages.iter().filter(|page| {
        let unit = Unit::read(&page.program, Language::recognise(&page.program)).unwrap();
        let main = unit.function(None).unwrap();
        if page.is_exercise {
            return !matches!(unit.mark(main, &page.options, ""), Ok(Mark::Slip(Slip::Missing(_))));
        }
        let replay = Replay::new(unit.trace(main, &page.options).unwrap()).unwrap();
        assert_eq!(replay.verdict(), Ok(()));
        page.cue.as_ref().and_then(|cue| replay.find_step(cue)).is_none()
    });
    pages.map(|page| format!("{} / {}: {:?}", lesson.title, page.title, page.cue)).collect()
}

#[test]
fn every_step_that_a_lesson_describes_happens() {
    let (index, mut broken) = (file("public/lessons/index.txt"), Vec::new());
    for (name, title) in index.lines().map(|line| line.split_once(' ').unwrap()) {
        let lesson = read(&file(&format!("public/lessons/{name}"))).unwrap();
        assert_eq!(lesson.title, title);
        broken.extend(broken_pages(&lesson));
        assert!(
            lesson.pages.iter().any(|page| page.html.contains("<details")),
            "{name} asks nothing"
        );
        for page in &lesson.pages {
            let has = |markup| page.html.matches(markup).count();
            assert_eq!(has("class=\"right\""), has("<details").min(1), "{name}: {}", page.title);
            assert_eq!(has("]"), 0, "{name}: a term in {} has no definition", page.title);
        }
    }
    assert_eq!((index.lines().count(), broken), (12, Vec::new()));
}

#[test]
fn a_lesson_whose_step_no_longer_happens_is_caught() {
    let roomy = file("public/lessons/spilling.md").replace("regs: 3", "regs: 8");
    assert_ne!(broken_pages(&read(&roomy).unwrap()), [""; 0]);
}

#[test]
fn the_lesson_in_the_manual_runs() {
    let lesson = read(file("docs/teaching.md").split("````").nth(1).unwrap()).unwrap();
    assert_eq!((lesson.pages.len(), broken_pages(&lesson)), (2, Vec::new()));
}

#[test]
fn a_page_keeps_the_program_and_options_of_the_one_before() {
    let text = "\u{feff}# T\n```tac\nprint a\n```\n## One\n```show\nallocator: local\nstep: x\n```\n## Two\n";
    let [one, two] = &read(&text.replace('\n', "\r\n")).unwrap().pages[..] else { panic!() };
    assert_eq!((&*two.program, two.options.allocator), ("print a\n", Algorithm::Local));
    assert_eq!((one.cue.as_deref(), two.cue.as_deref()), (Some("x"), None));
}

#[test]
fn a_slip_is_named_with_its_line() {
    let fault = |line| read(&format!("# T\n\n```show\nregs: 2\n{line}\n```")).unwrap_err();
    assert!(fault("rgs: 3").starts_with("line 5: there is no setting `rgs`"));
    assert!(fault("regs: many").starts_with("line 5: `many` is not a number"));
    assert!(fault("allocator: best").contains("linear-scan"));
    assert!(fault("").contains("no program"));
}

fn html(text: &str) -> String {
    read(&format!("```tac\nprint 1\n```\n{text}")).unwrap().pages.remove(0).html
}

#[test]
fn markup_in_a_lesson_stays_text() {
    let html = html(
        "<script>a()</script>\n\nA <img src=x onerror=a()> [b](javascript:a()) ![c](http://c/c.png)\n\
         [d](# \"<img src=x>\") <javascript:a()> [e](https://e/\"onclick=\"a())\n\n```\"><img>\nf\n```",
    );
    for danger in ["<script", "<img", "href=\"javascript", "\"onclick"] {
        assert!(!html.contains(danger), "{html}");
    }
}

#[test]
fn a_lesson_may_define_a_term_anew() {
    assert!(html("[live]").contains("role=\"tooltip\">A value is live"));
    assert!(html("[live]\n\n[live]: # \"Ours.\"").contains("role=\"tooltip\">Ours."));
}

#[test]
fn replies_read_the_same_with_blank_lines_between_them() {
    let squeezed = |text| html(text).replace([' ', '\n'], "");
    assert_eq!(squeezed("- [x] A\n  Why.\n- [ ] B"), squeezed("- [x] A\n\n  Why.\n\n- [ ] B"));
}
