//! The textbooks' examples, as they are on the page, give the textbooks' answers.

use crate::support::{Case, case_with, using};
use regscope_core::{Algorithm, Choice, ColouringStep, Pieces, Reg, Settings};
use regscope_trace::Options;

macro_rules! example {
    ($file:literal) => {
        include_str!(concat!("../../../../public/examples/", $file))
    };
}

/// Runs the example again, with its first nodes removed in `order` and then given `colours`.
fn replaying(text: &str, options: Options, args: &[&str], order: &str, colours: &[u8]) -> Case {
    let plain = case_with(text, options.clone(), args);
    let removals = order.split(' ').map(|name| Choice::Next(Pieces::first(plain.value(name))));
    let colours = colours.iter().map(|&n| Choice::Register(Reg::try_from(n).unwrap()));
    let choices = (plain.replay.rounds()[0] + 1..).zip(removals.chain(colours)).collect();
    case_with(text, Options { choices, ..options }, args)
}

/// What is live after each instruction, by the liveness table's last pass.
fn live_after(case: &Case) -> Vec<String> {
    let table = case.last().liveness_table(0..usize::MAX);
    let sorted = |cell: String| {
        let mut names: Vec<_> = cell.split([',', ' ', '+']).collect();
        names.sort_unstable();
        names.concat()
    };
    let outs =
        table.rows.iter().map(|row| row.cells[4..].iter().step_by(2).map(|cell| cell.to_string()));
    outs.map(|mut outs| sorted(outs.rfind(|cell| cell != "same").unwrap())).collect()
}

fn appel_registers() -> Case {
    case_with(example!("appel-registers.tac"), using(Algorithm::Iterated, 3), &["7", "5", "9"])
}

