//! Finds a column whose weight grows for ever when nothing penalises it.

use alpha_loss::{Form, MarginLoss};
use serde::{Deserialize, Serialize};

use super::matrix::LabelledMatrix;
use super::statistics::DataStatistics;
use crate::error::Result;

/// A margin at which a loss shows how it ends.
pub(super) const FAR_MARGIN: f64 = 50.0;

/// For each column and class, whether it has negative and positive values.
pub(crate) type Signs = Vec<[bool; 2]>;

/// Whether a loss keeps falling as the margin grows.
pub(crate) fn rewards_any_margin(loss: &dyn MarginLoss, statistics: &DataStatistics) -> bool {
    let falls = match loss.form() {
        Form::Alpha { .. } => true,
        _ => loss.at(FAR_MARGIN).slope < 0.0,
    };
    falls && statistics.classifies()
}

/// A column and a class such that moving that class's weight one way raises the margin of every row
/// that has the column, and so lowers the loss without end.
pub(crate) fn separating_column(
    statistics: &DataStatistics,
    loss: &dyn MarginLoss,
    signs: impl FnOnce(&Suspects) -> Result<Signs>,
) -> Result<Option<usize>> {
    if !rewards_any_margin(loss, statistics) {
        return Ok(None);
    }
    let suspects = Suspects {
        columns: statistics.space.varying.clone(),
        present: statistics.class_weights.iter().map(|&weight| weight > 0.0).collect(),
    };
    Ok(suspects.first_separating(&signs(&suspects)?))
}

/// The columns that vary, and whether each class has any weight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Suspects {
    columns: Vec<u32>,
    present: Vec<bool>,
}

impl Suspects {
    /// The signs of all the rows, or of enough of them to clear every column.
    pub(crate) fn signs_in(&self, matrix: &LabelledMatrix<'_>) -> Signs {
        let classes = self.present.len();
        let mut signs = vec![[false; 2]; matrix.x.columns() * classes];
        for row in (0..matrix.x.rows()).filter(|&row| matrix.weight_of(row) > 0.0) {
            let class = matrix.target.class_of(row);
            matrix.x.for_each_in_row(row, |column, value| {
                signs[column * classes + class][usize::from(value > 0.0)] |= value != 0.0;
            });
            // On most data every column is cleared within the first rows.
            if row >= 64 && row.is_power_of_two() && self.first_separating(&signs).is_none() {
                break;
            }
        }
        signs
    }

    fn first_separating(&self, signs: &[[bool; 2]]) -> Option<usize> {
        let classes = self.present.len();
        self.columns.iter().map(|&column| column as usize).find(|column| {
            let signs = &signs[column * classes..][..classes];
            let with_sign = |sign: usize| signs.iter().filter(|seen| seen[sign]).count();
            let mut present = signs.iter().zip(&self.present).filter(|(_, present)| **present);
            present.any(|(own, _)| {
                (0..2).any(|sign| !own[1 - sign] && with_sign(sign) == usize::from(own[sign]))
            })
        })
    }
}
