//! Typed columns in memory.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::{Layout, Opened, Request, Source, Wanted};
use crate::names::Names;
use crate::table::{Cells, Table};
use crate::{Format, Frame, Result};

/// The rows in one run: few enough that their encoded features stay in the cache.
pub fn run_rows(width: usize) -> usize {
    ((32 << 10) / width.max(1)).clamp(128, 4096)
}

/// The rows to take at a time, for a few megabytes.
pub fn batch_rows(width: usize) -> usize {
    ((1 << 19) / width.max(1)).clamp(8, 1 << 16)
}

/// Adds `rows` to a table, from a function that gives a run of a wanted column, by its place in the request.
pub fn push_rows(
    table: &mut Table,
    request: &Request,
    rows: Range<usize>,
    cells: impl Fn(usize, Wanted, Range<usize>) -> Cells + Sync,
) {
    let step = run_rows(request.columns.len());
    let run = |start: usize| -> Vec<_> {
        request
            .columns
            .iter()
            .enumerate()
            .map(|(at, &wanted)| cells(at, wanted, start..rows.end.min(start + step)))
            .collect()
    };
    let starts: Vec<_> = rows.clone().step_by(step).collect();
    let runs: Vec<_> = starts.into_par_iter().map(run).collect();
    runs.into_iter().for_each(|run| table.push(run));
    table.origins.push(rows.len(), None);
}

pub fn open<'a>(frame: Cow<'a, Frame<'a>>, names: Names, format: Option<Format>) -> Opened<'a> {
    Opened {
        rows: Some(frame.rows()),
        ..Opened::new(names, Layout::of(format), FrameSource { frame, next: 0 })
    }
}

struct FrameSource<'a> {
    frame: Cow<'a, Frame<'a>>,
    next: usize,
}

impl Source for FrameSource<'_> {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let rows = self.frame.rows();
        let end = if request.whole {
            rows
        } else {
            rows.min(
                self.next
                    + batch_rows(
                        request
                            .columns
                            .iter()
                            .map(|wanted| self.frame.columns[wanted.index].width())
                            .sum(),
                    ),
            )
        };
        push_rows(table, request, self.next..end, |_, wanted, rows| {
            self.frame.columns[wanted.index].cells(rows, wanted.verbatim)
        });
        self.next = end;
        Ok(end < rows)
    }
}
