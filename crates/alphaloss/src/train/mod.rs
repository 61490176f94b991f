//! Hands the options to the right trainer, and gathers what comes back into one model and summary.

mod classify;
mod effects;
mod evidence;
mod fit;
mod means;
mod rank;
mod regress;
mod remote;
mod terms;
mod threshold;
mod trees;
mod true_labels;
mod warnings;
mod wild_rows;

use std::sync::Arc;

use alpha_loss::{Alpha, Exponential, Hinge, Logistic, Squared, SquaredHinge};
use datasets::encoding::{Column, Inputs, Rule};
use datasets::{Encoding, FeatureKind};
use linmodel::{
    AutoTrainer, Folds, LabelIssues, Link, OutOfFold, Progress, Scaling, Setup, Stop, Target,
};

pub use evidence::Evidence;
pub use fit::{Fit, Summary, Tuning};
pub use remote::train_remote;

use self::wild_rows::WildRows;
use crate::{
    Choice, Effect, Error, Examples, Loss, Model, Options, Predictor, Result, Task, Training,
    Warning, leakage,
};

/// The unit of a word in the penalty: that of an indicator, whose standard deviation is at most a half.
const WORD_UNIT: f64 = 0.5;

/// Trains a model on `examples`, whose features `encoding` describes.
///
/// If the labels have [checked rows](linmodel::Labels::with_checked), the model is of the true labels.
/// Otherwise, with every setting fixed and a loss that has an inverse link, this is one fit and nothing more.
/// `progress` hears of every pass over the data and can cancel. The work runs on the current rayon pool.
///
/// ```
/// use alphaloss::datasets::Encoding;
/// use alphaloss::linmodel::Labels;
/// use alphaloss::{Choice, Examples, Options, train};
///
/// let x = ndarray::array![[0.1, 1.0], [0.3, 0.8], [0.9, 0.2], [1.0, 0.3]];
/// let examples = Examples::new(&x, Labels::new(&[0, 0, 1, 1], 2, None)?);
/// let encoding = Encoding::plain(2).with_classes(vec!["ham".into(), "spam".into()])?;
/// let options = Options { alpha: Choice::Fixed(2.0), c: Choice::Fixed(10.0), ..Options::default() };
/// let model = train(encoding, &examples, &options, None)?.model;
/// assert_eq!(model.predict(&x)?, ["ham", "ham", "spam", "spam"]);
/// # Ok::<(), alphaloss::Error>(())
/// ```
pub fn train(
    encoding: Encoding,
    examples: &Examples<'_>,
    options: &Options,
    progress: Option<Progress>,
) -> Result<Fit> {
    let cross_validate = options.cross_validate || options.goal.is_some();
    let options = &Options { cross_validate, ..options.clone() };
    check(&encoding, examples, options)?;
    let wild = WildRows::find(&encoding, examples, options);
    let examples = &wild.left_out_of(examples)?;
    let checks = match examples.target {
        Target::Classes(labels) => labels.checked().map(|checked| (labels, checked)),
        Target::Values(_) => None,
    };
    let mut fit = match checks.filter(|(_, checked)| checked.iter().any(Option::is_some)) {
        Some(checks) => true_labels::fit(encoding, examples, checks, options, progress)?,
        None => fit_as_given(encoding, examples, options, progress)?,
    };
    prepare_for_use(&mut fit, examples, options)?;
    if let (Target::Classes(labels), Some(_)) = (examples.target, &fit.out_of_fold) {
        let leaks = leakage::find(fit.model.encoding(), examples.features, &labels);
        fit.warnings.extend(leaks.iter().map(|leak| leak.warning(false)));
    }
    fit.warnings.extend(wild.warnings);
    Ok(fit)
}

