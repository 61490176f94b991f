//! Probabilities and flip rates from out-of-fold scores.
//!
//! Several links compete: the loss's own, a fitted softmax, and a fitted softmax followed by label flips. Each pays for
//! its parameters through its marginal likelihood, so a small or weak data set keeps the simplest.

mod census;
mod derivatives;
mod flip_model;
mod newton;
mod sums;

use alpha_loss::{logit, sigmoid};
use ndarray::ArrayView2;
use serde::Serialize;

pub(crate) use census::Census;
pub(crate) use flip_model::{FlipModel, RowBelief};
pub(crate) use newton::{Fitted, Flips};
pub use sums::ScoreQuery;
pub(crate) use sums::{Row, ScoreSums, Scored};

use crate::metrics::Truth;
use crate::{Error, Link, Result};
use newton::Fitter;
use sums::{Histogram, Location};

/// The half-width of a 95% interval, in standard errors.
pub(crate) const Z_95: f64 = 1.96;

/// An estimate with a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The estimate.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

/// What probabilities are to describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The true labels, on the user's word that some of the given ones are flipped. Otherwise the labels as given.
    pub denoise: bool,
    /// A population in which all classes are equally common.
    pub balanced: bool,
}

/// What out-of-fold scores say about the labels: the source of a [`Link`], flip rates and an [`Audit`](crate::Audit).
///
/// ```
/// use linmodel::{Calibration, Reading, metrics::Truth};
/// use ndarray::Array2;
///
/// // The sign of the score gives the class, but every fifth positive is labelled negative.
/// let scores = Array2::from_shape_fn((2000, 1), |(row, _)| row as f64 - 999.5);
/// let labels: Vec<u32> = (0..2000).map(|row| u32::from(row >= 1000 && row % 5 != 0)).collect();
/// let calibration = Calibration::fit(&Truth::new(&labels, 2, None)?, scores.view(), None)?;
///
/// let last = |reading| calibration.link(reading)?.probabilities(scores.view()).map(|p| p[[1999, 1]]);
/// assert!((last(Reading::default())? - 0.8).abs() < 0.02);
/// assert!(last(Reading { denoise: true, balanced: false })? > 0.999);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Calibration {
    pub(crate) census: Census,
    /// The loss's own link to the labels as given, and its log-loss in nats of evidence.
    pub(crate) own: Option<(Link, f64)>,
    /// From [`Flips::None`] to [`Flips::PerClass`].
    pub(crate) fits: Vec<Fitted>,
}

impl Calibration {
    /// Fits to `scores` (rows × outputs), each from a model that never saw its row.
    ///
    /// `own` is the link that the model would have uncalibrated, if any; it is kept unless the data speaks against it.
    /// Classes of one row are left out, since their scores say nothing; at least two must remain.
    pub fn fit(truth: &Truth, scores: ArrayView2<f64>, own: Option<Link>) -> Result<Self> {
        let census = Census::from_sums(&Census::tally(truth, |_| true));
        Self::from_sums(
            &Scored::new(*truth, scores.view(), &census.learnable)?,
            &census,
            own,
        )
    }

    pub(crate) fn from_sums(
        sums: &dyn ScoreSums,
        census: &Census,
        own: Option<Link>,
    ) -> Result<Self> {
        if census.learnable_classes() < 2 {
            return Err(Error::TooFewToCrossValidate);
        }
        let location = Location::measure(sums, census.weight())?;
        let histogram = (census.classes() == 2)
            .then(|| Histogram::collect(sums, &location))
            .transpose()?;
        let merged = histogram.as_ref().map(Histogram::as_rows).transpose()?;
        let sums = merged.as_ref().map_or(sums, |merged| merged);

        let own_cost = |link: Link| {
            sums.sum(&ScoreQuery::LogLoss(link.clone()))
                .map(|sum| (link, sum[0] * census.evidence_per_weight()))
        };
        let fitter = Fitter {
            sums,
            census,
            location: &location,
        };
        let plain = fitter.fit(Flips::None, &fitter.first_guess())?;
        let one_sided = if census.classes() == 2 {
            &[Flips::Only(0), Flips::Only(1)][..]
        } else {
            &[]
        };
        let mut fits = vec![plain];
        for &flips in [Flips::Shared].iter().chain(one_sided) {
            fits.push(fitter.fit(flips, &fits[0].model)?);
        }
        fits.push(fitter.fit(Flips::PerClass, &cheapest(&fits[1..]).model)?);
        Ok(Self {
            census: census.clone(),
            own: own.map(own_cost).transpose()?,
            fits,
        })
    }

    /// The link for `reading`.
    pub fn link(&self, reading: Reading) -> Result<Link> {
        let best = cheapest(&self.fits);
        let observed = self.census.smoothed_counts();
        let counts = if reading.denoise && best.flips != Flips::None {
            &best.true_counts
        } else {
            &observed
        };
        // A class without rows has no share to make equal.
        let shares: Vec<f64> = counts
            .iter()
            .zip(&self.census.rows)
            .map(|(&count, &rows)| {
                if rows > 0.0 {
                    count.max(0.5)
                } else {
                    f64::INFINITY
                }
            })
            .collect();
        let rarest = shares.iter().copied().fold(f64::INFINITY, f64::min);
        let factors: Vec<f64> = shares
            .iter()
            .map(|&share| {
                if reading.balanced && share.is_finite() {
                    rarest / share
                } else {
                    1.0
                }
            })
            .collect();
        let own = self.own.as_ref().filter(|(_, cost)| *cost <= best.cost);
        match own.and_then(|(link, _)| {
            if reading.balanced {
                link.with_odds(&factors)
            } else {
                Some(link.clone())
            }
        }) {
            Some(link) => Ok(link),
            None if reading.denoise => best.model.true_link(&factors),
            None => best.model.label_link(&factors),
        }
    }

    /// For each true class, the share of its rows that have another label.
    ///
    /// These are upper bounds: classes that overlap, or that the model separates badly, look like flipped ones.
    pub fn flip_rates(&self) -> Vec<Estimate> {
        let Fitted {
            model, rate_errors, ..
        } = &self.fits[self.fits.len() - 1];
        let estimate = |(&value, error): (&f64, &f64)| Estimate {
            value,
            low: sigmoid(logit(value) - Z_95 * error),
            high: sigmoid(logit(value) + Z_95 * error),
        };
        model.rates.iter().zip(rate_errors).map(estimate).collect()
    }

    /// The natural logarithm of the Bayes factor for flips against none. Above 5 it is strong.
    pub fn evidence_for_flips(&self) -> f64 {
        self.cost_without_flips() - cheapest(&self.fits[1..]).cost
    }

    pub(crate) fn cost_without_flips(&self) -> f64 {
        self.own
            .as_ref()
            .map_or(f64::INFINITY, |(_, cost)| *cost)
            .min(self.fits[0].cost)
    }

    /// The log-loss of the best link plus the price of its parameters, in nats of evidence.
    pub(crate) fn cost(&self) -> f64 {
        self.cost_without_flips().min(cheapest(&self.fits).cost)
    }
}

pub(crate) fn cheapest(fits: &[Fitted]) -> &Fitted {
    fits.iter().fold(
        &fits[0],
        |best, fit| if fit.cost < best.cost { fit } else { best },
    )
}
