//! The rules of the two allocators that never look at a graph or a hole: local, and Poletto's.

use crate::support::{Case, case_with, using};
use regscope_core::{Algorithm, Settings, Victim};
use regscope_trace::Options;

fn local(text: &str, regs: u8, settings: Settings, args: &[&str]) -> Case {
    case_with(text, Options { settings, ..using(Algorithm::Local, regs) }, args)
}

#[test]
fn the_victim_is_used_furthest_away_or_least_often() {
    let text =
        "a = mem[0]\nb = mem[8]\nc = mem[16]\nmem[0] = c\nmem[8] = a\nmem[16] = b\nmem[24] = b";
    let evicted =
        |victim| local(text, 2, Settings { victim, ..Settings::default() }, &[]).headings("Evict");
    assert_eq!(evicted(Victim::FurthestUse), ["Evict b to make room for c"]);
    assert_eq!(evicted(Victim::FewestReferences), ["Evict a to make room for c"]);
}

#[test]
fn a_value_with_no_further_use_in_the_block_is_the_best_victim() {
    let text = "a = mem[0]\nb = mem[8]\nc = mem[16]\nmem[0] = c\nmem[8] = b\ngoto on\non: print a";
    assert_eq!(
        local(text, 2, Settings::default(), &[]).headings("Evict"),
        ["Evict a to make room for c"]
    );
}

#[test]
fn a_clean_value_is_evicted_without_a_store() {
    let case = local(
        include_str!("../../../../public/examples/local.tac"),
        3,
        Settings::default(),
        &["3", "4"],
    );
    assert_eq!(
        case.headings("Evict"),
        ["Evict a to make room for b", "Evict a to make room for g"]
    );
    assert_eq!((case.figures.spills, case.figures.reloads), (1, 2));
}

#[test]
fn a_value_is_made_in_the_register_where_it_will_be_passed() {
    let text = "fn main() { b = mem[0]; a = mem[8]; call f(a, b) }\nfn f(a, b) { }";
    let case = local(text, 4, Settings::default(), &[]);
    assert_eq!((case.places("a b"), case.figures.cost), ("r0 r1".into(), 0));
}

#[test]
fn a_call_evicts_only_from_the_registers_that_it_clobbers() {
    let text = "fn main(a, b, c) { call f(); print a, c }\nfn f() { }";
    let case = local(text, 4, Settings::default(), &["1", "2", "3"]);
    assert_eq!(case.headings("Claim"), ["Evict a from r0"]);
}

const SUM: &str = "fn main(n) { s = 0\n loop: s = s + n; n = n - 1; if n > 0 goto loop\n print s }";

#[test]
fn dirty_values_are_written_back_before_the_jump_unless_they_are_pinned() {
    let plain = local(SUM, 6, Settings::default(), &["4"]);
    assert_eq!(plain.headings("Write back").len(), 2);
    assert!(plain.inserted().iter().all(|edit| edit.contains("before")));
    assert_eq!((plain.figures.spills, plain.figures.reloads), (4, 3));
    let pinned = local(SUM, 6, Settings { pin_hot: true, ..Settings::default() }, &["4"]);
    assert_eq!(pinned.headings("Pin").len(), 2);
    assert_eq!((pinned.figures.spills, pinned.figures.reloads), (0, 0));
}

#[test]
fn poletto_sets_registers_aside_only_when_spill_code_needs_them() {
    let text = "a = mem[0]\nb = mem[8]\nc = mem[16]\nd = mem[24]\ne = c + d\nf = e + b\ng = f + a\nprint g";
    assert!(case_with(text, using(Algorithm::Poletto, 4), &[]).headings("Set aside").is_empty());
    let short = case_with(text, using(Algorithm::Poletto, 3), &[]);
    assert_eq!(short.headings("Set aside"), ["Set r2 aside for spill code"]);
    assert_eq!(short.spilled(), ["a", "b"]);
}

#[test]
fn poletto_lends_no_register_during_a_hole() {
    let text = include_str!("../../../../public/examples/hole.tac");
    assert!(!case_with(text, using(Algorithm::Poletto, 2), &["0", "1"]).spilled().is_empty());
}
