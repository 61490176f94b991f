//! Series and a surface on a pair of axes.

use maud::{Markup, html};

use super::series::Colour;
use super::{Axis, CHARACTER_WIDTH, Figure, Margins, PATH_UNITS, Series, Surface, share};
use crate::text::{plain, shortened};

const HEIGHT: usize = 250;
const LONGEST_TICK: usize = 12;
const LONGEST_LABEL: usize = 44;

/// A plot of [`Series`], over a [`Surface`] if it has one.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    caption: Option<String>,
    x: Axis,
    y: Axis,
    surface: Option<Surface>,
    series: Vec<Series>,
    next_colour: usize,
}

impl Plot {
    /// An empty plot.
    pub fn new(title: impl AsRef<str>, x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self {
            title: plain(title),
            caption: None,
            x: x.into(),
            y: y.into(),
            surface: None,
            series: Vec::new(),
            next_colour: 0,
        }
    }

    /// Sets the text beneath the plot.
    pub fn caption(mut self, text: impl AsRef<str>) -> Self {
        self.caption = Some(plain(text));
        self
    }

    /// Adds a series on top of those before it.
    pub fn series(mut self, mut series: Series) -> Self {
        if series.colour == Colour::Next {
            series.colour = Colour::Numbered(self.next_colour);
            self.next_colour += 1;
        }
        self.series.push(series);
        self
    }

    /// Adds many series.
    pub fn all_series(self, series: impl IntoIterator<Item = Series>) -> Self {
        series.into_iter().fold(self, Self::series)
    }

    /// Sets the surface.
    pub fn surface(mut self, surface: Surface) -> Self {
        self.surface = Some(surface);
        self
    }

    fn extent(&self) -> impl Iterator<Item = (f64, f64)> {
        let corners = self.surface.iter().flat_map(|surface| surface.corners);
        self.series.iter().flat_map(Series::extent).chain(corners)
    }
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        let padding = if plot.surface.is_some() { 0.0 } else { 0.04 };
        let x = plot.x.fit(plot.extent().map(|point| point.0), padding);
        let y = plot.y.fit(plot.extent().map(|point| point.1), padding);
        let y_ticks = y.ticks();
        let widest = y_ticks.iter().map(|(_, label)| label.chars().count()).max();
        let left = 33 + CHARACTER_WIDTH * widest.unwrap_or(0).min(LONGEST_TICK);

        let drawing = html! {
            (x_axis(&plot.x, &x.ticks()))
            (y_axis(&plot.y, &y_ticks, left))
            // An inner viewport clips its contents, and this one stretches them too.
            svg viewBox={ "0 0 " (PATH_UNITS) " " (PATH_UNITS) } preserveAspectRatio="none" {
                @if let Some(surface) = &plot.surface { (surface.draw(&x, &y)) }
                @for series in &plot.series { (series.draw_band(&x, &y)) }
                @for series in &plot.series { (series.draw_line(&x, &y)) }
            }
            rect width="100%" height="100%" fill="none" stroke="currentColor" opacity="0.35" {}
            @for series in &plot.series { (series.draw_markers(&x, &y)) }
        };
        let surface_key = plot.surface.iter().filter_map(Surface::key);
        Self {
            legend: plot.series.iter().filter_map(Series::key).chain(surface_key).collect(),
            title: plot.title,
            caption: plot.caption,
            drawing,
            height: HEIGHT,
            margins: Margins { top: 8, right: 16, bottom: 42, left },
        }
    }
}

fn x_axis(axis: &Axis, ticks: &[(f64, String)]) -> Markup {
    html! {
        g text-anchor="middle" {
            @for (at, label) in ticks {
                line x1=(share(*at)) x2=(share(*at)) y2="100%" stroke="currentColor" opacity="0.1" {}
                text x=(share(*at)) y=(HEIGHT + 17) opacity="0.8" { (shortened(label, LONGEST_TICK)) }
            }
            text x="50%" y=(HEIGHT + 35) { (shortened(&axis.label, LONGEST_LABEL)) }
        }
    }
}

fn y_axis(axis: &Axis, ticks: &[(f64, String)], margin: usize) -> Markup {
    html! {
        @for (at, label) in ticks {
            @let y = share(1.0 - at);
            line x2="100%" y1=(y) y2=(y) stroke="currentColor" opacity="0.1" {}
            text x="-6" y=(y) dy="4" text-anchor="end" opacity="0.8" { (shortened(label, LONGEST_TICK)) }
        }
        text transform={ "translate(-" (margin - 12) " " (HEIGHT / 2) ") rotate(-90)" }
            text-anchor="middle" { (shortened(&axis.label, LONGEST_LABEL)) }
    }
}
