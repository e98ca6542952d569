//! Settles what each cell of memory holds, so that a load gets back what was stored: an array has
//! one size of element, and a load with no type of its own takes that of the stores.

use regscope_ir::{Diagnostic, Type};
use rustc_hash::FxHashMap;

use super::pointers::{WORD, gcd};
use super::regions::{Access, Items, Region, Regions, Role};
use super::{Rank, Types};
use crate::Result;
use crate::tac::ast::Place;
use crate::tac::both_readings;

#[derive(Clone, Copy, Default)]
struct Content {
    is_float: Option<bool>,
    bytes: Option<u32>,
    /// An element of an array, which has its size whatever type an access to it has.
    is_element: bool,
}

#[derive(Default)]
pub struct Contents {
    /// Each place's cell, and what that holds.
    places: FxHashMap<(u32, u32), (usize, Content)>,
    pub overlap: Option<Diagnostic>,
}

/// An access, with the type that it asks for if it does.
type Typed<'a, 'p, 's> = (&'a Access<'p, 's>, Option<Type>);

/// No two places have the same text as their base.
fn key(place: &Place) -> (u32, u32) {
    (place.base.span.start, place.base.span.end)
}

impl Contents {
    /// Knows only which cell each place is in.
    pub fn new(regions: &Regions) -> Contents {
        let mut contents = Contents::default();
        regions.accesses.iter().for_each(|access| contents.set(access, Content::default()));
        contents
    }

    pub fn settle(regions: &Regions, types: &Types) -> Result<Contents> {
        let mut contents = Contents::default();
        for accesses in regions.accesses.chunk_by(|a, b| a.region == b.region) {
            let region = regions.regions[accesses[0].region];
            let typed: Vec<Typed> = accesses.iter().map(|it| (it, asked_for(it, types))).collect();
            check_scale(region, accesses)?;
            let has_floats = |it: &Typed| types.ranks[it.0.cell] >= Rank::Float;
            let element =
                element_bytes(region, &typed).filter(|n| *n >= 4 || !typed.iter().any(has_floats));
            for cell in typed.chunk_by(|a, b| a.0.cell == b.0.cell) {
                let content = match has_floats(&cell[0]) {
                    true => floats(region, cell)?,
                    false => integers(region, cell, element.is_none() && !regions.counts_bytes)?,
                };
                let content = Content {
                    bytes: element.or(content.bytes),
                    is_element: element.is_some(),
                    ..content
                };
                cell.iter().for_each(|it| contents.set(it.0, content));
            }
            if !regions.counts_bytes && element.is_none_or(|bytes| u64::from(bytes) == WORD) {
                contents.overlap = contents.overlap.or_else(|| overlap(region, &typed));
            }
        }
        Ok(contents)
    }

    fn set(&mut self, access: &Access, content: Content) {
        self.places.extend(access.place.map(|place| (key(place), (access.cell, content))));
    }

    pub fn cell(&self, place: &Place) -> Option<usize> {
        self.places.get(&key(place)).map(|it| it.0)
    }

    pub fn accessed(&self, place: &Place, own: Type, is_written_out: bool) -> Type {
        let content = self.places.get(&key(place)).map(|it| it.1).unwrap_or_default();
        let bytes = content.bytes.unwrap_or(own.bytes());
        let held = (content.is_float.unwrap_or(own.is_float()), bytes);
        let takes_a_part = is_written_out && !content.is_element && bytes != own.bytes();
        match held {
            _ if takes_a_part || held == (own.is_float(), own.bytes()) => own,
            (true, 4) => Type::F32,
            (true, 8) => Type::F64,
            (_, 1) => Type::I8,
            (_, 2) => Type::I16,
            (_, 4) => Type::I32,
            _ => Type::I64,
        }
    }
}

fn asked_for(access: &Access, types: &Types) -> Option<Type> {
    match access.role {
        Role::Store(value) => types.stored(access.routine, value),
        Role::Initial(ty, _) | Role::Converted(ty) => Some(ty),
        Role::Load(ty) => ty,
        Role::Address => None,
    }
}

/// An index that was multiplied by 4 or 8 may count bytes. That is harmless while all the accesses
/// do alike, and plainly not meant if other indices vary more finely.
fn check_scale(region: Region, accesses: &[Access]) -> Result<()> {
    let mut others = accesses.iter().filter(|it| !it.may_count_bytes);
    let index = |access: &Access| Some(access.place?.index.as_ref()?.integer());
    let varies_finely = others.clone().any(|it| index(it) == Some(None));
    let disagrees = others.any(|it| index(it).flatten().is_none_or(|n| n % 4 != 0));
    let is_of_words = matches!(region.items, Items::Words | Items::Sized(4 | 8));
    let scaled =
        accesses.iter().find(|it| it.may_count_bytes && is_of_words && disagrees && !varies_finely);
    scaled.map_or(Ok(()), |access| {
        let remedy =
            "for bytes write `mem[a + t]`, and for elements put the product in the brackets";
        both_readings(access.span, "have an index that counts bytes", "elements", remedy)
    })
}

