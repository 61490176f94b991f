//! Tables, plain or shaded.

use std::iter::once;

use crate::error::require_shape;
use crate::text::plain;
use crate::{Picture, Result};

/// One cell. Any string or [`Picture`] converts into one.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) strong: bool,
    pub(crate) shade: Option<f64>,
    pub(crate) picture: Option<Picture>,
}

impl Cell {
    /// A cell of text.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self { text: plain(text), ..Self::default() }
    }

    /// Sets the text in bold if `strong`, as for the best figure of a column.
    pub fn strong(self, strong: bool) -> Self {
        Self { strong, ..self }
    }

    /// Colours the background, from pale at 0 to dark at 1.
    fn shade(self, depth: f64) -> Self {
        let shade = (!depth.is_nan()).then(|| depth.clamp(0.0, 1.0));
        Self { shade, ..self }
    }

    /// Figures may carry a short unit or joining word, as in `12 ms` or `0.1 to 0.2`.
    fn suits_a_column_of_figures(&self) -> bool {
        let letters = self.text.chars().filter(|c| c.is_alphabetic()).count();
        let starts_with_letter = self.text.starts_with(char::is_alphabetic);
        self.picture.is_none() && letters <= 3 && !starts_with_letter
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl From<Picture> for Cell {
    fn from(picture: Picture) -> Self {
        Self { picture: Some(picture), ..Self::default() }
    }
}

/// A header and rows. Columns of figures are set flush right.
///
/// ```
/// use report::{Cell, Table};
///
/// let table = Table::new(["Loss", "Accuracy"])
///     .row(["hinge", "97.1%"])
///     .row([Cell::new("α = 2"), Cell::new("98.4%").strong(true)]);
/// assert!(table.to_markdown().ends_with("| α = 2 | **98.4%** |\n"));
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) caption: Option<String>,
    pub(crate) header: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with these column names and no rows.
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            caption: None,
            header: header.into_iter().map(Cell::new).collect(),
            rows: Vec::new(),
        }
    }

    /// A heat map of `values`, given row by row and shaded from their least to their greatest.
    pub fn heat_map(
        corner: &str,
        rows: &[impl AsRef<str>],
        columns: &[impl AsRef<str>],
        values: &[f64],
        format: impl Fn(f64) -> String,
    ) -> Result<Self> {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let low = finite().fold(f64::INFINITY, f64::min);
        let high = finite().fold(f64::NEG_INFINITY, f64::max);
        Self::grid(corner, rows, columns, values, |value, _| {
            Cell::new(format(value)).shade((value - low) / (high - low))
        })
    }

    /// A confusion matrix. `counts` has a row for each actual class and a column for each
    /// predicted one, row by row. Cells are shaded by their share of the row.
    pub fn confusion(
        classes: &[impl AsRef<str>],
        counts: &[f64],
        format: impl Fn(f64) -> String,
    ) -> Result<Self> {
        Self::grid("Actual ↓ predicted →", classes, classes, counts, |count, row| {
            Cell::new(format(count)).shade(count / row.iter().sum::<f64>())
        })
    }

    fn grid(
        corner: &str,
        rows: &[impl AsRef<str>],
        columns: &[impl AsRef<str>],
        values: &[f64],
        cell: impl Fn(f64, &[f64]) -> Cell,
    ) -> Result<Self> {
        require_shape(rows.len(), columns.len(), values.len())?;
        let table = Self::new(once(corner).chain(columns.iter().map(AsRef::as_ref)));
        let lines = rows.iter().zip(values.chunks(columns.len().max(1)));
        Ok(table.rows(lines.map(|(name, row)| {
            let cells = row.iter().map(|&value| cell(value, row));
            once(Cell::new(name).strong(true)).chain(cells).collect::<Vec<_>>()
        })))
    }

    /// Sets the text above the table.
    pub fn caption(mut self, text: impl AsRef<str>) -> Self {
        self.caption = Some(plain(text));
        self
    }

    /// Adds a row. A short one is padded, and a long one adds unnamed columns.
    pub fn row(mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let row: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        let columns = self.header.len().max(row.len());
        self.header.resize_with(columns, Cell::default);
        self.rows.push(row);
        self
    }

    /// Adds many rows.
    pub fn rows(
        self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Cell>>>,
    ) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// Each row's cells, padded to the width of the header.
    pub(crate) fn body(&self) -> impl Iterator<Item = impl Iterator<Item = &Cell>> {
        static BLANK: Cell =
            Cell { text: String::new(), strong: false, shade: None, picture: None };
        let columns = self.header.len();
        let rows = self.rows.iter();
        rows.map(move |row| (0..columns).map(move |column| row.get(column).unwrap_or(&BLANK)))
    }

    /// Whether each column holds figures. The first names its row, so it never counts.
    pub(crate) fn flush_right(&self) -> Vec<bool> {
        let holds_figures = |column: usize| {
            let mut cells = self.rows.iter().filter_map(|row| row.get(column));
            column > 0 && cells.all(Cell::suits_a_column_of_figures)
        };
        (0..self.header.len()).map(holds_figures).collect()
    }
}
