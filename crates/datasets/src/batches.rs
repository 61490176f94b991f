//! Reading a file to score, in constant memory.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::encoding::{self, Column, Findings, Inputs, Rule};
use crate::locate::locate;
use crate::read::{self, Request, Wanted};
use crate::reader::{Parts, Reader};
use crate::roles::{self, Labels, Roles};
use crate::table::{self, Cell};
use crate::{
    DateOrder, Diagnostic, Encoding, Error, Input, Layout, Matrix, Options, Origins, Result, Rows,
    Task,
};

/// The rows of an input under a given [`Encoding`], a few megabytes at a time. No batch is empty.
///
/// Only the layout is taken from the input. Input without rows is an error, and an error ends the batches.
pub struct Batches<'a> {
    encoding: &'a Encoding,
    reader: Reader<'a>,
    file: String,
    columns: Cow<'a, [Column]>,
    date_order: Option<DateOrder>,
    /// Where the next batch starts, or `None` at the end.
    origins: Option<Origins>,
    any_rows: bool,
    findings: Vec<Findings>,
    unseen_indices: usize,
}

impl Encoding {
    /// Reads every row of an input, without labels.
    pub fn batches<'a>(&'a self, input: Input<'a>, options: &Options) -> Result<Batches<'a>> {
        Batches::new(self, input, options, false).map_err(|error| error.in_file(&input.name()))
    }

    /// Reads the rows that have a label, with their labels and any queries.
    pub fn labelled_batches<'a>(
        &'a self,
        input: Input<'a>,
        options: &Options,
    ) -> Result<Batches<'a>> {
        Batches::new(self, input, options, true).map_err(|error| error.in_file(&input.name()))
    }
}

impl<'a> Batches<'a> {
    fn new(
        encoding: &'a Encoding,
        input: Input<'a>,
        options: &Options,
        labelled: bool,
    ) -> Result<Self> {
        let mut hints = roles::hints(options);
        (hints.decimal, hints.text_lines, hints.stored_types) =
            (encoding.decimal, encoding.text_lines, !encoding.arrow_types);
        match &encoding.inputs {
            Inputs::Table { header: true, columns, .. } => {
                hints.header = true;
                hints.names.extend(
                    columns
                        .iter()
                        .map(|column| &*column.name)
                        .chain(encoding.label.iter().map(|label| &*label.name)),
                );
            }
            Inputs::Table { width, .. } => hints.width = Some(*width),
            Inputs::Indices(indices) => {
                (hints.svmlight, hints.width) = (indices.features() > 1, Some(indices.features()))
            }
        }
        let opened = read::open(input, options, &hints)?;
        let mut roles = Roles::new(&opened.names, options)?;
        let (columns, indices) = locate(encoding, &opened, options, labelled, &mut roles)?;
        if !labelled {
            roles.labels = Labels::None;
        } else if roles.labels == Labels::None {
            return Err(Error::NoLabels);
        }

        let verbatim = |column: &Column| matches!(column.rule, Rule::Category(_) | Rule::Words(_));
        let request = Request {
            columns: columns
                .iter()
                .zip(&indices)
                .map(|(column, &index)| Wanted { index, verbatim: verbatim(column) })
                .collect(),
            matrix_will_do: indices.is_sorted()
                && columns
                    .iter()
                    .all(|column| column.rule.is_plain() && column.missing_codes.is_empty()),
            whole: false,
        };
        let (task, exact_spelling) = encoding
            .classes
            .as_ref()
            .map_or((Task::Numbers, false), |classes| (Task::Classes, classes.is_exact()));
        let missing = [&encoding.missing_codes[..], &options.missing].concat();
        let options = &Options { task, exact_spelling, missing, ..options.clone() };
        Ok(Self {
            encoding,
            reader: Reader::new(opened, roles, request, options)?,
            file: input.name(),
            findings: columns.iter().map(|_| Findings::default()).collect(),
            columns,
            date_order: options.date_order,
            origins: Some(Origins::default()),
            any_rows: false,
            unseen_indices: 0,
        })
    }

