//! The crate as its users see it.

mod arrays;
mod cases;
mod columns;
mod damage;
mod dirt;
mod exports;
mod formats;
mod large;
mod layouts;
#[cfg(feature = "parquet")]
mod parquet;
mod sampling;
mod saved;
mod svmlight;

use std::path::PathBuf;

use datasets::{Dataset, Diagnostic, Encoding, Input, Options, Result};
use ndarray::{Array2, Axis};

fn path(relative: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests").join(relative)
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Dataset> {
    read_with(bytes, &Options::default())
}

fn read_with(bytes: impl AsRef<[u8]>, options: &Options) -> Result<Dataset> {
    Dataset::read(Input::Bytes(bytes.as_ref()), options)
}

/// All the batches as one dense matrix.
fn score(encoding: &Encoding, input: Input<'_>) -> Result<(Array2<f64>, Vec<Diagnostic>)> {
    let mut batches = encoding.batches(input, &Options::default())?;
    let mut all = Array2::zeros((0, encoding.features()));
    for batch in batches.by_ref() {
        all.append(Axis(0), batch?.matrix.to_dense().view()).unwrap();
    }
    Ok((all, batches.diagnostics()))
}

fn score_text(encoding: &Encoding, text: &str) -> Result<Array2<f64>> {
    Ok(score(encoding, Input::Bytes(text.as_bytes()))?.0)
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("accepted, though it should say {parts:?}") };
    let message = format!("{error} {:?}", error.remedies());
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[track_caller]
fn assert_noted(diagnostics: &[Diagnostic], parts: &[&str]) {
    let says_all = |diagnostic: &&Diagnostic| {
        parts.iter().all(|part| format!("{diagnostic} {:?}", diagnostic.remedies()).contains(part))
    };
    assert_eq!(diagnostics.iter().filter(says_all).count(), 1, "{parts:?} in {diagnostics:?}");
}
