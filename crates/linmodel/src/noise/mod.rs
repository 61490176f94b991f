//! Wrong labels: links from scores to probabilities, the noise model and the audit. It sees scores and labels only.

mod audit;
mod auditor;
mod block;
mod calibration;
mod causes;
mod consensus;
mod derivatives;
mod fitted;
mod hessian;
mod issues;
mod link;
mod location;
mod model;
mod newton;
mod priors;
mod residuals;
mod review;
mod sums;

pub use audit::{Audit, AuditSummary, ClassAudit, Identifiability};
pub(crate) use auditor::Auditor;
pub(crate) use block::{Block, Scored, Statistic};
pub use calibration::{Calibration, ProbabilityOptions};
pub use consensus::{Annotator, Consensus, UsualMistake, Votes};
pub use issues::LabelIssues;
pub use link::{Link, LinkForm};
pub use residuals::ValueIssues;
pub use review::{Checks, Mistake, NextRow, Review, Reviewed, scores_of_probabilities};
pub(crate) use sums::{ScoreQuery, ScoreSource, ScoreSum};
