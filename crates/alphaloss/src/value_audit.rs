//! The audit of labels that are numbers.

use datasets::Encoding;
use linmodel::{Progress, Target, ValueIssues};

use crate::{Error, Examples, Options, Result, Task, Warning, train};

/// Judges each numeric label by regressions that never saw it, which [`train`] chooses and fits with these `options`.
///
/// ```
/// use alphaloss::datasets::Encoding;
/// use alphaloss::linmodel::Values;
/// use alphaloss::{Examples, Options, audit_values};
///
/// let x = ndarray::Array2::from_shape_fn((60, 1), |(row, _)| row as f64);
/// let mut prices: Vec<f64> = (0..60).map(|row| f64::from(200 + 3 * row + row % 4)).collect();
/// prices[7] *= 10.0;
/// let examples = Examples::new(&x, Values::new(&prices, None)?);
/// let (issues, _warnings) = audit_values(&Encoding::plain(1), &examples, &Options::default(), None)?;
/// assert_eq!(issues.ranking()[0], 7);
/// # Ok::<(), alphaloss::Error>(())
/// ```
pub fn audit_values(
    encoding: &Encoding,
    examples: &Examples<'_>,
    options: &Options,
    progress: Option<Progress>,
) -> Result<(ValueIssues, Vec<Warning>)> {
    let Target::Values(labels) = examples.target else {
        return Err(Error::Mismatch("its labels are not numbers"));
    };
    let options = Options { task: Task::Regress, cross_validate: true, ..options.clone() };
    let mut warnings = Vec::new();
    let issues = ValueIssues::find(labels, |values| {
        let examples = Examples { target: values.into(), ..*examples };
        let fit = train(encoding.clone(), &examples, &options, progress.clone())?;
        warnings = fit.warnings;
        fit.out_of_fold.ok_or(Error::Fit(linmodel::Error::TooFewFolds { found: 1 }))
    })?;
    Ok((issues, warnings))
}
