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
    Dark,
    /// Black, white and greys. Places are pale, so they need outlines and cannot be written in.
    Print,
}

impl Theme {
    /// The colour of `paint`; for hatching, that of its stripes.
    pub fn colour(self, paint: Paint) -> Colour {
        Colour(match self {
            Theme::Light => light(paint),
            Theme::Dark => dark(paint),
            Theme::Print => 0x010101 * grey(paint),
        })
    }
}

fn light(paint: Paint) -> u32 {
    // Okabe and Ito's hues, moved until the tests below hold.
    const REGISTERS: [u32; 8] =
        [0x0d6fc7, 0xbd4900, 0x19685c, 0xa14d91, 0x623d36, 0x5839b7, 0x54774a, 0x81430d];
    match paint {
        Paint::Register(index) => REGISTERS[usize::from(index) % REGISTERS.len()],
        Paint::Slot | Paint::Memory => 0x646c7b,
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

fn dark(paint: Paint) -> u32 {
    const REGISTERS: [u32; 8] =
        [0x2ec8fe, 0xfb882e, 0x4abd75, 0xd48fbf, 0xf1e441, 0x9996ff, 0x9ee8f0, 0xd8bca8];
    match paint {
        Paint::Register(index) => REGISTERS[usize::from(index) % REGISTERS.len()],
        Paint::Slot | Paint::Memory => 0x9aa3b5,
        Paint::Undecided => 0x454d61,
        Paint::OnColour | Paint::Paper => 0x171b26,
        Paint::Ink => 0xe7eaf2,
        Paint::Muted => 0xa6afc2,
        Paint::Faint => 0x687289,
        Paint::Rule => 0x2f3647,
        Paint::Shade => 0x202634,
        Paint::Highlight => 0x3b3418,
        Paint::Accent => 0x93adff,
        Paint::Hint => 0xbba2ff,
        Paint::Cost => 0xff7fae,
        Paint::Good => 0x62d69b,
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

#[cfg(test)]
mod tests;
