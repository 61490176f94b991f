//! Seeded folds for cross-validation.

use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::error::expect_count;
use crate::metrics::Truth;
use crate::{Error, Result};

/// How rows are split into folds.
///
/// ```
/// use linmodel::{Folds, metrics::Truth};
///
/// let truth = Truth::new(&[0, 0, 1, 1], 2, None)?;
/// let folds = Folds { count: 2, seed: 7, ..Folds::default() }.assign(&truth)?;
/// assert!(folds[0] != folds[1] && folds[2] != folds[3]);
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Folds<'a> {
    /// At least 2; 5 by default. With fewer rows or groups than this, each gets a fold of its own.
    pub count: u8,
    /// Rows that share an id share a fold.
    pub groups: Option<&'a [u32]>,
    /// The same seed gives the same folds.
    pub seed: u64,
    /// The fold of each row, from 0, which overrules the other fields.
    pub given: Option<&'a [u8]>,
}

impl Default for Folds<'_> {
    fn default() -> Self {
        Self {
            count: 5,
            groups: None,
            seed: 0,
            given: None,
        }
    }
}

impl Folds<'_> {
    /// The fold of each row, with each class spread as evenly as it can be.
    ///
    /// Rows of weight 0 join fold 0 and do not move the others. For folds without classes, give every row class 0.
    pub fn assign(&self, truth: &Truth) -> Result<Vec<u8>> {
        match self.given {
            Some(given) => expect_count("fold numbers", truth.ids().len(), given.len())
                .map(|()| given.to_vec()),
            None => stratify(truth, self.groups, self.count, self.seed),
        }
    }
}

fn stratify(truth: &Truth, groups: Option<&[u32]>, count: u8, seed: u64) -> Result<Vec<u8>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut rows: Vec<usize> = truth.weighted_rows().map(|(row, ..)| row).collect();
    let mut folds = vec![0; truth.ids().len()];
    if let Some(groups) = groups {
        expect_count("groups", folds.len(), groups.len())?;
        rows.sort_by_key(|&row| (groups[row], truth.ids()[row]));
        let mut members: Vec<&[usize]> = rows.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
        check_splittable(members.len(), count)?;
        members.shuffle(&mut rng);
        members.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        place_groups(truth, &members, count, &mut folds);
    } else {
        check_splittable(rows.len(), count)?;
        rows.shuffle(&mut rng);
        deal_rows(truth, &rows, count, &mut folds);
    }
    Ok(folds)
}

fn check_splittable(parts: usize, count: u8) -> Result<()> {
    match parts.min(count.into()) {
        found @ ..2 => Err(Error::TooFewFolds { found }),
        _ => Ok(()),
    }
}

/// Deals each class round the folds, starting where the class before it ends.
fn deal_rows(truth: &Truth, rows: &[usize], count: u8, folds: &mut [u8]) {
    let mut turns = vec![0usize; truth.classes() + 1];
    for &row in rows {
        turns[truth.ids()[row] as usize + 1] += 1;
    }
    for class in 0..truth.classes() {
        turns[class + 1] += turns[class];
    }
    for &row in rows {
        let turn = &mut turns[truth.ids()[row] as usize];
        folds[row] = (*turn % usize::from(count)) as u8;
        *turn += 1;
    }
}

/// Puts each group in the fold that holds the least of its classes so far, or else the fewest rows.
fn place_groups(truth: &Truth, members: &[&[usize]], count: u8, folds: &mut [u8]) {
    let totals = truth.class_weights();
    let share = |row: usize| {
        let class = truth.ids()[row] as usize;
        (class, truth.weight(row) / totals[class])
    };
    let mut held = vec![(vec![0.0; truth.classes()], 0); count.into()];
    for rows in members {
        let crowding = held.iter().map(|(shares, size)| {
            (
                rows.iter()
                    .map(|&row| share(row))
                    .map(|(class, share)| share * shares[class])
                    .sum::<f64>(),
                *size,
            )
        });
        let least = crowding
            .enumerate()
            .min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let fold = least.map_or(0, |(fold, _)| fold);
        held[fold].1 += rows.len();
        for &row in *rows {
            let (class, share) = share(row);
            held[fold].0[class] += share;
            folds[row] = fold as u8;
        }
    }
}
