//! A link's formula, applied to a block of rows.

use super::LinkForm;
use crate::linalg::ByClass;
use crate::linalg::kernel::vector::{add_scaled, exp_each, map};

/// Logits are bounded so that the difference of two infinite scores is a number.
const LARGEST_LOGIT: f64 = f64::MAX / 2.0;

/// A probability below this may have lost terms to underflow.
const LEAST_EXACT: f64 = 1e-250;

/// The probability of each class, and what it takes to find their logarithms far into the tails.
pub(crate) struct Chances<'a> {
    pub(crate) probabilities: ByClass,
    /// Each logit less its row's largest.
    depths: ByClass,
    /// What each row was divided by.
    totals: Vec<f64>,
    mixing: Option<&'a [Vec<f64>]>,
}

impl<'a> Chances<'a> {
    pub(super) fn new(form: &'a LinkForm, mut scores: ByClass) -> Self {
        let (scale, offsets, mixing) = match form {
            LinkForm::Softmax { scale, offsets, mixing } => (*scale, offsets, mixing.as_deref()),
            LinkForm::Smoothed { scale, offsets, .. } => (*scale, offsets, None),
            &LinkForm::Linear { floor } => return Self::linear(floor, scores),
        };
        for (line, &offset) in scores.lines_mut().zip(offsets) {
            map(line, move |score| (scale * score + offset).clamp(-LARGEST_LOGIT, LARGEST_LOGIT));
        }
        scores.subtract_peaks();
        let mut probabilities = scores.clone();
        exp_each(probabilities.values_mut());
        if let Some(mixing) = mixing {
            probabilities = mixed(&probabilities, mixing);
        }
        if let &LinkForm::Smoothed { floor, ref factors, .. } = form {
            probabilities.normalise();
            for (line, &factor) in probabilities.lines_mut().zip(factors) {
                map(line, move |chance| (chance + floor) * factor);
            }
            probabilities.normalise();
            // The floor leaves no tails.
            return Self { totals: Vec::new(), probabilities, depths: scores, mixing };
        }
        Self { totals: probabilities.normalise(), probabilities, depths: scores, mixing }
    }

    fn linear(floor: f64, scores: ByClass) -> Self {
        let mut probabilities = scores.clone();
        for (line, sign) in probabilities.lines_mut().zip([-1.0, 1.0]) {
            line.copy_from_slice(scores.line(1));
            map(line, move |score| ((1.0 + sign * score) / 2.0).clamp(floor, 1.0 - floor));
        }
        Self { probabilities, depths: scores, totals: Vec::new(), mixing: None }
    }

    /// The logarithm of one probability.
    pub(crate) fn log(&self, class: usize, row: usize) -> f64 {
        let chance = self.probabilities.at(class, row);
        if chance > 0.9 {
            let others = (0..self.probabilities.classes()).filter(|&other| other != class);
            return (-others.map(|other| self.probabilities.at(other, row)).sum::<f64>()).ln_1p();
        }
        match self.totals.get(row) {
            // No other class turns into this label, so its own class's term is all there is.
            Some(total) if chance < LEAST_EXACT => {
                let staying = self.mixing.map_or(1.0, |mixing| mixing[class][class]);
                (self.depths.at(class, row) + (staying / total).ln()).max(chance.ln())
            }
            _ => chance.ln(),
        }
    }
}

/// The odds of the labels that `mixing` makes of the odds of the true classes.
fn mixed(odds: &ByClass, mixing: &[Vec<f64>]) -> ByClass {
    let mut labels = ByClass::zeros(odds.classes(), odds.rows());
    for (of_class, shares) in odds.lines().zip(mixing) {
        for (of_label, &share) in labels.lines_mut().zip(shares) {
            add_scaled(of_label, share, of_class);
        }
    }
    labels
}
