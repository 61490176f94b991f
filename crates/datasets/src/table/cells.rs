//! A run of cells from one column, held in about the space that their features will take.

use std::borrow::Cow;

use super::{Interner, Texts};

use crate::error::Fault;
use crate::matrix::{Element, Precision, Values};
use crate::value::number;
use crate::value::spelling::MissingCodes;
use crate::{Decimal, Result};

/// A finite number, or an index into the run's distinct texts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Number(f64),
    Text(usize),
}

pub const VERBATIM: &str = "a verbatim column holds only texts";

/// The index of a text travels as the payload of a NaN.
const NAN_64: u64 = 0x7ff8 << 48;
const NAN_32: u32 = 0x7fc0 << 16;
const PAYLOAD_32: u32 = (1 << 22) - 1;

#[derive(Clone, Debug)]
enum Packed {
    Bytes(Box<[u8]>),
    /// No numbers, and few texts.
    Codes(Box<[u8]>),
    Singles(Box<[f32]>),
    Doubles(Box<[f64]>),
}

#[derive(Clone, Debug)]
pub struct Cells {
    packed: Packed,
    texts: Option<Box<Texts>>,
    /// The numbers are dates, as days since 1970.
    pub days: bool,
    /// The lists that the numbers stand for.
    pub vectors: Option<Box<Vectors>>,
}

/// A list of numbers for each row. A missing number is NaN.
#[derive(Clone, Debug)]
pub struct Vectors {
    pub width: usize,
    pub values: Values,
}

impl Vectors {
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        (row * self.width..(row + 1) * self.width).map(|at| self.values.get(at))
    }
}

