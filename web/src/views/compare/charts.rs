//! Each kind of inserted code against the number of registers, inserted and executed.

use leptos::prelude::*;
use regscope_core::{Algorithm, EditKind, Figure};
use regscope_render::comparison_chart::{self, Comparison};
use regscope_trace::{Options, count};

use super::sweep::{Sample, Sweep, register_counts};
use crate::app::App;
use crate::style::theme;

const CHART_SIZE: (u32, u32) = (270, 150);
type Source = (&'static str, fn(&Sample, EditKind) -> Option<u64>);

const SOURCES: [Source; 2] = [
    ("inserted", |it, kind| Some(it.figures.get(Figure::Count(kind)))),
    ("executed", |it, kind| Some(it.executed?[kind])),
];
/// These have their charts even if no allocator inserts any.
const USUAL: [EditKind; 3] = [EditKind::Spill, EditKind::Reload, EditKind::Move];

pub fn charts(app: App, sweep: Sweep, options: Signal<Options>) -> AnyView {
    // Colour alone does not tell the lines apart: the one that is pointed at is drawn heavier.
    let pointed = Memo::new(move |_| app.looks.read().charted);
    let marked = move || pointed.get().unwrap_or_else(|| options.read().allocator) as usize;
    let key = |allocator: Algorithm| {
        let colour = theme().colour(comparison_chart::paint(allocator as usize)).to_string();
        view! {
            <button
                style:color=colour
                aria-pressed=move || (marked() == allocator as usize).to_string()
                on:pointerenter=move |_| app.looks.write().charted = Some(allocator)
                on:click=move |_| app.looks.write().charted = Some(allocator)
            >
                {allocator.title()}
            </button>
        }
    };
    let all = move || {
        let (samples, options) = (sweep.samples.read(), options.read());
        let occurs = |&kind: &EditKind| {
            USUAL.contains(&kind)
                || samples.iter().any(|it| it.figures.get(Figure::Count(kind)) > 0)
        };
        let kinds = EditKind::ALL.into_iter().filter(occurs);
        let pairs = kinds.flat_map(|kind| SOURCES.map(|source| (source, kind)));
        pairs
            .filter_map(|(source, kind)| chart(&samples, source, kind, &options, marked()))
            .collect_view()
    };
    let ring = move || {
        let choices = Some(options.read().choices.len()).filter(|&choices| choices > 0)?;
        Some(view! { <span class="ring">"With your "{count(choices, "choice")}</span> })
    };
    let on_input = move |event| {
        app.library.change_inputs(|it| it.compare_arguments = Some(event_target_value(&event)));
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
                        on:input=on_input
                    />
                </label>
                <span class="muted" role="status">{move || sweep.status()}</span>
            </div>
            <div class="key">{Algorithm::ALL.map(key)} {ring}</div>
            <div class="charts">{all}</div>
        </section>
    }
    .into_any()
}

fn chart(
    samples: &[Sample],
    (when, number): Source,
    kind: EditKind,
    options: &Options,
    marked: usize,
) -> Option<AnyView> {
    let (mut lines, mut chosen) = (vec![Vec::new(); Algorithm::ALL.len()], None);
    for sample in samples {
        let point = (sample.regs.into(), number(sample, kind)?);
        match sample.has_choices {
            true => chosen = Some(point),
            false => lines[sample.allocator as usize].push(point),
        }
    }
    let (fewest, most) = register_counts(options).into_inner();
    let registers = fewest.into()..=most.into();
    let comparison = Comparison { lines: &lines, marked, chosen, registers };
    let svg = comparison_chart::svg(comparison, CHART_SIZE, theme());
    let title = format!("{} {when}", Figure::Count(kind).title());
    let figure = view! { <figure><h3>{title.clone()}</h3><div role="img" aria-label=title inner_html=svg /></figure> };
    (!samples.is_empty()).then(|| figure.into_any())
}
