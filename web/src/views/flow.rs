//! The control-flow graph, following the current block.

use leptos::html;
use leptos::prelude::*;
use regscope_core::Block;
use regscope_render::flow::Flow;
use regscope_render::{Rect, svg};

use crate::app::App;
use crate::style::theme;
use crate::widgets::icons::Icon;
use crate::widgets::picture::draw_in;
use crate::widgets::viewport::Viewport;

const ZOOMS: [f32; 5] = [0.25, 0.4, 0.65, 1.0, 1.4];
const LIFE_SIZE: usize = 3;

pub fn flow(app: App) -> AnyView {
    let scroller = NodeRef::<html::Div>::new();
    let level = Memo::new(move |_| {
        LIFE_SIZE.saturating_add_signed(app.looks.read().zoom.into()).min(ZOOMS.len() - 1)
    });
    let zoom_by = move |more: i8| {
        let zoom = level.get() as i8 - LIFE_SIZE as i8 + more;
        app.looks.write().zoom = zoom;
    };
    let zoom = move || ZOOMS[level.get()];
    let focus = Memo::new(move |_| app.player.with_state(Flow::focus).flatten());
    // A large function is laid out again only when the current block leaves the part shown.
    let laid_out = Memo::new_owning(move |old: Option<Option<(usize, Flow)>>| {
        let (edition, block) = (app.session.edition(), focus.get());
        let still_serves = |(made_for, flow): &(usize, Flow)| {
            *made_for == edition && block.is_none_or(|block| flow.place_of(block).is_some())
        };
        match old.flatten().filter(still_serves) {
            Some(old) => (Some(old), false),
            None => {
                let centre = block.unwrap_or(Block(0));
                (app.session.replay().map(|replay| (edition, Flow::new(&replay, centre))), true)
            }
        }
    });
    let viewport = Viewport::of(scroller).following(Box::new(move || {
        let laid_out = laid_out.read();
        let (_, flow) = laid_out.as_ref()?;
        let (place, frame) = (flow.place_of(focus.get().unwrap_or(Block(0)))?, flow.frame());
        Some(
            Rect { x: place.x - frame.x, y: place.y - frame.y, ..place }.grown(16.0).scaled(zoom()),
        )
    }));
    let window = Memo::new(move |_| viewport.surroundings());
    let picture = move || {
        let laid_out = laid_out.read();
        let (_, flow) = laid_out.as_ref()?;
        let window = window.get().scaled(1.0 / zoom());
        let window = Rect { x: window.x + flow.frame().x, y: window.y + flow.frame().y, ..window };
        app.player.with_state(|state| svg::write(&flow.scene(state, window), theme()))
    };
    draw_in(scroller, Box::new(move || picture().unwrap_or_default()));
    let remark = move || {
        let shown = laid_out.read().as_ref()?.1.block_count();
        let all = app.session.replay()?.program().function.blocks().len();
        (shown < all).then(|| format!("Showing {shown} of {all} blocks, around the current step"))
    };
    let can_shrink = move || level.get() > 0;
    let can_grow = move || level.get() + 1 < ZOOMS.len();
    view! {
        <div
            class="flow scroller picture"
            node_ref=scroller
            tabindex="0"
            style=("--zoom", move || format!("{}%", (100.0 * zoom()).round() as u32))
        />
        <div class="control group zoom">
            {Icon::Minus.button("Zoom out", can_shrink, move || zoom_by(-1))}
            {Icon::Plus.button("Zoom in", can_grow, move || zoom_by(1))}
        </div>
        <p class="status roomy">
            <span>"Each block lies between what is live into it and out of it. A number counts the moves on an edge."</span>
            <span>{remark}</span>
        </p>
    }
    .into_any()
}
