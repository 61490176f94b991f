//! Probabilities and flip rates from out-of-fold scores.
//!
//! Several links compete: the loss's own, a fitted softmax, and a fitted softmax followed by label flips. Each pays for
//! its parameters through its marginal likelihood, so a small or weak data set keeps the simplest.

use ndarray::ArrayView2;

use super::block::Scored;
use super::causes::{self, Account, Causes};
use super::fitted::Fitted;
use super::link::Link;
use super::location::{Histogram, Location, ScoreMoments};
use super::model::{Flips, MOST_PAIRED, NoiseModel};
use super::newton::Fitter;
use super::sums::ScoreSource;
use crate::data::{ClassCounts, Labels, check_numbers};
use crate::error::Result;
use crate::linalg::argmax;
use crate::metrics::Estimate;

/// What probabilities are to describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProbabilityOptions {
    /// The true labels, on the user's word that some of the given ones are flipped. Otherwise the labels as given.
    pub denoise: bool,
    /// A population in which all classes are equally common.
    pub balanced: bool,
}

/// What out-of-fold scores say about the labels: the source of a [`Link`], flip rates and an [`Audit`](crate::Audit).
///
/// ```
/// use linmodel::{Calibration, ProbabilityOptions, Labels};
/// use ndarray::Array2;
///
/// // The sign of the score gives the class, but every fifth positive is labelled negative.
/// let scores = Array2::from_shape_fn((2000, 1), |(row, _)| row as f64 - 999.5);
/// let labels: Vec<u32> = (0..2000).map(|row| u32::from(row >= 1000 && row % 5 != 0)).collect();
/// let calibration = Calibration::fit(&Labels::new(&labels, 2, None)?, scores.view(), None)?;
///
/// let last = |reading| calibration.link(reading)?.probabilities(scores.view()).map(|p| p[[1999, 1]]);
/// assert!((last(ProbabilityOptions::default())? - 0.8).abs() < 0.02);
/// assert!(last(ProbabilityOptions { denoise: true, balanced: false })? > 0.999);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Calibration {
    pub(crate) class_counts: ClassCounts,
    /// The loss's own link to the labels as given, and its log-loss in nats of evidence.
    pub(crate) own: Option<(Link, f64)>,
    /// From [`Flips::None`] to the one with the most rates.
    pub(super) fits: Vec<Fitted>,
    /// One for each fit.
    pub(super) accounts: Vec<Account>,
    /// The spread of the scores.
    spread: f64,
}

impl Calibration {
    /// Fits to `scores` (rows × outputs), each from a model that never saw its row.
    ///
    /// `own` is the link that the model would have uncalibrated, if any; it is kept unless the data speaks against it.
    /// Classes of one row are left out, since their scores say nothing; at least two must remain.
    pub fn fit(labels: &Labels, scores: ArrayView2<f64>, own: Option<Link>) -> Result<Self> {
        Self::fit_near(labels, scores, own, None)
    }

    /// As [`Self::fit`], starting from an `earlier` calibration of similar scores of the same rows.
    pub(crate) fn fit_near(
        labels: &Labels,
        scores: ArrayView2<f64>,
        own: Option<Link>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        check_numbers("scores", scores)?;
        let class_counts = ClassCounts::of(labels);
        Self::from_sums(
            &Scored::new(*labels, scores.view(), &class_counts.learnable)?,
            &class_counts,
            own,
            earlier,
        )
    }

    /// `earlier` is the calibration of similar scores of the same rows, from which the fits start.
    pub(crate) fn from_sums(
        sums: &dyn ScoreSource,
        class_counts: &ClassCounts,
        own: Option<Link>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        class_counts.check()?;
        let location = Location::new(&sums.total(ScoreMoments)?, class_counts.weight());
        let histogram = (class_counts.classes() == 2)
            .then(|| sums.total(location.clone()).map(Histogram::new))
            .transpose()?;
        let merged = histogram.as_ref().map(Histogram::as_rows).transpose()?;
        let sums = merged.as_ref().map_or(sums, |merged| merged);

        let own_cost = |link: Link| {
            sums.total(link.clone()).map(|sum| (link, sum * class_counts.evidence_per_weight()))
        };
        let fitter = Fitter { sums, class_counts, location: &location };
        let fit = |flips: Flips, cold_start: &NoiseModel| {
            let warm_start = earlier.and_then(|earlier| earlier.carried_over(flips, &location));
            fitter.fit(flips, warm_start.as_ref().unwrap_or(cold_start))
        };
        let plain = fit(Flips::None, &fitter.first_guess())?;
        let mut fits = vec![fit(Flips::Shared, &plain.model)?];
        if class_counts.classes() == 2 {
            fits.push(fit(Flips::Only(0), &plain.model)?);
            fits.push(fit(Flips::Only(1), &plain.model)?);
        }
        if class_counts.classes() <= MOST_PAIRED {
            let per_class = fit(Flips::PerClass, &cheapest(&fits, |fit| fit.cost).model)?;
            let (rates, worst) = (&per_class.model.rates, argmax(&per_class.model.rates));
            let stands_out =
                |(class, rate): (usize, &f64)| class == worst || 2.0 * rate < rates[worst];
            if class_counts.classes() > 2 && rates.iter().enumerate().all(stands_out) {
                fits.push(fit(Flips::Only(worst), &per_class.model)?);
            }
            fits.push(per_class);
        }
        fits.insert(0, plain);
        Ok(Self {
            class_counts: class_counts.clone(),
            spread: location.spread,
            own: own.map(own_cost).transpose()?,
            accounts: causes::weigh(&fits, class_counts, &Causes::of_audit(class_counts)),
            fits,
        })
    }

