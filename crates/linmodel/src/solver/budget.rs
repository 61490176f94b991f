//! When a better preconditioner is worth its cost.
//!
//! The solver starts with what is cheap, and buys a Hessian once it has spent about as much on
//! passes and expects to spend as much again. With few columns this is Newton's method, with many
//! it is L-BFGS, and an ill-conditioned problem of middling width moves from one to the other.

use super::knob;
use super::risk::Traits;
use super::space::Space;
use crate::sweep::gram::row_cycles;

/// The largest Hessian that is ever formed.
const LARGEST_ORDER: usize = 4096;

/// Hessians may take this much memory however small the matrix is.
const FREE_BYTES: usize = 32 << 20;

/// Work that is too little to economise on.
const TRIFLE: f64 = 3e5;

pub(super) fn factor_cycles(order: usize) -> f64 {
    let order = order as f64;
    order * order * (order / 35.0 + 12.0)
}

/// A measurement of curvature that the solver could make.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offer {
    /// The rows to sample for a Hessian; `None` for the diagonal alone.
    pub sample_rows: Option<f64>,
    /// Whether all outputs share one measurement.
    pub pooled: bool,
    pub cycles: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Budget {
    /// Cycles spent on passes since the last Hessian, and since the last measurement of any kind.
    since_hessian: f64,
    since_measurement: f64,
    hessians: i32,
    diagonals: i32,
}

/// What the costs depend on.
pub(super) struct Prices<'a> {
    pub space: &'a Space,
    pub traits: Traits,
    /// One pass for one model.
    pub pass: f64,
    pub has_l1: bool,
}

impl Budget {
    pub(super) fn spend(&mut self, cycles: f64) {
        self.since_hessian += cycles;
        self.since_measurement += cycles;
    }

    pub(super) fn bought(&mut self, offer: Offer) {
        self.since_measurement = 0.0;
        if offer.sample_rows.is_some() {
            self.since_hessian = 0.0;
            self.hessians += 1;
        } else {
            self.diagonals += 1;
        }
    }

    fn hessian_offer(&self, prices: &Prices<'_>) -> Option<Offer> {
        let Prices {
            space,
            traits,
            pass,
            has_l1,
        } = *prices;
        let order = space.varying.len() + 1;
        if order > LARGEST_ORDER || (has_l1 && space.outputs > 1) {
            return None;
        }
        let offer = |blocks: usize| {
            let row = blocks as f64 * row_cycles(order);
            let least = (knob("SAMPLE", 3.0) * order as f64)
                .max(0.5 * pass / row)
                .max(200.0);
            let wanted = least * knob("GROW", 1.5).powi(self.hessians);
            let rows = traits.rows as f64;
            let all = wanted > 0.7 * rows || rows * row < TRIFLE;
            // The lasso factorises several times in every step.
            let factors = if has_l1 { 10.0 } else { blocks as f64 };
            let cycles =
                1.5 * pass + if all { rows } else { wanted } * row + factors * factor_cycles(order);
            let oversized = 20 * blocks * order * order > FREE_BYTES.max(traits.bytes / 2);
            Offer {
                sample_rows: Some(if all { f64::INFINITY } else { wanted }),
                pooled: blocks < space.outputs,
                cycles: if oversized { 20.0 * cycles } else { cycles },
            }
        };
        let separate = offer(space.outputs);
        let affordable = separate.cycles
            < (knob("SEP", 6.0) * pass)
                .max(10.0 * TRIFLE)
                .max(self.since_hessian);
        Some(if affordable { separate } else { offer(1) })
    }

    /// What to measure before the first step, if anything.
    pub(super) fn opening(&self, prices: &Prices<'_>) -> Option<Offer> {
        self.hessian_offer(prices)
            .filter(|offer| offer.cycles < (knob("OPEN", 4.0) * prices.pass).max(5.0 * TRIFLE))
    }

    /// What to measure now, given the cycles that the fit is expected to take without it.
    pub(super) fn due(&self, prices: &Prices<'_>, expected: f64) -> Option<Offer> {
        let worthwhile = |offer: &Offer, spent: f64| {
            (spent >= knob("RENT", 0.7) * offer.cycles
                && expected >= knob("AHEAD", 1.5) * offer.cycles)
                || spent >= knob("ANYWAY", 4.0) * offer.cycles
        };
        let hessian = self.hessian_offer(prices);
        if let Some(offer) = hessian.filter(|offer| worthwhile(offer, self.since_hessian)) {
            return Some(offer);
        }
        let diagonal = Offer {
            sample_rows: None,
            pooled: true,
            cycles: knob("DIAG", 4.0) * prices.pass * 2f64.powi(self.diagonals),
        };
        let hessian_is_far = hessian.is_none_or(|offer| offer.cycles > 8.0 * diagonal.cycles);
        (self.hessians == 0 && hessian_is_far && worthwhile(&diagonal, self.since_measurement))
            .then_some(diagonal)
    }
}

/// How many L-BFGS pairs to keep: as many as cost a fraction of one model's pass.
pub(super) fn history_capacity(pass: f64, dimension: usize) -> usize {
    ((pass / (knob("HIST", 12.0) * dimension as f64)) as usize).clamp(
        knob("MINHIST", 8.0) as usize,
        knob("MAXHIST", 60.0) as usize,
    )
}
