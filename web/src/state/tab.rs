//! The views that can be in front.

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Edit,
    Timeline,
    Flow,
    Liveness,
    Interference,
    Result,
    Assembly,
    Run,
    Compare,
    Copies,
}

impl Tab {
    pub const ALL: [Tab; 10] = [
        Tab::Edit,
        Tab::Timeline,
        Tab::Flow,
        Tab::Liveness,
        Tab::Interference,
        Tab::Result,
        Tab::Assembly,
        Tab::Run,
        Tab::Compare,
        Tab::Copies,
    ];

    /// As links and lessons call it.
    pub fn name(self) -> String {
        self.title().to_ascii_lowercase().replace(' ', "-")
    }

    pub fn named(name: &str) -> Option<Tab> {
        Tab::ALL.into_iter().find(|tab| tab.name() == name)
    }

    /// Colouring is followed best in the graph, and the other allocators on the timeline.
    pub fn best_for(allocator: regscope_core::Algorithm) -> Tab {
        if allocator.colours() { Tab::Interference } else { Tab::Timeline }
    }

    /// Whether it shows more than the steps so far.
    pub fn looks_ahead(self) -> bool {
        !matches!(
            self,
            Tab::Edit | Tab::Timeline | Tab::Flow | Tab::Liveness | Tab::Interference | Tab::Copies
        )
    }

    pub fn title(self) -> &'static str {
        match self {
            Tab::Edit => "Edit",
            Tab::Timeline => "Timeline",
            Tab::Flow => "Control flow",
            Tab::Liveness => "Liveness",
            Tab::Interference => "Interference",
            Tab::Result => "Result",
            Tab::Assembly => "Assembly",
            Tab::Run => "Run",
            Tab::Compare => "Compare",
            Tab::Copies => "Copies",
        }
    }
}
