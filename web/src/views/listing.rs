//! A listing of any length.

use std::ops::Range;

use leptos::html;
use leptos::prelude::*;
use regscope_render::Rect;
use regscope_trace::State;

use crate::app::App;
use crate::widgets::lines::LINE_HEIGHT;
use crate::widgets::viewport::{Viewport, px};

/// Comments line up after code of up to this many characters.
const MOST_CODE_COLUMNS: usize = 34;

type DrawRows = Box<dyn Fn(State, Range<usize>) -> Vec<AnyView> + Send + Sync>;

/// Draws only the lines in view, and follows the current one. `widths` has each line's code's.
pub fn long_listing(
    app: App,
    widths: Memo<Vec<usize>>,
    current: Memo<Option<usize>>,
    draw: DrawRows,
) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let viewport = Viewport::of(scroller).following(Box::new(move || {
        let top = (current.get()? as f32 - 1.0) * LINE_HEIGHT;
        Some(Rect::new(0.0, top, 0.0, 4.0 * LINE_HEIGHT))
    }));
    let rows = Memo::new(move |_| {
        let (rows, count) = (viewport.rows(LINE_HEIGHT), widths.read().len());
        rows.start.min(count)..rows.end.min(count)
    });
    let code_width = move || {
        let widest = widths.read().iter().copied().max().unwrap_or(0);
        format!("{}ch", widest.min(MOST_CODE_COLUMNS) + 5)
    };
    view! {
        <div class="scroller" node_ref=scroller tabindex="0">
            <ol
                class="listing"
                style:height=move || px(widths.read().len() as f32 * LINE_HEIGHT)
                style:padding-top=move || px(rows.get().start as f32 * LINE_HEIGHT)
                style=("--code-width", code_width)
            >
                {move || app.player.with_state(|state| draw(state, rows.get()))}
            </ol>
        </div>
    }
    .into_any()
}
