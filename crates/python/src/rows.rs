//! Everything that belongs to the rows but their features, and the examples that they make together.

use std::collections::BTreeMap;

use alphaloss::{Examples, Options};
use datasets::{Dataset, Diagnostic, Encoding, Input};
use linmodel::Target;
use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::error::{Result, invalid};
use crate::table::Source;

/// `alphaloss._base.Rows`.
#[derive(FromPyObject)]
pub struct Rows<'py> {
    labels: Labels<'py>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    groups: Option<PyReadonlyArray1<'py, u32>>,
    queries: Option<PyReadonlyArray1<'py, u32>>,
    folds: Option<PyReadonlyArray1<'py, u8>>,
    /// The true class of each checked row, and -1 for the others.
    checked: Option<PyReadonlyArray1<'py, i64>>,
}

#[derive(FromPyObject)]
enum Labels<'py> {
    Classes(PyReadonlyArray1<'py, u32>, Vec<String>),
    Values(PyReadonlyArray1<'py, f64>),
}

/// [`Rows`] in a form that needs no interpreter.
pub struct BorrowedRows<'a> {
    target: Target<'a>,
    classes: Option<&'a [String]>,
    groups: Option<&'a [u32]>,
    queries: Option<&'a [u32]>,
    folds: Option<&'a [u8]>,
    checked: Option<Vec<Option<u32>>>,
}

impl Rows<'_> {
    pub fn borrow(&self) -> Result<BorrowedRows<'_>> {
        let weights = slice(&self.weights)?;
        let (target, classes) = match &self.labels {
            Labels::Classes(ids, names) => (
                linmodel::Labels::new(ids.as_slice()?, names.len(), weights)?.into(),
                Some(&names[..]),
            ),
            Labels::Values(values) => {
                (linmodel::Values::new(values.as_slice()?, weights)?.into(), None)
            }
        };
        let known = |classes: &[i64]| classes.iter().map(|&class| class.try_into().ok()).collect();
        Ok(BorrowedRows {
            target,
            classes,
            groups: slice(&self.groups)?,
            queries: slice(&self.queries)?,
            folds: slice(&self.folds)?,
            checked: slice(&self.checked)?.map(known),
        })
    }
}

impl BorrowedRows<'_> {
    pub fn target(&self) -> Result<Target<'_>> {
        Ok(match (self.target, &self.checked) {
            (Target::Classes(labels), Some(checked)) => labels.with_checked(checked)?.into(),
            (target, _) => target,
        })
    }

    /// Encodes `source`, where `roles` says what some columns of a table are, and runs `job` on the examples.
    /// Also gives what the encoder did. Text is cut into the terms that suit any options for `training`.
    pub fn with_examples<R>(
        &self,
        source: &Source<'_>,
        roles: BTreeMap<String, String>,
        training: Option<&Options>,
        job: impl FnOnce(Encoding, &Examples<'_>) -> Result<R>,
    ) -> Result<(R, Vec<Diagnostic>)> {
        let mut table;
        let (features, mut encoding, source) = match source {
            Source::Matrix(matrix) => {
                let features = matrix.features()?;
                (features, Encoding::plain(features.columns()), None)
            }
            Source::Table(frame) => {
                table = Dataset::read(Input::Frame(frame), &reading(roles)?)?;
                if let Some(options) = training {
                    let given =
                        Examples::new(alphaloss::features(&table.rows.matrix)?, self.target);
                    let given = Examples { groups: self.groups, ..given };
                    if let Some(view) = given.better_text_view(&table, options)? {
                        table.adopt(view);
                    }
                }
                (alphaloss::features(&table.rows.matrix)?, table.encoding.clone(), Some(&table))
            }
        };
        let notes = source.map(|table| table.diagnostics.clone()).unwrap_or_default();
        if let Some(classes) = self.classes {
            encoding = encoding.with_classes(classes.to_vec())?;
        }
        let Self { groups, queries, folds, .. } = *self;
        let examples =
            Examples { groups, queries, folds, source, ..Examples::new(features, self.target()?) };
        Ok((job(encoding, &examples)?, notes))
    }
}

fn reading(roles: BTreeMap<String, String>) -> Result<datasets::Options> {
    let mut options = datasets::Options { task: datasets::Task::Unlabelled, ..Default::default() };
    for (column, role) in roles {
        match role.as_str() {
            "text" => options.text.push(column),
            "categorical" => options.categorical.push(column),
            "use" => options.use_anyway.push(column),
            "ignore" => options.ignore.push(column),
            _ => {
                return Err(invalid(format!(
                    "columns[{column:?}] is {role:?}, but must be text, categorical, use or ignore"
                )));
            }
        }
    }
    Ok(options)
}

pub fn slice<'a, T: Element>(
    array: &'a Option<PyReadonlyArray1<'_, T>>,
) -> Result<Option<&'a [T]>> {
    Ok(array.as_ref().map(|array| array.as_slice()).transpose()?)
}
