//! Times and scores the allocators on one function, taking turns in one process.

use crate::peer::{self, PeerFunction};
use regalloc2::checker::Checker;
use regalloc2::{Algorithm as PeerAlgorithm, Ctx, RegallocOptions};
use regscope_core::{
    Algorithm, Allocator, EditKind, Function, Loops, Machine, Point, Recorder, check,
};
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

const RUNS: usize = 9;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub time: Duration,
    pub cost: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Scores {
    pub ours: Score,
    pub traced: Duration,
    pub ion: Score,
    pub fastalloc: Score,
}

/// The allocators' reusable memory.
#[derive(Default)]
pub struct Contexts {
    ours: Allocator,
    peer: Ctx,
}

fn timed<T>(best: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    *best = start.elapsed().min(*best);
    result
}

impl Contexts {
    /// Adds each allocator's best time and its cost to `total`.
    pub fn measure(
        &mut self,
        function: &Function,
        machine: Machine,
        total: &mut Scores,
    ) -> Outcome<()> {
        let (peer_function, environment) =
            (PeerFunction::new(function), peer::environment(machine));
        let loops = Loops::of(function);
        let [mut ours, mut traced, mut ion, mut fastalloc] = [Duration::MAX; 4];
        for run in 0..RUNS {
            let peers = [
                (PeerAlgorithm::Ion, &mut ion, &mut total.ion),
                (PeerAlgorithm::Fastalloc, &mut fastalloc, &mut total.fastalloc),
            ];
            for (algorithm, best, score) in peers {
                let options =
                    RegallocOptions { algorithm, verbose_log: false, validate_ssa: false };
                let output = timed(best, || {
                    regalloc2::run_with_ctx(&peer_function, &environment, &options, &mut self.peer)
                })?;
                if run == 0 {
                    let mut checker = Checker::new(&peer_function, &environment);
                    checker.prepare(output);
                    checker.run().map_err(|errors| {
                        format!("{algorithm:?} failed its checker: {errors:?}")
                    })?;
                    let weight = |inst| loops.weight(function, Point::Before(inst));
                    score.cost += peer_function.costs(output).into_iter().map(weight).sum::<u64>();
                }
            }
            timed(&mut ours, || {
                self.ours.allocate(function, machine, Algorithm::LinearScan).map(drop)
            })?;
        }
        // These come afterwards, or they would warm the caches for the untraced runs alone.
        for _ in 0..RUNS {
            regalloc2::run_with_ctx(
                &peer_function,
                &environment,
                &RegallocOptions::default(),
                &mut self.peer,
            )?;
            let mut recorder = Recorder::default();
            timed(&mut traced, || {
                self.ours.start(machine, Algorithm::LinearScan);
                self.ours.finish(function, &mut recorder).map(drop)
            })?;
        }
        let allocation = self.ours.allocation();
        check(function, machine, allocation)?;
        // regalloc2 has no exchange, so ours counts as the two moves that it makes.
        let swaps = allocation.edits.iter().filter(|edit| edit.kind() == EditKind::Swap);
        total.ours.cost += allocation.figures(function).cost
            + swaps.map(|swap| loops.weight(function, swap.point)).sum::<u64>();
        total.ours.time += ours;
        total.traced += traced;
        total.ion.time += ion;
        total.fastalloc.time += fastalloc;
        Ok(())
    }
}
