//! The automatic trainer on rows that stay in their partitions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Remote;
use crate::error::{Error, Result};
use crate::fit::fitter;
use crate::linear::{AutoFit, AutoTrainer, choose};
use crate::noise::{AuditSummary, Auditor, LabelIssues};
use crate::objective::DataSource;
use crate::selection::{
    Comparison, FoldRequest, FoldSum, HeldOutRows, Slot, Trial, unless_too_few,
};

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
    pub auditor: RemoteAuditor,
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
        rows.answer(self.scoring.clone())?;
        Ok(self.auditor.doubts(&rows.scored(self.slot)?))
    }
}

/// Partitions keep no scores, so each request goes with those that compute the scores it reads.
struct Scorings<'a> {
    remote: &'a Remote<'a>,
    of_slot: RefCell<BTreeMap<usize, FoldRequest>>,
}

impl Scorings<'_> {
    fn ask(&self, request: FoldRequest) -> Result<FoldSum> {
        let slots = match request {
            FoldRequest::Score { slot, .. } => {
                self.of_slot.borrow_mut().insert(slot, request);
                return Ok(FoldSum::Score);
            }
            FoldRequest::ClassCounts { .. } | FoldRequest::Keep { .. } => vec![],
            FoldRequest::Sums(slot, _) => vec![slot],
            FoldRequest::Compare([(first, _), (second, _)]) => vec![first, second],
        };
        self.remote
            .held_out(slots.into_iter().map(|slot| self.scoring(slot)).chain([request]).collect())
    }

    fn scoring(&self, slot: usize) -> FoldRequest {
        self.of_slot.borrow()[&slot].clone()
    }
}

impl AutoTrainer<'_> {
    /// As [`Self::fit`], for rows in other processes. The partitions hold the row weights and the folds.
    pub fn fit_remote(&self, remote: &Remote<'_>) -> Result<AutoFit<u32, RemoteValidation>> {
        if self.weights.is_some() || self.folds.groups.is_some() || self.folds.given.is_some() {
            return Err(Error::Unsupported(
                "the weights and folds of remote rows belong to their partitions, not to the trainer",
            ));
        }
        let statistics = remote.statistics(&self.setup)?;
        let rows: Arc<dyn DataSource + '_> = Arc::new(remote.clone());
        let scorings = Scorings { remote, of_slot: RefCell::default() };
        let ask = |request| scorings.ask(request);
        let search = || choose(self, &statistics, rows.clone(), None, &ask);
        let mut plan = self.plan(remote.classes(), |plan| {
            let choice = search()?;
            self.adopt(&choice.chosen, plan)?;
            let (slot, calibration) = (*choice.auditing.slot, &choice.auditing.calibration);
            Ok(RemoteValidation {
                audit: calibration.audit_summary(&Slot(&ask, slot))?,
                auditor: RemoteAuditor {
                    scoring: scorings.scoring(slot),
                    slot,
                    auditor: calibration.auditor()?,
                },
                trials: choice.trials,
                comparison: choice.comparison,
            })
        })?;
        if plan.link.is_none() {
            plan.link =
                unless_too_few(search().and_then(|choice| self.link(&choice.chosen, false)))?;
        }
        let settings = self.final_settings(&plan);
        let solution = fitter::fit(&statistics, rows.clone(), &settings, plan.start.take())?;
        Ok(self.assemble(&statistics, plan, solution).0)
    }
}
