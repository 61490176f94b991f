//! Rows with a cell that dwarfs the rest of its column. Under a convex loss, one such row can silence the column.

use datasets::Encoding;
use linmodel::{Target, Values, WildCell};

use crate::{Choice, Examples, ModelKind, Options, Result, Task, Warning};

/// Up to this many outliers are taken for typos. Up to one in so many rows they are still named, and
/// beyond that they are the column's heavy tail.
const FEW_CELLS: usize = 5;
const ROWS_PER_NAMED_CELL: usize = 200;

/// A longer list would bury the other warnings.
const MOST_COLUMNS: usize = 3;

#[derive(Default)]
pub(super) struct WildRows {
    pub warnings: Vec<Warning>,
    /// With 0 for the rows that are left out, if any are.
    weights: Option<Vec<f64>>,
}

impl WildRows {
    /// Rows are left out only where a linear model is tuned. A given C asks for the optimum of all the rows.
    pub fn find(encoding: &Encoding, examples: &Examples, options: &Options) -> Self {
        let mut found = Self::default();
        // Beside one fit the search would be dear, and rankers compress heavy tails.
        if options.task == Task::Rank || options.c != Choice::Auto && !options.cross_validate {
            return found;
        }
        let tunes_linear = options.c == Choice::Auto
            && options.boost.is_none()
            && options.model_kind() != ModelKind::Trees;
        let (rows, given) = (examples.features.rows(), examples.target.weights());
        // The fit meets any error too, and names its column.
        let mut cells = WildCell::find(examples.features, given).unwrap_or_default();
        cells.retain(|cell| cell.outliers.len() <= FEW_CELLS.max(rows / ROWS_PER_NAMED_CELL));
        for cell in cells.into_iter().take(MOST_COLUMNS) {
            let left_out = tunes_linear && cell.outliers.len() <= FEW_CELLS;
            if left_out {
                let all = || given.map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
                let weights = found.weights.get_or_insert_with(all);
                cell.outliers.iter().for_each(|&row| weights[row] = 0.0);
            }
            let feature = encoding.feature_name(cell.column);
            found.warnings.push(Warning::WildCell { feature, cell, left_out });
        }
        found
    }

    pub fn left_out_of<'a>(&'a self, examples: &Examples<'a>) -> Result<Examples<'a>> {
        let weights = self.weights.as_deref().or(examples.target.weights());
        let target = match examples.target {
            Target::Classes(labels) => labels.weighted(weights)?.into(),
            Target::Values(values) => Values::new(values.get(), weights)?.into(),
        };
        Ok(Examples { target, ..*examples })
    }
}
