//! Bit sets that store only their non-zero words, so that a small set in a huge function is small.

/// The members from `64 * index` to `64 * index + 63`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    index: u32,
    bits: u64,
}

impl Word {
    #[inline]
    pub fn single(member: u32) -> Self {
        Self { index: member / 64, bits: 1 << (member % 64) }
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.index == other.index && self.bits & other.bits != 0
    }

    #[inline]
    pub fn members(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let bit = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some(self.index * 64 + bit)
        })
    }
}

/// A set being computed. It remembers which words it touched, so emptying it visits only those.
#[derive(Clone, Debug, Default)]
pub(super) struct Accumulator {
    words: Vec<u64>,
    touched: Vec<u32>,
}

impl Accumulator {
    pub fn reset(&mut self, members: usize) {
        self.words.clear();
        self.words.resize(members.div_ceil(64), 0);
        self.touched.clear();
    }

    #[inline]
    pub fn add(&mut self, word: Word) {
        *self.touch(word) |= word.bits;
    }

    #[inline]
    pub fn toggle(&mut self, word: Word) {
        *self.touch(word) ^= word.bits;
    }

    #[inline]
    pub fn remove(&mut self, word: Word) {
        self.words[word.index as usize] &= !word.bits;
    }

    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = Word> {
        let words = &mut self.words;
        let take = |index: u32| Word { index, bits: std::mem::take(&mut words[index as usize]) };
        self.touched.drain(..).map(take).filter(|word| word.bits != 0)
    }

    #[inline]
    fn touch(&mut self, word: Word) -> &mut u64 {
        let bits = &mut self.words[word.index as usize];
        if *bits == 0 {
            self.touched.push(word.index);
        }
        bits
    }
}
