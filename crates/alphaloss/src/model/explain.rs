//! Why a row got its score.

use datasets::encoding::{Inputs, Rule};
use linmodel::Features;
use linmodel::boost::Trees;
use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use super::{Model, Predictor};
use crate::Result;

/// Bounds the memory of trees, which credit every variable of every output.
const CREDITS_AT_ONCE: usize = 1 << 22;

/// Shares out a model's scores among the columns of its input, and the words of a text.
///
/// A linear model or stumps credit each column with what it adds beyond its training mean, and a
/// word or a sparse feature with what it adds beyond being absent. Trees credit each split on
/// a row's path with the change that it makes to the expected score.
#[derive(Clone, Debug)]
pub struct Explainer<'a> {
    model: &'a Model,
    names: Vec<String>,
    /// For each feature, its place in `names`.
    name_of: Vec<usize>,
    /// For each output, the terms of the mean row.
    typical: Vec<Vec<Contribution>>,
}

/// One row's score, which is the sum of `base`, the contributions and `rest`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Which of the model's scores this is: with more than two classes, that of the predicted one.
    pub output: usize,
    /// The score.
    pub score: f64,
    /// The score of a typical row.
    pub base: f64,
    /// Those that are not zero, largest in size first.
    pub contributions: Vec<Contribution>,
    /// The sum of the contributions that were left out.
    pub rest: f64,
}

/// What one column or word adds to a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contribution {
    /// Its place in [`Explainer::names`].
    pub name: usize,
    /// In the units of the score.
    pub value: f64,
}

impl Model {
    /// Prepares to explain any number of rows.
    pub fn explainer(&self) -> Explainer<'_> {
        let encoding = self.encoding();
        let (mut names, mut name_of) = (Vec::new(), Vec::new());
        match encoding.inputs() {
            Inputs::Table { columns, .. } => {
                let mut features = encoding.feature_names().into_iter();
                for column in columns {
                    let is_text = matches!(column.rule, Rule::Words(_));
                    names.extend((!is_text).then(|| column.name.clone()));
                    for feature in features.by_ref().take(column.rule.features()) {
                        names.extend(is_text.then_some(feature));
                        name_of.push(names.len() - 1);
                    }
                }
            }
            Inputs::Indices(_) => {
                names = encoding.feature_names();
                name_of.extend(0..names.len());
            }
        }
        let means = || self.training().means.iter().enumerate().filter(|(_, mean)| **mean != 0.0);
        let typical = |output| {
            let term = |(feature, &mean): (usize, &f64)| {
                let value = self.predictor().term(feature, mean, output)?;
                Some(Contribution { name: name_of[feature], value })
            };
            summed_by_name(means().filter_map(term).collect())
        };
        let typical = (0..self.predictor().intercepts().len()).map(typical).collect();
        Explainer { model: self, names, name_of, typical }
    }
}

impl Explainer<'_> {
    /// The columns that the model uses, with each word of a text as `column:word`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Explains encoded rows, each by its `most` largest contributions.
    pub fn explain<'x>(&self, x: impl Into<Features<'x>>, most: usize) -> Result<Vec<Explanation>> {
        self.explain_features(x.into(), most)
    }

    fn explain_features(&self, x: Features<'_>, most: usize) -> Result<Vec<Explanation>> {
        let (predictor, scores) = (self.model.predictor(), self.model.scores(x)?);
        let outputs = match scores.ncols() {
            1 => vec![0; x.rows()],
            _ => self.model.link()?.predict(scores.view())?,
        };
        if let Predictor::Trees(trees) = predictor {
            return self.of_trees(trees, x, scores.view(), &outputs, most);
        }
        let intercepts = predictor.intercepts();
        let explain = |(row, output): (usize, u32)| {
            let (output, mut terms) = (output as usize, Vec::new());
            let typical = &self.typical[output];
            terms.extend(typical.iter().map(|term| Contribution { value: -term.value, ..*term }));
            x.for_each_non_zero(row, |feature, value| {
                let value = predictor.term(feature, value, output);
                terms
                    .extend(value.map(|value| Contribution { name: self.name_of[feature], value }));
            });
            let base = intercepts[output] + sum(typical);
            Explanation::new(output, scores[[row, output]], base, summed_by_name(terms), most)
        };
        Ok(outputs.into_par_iter().enumerate().map(explain).collect())
    }

    fn of_trees(
        &self,
        trees: &Trees,
        x: Features<'_>,
        scores: ArrayView2<f64>,
        outputs: &[u32],
        most: usize,
    ) -> Result<Vec<Explanation>> {
        let names = trees.variables().iter().map(|variable| self.name_of[variable.column()]);
        let step = CREDITS_AT_ONCE.div_ceil(scores.ncols() * names.len().max(1));
        let mut explanations = Vec::with_capacity(x.rows());
        for first in (0..x.rows()).step_by(step) {
            let credits = x.with_rows(first..first + step, |part| trees.contributions(part))?;
            let explain = |at: usize| {
                let (row, output) = (first + at, outputs[first + at] as usize);
                let values = names.clone().zip(credits.values.slice(s![at, output, ..]));
                let terms = values.map(|(name, &value)| Contribution { name, value });
                let terms = summed_by_name(terms.filter(|term| term.value != 0.0).collect());
                Explanation::new(output, scores[[row, output]], credits.base[output], terms, most)
            };
            explanations.par_extend((0..credits.values.dim().0).into_par_iter().map(explain));
        }
        Ok(explanations)
    }
}

impl Explanation {
    fn new(output: usize, score: f64, base: f64, mut all: Vec<Contribution>, most: usize) -> Self {
        let larger_first = |a: &Contribution, b: &Contribution| {
            b.value.abs().total_cmp(&a.value.abs()).then(a.name.cmp(&b.name))
        };
        if most < all.len() {
            all.select_nth_unstable_by(most, larger_first);
        }
        let (kept, rest) = all.split_at(most.min(all.len()));
        let mut contributions = kept.to_vec();
        contributions.sort_unstable_by(larger_first);
        Self { output, score, base, contributions, rest: sum(rest) }
    }
}

fn sum(terms: &[Contribution]) -> f64 {
    terms.iter().fold(0.0, |sum, term| sum + term.value)
}

fn summed_by_name(mut terms: Vec<Contribution>) -> Vec<Contribution> {
    terms.sort_by_key(|term| term.name);
    let of_one_name = terms.chunk_by(|a, b| a.name == b.name);
    let sums = of_one_name.map(|terms| Contribution { name: terms[0].name, value: sum(terms) });
    sums.filter(|term| term.value != 0.0).collect()
}
