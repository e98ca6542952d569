//! The words themselves, at steps where an obvious sentence would be false.

use crate::support::{Case, case, case_with, using, with_regs};
use regscope_core::{Algorithm, Block, Choice, Point, Pos, Range};
use regscope_trace::{Options, State, Text, allocated_program};

pub const ROTATE: &str = include_str!("../../../../../public/examples/rotate.tac");
const LATE_PARAMETERS: &str = "fn main(count, scale, offset) {\ntotal = 0\nat = 0\nagain:\n\
    total = total + at\nat = at + 1\nif at < count goto again\ntotal = total * scale\n\
    return total + offset\n}";
const POWERS: &str = "fn main(limit, base) {\nsum = 0\nat = 0\ntop:\nif at >= limit goto out\n\
    term = at * base\nsum = sum + term\nat = at + 1\ngoto top\nout:\nreturn sum\n}";

fn words(state: State) -> String {
    let why = state.explanation();
    Text::join([why.heading].into_iter().chain(why.sentences).chain(why.notes), " ").to_string()
}

#[track_caller]
fn step_that_says<'a>(case: &'a Case, phrase: &str) -> State<'a> {
    let all = || case.states().map(words).collect::<Vec<_>>().join("\n");
    let found = case.states().find(|&state| words(state).contains(phrase));
    found.unwrap_or_else(|| panic!("no step says “{phrase}”:\n{}", all()))
}

#[test]
fn a_parameter_that_is_evicted_unused_is_in_memory_from_the_start_and_takes_a_store() {
    let case = case(LATE_PARAMETERS, 3, &["4", "2", "1"]);
    step_that_says(
        &case,
        "It has not been used since it got r1 at 0, so it goes without from there on.",
    );
    step_that_says(
        &case,
        "scale needs no further store At 0, scale starts out in memory, so that definition takes a store",
    );
}

#[test]
fn a_range_that_a_back_edge_keeps_live_does_not_end_at_its_last_use() {
    let case = case(POWERS, 3, &["4", "2"]);
    step_that_says(
        &case,
        "base (0–22) outlasts its use at 14: the jump back to top keeps it live.",
    );
}

#[test]
fn a_range_that_runs_into_another_branch_does_not_claim_its_use() {
    let text =
        "fn main(a) {\nif a > 0 goto up\na = a - 1\ngoto end\nup:\na = a + 1\nend:\nreturn a\n}";
    step_that_says(&case(text, 2, &["1"]), "a use that only another definition reaches: a (6–12).");
}

#[test]
fn a_store_that_moves_out_of_a_loop_takes_its_arrow_along() {
    let case = case(POWERS, 3, &["4", "2"]);
    let (state, limit) = (step_that_says(&case, "Store limit as soon as"), case.value("limit"));
    let stores = |state: State| {
        let all = state.planned_moves(limit, Range { start: Pos(0), end: Pos::NEVER }).into_iter();
        all.filter(|it| it.edit.to.is_memory()).map(|it| it.edit.point).collect::<Vec<_>>()
    };
    assert_ne!(stores(state.previous()), stores(state));
    assert_eq!(stores(state), [Point::Before(regscope_core::Inst(1))]);
    step_that_says(&case, "limit keeps its register for now.");
}

#[test]
fn a_hint_saves_no_move_for_a_value_that_comes_from_memory() {
    let case = case(ROTATE, 4, &["1", "2", "3"]);
    step_that_says(
        &case,
        "k′ is live only at 18. r3 is free for all of that, and the value had it before. It comes from memory",
    );
}

#[test]
fn a_chosen_exchange_does_not_plead_a_lack_of_registers() {
    let own = case(ROTATE, 6, &["1", "2", "3"]);
    let step = step_that_says(&own, "Save x in").step;
    let chosen =
        case_with(ROTATE, with_regs(6).choosing(step, Some(Choice::Exchange)), &["1", "2", "3"]);
    assert!(words(chosen.replay.at(step)).contains("An exchange was chosen."));
}

#[test]
fn a_value_with_no_use_below_is_said_to_be_read_above() {
    let text = "fn main(a, n) {\nkeep = a * 2\ngoto body\nout:\nreturn keep\nbody:\nb = n + 1\n\
        c = b * n\nprint c\ngoto out\n}";
    let case = case(text, 2, &["1", "2"]);
    let state = step_that_says(&case, "A jump can bring keep to the read at 8");
    let rows = state.explanation().candidates.unwrap().rows;
    assert_eq!(rows[0].cells[2].to_string(), "none below; 8 above");
}

