//! Wrong numbers: rows far from what a model that never saw them expects.

use crate::data::{OutOfFold, Values, quantile};
use crate::error::{Error, expect_count, expect_setting};

/// A row is flagged beyond this many standard deviations, which normal noise passes once in two million rows.
const FLAGGED_BEYOND: f64 = 5.0;
/// Beyond this many, a row's label is drawn in and its weight fades, so that it cannot drag the next fit.
const TRUSTED_WITHIN: f64 = 3.0;
/// A row keeps this much of its weight, since one without any would not be held out.
const LEAST_WEIGHT: f64 = 1e-3;
const MOST_REFITS: usize = 4;
/// Refitting ends once the usual prediction moves by less than this many standard deviations.
const SETTLED: f64 = 0.25;
/// The share of normal noise within one standard deviation.
const WITHIN_ONE_DEVIATION: f64 = 0.6827;
/// The noise is measured in bands of similar predictions. This many rows give its size within a tenth.
const FEWEST_ROWS_IN_A_BAND: usize = 100;
const MOST_BANDS: usize = 30;
/// No noise counts as less than this share of the labels' range, so that an exact rule flags no rounding.
const LEAST_NOISE: f64 = 1e-3;
/// The share at each end of the labels that their range leaves out.
const TAIL: f64 = 0.1;
/// Over a narrower ratio of labels, the logarithm is as good as straight.
const LEAST_RATIO_FOR_LOGARITHMS: f64 = 2.0;
/// A ratio is capped here, short of infinity.
const LARGEST_RATIO: f64 = 1e300;

/// How far each numeric label is from what the other rows predict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueIssues {
    /// What each label would be expected to be; NaN for a row that was never held out.
    pub suggested: Vec<f64>,
    /// The label less that, in robust standard deviations of rows with a similar prediction; or 0.
    pub z: Vec<f64>,
    /// Whether `z` is beyond ±5.
    pub flagged: Vec<bool>,
    /// Whether ratios were measured instead of differences, because they describe the labels better.
    pub logarithmic: bool,
}

impl ValueIssues {
    /// Audits `labels` by any regression. `cross_fit` gives its out-of-fold predictions of the values that it is
    /// handed, in which the gross errors found so far are drawn in and weigh little.
    pub fn find<E: From<Error>>(
        labels: Values,
        mut cross_fit: impl FnMut(Values) -> Result<OutOfFold, E>,
    ) -> Result<Self, E> {
        let weights =
            labels.weights().map_or_else(|| vec![1.0; labels.get().len()], <[f64]>::to_vec);
        let [low, high] = range(labels.get(), &weights)?;

        let mut robust =
            |transform| Residuals::robust(transform, labels.get(), &weights, &mut cross_fit);
        let mut best = robust(Transform::Linear)?;
        if low > 0.0 && high > LEAST_RATIO_FOR_LOGARITHMS * low {
            let other = robust(Transform::Logarithmic { unit: TAIL * low })?;
            if other.is_likelier_than(&best, labels.get()) {
                best = other;
            }
        }
        Ok(Self {
            suggested: best.expected.iter().map(|&value| best.transform.invert(value)).collect(),
            flagged: best.z.iter().map(|z| z.abs() > FLAGGED_BEYOND).collect(),
            logarithmic: matches!(best.transform, Transform::Logarithmic { .. }),
            z: best.z,
        })
    }

    /// The rows, most doubtful first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.z.len()).collect();
        rows.sort_by(|&a, &b| self.z[b].abs().total_cmp(&self.z[a].abs()));
        rows
    }
}

/// The scale on which labels are fitted.
#[derive(Clone, Copy)]
enum Transform {
    Linear,
    /// Straight below `unit`, so that a stray zero or negative label has a value too.
    Logarithmic {
        unit: f64,
    },
}

impl Transform {
    fn apply(self, label: f64) -> f64 {
        match self {
            Self::Linear => label,
            Self::Logarithmic { unit } => {
                (label / unit).clamp(-LARGEST_RATIO, LARGEST_RATIO).asinh()
            }
        }
    }

    fn invert(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Logarithmic { unit } => unit * value.sinh(),
        }
    }

    fn slope(self, label: f64) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Logarithmic { unit } => label.hypot(unit).recip(),
        }
    }
}

/// One fit's findings, on its scale.
struct Residuals {
    transform: Transform,
    expected: Vec<f64>,
    noise: Vec<f64>,
    z: Vec<f64>,
}

