//! Two configurations side by side, over charts of every allocator at every number of registers.

mod charts;
mod side;
mod sweep;

use leptos::prelude::*;
use regscope_core::Algorithm;
use regscope_trace::Options;

use crate::app::App;
use crate::widgets::setup::Setup;
use side::side;
use sweep::Sweep;

pub fn compare(app: App) -> AnyView {
    // After practice the run on show has the student's answers as choices, and the program has not.
    let shown = Memo::new(move |_| {
        let practised = app.course.practice.read().as_ref().and(app.session.replay());
        practised.map_or_else(
            || app.library.program.read().options.clone(),
            |it| it.trace().options.clone(),
        )
    });
    let own = Setup { options: shown.into(), ..app.setup() };
    let rival = Memo::new(move |_| {
        let own = shown.read().without_choices();
        let allocator =
            if own.allocator.colours() { Algorithm::LinearScan } else { Algorithm::Iterated };
        app.library.program.read().inputs.rival.clone().unwrap_or(Options { allocator, ..own })
    });
    let rival = Setup {
        options: rival.into(),
        set: Callback::new(move |options| app.library.change_inputs(|it| it.rival = Some(options))),
    };
    let sweep = Sweep::start(app, own.options);
    view! {
        <div class="compare scroller picture" tabindex="0">
            {side(app, own, sweep)}
            {side(app, rival, sweep)}
            {charts::charts(app, sweep, own.options)}
        </div>
    }
    .into_any()
}