#[test]
fn appels_precoloured_graph_has_his_edges_and_spill_priorities() {
    let case = appel_registers();
    assert_eq!(case.edges(1), "a-b a-c a-d a-r2 b-c b-d b-e c-d c-e c-r1 c-r2 d-e");
    let stuck = case
        .states()
        .find(|state| matches!(state.colouring(), Some(ColouringStep::PotentialSpill { .. })));
    let rows = stuck.unwrap().explanation().candidates.unwrap().rows;
    let rows: Vec<_> = rows
        .iter()
        .map(|row| row.cells.iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(rows, ["c 2 6 0.33", "a 2 4 0.50", "b 11 4 2.75", "d 22 4 5.50", "e 31 3 10.33"]);
}

#[test]
fn appel_spills_c_and_coalesces_all_moves_but_one() {
    let case = appel_registers();
    let merges: Vec<_> =
        case.headings("Coalesce").into_iter().filter(|it| it.starts_with("Merge")).collect();
    assert_eq!(merges[..3], ["Merge a and e", "Merge r1 and a&e", "Merge r2 and b"]);
    assert_eq!((case.spilled(), case.replay.rounds().len()), (vec!["c".into()], 2));
    assert_eq!(case.places("a b d e"), "r1 r2 r3 r1");
    assert_eq!(case.inserted(), ["s0 = r3 before 2", "r1 = r3 before 24", "r3 = s0 before 26"]);
}

#[test]
fn appels_graph_has_his_live_sets_and_edges_and_both_moves_vanish() {
    let case = case_with(example!("appel-graph.tac"), using(Algorithm::Iterated, 4), &["1", "2"]);
    assert_eq!(live_after(&case)[1..11].join(" "), "gjk ghj fj efj efm bem bcm bdm bdk djk");
    assert_eq!(
        case.edges(1).replace('-', ""),
        "bc bd be bk bm cm dj dk dm ef ej em fj fm gh gj gk hj jk"
    );
    assert_eq!(case.places("c b"), case.places("d j"));
    assert!(case.inserted().is_empty());
}

#[test]
fn appels_order_of_removal_admits_his_colouring() {
    let (options, colours) = (using(Algorithm::ChaitinBriggs, 4), [0, 2, 1, 1, 3, 2, 3, 0, 1, 3]);
    let case = replaying(
        example!("appel-graph.tac"),
        options,
        &["1", "2"],
        "g h k d j e f b c m",
        &colours,
    );
    assert_eq!(case.places("m c b f e j d k h g"), "r0 r2 r1 r1 r3 r2 r3 r0 r1 r3");
    assert_eq!(case.headings("Simplify").len(), 10);
}

#[test]
fn poletto_and_sarkar_spill_only_c() {
    let case = case_with(example!("poletto.tac"), using(Algorithm::Poletto, 2), &[]);
    assert_eq!(case.headings("Spill"), ["Spill C"]);
    assert_eq!(case.places("A B C D E"), "r0 r1 s0 r0 r1");
}

const AIKEN: &str = example!("aiken.tac");
const AIKENS_INPUTS: &[&str] = &["1", "2", "3"];

#[test]
fn aikens_eleven_edges_take_four_colours() {
    let case =
        replaying(AIKEN, using(Algorithm::ChaitinBriggs, 4), AIKENS_INPUTS, "a d c b e f", &[]);
    assert_eq!(case.edges(1).replace('-', ""), "ac af bc be bf cd ce cf de df ef");
    assert_eq!(case.places("f e a b d c"), "r0 r1 r1 r2 r2 r3");
    for allocator in Algorithm::ALL.into_iter().filter(|it| it.colours()) {
        assert!(case_with(AIKEN, using(allocator, 4), AIKENS_INPUTS).spilled().is_empty());
        assert!(!case_with(AIKEN, using(allocator, 3), AIKENS_INPUTS).spilled().is_empty());
    }
}

#[test]
fn aiken_spills_f_at_three_and_the_page_carries_his_choices() {
    let case =
        replaying(AIKEN, using(Algorithm::ChaitinBriggs, 3), AIKENS_INPUTS, "a f b d e c", &[]);
    assert_eq!((case.spilled(), case.replay.rounds().len()), (vec!["f".into()], 2));
    assert_eq!(case.edges(2), "a-c b-c b-e c-d c-e c-f′1 c-f′2 c-f′3 d-e d-f′1");
    let lines = case.replay.program().function.insts().flat_map(|inst| case.last().rewritten(inst));
    let lines: Vec<_> =
        lines.map(|line| line.text.to_string()).filter(|line| line.contains('′')).collect();
    assert_eq!(
        lines,
        ["f′1 = M[f]", "e = d + f′1", "f′2 = 2 * e", "M[f] = f′2", "f′3 = M[f]", "b = f′3 + c"]
    );

    let index: Vec<serde_json::Value> = serde_json::from_str(example!("index.json")).unwrap();
    let entry = index.iter().find(|entry| entry["file"] == "aiken.tac").unwrap();
    assert_eq!(
        serde_json::from_value::<Options>(entry["options"].clone()).unwrap(),
        case.replay.trace().options
    );
}

fn essentials(settings: Settings) -> Case {
    case_with(example!("essentials.tac"), Options { settings, ..using(Algorithm::Dsatur, 4) }, &[])
}

#[test]
fn in_essentials_a_copy_does_not_interfere_with_its_source() {
    let case = essentials(Settings::default());
    assert_eq!(live_after(&case)[1..12].join(" "), "v vw wx wx wxy wyz yz tz tz %raxt %rax");
    assert_eq!(case.edges(1), "rax-t t-z v-w w-x w-y w-z y-z");
    let simultaneous = essentials(Settings { copies_interfere: true, ..Settings::default() });
    assert_eq!(simultaneous.edges(1), "rax-t t-z v-w w-x w-y w-z x-y y-z");
}

#[test]
fn dsatur_gives_the_colours_of_essentials_with_and_without_biasing() {
    let plain = essentials(Settings { move_biasing: false, ..Settings::default() });
    assert_eq!(plain.places("t z w y v x"), "r0 r1 r0 r2 r1 r1");
    assert_eq!(essentials(Settings::default()).places("v x y t z w"), "r0 r0 r0 r0 r1 r2");
}
