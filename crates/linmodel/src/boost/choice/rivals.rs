//! Fitting both kinds of model, for classes or for numbers, and keeping the better.

use super::contest::Contest;
use super::screen::{self, Sample};
use crate::boost::classification::BoostFit;
use crate::boost::histogram::ColumnGroup;
use crate::boost::trees::{TreeClassifier, TreeRegressionFit, TreeRegressor, Trees};
use crate::boost::weights::observations;
use crate::data::{Folds, Labels, OutOfFold, Target, Values};
use crate::error::{Error, Result};
use crate::least_squares::{RegressionFit, Regressor};
use crate::linalg::{Features, Selection, parallel};
use crate::linear::{AutoFit, AutoTrainer};
use crate::noise::Link;
use crate::selection::Validation;

/// A linear fit, the trees that challenged it, and how that went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chosen<Linear, Boosted> {
    /// The linear fit.
    pub linear: Linear,
    /// `None` if trees were dropped after a trial on a sample, or the rows are too few for folds.
    pub trees: Option<Boosted>,
    /// `None` if the rows are too few for folds.
    pub contest: Option<Contest>,
}

impl<Linear, Boosted> Chosen<Linear, Boosted> {
    /// Whether the trees are the model to use.
    pub fn trees_win(&self) -> bool {
        self.trees.is_some() && self.contest.is_some_and(|contest| contest.trees_win())
    }
}

/// Fits a linear classifier and trees on the linear trainer's folds, and compares them out of fold.
///
/// ```
/// use linmodel::boost::{TreeClassifier, choose_classifier};
/// use linmodel::{AutoTrainer, Labels};
///
/// // The middle of the range is the positive class, which no line can tell.
/// let x = ndarray::Array2::from_shape_fn((300, 1), |(row, _)| row as f64);
/// let ids: Vec<u32> = (0..300).map(|row| u32::from((100..200).contains(&row))).collect();
/// let (linear, trees) = (AutoTrainer::default(), TreeClassifier::default());
/// assert!(choose_classifier(&linear, &trees, (&x).into(), Labels::new(&ids, 2, None)?)?.trees_win());
/// # Ok::<(), linmodel::Error>(())
/// ```
pub fn choose_classifier(
    linear: &AutoTrainer,
    trees: &TreeClassifier,
    x: Features,
    labels: Labels,
) -> Result<Chosen<AutoFit, BoostFit<u32, Trees>>> {
    let data = Data { x, labels, values: &[], folds: linear.folds };
    match choose(&(linear, trees), &data, &trees.settings.groups) {
        Err(Error::TooFewToCrossValidate) => {
            Ok(Chosen { linear: linear.fit_labels(x, labels)?, trees: None, contest: None })
        }
        outcome => outcome,
    }
}

/// As [`choose_classifier`], for numbers.
pub fn choose_regressor(
    linear: &Regressor,
    trees: &TreeRegressor,
    x: Features,
    values: Values,
) -> Result<Chosen<RegressionFit, TreeRegressionFit>> {
    let one_class = vec![0; values.get().len()];
    let labels = Labels::new(&one_class, 1, Target::Values(values).weights())?;
    let data = Data { x, labels, values: values.get(), folds: linear.folds };
    choose(&(linear, trees), &data, &trees.settings.groups)
}

/// Rows to fit. Numbers have `values`, and labels of one class that hold their weights.
#[derive(Clone, Copy)]
struct Data<'a> {
    x: Features<'a>,
    labels: Labels<'a>,
    values: &'a [f64],
    folds: Folds<'a>,
}

/// Out-of-fold scores and, for classes, their link to the labels as given.
type Scores<'a> = (&'a OutOfFold, Option<&'a Link>);

/// The two trainers of one task. Both always cross-validate.
trait Rivals: Sync {
    type Linear: Send;
    type Boosted: Send;

    fn is_balanced(&self) -> bool;
    fn linear(&self, data: &Data) -> Result<Self::Linear>;
    fn trees(&self, data: &Data) -> Result<Self::Boosted>;
    fn first_fold_of_trees(&self, data: &Data) -> Result<(OutOfFold, Option<Link>)>;
    fn linear_scores(fit: &Self::Linear) -> Option<Scores<'_>>;
    fn tree_scores(fit: &Self::Boosted) -> Option<Scores<'_>>;
}

fn choose<R: Rivals>(
    rivals: &R,
    data: &Data,
    groups: &[ColumnGroup],
) -> Result<Chosen<R::Linear, R::Boosted>> {
    let (linear, trees) = match screen::sample(&data.x, &data.labels, groups) {
        None => parallel::join(|| rivals.linear(data), || rivals.trees(data)),
        Some(sample) => {
            let linear = rivals.linear(data)?;
            let contest = match trial(rivals, data, &linear, &sample) {
                // A sample can miss classes that the whole has.
                Err(Error::TooFewToCrossValidate | Error::OneClass) => None,
                contest => Some(contest?),
            };
            // Trees gain more than a line from further rows, so on a part of them a tie decides nothing.
            let has_all = sample.rows.len() == data.labels.weighted_rows().count();
            let is_lost =
                |found: &Contest| found.trees_lose() || has_all && found.gain.value <= 0.0;
            let contest = contest.filter(is_lost);
            if contest.is_some() {
                return Ok(Chosen { linear, trees: None, contest });
            }
            (Ok(linear), rivals.trees(data))
        }
    };
    let (linear, trees) = (linear?, trees?);
    let contest = compare(rivals, data, R::linear_scores(&linear), R::tree_scores(&trees))?;
    Ok(Chosen { linear, trees: Some(trees), contest: Some(contest) })
}

