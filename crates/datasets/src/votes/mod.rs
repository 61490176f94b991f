//! Tables of votes: one vote a row, or one column for each annotator.

mod columns;
mod features;
mod labels;
mod names;

use std::borrow::Cow;

pub use columns::{VoteColumns, named_like_votes};
pub use features::ItemFeatures;
use labels::Labels;
pub use labels::abstaining_class;
use names::{Item, item_key, number};

use crate::read::{self, Hints, Request};
use crate::reader::Reader;
use crate::roles::Roles;
use crate::{Diagnostic, Error, Input, KeptColumn, Layout, Options, Origins, Result, Task};

/// Votes, with the names of their items, annotators and classes.
///
/// ```
/// use datasets::{Input, Options, VoteColumns, VoteTable};
///
/// let sheet = Input::Bytes(b"id;Ann;Bo\na;cat;Cat\nb;dog;\nc;cat;dog\n");
/// let votes = VoteTable::read(sheet, None, &VoteColumns::default(), &Options::default())?;
/// assert_eq!((votes.annotators, votes.classes), (vec!["Ann".into(), "Bo".into()], vec!["cat".into(), "dog".into()]));
/// assert_eq!(votes.item, [0, 1, 2, 0, 2]);
/// # Ok::<(), datasets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoteTable {
    /// The name of the column of items.
    pub item_column: String,
    /// In order of first appearance or, with features, in their order. Some may have no vote.
    pub items: Vec<String>,
    /// In order of first appearance.
    pub annotators: Vec<String>,
    /// Sorted.
    pub classes: Vec<String>,
    /// For each vote, an index into `items`.
    pub item: Vec<u32>,
    /// For each vote, an index into `annotators`.
    pub annotator: Vec<u32>,
    /// For each vote, an index into `classes`.
    pub label: Vec<u32>,
    /// The features, if a table of them was given.
    pub features: Option<ItemFeatures>,
    /// How the votes were written.
    pub layout: Layout,
    /// What was left out or merged among the votes.
    pub diagnostics: Vec<Diagnostic>,
}

impl VoteTable {
    /// Reads `votes`, and the features of their items from `data`, which is opened twice.
    ///
    /// The data has a column named as the items' is, or else the items are numbers of its rows. The
    /// overrides of layout in `options` apply to the votes, and the roles of columns to the data.
    pub fn read(
        votes: Input<'_>,
        data: Option<Input<'_>>,
        columns: &VoteColumns,
        options: &Options,
    ) -> Result<Self> {
        let in_votes = |error: Error| error.in_file(&votes.name());
        let mut cells = Cells::read(votes, columns, options, data.is_some()).map_err(in_votes)?;
        let (mut table, items) = Self::of(&mut cells, options).map_err(in_votes)?;
        match data {
            None => table.items = items.into_iter().map(|item| item.name).collect(),
            Some(data) => {
                let vote_columns = cells.labels.iter().chain(&cells.annotator);
                let source = features::Source {
                    name: votes.name(),
                    names: &cells.reader.opened.names,
                    vote_columns: vote_columns.map(|column| column.name.as_str()).collect(),
                    origins: &cells.origins,
                    item_column: &table.item_column,
                    by_row: cells.item.is_none(),
                };
                let joined = source.join(&items, data, options)?;
                table.item.iter_mut().for_each(|item| *item = joined.places[*item as usize]);
                (table.items, table.features) = (joined.names, Some(joined.features));
            }
        }
        Ok(table)
    }

