//! When a better preconditioner is worth its cost, in a fixed model of processor cycles.
//!
//! The solver starts with what is cheap, and forms a Hessian once it has spent about as much on
//! passes and expects to spend as much again. With few columns this is Newton's method, with many
//! it is L-BFGS, and an ill-conditioned problem of middling width moves from one to the other.

use super::context::{Context, Position};
use super::data_fit::DataFit;
use super::space::LARGEST_ORDER;
use crate::linalg::pass::gram::row_cycles;

/// The cycles for each weight of the few vector operations that make up one part of a step.
pub(super) const VECTOR_CYCLES: f64 = 8.0;

/// Work that is too little to economise on: about a millisecond.
const NEGLIGIBLE_CYCLES: f64 = 3e6;

/// The largest Hessian that leaves out columns that matter.
const LARGEST_PARTIAL_ORDER: usize = 1024;

/// Hessians may take half the memory of the matrix, or this much however small it is. An entry is
/// held in the threads' sums, their total and the factor. Larger ones count as so many times dearer.
const FREE_BYTES: usize = 32 << 20;
const BYTES_PER_ENTRY: usize = 20;
const OVERSIZE_SURCHARGE: f64 = 10.0;

/// A column joins the Hessian when the loss curves it by this share of what the penalty does, or
/// when there are so few that it saves nothing to leave some out.
const CURVED_SHARE: f64 = 0.1;
const FEW_COLUMNS: usize = 64;

/// A measurement that costs no more than this many passes is cheap.
const CHEAP_PASSES: f64 = 6.0;

/// The passes that measuring one diagonal costs, and one for each of several outputs.
const DIAGONAL_PASSES: f64 = 1.5;
const DIAGONALS_PASSES: f64 = 3.0;

/// About how often a Hessian's factor is used.
const SOLVES: f64 = 20.0;

/// Proximal Newton steps are taken if one costs no more than this many passes. Each is priced at so
/// many factorisations when a Hessian is planned.
const LASSO_PASSES: f64 = 2.0;
const LASSO_FACTORISATIONS: f64 = 10.0;

/// A measurement is made after spending this share of its cost, if [`AHEAD`] times its cost is
/// expected still to come; or after spending [`ANYWAY`] times its cost, as along a path of short fits.
const SPENT: f64 = 0.7;
const AHEAD: f64 = 1.5;
const ANYWAY: f64 = 4.0;

/// The blocks of several outputs miss what lies between them, so each renewal waits this much longer.
const RENEWAL_DELAY: f64 = 1.5;

/// One output's diagonal is seldom better than the columns' variances, so it waits this much longer.
const DIAGONAL_DELAY: f64 = 6.0;

/// A partial measurement is made only if a Hessian would cost this many times as much.
const PARTIAL_SAVING: f64 = 8.0;

/// The rows that a first Hessian draws for each of its columns, and the factor by which each later
/// one draws more. Without a penalty, nothing covers the directions that a small sample misses.
const PENALISED_DRAWS: (f64, f64) = (3.0, 1.5);
const UNPENALISED_DRAWS: (f64, f64) = (10.0, 3.0);

/// More rows are drawn while they cost under this share of a pass, up to so many for each column.
const FREE_SHARE_OF_PASS: f64 = 0.3;
const MOST_DRAWS_PER_COLUMN: f64 = 2000.0;

/// A sample of more than this share of the rows saves too little.
const LARGEST_SAMPLE_SHARE: f64 = 0.7;

/// A pass that skips rows must still meet the emptiest column this often.
const LEAST_SIGHTINGS: f64 = 100.0;

/// Of a Cholesky factorisation, as measured.
pub(super) fn factor_cycles(order: usize) -> f64 {
    const ENTRIES_PER_CYCLE: f64 = 35.0;
    const CYCLES_TO_FILL: f64 = 12.0;
    let order = order as f64;
    order * order * (order / ENTRIES_PER_CYCLE + CYCLES_TO_FILL)
}

/// Of the two triangular solves with one factor, as measured.
pub(super) fn solve_cycles(order: usize) -> f64 {
    const ENTRIES_PER_CYCLE: usize = 4;
    const CYCLES_PER_ROW: usize = 30;
    (order * (order / ENTRIES_PER_CYCLE + CYCLES_PER_ROW)) as f64
}

