//! Numbers whole labels by counting, which is many times quicker than the sort in `np.unique`.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

type Tally<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<u32>>);

/// The sorted distinct labels and each row's place among them, unless they lie far apart.
#[pyfunction]
pub fn tally(labels: PyReadonlyArray1<'_, i64>) -> Option<Tally<'_>> {
    let (py, labels) = (labels.py(), labels.as_slice().ok()?);
    let (least, most) = (*labels.iter().min()?, *labels.iter().max()?);
    let span = usize::try_from(most.abs_diff(least)).ok().filter(|&span| span <= labels.len())?;
    let offset = |label: i64| label.abs_diff(least) as usize;

    let mut places = vec![0u32; span + 1];
    labels.iter().for_each(|&label| places[offset(label)] = 1);
    let distinct: Vec<_> = (least..=most).filter(|&label| places[offset(label)] == 1).collect();
    distinct.iter().zip(0..).for_each(|(&label, place)| places[offset(label)] = place);
    let ids: Vec<_> = labels.iter().map(|&label| places[offset(label)]).collect();
    Some((distinct.into_pyarray(py), ids.into_pyarray(py)))
}
