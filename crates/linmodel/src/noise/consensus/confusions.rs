//! How each annotator votes on each true class: the maximisation step.
//!
//! A person is expected to give label `l` to class `k` in proportion to `pooled[l][k] × liking[l]`, times
//! their skill if `l = k`. Their own counts are shrunk towards that. Only the labels that a person has
//! used have a liking other than 1, so the work grows with the votes, not with annotators × classes².

use std::ops::Range;

use super::beliefs::{Beliefs, LEAST_LIKELIHOOD, add, cycles, with_classes};
use super::priors::{LIKING_SPREAD, RULE_CHANCE, SKILL_SPREAD, chance, own_votes, pooled_votes};
use super::votes::Votes;
use crate::linalg::parallel::{self, Split};

pub(super) struct Confusions {
    /// Columns × classes: the chance of the column's vote, given the class.
    pub likelihoods: Vec<f32>,
    /// The share of each class in the votes, with every item counting the same.
    pub shares: Vec<f64>,
    /// Rules depend on each other and seldom overlap, so re-estimating them from each other drifts
    /// into one class. Where they prevail, they and the classes' shares stay as the majority has them.
    pub rules_prevail: bool,
    is_rule: Vec<bool>,
    /// Labels × classes.
    pooled: Vec<f64>,
    /// Runs of annotators, one for each task.
    groups: Vec<Group>,
}

struct Group {
    annotators: Range<usize>,
    columns: Range<usize>,
    /// For each annotator, the factor on the odds of being right.
    skills: Vec<f64>,
    /// For each column.
    likings: Vec<f64>,
}

/// What people's votes say of the pooled confusions, as labels × classes.
struct PooledSums {
    observed: Vec<f64>,
    /// The derivative of the expected votes by each pooled chance, less `exposure_to_any`.
    exposure: Vec<f64>,
    /// The part that is the same for every label.
    exposure_to_any: Vec<f64>,
}

impl Confusions {
    pub fn of_majority(majority: &Beliefs) -> Self {
        let (votes, classes) = (majority.votes, majority.votes.classes);
        let voted = majority.totals.iter().sum::<f64>() + classes as f64;
        let shares: Vec<f64> = majority.totals.iter().map(|total| (total + 1.0) / voted).collect();
        let is_rule = |annotator| match votes.labels[votes.columns(annotator)] {
            [label] => shares[label as usize].powf(votes.cast_by(annotator) as f64) < RULE_CHANCE,
            _ => false,
        };
        let is_rule: Vec<bool> = (0..votes.annotators()).map(is_rule).collect();
        let (rules, people): (Vec<_>, Vec<_>) =
            (0..votes.annotators()).partition(|&id| is_rule[id]);
        let rule_votes: usize = rules.iter().map(|&rule| votes.cast_by(rule)).sum();

        let mut observed = vec![0.0; classes * classes];
        for column in people.iter().flat_map(|&person| votes.columns(person)) {
            let sums = &mut observed[votes.labels[column] as usize * classes..][..classes];
            majority.of_column(column, classes, false).for_each(|row| add(sums, row));
        }
        let mut confusions = Self {
            likelihoods: vec![1.0; votes.labels.len() * classes],
            shares,
            rules_prevail: rules.len() > people.len() || 2 * rule_votes > votes.len(),
            is_rule,
            pooled: vec![1.0; classes * classes],
            groups: groups(votes),
        };
        confusions.pool(&observed, |_, _| 0.0);
        confusions.fit_rules(majority);
        confusions.fit_people(majority);
        confusions
    }

    pub fn update(&mut self, beliefs: &Beliefs) {
        if !self.rules_prevail {
            self.fit_rules(beliefs);
        }
        self.fit_people(beliefs);
    }

    /// A rule's label never varies, so its evidence is how often it fires on each class.
    fn fit_rules(&mut self, beliefs: &Beliefs) {
        let (votes, classes) = (beliefs.votes, beliefs.votes.classes);
        let mut counts = vec![0.0; classes];
        for rule in (0..votes.annotators()).filter(|&annotator| self.is_rule[annotator]) {
            let column = votes.columns(rule).start;
            for (class, count) in counts.iter_mut().enumerate() {
                let is_right = class == votes.labels[column] as usize;
                *count = own_votes(classes) * chance(is_right, self.shares[class]);
            }
            beliefs.of_column(column, classes, true).for_each(|row| add(&mut counts, row));
            let rates = counts.iter().zip(&beliefs.totals).map(|(count, all)| count / (all + 1.0));
            let out = &mut self.likelihoods[column * classes..][..classes];
            out.iter_mut().zip(rates).for_each(|(to, rate)| *to = stored(rate));
        }
    }

