//! The rule by which each method weighs rows and sizes its steps, and the loop that follows it.

use std::sync::Arc;

use alpha_loss::{AlphaLoss, Deviance, Exponential, MarginLoss};

use super::model::Stump;
use crate::boost::histogram::{
    Binned, CHUNK, Criterion, Gradients, Sampling, Search, Split, in_round, padded,
};
use crate::boost::rounds::{Course, Run};
use crate::error::Result;
use crate::linalg::kernel::loss::{Derivative, margins};
use crate::linalg::kernel::vector::{dot, sum_of};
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
/// A side lighter than this share of the whole is too little to give a region of its own.
const NEGLIGIBLE: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    /// Stumps of ±1 under the weights `-loss'(margin)`: AdaBoost at α = ½.
    Discrete(AlphaLoss, OneVsRest<'a>),
    /// Newton steps on the deviance.
    Logit(OneVsRest<'a>),
    /// Stumps of 0 and 1 under exponential weights on pairs.
    Rank(&'a Pairs),
}

/// One class against the rest.
#[derive(Clone, Copy)]
pub(crate) struct OneVsRest<'a> {
    pub ids: &'a [u32],
    pub positive: u32,
}

/// What a round is fitted to, for each row at weight one.
struct Responses {
    /// The curvature times the value that the stump should take.
    targets: Vec<f64>,
    /// The row's weight in the least-squares fit of the stump.
    curvatures: Vec<f64>,
}

impl OneVsRest<'_> {
    /// Sets each row's target and curvature from `-loss'(margin)`.
    #[inline(always)]
    fn respond(
        self,
        loss: &dyn MarginLoss,
        scores: &[f64],
        responses: &mut Responses,
        of_descent: impl Fn(f64) -> [f64; 2] + Sync,
    ) {
        let chunks =
            responses.targets.chunks_mut(CHUNK).zip(responses.curvatures.chunks_mut(CHUNK));
        let chunks = chunks.zip(scores.chunks(CHUNK).zip(self.ids.chunks(CHUNK))).collect();
        in_round(chunks, 8.0 * CHUNK as f64, |((signs, slopes), (scores, ids))| {
            vectorized(
                #[inline(always)]
                || {
                    let rows = signs.iter_mut().zip(&mut *slopes).zip(scores).zip(ids);
                    for (((sign, margin), score), &id) in rows {
                        *sign = if id == self.positive { 1.0 } else { -1.0 };
                        *margin = (*sign * score).max(WORST_MARGIN);
                    }
                },
            );
            let ones = &[1.0; CHUNK][..slopes.len()];
            margins(level(), loss, Derivative::Slope, ones, ones, slopes);
            vectorized(
                #[inline(always)]
                || {
                    for (sign, slope) in signs.iter_mut().zip(&mut *slopes) {
                        let [target, curvature] = of_descent(-*slope);
                        (*sign, *slope) = (*sign * target, curvature);
                    }
                },
            );
            signs[ids.len()..].fill(0.0);
            slopes[ids.len()..].fill(0.0);
        });
    }
}

impl Rule<'_> {
    fn respond(self, scores: &[f64], responses: &mut Responses) {
        match self {
            Self::Discrete(loss, labels) => {
                labels.respond(&loss, scores, responses, |descent| [descent, descent]);
            }
            Self::Logit(labels) => labels.respond(&Deviance, scores, responses, |descent| {
                let miss = 0.5 * descent;
                let curvature = miss * (1.0 - miss);
                [miss.min(LARGEST_RESPONSE * curvature), curvature]
            }),
            Self::Rank(pairs) => {
                let targets = &mut responses.targets[..scores.len()];
                targets.copy_from_slice(scores);
                let loss = pairs.slopes_in_place(&Exponential, targets);
                for (target, curvature) in targets.iter_mut().zip(&mut responses.curvatures) {
                    *target = if loss > LEAST_WEIGHT { -*target / loss } else { 0.0 };
                    *curvature = target.abs();
                }
            }
        }
    }

    /// A stump's two values and its edge over chance, which is 1 if it is perfect, from the summed
    /// targets and curvatures of its sides.
    fn step(self, targets: [f64; 2], curvatures: [f64; 2]) -> ([f64; 2], f64) {
        let step = |edge: f64| edge.clamp(-PERFECT_EDGE, PERFECT_EDGE).atanh();
        let edge = (targets[0].abs() + targets[1].abs()) / (curvatures[0] + curvatures[1]);
        match self {
            Self::Discrete(..) => {
                (targets.map(|target| if target > 0.0 { step(edge) } else { -step(edge) }), edge)
            }
            // A Newton step stays finite, so a perfect stump need not be the last.
            Self::Logit(_) => {
                ([0, 1].map(|side| 0.5 * targets[side] / curvatures[side]), edge.min(0.5))
            }
            Self::Rank(_) => ([0.0, step(targets[1])], targets[1].abs()),
        }
    }
}

