//! The dataflow table of liveness, filled in pass by pass.

use leptos::html;
use leptos::prelude::*;
use regscope_render::Rect;
use regscope_trace::LivenessTable;

use crate::app::App;
use crate::widgets::table::{Row, table};
use crate::widgets::viewport::{Viewport, px};

const ROW_HEIGHT: f32 = 27.0;
/// A table of up to this many rows is drawn whole, so that its columns keep still as it scrolls.
const MOST_DRAWN_WHOLE: usize = 60;

pub fn liveness(app: App) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let viewport = Viewport::of(scroller).following(Box::new(move || {
        let row = app.player.with_state(|state| state.focus_row())??;
        Some(Rect::new(0.0, (row as f32 - 1.0) * ROW_HEIGHT, 0.0, 6.0 * ROW_HEIGHT))
    }));
    let count = move || app.session.replay().map_or(0, |it| it.program().function.insts().len());
    let rows = Memo::new(move |_| match count() {
        count @ ..=MOST_DRAWN_WHOLE => 0..count,
        _ => viewport.rows(ROW_HEIGHT),
    });
    let shown = Memo::new(move |_| app.player.with_state(|state| state.liveness_table(rows.get())));
    view! {
        <div class="liveness scroller picture" node_ref=scroller tabindex="0">
            <div
                style:height=move || px((count() + 2) as f32 * ROW_HEIGHT)
                style:padding-top=move || px(rows.get().start as f32 * ROW_HEIGHT)
            >
                {move || shown.get().map(dataflow)}
            </div>
        </div>
        <p class="status roomy">
            "in = use ∪ (out − def), from the last instruction up. + marks what a later pass adds. Click a row to see it found."
        </p>
    }
    .into_any()
}

fn dataflow(LivenessTable { columns, rows }: LivenessTable) -> AnyView {
    let rows = rows.into_iter().map(|row| Row {
        cells: row.cells,
        current: row.is_current,
        step: row.step,
    });
    table("dataflow", columns, rows.collect())
}
