//! Boosted trees, alone or against a linear model.

use std::ops::Range;

use datasets::Encoding;
use datasets::encoding::{Column, Rule};
use linmodel::boost::{ColumnGroup, TreeClassifier, TreeRegressor, TreeSettings};

use super::{Job, Outcome};
use crate::model::columns_of;
use crate::{Options, Result};

impl<'data> Job<'data> {
    pub(super) fn tree_classifier(&self) -> Result<TreeClassifier<'data>> {
        let Options { balanced, denoise, cross_validate, .. } = *self.options;
        Ok(TreeClassifier {
            loss: self.margin_loss()?,
            settings: self.tree_settings(),
            weights: None,
            balanced,
            denoise,
            validate: cross_validate,
            folds: self.folds(),
            progress: self.progress.clone(),
        })
    }

    pub(super) fn tree_regressor(&self) -> TreeRegressor<'data> {
        TreeRegressor {
            settings: self.tree_settings(),
            weights: None,
            validate: self.options.cross_validate,
            folds: self.folds(),
            progress: self.progress.clone(),
        }
    }

    fn tree_settings(&self) -> TreeSettings {
        let Options { rounds, leaves, learning_rate, column_share, leaf_penalty, seed, .. } =
            *self.options;
        let (defaults, groups) = (TreeSettings::default(), groups(self.encoding));
        let leaves = leaves.unwrap_or(defaults.leaves);
        TreeSettings {
            rounds,
            leaves,
            learning_rate,
            column_share,
            leaf_penalty,
            groups,
            seed,
            ..defaults
        }
    }
}

/// The features that the encoding made of one category, or of one number with missing values.
fn groups(encoding: &Encoding) -> Vec<ColumnGroup> {
    let group = |(column, features): (&Column, Range<usize>)| match column.rule {
        Rule::Category(_) => Some(ColumnGroup::Category(features)),
        _ => column.rule.missing()?.indicator.then(|| ColumnGroup::WithMissing {
            column: features.start,
            indicator: features.end - 1,
        }),
    };
    columns_of(encoding).filter_map(group).collect()
}

impl Outcome {
    /// The better of the two, with how they compared and what the other made of each row.
    pub(super) fn of_contest<L, T>(
        chosen: linmodel::boost::Chosen<L, T>,
        linear: impl FnOnce(L) -> Result<Self>,
        trees: impl FnOnce(T) -> Result<Self>,
    ) -> Result<Self> {
        let trees_win = chosen.trees_win();
        let mut winner = linear(chosen.linear)?;
        if let Some(mut loser) = chosen.trees.map(trees).transpose()? {
            if trees_win {
                std::mem::swap(&mut winner, &mut loser);
            }
            winner.runner_up = loser.out_of_fold;
        }
        winner.summary.choice = chosen.contest;
        Ok(winner)
    }
}