/// Adds what odds ratios and decisions need.
fn prepare_for_use(fit: &mut Fit, examples: &Examples, options: &Options) -> Result<()> {
    let (x, weights) = (examples.features, examples.target.weights());
    // One separating column, such as a rare level, leaves the other weights at their optimum.
    let stop = fit.summary.solver.map(|solver| solver.stop);
    let is_converged = matches!(stop, Some(Stop::Converged | Stop::Separable { column: Some(_) }));
    if is_converged
        && fit.summary.checks.is_none()
        && examples.groups.is_none()
        && !options.balanced
    {
        fit.model.measure_standard_errors(x, weights)?;
    }
    match (options.goal, examples.target) {
        (Some(goal), Target::Classes(labels)) => threshold::choose(fit, &labels, goal),
        _ => Ok(()),
    }
}

fn check(encoding: &Encoding, examples: &Examples, options: &Options) -> Result<Option<Warning>> {
    options.check()?;
    if let Some(c) = options.c.fixed() {
        // Folds would refuse it too, but under their own, larger C.
        linmodel::Settings { c, ..Default::default() }.check()?;
    }
    if examples.features.columns() != encoding.features() {
        return Err(Error::Mismatch("it has another number of features"));
    }
    if examples.times.is_some() && examples.groups.is_some() {
        let reason = "folds can follow time or keep groups together, but not both";
        return Err(Error::Conflict { reason, remedies: &[] });
    }
    if options.goal.is_some() && encoding.classes().len() != 2 {
        return Err(Error::ThresholdNeedsTwoClasses(encoding.classes().len()));
    }
    warnings::of_data(encoding, options)
}

fn fit_as_given(
    encoding: Encoding,
    examples: &Examples<'_>,
    options: &Options,
    progress: Option<Progress>,
) -> Result<Fit> {
    let doubt = check(&encoding, examples, options)?;
    let in_time = examples.times.map(|times| Folds::in_time(times, options.folds)).transpose()?;
    let examples = &Examples { folds: examples.folds.or(in_time.as_deref()), ..*examples };
    let job = Job { encoding: &encoding, examples, options, progress };
    let outcome = match (options.task, examples.target, encoding.classes().len()) {
        (Task::Classify, Target::Classes(labels), classes) if labels.classes() == classes => {
            classify::fit(&job, labels)
        }
        (Task::Classify, ..) => {
            Err(Error::Mismatch("a classifier needs labels among the encoding's classes"))
        }
        (Task::Rank, Target::Values(grades), 0) => rank::fit(&job, grades.get()),
        (Task::Regress, Target::Values(values), 0) => regress::fit(&job, values),
        _ => {
            Err(Error::Mismatch("ranking and regression need labels that are numbers, not classes"))
        }
    };
    let mut outcome = outcome.map_err(|error| match error {
        Error::Fit(linmodel::Error::ColumnTooLarge { column }) => {
            Error::FeatureTooLarge(encoding.feature_name(column))
        }
        error => error,
    })?;

    outcome.means =
        means::of_dense_features(&encoding, outcome.means, examples.features.is_sparse());
    let mut fit = outcome.into_fit(encoding, options, examples.features.rows());
    fit.warnings.extend(doubt);
    Ok(fit)
}

/// Words keep their units, since scaling each by its spread would undo their TF-IDF weights.
fn scaling_of(encoding: &Encoding) -> Scaling {
    let is_text = |column: &Column| matches!(column.rule, Rule::Words(_));
    match encoding.inputs() {
        Inputs::Table { columns, .. } if columns.iter().any(is_text) => {
            let kinds = encoding.feature_kinds().into_iter();
            Scaling::Given(
                kinds.map(|kind| (kind == FeatureKind::Word).then_some(WORD_UNIT)).collect(),
            )
        }
        _ => Scaling::Auto,
    }
}

/// One call of [`train`], in the terms that the trainers share.
struct Job<'a, E = Examples<'a>> {
    encoding: &'a Encoding,
    examples: &'a E,
    options: &'a Options,
    progress: Option<Progress>,
}

