//! Figures, and the frame that each gets in a page or in an SVG file of its own.
//!
//! A drawing places its marks in percentages of the data area and its text in pixels around it. So
//! one drawing fits any width without shrinking its labels, as a fixed-size SVG would on a phone.
//! Plotting crates draw at a fixed size, which is why the marks are placed here and only their markup is left to maud.

mod axis;
mod bars;
mod plot;
mod series;
mod surface;

pub use axis::Axis;
pub use bars::Bars;
pub use plot::Plot;
pub use series::Series;
pub use surface::Surface;

use maud::{Markup, html};

use crate::text::shortened;

/// Okabe and Ito's colours, which stay apart under colour blindness, less their faint yellow.
const PALETTE: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "currentColor"];
const NEUTRAL: &str = "#858c94";
const FONT_SIZE: usize = 12;
/// A generous mean width of a character, since the reader's font is unknown.
const CHARACTER_WIDTH: usize = 7;
const KEY_WIDTH: usize = 28;
const FILE_WIDTH: usize = 640;
const FILE_PADDING: usize = 16;
const FILE_LINE_HEIGHT: usize = 20;
const FILE_LINE_CHARACTERS: usize = 76;

/// A finished [`Plot`] or [`Bars`].
#[derive(Clone, Debug)]
pub struct Figure {
    pub(crate) title: String,
    pub(crate) caption: Option<String>,
    drawing: Markup,
    /// The height of the data area, and the room that labels need around it, in pixels.
    height: usize,
    margins: Margins,
    legend: Vec<Key>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Margins {
    top: usize,
    right: usize,
    bottom: usize,
    left: usize,
}

/// An entry of a legend.
#[derive(Clone, Debug)]
struct Key {
    name: String,
    sample: Markup,
}

impl Figure {
    /// The figure as an SVG file, on white, with its title and legend.
    pub fn to_svg(&self) -> String {
        let Margins { top, right, bottom, left } = self.margins;
        let inner_width = FILE_WIDTH - 2 * FILE_PADDING;
        let area_top = FILE_PADDING + FILE_LINE_HEIGHT + top;

        let (mut x, mut y) = (0, area_top + self.height + bottom + 4);
        let mut legend = Vec::new();
        for key in &self.legend {
            let name = shortened(&key.name, FILE_LINE_CHARACTERS);
            let width = KEY_WIDTH + 20 + CHARACTER_WIDTH * name.chars().count();
            if x > 0 && x + width > inner_width {
                (x, y) = (0, y + FILE_LINE_HEIGHT);
            }
            legend.push(html! {
                g transform={ "translate(" (FILE_PADDING + x) " " (y) ")" } {
                    (key.sample) text x=(KEY_WIDTH + 5) y="10" { (name) }
                }
            });
            x += width;
        }
        let height = y + FILE_PADDING + if x > 0 { FILE_LINE_HEIGHT / 2 } else { 0 };

        let file = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(FILE_WIDTH) height=(height)
                viewBox={ "0 0 " (FILE_WIDTH) " " (height) } color="#1c2128" fill="currentColor"
                font-family="system-ui, sans-serif" font-size=(FONT_SIZE) role="img" {
                title { (self.title) }
                rect width="100%" height="100%" rx="6" fill="#fff" {}
                text x=(FILE_PADDING) y=(FILE_PADDING + 10) font-size="14" font-weight="600" {
                    (shortened(&self.title, FILE_LINE_CHARACTERS))
                }
                svg x=(FILE_PADDING + left) y=(area_top) width=(inner_width - left - right)
                    height=(self.height) overflow="visible" { (self.drawing) }
                @for key in legend { (key) }
            }
        };
        file.into_string() + "\n"
    }

    pub(crate) fn to_html(&self) -> Markup {
        let Margins { top, right, bottom, left } = self.margins;
        html! {
            figure {
                figcaption { (self.title) }
                div.canvas style=(format!("padding:{top}px {right}px {bottom}px {left}px")) {
                    svg width="100%" height=(self.height) fill="currentColor" font-size=(FONT_SIZE)
                        role="img" aria-label=(self.title) { (self.drawing) }
                }
                ul.legend { @for key in &self.legend {
                    li { svg width=(KEY_WIDTH) height="12" { (key.sample) } (key.name) }
                } }
                @if let Some(caption) = &self.caption { p { (caption) } }
            }
        }
    }
}

/// A fraction of the data area as an SVG length.
fn share(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

/// The side of the square in which paths are drawn, before it is stretched over the data area.
const PATH_UNITS: f64 = 4000.0;

/// Path data through points given as fractions of the data area, with y upwards.
fn path(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let point = |(index, (x, y)): (usize, (f64, f64))| {
        let verb = if index == 0 { 'M' } else { ' ' };
        format!("{verb}{:.0} {:.0}", PATH_UNITS * x, PATH_UNITS * (1.0 - y))
    };
    points.into_iter().enumerate().map(point).collect()
}
