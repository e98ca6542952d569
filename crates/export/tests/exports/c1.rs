//! Reads the `.cfg` export by c1visualizer's grammar.

use crate::support::*;
use regscope_export::Format;
use std::collections::BTreeSet;

struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> &mut Self {
        assert!(self.eat(token), "expected {token} at {:.40}", self.0);
        self
    }

    fn until(&mut self, end: &str) -> &'a str {
        let (text, rest) = self.0.split_once(end).unwrap();
        self.0 = rest;
        text
    }

    fn string(&mut self) -> Option<&'a str> {
        self.eat("\"").then(|| self.until("\""))
    }

    fn strings(&mut self) -> Vec<&'a str> {
        std::iter::from_fn(|| self.string()).collect()
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let length =
            text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-|:*".contains(c)).unwrap();
        assert!(length > 0, "expected a word at {text:.40}");
        self.0 = &text[length..];
        &text[..length]
    }

    fn number(&mut self) -> i64 {
        self.word().parse().unwrap()
    }

    /// Gives the position after the last instruction.
    fn blocks(&mut self) -> i64 {
        let (mut next, mut names, mut mentioned) = (0, BTreeSet::new(), BTreeSet::new());
        self.expect("begin_cfg").expect("name").string().unwrap();
        while self.eat("begin_block") {
            assert!(names.insert(self.expect("name").string().unwrap()));
            self.expect("from_bci").number();
            self.expect("to_bci").number();
            for field in ["predecessors", "successors", "xhandlers", "flags"] {
                mentioned.extend(self.expect(field).strings());
            }
            let [_, first, last] =
                ["loop_depth", "first_lir_id", "last_lir_id"].map(|it| self.expect(it).number());
            assert_eq!(first, next);
            self.expect("begin_LIR");
            while !self.eat("end_LIR") {
                assert_eq!(self.number(), next);
                self.until("<|@");
                next += 2;
            }
            assert_eq!(last, next - 2);
            self.expect("end_block");
        }
        assert!(mentioned.is_subset(&names));
        self.expect("end_cfg");
        next
    }

    /// Gives the location of each.
    fn intervals(&mut self, end: i64) -> Vec<&'a str> {
        let (mut ids, mut parents, mut locations) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        self.expect("begin_intervals").expect("name").string().unwrap();
        while !self.eat("end_intervals") {
            assert!(ids.insert(self.word()));
            assert!(["fixed", "int", "long", "float", "double"].contains(&self.word()));
            locations.push(self.string().unwrap());
            parents.insert(self.word());
            self.word();
            let mut bounds = Vec::new();
            while self.eat("[") {
                bounds.push([self.number(), self.expect(",").number()]);
                self.expect("[");
            }
            assert!(!bounds.is_empty() && bounds.as_flattened().is_sorted());
            assert!(bounds.iter().all(|&[from, to]| from < to && to <= end));
            while self.string().is_none() {
                assert!(self.number() < end && ["M", "S"].contains(&self.word()));
            }
        }
        assert!(parents.is_subset(&ids));
        locations
    }
}

fn locations(cfg: &str) -> Vec<&str> {
    let unmarked = cfg.strip_prefix('\u{feff}');
    assert_eq!(unmarked.is_none(), cfg.is_ascii(), "without the mark, it is read as Latin-1");
    let mut parser = Parser(unmarked.unwrap_or(cfg));
    parser.expect("begin_compilation").expect("name").string().unwrap();
    parser.expect("method").string().unwrap();
    parser.expect("date").number();
    let end = parser.expect("end_compilation").blocks();
    let locations = parser.intervals(end);
    assert_eq!(parser.0, "\n");
    locations
}

#[test]
fn every_allocators_cfg_follows_the_grammar() {
    for replay in
        random_runs(21).chain([AWKWARD, "λ = a + 1\nprint λ"].map(|text| with_regs(text, 3)))
    {
        assert!(
            locations(&text(&replay, &request(Format::C1)))
                .iter()
                .any(|it| ["r0", "rax"].contains(it))
        );
    }
}

#[test]
fn a_spilled_piece_is_a_child_on_the_stack() {
    let cfg = text(&with_regs("c = a + b\nd = c * a\ne = d - b\nprint e", 2), &request(Format::C1));
    assert!(cfg.contains("2 c|0 = a|1 + b|2 <|@"), "{cfg}");
    assert!(cfg.contains("5 long \"stack:s0\" 2 -1 [3, 6[ \"no optimization\""), "{cfg}");
}