impl Residuals {
    fn robust<E: From<Error>>(
        transform: Transform,
        labels: &[f64],
        weights: &[f64],
        cross_fit: &mut dyn FnMut(Values) -> Result<OutOfFold, E>,
    ) -> Result<Self, E> {
        let values: Vec<f64> = labels.iter().map(|&label| transform.apply(label)).collect();
        let [low, high] = range(&values, weights)?;
        let width = high - low;
        expect_setting(width.is_finite(), "the range of the labels", width, "finite")?;
        let mut fit = |targets: &[f64], weights: &[f64]| {
            let found = cross_fit(Values::new(targets, Some(weights))?)?;
            Ok::<_, E>(Self::measure(transform, &values, &found, LEAST_NOISE * width)?)
        };

        let mut targets: Vec<f64> =
            values.iter().map(|value| value.clamp(low - width, high + width)).collect();
        let mut found = fit(&targets, weights)?;
        for _ in 0..MOST_REFITS {
            let mut faded = weights.to_vec();
            for row in (0..values.len()).filter(|&row| !found.expected[row].is_nan()) {
                let (z, reach) = (found.z[row], TRUSTED_WITHIN * found.noise[row]);
                targets[row] =
                    values[row].clamp(found.expected[row] - reach, found.expected[row] + reach);
                faded[row] *= (TRUSTED_WITHIN / z).powi(2).clamp(LEAST_WEIGHT, 1.0);
            }
            let earlier = std::mem::replace(&mut found, fit(&targets, &faded)?);
            let moves = found.expected.iter().zip(&earlier.expected).zip(&found.noise);
            let moves = moves.map(|((now, before), noise)| (now - before).abs() / noise);
            if quantile(&mut moves.filter(|by| !by.is_nan()).collect::<Vec<_>>(), 0.5) < SETTLED {
                break;
            }
        }
        Ok(found)
    }

    /// The bias and the size of the noise follow the prediction, by straight lines between its bands.
    fn measure(
        transform: Transform,
        values: &[f64],
        found: &OutOfFold,
        least_noise: f64,
    ) -> Result<Self, Error> {
        let predicted = found.values();
        expect_count("predictions", values.len(), predicted.len())?;
        let is_held_out = |&row: &usize| {
            let weight = found.weights.as_ref().map_or(Some(&1.0), |weights| weights.get(row));
            weight > Some(&0.0) && predicted[row].is_finite()
        };
        let mut rows: Vec<usize> = (0..values.len()).filter(is_held_out).collect();
        if rows.is_empty() {
            return Err(Error::NothingToMeasure);
        }
        // Equal predictions are mixed, since the labels may be sorted.
        let mixed = |row: usize| crate::linalg::mix(row as u64);
        rows.sort_by(|&a, &b| predicted[a].total_cmp(&predicted[b]).then(mixed(a).cmp(&mixed(b))));
        let count = (rows.len() / FEWEST_ROWS_IN_A_BAND).clamp(1, MOST_BANDS);
        let band = |band: usize| {
            let rows = &rows[band * rows.len() / count..(band + 1) * rows.len() / count];
            let mut residuals: Vec<f64> =
                rows.iter().map(|&row| values[row] - predicted[row]).collect();
            let bias = quantile(&mut residuals, 0.5);
            residuals.iter_mut().for_each(|residual| *residual = (*residual - bias).abs());
            let noise = quantile(&mut residuals, WITHIN_ONE_DEVIATION);
            [predicted[rows[rows.len() / 2]], bias, noise.max(least_noise).max(f64::MIN_POSITIVE)]
        };
        let bands: Vec<[f64; 3]> = (0..count).map(band).collect();

        let [mut expected, mut noise, mut z] =
            [f64::NAN, f64::NAN, 0.0].map(|x| vec![x; values.len()]);
        for &row in &rows {
            let next = bands.partition_point(|band| band[0] < predicted[row]);
            let (below, above) = (bands[next.saturating_sub(1)], bands[next.min(count - 1)]);
            let gap = above[0] - below[0];
            let along = if gap > 0.0 { (predicted[row] - below[0]) / gap } else { 0.0 };
            let between = |field: usize| below[field] + along * (above[field] - below[field]);
            (expected[row], noise[row]) = (predicted[row] + between(1), between(2));
            z[row] = ((values[row] - expected[row]) / noise[row]).clamp(f64::MIN, f64::MAX);
        }
        Ok(Self { transform, expected, noise, z })
    }

    /// Box and Cox's comparison, on the rows that neither flags.
    fn is_likelier_than(&self, other: &Self, labels: &[f64]) -> bool {
        let log_density = |of: &Self, row: usize| {
            let density =
                (of.transform.slope(labels[row]) / of.noise[row]).ln() - of.z[row].powi(2) / 2.0;
            (of.z[row].abs() <= FLAGGED_BEYOND && density.is_finite()).then_some(density)
        };
        let gain = |row| Some(log_density(self, row)? - log_density(other, row)?);
        (0..labels.len()).filter_map(gain).sum::<f64>() > 0.0
    }
}

/// The ends of the values that have weight, without their tails or, if those coincide, of the distinct values.
fn range(values: &[f64], weights: &[f64]) -> Result<[f64; 2], Error> {
    let rows = values.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    let mut values: Vec<f64> = rows.map(|(value, _)| *value).collect();
    values.first().ok_or(Error::NoRows)?;
    let ends = |values: &mut [f64]| [TAIL, 1.0 - TAIL].map(|share| quantile(values, share));
    let [low, high] = ends(&mut values);
    if low < high {
        return Ok([low, high]);
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(ends(&mut values))
}
