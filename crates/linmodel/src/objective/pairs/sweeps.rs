//! Sums over all pairs of a query in O(n log n), for the losses that allow it.

use alpha_loss::Form;
use rayon::prelude::*;

use super::Query;
use crate::linalg::{Fenwick, parallel};

/// A loss whose sum over pairs needs no list of them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sweep {
    Exponential,
    Hinge,
    SquaredHinge,
    RoundedHinge { width: f64 },
}

impl Sweep {
    pub fn of(form: Form) -> Option<Self> {
        match form {
            Form::Alpha { q: -1.0, gain: 1.0 } => Some(Self::Exponential),
            Form::Hinge => Some(Self::Hinge),
            Form::SquaredHinge => Some(Self::SquaredHinge),
            Form::RoundedHinge { width } => Some(Self::RoundedHinge { width }),
            _ => None,
        }
    }

    /// Returns the summed loss and adds its gradient in the scores to `gradient`.
    pub fn add(self, query: &Query, gradient: &mut [f64]) -> f64 {
        match self {
            Self::Exponential => exponential(query, gradient),
            Self::Hinge => ByScore::new(query).hinge(gradient),
            Self::SquaredHinge => ByScore::new(query).squared_hinge(1.0, 1.0, gradient),
            Self::RoundedHinge { width } => {
                let sorted = ByScore::new(query);
                let factor = 0.5 / width;
                sorted.squared_hinge(1.0 + 0.5 * width, factor, gradient)
                    + sorted.squared_hinge(1.0 - 0.5 * width, -factor, gradient)
            }
        }
    }
}

/// `exp(f_j - f_i)` factors, so one pass up the grades and one down give every row's share.
fn exponential(query: &Query, gradient: &mut [f64]) -> f64 {
    let mut pass = |direction: f64, positions: &mut dyn Iterator<Item = usize>| {
        let (mut passed, mut earlier_levels) = (ExpSum::EMPTY, ExpSum::EMPTY);
        let (mut level, mut total) = (None, 0.0);
        for i in positions {
            if level.replace(query.places[i].level) != level {
                earlier_levels = passed;
            }
            let (score, weight) = (direction * query.scores[i], query.weights[i]);
            let share = weight * earlier_levels.sum * (earlier_levels.peak - score).exp();
            gradient[i] -= direction * share;
            total += share;
            passed.add(score, weight);
        }
        total
    };
    pass(-1.0, &mut (0..query.scores.len()).rev());
    pass(1.0, &mut (0..query.scores.len()))
}

/// `Σ weight exp(score)`, held as `sum exp(peak)` so that it cannot overflow.
#[derive(Clone, Copy)]
struct ExpSum {
    sum: f64,
    peak: f64,
}

impl ExpSum {
    const EMPTY: Self = Self { sum: 0.0, peak: f64::NEG_INFINITY };

    fn add(&mut self, score: f64, weight: f64) {
        if score > self.peak {
            *self = Self { sum: self.sum * (self.peak - score).exp() + weight, peak: score };
        } else {
            self.sum += weight * (score - self.peak).exp();
        }
    }
}

#[derive(Clone, Copy)]
struct Scored {
    score: f64,
    weight: f64,
    level: u32,
    position: u32,
}

/// One row's pairs, on one side, that fall short of a margin.
#[derive(Clone, Copy)]
struct Active {
    weight: f64,
    shortfall: f64,
}

/// A query's rows from the highest score to the lowest.
struct ByScore {
    rows: Vec<Scored>,
    top_level: u32,
}

impl ByScore {
    fn new(query: &Query) -> Self {
        let mut rows: Vec<Scored> = (0..query.scores.len())
            .map(|i| Scored {
                score: query.scores[i],
                weight: query.weights[i],
                level: query.places[i].level,
                position: i as u32,
            })
            .collect();
        let top_level = rows[rows.len() - 1].level;
        rows.par_sort_unstable_by(|a, b| {
            b.score.total_cmp(&a.score).then(a.position.cmp(&b.position))
        });
        // The sums below cancel less around zero.
        let median = rows[rows.len() / 2].score;
        rows.iter_mut().for_each(|row| row.score -= median);
        Self { rows, top_level }
    }

    fn hinge(&self, gradient: &mut [f64]) -> f64 {
        let mut total = 0.0;
        for (row, lower, higher) in self.active(1.0) {
            gradient[row.position as usize] += higher.weight - lower.weight;
            total += lower.shortfall;
        }
        total
    }

    /// For the loss `factor max(0, margin - z)^2`.
    fn squared_hinge(&self, margin: f64, factor: f64, gradient: &mut [f64]) -> f64 {
        let mut total = 0.0;
        for (row, lower, higher) in self.active(margin) {
            let half_slope = higher.shortfall - lower.shortfall;
            gradient[row.position as usize] += 2.0 * factor * half_slope;
            total += margin * lower.shortfall + row.score * half_slope;
        }
        factor * total
    }

    /// Each row with its active pairs towards lower and towards higher grades.
    fn active(&self, margin: f64) -> impl Iterator<Item = (&Scored, Active, Active)> {
        let mirrored = self.rows.iter().rev().map(|row| Scored {
            score: -row.score,
            level: self.top_level - row.level,
            ..*row
        });
        let (lower, higher) = parallel::join(
            || self.active_below(self.rows.iter().copied(), margin),
            || self.active_below(mirrored, margin),
        );
        let sides = lower.into_iter().zip(higher.into_iter().rev());
        self.rows.iter().zip(sides).map(|(row, (lower, higher))| (row, lower, higher))
    }

    fn active_below(&self, rows: impl Iterator<Item = Scored> + Clone, margin: f64) -> Vec<Active> {
        let mut close = Fenwick::<2>::new(self.top_level as usize);
        let mut partners = rows.clone().peekable();
        rows.map(|row| {
            while let Some(other) = partners.next_if(|other| row.score - other.score < margin) {
                close.add(other.level as usize, [other.weight, other.weight * other.score]);
            }
            let [weight, scores] = close.below(row.level as usize);
            let shortfall = weight * (margin - row.score) + scores;
            Active { weight: row.weight * weight, shortfall: row.weight * shortfall }
        })
        .collect()
    }
}
