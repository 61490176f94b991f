//! What comes back from the partitions, and how it adds up.

use serde::{Deserialize, Serialize};

use crate::data::{Additive, Within, additive};
use crate::error::{Error, Result, expect_count};
use crate::linalg::{Moments, Powers};
use crate::objective::{Signs, Totals};
use crate::selection::FoldSum;
use crate::solver::{Curvature, Evaluation};

/// Sums over the rows of one or more partitions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response(pub(super) Sums);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Sums {
    Totals {
        partitions: usize,
        totals: Totals,
    },
    Cells(Vec<Within>),
    Evaluations(Vec<Evaluation>),
    Curvatures(Vec<Curvature>),
    /// Folds × classes.
    FoldWeights(Vec<Vec<f64>>),
    Signs(Signs),
    HeldOut(FoldSum),
}

impl Response {
    /// The answer of all the rows behind some answers to one request. Sums can be summed again.
    pub fn sum(answers: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut answers = answers.into_iter();
        let mut sum = answers.next().ok_or(Error::NoRows)?;
        answers.try_for_each(|answer| sum.0.add(answer.0))?;
        Ok(sum)
    }
}

additive!(Evaluation: loss, gradient, curvatures, mistakes, squared_slopes);
additive!(Powers: total, firsts, seconds);

impl Additive for Curvature {
    fn add(&mut self, other: Self) {
        self.powers.add(other.powers);
        self.gram.iter_mut().zip(other.gram).for_each(|(sum, term)| sum.add(term));
    }
}

impl Sums {
    fn add(&mut self, other: Self) -> Result<()> {
        match (self, other) {
            (
                Self::Totals { partitions, totals },
                Self::Totals { partitions: more, totals: other },
            ) => {
                *partitions += more;
                add_totals(totals, other)?;
            }
            (Self::Cells(sums), Self::Cells(terms)) => {
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.merged(term));
            }
            (Self::Evaluations(sums), Self::Evaluations(terms)) => sums.add(terms),
            (Self::Curvatures(sums), Self::Curvatures(terms)) => sums.add(terms),
            (Self::FoldWeights(sums), Self::FoldWeights(terms)) => sums.add(terms),
            (Self::Signs(signs), Self::Signs(more)) => signs.add(more),
            (Self::HeldOut(sum), Self::HeldOut(term)) => sum.try_add(term)?,
            _ => return Err(Error::WrongResponse),
        }
        Ok(())
    }
}

fn add_totals(sum: &mut Totals, Totals { extent, class_weights, moments }: Totals) -> Result<()> {
    expect_count("columns in every partition", sum.moments.means.len(), moments.means.len())?;
    expect_count("classes in every partition", sum.class_weights.len(), class_weights.len())?;
    sum.extent.rows += extent.rows;
    sum.extent.bytes += extent.bytes;
    sum.extent.cycles += extent.cycles;
    sum.extent.is_dense_f64 |= extent.is_dense_f64;
    sum.class_weights.add(class_weights);
    if sum.moments.weight == 0.0 {
        sum.moments = moments;
    } else if moments.weight > 0.0 {
        add_moments(&mut sum.moments, &moments)?;
    }
    Ok(())
}

/// The pairwise update, which keeps a constant column exactly constant.
fn add_moments(sum: &mut Moments, other: &Moments) -> Result<()> {
    let share = other.weight / (sum.weight + other.weight);
    for (column, (mean, scatter)) in sum.means.iter_mut().zip(&mut sum.scatters).enumerate() {
        let distance = other.means[column] - *mean;
        *mean += share * distance;
        *scatter += other.scatters[column] + sum.weight * share * distance * distance;
        if !scatter.is_finite() {
            return Err(Error::ColumnTooLarge { column });
        }
    }
    sum.weight += other.weight;
    sum.occupied.add(other.occupied.clone());
    Ok(())
}
