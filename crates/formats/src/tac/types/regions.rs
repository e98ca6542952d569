//! Groups a program's loads and stores by the memory that they reach.
//!
//! Addresses that are computed from one another are in one *region*, as in Steensgaard's analysis.
//! A *cell* is the accesses of a region that may meet: a whole array, or one field of its records.

use regscope_ir::{Conversion, Span, Type};
use rustc_hash::FxHashMap;

use super::flows::{Flow, Nodes};
use super::pointers::{Pointer, Pointers, WORD, gcd};
use crate::tac::ast::{Expr, ExprKind, Place, Program, Statement};

#[derive(Clone, Copy)]
pub enum Role<'p, 's> {
    Store(&'p Expr<'s>),
    /// A value in `data`.
    Initial(Type, &'p Expr<'s>),
    /// Into a variable, which may have a declared type; or in a formula.
    Load(Option<Type>),
    /// The load in `f64(a[i])`.
    Converted(Type),
    Address,
}

pub struct Access<'p, 's> {
    pub routine: usize,
    /// `None` for a value in `data`.
    pub place: Option<&'p Place<'s>>,
    pub span: Span,
    pub role: Role<'p, 's>,
    pub offset: i64,
    /// Its index may have been scaled already.
    pub may_count_bytes: bool,
    pub region: usize,
    /// Its node, which comes after those of the variables.
    pub cell: usize,
}

/// What the memory was said to hold when it was made.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Items {
    #[default]
    Unknown,
    /// From `alloc(n)`.
    Words,
    Sized(u32),
    Several,
}

#[derive(Clone, Copy, Default)]
pub struct Region {
    pub items: Items,
    /// What its addresses move by, or 0 if they do not.
    pub step: u64,
    /// It may be several unrelated arrays, since one variable points to each in turn.
    pub is_doubtful: bool,
    /// It has an address that was loaded from memory, and so may be anything.
    pub is_loaded: bool,
}

#[derive(Default)]
pub struct Regions<'p, 's> {
    /// In order of region and cell.
    pub accesses: Vec<Access<'p, 's>>,
    pub regions: Vec<Region>,
    /// The program has an `alloc(n, 1)`, so it knows where its bytes are.
    pub counts_bytes: bool,
    /// By root: another of its region, or itself if it stands for the region.
    parents: Vec<usize>,
    cell_count: usize,
}

impl<'p, 's> Regions<'p, 's> {
    pub fn find(program: &'p Program<'s>, nodes: &Nodes<'s>, flows: &[Flow]) -> Self {
        let mut regions = Regions::default();
        regions.collect(program);
        if regions.accesses.is_empty() {
            return regions;
        }
        let pointers = Pointers::new(program, nodes, flows);
        regions.parents = (0..pointers.data(program.data.len())).collect();
        regions.regions = vec![Region::default(); regions.parents.len()];
        regions.regions[pointers.loaded()] =
            Region { is_doubtful: true, is_loaded: true, ..Region::default() };
        regions.add_data(program, &pointers);
        regions.join_roots(nodes, &pointers, flows);
        regions.divide_into_cells(nodes.count(), &pointers);
        regions
    }

    pub fn cell_count(&self) -> usize {
        self.cell_count
    }

    pub fn cells(&self) -> impl Iterator<Item = &[Access<'p, 's>]> {
        self.accesses.chunk_by(|a, b| a.cell == b.cell)
    }

    /// Each stored value flows into its cell.
    pub fn flows(&self) -> impl Iterator<Item = Flow<'p, 's>> {
        self.accesses.iter().filter_map(|access| match access.role {
            Role::Store(value) => Some(Flow { routine: access.routine, value, to: access.cell }),
            _ => None,
        })
    }

    /// The cells that `data` fills with floats, or that are loaded as floats and given nothing else.
    pub fn known_floats(&self) -> impl Iterator<Item = (usize, Type)> {
        self.cells().flat_map(|cell| {
            let stored = || cell.iter().filter_map(Access::stored);
            let is_zeroed = stored().all(|value| value.integer() == Some(0));
            let is_foreign = self.regions[cell[0].region].items == Items::Unknown
                && stored().all(|value| value.integer().is_some());
            cell.iter().filter_map(move |access| match access.role {
                Role::Initial(ty, _) => Some((access.cell, ty)),
                Role::Load(Some(ty)) if is_zeroed || is_foreign => Some((access.cell, ty)),
                Role::Converted(ty) if is_zeroed => Some((access.cell, ty)),
                _ => None,
            })
        })
    }

    fn collect(&mut self, program: &'p Program<'s>) {
        for (index, routine) in program.routines.iter().enumerate() {
            for (statement, span) in &routine.body {
                let mut add = |place, role, span| {
                    self.accesses.push(Access::new(index, Some(place), span, role));
                };
                // The expression that comes next, if it is a load, has this role.
                let mut next = Role::Load(None);
                match statement {
                    Statement::Store(place, value) => add(place, Role::Store(value), *span),
                    Statement::Assign(var, _) => {
                        next = Role::Load(routine.variables[var.index()].declared)
                    }
                    _ => {}
                }
                for expr in statement.all_expressions() {
                    let role = std::mem::replace(&mut next, Role::Load(None));
                    match &*expr.kind {
                        ExprKind::Load(place) => add(place, role, expr.span),
                        ExprKind::AddressOf(place) => add(place, Role::Address, expr.span),
                        ExprKind::Cast(Conversion::Value, ty, _) => next = Role::Converted(*ty),
                        ExprKind::Alloc(_, 1) => self.counts_bytes = true,
                        _ => {}
                    }
                }
            }
        }
    }

