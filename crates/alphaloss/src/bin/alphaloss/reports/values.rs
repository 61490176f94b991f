//! A few rows of the data, in the form that a reader can best judge.

use anyhow::Result;
use datasets::encoding::Inputs;
use datasets::{Dataset, Format};
use report::{Cell, Picture, shortened, significant};

use crate::args::Source;
use crate::summaries::{brief, first_few};

const MOST_COLUMNS: usize = 24;
const MOST_CHARACTERS: usize = 400;

/// Column names, and the cells of each row shown.
type Values = (Vec<String>, Vec<Vec<Cell>>);

pub fn of(data: &Dataset, shown: &[usize], source: &Source) -> Result<Values> {
    let is_table =
        !matches!(data.layout.format, Some(Format::Svmlight | Format::Idx | Format::Npy));
    match data.encoding.image_shape() {
        Some(shape) => pictures(data, shown, shape),
        None if is_table && source.data.is_file() => as_written(data, shown, source),
        None => Ok(as_features(data, shown)),
    }
}

fn pictures(data: &Dataset, shown: &[usize], [height, width]: [usize; 2]) -> Result<Values> {
    let pixels = data.rows.matrix.select(shown).to_dense();
    let (darkest, lightest) = pixels
        .fold((0.0, 0.0), |(low, high): (f64, f64), &pixel| (low.min(pixel), high.max(pixel)));
    let bytes =
        pixels.mapv(|pixel| (255.0 * (pixel - darkest) / (lightest - darkest)).round() as u8);
    let picture = |row: ndarray::ArrayView1<u8>| {
        Ok(vec![Picture::new(width as u32, height as u32, &row.to_vec())?.into()])
    };
    Ok((vec!["Picture".into()], bytes.rows().into_iter().map(picture).collect::<Result<_>>()?))
}

/// Reads the file again, since keeping the text of every row for the sake of a few would dwarf the matrix.
fn as_written(data: &Dataset, shown: &[usize], source: &Source) -> Result<Values> {
    let keep = match data.encoding.inputs() {
        Inputs::Table { width, columns, header } if *width > MOST_COLUMNS => {
            let used = columns.iter().map(|column| {
                if *header { column.name.clone() } else { column.position.to_string() }
            });
            data.rows
                .kept
                .iter()
                .map(|kept| kept.name.clone())
                .chain(used)
                .take(MOST_COLUMNS)
                .collect()
        }
        _ => vec!["*".into()],
    };
    let label = data.encoding.label().map(|label| &label.name);
    let (mut names, mut values) = (Vec::new(), vec![Vec::new(); shown.len()]);
    for rows in
        data.encoding.batches(source.input(), &datasets::Options { keep, ..source.reading() })?
    {
        let rows = rows?;
        let columns = || rows.kept.iter().filter(|column| Some(&column.name) != label);
        names = columns().map(|column| brief(&column.name)).collect();
        for (values, &row) in values.iter_mut().zip(shown) {
            let offset = data.rows.origins.data_row(row).checked_sub(rows.origins.data_row(0));
            if let Some(row) =
                offset.map(|offset| offset as usize).filter(|&row| row < rows.matrix.dim().0)
            {
                *values = columns()
                    .map(|column| Cell::new(shortened(column.get(row), MOST_CHARACTERS)))
                    .collect();
            }
        }
    }
    Ok((names, values))
}

fn as_features(data: &Dataset, shown: &[usize]) -> Values {
    let describe = |&row: &usize| {
        let values = data.rows.matrix.select(&[row]).to_dense();
        let non_zero: Vec<_> =
            values.iter().enumerate().filter(|(_, value)| **value != 0.0).collect();
        let named = non_zero.into_iter().map(|(feature, &value)| {
            format!("{}: {}", brief(&data.encoding.feature_name(feature)), significant(value, 4))
        });
        let kept = data
            .rows
            .kept
            .iter()
            .map(|column| Cell::new(shortened(column.get(row), MOST_CHARACTERS)));
        kept.chain([Cell::new(first_few(named).join(", "))]).collect()
    };
    let names = data
        .rows
        .kept
        .iter()
        .map(|column| brief(&column.name))
        .chain(["Features other than 0".into()]);
    (names.collect(), shown.iter().map(describe).collect())
}
