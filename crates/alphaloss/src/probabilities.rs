//! Reads the probabilities that someone else's model gave to the rows of a data set.

use datasets::{Dataset, Encoding, Input, Place};
use ndarray::{Array2, Axis};

use crate::corrections::row_numbered;
use crate::{Error, Result};

/// What an empty cell becomes, so that it is no probability.
const MISSING: f64 = -1.0;

/// The columns `p_<class>` of a file, as labelled rows × classes, with the place of each row in it.
///
/// Its lines follow the data rows, or those with a label, unless a column `row` numbers them.
pub(crate) fn read(input: Input<'_>, data: &Dataset) -> Result<(Array2<f64>, Vec<Place>)> {
    let classes = data.encoding.classes();
    let columns = Encoding::numeric(classes.iter().map(|class| (format!("p_{class}"), MISSING)))?;
    let reading = datasets::Options { keep: vec!["*".into()], ..Default::default() };
    let mut table = Array2::zeros((0, classes.len()));
    let (mut places, mut numbers) = (Vec::new(), Vec::new());
    for batch in columns.batches(input, &reading).map_err(unreadable)? {
        let batch = batch.map_err(unreadable)?;
        let lines = 0..batch.matrix.dim().0;
        table.append(Axis(0), batch.matrix.to_dense().view()).expect("each class has a column");
        places.extend(lines.clone().map(|line| batch.origins.place(line)));
        if let Some(column) = batch.kept.iter().find(|kept| kept.name.eq_ignore_ascii_case("row")) {
            numbers.extend(lines.map(|line| column.get(line).parse().unwrap_or(f64::NAN)));
        }
    }

    let in_file = |cause: Error| Error::InFile { place: input.name(), cause: cause.into() };
    let (rows, found) = (data.rows.matrix.dim().0, places.len());
    let data_rows = rows + data.unlabelled.data_rows.len();
    if found != rows && found != data_rows {
        return Err(in_file(Error::ProbabilityRows { found, expected: data_rows }));
    }
    let mut lines = vec![None; rows];
    for line in 0..found {
        let row = match numbers.get(line) {
            Some(&number) => row_numbered(data, number),
            None if found == rows => Some(line),
            None => row_numbered(data, (line + 1) as f64),
        };
        row.into_iter().for_each(|row| lines[row] = Some(line));
    }
    let line_of = |(row, line): (usize, Option<usize>)| {
        line.ok_or_else(|| in_file(Error::NoProbabilities(data.rows.origins.data_row(row))))
    };
    let lines: Vec<usize> = lines.into_iter().enumerate().map(line_of).collect::<Result<_>>()?;
    Ok((table.select(Axis(0), &lines), lines.iter().map(|&line| places[line].clone()).collect()))
}

fn unreadable(error: datasets::Error) -> Error {
    match error.kind() {
        datasets::Error::Io(_) => error.into(),
        _ => Error::UnreadableProbabilities(error),
    }
}
