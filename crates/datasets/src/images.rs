//! Labelled images, as MNIST and its look-alikes store them.

use std::path::Path;

use ndarray::{Array2, Axis};

use crate::split::too_few_rows;
use crate::{Dataset, Error, Input, Matrix, Options, Result, Rows, Target, Task};

/// One of the two halves of an MNIST folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MnistPart {
    /// The `train-*` files.
    Train,
    /// The `t10k-*` files.
    Test,
}

/// Images with one label each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Images {
    /// One image a row.
    pub pixels: Array2<u8>,
    /// The class of each row.
    pub labels: Vec<u8>,
}

impl Images {
    /// Reads a pair of IDX files, plain or gzipped.
    pub fn read(images: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        let options = Options {
            task: Task::Numbers,
            labels_file: Some(labels.as_ref().into()),
            ..Options::default()
        };
        let is_byte = |&label: &f64| f64::from(label as u8) == label;
        let input = Input::File(images.as_ref());
        match Dataset::read(input, &options)?.rows {
            Rows { matrix: Matrix::U8(pixels), target: Target::Numbers(labels), .. }
                if labels.iter().all(is_byte) =>
            {
                Ok(Self { pixels, labels: labels.iter().map(|&label| label as u8).collect() })
            }
            _ => Err(Error::malformed("image data", "pixels and labels must be bytes")
                .in_file(&input.name())),
        }
    }

    /// Reads one half of a folder with MNIST's file names, with or without `.gz`.
    pub fn mnist(folder: impl AsRef<Path>, part: MnistPart) -> Result<Self> {
        let prefix = match part {
            MnistPart::Train => "train",
            MnistPart::Test => "t10k",
        };
        // Some unpackers turn the second hyphen into a dot.
        let find = |content: &str, rank: u8| {
            let paths = [("-", ".gz"), ("-", ""), (".", "")].map(|(joint, suffix)| {
                folder.as_ref().join(format!("{prefix}-{content}{joint}idx{rank}-ubyte{suffix}"))
            });
            paths.iter().find(|path| path.is_file()).unwrap_or(&paths[0]).clone()
        };
        Self::read(find("images", 3), find("labels", 1))
    }

    /// Copies the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            pixels: self.pixels.select(Axis(0), rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }

    /// Keeps the images of the given classes, each of which must occur.
    pub fn of_classes(&self, classes: &[u8]) -> Result<Self> {
        if let Some(absent) = classes.iter().find(|class| !self.labels.contains(class)) {
            return Err(too_few_rows(absent, 1, 0));
        }
        let rows = (0..self.labels.len()).filter(|&row| classes.contains(&self.labels[row]));
        Ok(self.select(&rows.collect::<Vec<_>>()))
    }
}