/// The size of an element, if the region is an array and not a record or raw bytes.
fn element_bytes(region: Region, accesses: &[Typed]) -> Option<u32> {
    let indexed = || accesses.iter().filter(|it| it.0.is_indexed());
    let is_plain = |it: &Typed| it.1.is_none() && !matches!(it.0.role, Role::Address);
    let is_wide = |it: &Typed| match it.1 {
        Some(ty) => ty.bytes() > 1 && it.0.is_load(),
        None => !it.0.is_indexed(),
    };
    let bytes = match region.items {
        Items::Words if indexed().any(is_plain) => Type::I64.bytes(),
        Items::Sized(1) if accesses.iter().any(is_wide) => return None,
        Items::Sized(bytes @ (1 | 2 | 4 | 8)) => bytes,
        _ => indexed().filter_map(|it| it.1).map(Type::bytes).max()?,
    };
    let fits = |it: &Typed| it.0.is_indexed() || it.1.is_none_or(|ty| ty.bytes() == bytes);
    (!region.is_doubtful && accesses.iter().all(fits)).then_some(bytes)
}

/// Whether the cell's accesses surely mean the same things, and have not merely failed to be told apart.
fn is_one_thing(region: Region, cell: &[Typed]) -> bool {
    !region.is_doubtful && (region.step == 0 || cell.iter().any(|it| it.0.is_indexed()))
}

fn untyped_load<'a, 'p, 's>(cell: &[Typed<'a, 'p, 's>]) -> Option<&'a Access<'p, 's>> {
    cell.iter().find(|it| it.0.is_load() && it.1.is_none()).map(|it| it.0)
}

fn floats(region: Region, cell: &[Typed]) -> Result<Content> {
    let is_integer = |it: &Typed| it.1.is_some_and(|ty| !ty.is_float());
    let is_clear = is_one_thing(region, cell);
    let stores_integer = cell.iter().any(|it| match it.0.stored().map(|value| value.integer()) {
        None | Some(Some(0)) => false,
        Some(literal) => is_integer(it) || literal.is_some() && !is_clear,
    });
    let loads_integer = cell.iter().any(|it| it.0.is_load() && is_integer(it));
    if !stores_integer && (is_clear || !loads_integer) {
        let widest = |stores: bool| {
            let typed =
                cell.iter().filter(|it| it.0.stored().is_some() == stores).filter_map(|it| it.1);
            typed.filter(|ty| ty.is_float()).map(Type::bytes).max()
        };
        let bytes = widest(true).or(widest(false)).or(Some(Type::F64.bytes()));
        return Ok(Content { is_float: Some(true), bytes, is_element: false });
    }
    let never_as_integer = cell.iter().map(|it| it.0).find(|it| it.is_load() && !loads_integer);
    untyped_load(cell).or(never_as_integer).map_or(Ok(Content::default()), |load| {
        let remedy = "store only floats there, as `f64(n)`; or if it holds both, \
                      write `i64(…)` or `f64(…)` round each load";
        both_readings(
            load.span,
            "load one of the floats stored there",
            "one of the integers",
            remedy,
        )
    })
}

fn integers(region: Region, cell: &[Typed], may_be_narrow: bool) -> Result<Content> {
    let stores = || cell.iter().filter(|it| it.0.stored().is_some());
    let is_known =
        is_one_thing(region, cell) || !region.is_doubtful && region.items != Items::Unknown;
    let has_value =
        stores().any(|it| it.0.stored().is_some_and(|value| value.integer() != Some(0)));
    let narrow = stores().next().and_then(|it| it.1).filter(|ty| {
        may_be_narrow
            && u64::from(ty.bytes()) < WORD
            && stores().all(|it| it.1.is_some_and(|other| other.bytes() == ty.bytes()))
    });
    if let (Some(ty), Some(load), true) = (narrow, untyped_load(cell), region.is_doubtful) {
        let (stored, remedy) =
            (format!("load a stored {ty}"), format!("write `{ty}(…)` or `i64(…)` round it"));
        return both_readings(load.span, &stored, "a whole word", &remedy);
    }
    let is_float = (is_known && has_value).then_some(false);
    Ok(Content { is_float, bytes: narrow.map(Type::bytes), is_element: false })
}

/// Words of eight bytes whose addresses are closer together than that.
fn overlap(region: Region, accesses: &[Typed]) -> Option<Diagnostic> {
    let apart = accesses.iter().map(|it| it.0.offset.abs_diff(accesses[0].0.offset));
    let spacing = gcd(apart.fold(region.step, gcd), WORD);
    let are_words = accesses.iter().all(|it| it.1.is_none_or(|ty| u64::from(ty.bytes()) == WORD));
    let is_written = accesses.iter().any(|it| it.0.stored().is_some());
    let load = untyped_load(accesses)
        .filter(|_| spacing < WORD && are_words && is_written && !region.is_loaded)?;
    let narrow = format!("i{}", 8 * spacing);
    let remedy = format!(
        "write `{narrow}(…)` round each value stored and loaded, or space the addresses by 8"
    );
    let (small, word) = (
        format!("load an {narrow}, as the addresses are {spacing} apart"),
        "an 8-byte word, which overlaps the next",
    );
    both_readings::<()>(load.span, &small, word, &remedy).err()
}
