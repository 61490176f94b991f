//! The weights of a logistic regression as odds ratios.

use std::fmt;

use datasets::Encoding;
use datasets::encoding::{Inputs, Rule};
use linmodel::metrics::logistic_standard_errors;
use linmodel::{Estimate, Features, LinkForm};
use serde::Serialize;

use super::layout::columns_of;
use super::{Model, Predictor, Training};
use crate::{Choice, Error, Loss, Result};

/// Nobody reads more ratios, and their intervals take time in the square of the number.
const MOST_RATIOS: usize = 1000;

/// Up to this width, the intervals of a table take less time than reading it did.
const NARROW: usize = 200;

/// The factor by which a feature multiplies the odds of the positive class, all else being equal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OddsRatio {
    /// The feature. The ratio is for one more of its units, or for this level in place of another.
    pub feature: String,
    /// That other level: the first of its category.
    pub against: Option<String>,
    /// The ratio.
    pub odds_ratio: f64,
    /// The lower end of Wald's 95% interval.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

/// Every odds ratio of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OddsRatios {
    /// In the order of the features.
    pub ratios: Vec<OddsRatio>,
    /// What their reader must know.
    pub caveats: Vec<OddsCaveat>,
}

/// A limit on what odds ratios show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum OddsCaveat {
    Penalised,
    NoIntervals,
    Collinear,
}

impl fmt::Display for OddsCaveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Penalised => "the penalty pulls the ratios and their intervals towards 1",
            Self::NoIntervals => {
                "training measured no intervals: they need a converged fit to independent, unbalanced rows in one process and, unless the table is narrow, no penalty"
            }
            Self::Collinear => "a feature has no interval if others can stand in for it",
        })
    }
}

impl Model {
    /// The odds ratios of a plain logistic regression. The error says why another model has none.
    pub fn odds_ratios(&self) -> Result<OddsRatios> {
        let (training, encoding) = (self.training(), self.encoding());
        let weights = self.plain_logistic().map_err(Error::NoOddsRatios)?.weights.row(0);
        let ratios = contrasts(encoding).into_iter().map(|(feature, against)| {
            let change = weights[feature] - against.map_or(0.0, |level| weights[level]);
            let error = training.standard_errors.get(feature).copied().flatten();
            let interval = error.map(|error| Estimate::normal(change, error));
            OddsRatio {
                feature: encoding.feature_name(feature),
                against: against.map(|level| encoding.feature_name(level)),
                odds_ratio: change.exp(),
                low: interval.map(|interval| interval.low.exp()),
                high: interval.map(|interval| interval.high.exp()),
            }
        });
        let ratios: Vec<_> = ratios.collect();
        let measured = !training.standard_errors.is_empty();
        let caveats = [
            (training.is_penalised(), OddsCaveat::Penalised),
            (!measured, OddsCaveat::NoIntervals),
            (measured && ratios.iter().any(|ratio| ratio.low.is_none()), OddsCaveat::Collinear),
        ];
        let caveats = caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat));
        Ok(OddsRatios { ratios, caveats: caveats.collect() })
    }

    /// Records what the intervals of the odds ratios need, if they are likely to be read.
    pub(crate) fn measure_standard_errors(
        &mut self,
        x: Features<'_>,
        weights: Option<&[f64]>,
    ) -> Result<()> {
        let is_table = matches!(self.encoding().inputs(), Inputs::Table { .. });
        let wanted = !self.training().is_penalised() || (is_table && x.columns() <= NARROW);
        let Some(linear) = self.plain_logistic().ok().filter(|_| wanted) else { return Ok(()) };
        let columns: Vec<u32> =
            contrasts(self.encoding()).into_iter().map(|(feature, _)| feature as u32).collect();
        let found = logistic_standard_errors(linear, x, weights, &x.means(weights)?, &columns)?;
        let errors = &mut self.0.training.standard_errors;
        errors.resize(x.columns(), None);
        columns.iter().zip(found).for_each(|(&column, error)| errors[column as usize] = error);
        Ok(())
    }

    /// The weights, or the reason why they are not the logarithms of odds ratios.
    fn plain_logistic(&self) -> Result<&linmodel::LinearModel, &'static str> {
        let (Predictor::Linear(linear), Ok(link), [_, _]) =
            (self.predictor(), self.link(), self.classes())
        else {
            return Err(
                "only a linear model of two classes gives each feature one effect on the odds",
            );
        };
        let Training { loss, alpha, .. } = self.training();
        let is_logistic = *loss == Some(Loss::Logistic) || *alpha == Some(Choice::Fixed(1.0));
        let has_text =
            columns_of(self.encoding()).any(|(column, _)| matches!(column.rule, Rule::Words(_)));
        match link.form() {
            LinkForm::Softmax { mixing: Some(_), .. } => Err(
                "it allows for flipped labels, so a feature changes the odds by a different factor in each row",
            ),
            _ if !is_logistic => Err(
                "the weights were not fitted by log-loss, so exp(weight) is not a change in the odds",
            ),
            form if !matches!(form, LinkForm::Softmax { scale: 1.0, .. }) => Err(
                "calibration reshaped the scores, so exp(weight) misstates the change in the odds",
            ),
            _ if has_text => {
                Err("the words of a text are weighed against each other, so they have no unit")
            }
            _ if linear.weights.ncols() > MOST_RATIOS => Err("it has over a thousand features"),
            _ => Ok(linear),
        }
    }
}

impl Training {
    fn is_penalised(&self) -> bool {
        self.c != Some(Choice::Fixed(f64::INFINITY))
    }
}

/// Each feature that has a ratio, with the level that it is set against if it is one of a category.
fn contrasts(encoding: &Encoding) -> Vec<(usize, Option<usize>)> {
    if let Inputs::Indices(_) = encoding.inputs() {
        return (0..encoding.features()).map(|feature| (feature, None)).collect();
    }
    let mut contrasts = Vec::new();
    for (column, features) in columns_of(encoding) {
        let against = match &column.rule {
            // The level of gaps is a poor thing to compare with.
            Rule::Category(levels) => levels.values().iter().position(|level| !level.is_empty()),
            _ => None,
        };
        let against = against.map(|level| features.start + level);
        contrasts
            .extend(features.filter(|&each| Some(each) != against).map(|each| (each, against)));
    }
    contrasts
}
