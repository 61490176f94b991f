//! Filled contours of a function of two variables.

use contour::ContourBuilder;
use maud::{Markup, html};

use super::axis::Scale;
use super::{KEY_WIDTH, Key, path};
use crate::significant;
use crate::text::plain;

const CELLS: usize = 64;
const LEVELS: usize = 14;

/// A function drawn as filled contours beneath a [`Plot`](crate::Plot)'s series, from pale where it
/// is least to dark where it is greatest. Each band covers the same area, so that a shallow valley
/// still shows.
#[derive(Clone, Debug)]
pub struct Surface {
    name: String,
    pub(super) corners: [(f64, f64); 2],
    values: Vec<f64>,
    /// The lower edge of each band, then the greatest value.
    levels: Vec<f64>,
}

impl Surface {
    /// Samples `height(x, y)` on a 64 × 64 grid. Where it is not finite, the plot is left blank.
    pub fn new(
        name: impl AsRef<str>,
        x_range: (f64, f64),
        y_range: (f64, f64),
        height: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let centre = |range, cell: usize| along(range, cell as f64 + 0.5);
        let sample = |cell| height(centre(x_range, cell % CELLS), centre(y_range, cell / CELLS));
        let mut values: Vec<f64> = (0..CELLS * CELLS).map(sample).collect();
        let mut sorted: Vec<f64> = values.iter().copied().filter(|v| v.is_finite()).collect();
        sorted.sort_by(f64::total_cmp);
        for value in values.iter_mut().filter(|value| !value.is_finite()) {
            *value = f64::MIN;
        }
        let quantile = |level| sorted.get(sorted.len().saturating_sub(1) * level / LEVELS);
        Self {
            name: plain(name),
            corners: [(x_range.0, y_range.0), (x_range.1, y_range.1)],
            values,
            levels: (0..=LEVELS).filter_map(quantile).copied().collect(),
        }
    }

    pub(super) fn draw(&self, x: &Scale, y: &Scale) -> Markup {
        let [(left, bottom), (right, top)] = self.corners;
        let placed = |(column, row)| {
            x.place(along((left, right), column)).zip(y.place(along((bottom, top), row)))
        };
        let thresholds = &self.levels[..self.levels.len().min(LEVELS)];
        let contours = ContourBuilder::new(CELLS, CELLS, true)
            .lines(&self.values, thresholds)
            .expect("the grid has CELLS × CELLS values");
        html! {
            @for (level, contour) in contours.iter().enumerate() {
                @let rings = contour.geometry().iter();
                @let data: String = rings
                    .map(|ring| path(ring.coords().filter_map(|at| placed(at.x_y()))))
                    .collect();
                path d=(data) fill=(paint(level)) fill-rule="evenodd" stroke="#fff"
                    stroke-opacity="0.5" stroke-width="0.6" vector-effect="non-scaling-stroke" {}
            }
        }
    }

    pub(super) fn key(&self) -> Option<Key> {
        let (least, greatest) = (*self.levels.first()?, *self.levels.last()?);
        let (least, greatest) = (significant(least, 3), significant(greatest, 3));
        let width = KEY_WIDTH / LEVELS;
        Some(Key {
            name: format!("{}: {least} (pale) to {greatest} (dark)", self.name),
            sample: html! {
                @for level in 0..LEVELS {
                    rect x=(level * width) width=(width) height="12" fill=(paint(level)) {}
                }
            },
        })
    }
}

/// The value that lies this many cells into a range.
fn along((low, high): (f64, f64), cells: f64) -> f64 {
    low + (high - low) * cells / CELLS as f64
}

fn paint(level: usize) -> String {
    let colour = colorous::YELLOW_GREEN_BLUE.eval_rational(level, LEVELS + 2);
    format!("#{colour:x}")
}