/// One score being boosted.
pub(crate) struct StumpRun<'a> {
    rule: Rule<'a>,
    /// Of each row, in observations; 1 for a ranker, whose pairs hold its weights.
    weights: Arc<[f64]>,
    /// Of every row, those of weight zero too.
    pub scores: Vec<f64>,
    pub stumps: Vec<Stump>,
    finished: bool,
}

/// The arrays over rows that a round needs.
struct Workspace {
    responses: Responses,
    weights: Vec<f32>,
    gradients: Gradients,
    sides: Vec<u8>,
    /// Each row's weight, negated if it is below the threshold.
    signed_weights: Vec<f64>,
    used: Vec<bool>,
}

impl<'a> StumpRun<'a> {
    pub fn new(rule: Rule<'a>, weights: Arc<[f64]>) -> Self {
        Self {
            rule,
            scores: vec![0.0; weights.len()],
            weights,
            stumps: Vec::new(),
            finished: false,
        }
    }

    fn best_split(&self, binned: &Binned, space: &mut Workspace) -> Option<Split> {
        self.rule.respond(&self.scores, &mut space.responses);
        let Responses { targets, curvatures } = &space.responses;
        let total = dot(&self.weights, curvatures);
        if total <= LEAST_WEIGHT {
            return None;
        }
        // Curvatures can leave the range of single precision. A power of two brings them back exactly.
        let scale = (-total.log2().round()).exp2();
        let sampling = Sampling::for_rows(binned.rows, self.stumps.len() as u64);
        let narrow = |from: &[f64], to: &mut [f32]| {
            vectorized(
                #[inline(always)]
                || to.iter_mut().zip(from).for_each(|(to, from)| *to = (from * scale) as f32),
            );
        };
        let has_slope =
            space.gradients.fill(&space.weights, sampling, |first, to_slopes, to_curvatures| {
                narrow(&targets[first..], to_slopes);
                narrow(&curvatures[first..], to_curvatures);
            });
        let criterion = match self.rule {
            Rule::Rank(_) => Criterion::MovedGradient,
            _ => Criterion::Newton,
        };
        let search = Search::new(&space.gradients, criterion, 0.0, NEGLIGIBLE * total * scale);
        has_slope.then(|| search.of_all_rows(binned, &space.gradients, &space.used).0)?
    }

    /// The search only chooses the split. Its values come from exact sums.
    fn add_stump(&mut self, course: &Course, split: &Split, space: &mut Workspace) {
        let Workspace { responses, sides, signed_weights, .. } = space;
        sides.fill(0);
        course.binned.apply(split, 0, 1, sides);
        vectorized(
            #[inline(always)]
            || {
                for ((signed, weight), &side) in
                    signed_weights.iter_mut().zip(&*self.weights).zip(&*sides)
                {
                    *signed = if side == 0 { -weight } else { *weight };
                }
            },
        );
        let sums = |values: &[f64]| {
            [-1.0, 1.0].map(|sign: f64| {
                sum_of(signed_weights, values, move |weight, value| {
                    (sign * weight).max(0.0) * value
                })
            })
        };
        let (values, edge) = self.rule.step(sums(&responses.targets), sums(&responses.curvatures));
        self.finished = !(NO_EDGE..PERFECT_EDGE).contains(&edge);
        if edge < NO_EDGE {
            return;
        }
        let values = values.map(|value| course.pace.learning_rate * value);
        vectorized(
            #[inline(always)]
            || {
                for (score, &side) in self.scores.iter_mut().zip(&*sides) {
                    *score += if side == 0 { values[0] } else { values[1] };
                }
            },
        );
        let variable = &course.binned.variables[split.variable];
        let threshold = variable.thresholds()[usize::from(split.moved[0][0]) - 1];
        self.stumps.push(Stump { column: variable.column(), threshold, values });
    }
}

impl Run for StumpRun<'_> {
    fn advance(&mut self, course: &Course, rounds: usize) -> Result<()> {
        let (binned, rows) = (&course.binned, course.binned.padded_rows());
        let mut space = Workspace {
            responses: Responses { targets: vec![0.0; rows], curvatures: vec![0.0; rows] },
            weights: padded(self.weights.iter().map(|&weight| weight as f32)),
            gradients: Gradients::new(rows),
            sides: vec![0; rows],
            signed_weights: vec![0.0; binned.rows],
            used: vec![true; binned.variables.len()],
        };
        while !self.finished && self.stumps.len() < rounds {
            course.check_in(self.stumps.len(), rounds)?;
            match self.best_split(binned, &mut space) {
                Some(split) => self.add_stump(course, &split, &mut space),
                None => self.finished = true,
            }
        }
        Ok(())
    }

    fn rounds(&self) -> usize {
        self.stumps.len()
    }

    fn is_finished(&self) -> bool {
        self.finished
    }
}
