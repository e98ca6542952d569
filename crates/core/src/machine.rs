//! Registers, sets of them, and the machine that has them.

use serde::{Deserialize, Serialize};
use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub};

/// A bank of registers. A value only ever lives in registers of its own class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Class {
    #[default]
    Int,
    Float,
}

/// A physical register: 0 to 31 are the integer registers, 32 to 63 the float registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "u8")]
pub struct Reg(u8);

impl Reg {
    pub const PER_CLASS: u8 = 32;
    pub const COUNT: usize = 64;

    /// # Panics
    /// If `number` is 32 or more.
    pub const fn new(class: Class, number: u8) -> Self {
        assert!(number < Self::PER_CLASS);
        Self(class as u8 * Self::PER_CLASS + number)
    }

    pub const fn class(self) -> Class {
        if self.0 < Self::PER_CLASS { Class::Int } else { Class::Float }
    }

    /// The register's number within its class.
    pub const fn number(self) -> u8 {
        self.0 % Self::PER_CLASS
    }

    /// The register's number among all 64.
    #[inline]
    pub const fn index(self) -> usize {
        // The remainder changes nothing, but lets the compiler drop bounds checks.
        self.0 as usize % Self::COUNT
    }
}

impl TryFrom<u8> for Reg {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        if usize::from(index) < Self::COUNT { Ok(Self(index)) } else { Err("no such register") }
    }
}

/// A set of registers in one machine word. It iterates from the lowest register up.
// Stored as hexadecimal text, since JavaScript's numbers would round a 64-bit mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    /// The first `count` registers of `class`.
    pub const fn first_n(class: Class, count: u8) -> Self {
        Self(((1 << count) - 1) << (class as u8 * Reg::PER_CLASS))
    }

    #[inline]
    pub const fn of_class(self, class: Class) -> Self {
        Self(self.0 & Self::first_n(class, Reg::PER_CLASS).0)
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.index() & 1 != 0
    }

    #[inline]
    pub const fn with(self, reg: Reg) -> Self {
        Self(self.0 | 1 << reg.index())
    }

    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        *self = self.with(reg);
    }

    #[inline]
    pub fn remove(&mut self, reg: Reg) {
        self.0 &= !(1 << reg.index());
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }

    /// The members that pass `test`.
    #[inline]
    pub fn filter(self, mut test: impl FnMut(Reg) -> bool) -> Self {
        Self(self.iter().fold(0, |bits, reg| bits | u64::from(test(reg)) << reg.index()))
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<Regs: IntoIterator<Item = Reg>>(regs: Regs) -> Self {
        regs.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl From<RegSet> for String {
    fn from(set: RegSet) -> Self {
        format!("{:x}", set.0)
    }
}

impl TryFrom<String> for RegSet {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

/// One `T` for each register.
#[derive(Clone, Debug)]
pub struct PerReg<T>(pub [T; Reg::COUNT]);

impl<T: Default> Default for PerReg<T> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| T::default()))
    }
}

impl<T> Index<Reg> for PerReg<T> {
    type Output = T;

    #[inline]
    fn index(&self, reg: Reg) -> &T {
        &self.0[reg.index()]
    }
}

impl<T> IndexMut<Reg> for PerReg<T> {
    #[inline]
    fn index_mut(&mut self, reg: Reg) -> &mut T {
        &mut self.0[reg.index()]
    }
}

/// What the allocator knows of a machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Machine {
    /// The registers to hand out. Fixed operands may name others as well.
    pub allocatable: RegSet,
    /// Handed out first, because a function can use them without saving them.
    pub caller_saved: RegSet,
    /// Registers that one instruction can exchange with another of their class.
    pub exchangeable: RegSet,
    /// No two values may share a slot. After `longjmp`, code reads values that seemed dead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub separate_slots: bool,
}

impl Machine {
    /// The first of `regs`, caller-saved ones before the others.
    #[inline]
    pub fn cheapest(&self, regs: RegSet) -> Option<Reg> {
        (regs & self.caller_saved).first().or(regs.first())
    }
}
