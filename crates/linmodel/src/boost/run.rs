//! The boosting loop, and the rule by which each method weighs rows and sizes its steps.

use alpha_loss::{AlphaLoss, Deviance, Exponential, MarginLoss};
use rayon::prelude::*;

use super::bins::{Binned, Pull};
use super::rounds::Course;
use super::search::{Split, best_split, least_squares};
use super::stumps::Stump;
use crate::error::Result;
use crate::linalg::kernel::loss::{Derivative, margins};
use crate::linalg::kernel::padded;
use crate::linalg::{level, vectorized};
use crate::objective::Pairs;

/// An edge is capped here, which gives a stump that makes no mistake a finite step.
const PERFECT_EDGE: f64 = 1.0 - 1e-10;
/// A stump with no more edge than this is a coin toss.
const NO_EDGE: f64 = 1e-12;
/// LogitBoost's bound on the working response.
const LARGEST_RESPONSE: f64 = 4.0;
/// Only a held-out row can be this wrong. Stopping here keeps its weight of zero from meeting ∞.
const WORST_MARGIN: f64 = -600.0;
/// Below this total weight every row is fitted, and the next stump would follow underflow.
const LEAST_WEIGHT: f64 = 1e-250;
const CHUNK: usize = 1024;
const CHUNKS_PER_TASK: usize = 16;

/// One class against the rest.
#[derive(Clone, Copy)]
pub(crate) struct OneVsRest<'a> {
    pub ids: &'a [u32],
    pub positive: u32,
    pub weights: &'a [f64],
}

#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    /// Stumps of ±1 under the weights `-loss'(margin)`: AdaBoost at α = ½.
    Discrete(AlphaLoss, OneVsRest<'a>),
    /// Newton steps on the deviance.
    Logit(OneVsRest<'a>),
    /// Stumps of 0 and 1 under exponential weights on pairs.
    Rank(&'a Pairs),
}

impl OneVsRest<'_> {
    /// Sets each row's pull from its weight and `-loss'(margin)`, and returns their sum.
    #[inline(always)]
    fn pull(
        self,
        loss: &dyn MarginLoss,
        scores: &[f64],
        pulls: &mut [Pull],
        of_descent: impl Fn(f64) -> Pull + Sync,
    ) -> Pull {
        let chunk = |(index, (pulls, scores)): (usize, (&mut [Pull], &[f64]))| {
            let (ids, weights) = (&self.ids[index * CHUNK..], &self.weights[index * CHUNK..]);
            let length = padded::<f64>(scores.len());
            let (signs, slopes) = (&mut [0.0; CHUNK][..length], &mut [0.0; CHUNK][..length]);
            vectorized(
                #[inline(always)]
                || {
                    for (((sign, margin), score), &id) in
                        signs.iter_mut().zip(&mut *slopes).zip(scores).zip(ids)
                    {
                        *sign = if id == self.positive { 1.0 } else { -1.0 };
                        *margin = (*sign * score).max(WORST_MARGIN);
                    }
                },
            );
            let ones = &[1.0; CHUNK][..length];
            margins(level(), loss, Derivative::Slope, ones, ones, slopes);
            vectorized(
                #[inline(always)]
                || {
                    for (((pull, slope), sign), weight) in
                        pulls.iter_mut().zip(&*slopes).zip(&*signs).zip(weights)
                    {
                        let unit = of_descent(-slope);
                        *pull = Pull {
                            target: sign * weight * unit.target,
                            weight: weight * unit.weight,
                        };
                    }
                },
            );
            pulls.iter().fold(Pull::default(), |sum, &pull| sum + pull)
        };
        let chunks = pulls.par_chunks_mut(CHUNK).zip(scores.par_chunks(CHUNK)).enumerate();
        let totals: Vec<Pull> = chunks.with_min_len(CHUNKS_PER_TASK).map(chunk).collect();
        totals.into_iter().fold(Pull::default(), |sum, total| sum + total)
    }
}

impl Rule<'_> {
    fn pull(self, scores: &[f64], pulls: &mut [Pull]) -> Pull {
        match self {
            Self::Discrete(loss, labels) => labels
                .pull(&loss, scores, pulls, |descent| Pull { target: descent, weight: descent }),
            Self::Logit(labels) => labels.pull(&Deviance, scores, pulls, |descent| {
                let miss = 0.5 * descent;
                let weight = miss * (1.0 - miss);
                Pull { target: miss.min(LARGEST_RESPONSE * weight), weight }
            }),
            Self::Rank(pairs) => {
                let mut gradient = scores.to_vec();
                let loss = pairs.slopes_in_place(&Exponential, &mut gradient);
                let mut total = Pull::default();
                if loss > LEAST_WEIGHT {
                    for (pull, slope) in pulls.iter_mut().zip(gradient) {
                        *pull = Pull { target: -slope / loss, weight: slope.abs() / loss };
                        total += *pull;
                    }
                }
                total
            }
        }
    }

    /// The next split, its two values, and its edge over chance, which is 1 if it is perfect.
    fn step(self, binned: &Binned, pulls: &[Pull], total: Pull) -> Option<(Split, [f64; 2], f64)> {
        let step = |edge: f64| edge.clamp(-PERFECT_EDGE, PERFECT_EDGE).atanh();
        let split = match self {
            Self::Rank(_) => best_split(binned, pulls, total, |[_, above]| above.target.abs())?,
            _ => best_split(binned, pulls, total, least_squares)?,
        };
        let [below, above] = split.sides;
        let edge = (below.target.abs() + above.target.abs()) / total.weight;
        Some(match self {
            Self::Discrete(..) => {
                let vote = |side: Pull| if side.target > 0.0 { 1.0 } else { -1.0 };
                (split, split.sides.map(|side| vote(side) * step(edge)), edge)
            }
            // A Newton step stays finite, so a perfect stump need not be the last.
            Self::Logit(_) => {
                (split, split.sides.map(|side| 0.5 * side.target / side.weight), edge.min(0.5))
            }
            Self::Rank(_) => (split, [0.0, step(above.target)], above.target.abs()),
        })
    }
}

/// One score being boosted.
pub(crate) struct Run<'a> {
    rule: Rule<'a>,
    /// Of every row, those of weight zero too.
    pub scores: Vec<f64>,
    pub stumps: Vec<Stump>,
    /// No further stump can help.
    pub finished: bool,
}

impl<'a> Run<'a> {
    pub fn new(rule: Rule<'a>, rows: usize) -> Self {
        Self { rule, scores: vec![0.0; rows], stumps: Vec::new(), finished: false }
    }

    /// Boosts until there are `rounds` stumps.
    pub(super) fn advance(&mut self, course: &Course, rounds: usize) -> Result<()> {
        let binned = &course.binned;
        let mut pulls = vec![Pull::default(); binned.rows + 1];
        while !self.finished && self.stumps.len() < rounds {
            course.check_in(self.stumps.len(), rounds)?;
            let total = self.rule.pull(&self.scores, &mut pulls[..binned.rows]);
            let step = (total.weight > LEAST_WEIGHT).then(|| self.rule.step(binned, &pulls, total));
            let Some((Split { column, bin, .. }, values, edge)) =
                step.flatten().filter(|step| step.2 > NO_EDGE)
            else {
                self.finished = true;
                break;
            };
            let values = values.map(|value| course.learning_rate * value);
            binned.add_step(column, bin, values, &mut self.scores);
            self.stumps.push(Stump {
                column,
                threshold: binned.cuts.of(column)[bin as usize],
                values,
            });
            self.finished = edge >= PERFECT_EDGE;
        }
        Ok(())
    }
}
