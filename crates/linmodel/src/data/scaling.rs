//! The units of the columns in the penalty.

use super::mean::quantile;
use crate::error::{Result, expect_count, expect_setting};
use crate::linalg::Moments;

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
                    let valid = scale.is_normal() && scale > 0.0;
                    expect_setting(valid, "a column's scale", scale, "positive and finite")?;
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
    /// An indicator's values that are not zero hold less than this share of its variance.
    const INDICATOR_SCATTER: f64 = 1e-4;
    let own_scale = |column: usize| {
        let (density, variance) = (moments.density(column), moments.variance(column));
        // The mean and the variance of the values that are not zero.
        let level = moments.means[column] / density;
        let scatter = variance / density - (1.0 - density) * level * level;
        let filled = density.min(0.5);
        match scatter < INDICATOR_SCATTER * variance / density {
            true => level.abs(),
            false => (variance / (4.0 * filled * (1.0 - filled))).sqrt(),
        }
    };
    let mut scales: Vec<f64> = (0..moments.means.len()).map(own_scale).collect();
    let used: Vec<usize> = (0..scales.len()).filter(|&column| scales[column].is_normal()).collect();
    if used.iter().map(|&column| moments.density(column)).sum::<f64>()
        < VERY_SPARSE * used.len() as f64
    {
        let common = quantile(&mut Vec::from_iter(used.iter().map(|&column| scales[column])), 0.5);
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