    fn fit_people(&mut self, beliefs: &Beliefs) {
        let classes = beliefs.votes.classes;
        let (mut rest, each) =
            (&mut self.likelihoods[..], cycles(beliefs.votes) / self.groups.len() as f64);
        let tasks = self.groups.iter_mut().map_while(|group| {
            rest.split_off_mut(..group.columns.len() * classes).map(|out| (group, out))
        });
        let (pooled, is_rule) = (&self.pooled[..], &self.is_rule[..]);
        let sums = parallel::map(tasks.collect(), each, |(group, out)| {
            with_classes(
                classes,
                #[inline(always)]
                |classes| group.fit(beliefs, classes, pooled, is_rule, out),
            )
        });
        let joined = sums.into_iter().reduce(|mut all, part| {
            add(&mut all.observed, &part.observed);
            add(&mut all.exposure, &part.exposure);
            add(&mut all.exposure_to_any, &part.exposure_to_any);
            all
        });
        if let Some(PooledSums { observed, exposure, exposure_to_any }) = joined {
            self.pool(&observed, |cell, class| (exposure[cell] + exposure_to_any[class]).max(0.0));
        }
    }

    /// One step of iterative scaling.
    fn pool(&mut self, observed: &[f64], exposure: impl Fn(usize, usize) -> f64) {
        let classes = self.shares.len();
        let (mut totals, strength) = (vec![0.0; classes], pooled_votes(classes));
        for (label, row) in self.pooled.chunks_exact_mut(classes).enumerate() {
            for (class, pooled) in row.iter_mut().enumerate() {
                let (cell, prior) =
                    (label * classes + class, chance(label == class, self.shares[label]));
                *pooled = (observed[cell] + strength * prior) / (exposure(cell, class) + strength);
            }
            add(&mut totals, row);
        }
        for row in self.pooled.chunks_exact_mut(classes) {
            row.iter_mut().zip(&totals).for_each(|(pooled, total)| *pooled /= total);
        }
    }
}

/// Cuts the annotators into runs of about equal work.
fn groups(votes: &Votes) -> Vec<Group> {
    let overhead = 4.0 * (votes.classes * votes.classes) as f64;
    let quota = Split::new(cycles(votes), overhead, 1).piece_rows(votes.len());
    let (mut groups, mut first, mut cast) = (Vec::new(), 0, 0);
    for last in 0..votes.annotators() {
        cast += votes.cast_by(last);
        if cast >= quota * (groups.len() + 1) || last + 1 == votes.annotators() {
            let (annotators, columns) =
                (first..last + 1, votes.columns(first).start..votes.columns(last).end);
            let (skills, likings) = (vec![1.0; annotators.len()], vec![1.0; columns.len()]);
            groups.push(Group { annotators, columns, skills, likings });
            first = last + 1;
        }
    }
    groups
}

impl Group {
    /// Takes one step in each person's skill and likings, and writes the likelihoods of their columns.
    #[inline(always)]
    fn fit(
        &mut self,
        beliefs: &Beliefs,
        classes: usize,
        pooled: &[f64],
        is_rule: &[bool],
        likelihoods: &mut [f32],
    ) -> PooledSums {
        let votes = beliefs.votes;
        let mut sums = PooledSums {
            observed: vec![0.0; classes * classes],
            exposure: vec![0.0; classes * classes],
            exposure_to_any: vec![0.0; classes],
        };
        let (mut counts, mut scratch) = (Vec::new(), [(); 4].map(|()| vec![0.0; classes]));
        for (annotator, skill) in self.annotators.clone().zip(&mut self.skills) {
            if is_rule[annotator] {
                continue;
            }
            let columns = votes.columns(annotator);
            let own = columns.start - self.columns.start..columns.end - self.columns.start;
            let [seen, right, scales, spare] = scratch.each_mut().map(|row| &mut row[..classes]);
            seen.fill(0.0);
            counts.clear();
            counts.resize(columns.len() * classes, 0.0);
            for (column, counts) in columns.clone().zip(counts.chunks_exact_mut(classes)) {
                for row in beliefs.of_column(column, classes, false) {
                    add(counts, row);
                }
                add(seen, counts);
            }
            let (labels, likings) = (&votes.labels[columns], &mut self.likings[own.clone()]);
            let mut person =
                Person { pooled, labels, counts: &counts, seen, skill, likings, right, scales };
            person.step(spare);
            person.write(
                &mut likelihoods[own.start * classes..own.end * classes],
                &mut sums,
                spare,
            );
        }
        sums
    }
}

