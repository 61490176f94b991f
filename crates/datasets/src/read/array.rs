//! The values of a binary array, whose header another module has read.

use std::io::{self, Read};

use ndarray::{Array2, ArrayView2, ShapeBuilder, s};
use rayon::prelude::*;

use super::frame::{batch_rows, push_rows};
use super::stream::Stream;
use super::{Layout, Opened, Request, Source, unsupported};
use crate::matrix::Element;
use crate::names::Names;
use crate::table::Table;
use crate::{Error, Format, Result, Series, limits, memory};

pub struct Header {
    pub format: Format,
    /// The bytes before the values.
    pub length: usize,
    /// Rows first; any further axes are flattened into columns.
    pub shape: Vec<usize>,
    /// NumPy's letter for the type, and its size in bytes.
    pub element: (char, usize),
    pub big_endian: bool,
    pub column_major: bool,
}

/// The bytes after the header, checked against what it promises.
pub struct Payload<'a> {
    stream: Stream<'a>,
    promised: u128,
    found: u64,
    pub rows: usize,
    pub width: usize,
}

impl<'a> Payload<'a> {
    pub fn new(stream: Stream<'a>, header: &Header) -> Result<Self> {
        let product = |sizes: &[usize]| {
            sizes.iter().fold(1u128, |product, &size| product.saturating_mul(size as u128))
        };
        let promised = product(&header.shape)
            .saturating_mul(header.element.1 as u128)
            .saturating_add(header.length as u128);
        if let Some(found) = stream.size.filter(|&size| u128::from(size) != promised) {
            return Err(Error::WrongSize { promised, found });
        }
        let Some((&rows, others)) =
            header.shape.split_first().filter(|_| product(&header.shape) > 0)
        else {
            return Err(Error::NoRows);
        };
        let width = product(others).try_into().unwrap_or(usize::MAX);
        limits::check("the number of columns", width, limits::COLUMNS)?;
        Ok(Self { stream, promised, found: header.length as u64, rows, width })
    }

    /// Reads `rows` rows of values that each take `size` bytes; `decode` converts a buffer of them.
    pub fn read<T>(
        &mut self,
        rows: usize,
        size: usize,
        decode: impl Fn(&[u8], &mut Vec<T>),
    ) -> Result<Vec<T>> {
        let count = rows.saturating_mul(self.width);
        // Until the size of the file has confirmed it, a header earns little memory.
        let trusted =
            if self.stream.size.is_some() { count } else { count.min((64 << 20) / size_of::<T>()) };
        let mut values = Vec::new();
        memory::reserve(&mut values, trusted);
        let mut buffer = Vec::new();
        while values.len() < count {
            let wanted = (count - values.len()).min((128 << 10) / size) * size;
            buffer.clear();
            buffer.reserve(wanted);
            self.found +=
                self.stream.reader.by_ref().take(wanted as u64).read_to_end(&mut buffer)? as u64;
            if buffer.len() < wanted {
                return Err(Error::WrongSize { promised: self.promised, found: self.found });
            }
            memory::reserve(&mut values, wanted / size);
            decode(&buffer, &mut values);
        }
        // Reading to the end also makes gzip check its sum.
        if u128::from(self.found) == self.promised {
            let extra = io::copy(&mut self.stream.reader, &mut io::sink())?;
            if extra > 0 {
                return Err(Error::WrongSize {
                    promised: self.promised,
                    found: self.found + extra,
                });
            }
        }
        values.shrink_to_fit();
        Ok(values)
    }
}

pub fn open<'a>(stream: Stream<'a>, header: &Header) -> Result<Opened<'a>> {
    macro_rules! of {
        ($stored:ty => $held:ty) => { of!($stored => $held, |value| value as $held) };
        ($stored:ty => $held:ty, $convert:expr) => {
            source::<$held>(stream, header, |bytes, big_endian, values| {
                let items = bytes.as_chunks().0.iter();
                match big_endian {
                    true => {
                        values.extend(items.map(|&item| <$stored>::from_be_bytes(item)).map($convert))
                    }
                    false => {
                        values.extend(items.map(|&item| <$stored>::from_le_bytes(item)).map($convert))
                    }
                }
            })
        };
    }
    match header.element {
        ('u' | 'b', 1) => of!(u8 => u8),
        ('i', 1) => of!(i8 => f32),
        ('u', 2) => of!(u16 => f32),
        ('i', 2) => of!(i16 => f32),
        #[cfg(feature = "npy")]
        ('f', 2) => of!(half::f16 => f32, f32::from),
        ('f', 4) => of!(f32 => f32),
        ('u', 4) => of!(u32 => f64),
        ('i', 4) => of!(i32 => f64),
        ('u', 8) => of!(u64 => f64),
        ('i', 8) => of!(i64 => f64),
        ('f', 8) => of!(f64 => f64),
        (letter, size) => Err(unsupported(
            &format!("an array of type {letter:?} of {size} bytes"),
            "save it as integers or floats",
        )),
    }
}

type Decode<T> = fn(&[u8], bool, &mut Vec<T>);

fn source<'a, T: Element + 'a>(
    stream: Stream<'a>,
    header: &Header,
    decode: Decode<T>,
) -> Result<Opened<'a>> {
    if header.column_major && header.shape.len() > 2 {
        return Err(unsupported(
            "a Fortran-order array with more than two axes",
            "save numpy.ascontiguousarray of it",
        ));
    }
    let payload = Payload::new(stream, header)?;
    let names = Names::numbered(payload.width);
    let &Header { element: (_, size), big_endian, column_major, .. } = header;
    let array = Array { left: payload.rows, payload, size, big_endian, column_major, decode };
    Ok(Opened {
        rows: Some(header.shape[0]),
        image: header.shape[1..].try_into().ok(),
        ..Opened::new(names, Layout::of(Some(header.format)), array)
    })
}

struct Array<'a, T> {
    payload: Payload<'a>,
    left: usize,
    size: usize,
    big_endian: bool,
    column_major: bool,
    decode: Decode<T>,
}

impl<T: Element> Source for Array<'_, T> {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let width = self.payload.width;
        let at_once = self.column_major || (request.whole && request.matrix_will_do);
        let rows = if at_once { self.left } else { self.left.min(batch_rows(width)) };
        let values = self
            .payload
            .read(rows, self.size, |bytes, values| (self.decode)(bytes, self.big_endian, values))?;
        self.left -= rows;
        let is_finite = |values: &[T]| {
            values.iter().fold(true, |finite, &value| finite & value.into().is_finite())
        };
        let as_matrix = request.matrix_will_do && values.par_chunks(1 << 16).all(is_finite);
        let array = Array2::from_shape_vec((rows, width).set_f(self.column_major), values)
            .expect("that many were read");
        if as_matrix {
            table.matrix = Some(T::matrix(array));
            table.origins.push(rows, None);
        } else {
            push_columns(array.view(), request, table);
        }
        Ok(self.left > 0)
    }
}

fn push_columns<T: Element>(array: ArrayView2<'_, T>, request: &Request, table: &mut Table) {
    push_rows(table, request, 0..array.nrows(), |_, wanted, rows| {
        let values = array.slice(s![rows, wanted.index]).map(|&value| value.into());
        let (values, _) = values.into_raw_vec_and_offset();
        let rows = 0..values.len();
        Series::Numbers(values.into()).cells(rows, wanted.verbatim)
    });
}
