//! A table in memory, which is encoded exactly as the same table in a file would be.

#[cfg(feature = "arrow")]
mod arrow;

use std::borrow::Cow;
use std::ops::Range;

use crate::table::{Builder, Cells};
use crate::value::{date, list, number};
use crate::{Decimal, Error, Result, limits};

/// Named, typed columns of equal length.
///
/// ```
/// use datasets::{Dataset, Frame, Input, Options, Series, Task};
///
/// let mut frame = Frame::default();
/// frame.push("age", Series::Numbers(vec![30.0, f64::NAN, 50.0].into()))?;
/// frame.push("plan", Series::Texts(vec!["plus".into(), "basic".into(), "plus".into()]))?;
/// let options = Options { task: Task::Unlabelled, ..Options::default() };
/// let data = Dataset::read(Input::Frame(&frame), &options)?;
/// assert_eq!(data.rows.matrix.to_dense().row(1).to_vec(), [40.0, 1.0, 1.0, 0.0]);
/// # Ok::<(), datasets::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Frame<'a> {
    pub(crate) names: Vec<String>,
    pub(crate) columns: Vec<Series<'a>>,
}

/// The values of one column of a [`Frame`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Series<'a> {
    /// NaN is a gap.
    Numbers(Cow<'a, [f64]>),
    /// The same in single precision.
    Singles(Cow<'a, [f32]>),
    /// Whole numbers that may be too long for a double, as identifiers are.
    Integers(Vec<Option<i64>>),
    /// True or false.
    Booleans(Vec<Option<bool>>),
    /// Microseconds since the start of 1970.
    Timestamps(Vec<Option<i64>>),
    /// Cells as a CSV file with decimal points would hold them. The empty text is a gap.
    Texts(Vec<Cow<'a, str>>),
    /// Lists of numbers of one length, such as embeddings. A list that is all NaN is a gap.
    Vectors {
        /// The lists, end to end.
        values: Cow<'a, [f64]>,
        /// The length of each.
        width: usize,
    },
    /// Texts that repeat.
    Coded {
        /// An index into `texts` for each row. Any other number is a gap.
        codes: Cow<'a, [i64]>,
        /// The distinct texts.
        texts: Vec<String>,
    },
}

impl<'a> Frame<'a> {
    /// Adds a column, which must be as long as the others.
    pub fn push(&mut self, name: impl Into<String>, series: Series<'a>) -> Result<()> {
        let name = name.into();
        limits::check("the number of columns", self.columns.len() + 1, limits::COLUMNS)?;
        if let Series::Vectors { values, width } = &series
            && (values.len().checked_rem(*width) != Some(0)
                || values.iter().any(|value| value.is_infinite()))
        {
            return Err(Error::InvalidArgument(
                "its lists must be of one length, and finite".into(),
            )
            .in_column(&name));
        } else if !self.columns.is_empty() && series.len() != self.rows() {
            let reason =
                format!("it has {} rows, but the other columns have {}", series.len(), self.rows());
            return Err(Error::InvalidArgument(reason).in_column(&name));
        }
        self.names.push(name);
        self.columns.push(series);
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Series::len)
    }
}

impl Series<'_> {
    /// Adds the rows of another part of the same column.
    pub fn append(&mut self, later: Self) {
        match (&mut *self, later) {
            (Self::Numbers(ours), Self::Numbers(later)) => ours.to_mut().extend(&*later),
            (Self::Singles(ours), Self::Singles(later)) => ours.to_mut().extend(&*later),
            (Self::Booleans(ours), Self::Booleans(later)) => ours.extend(later),
            (Self::Integers(ours), Self::Integers(later))
            | (Self::Timestamps(ours), Self::Timestamps(later)) => ours.extend(later),
            (Self::Vectors { values, width }, Self::Vectors { values: later, width: same })
                if *width == same =>
            {
                values.to_mut().extend(&*later)
            }
            (Self::Texts(ours), Self::Texts(later)) => ours.extend(later),
            (Self::Texts(ours), later) => ours.extend(later.spellings()),
            (_, later) => *self = Self::Texts(self.spellings().chain(later.spellings()).collect()),
        }
    }

    fn spellings<'any>(&self) -> impl Iterator<Item = Cow<'any, str>> {
        (0..self.len()).map(|row| self.spelling(row).into_owned().into())
    }

    /// The values in one cell.
    pub(crate) fn width(&self) -> usize {
        if let Self::Vectors { width, .. } = self { *width } else { 1 }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Singles(values) => values.len(),
            Self::Vectors { values, width } => values.len().checked_div(*width).unwrap_or(0),
            Self::Integers(values) | Self::Timestamps(values) => values.len(),
            Self::Booleans(values) => values.len(),
            Self::Texts(texts) => texts.len(),
            Self::Coded { codes, .. } => codes.len(),
        }
    }

    fn spelling(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Numbers(values) => number::spell(values[row]).into(),
            // As a double, 0.1 would be spelled with seventeen digits.
            Self::Singles(values) if values[row].is_nan() => "".into(),
            Self::Singles(values) => values[row].to_string().into(),
            Self::Vectors { values, width } => list::spell(&values[row * width..][..*width]).into(),
            Self::Integers(values) => {
                values[row].map(|value| value.to_string()).unwrap_or_default().into()
            }
            Self::Booleans(values) => {
                values[row].map_or("", |value| if value { "true" } else { "false" }).into()
            }
            Self::Timestamps(values) => values[row].map(date::spell).unwrap_or_default().into(),
            Self::Texts(texts) => texts[row].trim().into(),
            Self::Coded { codes, texts } => usize::try_from(codes[row])
                .ok()
                .and_then(|code| texts.get(code))
                .map_or("", |text| text.trim())
                .into(),
        }
    }

    pub(crate) fn cells(&self, rows: Range<usize>, verbatim: bool) -> Cells {
        let is_exact = |value: &i64| value.unsigned_abs() < 10u64.pow(number::EXACT_DIGITS as u32);
        let numbers = |values: &[Option<i64>], convert: fn(i64) -> f64| {
            Cells::from_numbers(
                values.iter().map(|value| value.map_or(f64::NAN, convert)).collect(),
            )
        };
        match self {
            Self::Numbers(values) if !verbatim => Cells::from_numbers(values[rows].to_vec()),
            Self::Singles(values) if !verbatim => {
                Cells::from_numbers(values[rows].iter().copied().map(f64::from).collect())
            }
            Self::Vectors { values, width } if !verbatim => {
                Cells::from_vectors(values[rows.start * width..rows.end * width].to_vec(), *width)
            }
            Self::Integers(values)
                if !verbatim && values[rows.clone()].iter().flatten().all(is_exact) =>
            {
                numbers(&values[rows], |value| value as f64)
            }
            Self::Timestamps(values) if !verbatim => {
                let mut cells = numbers(&values[rows], date::from_microseconds);
                cells.days = true;
                cells
            }
            _ => {
                let mut builder = Builder::new(rows.len());
                rows.for_each(|row| builder.add(&self.spelling(row), verbatim, Decimal::Point));
                builder.finish()
            }
        }
    }
}
