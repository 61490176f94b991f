//! Labels in a file of their own.

use std::path::Path;

use crate::names::unnamed;
use crate::read::{self, Hints, Opened, Request, Wanted};
use crate::table::{Column, Origins, Table};
use crate::{Error, Format, Input, Options, Result};

/// The labels for `data`. Where both files promise a number of rows, those are compared before either is read.
pub fn read(path: &Path, data: &Opened<'_>, options: &Options) -> Result<Column> {
    let input = Input::path(path);
    let in_file = |error: Error| error.in_file(&input.name());
    let options = Options { encoding: options.encoding.clone(), ..Options::default() };
    let mut opened = read::open(input, &options, &Hints::default()).map_err(in_file)?;
    let names = &opened.names;
    // pandas writes its index beside a series.
    let is_index = |&column: &usize| {
        opened.row_labels.contains(&column) || (names.given && names.all[column] == unnamed(0))
    };
    let index = match (0..names.all.len()).filter(|column| !is_index(column)).collect::<Vec<_>>()[..]
    {
        [index] => index,
        _ if data.names.all.len() == 1 => return Err(Error::Swapped { labels: input.name() }),
        _ => {
            let reason = format!("a file of labels has one column, not {}", names.all.len());
            return Err(in_file(Error::InvalidArgument(reason)));
        }
    };
    let agree = |labels: Option<usize>| match data.rows.zip(labels) {
        Some((rows, labels)) if rows != labels => {
            Err(Error::LabelCount { rows, labels, labels_file: input.name() })
        }
        _ => Ok(()),
    };
    agree(opened.rows)?;
    let request = Request {
        columns: vec![Wanted { index, verbatim: true }],
        whole: true,
        ..Request::default()
    };
    let mut table = Table::new(1, Origins::default());
    while opened.source.read(&request, &mut table).map_err(in_file)? {}
    let mut labels = table.columns.remove(0);
    // It also calls a series without a name `0`, which only the count tells from a label.
    let is_bare = opened.layout.format == Some(Format::Csv) && !opened.names.given;
    if is_bare && data.rows.is_some_and(|rows| rows + 1 == labels.len()) && labels.text(0) == "0" {
        labels = labels.select(&(1..labels.len()).collect::<Vec<_>>());
    }
    agree(Some(labels.len())).map(|()| labels)
}
