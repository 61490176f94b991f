//! What an audit judges the labels by.

mod second_view;

use datasets::{Dataset, Encoding, Input};
use linmodel::{
    Features, Folds, Labels, Progress, Review, Reviewed, Target, scores_of_probabilities,
};
use ndarray::{Array2, ArrayView2};

use super::{Fit, WildRows, fit_as_given};
use crate::leakage::{self, Leak};
use crate::{Error, Examples, Options, Result, Warning, features, probabilities};

/// The nats by which other columns must side with the labels on the rows that a leak misses.
const CLEAR_SUPPORT: f64 = 1.0;

/// What models that never saw a row make of it. Gather it once, and audit after each round of checks.
///
/// ```
/// use alphaloss::datasets::Encoding;
/// use alphaloss::linmodel::Labels;
/// use alphaloss::{Evidence, Examples, Options};
///
/// let x = ndarray::Array2::from_shape_fn((200, 1), |(row, _)| row as f64);
/// let ids: Vec<u32> = (0..200).map(|row| u32::from((row >= 100) != (row % 20 == 5))).collect();
/// let encoding = Encoding::plain(1).with_classes(vec!["low".into(), "high".into()])?;
/// let examples = Examples::new(&x, Labels::new(&ids, 2, None)?);
/// let evidence = Evidence::from_models(&encoding, &examples, &Options::default(), None)?;
///
/// let mut checked = vec![None; 200];
/// assert!(evidence.audit(&checked)?.audit.rows.flagged[5]);
/// checked[5] = Some(1);
/// assert!(!evidence.audit(&checked)?.audit.rows.flagged[5]);
/// # Ok::<(), alphaloss::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evidence<'a> {
    labels: Labels<'a>,
    /// The out-of-fold scores of each model.
    views: Vec<Array2<f64>>,
    /// The rows' weights, with 0 for any that was never held out.
    weights: Option<Vec<f64>>,
    /// With any column that gives the label away, since checked rows may show that its rule errs.
    features: Option<Features<'a>>,
    fit: Option<Fit>,
    seed: u64,
}

impl<'a> Evidence<'a> {
    /// Cross-validates classifiers on the labels as given, less any column that gives them away.
    pub fn from_models(
        encoding: &Encoding,
        examples: &Examples<'a>,
        options: &Options,
        progress: Option<Progress>,
    ) -> Result<Self> {
        let labels = classes_of(examples)?;
        let options = Options { cross_validate: true, ..options.clone() };
        super::check(encoding, examples, &options)?;
        let wild = WildRows::find(encoding, examples, &options);
        let tame = wild.left_out_of(examples)?;
        let mut leaks = leakage::find(encoding, examples.features, &labels);
        let mut fit = loop {
            let without_leaks =
                (!leaks.is_empty()).then(|| leakage::without(examples.features, &leaks));
            let features = without_leaks.as_ref().map_or(Ok(examples.features), features)?;
            let judged = Examples { features, ..tame };
            let fit = fit_as_given(encoding.clone(), &judged, &options, progress.clone())?;
            let suspects = leaks.len();
            leaks.retain(|leak| is_confirmed(leak, &labels, &fit));
            if leaks.len() == suspects {
                break fit;
            }
        };
        fit.warnings.extend(leaks.iter().map(|leak| leak.warning(true)));
        fit.warnings.extend(wild.warnings.iter().cloned());
        if examples.times.is_some()
            || examples.folds.is_some_and(|folds| folds.contains(&Folds::EARLIEST))
        {
            fit.warnings.push(Warning::EarliestRowsNotJudged);
        }
        let views = [&fit.out_of_fold, &fit.runner_up].into_iter().flatten();
        let weights =
            views.clone().filter_map(|view| view.weights.clone()).reduce(|first, second| {
                first.into_iter().zip(second).map(|(first, second)| first.min(second)).collect()
            });
        let mut views: Vec<_> = views.map(|view| view.scores.clone()).collect();
        if views.is_empty() {
            return Err(Error::TooFewRowsToAudit);
        }
        if leaks.is_empty() {
            views.extend(second_view::of_text(&fit, examples, &options, progress)?);
        }
        let (features, seed) = (Some(examples.features), options.seed);
        Ok(Self { labels, views, weights, features, fit: Some(fit), seed })
    }

