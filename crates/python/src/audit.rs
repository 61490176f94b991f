//! The audit, through the evidence that the command line gathers.

use std::collections::BTreeMap;

use alphaloss::Evidence;
use linmodel::{Reviewed, Target};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::error::{Result, invalid};
use crate::rows::Rows;
use crate::table::Data;
use crate::threads::{self, Interrupt};
use crate::train::{DoubtArrays, Vector, doubt_arrays, parse_options, vector, warnings};

/// What an audit found.
#[pyclass(frozen, get_all, module = "alphaloss._core")]
pub struct Audited {
    doubts: DoubtArrays,
    /// As JSON.
    summary: String,
    checks: String,
    /// The unchecked rows in the order to check them, and whether each is a random one.
    queue: (Vector<i64>, Vector<bool>),
    warnings: Vec<(String, bool)>,
}

/// As `train`, but judges by `probabilities` if there are any, and then needs no `data`.
#[pyfunction]
pub fn audit(
    py: Python<'_>,
    data: Option<Data<'_>>,
    rows: Rows<'_>,
    options: &str,
    roles: BTreeMap<String, String>,
    threads: Option<usize>,
    probabilities: Option<PyReadonlyArray2<'_, f64>>,
) -> Result<Audited> {
    let options = parse_options(options)?;
    let source = data.as_ref().map(Data::borrow).transpose()?;
    let (rows, probabilities) = (rows.borrow()?, probabilities.as_ref().map(|p| p.as_array()));
    let job = |interrupt: Interrupt| {
        let Target::Classes(labels) = rows.target()? else {
            return Err(invalid("only classes are audited".into()));
        };
        let unchecked = vec![None; labels.ids().len()];
        let checked = labels.checked().unwrap_or(&unchecked);
        let audit = |evidence: Evidence<'_>| {
            let warnings = evidence.fit().map(|fit| fit.warnings.clone()).unwrap_or_default();
            Ok((evidence.audit(checked)?, warnings))
        };
        let seed = options.seed;
        let ((reviewed, found), notes) = match (&source, probabilities) {
            (None, None) => return Err(invalid("an audit needs features or probabilities".into())),
            (None, Some(table)) => {
                (audit(Evidence::from_probabilities(labels, table, None, seed)?)?, Vec::new())
            }
            (Some(source), _) => {
                rows.with_examples(source, roles, None, |encoding, examples| {
                    let (x, progress) = (examples.features, interrupt.progress());
                    audit(match probabilities {
                        Some(table) => Evidence::from_probabilities(labels, table, Some(x), seed)?,
                        None => Evidence::from_models(&encoding, examples, &options, progress)?,
                    })
                })?
            }
        };
        let queue = reviewed.next_rows(usize::MAX, &[]);
        Ok((reviewed, queue, warnings(&found, &notes)))
    };
    let (Reviewed { audit, checks, .. }, queue, warnings) = threads::run(py, threads, job)?;
    let (positions, random) = queue.iter().map(|next| (next.row as i64, next.random)).unzip();
    Ok(Audited {
        doubts: doubt_arrays(py, audit.rows),
        summary: serde_json::to_string(&audit.summary)?,
        checks: serde_json::to_string(&checks)?,
        queue: (vector(py, positions), vector(py, random)),
        warnings,
    })
}