/// A measurement of curvature that the solver could make: the diagonal, and perhaps a Hessian.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub hessian: Option<HessianPlan>,
    /// Whether all outputs share one measurement.
    pub pooled: bool,
    /// Whether it has to be right, and not only to lead to good steps.
    pub exact: bool,
    cycles: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HessianPlan {
    /// How many columns it covers, the most variable first.
    pub columns: usize,
    /// Whether it covers the columns with a weight instead.
    pub of_support: bool,
    /// Whether the penalty outweighs the loss in all the others.
    pub complete: bool,
    pub sample_rows: f64,
    /// They are drawn from one in this many rows, and the rest are not even read.
    pub one_in: usize,
}

/// What the costs depend on, at one point.
pub(super) struct Costs<'a> {
    context: &'a Context<'a>,
    /// One pass for one model.
    pass: f64,
    /// Whether there is an L1 penalty for which proximal Newton steps would cost too much.
    is_orthant_wise: bool,
    /// How many columns the loss curves enough, beside the penalty, for their correlations to matter.
    curved_columns: usize,
}

impl<'a> Costs<'a> {
    pub(super) fn at(position: Position<'_>, context: &'a Context<'a>) -> Self {
        let Context { space, strengths, .. } = context;
        let (pass, columns) = (context.data_fit.pass_cycles(1), space.varying.len());
        let lasso_is_dear = factor_cycles(columns) > (LASSO_PASSES * pass).max(NEGLIGIBLE_CYCLES);
        let is_orthant_wise = strengths.has_l1() && (space.outputs > 1 || lasso_is_dear);
        let curved_columns = if is_orthant_wise {
            space.support(position.values).len()
        } else if strengths.penalty.l2 == 0.0 || strengths.has_l1() || columns <= FEW_COLUMNS {
            columns
        } else {
            let curvature = position.curvatures.iter().sum::<f64>() / space.outputs as f64;
            space.count_more_variable_than(CURVED_SHARE * strengths.penalty.l2 / curvature)
        };
        Self { context, pass, is_orthant_wise, curved_columns }
    }

    fn cheap(&self) -> f64 {
        (CHEAP_PASSES * self.pass).max(NEGLIGIBLE_CYCLES)
    }

    /// Whether several outputs have most columns outside the Hessian. Most words curve the loss of
    /// only a few classes, so on text a diagonal for each halves the steps that a shared one takes.
    fn needs_own_diagonals(&self) -> bool {
        let space = self.context.space;
        space.outputs > 1 && 2 * self.curved_columns < space.varying.len()
    }

    fn allows_hessian(&self) -> bool {
        (1..=LARGEST_ORDER).contains(&self.curved_columns)
    }

    fn is_oversized(&self, columns: usize, blocks: usize) -> bool {
        let bytes = BYTES_PER_ENTRY * blocks * (columns + 1) * (columns + 1);
        bytes > FREE_BYTES.max(self.context.traits.bytes / 2)
    }

    /// The rows to draw for a Hessian that comes after `earlier` others.
    fn draws(&self, columns: usize, blocks: usize, earlier: i32) -> f64 {
        let unpenalised = self.context.strengths.penalty.is_none();
        let (per_column, growth) = if unpenalised { UNPENALISED_DRAWS } else { PENALISED_DRAWS };
        let (order, row) = ((columns + 1) as f64, blocks as f64 * row_cycles(columns + 1));
        let free = (FREE_SHARE_OF_PASS * self.pass).max(NEGLIGIBLE_CYCLES / CHEAP_PASSES) / row;
        free.clamp(per_column * order, MOST_DRAWS_PER_COLUMN * order) * growth.powi(earlier)
    }

