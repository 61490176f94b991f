//! The typical row, from which explanations measure.

use datasets::encoding::Inputs;
use datasets::{Encoding, FeatureKind};

/// Words and sparse features count from being absent, so that a row's explanation is as short as the row.
pub(super) fn of_dense_features(
    encoding: &Encoding,
    mut means: Vec<f64>,
    is_sparse: bool,
) -> Vec<f64> {
    match encoding.inputs() {
        Inputs::Indices(_) if is_sparse => means.clear(),
        Inputs::Indices(_) => {}
        Inputs::Table { .. } => {
            let features = means.iter_mut().zip(encoding.feature_kinds());
            features
                .filter(|(_, kind)| *kind == FeatureKind::Word)
                .for_each(|(mean, _)| *mean = 0.0);
        }
    }
    if means.iter().all(|&mean| mean == 0.0) { Vec::new() } else { means }
}
