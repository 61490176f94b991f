//! A number for each class of a block of rows, laid out so that vector loops run along the rows.

use std::slice::{ChunksExact, ChunksExactMut};

use ndarray::ArrayView2;

use super::kernel::vector::{add_scaled, update};

/// Roughly the processor cycles that it takes to turn one score into a probability.
pub(crate) const CYCLES_PER_CLASS: f64 = 10.0;

/// The rows of a block, of which a few tables stay in cache together.
pub(crate) fn block_rows(classes: usize) -> usize {
    (8192 / classes.max(1)).clamp(128, 512)
}

/// One line for each class, and at least one row.
#[derive(Clone)]
pub(crate) struct ByClass {
    values: Vec<f64>,
    rows: usize,
}

impl ByClass {
    pub(crate) fn zeros(classes: usize, rows: usize) -> Self {
        Self { values: vec![0.0; classes * rows], rows }
    }

    /// From some `rows` of a rows × outputs table. The one score `s` of two classes stands for `(0, s)`.
    pub(crate) fn of_scores(
        scores: ArrayView2<f64>,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Self {
        let mut table = Self::zeros(scores.ncols().max(2), rows.len());
        let lines = table.lines_mut().skip(usize::from(scores.ncols() == 1));
        for (line, column) in lines.zip(scores.columns()) {
            line.iter_mut().zip(rows.clone()).for_each(|(to, row)| *to = column[row]);
        }
        table
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn classes(&self) -> usize {
        self.values.len() / self.rows
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub(crate) fn at(&self, class: usize, row: usize) -> f64 {
        self.values[class * self.rows + row]
    }

    pub(crate) fn line(&self, class: usize) -> &[f64] {
        &self.values[class * self.rows..][..self.rows]
    }

    pub(crate) fn line_mut(&mut self, class: usize) -> &mut [f64] {
        &mut self.values[class * self.rows..][..self.rows]
    }

    pub(crate) fn lines(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.rows)
    }

    pub(crate) fn lines_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.rows)
    }

    /// The sum of each row.
    pub(crate) fn totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.rows];
        self.lines().for_each(|line| add_scaled(&mut totals, 1.0, line));
        totals
    }

    fn peaks(&self) -> Vec<f64> {
        let mut peaks = self.line(0).to_vec();
        for line in self.lines().skip(1) {
            update(&mut peaks, line, line, |peak, value, _| peak.max(value));
        }
        peaks
    }

    /// The first class with each row's largest value.
    pub(crate) fn leaders(&self) -> impl Iterator<Item = usize> + use<> {
        let (peaks, mut leaders) = (self.peaks(), vec![0.0; self.rows]);
        for (class, line) in self.lines().enumerate().rev() {
            let class = class as f64;
            update(
                &mut leaders,
                line,
                &peaks,
                move |leader, value, peak| {
                    if value == peak { class } else { leader }
                },
            );
        }
        leaders.into_iter().map(|leader| leader as usize)
    }

    /// Lowers each row so that its largest value is 0.
    pub(crate) fn subtract_peaks(&mut self) {
        let peaks = self.peaks();
        self.lines_mut().for_each(|line| add_scaled(line, -1.0, &peaks));
    }

    /// Divides each row by its sum, and returns the sums.
    pub(crate) fn normalise(&mut self) -> Vec<f64> {
        let totals = self.totals();
        for line in self.lines_mut() {
            update(line, &totals, &totals, |value, total, _| value / total);
        }
        totals
    }
}

/// The index of the first largest value.
pub(crate) fn argmax<'a>(values: impl IntoIterator<Item = &'a f64>) -> usize {
    let larger =
        |best: (usize, f64), (index, &value)| if value > best.1 { (index, value) } else { best };
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), larger).0
}
