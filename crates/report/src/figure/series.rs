//! Lines, steps, points and bands.

use maud::{Markup, html};

use super::axis::Scale;
use super::{KEY_WIDTH, Key, NEUTRAL, PALETTE, path, share};
use crate::significant;
use crate::text::plain;

/// Circle, square, triangle, diamond and inverted triangle, so that colour is not the only cue.
const MARKERS: [&str; 5] = [
    "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "M-3-3h6v6h-6z",
    "M0-4.5l4 7.5h-8z",
    "M0-4.5l4.2 4.5l-4.2 4.5l-4.2-4.5z",
    "M0 4.5l4-7.5h-8z",
];
const BAND_OPACITY: &str = "0.18";

/// One data series of a [`Plot`](crate::Plot). One with an empty name stays out of the legend, and
/// a point that is not finite leaves a gap.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    band: Vec<(f64, f64, f64)>,
    has_line: bool,
    has_markers: bool,
    is_dashed: bool,
    pub(super) colour: Colour,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colour {
    Next,
    Numbered(usize),
    Neutral,
}

impl Series {
    /// Points joined by straight lines.
    pub fn line(name: impl AsRef<str>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self {
            name: plain(name),
            points: points.into_iter().collect(),
            band: Vec::new(),
            has_line: true,
            has_markers: false,
            is_dashed: false,
            colour: Colour::Next,
        }
    }

    /// A line that keeps each y until the next x.
    pub fn step(name: impl AsRef<str>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut level = None;
        let corners = points.into_iter().flat_map(|(x, y)| {
            let tread = level.replace(y).map(|level| (x, level));
            tread.into_iter().chain([(x, y)])
        });
        Self::line(name, corners)
    }

    /// Points alone.
    pub fn scatter(name: impl AsRef<str>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { has_line: false, ..Self::line(name, points).markers() }
    }

    /// Shades an interval, given as `(x, low, high)`.
    pub fn band(mut self, band: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.band = band.into_iter().collect();
        self
    }

    /// Marks each point.
    pub fn markers(mut self) -> Self {
        self.has_markers = true;
        self
    }

    /// Dashes the line.
    pub fn dashed(mut self) -> Self {
        self.is_dashed = true;
        self
    }

    /// Takes this colour and marker, counted from 0, to match a series elsewhere. There are seven
    /// colours; by default each series takes the next.
    pub fn colour(mut self, number: usize) -> Self {
        self.colour = Colour::Numbered(number);
        self
    }

    /// Draws it in grey, as for a baseline.
    pub fn neutral(mut self) -> Self {
        self.colour = Colour::Neutral;
        self
    }

    /// Every point that the axes should cover.
    pub(super) fn extent(&self) -> impl Iterator<Item = (f64, f64)> {
        let edges = self.band.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]);
        self.points.iter().copied().chain(edges)
    }

    pub(super) fn draw_band(&self, x: &Scale, y: &Scale) -> Markup {
        let placed = |&(at, low, high): &_| Some((x.place(at)?, y.place(low)?, y.place(high)?));
        let band: Vec<_> = self.band.iter().filter_map(placed).collect();
        let lower = band.iter().map(|&(x, low, _)| (x, low));
        let upper = band.iter().rev().map(|&(x, _, high)| (x, high));
        html! {
            @if !band.is_empty() {
                path d=(path(lower.chain(upper))) fill=(self.paint()) opacity=(BAND_OPACITY) {}
            }
        }
    }

    pub(super) fn draw_line(&self, x: &Scale, y: &Scale) -> Markup {
        let placed = |&(a, b): &(f64, f64)| x.place(a).zip(y.place(b));
        let points: Vec<_> = self.points.iter().map(placed).collect();
        let pieces = points.split(Option::is_none);
        self.stroke(pieces.map(|piece| path(piece.iter().flatten().copied())).collect())
    }

    pub(super) fn draw_markers(&self, x: &Scale, y: &Scale) -> Markup {
        html! {
            @if self.has_markers { @for &(a, b) in &self.points {
                @if let Some((across, up)) = x.place_inside(a).zip(y.place_inside(b)) {
                    svg x=(share(across)) y=(share(1.0 - up)) overflow="visible" {
                        title { (significant(a, 4)) ", " (significant(b, 4)) }
                        (self.marker())
                    }
                }
            } }
        }
    }

    pub(super) fn key(&self) -> Option<Key> {
        let sample = html! {
            (self.stroke(format!("M0 6h{KEY_WIDTH}")))
            @if self.has_markers {
                g transform={ "translate(" (KEY_WIDTH / 2) " 6)" } { (self.marker()) }
            }
        };
        let name = self.name.clone();
        (!name.is_empty()).then_some(Key { name, sample })
    }

    fn stroke(&self, data: String) -> Markup {
        html! {
            @if self.has_line {
                path d=(data) fill="none" stroke=(self.paint()) stroke-width="2"
                    stroke-linejoin="round" stroke-dasharray=[self.is_dashed.then_some("6 4")]
                    vector-effect="non-scaling-stroke" {}
            }
        }
    }

    fn marker(&self) -> Markup {
        let number = match self.colour {
            Colour::Numbered(number) => number,
            _ => 0,
        };
        html! { path d=(MARKERS[number % MARKERS.len()]) fill=(self.paint()) {} }
    }

    fn paint(&self) -> &'static str {
        match self.colour {
            Colour::Numbered(number) => PALETTE[number % PALETTE.len()],
            _ => NEUTRAL,
        }
    }
}
