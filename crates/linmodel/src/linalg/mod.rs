//! Matrix views, vector kernels and passes over the rows, on any number of threads with the same bits.

mod by_class;
pub(crate) mod features;
mod fenwick;
mod hash;
pub(crate) mod kernel;
mod model;
pub(crate) mod parallel;
pub(crate) mod pass;
mod simd;

pub(crate) use by_class::{ByClass, CYCLES_PER_CLASS, argmax, block_rows};
pub(crate) use features::{
    ColumnIndex, ColumnSample, Picker, Selection, Storage, Stored, with_entries, with_view,
};
pub use features::{CsrIndices, CsrValues, CsrView, Features};
pub(crate) use fenwick::Fenwick;
pub(crate) use hash::{hash, mix};
pub use model::LinearModel;
pub(crate) use pass::{Coefficients, Moments, PowerSums, Powers, Precision};
pub use simd::instruction_set;
pub(crate) use simd::{level, vectorized};
