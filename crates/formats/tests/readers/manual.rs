//! Reads the examples of `docs/languages.md`.

use regscope_formats::Language;

use crate::{assert_refused, module, run};

const MANUAL: &str = include_str!("../../../../docs/languages.md");

#[test]
fn each_example_is_recognised_and_prints_what_the_manual_says() {
    let blocks: Vec<(&str, &str)> =
        MANUAL.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let mut seen = Vec::new();
    for (index, (tag, text)) in
        blocks.iter().enumerate().filter(|(_, block)| block.0 != "text" && block.0 != "sh")
    {
        seen.push(tag.parse::<Language>().unwrap());
        assert_eq!(Some(&Language::recognise(text)), seen.last(), "{text}");
        module(text);
        if let Some(("text", expected)) = blocks.get(index + 1) {
            assert_eq!(run(text, &[]).split("\n=> ").next(), Some(expected.trim_end()), "{text}");
        }
    }
    assert!(Language::ALL.iter().all(|language| seen.contains(language)));
}

#[test]
fn each_statement_in_the_table_of_notations_is_read() {
    let section = MANUAL.split("### Statements").nth(1).unwrap().split("\n### ").next().unwrap();
    let cells = section
        .lines()
        .filter(|line| line.starts_with('|'))
        .filter_map(|row| row.split(" | ").nth(1));
    let statements: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    assert!(statements.len() > 40);
    for statement in statements {
        let labels = if statement.contains("phi") || statement.contains('φ') {
            ("A: if c goto C\nB: nop\nC: ", "")
        } else {
            ("nop\n", "\n3: A: B: nop")
        };
        module(&format!("{}{statement}{}", labels.0, labels.1));
    }
}

#[test]
fn each_text_with_two_meanings_is_refused_and_its_spellings_differ() {
    let section = MANUAL.split("### Text with two meanings").nth(1).unwrap();
    let rows =
        section.split("\n### ").next().unwrap().lines().filter(|line| line.starts_with("| `"));
    assert!(rows.clone().count() > 10);
    for row in rows {
        let cells: Vec<&str> = row.split('`').skip(1).step_by(2).collect();
        assert_refused(&[(cells[0], "this could")]);
        assert_ne!(module(cells[1]).to_string(), module(cells[2]).to_string(), "{row}");
    }
}
