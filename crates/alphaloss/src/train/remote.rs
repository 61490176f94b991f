//! Linear classifiers on rows that stay in other processes.

use datasets::Encoding;
use linmodel::Progress;
use linmodel::remote::{Remote, RemoteAuditor};

use super::{Job, classify, means, warnings};
use crate::{Error, Fit, Loss, Options, Result, Task};

/// As [`train`](crate::train), for a linear classifier of rows behind a transport.
///
/// What is known row by row stays with the partitions, so there is no [`Fit::out_of_fold`] and no
/// [`Summary::cross_validation`](crate::Summary::cross_validation). After cross-validation, the
/// auditor lets each partition audit its own rows.
pub fn train_remote(
    encoding: Encoding,
    remote: &Remote<'_>,
    options: &Options,
    progress: Option<Progress>,
) -> Result<(Fit, Option<RemoteAuditor>)> {
    options.check_remote()?;
    if (remote.means().len(), remote.classes()) != (encoding.features(), encoding.classes().len()) {
        return Err(Error::Mismatch("it has another number of features or classes"));
    }
    let warning = warnings::of_data(&encoding, options)?;
    let job = Job { encoding: &encoding, examples: remote, options, progress };
    let mut fit = job.classifier()?.fit_remote(remote)?;
    let validation = fit.validation.take();
    let mut outcome =
        classify::outcome(fit, validation.as_ref().map_or(&[], |found| &found.trials));
    let auditor = validation.map(|found| {
        (outcome.summary.comparison, outcome.summary.audit) = (found.comparison, Some(found.audit));
        found.auditor
    });
    outcome.means = means::of_dense_features(&encoding, outcome.means, false);
    let mut fit = outcome.into_fit(encoding, options, remote.rows());
    fit.warnings.extend(warning);
    Ok((fit, auditor))
}

impl Options {
    /// [`Self::check`], which also refuses what [`train_remote`] cannot do.
    pub fn check_remote(&self) -> Result<()> {
        self.check()?;
        match (self.task, self.linear_loss()) {
            (Task::Classify, Some(loss)) if loss != Loss::Lda && self.goal.is_none() => Ok(()),
            _ => Err(Error::Conflict {
                reason: "boosting, ranking, regression, lda and the choice of a threshold need all the rows in one process",
                remedies: &[],
            }),
        }
    }
}
