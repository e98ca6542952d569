//! The menu that chooses a machine, and what the two-address pass may do on it.

use leptos::prelude::*;
use regscope_core::Transformation;
use regscope_trace::{Options, Target};

use super::Setup;
use crate::widgets::menu::{Choice, choice, menu};

/// Each machine's target, whether it is the two-address kind, its name and its description.
const MACHINES: [(Target, bool, &str, &str); 3] = [
    (Target::Teaching, false, "Teaching", "Three addresses: any result in any register"),
    (Target::Teaching, true, "Two-address", "The same, but a result overwrites its left input"),
    (Target::X86_64, false, "x86-64", "System V: two addresses, fixed registers, real assembly"),
];

fn machine_of(options: &Options) -> usize {
    if options.target == Target::X86_64 { 2 } else { options.two_address.into() }
}

impl Setup {
    pub(super) fn machine_menu(self) -> AnyView {
        let name = move || MACHINES[machine_of(&self.options.read())].2;
        let items = Callback::new(move |()| {
            (self.machines(), self.caller_saved(), self.transformations()).into_any()
        });
        menu(
            "machines setting",
            "Machine",
            view! { <span class="clipped">{name}</span> }.into_any(),
            items,
        )
    }

    fn machines(self) -> Vec<AnyView> {
        let item = |index: usize| {
            let (target, two_address, title, detail) = MACHINES[index];
            let current = index == machine_of(&self.options.read());
            let choose = move |options: &mut Options| {
                let counts = target.register_counts();
                options.regs = options.regs.clamp(*counts.start(), *counts.end());
                (options.target, options.two_address, options.caller_saved) =
                    (target, two_address, None);
            };
            let item =
                Choice { title: title.into(), detail: detail.into(), inline: false, current };
            choice(item, move || {
                if !current {
                    self.change(choose)
                }
            })
        };
        (0..MACHINES.len()).map(item).collect()
    }

    fn transformations(self) -> Option<AnyView> {
        let options = self.options.get();
        let switch = |which: Transformation| {
            let is_on = !options.switched_off.contains(&which);
            let toggle = move |options: &mut Options| {
                options.switched_off.retain(|&other| other != which);
                options.switched_off.extend(is_on.then_some(which));
            };
            view! {
                <button
                    class="switch option"
                    role="switch"
                    title=idea(which)
                    aria-checked=is_on.to_string()
                    on:click=move |_| self.change(toggle)
                >
                    {which.title()}
                </button>
            }
        };
        // The teaching machine has neither `lea` nor memory operands.
        let applies = |which: &Transformation| {
            use Transformation::{Commute, Hoist, MoveDown};
            options.target == Target::X86_64 || matches!(which, Commute | MoveDown | Hoist)
        };
        let switches = Transformation::ALL.into_iter().filter(applies).map(switch).collect_view();
        (options.has_two_address_instructions())
            .then(|| view! { <h3>"To save two-address copies"</h3> {switches} }.into_any())
    }
}

fn idea(transformation: Transformation) -> &'static str {
    match transformation {
        Transformation::Commute => "Swap the inputs, to overwrite the one that dies",
        Transformation::MoveDown => "Move the instruction below its input's last use",
        Transformation::Convert => "Use lea, which overwrites no input",
        Transformation::Sink => "Move a new lea below its input's last use",
        Transformation::Hoist => "Move the input's last use above the instruction",
        Transformation::Unfold => "Load first, and overwrite the loaded value",
    }
}
