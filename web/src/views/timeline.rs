//! The timeline, with only the rows in view drawn, following the current step.

use std::sync::Arc;

use leptos::html;
use leptos::prelude::*;
use regscope_render::timeline::{HEADER_HEIGHT, Timeline, legend};
use regscope_render::{Rect, Scene, svg};
use regscope_trace::State;

use crate::app::App;
use crate::style::theme;
use crate::widgets::picture::picture;
use crate::widgets::viewport::{Viewport, px};

pub fn timeline(app: App) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let viewport = Viewport::of(scroller);
    let (width, horizon) = (viewport.width(), Memo::new(move |_| app.player.horizon()));
    let lay_out = move |_: Option<&_>| {
        let (width, replay) = (Some(width.get()).filter(|&it| it > 0.0)?, app.session.replay()?);
        let known = horizon.get().map_or(replay.finished(), |step| replay.at(step));
        Some(Arc::new(Timeline::new(known, width)))
    };
    let layout = Memo::new_with_compare(lay_out, |_, _| true);
    let pinned = move || layout.get()?.pinned_width(width.get());
    let viewport = viewport.following(Box::new(move || {
        let layout = layout.get()?;
        let focus = app.player.with_state(|state| layout.focus(state))??;
        // The header both pushes the rows down and covers the top of the view.
        let (covered, context) = (pinned().unwrap_or(0.0), 1.5 * layout.row_height());
        let height = focus.height + HEADER_HEIGHT + 2.0 * context;
        Some(Rect::new(focus.x - covered, focus.y - context, focus.width + covered, height))
    }));
    let rows = Memo::new(move |_| layout.get().map_or(0..0, |l| viewport.rows(l.row_height())));
    let top_of =
        move |row: usize| layout.get().map(|l| px(row.min(l.rows()) as f32 * l.row_height()));
    let part = move |draw: Draw| {
        picture(move || {
            let scene =
                layout.get().and_then(|it| app.player.with_state(|state| draw(&it, state))?);
            scene.map(|scene| svg::write(&scene, theme())).unwrap_or_default()
        })
    };
    let header = part(Box::new(|layout, state| Some(layout.header(state))));
    let body = part(Box::new(move |layout, state| Some(layout.body(state, rows.get()))));
    let corner = part(Box::new(move |layout, _| Some(layout.corner(pinned()?))));
    let margin =
        part(Box::new(move |layout, state| Some(layout.margin(state, rows.get(), pinned()?))));
    view! {
        <div class="timeline scroller picture" node_ref=scroller tabindex="0">
            <div class="timeline-header layers">
                <div node_ref=header />
                <div class="pinned" aria-hidden="true" node_ref=corner />
            </div>
            <div
                class="layers"
                style:height=move || top_of(usize::MAX)
                style:padding-top=move || top_of(rows.get().start)
            >
                <div node_ref=body />
                <div class="pinned" aria-hidden="true" node_ref=margin />
            </div>
        </div>
        <div class="status roomy" inner_html=move || svg::write(&legend(), theme()) />
    }
    .into_any()
}

type Draw = Box<dyn Fn(&Timeline, State) -> Option<Scene>>;