impl Cells {
    /// Numbers, each NaN among them becoming the empty text.
    pub fn from_numbers(values: Vec<f64>) -> Self {
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Self::pack(values, Texts::default());
        }
        let mut builder = Builder::new(values.len());
        for value in values {
            if value.is_finite() {
                builder.number(value)
            } else {
                builder.text(&number::spell(value))
            }
        }
        builder.finish()
    }

    /// Lists of `width` numbers, end to end. One that is all NaN is a gap.
    pub fn from_vectors(values: Vec<f64>, width: usize) -> Self {
        let mark =
            |row: &[f64]| if row.iter().all(|value| value.is_nan()) { f64::NAN } else { 0.0 };
        let marks = Self::from_numbers(values.chunks(width).map(mark).collect());
        Self {
            vectors: Some(Box::new(Vectors { width, values: Values::narrowest(values) })),
            ..marks
        }
    }

    fn pack(values: Vec<f64>, texts: Texts) -> Self {
        let codes = texts.len();
        let single = |&value: &f64| match value.is_nan() {
            true => f32::from_bits(NAN_32 | value.to_bits() as u32),
            false => value as f32,
        };
        let packed = if codes <= 256 && values.iter().all(|value| value.is_nan()) {
            Packed::Codes(values.iter().map(|value| value.to_bits() as u8).collect())
        } else {
            match Precision::of(&values) {
                Precision::U8 if codes == 0 => {
                    Packed::Bytes(values.iter().map(|&value| u8::narrow(value)).collect())
                }
                Precision::U8 | Precision::F32 if codes <= PAYLOAD_32 as usize => {
                    Packed::Singles(values.iter().map(single).collect())
                }
                _ => Packed::Doubles(values.into()),
            }
        };
        Self { packed, texts: (codes > 0).then(|| Box::new(texts)), days: false, vectors: None }
    }

    pub fn len(&self) -> usize {
        match &self.packed {
            Packed::Bytes(bytes) | Packed::Codes(bytes) => bytes.len(),
            Packed::Singles(values) => values.len(),
            Packed::Doubles(values) => values.len(),
        }
    }

    /// A type that holds every number here.
    pub fn precision(&self) -> Precision {
        match self.vectors.as_deref() {
            Some(Vectors { values: Values::F32(_), .. }) => return Precision::F32,
            Some(_) => return Precision::F64,
            None => {}
        }
        match self.packed {
            Packed::Bytes(_) | Packed::Codes(_) => Precision::U8,
            Packed::Singles(_) => Precision::F32,
            Packed::Doubles(_) => Precision::F64,
        }
    }

    pub fn get(&self, row: usize) -> Cell {
        match &self.packed {
            Packed::Bytes(bytes) => Cell::Number(bytes[row].into()),
            Packed::Codes(codes) => Cell::Text(codes[row].into()),
            Packed::Singles(values) => unpack_single(values[row]),
            Packed::Doubles(values) => unpack_double(values[row]),
        }
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Cell)) {
        match &self.packed {
            Packed::Bytes(bytes) => bytes
                .iter()
                .enumerate()
                .for_each(|(row, &byte)| visit(row, Cell::Number(byte.into()))),
            Packed::Codes(codes) => codes
                .iter()
                .enumerate()
                .for_each(|(row, &code)| visit(row, Cell::Text(code.into()))),
            Packed::Singles(values) => {
                values.iter().enumerate().for_each(|(row, &value)| visit(row, unpack_single(value)))
            }
            Packed::Doubles(values) => {
                values.iter().enumerate().for_each(|(row, &value)| visit(row, unpack_double(value)))
            }
        }
    }

    /// The numbers as doubles, with NaN for each text. `buffer` is used if they are stored otherwise.
    pub fn doubles<'a>(&'a self, buffer: &'a mut Vec<f64>) -> &'a [f64] {
        buffer.clear();
        match &self.packed {
            Packed::Bytes(bytes) => buffer.extend(bytes.iter().copied().map(f64::from)),
            Packed::Codes(codes) => buffer.resize(codes.len(), f64::NAN),
            Packed::Singles(values) => buffer.extend(values.iter().copied().map(f64::from)),
            Packed::Doubles(values) => return values,
        }
        buffer
    }

    /// The index of a row's text, in a run that was read verbatim.
    pub fn code(&self, row: usize) -> usize {
        match self.get(row) {
            Cell::Text(code) => code,
            Cell::Number(_) => unreachable!("{VERBATIM}"),
        }
    }

    pub fn text(&self, code: usize) -> &str {
        self.texts.as_ref().map_or("", |texts| texts.get(code))
    }

    /// The distinct texts, in order of first appearance.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.texts.as_ref().map_or(0, |texts| texts.len())).map(|code| self.text(code))
    }

    /// Each distinct text with its number of rows.
    pub fn counted_texts(&self) -> impl Iterator<Item = (&str, usize)> {
        let mut counts = vec![0; self.texts().len()];
        if !counts.is_empty() {
            self.for_each(|_, cell| {
                if let Cell::Text(code) = cell {
                    counts[code] += 1;
                }
            });
        }
        self.texts().zip(counts)
    }

    /// Adds one value for each row. A fault points at the first row of the text that `convert` refused.
    pub fn map_into<T: Copy>(
        &self,
        values: &mut Vec<T>,
        mut number: impl FnMut(f64) -> T,
        mut convert: impl FnMut(&str) -> Result<T>,
    ) -> Result<(), Fault> {
        let first_row = |code| self.position(|cell| cell == Cell::Text(code)).unwrap_or(0);
        let converted = (self.texts().enumerate())
            .map(|(code, text)| convert(text).map_err(|error| error.at(first_row(code))))
            .collect::<Result<Vec<T>, Fault>>()?;
        values.reserve(self.len());
        self.for_each(|_, cell| {
            values.push(match cell {
                Cell::Number(value) => number(value),
                Cell::Text(code) => converted[code],
            });
        });
        Ok(())
    }

    pub fn spelling(&self, row: usize) -> Cow<'_, str> {
        match self.get(row) {
            Cell::Number(value) => number::spell(value).into(),
            Cell::Text(code) => self.text(code).into(),
        }
    }

    pub fn position(&self, wanted: impl Fn(Cell) -> bool) -> Option<usize> {
        (0..self.len()).find(|&row| wanted(self.get(row)))
    }

    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        match &self.vectors {
            Some(vectors) => {
                Self::from_vectors(rows.flat_map(|row| vectors.row(row)).collect(), vectors.width)
            }
            None => self.rebuild(rows.map(|row| Some(self.get(row)))),
        }
    }

    /// A run of these cells, where `None` is a gap.
    fn rebuild(&self, cells: impl ExactSizeIterator<Item = Option<Cell>>) -> Self {
        let mut builder = Builder::new(cells.len());
        for cell in cells {
            match cell {
                Some(Cell::Number(value)) => builder.number(value),
                Some(Cell::Text(code)) => builder.text(self.text(code)),
                None => builder.text(""),
            }
        }
        Self { days: self.days, ..builder.finish() }
    }

    /// Empties the cells that hold one of the codes, and returns how many there were.
    pub fn clear(&mut self, codes: &MissingCodes<'_>, decimal: Decimal) -> usize {
        let listed: Vec<_> = self.texts().map(|text| codes.has_text(text, decimal)).collect();
        let is_code = |cell| match cell {
            Cell::Number(value) => !self.days && self.vectors.is_none() && codes.has_number(value),
            Cell::Text(code) => listed[code],
        };
        let cells = || (0..self.len()).map(|row| self.get(row));
        let found = cells().filter(|&cell| is_code(cell)).count();
        if found > 0 {
            *self = self.rebuild(cells().map(|cell| (!is_code(cell)).then_some(cell)));
        }
        found
    }

    /// Replaces a few texts by numbers in place. Does nothing, and says so, unless each has one.
    pub fn recode(&mut self, number: impl Fn(&str) -> Option<u8>) -> bool {
        let (Packed::Codes(codes), Some(texts)) = (&mut self.packed, &self.texts) else {
            return false;
        };
        let Some(numbers) = texts.iter().map(number).collect::<Option<Vec<_>>>() else {
            return false;
        };
        codes.iter_mut().for_each(|code| *code = numbers[usize::from(*code)]);
        (self.packed, self.texts) = (Packed::Bytes(std::mem::take(codes)), None);
        true
    }
}

