//! What to export, and which options go with which formats.

use crate::Error;
use regscope_render::Theme;
use serde::{Deserialize, Serialize};

/// An enum whose variants have the names that the command line and the page use.
macro_rules! named {
    ($kind:ident { $($(#[$note:meta])* $variant:ident = $name:literal,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $kind {
            $($(#[$note])* #[serde(rename = $name)] $variant,)*
        }

        impl $kind {
            pub const NAMED: [(&str, Self); [$($name),*].len()] = [$(($name, Self::$variant)),*];

            pub fn name(self) -> &'static str {
                Self::NAMED[self as usize].0
            }
        }
    };
}

named!(Format {
    #[default]
    Json = "json",
    Perfetto = "perfetto",
    C1 = "c1",
    Csv = "csv",
    Svg = "svg",
    Png = "png",
    Tikz = "tikz",
    Dot = "dot",
});

named!(View {
    #[default]
    Timeline = "timeline",
    Interference = "interference",
    Cfg = "cfg",
    Copy = "copy",
    Pressure = "pressure",
});

named!(Style {
    #[default]
    Colour = "colour",
    /// Black, white and greys.
    Print = "print",
    /// For print, and with the answer left out.
    Blank = "blank",
});

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Perfetto => "perfetto.json",
            Self::C1 => "cfg",
            Self::Tikz => "tex",
            other => other.name(),
        }
    }

    pub fn is_figure(self) -> bool {
        matches!(self, Self::Svg | Self::Png | Self::Tikz)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub format: Format,
    /// If not the timeline or, for DOT, the interference graph.
    pub view: Option<View>,
    /// If not the finished allocation.
    pub step: Option<usize>,
    /// The first and last instruction, by the numbers that the views show.
    pub range: Option<(u32, u32)>,
    pub style: Style,
    /// Whether the timeline's time runs from left to right.
    pub across: bool,
    /// Whether the step's heading stands under the picture.
    pub caption: bool,
    /// A PNG's pixels to each of the SVG's, if not two.
    pub scale: Option<f32>,
}

impl Request {
    pub fn view(&self) -> View {
        let usual = if self.format == Format::Dot { View::Interference } else { View::Timeline };
        self.view.unwrap_or(usual)
    }

    pub fn scale(&self) -> f32 {
        self.scale.unwrap_or(2.0)
    }

    pub(crate) fn theme(&self) -> Theme {
        if self.style == Style::Colour { Theme::Light } else { Theme::Print }
    }

    /// Refuses an option that would have no effect.
    pub fn check(&self) -> Result<(), Error> {
        let Self { format, .. } = *self;
        let is_drawn = format.is_figure() || format == Format::Dot;
        let idle = [
            ("step", self.step.is_some() && format == Format::Json),
            ("range", self.range.is_some() && matches!(format, Format::Json | Format::C1)),
            ("view", self.view.is_some() && !is_drawn),
            ("style", self.style != Style::Colour && !is_drawn),
            ("across", self.across && !format.is_figure()),
            ("caption", self.caption && !format.is_figure()),
            ("scale", self.scale.is_some() && format != Format::Png),
        ];
        let fault = if let Some((option, _)) = idle.iter().find(|(_, is_idle)| *is_idle) {
            format!("--{option} does not apply to the {} format", format.name())
        } else if self.across && self.view() != View::Timeline {
            "only the timeline can run across".into()
        } else if format == Format::Dot && matches!(self.view(), View::Timeline | View::Pressure) {
            "DOT holds graphs: the views interference, cfg and copy".into()
        } else if !(0.1..=16.0).contains(&self.scale()) {
            "the scale must be from 0.1 to 16".into()
        } else if self.range.is_some_and(|(first, last)| first > last) {
            "a range must run from a lower number to a higher".into()
        } else {
            return Ok(());
        };
        Err(Error::Usage(fault))
    }

    pub fn check_frames(&self) -> Result<(), Error> {
        match self.format.is_figure() {
            true => self.check(),
            false => Err(Error::Usage("a range of steps needs the format svg, png or tikz".into())),
        }
    }
}
