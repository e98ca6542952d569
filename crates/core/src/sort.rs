//! Sorting that costs the page little to download.
//!
//! The standard library compiles its sort anew for every type and key, at 2 to 5 KB each. In
//! wasm these all share one copy, which sorts indices. Natively they are the standard sorts.

use std::cmp::Ordering;

pub trait Arrange<T> {
    /// As `sort_unstable`.
    fn arrange(&mut self)
    where
        T: Ord;

    /// As `sort_by_key`, which is stable.
    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    /// As `sort_unstable_by_key`. Items with equal keys must be equal, or wasm would differ.
    fn arrange_by_unique_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Arrange<T> for [T] {
    #[inline]
    fn arrange(&mut self)
    where
        T: Ord,
    {
        if cfg!(target_family = "wasm") { by_indices(self, T::cmp) } else { self.sort_unstable() }
    }

    #[inline]
    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        if cfg!(target_family = "wasm") {
            by_indices(self, |a, b| key(a).cmp(&key(b)));
        } else {
            self.sort_by_key(key);
        }
    }

    #[inline]
    fn arrange_by_unique_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        if cfg!(target_family = "wasm") {
            self.arrange_by_key(key);
        } else {
            self.sort_unstable_by_key(key);
        }
    }
}

fn by_indices<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    permute(order, &mut |a, b| items.swap(a, b));
}

/// Gives none if they are in order already.
#[inline(never)]
fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|next| compare(next - 1, next).is_le()) {
        return Vec::new();
    }
    let mut order: Vec<_> = (0..len).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Brings item `order[place]` to each place, by going round each cycle once.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_sort_agrees_with_the_standard_one_and_is_stable() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in (0..200).chain([5000]) {
            let mut items: Vec<_> = (0..len).map(|index| (random.u8(..12), index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            by_indices(&mut items, |a, b| a.0.cmp(&b.0));
            assert_eq!(items, expected);
        }
    }
}
