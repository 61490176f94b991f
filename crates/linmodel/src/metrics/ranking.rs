//! How good an order is: NDCG, MAP, AUC and Kendall's τ.

use rayon::prelude::*;

use crate::data::{Queries, expect_finite, ratio};
use crate::error::Error;
use crate::linalg::Fenwick;

const QUERIES_PER_TASK: usize = 64;

/// What a row is worth to NDCG. A grade of 0 or less is worth nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gain {
    /// `2^grade - 1`.
    #[default]
    Exponential,
    /// The grade itself.
    Linear,
}

/// A measure of the order that scores give to the rows of each query; higher is better.
///
/// No metric depends on the order of the rows. [`Metric::rules`] states how ties count.
///
/// ```
/// use linmodel::rank::{Metric, Queries};
///
/// let queries = Queries::new(&[1, 1, 2, 2]);
/// let ndcg = Metric::ndcg(10).measure(&[1.0, 0.0, 0.0, 0.0], &[0.9, 0.2, 0.5, 0.4], &queries)?;
/// assert_eq!((ndcg.mean(), ndcg.left_out()), (Some(1.0), 1));
/// # Ok::<(), linmodel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// Normalised discounted cumulative gain.
    Ndcg {
        /// How many of the top positions count.
        cutoff: usize,
        /// What each grade is worth.
        gain: Gain,
    },
    /// Mean average precision, where a grade above 0 is relevant.
    Map,
    /// The share of pairs of unequal grade in the right order: for two grades, the area under
    /// the ROC curve.
    Auc,
    /// Kendall's τ-b.
    KendallTau,
}

/// A metric's value on each query, in the order of [`Queries::iter`]; `None` where undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct PerQuery(pub Vec<Option<f64>>);

impl PerQuery {
    /// The mean over the queries that have a value, if any has.
    pub fn mean(&self) -> Option<f64> {
        let counted = self.0.len() - self.left_out();
        ratio(self.0.iter().flatten().sum(), counted as f64)
    }

    /// How many queries have no value, and so are not in the mean.
    pub fn left_out(&self) -> usize {
        self.0.iter().filter(|value| value.is_none()).count()
    }
}

impl Metric {
    /// NDCG over the top `cutoff` positions, with gain `2^grade - 1`.
    pub const fn ndcg(cutoff: usize) -> Self {
        Self::Ndcg { cutoff, gain: Gain::Exponential }
    }

    /// A short name, such as `ndcg@10`.
    pub fn name(self) -> String {
        match self {
            Self::Ndcg { cutoff, .. } => format!("ndcg@{cutoff}"),
            Self::Map => "map".into(),
            Self::Auc => "auc".into(),
            Self::KendallTau => "kendall_tau".into(),
        }
    }

    /// The definition in words, with the rules for ties and for queries that have no value.
    pub fn rules(self) -> String {
        let (definition, undefined) = match self {
            Self::Ndcg { cutoff, gain } => {
                let gain = match gain {
                    Gain::Exponential => "2^grade - 1",
                    Gain::Linear => "= grade",
                };
                let definition = format!(
                    "gain {gain}, discount 1/log2(position + 1), cut-off {cutoff}; \
                     tied scores share their mean gain"
                );
                (definition, "no grade above 0")
            }
            Self::Map => (
                "a grade above 0 is relevant; tied scores all take the last of their positions"
                    .into(),
                "no grade above 0",
            ),
            Self::Auc => (
                "share of pairs of unequal grade in the right order; tied scores count a half"
                    .into(),
                "only one grade",
            ),
            Self::KendallTau => (
                "tau-b, which corrects for tied grades and tied scores".into(),
                "only one grade or only one score",
            ),
        };
        format!("{definition}; queries with {undefined} are left out")
    }

    /// The metric on each query.
    ///
    /// # Errors
    /// If the lengths differ, or a grade or score is not finite.
    pub fn measure(
        self,
        grades: &[f64],
        scores: &[f64],
        queries: &Queries,
    ) -> Result<PerQuery, Error> {
        self.weigh(grades, scores, queries, None)
    }

