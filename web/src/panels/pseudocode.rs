//! The algorithm, with its current line marked.

use leptos::prelude::*;
use regscope_trace::Pseudocode;

pub fn algorithm(Pseudocode { lines, current }: Pseudocode) -> AnyView {
    let line = |(index, &line): (usize, &&'static str)| {
        view! { <li class=(current == Some(index)).then_some("current")>{line}</li> }
    };
    view! {
        <section>
            <h3>"Algorithm"</h3>
            <ol class="pseudocode">{lines.iter().enumerate().map(line).collect_view()}</ol>
        </section>
    }
    .into_any()
}
