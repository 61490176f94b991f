//! Printing for people. Nothing from a user's file reaches a terminal unescaped.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use linmodel::{Progress, Status};
use report::thousands;

use crate::files::Output;
use crate::summaries::Section;

const REDRAW: Duration = Duration::from_millis(120);
const BAR_STEPS: u64 = 100;

/// Whether a character controls a terminal or reorders a line.
fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with escapes in place of the characters that would act on a terminal.
pub fn visible(text: &str) -> Cow<'_, str> {
    escaped(text, acts, |c| c.escape_default().to_string())
}

fn escaped(text: &str, is_unsafe: fn(char) -> bool, escape: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { escape(c) } else { c.to_string() }).collect()
}

/// One line on standard error, such as `note: ...`.
pub fn tell(kind: &str, message: impl Display) {
    aside(&format!("{kind}: {}\n", visible(&message.to_string())));
}

/// Standard error is the last place to complain to, so a failure to write there is dropped.
pub fn aside(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Sections with their titles in a margin.
pub fn layout(sections: &[Section]) -> String {
    let width = sections.iter().map(|section| section.title.chars().count()).max().unwrap_or(0);
    let lines = sections.iter().flat_map(|section| {
        let titles = [section.title].into_iter().chain(std::iter::repeat(""));
        titles
            .zip(&section.lines)
            .map(|(title, line)| format!("{title:width$}  {}\n", visible(line)))
    });
    lines.collect()
}

pub fn print(sections: &[Section]) -> Result<()> {
    Output::standard().write(layout(sections))
}

/// JSON escapes only the ASCII controls by itself.
pub fn print_json(value: &serde_json::Value) -> Result<()> {
    let json = format!("{value:#}\n");
    let json = escaped(&json, |c| !c.is_ascii() && acts(c), |c| format!("\\u{:04x}", c as u32));
    Output::standard().write(&*json)
}

/// A line on standard error that shows work going on, if that is a terminal. It vanishes when dropped.
pub struct Activity(Option<ProgressBar>);

impl Activity {
    pub fn start(doing: &'static str) -> Self {
        Self::styled(doing, "{spinner} {prefix} {msg} {elapsed}")
    }

    /// The bar shows how near the running solve is to `tol`. How many solves will follow is not known.
    pub fn training(tol: f64) -> (Self, Option<Progress>) {
        let activity = Self::styled("Training", "{spinner} {prefix} [{bar:24}] {msg} {elapsed}");
        let progress = activity.0.clone().map(|bar| {
            let passes = AtomicUsize::new(1);
            let report = move |Status { relative_gap, .. }| {
                bar.set_position((BAR_STEPS as f64 * relative_gap.log(tol).min(1.0)) as u64);
                bar.set_message(format!(
                    "pass {}",
                    thousands(passes.fetch_add(1, Ordering::Relaxed))
                ));
                ControlFlow::Continue(())
            };
            Arc::new(report) as Progress
        });
        (activity, progress)
    }

    fn styled(doing: &'static str, template: &str) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(template)
                .expect("the templates are valid")
                .progress_chars("=> ");
            let bar = ProgressBar::new(BAR_STEPS)
                .with_style(style)
                .with_prefix(doing)
                .with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(REDRAW);
            bar
        }))
    }

    /// For work whose results go to the same terminal, and so show the progress themselves.
    pub fn hidden() -> Self {
        Self(None)
    }

    pub fn rows_done(&self, rows: usize) {
        if let Some(bar) = &self.0 {
            bar.set_message(format!("{} rows", thousands(rows)));
        }
    }
}
