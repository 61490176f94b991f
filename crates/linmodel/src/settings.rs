//! The choices that define a fit.

use std::sync::Arc;

use alpha_loss::{Logistic, MarginLoss};

use crate::error::{Result, expect_count, expect_setting};
use crate::summary::Progress;
use crate::sweep::Moments;

/// The unit in which the penalty measures each column. Models are in the units of the input either way.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scaling {
    /// The columns as they are, as in scikit-learn and LIBLINEAR.
    None,
    /// A column's standard deviation, except where that would inflate what is rare. An indicator is measured
    /// by its value, and another column that is mostly zero as if it were filled in half of the rows.
    /// In a very sparse matrix, such as words, columns of similar size share one unit.
    #[default]
    Auto,
    /// A positive unit for each column, or `None` for the automatic one.
    Given(Vec<Option<f64>>),
}

impl Scaling {
    pub(crate) fn scales(&self, moments: &Moments) -> Result<Vec<f64>> {
        let columns = moments.means.len();
        match self {
            Self::None => Ok(vec![1.0; columns]),
            Self::Auto => Ok(automatic_scales(moments)),
            Self::Given(given) => {
                expect_count("column scales", columns, given.len())?;
                let checked = |(automatic, scale): (f64, &Option<f64>)| {
                    let scale = scale.unwrap_or(automatic);
                    expect_setting(
                        scale.is_normal() && scale > 0.0,
                        "a column's scale",
                        scale,
                        "positive and finite",
                    )?;
                    Ok(scale)
                };
                automatic_scales(moments).into_iter().zip(given).map(checked).collect()
            }
        }
    }
}

fn automatic_scales(moments: &Moments) -> Vec<f64> {
    /// Below this mean density, columns are taken to be counts or weights of one kind.
    const VERY_SPARSE: f64 = 0.05;
    /// Columns within this factor of the common unit adopt it, which keeps a weighting such as tf-idf.
    const SIMILAR: f64 = 8.0;
    let own_scale = |column: usize| {
        let (density, variance) = (moments.density(column), moments.variance(column));
        // The mean and the variance of the values that are not zero.
        let level = moments.means[column] / density;
        let scatter = variance / density - (1.0 - density) * level * level;
        let filled = density.min(0.5);
        match scatter < 1e-4 * variance / density {
            true => level.abs(),
            false => (variance / (4.0 * filled * (1.0 - filled))).sqrt(),
        }
    };
    let mut scales: Vec<f64> = (0..moments.means.len()).map(own_scale).collect();
    let used: Vec<usize> = (0..scales.len()).filter(|&column| scales[column].is_normal()).collect();
    if used.iter().map(|&column| moments.density(column)).sum::<f64>()
        < VERY_SPARSE * used.len() as f64
    {
        let mut sorted: Vec<f64> = used.iter().map(|&column| scales[column]).collect();
        let common = *sorted.select_nth_unstable_by(used.len() / 2, f64::total_cmp).1;
        for column in used {
            if moments.density(column) < 0.5
                && (common / SIMILAR..common * SIMILAR).contains(&scales[column])
            {
                scales[column] = common;
            }
        }
    }
    scales.into_iter().map(|scale| if scale.is_normal() { scale } else { 1.0 }).collect()
}

/// The choices that stay fixed for all the fits of one [`crate::Problem`].
#[derive(Clone, Debug)]
pub struct Setup<'a> {
    /// A weight for each row. Weight 2 is the same as a repeated row.
    pub weights: Option<&'a [f64]>,
    /// Reweights the classes to have equal total weight, keeping the overall total.
    pub balanced: bool,
    /// The units of the penalty.
    pub scaling: Scaling,
    /// Whether to fit an intercept, which is never penalised.
    pub intercept: bool,
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Self { weights: None, balanced: false, scaling: Scaling::Auto, intercept: true }
    }
}

/// The choices for one fit, which minimises
///
/// `(Σ v l(y (w·x + b)) + (r |s w|₁ + (1 - r) |s w|² / 2) / C) / Σ v`
///
/// over the weights `w` and the intercept `b`, for row weights `v`, column scales `s` and `r = l1_ratio`.
/// With more than two classes α-loss and its special cases use softmax, and other losses add up one
/// class against the rest.
#[derive(Clone)]
pub struct Settings {
    /// The loss `l`.
    pub loss: Arc<dyn MarginLoss>,
    /// The inverse strength of the penalty, as in scikit-learn and LIBLINEAR; infinite for none.
    pub c: f64,
    /// From 0 for L2 to 1 for L1.
    pub l1_ratio: f64,
    /// The relative distance to the optimal objective to aim for.
    pub tol: f64,
    /// The most steps to take.
    pub max_iterations: usize,
    /// Told of every pass; it can cancel the fit.
    pub progress: Option<Progress>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Logistic)
    }
}

impl Settings {
    /// The defaults for a loss: an L2 penalty with C = 1, and a tolerance of 1e-4.
    pub fn new(loss: impl MarginLoss + 'static) -> Self {
        Self {
            loss: Arc::new(loss),
            c: 1.0,
            l1_ratio: 0.0,
            tol: 1e-4,
            max_iterations: 10_000,
            progress: None,
        }
    }

    /// These settings for another loss and tolerance.
    pub(crate) fn with(&self, loss: impl MarginLoss + 'static, tol: f64) -> Self {
        Self { loss: Arc::new(loss), tol, ..self.clone() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_c(self.c)?;
        expect_setting(
            (0.0..=1.0).contains(&self.l1_ratio),
            "l1_ratio",
            self.l1_ratio,
            "from 0 to 1",
        )?;
        expect_setting(self.tol > 0.0 && self.tol < 1.0, "tol", self.tol, "between 0 and 1")
    }
}

pub(crate) fn check_c(c: f64) -> Result<()> {
    expect_setting(c >= 1e-100, "C", c, "positive (1e-100 or more)")
}
