//! When a better preconditioner is worth its cost.
//!
//! The solver starts with what is cheap, and buys a Hessian once it has spent about as much on
//! passes and expects to spend as much again. With few columns this is Newton's method, with many
//! it is L-BFGS, and an ill-conditioned problem of middling width moves from one to the other.

use super::data_fit::Traits;
use super::penalty::Strengths;
use super::space::Space;
use crate::linalg::pass::gram::row_cycles;

/// The largest Hessian that is ever formed.
const LARGEST_ORDER: usize = 4096;

/// Hessians may take this much memory however small the matrix is.
const FREE_BYTES: usize = 32 << 20;

/// Work that is too little to economise on.
const TRIFLE: f64 = 3e5;

/// A column joins the Hessian when the loss curves it by this share of what the penalty does.
const STIFF_SHARE: f64 = 0.1;

/// A measurement that costs no more than this many passes is cheap.
const CHEAP_PASSES: f64 = 6.0;

/// A measurement is made after spending this share of its cost, if [`AHEAD`] times its cost is
/// expected still to come; or after spending [`ANYWAY`] times its cost, as along a path of short fits.
const SPENT: f64 = 0.7;
const AHEAD: f64 = 1.5;
const ANYWAY: f64 = 4.0;

/// The rows that a first Hessian draws for each of its columns, and the factor by which each later
/// one draws more. Without a penalty, nothing covers the directions that a small sample misses.
const PENALISED_DRAWS: (f64, f64) = (3.0, 1.5);
const UNPENALISED_DRAWS: (f64, f64) = (10.0, 3.0);

/// More rows are drawn while they cost under this share of a pass, up to so many for each column.
const FREE_SHARE_OF_PASS: f64 = 0.3;
const MOST_DRAWS_PER_COLUMN: f64 = 2000.0;
const FEWEST_DRAWS: f64 = 200.0;

/// A sample of more than this share of the rows saves too little.
const LARGEST_SAMPLE_SHARE: f64 = 0.7;

/// A pass that skips rows must still meet the emptiest column this often.
const LEAST_SIGHTINGS: f64 = 100.0;

/// About how often the lasso factorises in one step.
const LASSO_FACTORISATIONS: f64 = 10.0;

/// An entry of a Hessian is held in the threads' sums, their total and the factor.
const BYTES_PER_ENTRY: usize = 20;

/// A Hessian past the memory allowance counts as this many times dearer.
const OVERSIZE_SURCHARGE: f64 = 10.0;

/// With this few columns it saves nothing to leave some out of the Hessian.
const FEW_COLUMNS: usize = 64;

pub(super) fn factor_cycles(order: usize) -> f64 {
    let order = order as f64;
    order * order * (order / 35.0 + 12.0)
}

/// A measurement of curvature that the solver could make.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    pub gram: Option<GramOffer>,
    /// Whether all outputs share one measurement.
    pub pooled: bool,
    pub cycles: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GramOffer {
    /// How many columns it covers, the stiffest first.
    pub columns: usize,
    /// Whether it covers the columns with a weight instead.
    pub of_support: bool,
    /// Whether the penalty outweighs the loss in all the others.
    pub complete: bool,
    pub sample_rows: f64,
    /// They are drawn from one in this many rows, and the rest are not even read.
    pub one_in: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct CostModel {
    /// Cycles spent on passes since the last complete Hessian, and since the last measurement.
    since_hessian: f64,
    since_measurement: f64,
    hessians: i32,
    /// How many lesser measurements have been made.
    sketches: i32,
}

/// What the costs depend on.
pub(super) struct Prices<'a> {
    pub space: &'a Space,
    pub strengths: &'a Strengths,
    pub traits: Traits,
    /// One pass for one model.
    pub pass: f64,
    /// The summed curvature of the rows, for the mean output.
    pub curvature: f64,
    /// Under an L1 penalty, how many columns have a weight.
    pub support: usize,
    pub tol: f64,
}

impl Prices<'_> {
    /// Without a penalty, the last digits lie in flat directions that a sample of the rows gets wrong.
    fn needs_every_row(&self) -> bool {
        self.strengths.penalty.is_none() && self.tol <= 1e-8
    }

    /// Whether there is an L1 penalty for which proximal Newton steps would cost too much.
    fn is_orthant_wise(&self) -> bool {
        let step = factor_cycles(self.space.varying.len());
        self.strengths.has_l1()
            && (self.space.outputs > 1 || step > (2.0 * self.pass).max(10.0 * TRIFLE))
    }

    /// How many columns the loss curves enough, beside the penalty, for their correlations to matter.
    fn stiff_columns(&self) -> usize {
        let space = self.space;
        if self.is_orthant_wise() {
            return self.support;
        }
        if self.strengths.has_l1() || space.varying.len() <= FEW_COLUMNS {
            return space.varying.len();
        }
        space.count_stiffer_than(STIFF_SHARE * self.strengths.penalty.l2 / self.curvature)
    }
}

impl CostModel {
    pub(super) fn spend(&mut self, cycles: f64) {
        self.since_hessian += cycles;
        self.since_measurement += cycles;
    }

    pub(super) fn bought(&mut self, offer: Offer) {
        self.since_measurement = 0.0;
        if offer.gram.is_some_and(|gram| gram.complete) {
            self.since_hessian = 0.0;
            self.hessians += 1;
        } else {
            self.sketches += 1;
        }
    }

