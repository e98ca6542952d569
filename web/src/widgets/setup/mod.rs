//! The controls that choose an allocator, its settings and its registers.

mod machine;

use leptos::prelude::*;
use regscope_core::{Algorithm, Victim};
use regscope_trace::{Options, Target, count};

use crate::widgets::icons::Icon;
use crate::widgets::menu::{Choice, choice, menu};

/// Options on show, and what to do with changed ones. Compare has a second set.
#[derive(Clone, Copy)]
pub struct Setup {
    pub options: Signal<Options>,
    pub set: Callback<Options>,
}

impl Setup {
    fn change(self, change: impl FnOnce(&mut Options)) {
        let mut options = self.options.get_untracked();
        change(&mut options);
        self.set.run(options);
    }

    /// The allocator's menu, the machine's, the number of registers and the SSA switch.
    pub fn controls(self) -> AnyView {
        let label =
            view! { <span class="clipped">{move || self.options.read().allocator.title()}</span> };
        let items = Callback::new(move |()| (self.allocators(), self.settings()).into_any());
        let with_more = move |more: i8| self.options.read().with_more_registers(more);
        let button = move |icon: Icon, name, more| {
            icon.button(
                name,
                move || with_more(more).is_some(),
                move || {
                    with_more(more).into_iter().for_each(|options| self.set.run(options));
                },
            )
        };
        view! {
            {menu("allocators setting", "Allocator", label.into_any(), items)}
            {self.machine_menu()}
            <div class="control group registers setting">
                {button(Icon::Minus, "Fewer registers", -1)}
                <output>{move || count(self.options.read().regs.into(), "register")}</output>
                {button(Icon::Plus, "More registers", 1)}
            </div>
            {self.switch("control switch setting", "SSA", "Convert to static single assignment form first", |it| &mut it.ssa)}
        }
        .into_any()
    }

    fn allocators(self) -> AnyView {
        let item = |allocator: Algorithm| {
            let current = allocator == self.options.read().allocator;
            let item = Choice {
                title: allocator.title().into(),
                detail: idea(allocator).into(),
                inline: false,
                current,
            };
            choice(item, move || self.change(|options| options.allocator = allocator))
        };
        Vec::from(Algorithm::ALL.map(item)).into_any()
    }

    fn settings(self) -> Vec<AnyView> {
        let options = self.options.get();
        let switch = |title, detail, field| self.switch("switch option", title, detail, field);
        let victim = |(title, victim): (&str, Victim)| {
            let item = Choice {
                title: title.into(),
                current: options.settings.victim == victim,
                ..Choice::default()
            };
            choice(item, move || self.change(|options| options.settings.victim = victim))
        };
        let mut items = Vec::new();
        if options.allocator == Algorithm::Local {
            let victims = [
                ("Evict the furthest next use", Victim::FurthestUse),
                ("Evict the fewest references", Victim::FewestReferences),
            ];
            items.extend(victims.map(victim));
            items.push(switch(
                "Pin hot variables",
                "Keep the most used variables in registers from block to block",
                |it| &mut it.settings.pin_hot,
            ));
        } else if options.allocator.colours() {
            items.push(switch(
                "Copies interfere",
                "A copy interferes with its source, if that lives on",
                |it| &mut it.settings.copies_interfere,
            ));
            if options.allocator != Algorithm::ChaitinBriggs {
                items.push(switch(
                    "Move biasing",
                    "Prefer the colour at the other end of a move",
                    |it| &mut it.settings.move_biasing,
                ));
            }
        }
        if !items.is_empty() {
            items.insert(0, view! { <h3>"Where the books differ"</h3> }.into_any());
        }
        items
    }

    fn caller_saved(self) -> Option<AnyView> {
        let with_more = move |more: i8| {
            let options = self.options.read();
            options
                .caller_saved_count()
                .checked_add_signed(more)
                .filter(|&count| count <= options.regs)
        };
        let button = move |icon: Icon, name, more| {
            icon.button(
                name,
                move || with_more(more).is_some(),
                move || {
                    self.change(|options| options.caller_saved = untrack(|| with_more(more)));
                },
            )
        };
        let options = self.options.get();
        let words =
            format!("A call clobbers {}", count(options.caller_saved_count().into(), "register"));
        (options.target == Target::Teaching).then(|| {
            view! {
                <div class="option">
                    <span>{words}</span>
                    <div class="control group">
                        {button(Icon::Minus, "Fewer caller-saved registers", -1)}
                        {button(Icon::Plus, "More caller-saved registers", 1)}
                    </div>
                </div>
            }
            .into_any()
        })
    }

    fn switch(
        self,
        class: &'static str,
        title: &'static str,
        detail: &'static str,
        field: fn(&mut Options) -> &mut bool,
    ) -> AnyView {
        view! {
            <button
                class=class
                role="switch"
                title=detail
                aria-checked=move || field(&mut self.options.get()).to_string()
                on:click=move |_| self.change(|options| *field(options) ^= true)
            >
                {title}
            </button>
        }
        .into_any()
    }
}

fn idea(allocator: Algorithm) -> &'static str {
    match allocator {
        Algorithm::LinearScan => "Intervals with holes, splitting and hints, as in a JIT",
        Algorithm::Local => "Registers on demand, one block at a time",
        Algorithm::Poletto => "The original linear scan: no holes and no splitting",
        Algorithm::ChaitinBriggs => "Colouring: simplify, spill and optimistic select",
        Algorithm::Iterated => "Colouring with George and Appel's coalescing",
        Algorithm::Dsatur => "Greedy colouring, the most saturated node first",
        Algorithm::Chordal => "Greedy colouring, by maximum cardinality search",
    }
}