#[inline(always)]
fn unpack_single(value: f32) -> Cell {
    if value.is_nan() {
        Cell::Text((value.to_bits() & PAYLOAD_32) as usize)
    } else {
        Cell::Number(value.into())
    }
}

#[inline(always)]
fn unpack_double(value: f64) -> Cell {
    if value.is_nan() { Cell::Text(value.to_bits() as u32 as usize) } else { Cell::Number(value) }
}

#[derive(Clone, Default)]
pub struct Builder {
    values: Vec<f64>,
    /// Boxed, so that the builders of many numeric columns lie close together.
    interner: Option<Box<Interner>>,
}

impl Builder {
    pub fn new(rows: usize) -> Self {
        Self { values: Vec::with_capacity(rows), interner: None }
    }

    /// Adds a finite number.
    #[inline(always)]
    pub fn number(&mut self, value: f64) {
        self.values.push(value);
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        let code = self.interner.get_or_insert_default().intern(text);
        self.values.push(f64::from_bits(NAN_64 | u64::from(code)));
    }

    /// Adds a number if the text is a bare one and need not stay `verbatim`, and else the text.
    /// Leading zeros may mark a code, so they stay too.
    #[inline]
    pub fn add(&mut self, text: &str, verbatim: bool, decimal: Decimal) {
        match if verbatim || number::is_padded(text) { None } else { number::plain(text, decimal) }
        {
            Some(value) => self.number(value),
            None => self.text(text),
        }
    }

    pub fn finish(self) -> Cells {
        Cells::pack(self.values, self.interner.map(|interner| interner.texts).unwrap_or_default())
    }
}
