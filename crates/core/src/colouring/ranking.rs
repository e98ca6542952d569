//! A work list that always knows its best member, while the members' keys change.
//!
//! It is a knock-out tournament. Among equal keys the lowest id wins.

use crate::Id;
use std::cmp::Reverse;

/// The key of what is not on the list.
pub(super) const ABSENT: u64 = 0;

#[derive(Clone, Debug, Default)]
pub(super) struct Ranking<I> {
    /// The members are the second half, and entry `n` is the winner of `2n` and `2n + 1`.
    tree: Vec<(u64, Reverse<I>)>,
}

impl<I: Id + Ord> Ranking<I> {
    pub fn reset(&mut self, members: usize) {
        self.tree.clear();
        self.tree.resize(2 * members.max(1), (ABSENT, Reverse(I::new(0))));
    }

    pub fn key(&self, id: I) -> u64 {
        self.tree[self.tree.len() / 2 + id.index()].0
    }

    pub fn set(&mut self, id: I, key: u64) {
        let mut at = self.tree.len() / 2 + id.index();
        let mut winner = (key, Reverse(id));
        while std::mem::replace(&mut self.tree[at], winner) != winner && at > 1 {
            winner = winner.max(self.tree[at ^ 1]);
            at /= 2;
        }
    }

    pub fn best(&self) -> Option<I> {
        let (key, Reverse(id)) = self.tree[1];
        (key != ABSENT).then_some(id)
    }

    /// The best few, in order.
    pub fn leaders(&mut self, count: usize) -> Vec<I> {
        let mut taken = Vec::new();
        while let Some(id) = self.best().filter(|_| taken.len() < count) {
            taken.push((id, self.key(id)));
            self.set(id, ABSENT);
        }
        taken.iter().for_each(|&(id, key)| self.set(id, key));
        taken.into_iter().map(|(id, _)| id).collect()
    }
}
