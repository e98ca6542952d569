//! The migration of lessons' cues. A lesson finds its step by quoting it, so a phrase that has been
//! reworded must still be found under its first wording.

/// Today's words, and those of the first release.
const REWORDED: &[(&str, &str)] = &[
    (" so far", ""),
    ("is yet known to leave", "leaves"),
    (" is live into entry", " Nothing is live into entry"),
    (" are live into entry", " Nothing is live into entry"),
    (" of the program.", " Whatever it reads, or leaves for later, it defines itself."),
    ("Control never comes back to a block", "No block can reach itself"),
    ("the walk closes no range in it", "every range that is open here goes on upwards"),
    ("stay unlinked", "cannot share"),
    ("An iteration could have to move", "Every iteration would move"),
    ("As things turn out, no move is saved here", "which saves a move"),
    ("It comes from memory, so any register would do as well", "which saves a move"),
    ("is the first caller-saved register", "is the first register"),
    ("which is free too", "is the first free register that it could keep"),
    ("Nothing further down reads", "Nothing further on reads"),
    (", so it gives up", " from a register, so it gives up"),
    ("That was chosen for it", "Memory was chosen for it"),
    (
        "This phi is not read soon,",
        "Most inputs of this phi wait in memory, and nothing reads it soon.",
    ),
    ("it could cost a reload", "it would cost a reload"),
    (" in a register, so nobody", " would gain nothing from one, so nobody"),
    ("goes on without a register", "goes on in memory"),
    ("where a range starts", "where a hole ends"),
    (" that it may have is free", " is free"),
    (", but for what is pinned", ""),
    ("nothing reads the present value of", "No reference to"),
    ("nothing reads the present values of", "No reference to"),
    (". A dead value", " is left, here or in a later block. A dead value"),
    ("must leave.", "must wait in memory."),
    (" and can still be pinned", ""),
    ("and needs no slot.", "and is never loaded or stored."),
    ("Of the registers that it may have, only", "Only"),
    ("Of those that can go, the next", "The next"),
    ("Of those that can go, ", ""),
    ("and cannot be coalesced", "and stays"),
    ("every move that is left has failed its test", "no move is safe to coalesce"),
    ("for how many it is in the way of", "and in the way of many"),
    (" node that is left has", " node has"),
    (
        "No uncoloured node is more saturated.",
        "No node is more saturated, so none has fewer colours left.",
    ),
    ("none of them has more uncoloured neighbours", "the highest degree goes first"),
    ("of those none has more uncoloured neighbours", "then the highest degree"),
    ("and is the colour at the other end of the", "and saves the"),
    ("chosen to go without a register", "chosen to live in memory"),
    ("and a colour is left for it", "and need not be spilled"),
    (
        "None of its instructions needs it in a register of its own",
        "Its instructions can all read or write memory, as a copy can",
    ),
    ("stored on the way out", "stored now"),
    ("temporary for it", "temporary for each"),
    (", unless nothing reads it", ""),
    ("leaves its register here", "will leave its register"),
    ("keeps its register for now", "will leave its register, and its slot is not up to date"),
    ("needs no further store", "needs no store"),
    ("and can get there only through a register", "which can only be written from a register"),
    ("It can reach memory only through", "Memory can only be written from"),
    ("Every move of the cycle", "Every move left"),
];

/// The words of a step as the first release had them, with each rewording undone alone, and with
/// all undone.
pub(crate) fn earlier_wordings(words: &str) -> Vec<String> {
    let present = || REWORDED.iter().filter(|(today, _)| words.contains(today));
    let all = present().fold(words.to_owned(), |words, (today, first)| words.replace(today, first));
    present().map(|(today, first)| words.replace(today, first)).chain([all]).collect()
}
