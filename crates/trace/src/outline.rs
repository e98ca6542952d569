//! The shape of a whole run, for finding one's way: its phases and its notable steps.

use regscope_core::{
    Action, ColouringStep, CopyRule, Decision, Event, Grant, LocalAction, PolettoAction,
    PolettoStep, Selection,
};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    TwoAddress,
    Liveness,
    Intervals,
    Allocate,
    Slots,
    Copies,
}

impl Phase {
    pub fn of(decision: &Decision) -> Self {
        match decision {
            Decision::Tie(_) => Self::TwoAddress,
            Decision::Loops(_) | Decision::LiveIn { .. } => Self::Liveness,
            Decision::Ranges { .. } | Decision::Link(_) => Self::Intervals,
            Decision::Scan(_)
            | Decision::Idle { .. }
            | Decision::Local(_)
            | Decision::Poletto(_)
            | Decision::Colouring(_)
            | Decision::Given { .. }
            | Decision::Rewrite { .. } => Self::Allocate,
            Decision::Stores(_) | Decision::Home { .. } => Self::Slots,
            Decision::ParallelCopy { .. } | Decision::Edit { .. } => Self::Copies,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::TwoAddress => "Two-address",
            Self::Liveness => "Liveness",
            Self::Intervals => "Intervals",
            Self::Allocate => "Allocate",
            Self::Slots => "Slots",
            Self::Copies => "Copies",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LandmarkKind {
    Spill,
    Split,
    Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Landmark {
    pub step: usize,
    pub kind: LandmarkKind,
}

pub(crate) fn phases(events: &[Event]) -> Vec<(Phase, RangeInclusive<usize>)> {
    let mut done = 0;
    let runs = events.chunk_by(|a, b| Phase::of(&a.decision) == Phase::of(&b.decision));
    runs.map(|run| {
        done += run.len();
        (Phase::of(&run[0].decision), done + 1 - run.len()..=done)
    })
    .collect()
}

/// A cycle's landmark is the step that announces its parallel copy.
pub(crate) fn landmarks(events: &[Event]) -> Vec<Landmark> {
    let mut landmarks = Vec::new();
    let mut announced = None;
    for (step, event) in (1..).zip(events) {
        match &event.decision {
            Decision::Scan(scan) => {
                let spills =
                    event.changes.iter().any(|(_, p)| p.place == regscope_core::Place::Memory);
                if spills && !matches!(scan.action, Action::Take(..)) {
                    landmarks.push(Landmark { step, kind: LandmarkKind::Spill });
                }
                if !scan.cuts.is_empty() {
                    landmarks.push(Landmark { step, kind: LandmarkKind::Split });
                }
            }
            Decision::ParallelCopy { .. } => announced = Some(step),
            Decision::Edit { rule: CopyRule::Exchange | CopyRule::Save, .. } => {
                landmarks.extend(
                    announced.take().map(|step| Landmark { step, kind: LandmarkKind::Cycle }),
                );
            }
            decision if spills(decision) => {
                landmarks.push(Landmark { step, kind: LandmarkKind::Spill })
            }
            _ => {}
        }
    }
    landmarks
}

/// Whether a step other than linear scan's usual one sends a value to memory.
fn spills(decision: &Decision) -> bool {
    match decision {
        Decision::Idle { .. } => true,
        Decision::Local(step) => matches!(
            step.action,
            LocalAction::Claim(_) | LocalAction::Grant(Grant { victim: Some(_), .. })
        ),
        Decision::Poletto(step) => matches!(
            **step,
            PolettoStep::Scan { action: PolettoAction::Replace(_) | PolettoAction::Spill, .. }
        ),
        Decision::Colouring(step) => matches!(
            **step,
            ColouringStep::Select { selection: Selection::Spill | Selection::Seize(..), .. }
        ),
        _ => false,
    }
}
