//! The classes that votes spell, and the ways to abstain.

use std::borrow::Cow;

use crate::encoding::Levels;
use crate::value::spelling::is_missing;
use crate::{Decimal, Diagnostic, Error, KeptColumn, Options, Result, classes};

/// In any letter case.
const ABSTENTIONS: [&str; 3] = ["abstain", "abstained", "-"];
/// Fewer votes may all be for one class by chance.
const FEWEST_VOTES_OF_A_RULE: usize = 10;

/// The votes of some columns, as rows and classes.
pub(super) struct Labels {
    pub classes: Vec<String>,
    pub by_column: Vec<Vec<(u32, u32)>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Labels {
    pub fn of(columns: &[KeptColumn], options: &Options, decimal: Decimal) -> Result<Self> {
        let exact = options.exact_spelling;
        let abstains = |text: &str| {
            let is_word = || ABSTENTIONS.iter().any(|word| word.eq_ignore_ascii_case(text));
            is_missing(text, exact) || (!exact && is_word())
        };
        let mut spellings = foldhash::HashMap::<Cow<str>, usize>::default();
        for (text, votes) in columns.iter().flat_map(|column| column.cells.counts()) {
            *spellings.entry(text).or_default() += votes;
        }
        let (marks, spellings): (Vec<_>, Vec<_>) =
            spellings.into_iter().partition(|(text, _)| abstains(text));
        let name = if let [only] = columns { &only.name } else { "the votes" };
        let mut learnt = Levels::learn(name, &spellings, exact, decimal);
        for (mark, votes) in marks.into_iter().filter(|(mark, _)| !mark.is_empty()) {
            learnt.diagnostics.push(Diagnostic::Abstentions { mark: mark.into(), votes });
        }
        learnt.diagnostics.sort_by_cached_key(Diagnostic::to_string);

        let votes = |column: &KeptColumn| {
            let class = |text: &str| Ok(learnt.levels.find(text).filter(|_| !abstains(text)));
            let classes = column.cells.map_texts(class).map_err(|fault| fault.error)?;
            Ok((0..).zip(classes).filter_map(|(row, class)| Some((row, class?))).collect())
        };
        let by_column = columns.iter().map(votes).collect::<Result<_>>()?;
        let labels = Self {
            classes: learnt.levels.values().to_vec(),
            by_column,
            diagnostics: learnt.diagnostics,
        };
        if let Some((first, second)) = classes::synonyms(&labels.classes).filter(|_| !exact) {
            return Err(Error::SameClass(first.clone(), second.clone()));
        }
        labels.check_columns(columns)?;
        let (distinct, rows) = (labels.classes.len(), learnt.rows.iter().sum());
        match classes::are_too_many(distinct, rows) {
            true => Err(classes::too_many(labels.classes.iter(), rows)),
            false => Ok(labels),
        }
    }

    /// Refuses a column of something else: one whose values are mostly found in no other.
    fn check_columns(&self, columns: &[KeptColumn]) -> Result<()> {
        let mut users = vec![(0, usize::MAX); self.classes.len()];
        for (at, votes) in self.by_column.iter().enumerate() {
            for &(_, class) in votes {
                let (count, last) = &mut users[class as usize];
                *count += usize::from(std::mem::replace(last, at) != at);
            }
        }
        for (column, votes) in columns.iter().zip(&self.by_column).filter(|_| columns.len() > 1) {
            let alone: Vec<_> = votes.iter().filter(|vote| users[vote.1 as usize].0 == 1).collect();
            // A rule may be the only one for its class.
            let is_rule =
                votes.len() < column.cells.len() && votes.iter().all(|vote| vote.1 == votes[0].1);
            if 2 * alone.len() > votes.len() && !is_rule && alone.len() > 1 {
                let example = self.classes[alone[0].1 as usize].clone();
                return Err(Error::StrayVotes(example).in_column(&column.name));
            }
        }
        Ok(())
    }
}

/// The class `-1`, if it stands for an abstention as it does in Snorkel's matrices.
///
/// `is_matrix` says that the votes came as a table without gaps, which has no other way to abstain.
pub fn abstaining_class(
    classes: &[String],
    annotator: &[u32],
    label: &[u32],
    is_matrix: bool,
) -> Result<Option<u32>> {
    let numbers: Option<Vec<f64>> =
        classes.iter().map(|class| class.parse().ok().filter(|x: &f64| x.fract() == 0.0)).collect();
    let Some([-1.0, others @ ..]) = numbers.as_deref() else { return Ok(None) };
    let [_, .., highest] = *others else { return Ok(None) };

    let mut used = foldhash::HashMap::<u32, (Option<u32>, usize)>::default();
    for (&annotator, &label) in annotator.iter().zip(label).filter(|&(_, &label)| label != 0) {
        let (only, votes) = used.entry(annotator).or_insert((Some(label), 0));
        (*only, *votes) = (only.filter(|&only| only == label), *votes + 1);
    }
    let rules =
        used.values().filter(|(only, votes)| only.is_some() && *votes >= FEWEST_VOTES_OF_A_RULE);
    let mostly_rules = 2 * rules.count() > used.len();
    // A scale that runs from -1 ends at 1.
    match (mostly_rules || highest > 1.0, is_matrix) {
        (true, _) => Ok(Some(0)),
        (false, true) => Err(Error::UnclearAbstention),
        (false, false) => Ok(None),
    }
}
