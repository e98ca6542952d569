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
    let own = app.setup();
    let rival = Setup {
        options: Signal::derive(move || {
            let own = own.options.read().without_choices();
            let allocator =
                if own.allocator.colours() { Algorithm::LinearScan } else { Algorithm::Iterated };
            app.rival
                .get()
                .filter(|rival| rival.target == own.target)
                .unwrap_or(Options { allocator, ..own })
        }),
        set: Callback::new(move |options| app.rival.set(Some(options))),
    };
    let sweep = Sweep::start(app, own.options);
    view! {
        <div class="compare scroller picture" tabindex="0">
            {side(app, own, sweep)}
            {side(app, rival, sweep)}
            {charts::charts(sweep, own.options)}
        </div>
    }
    .into_any()
}