    /// A Hessian for each of `blocks` outputs, from `draws` rows each.
    fn hessian(&self, columns: usize, blocks: usize, draws: f64, skips_rows: bool) -> Plan {
        let Context { space, traits, strengths, .. } = self.context;
        let rows = traits.rows as f64;
        let sample_rows = if draws > LARGEST_SAMPLE_SHARE * rows { f64::INFINITY } else { draws };
        // Half of the rows that are read are drawn.
        let one_in = (rows / (2.0 * sample_rows)).min(rows * space.least_density / LEAST_SIGHTINGS);
        let is_lasso = strengths.has_l1() && !self.is_orthant_wise;
        let factorisations = if is_lasso { LASSO_FACTORISATIONS } else { blocks as f64 };
        let passes = if blocks == 1 { DIAGONAL_PASSES } else { DIAGONALS_PASSES };
        let cycles = passes * self.pass
            + SOLVES * space.outputs as f64 * solve_cycles(columns + 1)
            + sample_rows.min(rows) * blocks as f64 * row_cycles(columns + 1)
            + factorisations * factor_cycles(columns + 1);
        Plan {
            hessian: Some(HessianPlan {
                columns,
                of_support: self.is_orthant_wise,
                complete: columns >= self.curved_columns,
                sample_rows,
                one_in: if skips_rows { one_in as usize } else { 1 },
            }),
            pooled: blocks < space.outputs,
            exact: false,
            cycles: cycles
                * if self.is_oversized(columns, blocks) { OVERSIZE_SURCHARGE } else { 1.0 },
        }
    }
}

/// The fullest measurement on all the rows that fits in memory, whatever it costs.
pub(super) fn exact(costs: &Costs<'_>) -> Plan {
    let (columns, outputs) = (costs.curved_columns, costs.context.space.outputs);
    let blocks = if costs.is_oversized(columns, outputs) { 1 } else { outputs };
    match costs.allows_hessian() {
        true => Plan { exact: true, ..costs.hessian(columns, blocks, f64::INFINITY, false) },
        false => Plan { hessian: None, pooled: false, exact: true, cycles: 0.0 },
    }
}

/// What has been spent and measured so far.
#[derive(Clone, Debug, Default)]
pub(super) struct CostModel {
    /// Cycles spent on passes since the last complete Hessian, and since the last measurement.
    since_hessian: f64,
    since_measurement: f64,
    hessians: i32,
    /// The columns of the last complete Hessian.
    covered: usize,
    /// Under the present penalty.
    partial_measurements: i32,
}

impl CostModel {
    pub(super) fn spend(&mut self, cycles: f64) {
        self.since_hessian += cycles;
        self.since_measurement += cycles;
    }

    pub(super) fn change_penalty(&mut self) {
        self.partial_measurements = 0;
    }

    pub(super) fn record(&mut self, plan: Plan) {
        self.since_measurement = 0.0;
        if let Some(hessian) = plan.hessian.filter(|hessian| hessian.complete) {
            (self.since_hessian, self.covered) = (0.0, hessian.columns);
            self.hessians += 1;
        } else {
            self.partial_measurements += 1;
        }
    }

    fn sampled(&self, costs: &Costs<'_>, columns: usize, blocks: usize) -> Plan {
        let draws = costs.draws(columns, blocks, self.hessians);
        costs.hessian(columns, blocks, draws, self.hessians == 0)
    }

    /// A Hessian for each output if that is affordable, and otherwise one for all.
    fn complete(&self, costs: &Costs<'_>) -> Option<Plan> {
        costs.allows_hessian().then(|| {
            let separate = self.sampled(costs, costs.curved_columns, costs.context.space.outputs);
            match costs.needs_own_diagonals()
                || separate.cycles < costs.cheap().max(self.since_hessian)
            {
                true => separate,
                false => self.sampled(costs, costs.curved_columns, 1),
            }
        })
    }

    /// The diagonals, with a Hessian among the most variable columns if a few of them stand out.
    /// Each such measurement waits twice as long as the last.
    fn partial(&self, costs: &Costs<'_>) -> Plan {
        let Context { space, strengths, .. } = costs.context;
        let delay = 2f64.powi(self.partial_measurements);
        let round = costs.pass + VECTOR_CYCLES * space.dimension() as f64;
        if space.outputs > 1 {
            let cycles = DIAGONALS_PASSES * round * delay;
            return Plan { hessian: None, pooled: false, exact: false, cycles };
        }
        let cycles = CHEAP_PASSES * round * delay;
        // Its Gram matrix and factor take about half the cube of its order.
        let columns = (2.0 * CHEAP_PASSES * costs.pass * delay).cbrt() as usize;
        if !strengths.has_l1() && columns <= LARGEST_PARTIAL_ORDER && space.few_stand_out(columns) {
            let plan = self.sampled(costs, columns, 1);
            return Plan { cycles: plan.cycles.max(cycles), ..plan };
        }
        Plan { hessian: None, pooled: false, exact: false, cycles: DIAGONAL_DELAY * cycles }
    }

