//! Measured curvature, which outlives a change of penalty.

use super::context::{Context, Position};
use super::cost_model::{HessianPlan, Plan};
use super::data_fit::{Curvature, CurvatureRequest};
use super::diagonal::Diagonal;
use crate::error::Result;
use crate::linalg::kernel::vector::scale;
use crate::linalg::{Precision, parallel};

/// A summed curvature below this shows a loss that is straight at every row.
const STRAIGHT: f64 = 1e-100;

/// No output's share of the pooled curvature is taken to be less.
const LEAST_SHARE: f64 = 1e-12;

/// A Hessian from at least this many rows for each column needs no damping.
const AMPLE_ROWS_PER_COLUMN: f64 = 8.0;

/// An L1 penalty alone leaves collinear columns a direction with a slope and no curvature.
const SUPPORT_DAMPING: f64 = 3e-3;

/// A [`Curvature::gram`], with its diagonal and total as all the rows give them.
#[derive(Debug)]
pub(super) struct Gram {
    pub entries: Vec<f64>,
    pub diagonal: Vec<f64>,
    pub total: f64,
}

#[derive(Debug)]
pub(super) struct Measurement {
    /// One for each output, or one for all of them pooled.
    pub diagonals: Vec<Diagonal>,
    /// As many, or none.
    pub grams: Vec<Gram>,
    /// Each output's share of the pooled curvature.
    pub shares: Vec<f64>,
    /// The columns of the Gram matrices.
    pub columns: Vec<u32>,
    /// For each Gram matrix, the columns that an L1 penalty holds at zero. Their correlations with
    /// the others are ignored, since they cannot move in concert. Empty if there are none to ignore.
    pub inactive: Vec<Vec<usize>>,
    /// How much of a typical row's curvature is added to the Gram matrices' diagonals.
    pub damping: f64,
    pub precision: Precision,
    /// See [`Plan::exact`].
    pub exact: bool,
}

impl Measurement {
    /// The guess that every row has the same curvature, which is exact at the null model.
    pub(super) fn uniform(position: Position<'_>, context: &Context<'_>) -> Self {
        let usable = |&h: &f64| if h > STRAIGHT { h } else { context.traits.rows as f64 };
        let totals: Vec<_> = position.curvatures.iter().map(usable).collect();
        let (total, shares) = pooled(&totals);
        let (space, precision) = (context.space, Precision::Double);
        let mut powers = space.moments.about(&space.centres);
        let ratio = total / std::mem::replace(&mut powers.total, total);
        scale(&mut powers.firsts, ratio);
        scale(&mut powers.seconds, ratio);
        Self {
            diagonals: vec![Diagonal::new(space, powers, precision.epsilon(), None)],
            grams: Vec::new(),
            shares,
            columns: Vec::new(),
            inactive: Vec::new(),
            exact: false,
            damping: 0.0,
            precision,
        }
    }

    /// Carries out `plan` at `position`.
    pub(super) fn take(
        position: Position<'_>,
        plan: Plan,
        precision: Precision,
        context: &Context<'_>,
    ) -> Result<Self> {
        let (totals, values) = (position.curvatures, position.values);
        if totals.iter().any(|&total| total <= STRAIGHT) {
            return Ok(Self::uniform(position, context));
        }
        let (Context { space, data_fit, .. }, (total, shares)) = (context, pooled(totals));
        let columns = plan.hessian.map(|hessian| match hessian.of_support {
            true => space.support(values),
            false => space.most_variable(hessian.columns),
        });
        let request = CurvatureRequest {
            centres: &space.centres,
            gram_columns: columns.as_deref(),
            sample_rows: plan.hessian.map_or(0.0, |hessian| hessian.sample_rows),
            totals: if plan.pooled { &[total] } else { totals },
        };
        let sample = plan.hessian.and_then(|hessian| data_fit.sample(hessian.one_in));
        let point = space.point(position.model, values);
        let mut curvatures =
            sample.as_deref().unwrap_or(*data_fit).curvature(&point, &request, precision)?;
        if curvatures.iter().any(|curvature| curvature.powers.total <= STRAIGHT) {
            return Ok(Self::uniform(position, context));
        }
        let take_gram = |Curvature { powers, gram }: &mut Curvature| {
            let seconds = columns.iter().flatten().map(|&column| powers.seconds[column as usize]);
            let diagonal = seconds.chain([powers.total]).collect();
            Some(Gram { entries: gram.take()?, diagonal, total: powers.total })
        };
        let grams = curvatures.iter_mut().filter_map(take_gram).collect();
        let diagonals = parallel::map(curvatures, space.columns() as f64, |curvature| {
            Diagonal::new(space, curvature.powers, precision.epsilon(), columns.as_deref())
        });
        let columns = columns.unwrap_or_default();
        let zeros = |line: &[f64]| {
            let is_zero = |&slot: &usize| !plan.pooled && line[columns[slot] as usize] == 0.0;
            (0..columns.len()).filter(is_zero).collect()
        };
        let inactive = match plan.hessian.is_some_and(|hessian| hessian.of_support) {
            true => values.chunks(space.stride()).map(zeros).collect(),
            false => Vec::new(),
        };
        let damped = plan.hessian.filter(|_| !plan.exact);
        let damping = damped.map_or(0.0, |hessian| damping(hessian, position, context));
        Ok(Self {
            diagonals,
            grams,
            shares,
            columns,
            inactive,
            damping,
            precision,
            exact: plan.exact,
        })
    }
}

/// The sum of the outputs' curvatures, and the share of each.
fn pooled(totals: &[f64]) -> (f64, Vec<f64>) {
    let total = totals.iter().sum::<f64>();
    (total, totals.iter().map(|own| (own / total).max(LEAST_SHARE)).collect())
}

/// With few rows for each column, a Hessian is nearly flat in directions where other rows will soon
/// resist. That matters while the steps are long.
fn damping(hessian: HessianPlan, position: Position<'_>, context: &Context<'_>) -> f64 {
    let rows = hessian.sample_rows.min(context.traits.rows as f64);
    let scarcity = (hessian.columns as f64 / rows).min(1.0);
    let pace = position.pace.min(1.0);
    let is_ample = scarcity * AMPLE_ROWS_PER_COLUMN < 1.0;
    let damping = if is_ample { 0.0 } else { scarcity * scarcity * pace };
    if hessian.of_support { damping.max(SUPPORT_DAMPING) } else { damping }
}
