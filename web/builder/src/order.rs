//! Orders byte strings so that gzip, which looks back only 32 KB, finds more that repeats.
//!
//! Each next string is the one with the largest share of its substrings in those just before it.

use std::collections::{HashMap, VecDeque};

const SUBSTRING_BYTES: usize = 6;
/// Half of gzip's window, which leaves the other half for the next string.
const WINDOW_BYTES: usize = 16 << 10;
/// A substring of more strings than this tells nothing about which are alike.
const MOST_HOLDERS: usize = 100;

#[derive(Default)]
struct Substring {
    holders: Vec<usize>,
    holders_in_window: usize,
}

/// Gives the indices of `strings`, each once.
pub fn by_likeness(strings: &[&[u8]]) -> Vec<usize> {
    let mut window = Window::new(strings);
    let (mut left, mut order): (Vec<_>, _) = ((0..strings.len()).collect(), Vec::new());
    while let Some(best) = (0..left.len()).max_by_key(|&at| window.share(left[at])) {
        let next = left.swap_remove(best);
        window.push(next);
        order.push(next);
    }
    order
}

struct Window<'a> {
    strings: &'a [&'a [u8]],
    substrings: Vec<Substring>,
    /// Of each string, its distinct substrings.
    contents: Vec<Vec<usize>>,
    /// Of each string, how many of those are in the window.
    matches: Vec<usize>,
    recent: VecDeque<usize>,
    bytes: usize,
}

impl<'a> Window<'a> {
    fn new(strings: &'a [&'a [u8]]) -> Self {
        let (mut numbers, mut substrings) = (HashMap::new(), Vec::<Substring>::new());
        let mut contents = vec![Vec::new(); strings.len()];
        for (string, bytes) in strings.iter().enumerate() {
            for substring in bytes.windows(SUBSTRING_BYTES) {
                let number = *numbers.entry(substring).or_insert_with(|| {
                    substrings.push(Substring::default());
                    substrings.len() - 1
                });
                if substrings[number].holders.last() != Some(&string) {
                    substrings[number].holders.push(string);
                    contents[string].push(number);
                }
            }
        }
        let matches = vec![0; strings.len()];
        Window { strings, substrings, contents, matches, recent: VecDeque::new(), bytes: 0 }
    }

    /// In thousandths.
    fn share(&self, string: usize) -> usize {
        1000 * self.matches[string] / self.contents[string].len().max(1)
    }

    fn push(&mut self, string: usize) {
        while self.bytes > WINDOW_BYTES.saturating_sub(self.strings[string].len())
            && let Some(oldest) = self.recent.pop_front()
        {
            self.count(oldest, -1);
        }
        self.recent.push_back(string);
        self.count(string, 1);
    }

    fn count(&mut self, string: usize, change: isize) {
        let add = |count: &mut usize, change| *count = count.strict_add_signed(change);
        add(&mut self.bytes, change * self.strings[string].len() as isize);
        for &number in &self.contents[string] {
            let Substring { holders, holders_in_window } = &mut self.substrings[number];
            let was_absent = *holders_in_window == 0;
            add(holders_in_window, change);
            if (was_absent || *holders_in_window == 0) && holders.len() <= MOST_HOLDERS {
                holders.iter().for_each(|&holder| add(&mut self.matches[holder], change));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_strings_become_neighbours_and_none_is_lost() {
        let strings = ["linear scan 1", "colouring 1", "", "linear scan 2", "colouring 2"];
        let order = by_likeness(&strings.map(str::as_bytes));
        let place = |index| order.iter().position(|&it| it == index).unwrap();
        assert_eq!([place(0).abs_diff(place(3)), place(1).abs_diff(place(4))], [1, 1]);
        assert!(order.len() == 5 && order.contains(&2));
    }
}
