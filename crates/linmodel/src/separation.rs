//! Finds a column whose weight grows for ever when nothing penalises it.

use alpha_loss::{Form, MarginLoss};

use crate::problem::Problem;
use crate::shard::Target;

/// Whether a loss keeps falling as the margin grows.
pub(crate) fn rewards_any_margin(loss: &dyn MarginLoss, target: Target<'_>) -> bool {
    let falls = match loss.form() {
        Form::Alpha { .. } => true,
        _ => loss.at(50.0).slope < 0.0,
    };
    falls && matches!(target, Target::Classes { .. })
}

/// A column and a class such that moving that class's weight one way raises the margin of every row
/// that has the column, and so lowers the loss without end.
pub(crate) fn separating_column(problem: &Problem<'_>, loss: &dyn MarginLoss) -> Option<usize> {
    let shard = &problem.shard;
    if !rewards_any_margin(loss, shard.target) {
        return None;
    }
    let classes = shard.target.classes();
    // For each column and class, whether it has positive and negative values.
    let mut signs = vec![[false; 2]; shard.x.columns() * classes];
    let unsettled = |signs: &[[bool; 2]]| {
        let separates = |&column: &usize| {
            let signs = &signs[column * classes..][..classes];
            let with_sign = |sign: usize| signs.iter().filter(|seen| seen[sign]).count();
            let present = signs
                .iter()
                .zip(&problem.class_weights)
                .filter(|(_, weight)| **weight > 0.0);
            present.map(|(own, _)| own).any(|own| {
                (0..2).any(|sign| !own[1 - sign] && with_sign(sign) == usize::from(own[sign]))
            })
        };
        problem
            .space
            .varying
            .iter()
            .map(|&column| column as usize)
            .find(separates)
    };
    for row in (0..shard.x.rows()).filter(|&row| shard.weight_of(row) > 0.0) {
        let class = shard.target.class_of(row);
        shard.x.for_each_in_row(row, |column, value| {
            signs[column * classes + class][usize::from(value > 0.0)] |= value != 0.0;
        });
        // On most data every column is cleared within the first rows.
        if row >= 64 && row.is_power_of_two() {
            unsettled(&signs)?;
        }
    }
    unsettled(&signs)
}