/// One fold of trees on a sample, against a linear model of the same rows.
fn trial<R: Rivals>(
    rivals: &R,
    all: &Data,
    linear: &R::Linear,
    sample: &Sample,
) -> Result<Contest> {
    let Sample { rows, ids, classes } = sample;
    let against = |data: &Data, linear: &R::Linear| {
        let (scores, link) = rivals.first_fold_of_trees(data)?;
        compare(rivals, data, R::linear_scores(linear), Some((&scores, link.as_ref())))
    };
    if rows.len() == all.labels.weighted_rows().count() {
        return against(all, linear);
    }
    fn select<T: Copy>(all: &[T], rows: &[usize]) -> Vec<T> {
        rows.iter().filter_map(|&row| all.get(row).copied()).collect()
    }
    let x = Selection::new(&all.x, rows);
    let weights = all.labels.weights().map(|weights| select(weights, rows));
    let given = all.folds.given.map(|given| select(given, rows));
    let groups = all.folds.groups.map(|groups| select(groups, rows));
    let sample = Data {
        x: x.features()?,
        labels: Labels::new(ids, *classes, weights.as_deref())?,
        values: &select(all.values, rows),
        folds: Folds { given: given.as_deref(), groups: groups.as_deref(), ..all.folds },
    };
    against(&sample, &rivals.linear(&sample)?)
}

/// On the rows that the trees held out.
fn compare(
    rivals: &impl Rivals,
    data: &Data,
    linear: Option<Scores>,
    trees: Option<Scores>,
) -> Result<Contest> {
    let (linear, trees) = linear.zip(trees).ok_or(Error::TooFewToCrossValidate)?;
    let losses = |(found, link): Scores| -> Result<Vec<f64>> {
        let Some(link) = link else {
            return Ok(found
                .scores
                .iter()
                .zip(data.values)
                .map(|(a, b)| (a - b).powi(2))
                .collect());
        };
        let logs = link.log_probabilities(found.scores.view())?;
        Ok(data
            .labels
            .ids()
            .iter()
            .enumerate()
            .map(|(row, &id)| -logs[[row, id as usize]])
            .collect())
    };
    let weights = observations(&data.x, &trees.0.held_out(&data.labels)?, rivals.is_balanced())?;
    Ok(Contest::new(&data.labels.weighted(Some(&weights))?, &losses(linear)?, &losses(trees)?))
}

impl Rivals for (&AutoTrainer<'_>, &TreeClassifier<'_>) {
    type Linear = AutoFit;
    type Boosted = BoostFit<u32, Trees>;

    fn is_balanced(&self) -> bool {
        self.0.setup.balanced
    }

    fn linear(&self, data: &Data) -> Result<AutoFit> {
        self.0.clone().validate(true).folds(data.folds).fit_labels(data.x, data.labels)
    }

    fn trees(&self, data: &Data) -> Result<Self::Boosted> {
        self.1.clone().validate(true).folds(data.folds).fit_labels(data.x, data.labels)
    }

    fn first_fold_of_trees(&self, data: &Data) -> Result<(OutOfFold, Option<Link>)> {
        let (scores, link) = self.1.clone().folds(data.folds).first_fold(data.x, data.labels)?;
        Ok((scores, Some(link)))
    }

    fn linear_scores(fit: &AutoFit) -> Option<Scores<'_>> {
        fit.validation.as_ref().map(scores_of)
    }

    fn tree_scores(fit: &Self::Boosted) -> Option<Scores<'_>> {
        fit.validation.as_ref().map(scores_of)
    }
}

fn scores_of(validation: &Validation) -> Scores<'_> {
    (&validation.out_of_fold, Some(&validation.link))
}

impl Rivals for (&Regressor<'_>, &TreeRegressor<'_>) {
    type Linear = RegressionFit;
    type Boosted = TreeRegressionFit;

    fn is_balanced(&self) -> bool {
        false
    }

    fn linear(&self, data: &Data) -> Result<RegressionFit> {
        self.0.clone().validate(true).folds(data.folds).fit_values(data.x, data.numbers()?)
    }

    fn trees(&self, data: &Data) -> Result<TreeRegressionFit> {
        self.1.clone().validate(true).folds(data.folds).fit_values(data.x, data.numbers()?)
    }

    fn first_fold_of_trees(&self, data: &Data) -> Result<(OutOfFold, Option<Link>)> {
        Ok((self.1.clone().folds(data.folds).first_fold(data.x, data.numbers()?)?, None))
    }

    fn linear_scores(fit: &RegressionFit) -> Option<Scores<'_>> {
        Some((fit.out_of_fold.as_ref()?, None))
    }

    fn tree_scores(fit: &TreeRegressionFit) -> Option<Scores<'_>> {
        Some((fit.out_of_fold.as_ref()?, None))
    }
}

impl<'a> Data<'a> {
    fn numbers(&self) -> Result<Values<'a>> {
        Values::new(self.values, self.labels.weights())
    }
}
