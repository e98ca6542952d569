//! What the pictures and tables claim without words.

use super::facts::Step;
use regscope_core::{Decision, Loc, Pos, Range};
use regscope_trace::{NodeStatus, Phase};

/// Gives what is wrong, if anything is.
pub fn check(step: &Step) -> Result<(), String> {
    arrows(step).and(colours(step)).and(register_file(step)).and(live_sets(step))
}

/// Once every store is placed, each arrow that is drawn is an instruction of the result.
fn arrows(step: &Step) -> Result<(), String> {
    let (run, state) = (step.run, step.after.state);
    let next = run.replay.at(state.step + 1);
    if state.phase() != Some(Phase::Slots) || next.phase() == Some(Phase::Slots) {
        return Ok(());
    }
    let everywhere = Range { start: Pos(0), end: run.flow.end() };
    let planned =
        run.function.values().ids().flat_map(|value| state.planned_moves(value, everywhere));
    for wanted in planned.map(|planned| planned.edit) {
        let is_made = run.edits_at(wanted.point).any(|edit| {
            edit.to == wanted.to && (edit.value == wanted.value || edit.swap)
                || edit.swap && edit.from == wanted.to
        });
        if !is_made {
            return Err(format!("the arrow {wanted:?} is no instruction"));
        }
    }
    Ok(())
}

fn colours(step: &Step) -> Result<(), String> {
    let graph = step.after.state.interference().ok_or("there is no graph")?;
    let colour = |node| match graph[graph.representative(node)].status {
        NodeStatus::Coloured(reg) if !matches!(graph[node].status, NodeStatus::Spilled) => {
            Some(reg)
        }
        _ => None,
    };
    match graph
        .edges
        .iter()
        .find(|edge| colour(edge.0).is_some() && colour(edge.0) == colour(edge.1))
    {
        Some(edge) => Err(format!("two joined nodes have one colour: {}", graph.edge_text(edge))),
        None => Ok(()),
    }
}

fn register_file(step: &Step) -> Result<(), String> {
    let Some(Decision::Local(local)) = step.after.state.decision() else { return Ok(()) };
    let is_at_end = matches!(local.action, regscope_core::LocalAction::WriteBack { .. });
    for row in step.after.state.register_file().ok_or("there is no register file")?.rows {
        let regscope_trace::RunKind::Loc(Loc::Reg(reg)) = row.cells[0].runs[0].kind else {
            continue;
        };
        // What a phi takes stays in its register for the edge, and the file is empty by then.
        if row.cells[4].to_string() == "free"
            && !is_at_end
            && step.after.holder(reg, local.at).is_some()
        {
            return Err(format!("{} is not free", row.cells[0]));
        }
    }
    Ok(())
}

/// The sets that are drawn once the search has ended.
fn live_sets(step: &Step) -> Result<(), String> {
    let (run, state) = (step.run, step.after.state);
    let mut blocks = run.function.blocks().filter(|_| state.phase() == Some(Phase::Intervals));
    match blocks.find(|&block| !state.live_in(block).iter().eq(run.flow.live_in(block))) {
        Some(block) => Err(format!("the live-in set of {block:?} is {:?}", state.live_in(block))),
        None => Ok(()),
    }
}
