//! Labelled images, as MNIST and its look-alikes store them.

use std::path::Path;

use ndarray::{Array2, Axis};

use crate::{Error, Result, idx, source};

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
        let load = |path: &Path| {
            source::read(path)
                .and_then(idx::parse)
                .map_err(|e| e.in_file(&path.display().to_string()))
        };
        let name = images.as_ref().display().to_string();
        let (shape, pixels) = load(images.as_ref())?;
        let (label_shape, values) = load(labels.as_ref())?;
        if shape.len() == 1 && label_shape.len() > 1 {
            return Err(Error::Swapped {
                labels: labels.as_ref().display().to_string(),
            }
            .in_file(&name));
        }
        if shape[0] != values.len() {
            return Err(Error::LabelCount {
                rows: shape[0],
                labels: values.len(),
            }
            .in_file(&name));
        }
        let pixels = Array2::from_shape_vec((shape[0], pixels.len() / shape[0]), pixels)
            .expect("the size was checked");
        Ok(Self {
            pixels,
            labels: values,
        })
    }

    /// Reads one half of a folder with MNIST's file names, with or without `.gz`.
    pub fn mnist(folder: impl AsRef<Path>, part: MnistPart) -> Result<Self> {
        let prefix = match part {
            MnistPart::Train => "train",
            MnistPart::Test => "t10k",
        };
        // Some unpackers turn the last hyphen but one into a dot.
        let find = |content: &str, rank: u8| {
            let paths = [("-", ".gz"), ("-", ""), (".", "")].map(|(joint, suffix)| {
                folder
                    .as_ref()
                    .join(format!("{prefix}-{content}{joint}idx{rank}-ubyte{suffix}"))
            });
            paths
                .iter()
                .find(|path| path.is_file())
                .unwrap_or(&paths[0])
                .clone()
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
        Ok(self.select(&crate::rows_of_classes(&self.labels, classes)?))
    }
}
