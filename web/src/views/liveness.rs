//! The dataflow table of liveness, filled in pass by pass.

use leptos::html;
use leptos::prelude::*;
use regscope_trace::{LivenessTable, State};

use super::rows_around;
use crate::app::App;
use crate::why::{Row, table};

pub fn liveness(app: App) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    Effect::new(move |_| {
        app.player.step();
        let scroller = scroller.get()?;
        request_animation_frame(move || {
            if let Ok(Some(row)) = scroller.query_selector(".current") {
                let top = row.get_bounding_client_rect().top()
                    - scroller.get_bounding_client_rect().top();
                let height = f64::from(scroller.client_height());
                if !(40.0..height - 80.0).contains(&top) {
                    scroller.scroll_by_with_x_and_y(0.0, top - height / 3.0);
                }
            }
        });
        Some(())
    });
    let remark = move |state: State| {
        let (shown, all) =
            (rows_around(state, state.focus_row()).len(), state.program().function.insts().len());
        (shown < all)
            .then(|| format!("Showing {shown} of {all} instructions, around the current step"))
    };
    view! {
        <div class="liveness scroller picture" node_ref=scroller tabindex="0">
            {move || app.player.with_state(dataflow)}
        </div>
        <p class="status roomy">
            <span>"in = use ∪ (out − def), from the last instruction up. + marks what a later pass adds. Click a row to see it found."</span>
            <span>{move || app.player.with_state(remark).flatten()}</span>
        </p>
    }
    .into_any()
}

fn dataflow(state: State) -> AnyView {
    let LivenessTable { columns, rows } =
        state.liveness_table(rows_around(state, state.focus_row()));
    let rows = rows.into_iter().map(|row| Row {
        cells: row.cells,
        current: row.is_current,
        step: row.step,
    });
    table("dataflow", columns, rows.collect())
}