    /// How the input is written.
    pub fn layout(&self) -> &Layout {
        &self.reader.opened.layout
    }

    /// The names in the input of the kept columns.
    pub fn kept_names(&self) -> Vec<&str> {
        self.reader.roles.keep.iter().map(|&index| &*self.reader.opened.names.all[index]).collect()
    }

    /// What the batches so far held that the user should know: one note for each column and kind of finding.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let findings = self
            .findings
            .iter()
            .zip(&*self.columns)
            .flat_map(|(findings, column)| findings.diagnostics(&column.name, &column.rule));
        let unseen = (self.unseen_indices > 0)
            .then_some(Diagnostic::UnseenIndices { values: self.unseen_indices });
        self.reader.diagnostics().chain(findings).chain(unseen).collect()
    }

    fn read(&mut self) -> Result<Option<Rows>> {
        while let Some(origins) = self.origins.take() {
            let mut table = self.reader.table(origins);
            let following = self.reader.read(&mut table)?.then(|| table.origins.following());
            let parts = self.reader.take_apart(table)?;
            let rows = (parts.rows.origins.len() > 0).then(|| self.encode(parts)).transpose()?;
            self.origins = following;
            self.any_rows |= rows.is_some();
            if rows.is_some() {
                return Ok(rows);
            } else if self.origins.is_none() && !self.any_rows {
                return Err(self.reader.no_rows());
            }
        }
        Ok(None)
    }

    fn encode(&mut self, Parts { mut features, labels, mut rows, .. }: Parts) -> Result<Rows> {
        if let Some(labels) = &labels {
            rows.target =
                self.reader.target(labels, self.encoding.classes.as_ref(), &rows.origins)?;
        }
        match (&mut rows.matrix, &self.encoding.inputs) {
            (Matrix::Sparse(matrix), Inputs::Indices(indices)) => {
                if let Some(row) = indices.shifted_row(matrix) {
                    return Err(Error::FirstIndex.placed(|place| *place = rows.origins.place(row)));
                }
                self.unseen_indices += indices.apply(matrix)
            }
            (matrix, _) if matrix.dim().0 > 0 => {}
            (matrix, inputs) => {
                let (decimal, date_order) = (self.layout().decimal, self.date_order);
                let resolve =
                    |((cells, total), column): ((&mut table::Column, &mut Findings), &Column)| {
                        cells.clear(&column.missing_codes, decimal);
                        total.add(encoding::resolve(
                            &column.rule,
                            cells,
                            &rows.origins,
                            decimal,
                            date_order,
                        )?);
                        total.check_scoring(&column.rule)?;
                        match first_gap(cells).filter(|_| matches!(inputs, Inputs::Indices(_))) {
                            Some(row) => {
                                Err(Error::NoMean.placed(|place| *place = rows.origins.place(row)))
                            }
                            None => Ok(()),
                        }
                    };
                let columns = features.par_iter_mut().zip(&mut self.findings).zip(&*self.columns);
                for (resolved, column) in
                    columns.map(resolve).collect::<Vec<_>>().into_iter().zip(&*self.columns)
                {
                    resolved.map_err(|error: Error| error.in_column(&column.name))?;
                }
                // One type for every batch keeps a row's score independent of its neighbours.
                *matrix = encoding::assemble(&self.columns, features, false)?;
            }
        }
        Ok(rows)
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Rows>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|error| error.in_file(&self.file)).transpose()
    }
}

fn first_gap(column: &table::Column) -> Option<usize> {
    let (at, run) = column.runs().iter().enumerate().find(|(_, run)| run.texts().len() > 0)?;
    Some(column.start(at) + run.position(|cell| matches!(cell, Cell::Text(_)))?)
}
