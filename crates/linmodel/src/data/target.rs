//! What a linear model is fitted to: labels, or numbers.

use super::checks::{check_weights, expect_finite};
use super::labels::{Labels, outputs_for};
use crate::error::Result;

/// What a model learns to predict, with the weight of each row.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Classes.
    Classes(Labels<'a>),
    /// Numbers, fitted by squared error whatever the loss.
    Values(Values<'a>),
}

/// A finite number and a weight for each row.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a> {
    values: &'a [f64],
    weights: Option<&'a [f64]>,
}

impl<'a> Values<'a> {
    /// Checks that the values are finite, and the weights finite and not negative.
    pub fn new(values: &'a [f64], weights: Option<&'a [f64]>) -> Result<Self> {
        expect_finite("targets", values, values.len())?;
        check_weights(values.len(), weights)?;
        Ok(Self { values, weights })
    }

    /// The number of each row.
    pub fn get(&self) -> &'a [f64] {
        self.values
    }

    pub(crate) fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }
}

impl<'a> From<Labels<'a>> for Target<'a> {
    fn from(labels: Labels<'a>) -> Self {
        Self::Classes(labels)
    }
}

impl<'a> From<Values<'a>> for Target<'a> {
    fn from(values: Values<'a>) -> Self {
        Self::Values(values)
    }
}

impl<'a> Target<'a> {
    /// How many scores a model gives for each row.
    pub fn outputs(&self) -> usize {
        outputs_for(self.classes()).max(1)
    }

    /// The weight of each row, unless all are 1.
    pub fn weights(&self) -> Option<&'a [f64]> {
        match self {
            Self::Classes(labels) => labels.weights(),
            Self::Values(values) => values.weights,
        }
    }

    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Classes(labels) => labels.ids().len(),
            Self::Values(values) => values.values.len(),
        }
    }

    /// The number of classes; numbers count as one class.
    pub(crate) fn classes(&self) -> usize {
        match self {
            Self::Classes(labels) => labels.classes(),
            Self::Values(_) => 1,
        }
    }

    #[inline]
    pub(crate) fn class_of(&self, row: usize) -> usize {
        match self {
            Self::Classes(labels) => labels.ids()[row] as usize,
            Self::Values(_) => 0,
        }
    }
}
