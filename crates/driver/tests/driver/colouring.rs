//! What the colouring allocators promise beyond the books' own examples.

use crate::support::{case_with, random_unit, read, refusal, using};
use regscope_core::{
    Algorithm, Choice, Class, ColouringStep, Decision, Node, Reg, Settings, Verdict,
};
use regscope_ir::random::Shape;
use regscope_trace::{Options, Replay};
use std::collections::{BTreeMap, BTreeSet};

/// A ring of four values, each live with the one before and the one after.
const DIAMOND: &str = "live-in: a, b
    top: c = a + 1
         d = b + 1
         a = c + 1
         b = d + 1
         goto top or end
    end: print a, b";

#[test]
fn optimism_colours_a_ring_that_simplify_alone_cannot() {
    let case = case_with(DIAMOND, using(Algorithm::ChaitinBriggs, 2), &["1", "2"]);
    assert_eq!(case.edges(1), "a-b a-d b-c c-d");
    assert_eq!((case.headings("Potential spill").len(), case.spilled().len()), (1, 0));
}

#[test]
fn a_move_that_is_never_safe_is_frozen() {
    let frozen = (0..40).map(|seed| random_unit(seed, &Shape::default()).text).any(|text| {
        let options = Options { ssa: true, ..using(Algorithm::Iterated, 4) };
        !case_with(&text, options, &[]).headings("Freeze").is_empty()
    });
    assert!(frozen);
}

