//! Labels of any ordered type, numbered for the solvers.

use serde::{Deserialize, Serialize};

use super::labels::Labels;
use crate::error::Result;

/// The distinct labels in ascending order. Of two, the second is the positive class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes<L>(Vec<L>);

impl<L: Ord + Clone> Classes<L> {
    /// Finds the classes, and numbers each label by its place among them.
    pub fn encode(labels: &[L]) -> (Self, Vec<u32>) {
        let mut distinct = std::collections::BTreeSet::new();
        distinct.extend(labels);
        let classes: Vec<L> = distinct.into_iter().cloned().collect();
        let id = |label| classes.partition_point(|class| class < label) as u32;
        let ids = labels.iter().map(id).collect();
        (Self(classes), ids)
    }

    /// Lends `fit` the numbered form of `labels`.
    pub(crate) fn lend<R>(
        labels: &[L],
        weights: Option<&[f64]>,
        fit: impl FnOnce(Labels) -> Result<R>,
    ) -> Result<(Self, R)> {
        let (classes, ids) = Self::encode(labels);
        let found = fit(Labels::new(&ids, classes.0.len(), weights)?)?;
        Ok((classes, found))
    }
}

impl<L> Classes<L> {
    pub(crate) fn into_labels(self) -> Vec<L> {
        self.0
    }

    /// The labels, indexed by class number.
    pub fn labels(&self) -> &[L] {
        &self.0
    }
}