#[test]
fn a_value_that_the_next_iteration_only_overwrites_is_not_needed_by_it() {
    let text = "fn main(n, p) {\nagain:\nlast = p + 1\nq = p * n\nr = q + p\np = r * q\nn = n - 1\n\
        if n > 0 goto again\nreturn last\n}";
    step_that_says(&case(text, 3, &["2", "2"]), "The rest of the loop does not need last");
}

#[test]
fn a_release_speaks_only_of_the_present_value() {
    let case = case_with("i = a + 1\ni = i * 2\nprint i", using(Algorithm::Local, 2), &["1"]);
    step_that_says(&case, "After 4, nothing reads the present value of i.");
}

#[test]
fn briggs_test_names_every_significant_neighbour() {
    let text = include_str!("../../../../../public/examples/appel-registers.tac");
    let case = case_with(text, using(Algorithm::Iterated, 3), &["1", "2", "3"]);
    step_that_says(&case, "they would have 4 neighbours of significant degree");
    step_that_says(&case, "It has 8 nodes, 12 edges");
    let merged = step_that_says(&case, "Merge a and e");
    assert_eq!(merged.graph().unwrap().size().0 + 1, merged.previous().graph().unwrap().size().0);
    assert_eq!(
        case.replay
            .program()
            .line(regscope_core::Inst(merged.focus_row().unwrap() as u32))
            .to_string(),
        "e = a"
    );
}

#[test]
fn a_list_of_ties_that_is_cut_short_counts_the_rest() {
    let text: String = (0..12).map(|n| format!("v{n} = a + {n}\nprint v{n}\n")).collect();
    let case = case_with(&format!("{text}print a"), using(Algorithm::Dsatur, 2), &["1"]);
    step_that_says(&case, "v8 and 3 more, and none of them");
    step_that_says(&case, "The table leaves out 5 other nodes.");
}

#[test]
fn the_inputs_are_live_into_the_entry() {
    let case = case("live-in: u, v, idle\nw = u + v\nreturn w * u", 3, &["1", "2", "3"]);
    step_that_says(&case, "u and v are live into entry");
    assert_eq!(case.last().live_in(Block(0)), [case.value("u"), case.value("v")]);
}

#[test]
fn a_store_for_a_copy_spills_the_copy() {
    let text = "fn main(a, b) {\nkept = b\nc = a * b\nd = c + a\ne = d * c\nreturn e + kept\n}";
    let case = case_with(text, using(Algorithm::ChaitinBriggs, 2), &["1", "2"]);
    let lines = allocated_program(case.replay.program(), &case.replay.trace().result);
    assert!(lines.iter().any(|line| line.comment.to_string() == "spill kept, from b"));
}

#[test]
fn a_copy_and_its_source_in_one_register_each_move_under_their_own_name() {
    let text = "fn main(a) {\nb = a\nreturn call f(1, a, b)\n}\nfn f(x, y, z) { return x + y * z }";
    let case = case_with(text, using(Algorithm::Iterated, 3), &["5"]);
    step_that_says(&case, "takes a in r1 only");
    step_that_says(&case, "takes b in r2 only");
}

#[test]
fn the_rule_for_phis_has_a_line_of_its_own() {
    let text = "fn main(a, b) {\nentry:\nx = a + 1\nc = a * b\nd = c + a\ne = d * c\nif e > 0 goto join\n\
        side:\ngoto join\njoin:\np = phi(entry: x, side: x)\ngoto end\nend:\nreturn p\n}";
    let case = case(text, 2, &["1", "2"]);
    let code = step_that_says(&case, "This phi is not read soon").explanation().pseudocode;
    assert_eq!(code.lines[code.current.unwrap()].trim(), "and not read soon: spill it");
}

#[test]
fn poletto_says_where_its_expiry_is_not_the_papers() {
    let case = case_with("c = a + b\nreturn c", using(Algorithm::Poletto, 2), &["1", "2"]);
    step_that_says(&case, "The paper would keep a and b active, for ending at 2 itself.");
}

#[test]
fn a_lesson_finds_a_step_by_its_first_wording() {
    let local = Options { allocator: Algorithm::Local, ..with_regs(3) };
    for (text, options, first, today) in [
        (ROTATE, with_regs(4), "k′ gets r3 ... which saves a move", "k′ gets r3"),
        (
            ROTATE,
            using(Algorithm::ChaitinBriggs, 4),
            "cheap to spill, and in the way",
            "may have to be spilled",
        ),
        (ROTATE, local, "No reference to i is left", "the present value of i"),
        (LATE_PARAMETERS, with_regs(3), "scale needs no store", "scale needs no further store"),
    ] {
        let replay = case_with(text, options, &["1", "2", "3"]).replay;
        assert_eq!(replay.find_step(first), Some(replay.find_step(today).unwrap()), "{first}");
    }
}
