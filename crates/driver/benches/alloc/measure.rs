//! Times and scores the allocators on one workload.
//!
//! A pass allocates each function once, just after it is made, as a compiler would. regscope gets
//! the function that the product gives it, and its two-address pass is part of its time.

use crate::normalise::normalise;
use crate::peer::{self, PeerFunction};
use regalloc2::checker::Checker;
use regalloc2::{Algorithm as PeerAlgorithm, Ctx, RegallocOptions};
use regscope_core::{Allocator, EditKind, Function, Loops, Observer, Point, Recorder, Unobserved};
use regscope_driver::{MachineCode, Unit};
use regscope_trace::Options;
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The time of one pass by each allocator.
#[derive(Clone, Copy)]
pub struct Times {
    pub ours: Duration,
    /// The part of `ours` that is the two-address pass.
    pub ties: Duration,
    /// Missing if a function's graph is too large to record.
    pub traced: Option<Duration>,
    pub ion: Duration,
    pub fastalloc: Duration,
}

/// The code that an allocator adds: each instruction once, and ten times for each loop around it.
#[derive(Clone, Copy, Default)]
pub struct Added {
    pub count: u64,
    pub cost: u64,
}

impl Added {
    fn include(&mut self, function: &Function, points: impl IntoIterator<Item = Point>) {
        let loops = Loops::of(function);
        for point in points {
            self.count += 1;
            self.cost += loops.weight(function, point);
        }
    }
}

pub struct Workload {
    pub units: Vec<Unit>,
    pub options: Options,
}

fn peer_options(algorithm: PeerAlgorithm) -> RegallocOptions {
    RegallocOptions { algorithm, verbose_log: false, validate_ssa: false }
}

impl Workload {
    fn functions(&self) -> impl Iterator<Item = (&Unit, usize)> {
        self.units.iter().flat_map(|unit| (0..unit.module.functions.len()).map(move |n| (unit, n)))
    }

    pub fn instructions(&self) -> usize {
        self.functions().map(|(unit, n)| unit.module.functions[n].instruction_count()).sum()
    }

    /// Gives `visit` each function in turn, newly lowered.
    fn each(&self, mut visit: impl FnMut(MachineCode) -> Outcome<()>) -> Outcome<()> {
        self.functions().try_for_each(|(unit, n)| {
            visit(unit.lower(n, &self.options)?)
                .map_err(|error| format!("{}: {error}", unit.module.functions[n].name).into())
        })
    }

    pub fn time(&self) -> Outcome<Times> {
        let ion = self.peer_pass(PeerAlgorithm::Ion)?;
        let (ours, ties) = self.our_pass::<Unobserved>()?;
        let fastalloc = self.peer_pass(PeerAlgorithm::Fastalloc)?;
        let traced = self.our_pass::<Recorder>().ok().map(|(time, _)| time);
        Ok(Times { ours, ties, traced, ion, fastalloc })
    }

    /// The whole time, and that of the two-address pass.
    fn our_pass<O: Observer + Default>(&self) -> Outcome<(Duration, Duration)> {
        let (mut allocator, [mut time, mut ties]) = (Allocator::default(), [Duration::ZERO; 2]);
        self.each(|mut code| {
            let (mut observer, start) = (O::default(), Instant::now());
            code.rewrite_ties(&self.options, &mut observer)?;
            ties += start.elapsed();
            allocator.start_with(code.machine, self.options.allocator, self.options.settings);
            black_box(allocator.finish(&code.lowered.function, &mut observer)?);
            time += start.elapsed();
            Ok(())
        })?;
        Ok((time, ties))
    }

    fn peer_pass(&self, algorithm: PeerAlgorithm) -> Outcome<Duration> {
        let (options, mut context, mut time) =
            (peer_options(algorithm), Ctx::default(), Duration::ZERO);
        self.each(|code| {
            let function = PeerFunction::new(&normalise(&code.lowered.function).function);
            let (machine, start) = (peer::environment(code.machine), Instant::now());
            black_box(regalloc2::run_with_ctx(&function, &machine, &options, &mut context)?);
            time += start.elapsed();
            Ok(())
        })?;
        Ok(time)
    }

    /// What the product's own checked allocations add.
    pub fn our_code(&self) -> Outcome<Added> {
        let (mut allocator, mut added) = (Allocator::default(), Added::default());
        for (unit, n) in self.functions() {
            let done = unit.allocate(n, &self.options, &mut allocator)?;
            let (function, mut points) = (&done.code.lowered.function, Vec::new());
            // regalloc2 has no exchange, so ours counts as the two moves that it makes.
            done.allocation.for_each_cost(function, |kind, point| {
                points.extend(std::iter::repeat_n(point, 1 + usize::from(kind == EditKind::Swap)))
            });
            added.include(function, points);
        }
        Ok(added)
    }

    /// What Ion's add, once they have passed regalloc2's checker.
    pub fn ion_code(&self) -> Outcome<Added> {
        let mut added = Added::default();
        self.each(|code| {
            let given = normalise(&code.lowered.function);
            let (function, machine) =
                (PeerFunction::new(&given.function), peer::environment(code.machine));
            let output = regalloc2::run(&function, &machine, &peer_options(PeerAlgorithm::Ion))?;
            let mut checker = Checker::new(&function, &machine);
            checker.prepare(&output);
            checker.run().map_err(|errors| format!("Ion failed its checker: {errors:?}"))?;
            let inserted = function.costs(&output).into_iter().map(|inst| given.origins[inst]);
            added.include(&code.lowered.function, inserted.chain(given.added));
            Ok(())
        })?;
        Ok(added)
    }
}
