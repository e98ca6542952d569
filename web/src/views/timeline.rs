//! The timeline, with only the rows in view drawn, following the current step.

use std::sync::Arc;

use leptos::html;
use leptos::prelude::*;
use regscope_render::timeline::{Timeline, legend};
use regscope_render::{Rect, svg};
use regscope_trace::State;

use crate::app::App;
use crate::picture::picture;
use crate::style::theme;
use crate::viewport::{Viewport, px};

pub fn timeline(app: App) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let viewport = Viewport::new(move || scroller.get().map(Into::into));
    let width = Memo::new(move |_| viewport.area.get().width);
    let lay_out = move |_: Option<&_>| {
        let width = Some(width.get()).filter(|&width| width > 0.0)?;
        Some(Arc::new(Timeline::new(&*app.session.replay()?, width)))
    };
    let layout = Memo::new_with_compare(lay_out, |_, _| true);
    let with_layout = move |draw: &dyn Fn(&Timeline, State) -> String| {
        let layout = layout.get();
        layout
            .and_then(|layout| app.player.with_state(|state| draw(&layout, state)))
            .unwrap_or_default()
    };
    let rows = Memo::new(move |_| layout.get().map_or(0..0, |l| viewport.rows(l.row_height())));
    let top_of =
        move |row: usize| layout.get().map(|l| px(row.min(l.rows()) as f32 * l.row_height()));
    viewport.follow(move || {
        let layout = layout.get()?;
        let focus = app.player.with_state(|state| {
            let (focus, header) = (layout.focus(state)?, layout.header(state).frame.height);
            // The header both pushes the rows down and covers the top of the view.
            let context = 1.5 * layout.row_height();
            Some(Rect {
                y: focus.y - context,
                height: focus.height + header + 2.0 * context,
                ..focus
            })
        });
        focus.flatten()
    });
    let header =
        picture(move || with_layout(&|layout, state| svg::write(&layout.header(state), theme())));
    let body = picture(move || {
        with_layout(&|layout, state| svg::write(&layout.body(state, rows.get()), theme()))
    });
    view! {
        <div class="timeline scroller picture" node_ref=scroller tabindex="0">
            <div
                class="timeline-header"
                node_ref=header
            />
            <div
                style:height=move || top_of(usize::MAX)
                style:padding-top=move || top_of(rows.get().start)
                node_ref=body
            />
        </div>
        <div class="status roomy" inner_html=move || svg::write(&legend(), theme()) />
    }
    .into_any()
}
