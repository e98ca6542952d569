//! A parallel copy typed by hand, and three ways of making its moves.
//!
//! The two right orders come from the allocators' own [`ParallelCopy`]. Each verdict comes from
//! following the instructions, whatever the method.

mod read;

use crate::copy_view::first_places;
use crate::text::{count, say};
use crate::{CopyView, Listing, Program, State, Text, ValueText};
use regscope_core::{
    Allocation, Choice, Class, CopyRule, Edit, Function, Inst, Loc, Machine, Move, ParallelCopy,
    Point, Reg, RegSet, SlotInfo, Value, ValueInfo, ValueKind,
};

/// So few that each value has a letter, and each register a number.
const MOST_MOVES: usize = 15;
const SLOTS: u32 = 1000;
const POINT: Point = Point::Before(Inst(0));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Naive,
    Exchange,
    Scratch,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Naive, Self::Exchange, Self::Scratch];

    pub fn title(self) -> &'static str {
        match self {
            Self::Naive => "In the order written",
            Self::Exchange => "With exchanges",
            Self::Scratch => "With a scratch register",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Playground {
    function: Function,
    listing: Listing,
    /// In the order written, without those from a place to itself.
    moves: Vec<Move>,
    named: RegSet,
    scratch: Reg,
    slots: u32,
}

/// One method's instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ordering {
    pub method: Method,
    pub edits: Vec<(Edit, CopyRule)>,
}

impl Playground {
    /// A name such as `s0` is a slot, a number is a constant, and any other name is a register.
    pub fn read(text: &str) -> Result<Self, String> {
        let written = read::moves(text, MOST_MOVES)?;
        let words: Vec<_> = written.iter().flat_map(|it| [it.to, it.from]).collect();
        let mut playground = Self {
            function: Function::default(),
            listing: Listing::default(),
            moves: Vec::new(),
            named: RegSet::EMPTY,
            scratch: Reg::new(Class::Int, 0),
            slots: 0,
        };
        // `r3` comes first, to have the colour that it has everywhere else.
        for word in &words {
            let number = word.strip_prefix('r').and_then(|number| number.parse().ok());
            if let Some(number) = number.filter(|&n| n < Reg::PER_CLASS && format!("r{n}") == *word)
            {
                playground.name(Reg::new(Class::Int, number), word);
            }
        }
        let places = words.iter().map(|word| playground.place(word));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        playground.name_values(&written, &places);
        let mut scratch = "tmp".to_owned();
        while words.contains(&scratch.as_str()) {
            scratch.push('\'');
        }
        playground.scratch = playground.unused_register();
        playground.listing.registers.insert(playground.scratch, scratch);
        Ok(playground)
    }

    fn name(&mut self, reg: Reg, name: &str) -> Reg {
        self.named.insert(reg);
        self.listing.registers.insert(reg, name.into());
        reg
    }

    fn unused_register(&self) -> Reg {
        let unused = RegSet::first_n(Class::Int, Reg::PER_CLASS) - self.named;
        unused.first().expect("the moves name fewer registers than there are")
    }

    fn place(&mut self, word: &str) -> Result<Loc, String> {
        let known = self.listing.registers.iter().find(|(_, name)| *name == word);
        Ok(match (Loc::named(word).filter(|loc| loc.is_memory()), known) {
            _ if read::is_constant(word) => Loc::Constant,
            (Some(Loc::Slot(regscope_core::Slot(n)) | Loc::Incoming(n) | Loc::Outgoing(n)), _)
                if n >= SLOTS =>
            {
                return Err(format!("There is no {word}: slots are numbered below {SLOTS}."));
            }
            (Some(Loc::Slot(slot)), _) => {
                self.slots = self.slots.max(slot.0 + 1);
                Loc::Slot(slot)
            }
            (Some(argument), _) => argument,
            (None, Some((&reg, _))) => Loc::Reg(reg),
            (None, None) => Loc::Reg(self.name(self.unused_register(), word)),
        })
    }

