//! One set of scores from those of several models.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use crate::data::Labels;
use crate::error::{Error, Result};
use crate::noise::Calibration;

/// The shares tried for a further view: as an equal, and as a junior partner.
const SHARES: [f64; 2] = [0.5, 0.25];

type Calibrated<'a> = (CowArray<'a, f64, Ix2>, Calibration);

/// Starts from the view that predicts the labels best, and averages in each other one if that predicts them better.
/// A view that cannot fit the data would bring its own errors, which look like wrong labels.
pub(super) fn blend<'a>(labels: &Labels, views: &[ArrayView2<'a, f64>]) -> Result<Calibrated<'a>> {
    let calibrated = |scores: CowArray<'a, f64, Ix2>| {
        Calibration::fit(labels, scores.view(), None).map(|calibration| (scores, calibration))
    };
    let views = views.iter().map(|&scores| calibrated(scores.into()));
    let mut views = views.collect::<Result<Vec<_>>>()?;
    views.sort_by(|a, b| a.1.cost().total_cmp(&b.1.cost()));
    let mut views = views.into_iter();
    let mut best = views.next().ok_or(Error::Unsupported("an audit needs at least one view"))?;
    for other in views {
        for share in SHARES {
            let mixed = calibrated((logits(&best, 1.0 - share) + logits(&other, share)).into())?;
            if mixed.1.cost() < best.1.cost() {
                best = mixed;
                break;
            }
        }
    }
    Ok(best)
}

fn logits((scores, calibration): &Calibrated, share: f64) -> Array2<f64> {
    let model = &calibration.best_for_labels().model;
    scores.mapv(|score| share * model.scaled(score))
}