#[test]
fn coalescing_never_spills_where_simplify_alone_succeeds() {
    let mut compared = 0;
    for seed in 0..60 {
        let text = random_unit(seed, &Shape { functions: 1, ..Shape::default() }).text;
        let regs = 16 + seed as u8 % 16;
        let run =
            |allocator| case_with(&text, Options { ssa: true, ..using(allocator, regs) }, &[]);
        if run(Algorithm::ChaitinBriggs).headings("Potential spill").is_empty() {
            assert_eq!(run(Algorithm::Iterated).replay.rounds().len(), 1, "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn chordal_colours_an_ssa_program_with_as_many_registers_as_are_live_at_once() {
    let mut compared = 0;
    for seed in 0..60 {
        let unit = random_unit(seed, &Shape { functions: 1, ..Shape::default() });
        let settings = Settings { copies_interfere: true, ..Settings::default() };
        let replay = |regs| {
            let options = Options { ssa: true, settings, ..using(Algorithm::Chordal, regs) };
            Replay::new(unit.trace(0, &options).unwrap()).unwrap()
        };
        let roomy = replay(32);
        let graph = roomy.at(roomy.rounds()[0]).graph().unwrap();
        // Precoloured nodes are outside the theorem.
        if graph.edges.iter().all(|edge| edge.0.reg().or(edge.1.reg()).is_none()) {
            let insts = roomy.program().function.insts();
            let pressures = insts.flat_map(|inst| {
                [Class::Int, Class::Float].map(|class| roomy.pressure(inst, class))
            });
            assert_eq!(replay(pressures.fold(3, u32::max) as u8).rounds().len(), 1, "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn dsatur_breaks_a_tie_by_the_uncoloured_neighbours() {
    // After `hub`, `left` and `far`, both `right` and `stem` have degree 2 and see one colour.
    // `right` appears first, but only `stem` has a neighbour still to colour.
    let pairs = "hub left, hub right, hub x, hub y, hub z, left p, left q, left far, far right, \
        far end, hub stem, stem tip";
    let pairs = pairs.split(", ");
    let meet = |pair: &str| {
        let (a, b) = pair.split_once(' ').unwrap();
        format!("{a} = mem[0]; {b} = mem[8]; print {a}, {b}\n")
    };
    let case = case_with(&pairs.map(meet).collect::<String>(), using(Algorithm::Dsatur, 8), &[]);
    let order = ["hub", "left", "far", "stem"].map(|name| format!("Colour {name} next"));
    assert_eq!(case.headings("Order")[..4], order);
}

#[test]
fn a_graph_past_the_limit_is_refused_with_a_pointer_to_linear_scan() {
    let loads: String = (0..2100).map(|n| format!("v{n} = mem[{n}]\n")).collect();
    let text = loads + &(0..2100).map(|n| format!("print v{n}\n")).collect::<String>();
    let message = refusal(&text, &using(Algorithm::Dsatur, 4));
    assert!(
        message.contains("more than 2 million") && message.contains("Linear scan"),
        "{message}"
    );
    read(&text).trace(0, &using(Algorithm::LinearScan, 4)).unwrap();
}

#[test]
fn a_colour_that_a_neighbour_has_is_refused_by_name() {
    let options = using(Algorithm::Dsatur, 2);
    let built = case_with(DIAMOND, options.clone(), &["1", "2"]).replay.rounds()[0];
    let r0 = Choice::Register(Reg::new(Class::Int, 0));
    let message = refusal(DIAMOND, &Options { choices: vec![(built + 4, r0)], ..options });
    assert_eq!(message, "a choice is illegal. Its neighbour a has r0 already.");
}

#[test]
fn the_chordal_example_fills_its_three_registers_and_spills_nothing() {
    let text = include_str!("../../../../public/examples/chordal.tac");
    let case = case_with(text, Options { ssa: true, ..using(Algorithm::Chordal, 3) }, &["6"]);
    let insts = case.replay.program().function.insts();
    assert_eq!(insts.map(|inst| case.replay.pressure(inst, Class::Int)).max(), Some(3));
    assert!(case.spilled().is_empty());
}

/// The graph as plain sets, kept up to date from the steps alone.
#[derive(Default)]
struct PlainGraph(BTreeMap<Node, BTreeSet<Node>>);

impl PlainGraph {
    fn join(&mut self, a: Node, b: Node) {
        self.0.entry(a).or_default().insert(b);
        self.0.entry(b).or_default().insert(a);
    }

    fn around(&self, node: Node) -> BTreeSet<Node> {
        self.0.get(&node).cloned().unwrap_or_default()
    }

    fn remove(&mut self, node: Node) -> BTreeSet<Node> {
        let neighbours = self.0.remove(&node).unwrap_or_default();
        neighbours.iter().for_each(|other| assert!(self.0.get_mut(other).unwrap().remove(&node)));
        neighbours
    }

    /// Briggs's count, with the degrees that the merge would leave.
    fn significant(&self, a: Node, b: Node, k: usize) -> BTreeSet<Node> {
        let (a, b) = (self.around(a), self.around(b));
        let degree = |t: &Node| self.0[t].len() - usize::from(a.contains(t) && b.contains(t));
        a.union(&b).copied().filter(|t| t.reg().is_some() || degree(t) >= k).collect()
    }
}

#[test]
fn briggs_counts_rightly_around_a_variable_with_many_phis() {
    for (seed, regs) in (0..).zip([5, 6, 7, 8, 9]) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = format!(
            "fn main(n) {{\nv0 = n; v1 = n; v2 = 2; v3 = 3; v4 = 4\ntop: n = n - 1\nswitch n {{{}}} else end\n",
            Vec::from_iter((0..80).map(|n| format!("{n}: C{n}"))).join(", ")
        );
        for n in 0..80 {
            let [a, b, c] = [(); 3].map(|()| rng.u8(..5));
            text += &format!("C{n}: t = v{a} + 1; u = t * v{b}; v{c} = u - t\nif u > t goto top\n");
            text += if n == 79 || rng.bool() { "goto top\n" } else { "" };
        }
        let options = Options { ssa: true, ..using(Algorithm::Iterated, regs) };
        let case = case_with(&(text + "end: print v0, v1, v2, v3, v4 }"), options, &["80"]);
        let (mut graph, k, mut tests) = (PlainGraph::default(), usize::from(regs), 0);
        for event in &case.replay.trace().events {
            let Decision::Colouring(step) = &event.decision else { continue };
            match **step {
                ColouringStep::Build { ref edges, .. } => {
                    graph = PlainGraph::default();
                    edges.iter().for_each(|edge| graph.join(edge.0, edge.1));
                }
                ColouringStep::Simplify { node, .. }
                | ColouringStep::PotentialSpill { node, .. } => {
                    graph.remove(node);
                }
                ColouringStep::Coalesce { kept, gone, ref verdict, .. } => {
                    assert_eq!(
                        *verdict == Verdict::Constrained,
                        graph.around(kept).contains(&gone)
                    );
                    if let Verdict::Briggs { significant, .. } = verdict {
                        let all = graph.significant(kept, gone, k);
                        assert_eq!(significant.len(), all.len().min(k), "seed {seed}");
                        assert!(significant.iter().all(|node| all.contains(node)), "seed {seed}");
                        tests += 1;
                    }
                    if verdict.merges() {
                        graph.remove(gone).into_iter().for_each(|other| graph.join(kept, other));
                    }
                }
                _ => {}
            }
        }
        assert!(tests > 100, "{tests}");
    }
}
