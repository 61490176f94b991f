//! Horizontal bar charts.

use maud::html;

use super::{Axis, Figure, Margins, PALETTE, share};
use crate::text::{plain, shortened};

const ROW_HEIGHT: usize = 34;
/// What fits across a phone, for a label and its value together.
const LINE_CHARACTERS: usize = 50;
const LONGEST_VALUE: usize = 20;

/// Labelled horizontal bars from zero. Negative ones point left, in a second colour.
///
/// ```
/// use report::{Bars, Figure};
///
/// let bars = Bars::new("Largest weights").bar("age", 0.82, "+0.82").bar("fare", -0.4, "-0.40");
/// assert!(Figure::from(bars).to_svg().contains(">fare<"));
/// ```
#[derive(Clone, Debug)]
pub struct Bars {
    title: String,
    caption: Option<String>,
    bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
struct Bar {
    label: String,
    value: f64,
    text: String,
}

impl Bars {
    /// An empty chart.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: plain(title), caption: None, bars: Vec::new() }
    }

    /// Sets the text beneath the chart.
    pub fn caption(mut self, text: impl AsRef<str>) -> Self {
        self.caption = Some(plain(text));
        self
    }

    /// Adds a bar of length `value`, which is shown as `text`.
    pub fn bar(mut self, label: impl AsRef<str>, value: f64, text: impl AsRef<str>) -> Self {
        let (label, text) = (plain(label), shortened(&plain(text), LONGEST_VALUE));
        self.bars.push(Bar { label, value, text });
        self
    }
}

impl From<Bars> for Figure {
    fn from(chart: Bars) -> Self {
        let axis = Axis::new("");
        let scale = axis.fit(chart.bars.iter().map(|bar| bar.value).chain([0.0]), 0.0);
        let zero = scale.place(0.0).unwrap_or_default();
        let drawing = html! {
            @for (row, bar) in chart.bars.iter().enumerate() {
                @let top = row * ROW_HEIGHT;
                @let end = scale.place(bar.value).unwrap_or(zero);
                g {
                    title { (bar.label) }
                    text y=(top + 12) { (shortened(&bar.label, LINE_CHARACTERS - bar.text.chars().count())) }
                    text x="100%" y=(top + 12) text-anchor="end" font-weight="600" { (bar.text) }
                    rect y=(top + 17) width="100%" height="9" rx="2" opacity="0.07" {}
                    rect x=(share(zero.min(end))) y=(top + 17) width=(share((end - zero).abs()))
                        height="9" rx="2" fill=(PALETTE[usize::from(bar.value < 0.0)]) {}
                }
            }
        };
        Self {
            title: chart.title,
            caption: chart.caption,
            drawing,
            height: ROW_HEIGHT * chart.bars.len(),
            margins: Margins { top: 4, ..Margins::default() },
            legend: Vec::new(),
        }
    }
}
