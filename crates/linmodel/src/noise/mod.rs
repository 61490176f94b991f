//! Wrong labels: links from scores to probabilities, the noise model and the audit. It sees scores and labels only.

mod audit;
mod auditor;
mod block;
mod calibration;
mod certainty;
mod derivatives;
mod fitted;
mod link;
mod location;
mod model;
mod newton;
mod sums;

pub use audit::{Audit, AuditSummary, ClassAudit, Identifiability};
pub(crate) use auditor::Auditor;
pub use auditor::LabelIssues;
pub(crate) use block::{Block, Scored, Statistic};
pub use calibration::{Calibration, ProbabilityOptions};
pub use link::{Link, LinkForm};
pub(crate) use sums::{ScoreQuery, ScoreSource, ScoreSum};