    /// Takes any model's out-of-fold `probabilities`, as rows × classes.
    ///
    /// With the rows' `features`, checked rows also teach the audit about the rows that resemble them.
    /// `seed` fixes which rows are drawn at random.
    pub fn from_probabilities(
        labels: Labels<'a>,
        probabilities: ArrayView2<f64>,
        features: Option<Features<'a>>,
        seed: u64,
    ) -> Result<Self> {
        let views = vec![scores_of_probabilities(&labels, probabilities)?];
        let features = features.filter(|features| features.columns() > 0);
        Ok(Self { labels, views, weights: None, features, fit: None, seed })
    }

    /// As [`from_probabilities`](Self::from_probabilities), from the columns `p_<class>` of a file.
    ///
    /// Its lines follow the rows of `data`, or those with a label, unless a column `row` numbers them from 1.
    pub fn from_probability_file(input: Input<'_>, data: &'a Dataset, seed: u64) -> Result<Self> {
        use linmodel::Error::{BadProbability, ProbabilitySum};

        let (examples, (table, places)) = (Examples::of(data)?, probabilities::read(input, data)?);
        let (labels, features) = (classes_of(&examples)?, Some(examples.features));
        Self::from_probabilities(labels, table.view(), features, seed).map_err(|error| {
            let line = |row: usize| format!("{}, {}", input.name(), places[row]);
            let (place, cause) = match error {
                Error::Fit(BadProbability { row, .. }) => (line(row), Error::NotAProbability),
                Error::Fit(ProbabilitySum { row, sum }) => (line(row), Error::ProbabilitySum(sum)),
                error => (input.name(), error),
            };
            Error::InFile { place, cause: cause.into() }
        })
    }

    /// The labels that are judged.
    pub fn labels(&self) -> &Labels<'a> {
        &self.labels
    }

    /// The model that judges them, and what training it found, unless the probabilities were given.
    pub fn fit(&self) -> Option<&Fit> {
        self.fit.as_ref()
    }

    /// The audit, once the true classes of the `checked` rows are known. There is one entry for each row.
    pub fn audit(&self, checked: &[Option<u32>]) -> Result<Reviewed> {
        Ok(self.review()?.audit(checked)?)
    }

    /// Does once the work that all [audits](Self::audit) of this evidence share.
    pub fn review(&self) -> Result<Review<'_>> {
        let views: Vec<_> = self.views.iter().map(|scores| scores.view()).collect();
        let weights = self.weights.as_deref().or(self.labels.weights());
        let labels = Labels::new(self.labels.ids(), self.labels.classes(), weights)?;
        Ok(Review::new(&labels, &views, self.features, self.seed)?)
    }
}

fn classes_of<'a>(examples: &Examples<'a>) -> Result<Labels<'a>> {
    match examples.target {
        Target::Classes(labels) => Ok(labels),
        Target::Values(_) => Err(Error::Mismatch("its labels are not classes")),
    }
}

/// A column that misses a few labels is a flawed copy of them if the other columns bear those labels
/// out. Otherwise it is an honest predictor, and those are the wrong labels.
fn is_confirmed(leak: &Leak, labels: &Labels<'_>, without_it: &Fit) -> bool {
    let support = || {
        let scores =
            without_it.out_of_fold.as_ref()?.scores.select(ndarray::Axis(0), &leak.exceptions);
        let logs = without_it.model.link().ok()?.log_probabilities(scores.view()).ok()?;
        let sizes = labels.class_weights();
        let total: f64 = sizes.iter().sum();
        let gains = leak.exceptions.iter().zip(logs.rows()).map(|(&row, logs)| {
            let label = labels.ids()[row] as usize;
            logs[label] - (sizes[label] / total).ln()
        });
        Some(gains.sum::<f64>())
    };
    leak.exceptions.is_empty() || support().is_some_and(|nats| nats > CLEAR_SUPPORT)
}
