//! Prefix sums over grade levels that change as rows are added.

/// A Fenwick tree whose cells hold `N` sums side by side.
pub(crate) struct Fenwick<const N: usize>(Vec<[f64; N]>);

impl<const N: usize> Fenwick<N> {
    pub fn new(levels: usize) -> Self {
        Self(vec![[0.0; N]; levels])
    }

    pub fn add(&mut self, level: usize, amounts: [f64; N]) {
        let mut cell = level;
        while let Some(sums) = self.0.get_mut(cell) {
            *sums = std::array::from_fn(|k| sums[k] + amounts[k]);
            cell |= cell + 1;
        }
    }

    /// The sums over the levels strictly below `level`.
    pub fn below(&self, level: usize) -> [f64; N] {
        let mut sums = [0.0; N];
        let mut end = level;
        while end > 0 {
            sums = std::array::from_fn(|k| sums[k] + self.0[end - 1][k]);
            end &= end - 1;
        }
        sums
    }
}