    /// What to measure before the first step, if anything.
    pub(super) fn opening(&self, costs: &Costs<'_>) -> Option<Plan> {
        self.complete(costs).filter(|plan| plan.cycles < costs.cheap())
    }

    /// What to measure now, given the cycles that the fit is expected to take without it.
    pub(super) fn due(&self, costs: &Costs<'_>, expected: f64) -> Option<Plan> {
        let renewals = if costs.context.space.outputs > 1 { self.hessians } else { 0 };
        let is_worthwhile = |plan: &Plan, spent: f64| {
            let cycles = RENEWAL_DELAY.powi(renewals) * plan.cycles;
            (spent >= SPENT * cycles && expected >= AHEAD * cycles) || spent >= ANYWAY * cycles
        };
        let complete = self.complete(costs);
        if let Some(plan) = complete.filter(|plan| is_worthwhile(plan, self.since_hessian)) {
            return Some(plan);
        }
        // A Hessian that still covers half of the columns that matter is better than any diagonal.
        let is_covered = self.hessians > 0 && 2 * self.covered >= costs.curved_columns;
        let saving = match costs.needs_own_diagonals() {
            true => AHEAD,
            false if is_covered => return None,
            false => PARTIAL_SAVING,
        };
        let partial = self.partial(costs);
        let saves = complete.is_none_or(|plan| plan.cycles > saving * partial.cycles);
        (saves && is_worthwhile(&partial, self.since_measurement)).then_some(partial)
    }
}

/// A cold start first solves for one in this many rows. The sample has the geometric mean of all the
/// rows and of a third of the parameters, so that it is cheap and yet its solution is near the true one.
pub(super) fn warm_up_sampling(rows: usize, parameters: usize) -> usize {
    const FEWEST_ROWS: usize = 1000;
    const SPARSEST: usize = 128;
    (3 * rows / parameters).isqrt().min(rows / FEWEST_ROWS).min(SPARSEST)
}

/// One in this many rows make a minorant that should prove a fit, if any do that are cheap. The fit
/// seems to be within its tolerance by the factor `slack`, which errs on the safe side.
pub(super) fn minorant_sampling(rows: usize, parameters: usize, slack: f64) -> Option<usize> {
    const FEWEST_ROWS: usize = 1000;
    const ROWS_PER_PARAMETER: usize = 20;
    const DENSEST: usize = 16;
    const SPARSEST: usize = 64;
    let most = rows / FEWEST_ROWS.max(ROWS_PER_PARAMETER * parameters);
    Some(((2.0 * slack) as usize).min(most).min(SPARSEST)).filter(|&one_in| one_in >= DENSEST)
}

/// One in this many rows tell which of two starting points is the better.
pub(super) fn comparison_sampling(rows: usize) -> usize {
    const FEWEST_ROWS: usize = 1500;
    const SPARSEST: usize = 32;
    (rows / FEWEST_ROWS).min(SPARSEST)
}

/// Whether models should take turns, each with the last one's L-BFGS pairs, rather than share their
/// passes. That saves most of the memory of large models, whose passes gain little by being shared.
pub(super) fn takes_turns(data_fit: &dyn DataFit, models: usize, dimension: usize) -> bool {
    const LARGE_MODEL: usize = 1 << 17;
    const LITTLE_GAIN: f64 = 1.5;
    let apart = models as f64 * data_fit.pass_cycles(1);
    dimension >= LARGE_MODEL && apart < LITTLE_GAIN * data_fit.pass_cycles(models)
}

/// How many L-BFGS pairs to keep: as many as cost a fraction of one model's pass.
pub(super) fn history_capacity(pass: f64, dimension: usize) -> usize {
    const PASS_CYCLES_PER_PAIR_AND_WEIGHT: f64 = 12.0;
    const FEWEST: usize = 3;
    const MOST: usize = 60;
    ((pass / (PASS_CYCLES_PER_PAIR_AND_WEIGHT * dimension as f64)) as usize).clamp(FEWEST, MOST)
}
