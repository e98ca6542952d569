//! Spills, reloads and moves against the number of registers, inserted and executed.

use leptos::prelude::*;
use regscope_core::Algorithm;
use regscope_driver::Traffic;
use regscope_render::comparison_chart;
use regscope_trace::Options;

use super::sweep::{Sample, Sweep, register_counts};
use crate::style::theme;

const CHART_SIZE: (u32, u32) = (270, 150);
type Measure = (&'static str, fn(Traffic) -> u64);
type Source = (&'static str, fn(&Sample) -> Option<Traffic>);

const MEASURES: [Measure; 3] =
    [("Spills", |it| it.spills), ("Reloads", |it| it.reloads), ("Moves", |it| it.moves)];
const SOURCES: [Source; 2] = [("inserted", |it| Some(it.inserted)), ("executed", |it| it.executed)];

pub fn charts(sweep: Sweep, options: Signal<Options>) -> AnyView {
    // Colour alone does not tell the lines apart: the one that is pointed at is drawn heavier.
    let pointed = RwSignal::new(None);
    let marked = move || pointed.get().unwrap_or_else(|| options.read().allocator) as usize;
    let key = |allocator: Algorithm| {
        let colour = theme().colour(comparison_chart::paint(allocator as usize)).to_string();
        view! {
            <button
                style:color=colour
                aria-pressed=move || (marked() == allocator as usize).to_string()
                on:pointerenter=move |_| pointed.set(Some(allocator))
                on:click=move |_| pointed.set(Some(allocator))
            >
                {allocator.title()}
            </button>
        }
    };
    let all = move || {
        let (samples, options) = (sweep.samples.read(), options.read());
        let pairs =
            MEASURES.into_iter().flat_map(|measure| SOURCES.map(|source| (source, measure)));
        pairs
            .filter_map(|(source, measure)| chart(&samples, source, measure, &options, marked()))
            .collect_view()
    };
    view! {
        <section class="sweep">
            <div class="controls">
                <h3>"All allocators, by number of registers"</h3>
                <label>
                    "Arguments "
                    <input
                        class="control"
                        prop:value=move || sweep.arguments.get()
                        on:input=move |event| sweep.arguments.set(event_target_value(&event))
                    />
                </label>
                <span class="muted" role="status">{move || sweep.status()}</span>
            </div>
            <div class="key">{Algorithm::ALL.map(key)}</div>
            <div class="charts">{all}</div>
        </section>
    }
    .into_any()
}

fn chart(
    samples: &[Sample],
    (when, traffic): Source,
    (what, count): Measure,
    options: &Options,
    marked: usize,
) -> Option<AnyView> {
    let mut lines = vec![Vec::new(); Algorithm::ALL.len()];
    for sample in samples {
        lines[sample.allocator].push((sample.regs.into(), count(traffic(sample)?)));
    }
    let (fewest, most) = register_counts(options).into_inner();
    let svg =
        comparison_chart::svg(&lines, marked, fewest.into()..=most.into(), CHART_SIZE, theme());
    let title = format!("{what} {when}");
    let figure = view! { <figure><h3>{title.clone()}</h3><div role="img" aria-label=title inner_html=svg /></figure> };
    (!samples.is_empty()).then(|| figure.into_any())
}