    /// With row weights, which only the metrics of pairs heed.
    pub(crate) fn weigh(
        self,
        grades: &[f64],
        scores: &[f64],
        queries: &Queries,
        weights: Option<&[f64]>,
    ) -> Result<PerQuery, Error> {
        expect_finite("grades", grades, queries.rows())?;
        expect_finite("scores", scores, queries.rows())?;
        let values =
            (0..queries.count()).into_par_iter().with_min_len(QUERIES_PER_TASK).map(|query| {
                let rows = queries.rows_of(query).iter();
                // Adding zero turns -0 into 0, which the sort would otherwise tell apart.
                let mut ranked: Vec<Row> = rows
                    .map(|&row| Row {
                        grade: grades[row] + 0.0,
                        score: scores[row] + 0.0,
                        weight: weights.map_or(1.0, |weights| weights[row]),
                    })
                    .collect();
                ranked.sort_unstable_by(|a, b| {
                    b.score.total_cmp(&a.score).then(b.grade.total_cmp(&a.grade))
                });
                self.of_query(&ranked)
            });
        Ok(PerQuery(values.collect()))
    }

    fn of_query(self, ranked: &[Row]) -> Option<f64> {
        match self {
            Self::Ndcg { cutoff, gain } => ndcg(ranked, cutoff, gain),
            Self::Map => average_precision(ranked),
            Self::Auc => {
                let pairs = Concordance::of(ranked);
                ratio(pairs.balance, pairs.unequal_grades).map(|share| 0.5 + 0.5 * share)
            }
            Self::KendallTau => {
                let pairs = Concordance::of(ranked);
                ratio(pairs.balance, (pairs.unequal_grades * pairs.unequal_scores).sqrt())
            }
        }
    }
}

struct Row {
    grade: f64,
    score: f64,
    weight: f64,
}

fn ties(ranked: &[Row]) -> impl Iterator<Item = &[Row]> {
    ranked.chunk_by(|a, b| a.score == b.score)
}

fn ascending_grades(ranked: &[Row]) -> Vec<f64> {
    let mut grades: Vec<f64> = ranked.iter().map(|row| row.grade).collect();
    grades.sort_unstable_by(f64::total_cmp);
    grades
}

fn ndcg(ranked: &[Row], cutoff: usize, gain: Gain) -> Option<f64> {
    let grades = ascending_grades(ranked);
    let best = *grades.last().filter(|&&best| best > 0.0)?;
    // Gains are relative to the best grade, so that large grades cannot overflow.
    let worth = |grade: f64| match gain {
        _ if grade <= 0.0 => 0.0,
        Gain::Exponential => -(grade - best).exp2() * (-grade * std::f64::consts::LN_2).exp_m1(),
        Gain::Linear => grade / best,
    };
    let discounted = |gains: &mut dyn Iterator<Item = f64>| -> f64 {
        let positions = gains.take(cutoff).enumerate();
        positions.map(|(before, gain)| gain / (before as f64 + 2.0).log2()).sum()
    };
    let mut shared = ties(ranked).flat_map(|tie| {
        let total: f64 = tie.iter().map(|row| worth(row.grade)).sum();
        std::iter::repeat_n(total / tie.len() as f64, tie.len())
    });
    ratio(discounted(&mut shared), discounted(&mut grades.iter().rev().map(|&g| worth(g))))
}

fn average_precision(ranked: &[Row]) -> Option<f64> {
    let (mut seen, mut found, mut total) = (0.0, 0.0, 0.0);
    for tie in ties(ranked) {
        let relevant = tie.iter().filter(|row| row.grade > 0.0).count() as f64;
        seen += tie.len() as f64;
        found += relevant;
        total += relevant * found / seen;
    }
    ratio(total, found)
}

/// Counts of the pairs in one query.
#[derive(Default)]
struct Concordance {
    /// Pairs in the right order, less pairs in the wrong order.
    balance: f64,
    unequal_grades: f64,
    unequal_scores: f64,
}

impl Concordance {
    fn of(ranked: &[Row]) -> Self {
        let mut counts = Self::default();
        let mut levels = ascending_grades(ranked);
        levels.dedup();
        let level_of = |row: &Row| levels.partition_point(|&grade| grade < row.grade);

        let (mut ahead, mut level_weights) =
            (Fenwick::<1>::new(levels.len()), vec![0.0; levels.len()]);
        let mut seen = 0.0;
        for tie in ties(ranked) {
            for row in tie {
                let level = level_of(row);
                let ([worse], [no_better]) = (ahead.below(level), ahead.below(level + 1));
                counts.balance += row.weight * (seen - no_better - worse);
                level_weights[level] += row.weight;
            }
            tie.iter().for_each(|row| ahead.add(level_of(row), [row.weight]));
            let weight: f64 = tie.iter().map(|row| row.weight).sum();
            counts.unequal_scores += seen * weight;
            seen += weight;
        }
        let mut lower = 0.0;
        for weight in level_weights {
            counts.unequal_grades += lower * weight;
            lower += weight;
        }
        counts
    }
}
