//! Formats with one row on each line.

use super::blocks::{self, Blocks};
use super::{Request, Source};
use crate::error::Fault;
use crate::table::{Builder, Cells, Origins, Table};
use crate::{Decimal, Result};

/// A line's cells, each with the index of its column. The other columns have gaps.
pub type Row = Vec<(usize, String)>;

pub struct Lines<'a, F> {
    blocks: Blocks<'a>,
    width: usize,
    line: u64,
    /// Gives `None` for a line that is no row.
    parse: F,
}

impl<'a, F: Fn(&str) -> Result<Option<Row>> + Send + Sync> Lines<'a, F> {
    pub fn new(blocks: Blocks<'a>, width: usize, parse: F) -> Self {
        Self { blocks, width, line: 1, parse }
    }
}

impl<F: Fn(&str) -> Result<Option<Row>> + Send + Sync> Source for Lines<'_, F> {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let parse = |block: &blocks::Block| -> Result<(Vec<Cells>, Origins, usize), Fault> {
            let mut builders = vec![Builder::default(); request.columns.len()];
            let (mut origins, mut lines) = (Origins::default(), 0);
            let mut cells = vec![String::new(); self.width];
            for line in blocks::lines(blocks::text(block.bytes())?) {
                if let Some(row) = (self.parse)(line).map_err(|error| error.at(lines))? {
                    cells.iter_mut().for_each(String::clear);
                    row.into_iter().for_each(|(index, cell)| cells[index] = cell);
                    for (builder, wanted) in builders.iter_mut().zip(&request.columns) {
                        builder.add(cells[wanted.index].trim(), wanted.verbatim, Decimal::Point);
                    }
                    origins.push(1, Some(lines as u64));
                }
                lines += 1;
            }
            Ok((builders.into_iter().map(Builder::finish).collect(), origins, lines))
        };
        for (_, parsed) in self.blocks.round(request.whole, parse)? {
            let (columns, origins, lines) =
                parsed.map_err(|fault| fault.counting_from_line(self.line))?;
            table.push(columns);
            table.origins.append(&origins, self.line);
            self.line += lines as u64;
        }
        Ok(self.blocks.end_round())
    }
}
