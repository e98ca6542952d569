//! Everything that a sentence can claim.
//!
//! A step's picture shows the moment after it. Its reasons are of the moment before it, and so is
//! a claim unless it says *afterwards*, or *in the end* for the final result.

use super::spoken::Spoken;
use regscope_core::{
    Block, Class, Edit, Inst, Loc, MoveId, Node, PieceId, Point, Pos, Reg, RegSet, Transformation,
    Value,
};

macro_rules! claims {
    ($($(#[$doc:meta])* $kind:ident $({ $($field:ident: $type:ty),* })?,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Claim {
            $($(#[$doc])* $kind $({ $($field: $type),* })?,)*
        }

        impl Claim {
            /// The name of each kind of claim.
            pub const KINDS: &[&str] = &[$(stringify!($kind)),*];

            pub(super) fn field(&self, name: &str) -> Option<&dyn Spoken> {
                match self {
                    $(Self::$kind $({ $($field),* })? => {
                        $($(if name == stringify!($field) { return Some($field); })*)?
                    })*
                }
                None
            }
        }
    };
}

claims! {
    // The program.

    /// So many values of the class want one of its `k` registers.
    Compete { class: Class, values: usize, k: usize },
    /// Control comes back to these blocks, one for each loop.
    Loops { headers: Vec<Block> },
    Constant { value: Value },
    Reads { at: Pos, value: Value },
    Writes { at: Pos, value: Value },
    /// The instruction needs or clobbers the register.
    Takes { at: Pos, reg: Reg },
    /// The program names the register, and it is live here.
    Named { at: Pos, reg: Reg },
    NotHandedOut { reg: Reg },
    /// No path from the end of the instruction reads what these hold.
    Dead { values: Vec<Value>, at: Pos },
    /// Going down the listing from `from`, the first instruction that wants the value in a register.
    NextUse { value: Value, from: Pos, at: Pos },
    /// There is no such instruction before `until`.
    NoUse { value: Value, from: Pos, until: Pos },
    /// A path from `from` reads what the value holds there, higher up in the listing.
    ReadAbove { value: Value, from: Pos, above: Inst },

    // Liveness, intervals and hints.

    /// Afterwards these, and no others, are newly known to be live into the block.
    Added { values: Vec<Value>, block: Block },
    /// In the end.
    NoneLiveIn { block: Block },
    /// The block has had this many visits or fewer, and at least one before this.
    Revisits { block: Block, pass: usize },
    /// The block reads these before it defines them.
    Exposed { values: Vec<Value>, block: Block },
    /// These are live out of the block, and it does not define them.
    Passing { values: Vec<Value>, block: Block },
    Parameters { values: Vec<Value> },
    /// Afterwards the intervals are known from this block on.
    Walked { block: Block },
    DefinesNothing { block: Block },
    /// One of the value's ranges.
    Spans { value: Value, start: Pos, end: Pos },
    /// The last read of the value between the two positions.
    LastRead { value: Value, start: Pos, end: Pos, read: Inst },
    /// The range ends at a read, which the definition at its start reaches.
    EndsAtRead { value: Value, start: Pos, end: Pos },
    /// It ends at a read that the definition does not reach.
    RunsOn { value: Value, start: Pos, end: Pos },
    /// Nothing in the range reads the value.
    Unread { value: Value, start: Pos, end: Pos },
    /// The block that ends here can jump to `target`, which needs the value.
    Carried { value: Value, end: Pos, target: Block },
    /// These are live into the next block and earlier on, but not out of this one.
    Holes { values: Vec<Value>, block: Block },
    PhiOf { result: Value, input: Value },
    CopyOf { result: Value, input: Value },
    TiedTo { result: Value, input: Value },
    /// Afterwards.
    Hints { from: Value, to: Value },
    /// Afterwards there is no new hint.
    NoHint { result: Value, input: Value },
    /// Following hints from the one and from the other leads to these two.
    ChainsReach { result: Value, input: Value, one: Value, other: Value },
    OneChain { result: Value, input: Value },
    Overlap { earlier: Value, later: Value, at: Pos },

    // Places.

    /// The step's decision was made for the allocator.
    Chosen,
    /// The piece, as far as this step decides for it.
    Lives { piece: PieceId, start: Pos, end: Pos, holes: usize },
    /// Afterwards.
    Gets { piece: PieceId, reg: Reg },
    /// Afterwards, and it is no constant.
    InMemory { value: Value, at: Pos },
    /// Afterwards it is nowhere, being a constant.
    Dropped { value: Value, at: Pos },
    /// Afterwards.
    InRegister { value: Value, reg: Reg, at: Pos },
    /// Afterwards it is in no register anywhere.
    NeverInRegister { value: Value },
    Holds { reg: Reg, value: Value, at: Pos },
    Unloaded { value: Value, at: Pos },
    Empty { regs: RegSet, at: Pos },
    /// Every one of the `k` registers of the value's class holds something.
    AllTaken { value: Value, at: Pos, k: usize },
    /// The lowest.
    First { reg: Reg, among: RegSet },
    FirstCallerSaved { reg: Reg, among: RegSet },
    /// In the end the value is in `reg` at both ends of a move within this stretch, which vanishes.
    SavesMove { value: Value, start: Pos, end: Pos, reg: Reg },
    SavesNoMove { value: Value, start: Pos, end: Pos, reg: Reg },
    /// The table has no row for this many further candidates.
    Unlisted { more: usize },

    // Linear scan. The current piece is that of the step.

    /// Exactly these registers are free for all of the current piece.
    Free { regs: RegSet },
    /// The first position at which the current piece cannot have the register.
    FreeUntil { reg: Reg, at: Pos },
    LastsLongest { reg: Reg },
    /// No register is free for long enough to reach a use of the current piece.
    NoneReachesUse { piece: PieceId, at: Pos },
    /// The piece has the register, and is live here.
    Occupies { piece: PieceId, reg: Reg, at: Pos },
    /// Each of these is needed, by its holder or by an instruction, at `latest` or sooner.
    NeededBy { regs: RegSet, latest: Pos },
    /// Nobody needs the register as soon as `sooner`.
    NeededAfter { reg: Reg, sooner: Pos },
    /// The innermost loop here wants the value at `above`, and not between here and its end.
    LoopUses { value: Value, above: Inst },
    Reserved { reserved: RegSet },
    /// Afterwards.
    ReservedFor { reg: Reg, claimant: Value },
    /// A later interval, whose hints lead to the current one, lives where `passed` is taken.
    Unkeepable { passed: Reg },
    Arrives { value: Value, reg: Reg },
    /// Some piece of the value has the register.
    Has { value: Value, reg: Reg },
    /// One had it, and it was taken back.
    OnceHad { value: Value, reg: Reg },
    NeverHad { value: Value },
    /// An instruction moves the value to or from the register.
    MovedThrough { value: Value, reg: Reg },
    /// It moves a value whose hints lead to this one.
    HeirMovedThrough { value: Value, reg: Reg },
    /// These inputs of the phi were last sent to memory. They are at least half.
    InputsInMemory { phi: Value, inputs: Vec<Value> },
    /// Afterwards `tail` is the next piece after `head`.
    Cut { head: PieceId, tail: PieceId, at: Pos },
    /// Afterwards.
    Requeued { tail: PieceId },
    LoopStarts { at: Pos },
    /// In the end, no inserted instruction within the loop that starts here moves the value.
    NoMoveInLoop { value: Value, at: Pos },
    /// The loop does not mention the value, which has several places in its blocks.
    Idles { value: Value, header: Block },
    /// Afterwards it is in no register in any of them.
    SitsOut { value: Value, header: Block },

    // Poletto and Sarkar's scan, and the local allocator.

    /// From the first live position to the last.
    Lasts { value: Value, start: Pos, end: Pos },
    /// Each has a register, and ends no later than `start`.
    Expired { values: Vec<Value>, start: Pos },
    /// Each of these is set aside, or taken by an instruction while the value lasts.
    Barred { value: Value, regs: RegSet },
    /// No holder of one of these registers ends later than the value.
    EndsLast { value: Value, among: RegSet },
    /// Afterwards.
    SetAside { regs: RegSet },
    /// None of these registers is empty.
    Full { regs: RegSet, at: Pos },
    /// In the rest of the block, after this instruction.
    References { value: Value, at: Pos, references: usize },
    NextReference { value: Value, at: Pos, next: Pos },
    /// No holder of one of these registers is referred to later, or less often.
    BestVictim { value: Value, among: RegSet, at: Pos },
    /// So many of the block's instructions take the register.
    Demand { reg: Reg, demand: usize },
    LeastDemand { reg: Reg, among: RegSet },
    FreeLongest { reg: Reg, among: RegSet, at: Pos },
    /// So many of the block's instructions, at least, move the value to or from the register, or
    /// copy it from a value that has had it.
    Affinity { value: Value, reg: Reg, affinity: usize },
    /// In the end these are stored at this instruction or, if it ends its block, on an edge from it.
    StoredHere { values: Vec<Value>, at: Pos },
    NotStoredHere { values: Vec<Value>, at: Pos },
    Ends { block: Block, at: Pos },
    /// Its reads and writes, ten times for each loop around them.
    Mentioned { value: Value, weight: Option<u64> },
    /// In the end it has this register all its life.
    Pinned { value: Value, reg: Reg },
    /// No other variable that could be pinned next is mentioned more.
    Hottest { value: Value },

    // Colouring.

    /// Afterwards. The nodes include the registers.
    Built { round: usize, nodes: usize, registers: usize, edges: usize, moves: usize },
    Temporaries { nodes: Vec<Node> },
    Degree { node: Node, degree: usize },
    Low { node: Node, k: usize },
    High { node: Node, k: usize },
    AllHigh { k: usize },
    /// Afterwards it waits for a colour.
    Queued { node: Node },
    /// In the end, a colour was free for it when its turn came.
    FindsColour { node: Node },
    HasOpenMoves { node: Node },
    /// Afterwards none of its moves is open.
    Frozen { node: Node },
    /// No node can be simplified, and every open move has failed its test.
    Stuck,
    Joins { moved: MoveId, kept: Node, gone: Node },
    /// Afterwards.
    Merged { kept: Node, gone: Node },
    Apart { kept: Node, gone: Node },
    Interfere { kept: Node, gone: Node },
    /// All the neighbours of significant degree that the merged node would have.
    Significant { kept: Node, gone: Node, nodes: Vec<Node>, k: usize },
    /// Each neighbour of `gone` has low degree, or interferes with `kept`.
    Harmless { kept: Node, gone: Node, k: usize },
    /// A neighbour of `gone` that does not interfere with `kept`.
    Hinders { node: Node, kept: Node, gone: Node },
    Cost { node: Node, cost: Option<u64> },
    Ratio { node: Node, ratio: String },
    LowestRatio { node: Node },
    /// How many colours its neighbours have, or how many of them are in the order.
    Score { node: Node, score: usize },
    TopScore { node: Node },
    /// All the other nodes with its score.
    Ties { node: Node, tied: Vec<Node> },
    Uncoloured { node: Node, neighbours: usize },
    MostUncoloured { node: Node, among: Vec<Node> },
    /// The other end of one of its moves has a colour that it could take.
    CanShare { node: Node },
    /// Of the colours that it could have, its neighbours have exactly these.
    NeighboursHave { node: Node, regs: RegSet },
    TakenBy { node: Node, reg: Reg, nodes: Vec<Node> },
    /// Afterwards.
    Coloured { node: Node, reg: Reg },
    /// Afterwards they have no colour.
    Uncolours { nodes: Vec<Node> },
    WasPotentialSpill { node: Node },
    OtherEnd { moved: MoveId, reg: Reg },
    /// In the end.
    Vanishes { moved: MoveId },
    /// Afterwards the value has these pieces, each for one instruction, and is otherwise in no register.
    Rewritten { value: Value, pieces: Vec<PieceId> },
    Serves { piece: PieceId, at: Pos },

    // Spill code, all in the end.

    /// The stores that the step places. With those of the `direct` definitions, they are all.
    Stored { value: Value, points: Vec<Point>, direct: Vec<Pos> },
    AfterDefinitions { value: Value, points: Vec<Point> },
    AtDepartures { value: Value, points: Vec<Point> },
    Weighs { points: Vec<Point>, weight: Option<u64> },
    /// What the other way of storing would weigh, at least.
    OtherWeighs { points: Vec<Point>, other: Option<u64> },
    Home { value: Value, slot: Loc, size: usize },
    /// Phis join the two, they have one slot, and they are never live at once.
    Shares { value: Value, relative: Value },
    /// It was the last to use the slot so far.
    Released { tenant: Value, slot: Loc, at: Pos },
    /// Each earlier slot of its size is kept for a value that outlasts its start.
    NoSlotFree { value: Value },

    // Parallel copies.

    Moves { point: Point, moves: usize },
    /// Each of these wants the place of another.
    Cycle { values: Vec<Value> },
    /// Whether some move's destination is another's source.
    Ordered,
    Unordered,
    /// The value is wanted in memory, and is in no register.
    ToMemory { value: Value },
    Storable { value: Value },
    /// These phi inputs need no move.
    Settled { inputs: Vec<Value>, phis: Vec<Value> },
    /// The step's instruction.
    Inserts { edit: Edit },
    /// No move that is left needs what the place holds.
    Unneeded { place: Loc },
    /// Nor does anything after the moves.
    Spare { place: Loc },
    /// An earlier instruction of this copy put the register's content aside.
    Borrowed { place: Loc },
    NoSpare { class: Class },
    /// The place is on a cycle of the moves that are left, of two members or of more.
    OnPair { place: Loc },
    OnCycle { place: Loc },
    /// Once the moves are made.
    LivesIn { value: Value, place: Loc },
    /// The instruction takes the value in this place and no other.
    Demands { inst: Inst, value: Value, place: Loc },
    ReadsFrom { inst: Inst, value: Value, place: Loc },
    Enters { block: Block },
    /// The value keeps its register for now, and later waits in memory.
    LeavesLater { value: Value },

    // The two-address pass.

    Overwrites { result: Value, input: Value },
    Made { transformation: Transformation },
    /// After this instruction, in the order that the block has before the step.
    NeededLater { value: Value },
    DiesHere { value: Value },
    /// It was copied, in this block, from a value that lived on.
    CopyOfLive { value: Value },
    LastUse { value: Value, distance: usize },
    LastUseIsTied { value: Value },
    OutOfReach { value: Value, reach: usize },
    /// Another instruction further on in the block mentions it.
    MentionedAhead { value: Value },
    ReadEarlier { value: Value },
    Younger { value: Value },
    Slow { value: Value },
    /// Through copies and ties.
    WantedIn { result: Value, target: Reg },
    /// Through phis and copies.
    Becomes { result: Value, value: Value },
    /// The input that would be overwritten comes from this register, through copies and ties.
    ComesFrom { origin: Reg },
    /// Afterwards the instruction is preceded by this copy.
    CopiedFirst { result: Value, source: Value },
    /// Afterwards it is not.
    NotCopied { result: Value },
    /// In the end that copy takes an instruction.
    CopyRemains { result: Value },
}