/// One annotator who is not a rule, while being fitted.
struct Person<'a> {
    pooled: &'a [f64],
    /// The labels that they have used.
    labels: &'a [u32],
    /// Those labels × classes: their expected votes.
    counts: &'a [f64],
    /// The items of each class that they voted on.
    seen: &'a [f64],
    skill: &'a mut f64,
    likings: &'a mut [f64],
    /// For each class, the expected chance of a right vote.
    right: &'a mut [f64],
    /// For each class, what makes the expected chances sum to 1.
    scales: &'a mut [f64],
}

impl Person<'_> {
    /// Sets `right` and `scales`, and gives each class's items times its scale in `exposure`.
    #[inline(always)]
    fn normalise(&mut self, exposure: &mut [f64]) {
        let classes = self.seen.len();
        self.scales.fill(1.0);
        (0..classes).for_each(|class| self.right[class] = self.pooled[class * (classes + 1)]);
        for (&label, &liking) in self.labels.iter().zip(&*self.likings) {
            let pooled = &self.pooled[label as usize * classes..][..classes];
            self.scales.iter_mut().zip(pooled).for_each(|(sum, p)| *sum += (liking - 1.0) * p);
            self.right[label as usize] *= liking;
        }
        let skill = *self.skill;
        let by_class = self.scales.iter_mut().zip(&mut *self.right).zip(exposure).zip(self.seen);
        for (((scale, right), exposure), seen) in by_class {
            *scale = (*scale + (skill - 1.0) * *right).recip();
            *right *= skill * *scale;
            *exposure = seen * *scale;
        }
    }

    /// A damped Newton step in the logarithms of skill and likings, under their normal priors.
    #[inline(always)]
    fn step(&mut self, exposure: &mut [f64]) {
        let classes = self.seen.len();
        let stepped = |factor: f64, surplus: f64, curvature: f64, spread: f64| {
            let precision = spread.powi(-2);
            let step = (surplus - precision * factor.ln()) / (curvature + precision);
            factor * step.clamp(-1.0, 1.0).exp()
        };
        self.normalise(exposure);
        let (mut surplus, mut curvature) = (0.0, 0.0);
        for (seen, right) in self.seen.iter().zip(&*self.right) {
            surplus -= seen * right;
            curvature += seen * right * (1.0 - right);
        }
        let rows = self.labels.iter().zip(self.counts.chunks_exact(classes));
        for ((&label, counts), liking) in rows.zip(&mut *self.likings) {
            let label = label as usize;
            let pooled = &self.pooled[label * classes..][..classes];
            let unskilled: f64 = pooled.iter().zip(&*exposure).map(|(p, items)| p * items).sum();
            let expected =
                *liking * (unskilled + (*self.skill - 1.0) * pooled[label] * exposure[label]);
            let cast: f64 = counts.iter().sum();
            *liking = stepped(*liking, cast - expected, cast.max(expected), LIKING_SPREAD);
            surplus += counts[label];
        }
        *self.skill = stepped(*self.skill, surplus, curvature, SKILL_SPREAD);
    }

    #[inline(always)]
    fn write(&mut self, likelihoods: &mut [f32], sums: &mut PooledSums, exposure: &mut [f64]) {
        let classes = self.seen.len();
        self.normalise(exposure);
        add(&mut sums.exposure_to_any, exposure);
        for (class, cell) in (0..classes).map(|class| (class, class * (classes + 1))) {
            let right = self.seen[class] * self.right[class];
            sums.exposure[cell] += right * (1.0 - self.skill.recip()) / self.pooled[cell];
        }
        let rows = self.counts.chunks_exact(classes).zip(likelihoods.chunks_exact_mut(classes));
        for ((&label, &liking), (counts, out)) in self.labels.iter().zip(&*self.likings).zip(rows) {
            let (label, start) = (label as usize, label as usize * classes);
            let pooled = &self.pooled[start..][..classes];
            let shrunk = |class: usize, expected: f64| {
                stored(
                    (counts[class] + own_votes(classes) * expected)
                        / (self.seen[class] + own_votes(classes)),
                )
            };
            for (class, (out, scale)) in out.iter_mut().zip(&*self.scales).enumerate() {
                *out = shrunk(class, pooled[class] * liking * scale);
            }
            out[label] = shrunk(label, self.right[label]);
            add(&mut sums.observed[start..][..classes], counts);
            let exposed = sums.exposure[start..][..classes].iter_mut().zip(&*exposure);
            exposed.for_each(|(sum, items)| *sum += (liking - 1.0) * items);
        }
    }
}

#[inline(always)]
fn stored(likelihood: f64) -> f32 {
    (likelihood as f32).max(LEAST_LIKELIHOOD)
}
