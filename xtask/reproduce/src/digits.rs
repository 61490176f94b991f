//! Two MNIST digits, split as in the paper.

use std::path::Path;

use anyhow::{Result, ensure};
use datasets::{Images, MnistPart, balanced_split, flip_class, flip_labels};
use ndarray::{Array2, Axis};

use crate::paper;

/// The fewest images of a digit, in each half of the data, that every experiment can work with.
const FEWEST_IMAGES: usize = 500;

pub struct Digits {
    pub pair: [u8; 2],
    /// Training, validation and test rows: the paper's, if the pair has enough images.
    pub sizes: [usize; 3],
    training: Sample,
    test: Sample,
}

/// Images, with class 0 for the first digit of the pair and 1 for the second.
pub struct Sample {
    pub pixels: Array2<u8>,
    pub classes: Vec<u32>,
}

/// Three disjoint samples, each balanced.
pub struct Split {
    pub training: Sample,
    pub validation: Sample,
    pub test: Sample,
}

impl Digits {
    pub fn read(folder: &Path, pair: [u8; 2]) -> Result<Self> {
        let read = |part| -> Result<(Sample, usize)> {
            let Images { pixels, labels } = Images::mnist(folder, part)?.of_classes(&pair)?;
            let classes: Vec<u32> =
                labels.iter().map(|&label| u32::from(label == pair[1])).collect();
            let seconds = classes.iter().sum::<u32>() as usize;
            let rarer = seconds.min(classes.len() - seconds);
            ensure!(
                rarer >= FEWEST_IMAGES,
                "{}: the {part:?} files have {rarer} images of one digit; the experiments need {FEWEST_IMAGES}",
                folder.display()
            );
            Ok((Sample { pixels, classes }, 2 * rarer))
        };
        let (training, most_training) = read(MnistPart::Train)?;
        let (test, most_test) = read(MnistPart::Test)?;
        ensure!(
            training.pixels.ncols() == test.pixels.ncols(),
            "{}: the training and test images differ in size",
            folder.display()
        );
        let validation = paper::VALIDATION_ROWS.min(most_training / 10 * 2);
        let sizes = [
            paper::TRAINING_ROWS.min(most_training - validation),
            validation,
            paper::TEST_ROWS.min(most_test),
        ];
        Ok(Self { pair, sizes, training, test })
    }

    pub fn split(&self, seed: u64) -> Result<Split> {
        let [training, validation, test] = self.sizes;
        let [training, validation] =
            balanced_split(&self.training.classes, [training, validation], seed)?;
        let [test] = balanced_split(&self.test.classes, [test], seed)?;
        Ok(Split {
            training: self.training.select(&training),
            validation: self.training.select(&validation),
            test: self.test.select(&test),
        })
    }
}

/// Whose labels are flipped: the same share of each class, or only class 1's.
#[derive(Clone, Copy)]
pub enum Flipped {
    BothClasses,
    OneClass,
}

impl Sample {
    pub fn flip(&mut self, flipped: Flipped, rate: f64, seed: u64) -> Result<()> {
        self.classes = match flipped {
            Flipped::BothClasses => flip_labels(&self.classes, rate, seed)?,
            Flipped::OneClass => flip_class(&self.classes, &1, rate, seed)?,
        };
        Ok(())
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            pixels: self.pixels.select(Axis(0), rows),
            classes: rows.iter().map(|&row| self.classes[row]).collect(),
        }
    }
}

/// Parses `A,B`.
pub fn parse_pair(text: &str) -> Result<[u8; 2], &'static str> {
    let labels: Result<Vec<u8>, _> = text.split(',').map(|label| label.trim().parse()).collect();
    match labels.as_deref() {
        Ok(&[first, second]) if first != second => Ok([first, second]),
        _ => Err("give two different digits, as in 3,5"),
    }
}

#[cfg(test)]
pub fn shipped() -> Digits {
    Digits::read(&crate::workspace_root().join(super::SHIPPED_IMAGES), paper::DIGITS).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_images_split_as_in_the_paper() {
        let split = shipped().split(0).unwrap();
        for (sample, rows) in
            [(split.training, 11_500), (split.validation, 1_000), (split.test, 2_050)]
        {
            assert_eq!(sample.pixels.dim(), (rows, 784));
            assert_eq!(2 * sample.classes.iter().sum::<u32>() as usize, rows);
        }
    }

    #[test]
    fn a_pair_is_two_different_numbers() {
        assert_eq!(parse_pair("3, 5"), Ok([3, 5]));
        assert!(["3", "3,3", "3,5,8", "a,b", ""].iter().all(|text| parse_pair(text).is_err()));
    }
}
