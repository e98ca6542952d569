//! What a paint means, and the colour that a theme gives it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    /// The nth register's colour. Colours repeat, so a register is always named as well.
    Register(u8),
    /// A stack slot, solid enough to write on.
    Slot,
    /// Hatching: a value that waits in memory.
    Memory,
    /// A value that has no place yet.
    Undecided,
    /// Text on a register's or a slot's colour.
    OnColour,
    Ink,
    /// Headings, positions and other secondary text.
    Muted,
    /// Lines that matter less than ink: loop brackets, edges, pressure within the limit.
    Faint,
    /// Hairlines between things.
    Rule,
    /// The background.
    Paper,
    /// A slightly darker background: lanes and loops.
    Shade,
    /// The background of what the current step is about.
    Highlight,
    Accent,
    Hint,
    /// What allocation costs: splits, spills, reloads and excess pressure.
    Cost,
    /// What went well: an honoured hint, a finished move.
    Good,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub fn rgb(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Light,
    /// Black, white and greys. Places are pale, so they need outlines and cannot be written in.
    Print,
}

impl Theme {
    /// The colour of `paint`; for hatching, that of its stripes.
    pub fn colour(self, paint: Paint) -> Colour {
        Colour(match self {
            Theme::Light => light(paint),
            Theme::Print => 0x010101 * grey(paint),
        })
    }
}

fn light(paint: Paint) -> u32 {
    // After Okabe and Ito's palette, darkened until white text on each is legible.
    const REGISTERS: [u32; 8] =
        [0x0072b2, 0xc65300, 0x00865f, 0xa8508a, 0x946f00, 0x5548c8, 0x0b7f91, 0x7d4a2b];
    match paint {
        Paint::Register(index) => REGISTERS[usize::from(index) % REGISTERS.len()],
        Paint::Slot | Paint::Memory => 0x697180,
        Paint::Undecided => 0xd3d8e2,
        Paint::OnColour | Paint::Paper => 0xffffff,
        Paint::Ink => 0x1b2030,
        Paint::Muted => 0x5f687a,
        Paint::Faint => 0xa3abbb,
        Paint::Rule => 0xdde1ea,
        Paint::Shade => 0xf3f5f9,
        Paint::Highlight => 0xfff2c2,
        Paint::Accent => 0x2848c8,
        Paint::Hint => 0x7550d0,
        Paint::Cost => 0xc2185b,
        Paint::Good => 0x14784a,
    }
}

fn grey(paint: Paint) -> u32 {
    match paint {
        Paint::Register(index) => [0xff, 0xb4, 0xe0][usize::from(index) % 3],
        Paint::Memory => 0x70,
        Paint::Muted => 0x50,
        Paint::Faint => 0x9c,
        Paint::Slot | Paint::Undecided | Paint::Rule => 0xcc,
        Paint::Highlight => 0xe2,
        Paint::Shade => 0xf4,
        Paint::Paper => 0xff,
        Paint::OnColour => 0x00,
        Paint::Ink | Paint::Accent | Paint::Hint | Paint::Cost | Paint::Good => 0x00,
    }
}
