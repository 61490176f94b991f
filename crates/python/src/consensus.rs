//! The consensus of votes.

use std::collections::BTreeMap;

use alphaloss::consensus_with_features;
use linmodel::{Consensus, Votes};
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::rows::Rows;
use crate::table::Data;
use crate::threads::{self, Interrupt};
use crate::train::{Vector, parse_options, vector, warnings};

type Ids<'py> = PyReadonlyArray1<'py, u32>;
/// What `train` takes. Of the labels, only the names of the classes count.
type Features<'py> = (Data<'py>, Rows<'py>, String, BTreeMap<String, String>);
/// The votes, the accuracy with its interval, and each confusion's class, label, votes and rate.
type Annotator = (usize, Option<[f64; 3]>, Vec<(u32, u32, f64, f64)>);
type Agreed = (Vector<u32>, Py<PyArray2<f64>>, Vec<Annotator>, Vec<(String, bool)>);

/// Each item's label and probabilities, the annotators, and warnings. `ids` are the items, annotators and labels.
#[pyfunction]
pub fn consensus(
    py: Python<'_>,
    ids: [Ids<'_>; 3],
    items: usize,
    classes: usize,
    features: Option<Features<'_>>,
    threads: Option<usize>,
) -> Result<Agreed> {
    let [item, annotator, label] = [ids[0].as_slice()?, ids[1].as_slice()?, ids[2].as_slice()?];
    let votes = || Votes::new(item, annotator, label, items, classes);
    let (found, warnings) = match features {
        None => {
            let size = item.len().saturating_mul(classes);
            (threads::run_sized(py, threads, size, |_| Ok(Consensus::of(&votes()?)))?, Vec::new())
        }
        Some((data, rows, options, roles)) => {
            let (options, source, rows) =
                (parse_options(&options)?, data.borrow()?, rows.borrow()?);
            let job = |interrupt: Interrupt| {
                rows.with_examples(&source, roles, None, |encoding, examples| {
                    let (x, progress) = (examples.features, interrupt.progress());
                    Ok(consensus_with_features(&votes()?, x, encoding, &options, progress)?)
                })
            };
            let ((found, doubts), notes) = threads::run(py, threads, job)?;
            (found, warnings(&doubts, &notes))
        }
    };
    let annotators = found.annotators.iter().map(|annotator| {
        let usual = annotator.confusions.iter();
        let usual = usual.map(|found| (found.class, found.label, found.votes, found.rate));
        let accuracy = annotator.accuracy.map(|found| [found.value, found.low, found.high]);
        (annotator.votes, accuracy, usual.collect())
    });
    let (annotators, probabilities) = (annotators.collect(), found.probabilities.into_pyarray(py));
    Ok((vector(py, found.labels), probabilities.unbind(), annotators, warnings))
}

/// Whether the class -1 stands for an abstention; `None` if it may or may not.
#[pyfunction]
pub fn minus_one_abstains(
    classes: Vec<String>,
    annotator: Ids<'_>,
    label: Ids<'_>,
    is_matrix: bool,
) -> Result<Option<bool>> {
    let (annotator, label) = (annotator.as_slice()?, label.as_slice()?);
    let found = datasets::abstaining_class(&classes, annotator, label, is_matrix);
    Ok(found.ok().map(|class| class.is_some()))
}
