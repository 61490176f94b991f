//! Seeded folds for cross-validation.

mod time;

use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::copies::find_copies;
use super::labels::Labels;
use crate::error::{Error, Result, expect_count};
use crate::linalg::Features;

/// How rows are split into folds.
///
/// ```
/// use linmodel::{Folds, Labels};
///
/// let labels = Labels::new(&[0, 0, 1, 1], 2, None)?;
/// let folds = Folds { count: 2, seed: 7, ..Folds::default() }.assign(&labels)?;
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
    /// The fold of each row, from 0, which overrules the other fields. See also
    /// [`Self::in_time`].
    pub given: Option<&'a [u8]>,
}

impl Default for Folds<'_> {
    fn default() -> Self {
        Self { count: 5, groups: None, seed: 0, given: None }
    }
}

impl Folds<'_> {
    /// The fold of each row, with each class spread as evenly as it can be.
    ///
    /// Rows of weight 0 join fold 0 and do not move the others. For folds without classes, give every row class 0.
    pub fn assign(&self, labels: &Labels) -> Result<Vec<u8>> {
        if let Some(given) = self.given {
            return expect_count("fold numbers", labels.ids().len(), given.len())
                .map(|()| given.to_vec());
        }
        if let Some(groups) = self.groups {
            return split_groups(labels, groups, self.count, self.seed);
        }
        let totals = labels.class_rows();
        check_splittable(totals.iter().sum(), self.count)?;
        Ok(self.deal(labels, &vec![0; totals.len()], &totals))
    }

    /// As [`Self::assign`], but without `groups` or `given` folds the copies of a row of `x` share its fold.
    pub fn assign_rows(&self, x: &Features, labels: &Labels) -> Result<Vec<u8>> {
        if self.groups.is_some() || self.given.is_some() {
            return self.assign(labels);
        }
        expect_count("labels", x.rows(), labels.ids().len())?;
        let mut weights: Vec<f64> = (0..x.rows()).map(|row| labels.weight(row)).collect();
        let copies = find_copies(x, &weights)?;
        copies.iter().for_each(|&(copy, _)| weights[copy] = 0.0);
        let mut folds = self.assign(&labels.weighted(Some(&weights))?)?;
        copies.iter().for_each(|&(copy, original)| folds[copy] = folds[original]);
        Ok(folds)
    }

    /// What [`Self::assign`] gives a run of consecutive rows, computed from those rows alone.
    ///
    /// For each class, `before` counts the rows of positive weight ahead of the run, and `totals`
    /// those in all the data. There can be no `groups` and no `given` folds.
    pub fn assign_part(
        &self,
        labels: &Labels,
        before: &[usize],
        totals: &[usize],
    ) -> Result<Vec<u8>> {
        expect_count("counts of earlier rows", labels.classes(), before.len())?;
        expect_count("counts of all rows", labels.classes(), totals.len())?;
        check_splittable(usize::MAX, self.count)?;
        let mut counts = labels.class_rows().into_iter().zip(before).zip(totals);
        if self.groups.is_some() || self.given.is_some() {
            Err(Error::Unsupported("groups and given folds need all the rows at once"))
        } else if counts.any(|((own, before), &total)| before.saturating_add(own) > total) {
            Err(Error::Unsupported("a part has more rows of a class than the totals leave for it"))
        } else {
            Ok(self.deal(labels, before, totals))
        }
    }

    /// Deals each class round the folds, starting where the class before it ends. The turns are
    /// shuffled a deck at a time, so that a row's fold follows from its place within its class.
    fn deal(&self, labels: &Labels, before: &[usize], totals: &[usize]) -> Vec<u8> {
        const DECK: usize = 4096;
        let shuffled = |class: usize, deck: usize| {
            let first = totals[..class].iter().sum::<usize>() + deck * DECK;
            let turns = first..first + DECK.min(totals[class] - deck * DECK);
            let mut folds: Vec<_> =
                turns.map(|turn| (turn % usize::from(self.count)) as u8).collect();
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(((class as u64) << 32) | deck as u64);
            folds.shuffle(&mut rng);
            folds
        };
        let (mut places, mut decks) = (before.to_vec(), vec![Vec::new(); totals.len()]);
        let mut folds = vec![0; labels.ids().len()];
        for (row, class, _) in labels.weighted_rows() {
            let (place, deck) = (places[class], &mut decks[class]);
            if deck.is_empty() || place.is_multiple_of(DECK) {
                *deck = shuffled(class, place / DECK);
            }
            folds[row] = deck[place % DECK];
            places[class] += 1;
        }
        folds
    }
}

fn split_groups(labels: &Labels, groups: &[u32], count: u8, seed: u64) -> Result<Vec<u8>> {
    let mut rows: Vec<usize> = labels.weighted_rows().map(|(row, ..)| row).collect();
    let mut folds = vec![0; labels.ids().len()];
    expect_count("groups", folds.len(), groups.len())?;
    rows.sort_by_key(|&row| (groups[row], labels.ids()[row]));
    let mut members: Vec<&[usize]> = rows.chunk_by(|&a, &b| groups[a] == groups[b]).collect();
    check_splittable(members.len(), count)?;
    members.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    members.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
    place_groups(labels, &members, count, &mut folds);
    Ok(folds)
}

fn check_splittable(parts: usize, count: u8) -> Result<()> {
    match parts.min(count.into()) {
        found @ ..2 => Err(Error::TooFewFolds { found }),
        _ => Ok(()),
    }
}

/// Puts each group in the fold that holds the least of its classes so far, or else the fewest rows.
fn place_groups(labels: &Labels, members: &[&[usize]], count: u8, folds: &mut [u8]) {
    let totals = labels.class_weights();
    let share = |row: usize| {
        let class = labels.ids()[row] as usize;
        (class, labels.weight(row) / totals[class])
    };
    let mut held = vec![(vec![0.0; labels.classes()], 0); count.into()];
    for rows in members {
        let crowding = |shares: &[f64]| -> f64 {
            rows.iter().map(|&row| share(row)).map(|(class, share)| share * shares[class]).sum()
        };
        let costs = held.iter().map(|(shares, size)| (crowding(shares), *size));
        let least =
            costs.enumerate().min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let fold = least.map_or(0, |(fold, _)| fold);
        held[fold].1 += rows.len();
        for &row in *rows {
            let (class, share) = share(row);
            held[fold].0[class] += share;
            folds[row] = fold as u8;
        }
    }
}