    /// The model of this form, for scores at another `location`. Two classes are so cheap to fit that they start afresh.
    fn carried_over(&self, flips: Flips, location: &Location) -> Option<NoiseModel> {
        let mut models = self.fits.iter().map(|fit| &fit.model);
        let model = models.find(|model| model.flips == flips && model.classes() > 2)?;
        Some(NoiseModel {
            scale: model.scale * self.spread / location.spread,
            centres: location.centres.clone(),
            ..model.clone()
        })
    }

    /// The link for `reading`.
    pub fn link(&self, reading: ProbabilityOptions) -> Result<Link> {
        self.link_under(&Causes::of_line(&self.class_counts), reading)
    }

    pub(crate) fn link_of_booster(&self, reading: ProbabilityOptions) -> Result<Link> {
        self.link_under(&Causes::of_booster(&self.class_counts), reading)
    }

    fn link_under(&self, causes: &Causes, reading: ProbabilityOptions) -> Result<Link> {
        if reading.denoise
            && let accounts = causes::weigh(&self.fits, &self.class_counts, causes)
            && let Some(best) = causes::likeliest_flips(&accounts)
        {
            let (fit, trust) = (&self.fits[best], &accounts[best].trust);
            // On the user's word, a rate that is measured is all flips.
            let on_word = |(class, &trust)| if fit.measures(class) { 1.0 } else { trust };
            let trust: Vec<f64> = trust.iter().enumerate().map(on_word).collect();
            let counts = fit.model.class_counts(&fit.class_sizes, &trust);
            return fit.model.link(&trust, &self.odds(&counts, reading));
        }
        let (fit, odds) =
            (self.best_for_labels(), self.odds(&self.class_counts.smoothed_counts(), reading));
        let own = self.own.as_ref().filter(|(_, cost)| *cost <= fit.cost);
        match own.and_then(|(link, _)| {
            if reading.balanced { link.with_odds(&odds) } else { Some(link.clone()) }
        }) {
            Some(link) => Ok(link),
            None => fit.model.link(&vec![0.0; odds.len()], &odds),
        }
    }

    /// The factors, at most 1, on the odds of classes with these `counts`.
    fn odds(&self, counts: &[f64], reading: ProbabilityOptions) -> Vec<f64> {
        let present = |class: &usize| reading.balanced && self.class_counts.rows[*class] > 0.0;
        let count = |class: usize| counts[class].max(0.5);
        let rarest = (0..counts.len()).filter(present).map(count).fold(f64::INFINITY, f64::min);
        (0..counts.len())
            .map(|class| if present(&class) { rarest / count(class) } else { 1.0 })
            .collect()
    }

    /// For each true class, the share of its rows that have another label.
    ///
    /// They measure random flips only. Mistakes that follow a pattern are learnt by the model and do not show, and
    /// classes that overlap look like flipped ones.
    pub fn flip_rates(&self) -> Vec<Estimate> {
        self.fullest().rates()
    }

    /// The fit with the most rates.
    pub(super) fn fullest(&self) -> &Fitted {
        &self.fits[self.fits.len() - 1]
    }

    /// The natural logarithm of the Bayes factor for flips against none. Above 5 it is strong.
    pub fn evidence_for_flips(&self) -> f64 {
        self.own_cost().min(self.fits[0].cost) - cheapest(&self.fits[1..], |fit| fit.cost).cost
    }

    /// The log-loss of the best link plus the price of its parameters, in nats of evidence.
    pub(crate) fn cost(&self) -> f64 {
        self.own_cost().min(self.best_for_labels().cost)
    }

    /// How many numbers were fitted for the link to the labels as given.
    pub(crate) fn link_parameters(&self) -> usize {
        let fit = self.best_for_labels();
        if self.own_cost() <= fit.cost {
            0
        } else {
            fit.model.flips.parameters(self.class_counts.classes())
        }
    }

    pub(crate) fn own_cost(&self) -> f64 {
        self.own.as_ref().map_or(f64::INFINITY, |(_, cost)| *cost)
    }

    /// The best fitted model of the labels as given. Of two classes, neither may be silenced by a rate above ½
    /// that could be mere overlap.
    pub(crate) fn best_for_labels(&self) -> &Fitted {
        let silences = |fit: &Fitted| {
            self.class_counts.classes() == 2
                && (0..2)
                    .any(|class| fit.model.rates[class] >= 0.5 && !self.fullest().measures(class))
        };
        cheapest(&self.fits, |fit| if silences(fit) { f64::INFINITY } else { fit.cost })
    }

    pub(crate) fn suspects_flips(&self) -> bool {
        causes::likeliest_flips(&self.accounts).is_some()
    }
}

fn cheapest(fits: &[Fitted], cost: impl Fn(&Fitted) -> f64) -> &Fitted {
    fits.iter().fold(&fits[0], |best, fit| if cost(fit) < cost(best) { fit } else { best })
}