    /// If every source is a register of one letter, what it holds has that letter in the other
    /// case. Otherwise the values are A, B, C…. No value has the name of a place.
    fn name_values(&mut self, written: &[read::Written], places: &[Loc]) {
        let sources = first_places(places.iter().skip(1).step_by(2).copied().collect(), usize::MAX);
        let names: Vec<_> = sources.iter().map(|&at| self.program().loc_name(at)).collect();
        let is_unused = |name: &String| self.listing.registers.values().all(|reg| reg != name);
        let other_case = |name: &String| match name.as_bytes() {
            [b'a'..=b'z'] => Some(name.to_ascii_uppercase()),
            [b'A'..=b'Z'] => Some(name.to_ascii_lowercase()),
            _ => None,
        };
        let own: Option<Vec<_>> =
            names.iter().map(|name| other_case(name).filter(is_unused)).collect();
        let letters = ('A'..='Z').chain('a'..='z').map(String::from).filter(is_unused);
        let names = own.unwrap_or_else(|| letters.take(names.len()).collect());
        self.listing
            .values
            .extend(names.into_iter().map(|name| ValueText { name, constant: None }));
        for (it, ends) in written.iter().zip(places.chunks(2)) {
            let (to, from, mut info) = (ends[0], ends[1], ValueInfo::variable(Class::Int, 8));
            let value = match sources.binary_search(&from) {
                Ok(index) => Value(index as u32),
                Err(_) => {
                    info.kind = ValueKind::Literal { storable: true };
                    let constant = Some(it.from.into());
                    self.listing.values.push(ValueText { name: it.from.into(), constant })
                }
            };
            self.moves.extend((to != from).then_some(Move { from, to, value, info }));
        }
    }

