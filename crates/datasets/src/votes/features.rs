//! The features of the items, from a table of their own.

use foldhash::HashMap;

use super::names::{Item, item_key};
use crate::names::Names;
use crate::read::{self, Hints};
use crate::wording::{count, quote};
use crate::{
    Dataset, Diagnostic, Encoding, Error, Format, Input, KeptColumn, Matrix, Options, Origins,
    Result, Task,
};

/// One row for each item of a [`VoteTable`](crate::VoteTable).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ItemFeatures {
    /// What the features are. It has no classes.
    pub encoding: Encoding,
    /// The features.
    pub matrix: Matrix,
    /// The table's columns as they are written, but for the item's and those left out.
    pub kept: Vec<KeptColumn>,
    /// What was left out, filled or merged.
    pub diagnostics: Vec<Diagnostic>,
}

/// What the table of votes was like.
pub(super) struct Source<'a> {
    pub name: String,
    pub names: &'a Names,
    /// The columns of labels and annotators, which are no features in any table.
    pub vote_columns: Vec<&'a str>,
    pub item_column: &'a str,
    pub origins: &'a Origins,
    /// Whether the items are its rows, for want of names.
    pub by_row: bool,
}

/// The features, the name of each of their rows, and the row of each item that has been voted on.
pub(super) struct Joined {
    pub features: ItemFeatures,
    pub names: Vec<String>,
    pub places: Vec<u32>,
}

impl Source<'_> {
    /// Reads the features, and finds each item among them.
    pub(super) fn join(
        &self,
        items: &[Item],
        input: Input<'_>,
        options: &Options,
    ) -> Result<Joined> {
        let in_data = |error: Error| error.in_file(&input.name());
        let (data, item_column) = self.read_data(input, options).map_err(in_data)?;
        let Dataset { rows, encoding, diagnostics, .. } = data;
        let (mut matrix, mut kept) = (rows.matrix, rows.kept);
        let count = rows.origins.len();
        let (names, places) = match item_column.and_then(|_| kept.pop()) {
            Some(names) => {
                let firsts = first_rows(&names, &kept, &rows.origins).map_err(in_data)?;
                if firsts.len() < count {
                    matrix = matrix.select(&firsts);
                    kept.iter_mut().for_each(|column| column.cells = column.cells.select(&firsts));
                }
                let names: Vec<_> = firsts.iter().map(|&row| names.get(row).to_owned()).collect();
                let known: HashMap<_, _> =
                    names.iter().map(|name| item_key(name)).zip(0..).collect();
                let place = |item: &Item| {
                    let reason =
                        || format!("item {} is not in {}", quote(&item.name), input.name());
                    known
                        .get(&item_key(&item.name))
                        .copied()
                        .ok_or_else(|| self.refuse(item, reason()))
                };
                let places = items.iter().map(place).collect::<Result<_>>()?;
                (names, places)
            }
            None => {
                let (first, places) = self.positions(items, count, &input.name())?;
                ((first..first + count).map(|row| row.to_string()).collect(), places)
            }
        };
        Ok(Joined { features: ItemFeatures { encoding, matrix, kept, diagnostics }, names, places })
    }

    /// If the data has the items' column, that is the last one kept.
    fn read_data(&self, input: Input<'_>, options: &Options) -> Result<(Dataset, Option<usize>)> {
        let Options { use_anyway, text, categorical, missing, terms, exact_spelling, .. } =
            options.clone();
        let mut reading = Options {
            task: Task::Unlabelled,
            use_anyway,
            text,
            categorical,
            missing,
            terms,
            exact_spelling,
            ..Options::default()
        };
        let opened = read::open(input, &reading, &Hints::default())?;
        let names = &opened.names;
        let mut left_out = Vec::new();
        for name in &options.ignore {
            match self.names.find(name)? {
                Some(_) => left_out.extend(names.find(name)?),
                None => left_out.push(names.select(name)?),
            }
        }
        let mut item = None;
        if names.given && self.names.given {
            for name in self.vote_columns.iter().chain(&["label"]) {
                left_out.extend(names.find(name)?);
            }
            item = names.find(self.item_column)?.filter(|_| !self.by_row);
        }
        if opened.layout.format != Some(Format::Svmlight) {
            let copied =
                (0..names.all.len()).filter(|&at| !left_out.contains(&at) && item != Some(at));
            reading.keep = copied.chain(item).map(|at| names.all[at].clone()).collect();
            reading.ignore = left_out.iter().map(|&at| names.all[at].clone()).collect();
        }
        Ok((Dataset::read(input, &reading)?, item))
    }

    /// The number of the data's first row, and each item's place there, for items that are row numbers.
    fn positions(&self, items: &[Item], rows: usize, data: &str) -> Result<(usize, Vec<u32>)> {
        let size = count(rows, "row");
        if self.by_row && items.len() != rows {
            let reason = format!(
                "this has {} but {data} has {size}; give both a column that names the items",
                count(items.len(), "row")
            );
            return Err(Error::InvalidArgument(reason).in_file(&self.name));
        }
        let lack = format!("{data} has no column {}", quote(self.item_column));
        let numbers: Vec<Option<usize>> =
            items.iter().map(|item| item_key(&item.name).parse().ok()).collect();
        let first = usize::from(!numbers.contains(&Some(0)));
        let place = |(item, number): (&Item, &Option<usize>)| {
            let place = number.map(|number| number - first).filter(|&place| place < rows);
            place.map(|place| place as u32).ok_or_else(|| {
                let reason = format!(
                    "{lack}, and {} is not the number of one of its {size}",
                    quote(&item.name)
                );
                self.refuse(item, reason)
            })
        };
        let places = items.iter().zip(&numbers).map(place).collect::<Result<_>>()?;
        if first == 1 && !numbers.contains(&Some(rows)) {
            let reason = format!(
                "{lack}, and the items could count its rows from 0 or from 1; add that column to it"
            );
            return Err(Error::InvalidArgument(reason).in_file(&self.name));
        }
        Ok((first, places))
    }

    fn refuse(&self, item: &Item, reason: String) -> Error {
        let fault = Error::InvalidArgument(reason).at(item.row);
        self.origins.locate(fault, self.item_column).in_file(&self.name)
    }
}

/// The first row of each item. Its other rows must be copies, as where features stand beside each vote.
fn first_rows(items: &KeptColumn, others: &[KeptColumn], origins: &Origins) -> Result<Vec<usize>> {
    let (mut firsts, mut known) = (Vec::new(), HashMap::default());
    for row in 0..origins.len() {
        let name = items.get(row);
        let first = if name.is_empty() { row } else { *known.entry(item_key(name)).or_insert(row) };
        if first == row {
            firsts.push(row);
        } else if let Some(column) =
            others.iter().find(|column| column.get(row) != column.get(first))
        {
            return Err(origins.locate(Error::ItemDiffers(name.to_owned()).at(row), &column.name));
        }
    }
    Ok(firsts)
}
