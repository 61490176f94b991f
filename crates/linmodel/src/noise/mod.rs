//! Wrong labels: links from scores to probabilities, the noise model and the audit. It sees scores and labels only.

mod audit;
mod auditor;
mod calibration;
mod derivatives;
mod fitted;
mod link;
mod model;
mod newton;
mod sums;

pub use audit::{Audit, AuditSummary, ClassAudit, Identifiability, LabelIssues};
pub(crate) use auditor::Auditor;
pub use calibration::{Calibration, ProbabilityOptions};
pub use link::{Link, LinkForm};
pub(crate) use sums::{ScoreQuery, ScoreSums, Scored};