    fn add_data(&mut self, program: &'p Program<'s>, pointers: &Pointers) {
        for (index, item) in program.data.iter().enumerate() {
            let (region, mut offset) = (pointers.data(index), 0);
            for (ty, value) in item.typed_values() {
                let initial = Access::new(0, None, value.span, Role::Initial(ty, value));
                self.accesses.push(Access { offset, region, ..initial });
                offset += i64::from(ty.bytes());
                if item.values.len() > 1 {
                    self.regions[region].add_items(Items::Sized(ty.bytes()));
                }
            }
        }
    }

    /// Follows each address back to all that it is computed from.
    fn join_roots(&mut self, nodes: &Nodes, pointers: &Pointers, flows: &[Flow]) {
        let mut into = vec![Vec::new(); self.parents.len()];
        flows.iter().for_each(|flow| into[flow.to].push(flow));
        for access in &mut self.accesses {
            let base = access.place.map(|place| pointers.of(access.routine, &place.base));
            access.region = base.map_or(access.region, |it| it.root.unwrap_or(pointers.loaded()));
        }
        let mut pending: Vec<usize> = self.accesses.iter().map(|access| access.region).collect();
        let mut is_address = vec![false; self.parents.len()];
        while let Some(node) = pending.pop() {
            let (mut own, mut first_root) = (Region::default(), None);
            is_address[node] = true;
            // A number says nothing of which array is meant.
            for flow in
                std::mem::take(&mut into[node]).iter().filter(|it| it.value.integer().is_none())
            {
                let Pointer { root, offset, stride } = pointers.of(flow.routine, flow.value);
                own.step = gcd(own.step, gcd(stride, offset.unsigned_abs()));
                if let ExprKind::Alloc(_, size) = *flow.value.kind {
                    own.add_items(if u64::from(size) == WORD {
                        Items::Words
                    } else {
                        Items::Sized(size)
                    });
                }
                if let Some(root) = root.filter(|root| *root != node) {
                    let is_assignment = nodes.variables(flow.routine).contains(&node);
                    own.is_doubtful |= is_assignment && *first_root.get_or_insert(root) != root;
                    self.join(node, root);
                    pending.push(root);
                }
            }
            let leader = self.leader(node);
            self.regions[leader].add(own);
        }
        let stored: Vec<_> =
            self.flows().filter_map(|it| pointers.of(it.routine, it.value).root).collect();
        for root in stored.into_iter().filter(|root| *root != pointers.absolute()) {
            if is_address[root] && is_address[pointers.loaded()] {
                self.join(root, pointers.loaded());
            }
        }
    }

    fn divide_into_cells(&mut self, first_cell: usize, pointers: &Pointers) {
        let mut accesses = std::mem::take(&mut self.accesses);
        for access in &mut accesses {
            access.region = self.leader(access.region);
            let (Some(place), region) = (access.place, &mut self.regions[access.region]) else {
                continue;
            };
            let bytes = if let Items::Sized(bytes) = region.items { bytes.into() } else { WORD };
            let Pointer { offset, stride, .. } =
                pointers.of_place(access.routine, place, bytes.min(WORD));
            access.may_count_bytes =
                place.index.as_ref().is_some_and(|it| pointers.may_count_bytes(access.routine, it));
            (access.offset, region.step) = (offset, gcd(region.step, stride));
        }
        let mut cells = FxHashMap::default();
        for access in &mut accesses {
            let step = i128::from(self.regions[access.region].step);
            let offset = i128::from(access.offset);
            let (field, next) = (offset.checked_rem_euclid(step).unwrap_or(offset), cells.len());
            access.cell = first_cell + *cells.entry((access.region, field)).or_insert(next);
        }
        accesses.sort_by_key(|access| (access.region, access.cell));
        (self.accesses, self.cell_count) = (accesses, cells.len());
    }

    fn leader(&mut self, mut root: usize) -> usize {
        while self.parents[root] != root {
            self.parents[root] = self.parents[self.parents[root]];
            root = self.parents[root];
        }
        root
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        let joined = self.regions[a];
        self.parents[a] = b;
        self.regions[b].add(joined);
    }
}

impl Region {
    fn add(&mut self, other: Region) {
        self.add_items(other.items);
        self.step = gcd(self.step, other.step);
        self.is_doubtful |= other.is_doubtful;
        self.is_loaded |= other.is_loaded;
    }

    fn add_items(&mut self, items: Items) {
        self.items = match (self.items, items) {
            (Items::Unknown, known) | (known, Items::Unknown) => known,
            (a, b) if a == b => a,
            _ => Items::Several,
        };
    }
}

impl<'p, 's> Access<'p, 's> {
    fn new(routine: usize, place: Option<&'p Place<'s>>, span: Span, role: Role<'p, 's>) -> Self {
        Access { routine, place, span, role, offset: 0, may_count_bytes: false, region: 0, cell: 0 }
    }

    pub fn stored(&self) -> Option<&'p Expr<'s>> {
        if let Role::Store(value) | Role::Initial(_, value) = self.role {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_load(&self) -> bool {
        matches!(self.role, Role::Load(_) | Role::Converted(_))
    }

    pub fn is_indexed(&self) -> bool {
        self.place.is_some_and(|place| place.index.is_some())
    }
}