    /// For the names of its places and values.
    pub fn program(&self) -> Program<'_> {
        Program { function: &self.function, listing: &self.listing }
    }

    pub fn order(&self, method: Method) -> Ordering {
        if method == Method::Naive {
            let edits = self.moves.iter().flat_map(|wanted| self.as_written(wanted));
            return Ordering { method, edits: edits.collect() };
        }
        let machine = Machine {
            allocatable: self.named.with(self.scratch),
            caller_saved: RegSet::EMPTY.with(self.scratch),
            exchangeable: if method == Method::Exchange { self.named } else { RegSet::EMPTY },
            ..Machine::default()
        };
        let (mut copy, mut allocation) = (ParallelCopy::default(), Allocation::default());
        allocation.slots.extend((0..self.slots).map(|n| SlotInfo { offset: 8 * n, size: 8 }));
        copy.start(POINT, &self.moves);
        let mut edits = Vec::new();
        while !copy.is_done() {
            let exchange = copy.obey(Choice::Exchange, &machine, &mut allocation, self.named);
            edits.push(
                exchange.unwrap_or_else(|_| copy.step(&machine, &mut allocation, |_| self.named)),
            );
        }
        Ordering { method, edits }
    }

    /// Like the other methods, the naive one needs a register between two places in memory.
    fn as_written(&self, &Move { from, to, value, .. }: &Move) -> Vec<(Edit, CopyRule)> {
        let value = (from == Loc::Constant).then_some(value);
        let edit = |from, to| Edit { point: POINT, from, to, size: 8, value, swap: false };
        let scratch = Loc::Reg(self.scratch);
        match from.is_memory() && to.is_memory() {
            true => {
                vec![(edit(from, scratch), CopyRule::Stage), (edit(scratch, to), CopyRule::Given)]
            }
            false => vec![(edit(from, to), CopyRule::Given)],
        }
    }

    /// The copy after `made` instructions. A row's step is the number made by then.
    pub fn view(&self, ordering: &Ordering, made: usize) -> CopyView {
        let touched = ordering.edits.iter().flat_map(|(edit, _)| [edit.to, edit.from]);
        let places = first_places(touched.collect(), usize::MAX);
        CopyView::new(POINT, 0, &self.moves, &ordering.edits[..made], places)
    }

    /// Whether every destination ends up with its value, and the words for it.
    pub fn verdict(&self, ordering: &Ordering) -> (bool, Text) {
        let (program, view) = (self.program(), self.view(ordering, ordering.edits.len()));
        let wrong = view.moves.iter().filter(|(_, is_made)| !is_made).map(|(wanted, _)| {
            let held = held(&view, ordering.edits.len(), wanted.to);
            let held = held.map_or("nothing".into(), |held| program.value(held));
            let (to, value) = (program.loc(wanted.to), program.value(wanted.value));
            say!("{} ends with {} instead of {}", to, held, value)
        });
        match Text::list(wrong) {
            wrong if !wrong.is_empty() => (false, say!("Wrong: {}.", wrong)),
            _ => (true, say!("Right, in {}.", count(ordering.edits.len(), "instruction"))),
        }
    }

    /// A heading and a sentence for the instruction that is the last of `made`.
    pub fn explain(&self, ordering: &Ordering, made: usize) -> (Text, Text) {
        let program = self.program();
        let Some((edit, rule)) = made.checked_sub(1).map(|last| ordering.edits[last]) else {
            let why = "Each arrow is a move. They must act as if all were made at once, so a move is safe only when no arrow leaves its destination.";
            return (say!("{} to make", count(self.moves.len(), "move")), why.into());
        };
        let (to, from) = (program.loc(edit.to), program.source_of(edit.value, edit.from));
        let why = match rule {
            CopyRule::Given => self.explain_naive(ordering, made),
            CopyRule::Ready => {
                say!("No move that is left needs what {} held, so this is safe.", to)
            }
            CopyRule::Exchange => say!(
                "No move of this cycle is safe. An exchange gives {} its value and loses nothing: what it held is now in {}.",
                to,
                from
            ),
            CopyRule::Save => say!(
                "No move of this cycle is safe. With its value safe in {}, {} can be written, and the cycle unwinds.",
                to,
                from
            ),
            CopyRule::Stage => {
                say!(
                    "Nothing moves from memory to memory at once, so the value passes through {}.",
                    to
                )
            }
            CopyRule::Park => say!("Another scratch register is needed, so {} is borrowed.", from),
            CopyRule::Restore => say!("The borrowed {} gets its content back.", to),
        };
        (program.edit(&edit).as_code(), why)
    }

    fn explain_naive(&self, ordering: &Ordering, made: usize) -> Text {
        let done =
            ordering.edits[..made].iter().filter(|(_, rule)| *rule == CopyRule::Given).count();
        let (program, this) = (self.program(), self.moves[done - 1]);
        let (to, from) = (program.loc(this.to), program.loc(this.from));
        let arrived =
            held(&self.view(ordering, made), made, this.to).filter(|&it| it != this.value);
        match (arrived, self.moves[done..].iter().find(|later| later.from == this.to)) {
            (Some(arrived), _) => {
                let (wanted, arrived) = (program.value(this.value), program.value(arrived));
                say!(
                    "{} wanted {}, but {} has been overwritten. It gets {}.",
                    to,
                    wanted,
                    from,
                    arrived
                )
            }
            (None, Some(later)) => {
                let (lost, reader) = (program.value(later.value), program.loc(later.to));
                say!("This destroys {} in {}, and {} has yet to read it there.", lost, to, reader)
            }
            (None, None) => say!("No later move reads {}, so this does no harm.", to),
        }
    }

    /// How many instructions of the naive order are made when the first needed value is destroyed.
    pub fn first_loss(&self) -> Option<usize> {
        let is_read = |&made: &usize| {
            self.moves[made..].iter().any(|later| later.from == self.moves[made - 1].to)
        };
        let done = &self.moves[..(1..self.moves.len()).find(is_read)?];
        Some(done.iter().map(|wanted| self.as_written(wanted).len()).sum())
    }
}

fn held(view: &CopyView, row: usize, place: Loc) -> Option<Value> {
    view.rows[row].contents[view.places.binary_search(&place).ok()?]
}

impl State<'_> {
    /// This step's parallel copy as text for the playground, if it has several moves and fits.
    pub fn copy_as_text(self) -> Option<String> {
        let (program, moves) = (self.program(), self.current_copy()?.moves);
        let line = |wanted: &Move| {
            let mut from = program.source_of(Some(wanted.value), wanted.from).to_string();
            if wanted.from == Loc::Constant && !read::is_constant(&from) {
                from.insert(0, '@');
            }
            format!("{} = {from}\n", program.loc(wanted.to))
        };
        (2..=MOST_MOVES).contains(&moves.len()).then(|| moves.iter().map(line).collect())
    }
}