    fn of(cells: &mut Cells, options: &Options) -> Result<(Self, Vec<Item>)> {
        let (layout, rows) = (cells.reader.opened.layout.clone(), cells.origins.len());
        for column in &mut cells.labels {
            column.cells.clear(&options.missing, layout.decimal);
        }
        let labels = Labels::of(&cells.labels, options, layout.decimal.unwrap_or_default())?;
        let (items, item_of_row) = match &cells.item {
            Some(column) => number(column, item_key),
            None => {
                let item = |row| Item { name: cells.origins.data_row(row).to_string(), row };
                ((0..rows).map(item).collect(), (0..rows as u32).map(Some).collect())
            }
        };
        let key: fn(&str) -> Cow<str> = match options.exact_spelling {
            true => |name| name.into(),
            false => |name| item_key(name).to_lowercase().into(),
        };
        let named = cells.annotator.as_ref().map(|column| number(column, key));
        let mut table = Self {
            item_column: cells.item.as_ref().map_or("row".into(), |column| column.name.clone()),
            items: Vec::new(),
            annotators: match &named {
                Some((names, _)) => names.iter().map(|found| found.name.clone()).collect(),
                None => cells.labels.iter().map(|column| column.name.clone()).collect(),
            },
            classes: labels.classes,
            item: Vec::new(),
            annotator: Vec::new(),
            label: Vec::new(),
            features: None,
            layout,
            diagnostics: cells.reader.diagnostics().chain(labels.diagnostics).collect(),
        };
        for (column, votes) in (0..).zip(&labels.by_column) {
            for &(row, label) in votes {
                let needed = |id: Option<u32>, column: &Option<KeptColumn>| {
                    id.ok_or_else(|| {
                        let reason = "this row has a vote, so the cell cannot be empty; fill it";
                        let name = column.as_ref().map_or("", |column| &column.name);
                        cells
                            .origins
                            .locate(Error::InvalidArgument(reason.into()).at(row as usize), name)
                    })
                };
                let annotator = named.as_ref().map_or(Some(column), |(_, ids)| ids[row as usize]);
                table.item.push(needed(item_of_row[row as usize], &cells.item)?);
                table.annotator.push(needed(annotator, &cells.annotator)?);
                table.label.push(label);
            }
        }
        if !options.exact_spelling {
            let is_matrix = named.is_none() && table.label.len() == rows * cells.labels.len();
            let found =
                abstaining_class(&table.classes, &table.annotator, &table.label, is_matrix)?;
            found.into_iter().for_each(|class| table.abstain(class));
        }
        match &table.classes[..] {
            [] => Err(Error::AllUnlabelled),
            [class] => Err(Error::OneClass { class: class.clone(), rows: table.label.len() }),
            _ => Ok((table, items)),
        }
    }

    /// Drops a class and its votes.
    fn abstain(&mut self, class: u32) {
        let before = std::mem::take(&mut self.label);
        for ids in [&mut self.item, &mut self.annotator] {
            let mut labels = before.iter();
            ids.retain(|_| labels.next() != Some(&class));
        }
        let others = before.iter().filter(|&&label| label != class);
        self.label = others.map(|&label| label - u32::from(label > class)).collect();
        let (mark, votes) = (self.classes.remove(class as usize), before.len() - self.label.len());
        self.diagnostics.push(Diagnostic::Abstentions { mark, votes });
    }
}

/// The columns of a table of votes, as they are written.
struct Cells<'a> {
    item: Option<KeptColumn>,
    annotator: Option<KeptColumn>,
    labels: Vec<KeptColumn>,
    origins: Origins,
    reader: Reader<'a>,
}

impl<'a> Cells<'a> {
    fn read(
        input: Input<'a>,
        columns: &VoteColumns,
        options: &Options,
        has_data: bool,
    ) -> Result<Self> {
        let opened =
            read::open(input, options, &Hints { names: columns.names(), ..Hints::default() })?;
        let mut ignored = opened.row_labels.clone();
        for name in &options.ignore {
            match has_data {
                true => ignored.extend(opened.names.find(name)?),
                false => ignored.push(opened.names.select(name)?),
            }
        }
        let shape = columns.shape(&opened.names, &ignored)?;
        let plain = Options { task: Task::Unlabelled, ..Options::default() };
        let keep =
            shape.labels.iter().chain(&shape.annotator).chain(&shape.item).copied().collect();
        let roles = Roles { keep, ..Roles::new(&opened.names, &plain)? };
        let mut reader =
            Reader::new(opened, roles, Request { whole: true, ..Request::default() }, &plain)?;
        let mut table = reader.table(Origins::default());
        while reader.read(&mut table)? {}
        let rows = reader.take_apart(table)?.rows;
        if rows.origins.len() == 0 {
            return Err(Error::NoRows);
        }

        let mut labels = rows.kept;
        let mut item = shape.item.and_then(|_| labels.pop());
        let annotator = shape.annotator.and_then(|_| labels.pop());
        let never_repeats = |column: &KeptColumn| {
            let distinct = column.cells.counts().len();
            distinct == rows.origins.len() && crate::classes::are_too_many(distinct, distinct)
        };
        if item.is_none()
            && columns.annotators.is_empty()
            && labels.len() > 2
            && never_repeats(&labels[0])
        {
            item = Some(labels.remove(0));
        }
        Ok(Self { item, annotator, labels, origins: rows.origins, reader })
    }
}
