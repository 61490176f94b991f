//! The automatic trainer on rows that stay in their partitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Remote;
use crate::error::{Error, Result};
use crate::fit::fitter;
use crate::linear::search;
use crate::linear::{AutoFit, AutoTrainer, Plan, replace_link};
use crate::noise::{AuditSummary, Auditor, LabelIssues, ScoreQuery, ScoreSums};
use crate::objective::DataSource;
use crate::selection::{Comparison, FoldRequest, HeldOutRows, Trial};

/// What cross-validation found, as far as sums can tell it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemoteValidation {
    /// See [`Validation::trials`](crate::Validation::trials).
    pub trials: Vec<Trial>,
    /// See [`Validation::comparison`](crate::Validation::comparison).
    pub comparison: Option<Comparison>,
    /// The flip rates, and how many rows are flagged.
    pub audit: AuditSummary,
    /// Audits the rows where they are.
    pub judge: RemoteAuditor,
}

/// The models with which [`Partition::doubts`](crate::remote::Partition::doubts) judges each label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemoteAuditor {
    scoring: FoldRequest,
    slot: usize,
    auditor: Auditor,
}

impl RemoteAuditor {
    pub(crate) fn doubts(&self, mut rows: HeldOutRows<'_>) -> Result<LabelIssues> {
        rows.answer(&self.scoring)?;
        Ok(self.auditor.doubts(&rows.scored(self.slot)?))
    }
}

/// Partitions keep no scores, so each request goes with those that compute the scores it reads.
struct Scorings<'a> {
    remote: &'a Remote<'a>,
    of_slot: BTreeMap<usize, FoldRequest>,
}

impl Scorings<'_> {
    fn ask(&mut self, request: &FoldRequest) -> Result<Vec<f64>> {
        let slots = match request {
            FoldRequest::Score { slot, .. } => {
                self.of_slot.insert(*slot, request.clone());
                return Ok(Vec::new());
            }
            FoldRequest::ClassCounts { .. } => vec![],
            FoldRequest::Sums(slot, _) => vec![*slot],
            FoldRequest::Compare([(first, _), (second, _)]) => vec![*first, *second],
        };
        let scorings = slots.iter().map(|slot| &self.of_slot[slot]);
        self.remote.held_out(scorings.chain([request]).cloned().collect())
    }
}

/// The scores of a judge.
impl ScoreSums for (&Remote<'_>, &RemoteAuditor) {
    fn sum(&self, query: &ScoreQuery) -> Result<Vec<f64>> {
        let (remote, judge) = self;
        remote.held_out(vec![judge.scoring.clone(), FoldRequest::Sums(judge.slot, query.clone())])
    }
}

impl AutoTrainer<'_> {
    /// As [`Self::fit`], for rows in other processes. The partitions hold the row weights and the folds.
    pub fn fit_remote(&self, remote: &Remote<'_>) -> Result<AutoFit<RemoteValidation>> {
        if self.weights.is_some() || self.folds.groups.is_some() || self.folds.given.is_some() {
            return Err(Error::Unsupported(
                "the weights and folds of remote rows belong to their partitions, not to the trainer",
            ));
        }
        let statistics = remote.statistics(&self.setup)?;
        let rows: Arc<dyn DataSource + '_> = Arc::new(remote.clone());
        let choose = || {
            let mut scorings = Scorings { remote, of_slot: BTreeMap::new() };
            let choice = search::choose(self, &statistics, rows.clone(), &mut |request| {
                scorings.ask(request)
            });
            choice.map(|choice| (choice, scorings))
        };
        let cross_validate = |plan: &mut Plan| {
            let (choice, scorings) = choose()?;
            self.adopt(&choice.chosen, plan)?;
            let (slot, calibration) = (*choice.judge.slot, &choice.judge.calibration);
            let judge = RemoteAuditor {
                scoring: scorings.of_slot[&slot].clone(),
                slot,
                auditor: Auditor::new(calibration),
            };
            Ok(RemoteValidation {
                audit: calibration.audit_summary(&(remote, &judge))?,
                trials: choice.trials,
                comparison: choice.comparison,
                judge,
            })
        };
        let (fit, _) =
            self.fit_with(&statistics, cross_validate, |settings, start, missing_link| {
                if let Some(link) = missing_link {
                    replace_link(
                        link,
                        choose().and_then(|(choice, _)| self.link(&choice.chosen, false)),
                    )?;
                }
                fitter::fit(&statistics, rows.clone(), settings, start)
            })?;
        Ok(fit)
    }
}