/// What every trainer hands back.
struct Outcome {
    predictor: Predictor,
    link: Option<Link>,
    chosen: Chosen,
    strongest: Vec<Effect>,
    /// Of the features; empty for trees, whose explanations need none.
    means: Vec<f64>,
    summary: Summary,
    out_of_fold: Option<OutOfFold>,
    runner_up: Option<OutOfFold>,
    issues: Option<LabelIssues>,
}

impl Outcome {
    fn into_fit(self, encoding: Encoding, options: &Options, rows: usize) -> Fit {
        let Self {
            predictor,
            link,
            chosen,
            strongest,
            means,
            summary,
            out_of_fold,
            runner_up,
            issues,
        } = self;
        let audited = summary.audit.iter().flat_map(|audit| &audit.classes);
        let training = Training {
            loss: options.linear_loss(),
            boost: options.boost,
            alpha: chosen.alpha.map(|alpha| Choice::Fixed(alpha.get())),
            c: chosen.c.map(Choice::Fixed),
            rounds: chosen.rounds,
            l1_ratio: options.l1_ratio,
            scale: options.scale,
            balanced: options.balanced,
            denoise: options.denoise,
            seed: options.seed,
            rows,
            flip_rates: audited.map(|class| class.flip_rate.map(|rate| rate.value)).collect(),
            strongest,
            means,
            ..Training::default()
        };
        let model = Model::new(options.task, training, encoding, predictor, link);
        Fit {
            warnings: warnings::of_fit(&model, options, &summary),
            model,
            summary,
            out_of_fold,
            runner_up,
            issues,
        }
    }
}

/// The settings that a trainer may choose for itself, as far as it has them.
#[derive(Clone, Copy, Default)]
struct Chosen {
    alpha: Option<Alpha>,
    c: Option<f64>,
    rounds: Option<usize>,
}

impl<E> Job<'_, E> {
    fn alpha(&self) -> Result<Option<Alpha>> {
        Ok(self.options.alpha.fixed().map(Alpha::new).transpose()?)
    }

    fn margin_loss(&self) -> Result<linmodel::Loss> {
        Ok(linmodel::Loss::Other(match self.options.loss {
            None | Some(Loss::Alpha) => {
                return Ok(self.alpha()?.map_or(linmodel::Loss::Auto, linmodel::Loss::Alpha));
            }
            Some(Loss::Logistic) => Arc::new(Logistic),
            Some(Loss::Hinge) => Arc::new(Hinge),
            Some(Loss::SquaredHinge) => Arc::new(SquaredHinge),
            Some(Loss::Exponential) => Arc::new(Exponential),
            Some(Loss::Squared | Loss::Lda) => Arc::new(Squared),
        }))
    }

    fn scaling(&self) -> Scaling {
        if self.options.scale { scaling_of(self.encoding) } else { Scaling::None }
    }

    /// The trainer of a linear classifier, without the rows' weights and folds.
    fn classifier(&self) -> Result<AutoTrainer<'static>> {
        let options = self.options;
        Ok(AutoTrainer {
            loss: self.margin_loss()?,
            c: options.c.fixed(),
            l1_ratio: options.l1_ratio,
            tol: options.tol,
            setup: self.setup(),
            weights: None,
            denoise: options.denoise,
            validate: options.cross_validate,
            folds: Folds::default(),
            progress: self.progress.clone(),
        })
    }

    fn setup(&self) -> Setup {
        Setup { balanced: self.options.balanced, scaling: self.scaling(), ..Setup::default() }
    }
}

impl<'data> Job<'data> {
    /// Rows of one query are related, so they stay together whatever the task.
    fn folds(&self) -> Folds<'data> {
        let Examples { groups, queries, folds, .. } = *self.examples;
        let groups = groups.or(queries.filter(|_| self.options.task != Task::Rank));
        Folds { count: self.options.folds, groups, given: folds, seed: self.options.seed }
    }
}