    fn gram_offer(
        &self,
        prices: &Prices<'_>,
        columns: usize,
        blocks: usize,
        complete: bool,
    ) -> Offer {
        let Prices { space, traits, pass, .. } = *prices;
        let (order, rows) = (columns + 1, traits.rows as f64);
        let row = blocks as f64 * row_cycles(order);
        let unpenalised = prices.strengths.penalty.is_none();
        let (per_column, growth) = if unpenalised { UNPENALISED_DRAWS } else { PENALISED_DRAWS };
        let free = (FREE_SHARE_OF_PASS * pass / row).min(MOST_DRAWS_PER_COLUMN * order as f64);
        let least = (per_column * order as f64).max(free).max(FEWEST_DRAWS);
        let wanted = least * growth.powi(self.hessians);
        let all =
            prices.needs_every_row() || wanted > LARGEST_SAMPLE_SHARE * rows || rows * row < TRIFLE;
        let is_lasso = prices.strengths.has_l1() && !prices.is_orthant_wise();
        let factors = if is_lasso { LASSO_FACTORISATIONS } else { blocks as f64 };
        let moments = if blocks == 1 {
            1.5 * pass
        } else {
            0.5 * pass + blocks as f64 * traits.moments_cycles
        };
        let cycles =
            moments + if all { rows } else { wanted } * row + factors * factor_cycles(order);
        let oversized = BYTES_PER_ENTRY * blocks * order * order > FREE_BYTES.max(traits.bytes / 2);
        Offer {
            gram: Some(GramOffer {
                columns,
                of_support: prices.is_orthant_wise(),
                complete,
                one_in: if all || self.hessians > 0 {
                    1
                } else {
                    (rows / (2.0 * wanted)).min(rows * space.least_density / LEAST_SIGHTINGS)
                        as usize
                },
                sample_rows: if all { f64::INFINITY } else { wanted },
            }),
            pooled: blocks < space.outputs,
            cycles: if oversized { OVERSIZE_SURCHARGE * cycles } else { cycles },
        }
    }

    fn hessian_offer(&self, prices: &Prices<'_>) -> Option<Offer> {
        let (columns, outputs) = (prices.stiff_columns(), prices.space.outputs);
        if columns > LARGEST_ORDER || (prices.is_orthant_wise() && columns == 0) {
            return None;
        }
        let separate = self.gram_offer(prices, columns, outputs, true);
        let affordable = separate.cycles
            < (CHEAP_PASSES * prices.pass).max(10.0 * TRIFLE).max(self.since_hessian);
        Some(if affordable { separate } else { self.gram_offer(prices, columns, 1, true) })
    }

    /// The diagonal, with a Hessian among the stiffest columns if a few of them stand out.
    fn sketch_offer(&self, prices: &Prices<'_>) -> Offer {
        let cycles = CHEAP_PASSES * prices.pass * 2f64.powi(self.sketches);
        let columns = (2.0 * cycles).cbrt() as usize;
        if !prices.strengths.has_l1()
            && columns <= LARGEST_ORDER / 4
            && prices.space.stiffest_stand_out(columns)
        {
            let offer = self.gram_offer(prices, columns, 1, false);
            return Offer { cycles: offer.cycles.max(cycles), ..offer };
        }
        Offer { gram: None, pooled: true, cycles }
    }

    /// What to measure before the first step, if anything.
    pub(super) fn opening(&self, prices: &Prices<'_>) -> Option<Offer> {
        let passes = if prices.needs_every_row() { 20.0 * CHEAP_PASSES } else { CHEAP_PASSES };
        let cheap = (passes * prices.pass).max(5.0 * TRIFLE);
        self.hessian_offer(prices).filter(|offer| offer.cycles < cheap)
    }

    /// What to measure now, given the cycles that the fit is expected to take without it.
    pub(super) fn due(&self, prices: &Prices<'_>, expected: f64) -> Option<Offer> {
        // The blocks of several outputs miss what lies between them, so renewing them gains less.
        let reluctance = if prices.space.outputs > 1 { 1.5f64.powi(self.hessians) } else { 1.0 };
        let worthwhile = |offer: &Offer, spent: f64| {
            let cycles = reluctance * offer.cycles;
            (spent >= SPENT * cycles && expected >= AHEAD * cycles) || spent >= ANYWAY * cycles
        };
        let hessian = self.hessian_offer(prices);
        if let Some(offer) = hessian.filter(|offer| worthwhile(offer, self.since_hessian)) {
            return Some(offer);
        }
        let sketch = self.sketch_offer(prices);
        let hessian_is_far = hessian.is_none_or(|offer| offer.cycles > 8.0 * sketch.cycles);
        (self.hessians == 0 && hessian_is_far && worthwhile(&sketch, self.since_measurement))
            .then_some(sketch)
    }
}

/// A cold start first solves for one in this many rows, if that is worth it. The sample keeps enough
/// rows for each parameter that its solution is near the true one.
pub(super) fn sampling(rows: usize, dimension: usize, pass: f64) -> Option<usize> {
    let one_in = (3.0 * rows as f64 / dimension as f64).sqrt().min(rows as f64 / 1000.0).min(128.0);
    (one_in >= 4.0 && pass > TRIFLE).then_some(one_in as usize)
}

/// One in this many rows tell which of two starting points is the better.
pub(super) fn comparing(rows: usize) -> usize {
    (rows / 1500).min(32)
}

/// How many L-BFGS pairs to keep: as many as cost a fraction of one model's pass.
pub(super) fn history_capacity(pass: f64, dimension: usize) -> usize {
    ((pass / (12.0 * dimension as f64)) as usize).clamp(6, 60)
}
