//! The rule for a column of the training data.

use foldhash::HashSet;

use super::cell_counts::has_few_values;
use super::naming::Naming;
use super::recognise::{self, ColumnHint, Context, IDENTIFIER_ROWS, Kind, has_fractions, sample};
use super::statistics::{Statistics, vector_means};
use super::{Cycle, Findings, Levels, Rule, Vocabulary, codes, resolve};
use crate::names::unnamed;
use crate::table::{Column, Origins};
use crate::{Diagnostic, Error, LeftOut, Result};

/// What training made of a column.
pub struct Learnt {
    pub rule: Result<Rule, LeftOut>,
    pub missing_codes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Finds the rule for a column and resolves its cells.
pub fn learn(
    name: &str,
    column: &mut Column,
    hint: ColumnHint,
    context: &Context<'_>,
    origins: &Origins,
) -> Result<Learnt> {
    let mut diagnostics = Vec::new();
    let kind = recognise::recognise(name, column, hint, context, &mut diagnostics);
    let mut learner =
        Learner { name, column, hint, context, origins, missing_codes: Vec::new(), diagnostics };
    let rule = learner.learn(kind).map_err(|error| error.in_column(name))?;
    Ok(Learnt { rule, missing_codes: learner.missing_codes, diagnostics: learner.diagnostics })
}

type Outcome = Result<Result<Rule, LeftOut>>;

struct Learner<'a> {
    name: &'a str,
    column: &'a mut Column,
    hint: ColumnHint,
    context: &'a Context<'a>,
    origins: &'a Origins,
    missing_codes: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

impl Learner<'_> {
    fn learn(&mut self, kind: Kind) -> Outcome {
        match kind {
            Kind::Values(rule, words) => self.values(rule, words),
            Kind::Vector(width) => self.vector(width),
            Kind::Text => Ok(self.text()),
            Kind::Category => self.category(),
            Kind::AmbiguousDates(example) => Err(Error::AmbiguousDate(example)),
            Kind::LeftOut(reason) => Ok(Err(reason)),
        }
    }

    fn resolve(&mut self, rule: &Rule) -> Result<Findings> {
        let findings = resolve(rule, self.column, self.origins, self.context.decimal, None)?;
        findings.check_training(rule).map(|()| findings)
    }

    /// Completes the rule for numbers, booleans or dates, among which `words` recur.
    fn values(&mut self, rule: Rule, words: Vec<String>) -> Outcome {
        let findings = self.resolve(&rule)?;
        let mut statistics = Statistics::new(self.column, self.context.weights);
        let may_guess = self.hint == ColumnHint::None;
        // A frame's unnamed index is no column to Python, so it is none in the frame's file.
        let is_index = self.naming() == Naming::RowLabels && matches!(rule, Rule::Date { .. });
        if statistics.is_constant() {
            return Ok(Err(LeftOut::Constant));
        } else if may_guess && is_index {
            return Ok(Err(LeftOut::Identifier));
        } else if may_guess && rule.is_plain() {
            if let Some(kind) = self.kind_of_names(&statistics) {
                return self.learn(kind);
            } else if self.clear_missing_codes(&statistics) {
                statistics = Statistics::new(self.column, self.context.weights);
            }
        }
        self.missing_codes.extend(words);
        let missing = statistics.fill;
        let rule = match rule {
            Rule::Number { unit, .. } => Rule::Number { missing, unit },
            Rule::Date { order, .. } => {
                // Over less than two periods, a cycle cannot be told from a trend.
                let covered =
                    |cycle: &Cycle| statistics.highest - statistics.lowest >= 2.0 * cycle.days();
                let cycles = [Cycle::Year, Cycle::Week, Cycle::Day].into_iter().filter(covered);
                let cycles =
                    cycles.filter(|&cycle| cycle != Cycle::Day || has_fractions(self.column));
                Rule::Date { missing, order, cycles: cycles.collect() }
            }
            _ => Rule::Boolean { missing },
        };
        self.diagnostics.extend(findings.diagnostics(self.name, &rule));
        Ok(Ok(rule))
    }

    fn naming(&self) -> Naming {
        let unnamed_first = self.context.header && self.name == unnamed(0);
        if unnamed_first { Naming::RowLabels } else { Naming::of(self.name) }
    }

    /// Makes gaps of codes such as -999, and tells whether there were any. The column's indicator keeps them in view.
    fn clear_missing_codes(&mut self, statistics: &Statistics) -> bool {
        if [statistics.lowest, statistics.highest].into_iter().any(codes::may_mean_missing) {
            self.missing_codes = codes::missing_codes(self.column);
        }
        let rows = self.column.clear(&self.missing_codes, None);
        if rows > 0 {
            let (column, codes) = (self.name.to_owned(), self.missing_codes.clone());
            self.diagnostics.push(Diagnostic::MissingCodes { column, codes, rows });
        }
        rows > 0
    }

    /// The kind of a column of numbers that name things rather than measure them.
    fn kind_of_names(&mut self, statistics: &Statistics) -> Option<Kind> {
        let (column, rows) = (&*self.column, self.column.len() - statistics.gaps);
        let span = statistics.highest - statistics.lowest + 1.0;
        let naming = self.naming();
        let may_be_unique = span >= 0.9 * rows as f64;
        if rows < IDENTIFIER_ROWS || (naming < Naming::Code && !may_be_unique) {
            return None;
        }
        let distinct_share = || {
            let sample = sample(column);
            let bits: Vec<_> = sample.numbers().map(f64::to_bits).collect();
            bits.iter().collect::<HashSet<_>>().len() as f64 / bits.len() as f64
        };
        let identifier = Some(Kind::LeftOut(LeftOut::Identifier));
        match naming {
            // One number tells two codes apart, and the longest have lost their last digits.
            Naming::Code if distinct_share() < 0.5 => {
                if has_few_values(column, 2) || statistics.highest >= 1e15 {
                    return None;
                }
                self.diagnostics
                    .push(Diagnostic::ReadAsCodes { column: self.name.to_owned(), example: None });
                return Some(Kind::Category);
            }
            _ if has_fractions(column) => return None,
            // A level for every row or two would only memorise them.
            Naming::RowLabels | Naming::Code => return identifier,
            Naming::Serial if distinct_share() >= 0.9 => return identifier,
            _ if span == rows as f64 && distinct_share() == 1.0 => return identifier,
            _ => {}
        }
        let sorted = column.numbers().is_sorted_by(|a, b| a < b)
            || column.numbers().is_sorted_by(|a, b| a > b);
        // Measurements that lie this close together would repeat.
        let crowded = 5.0 * span <= (rows as f64).powi(2) && span <= 1000.0 * rows as f64;
        if sorted && !crowded {
            self.diagnostics.push(Diagnostic::Sorted { column: self.name.to_owned() });
        }
        identifier.filter(|_| sorted && crowded)
    }

    fn vector(&mut self, width: usize) -> Outcome {
        let rule = Rule::Vector { fills: vec![0.0; width], indicator: false };
        let findings = self.resolve(&rule)?;
        let Some(fills) = vector_means(self.column, width, self.context.weights) else {
            return Ok(Err(LeftOut::Constant));
        };
        let indicator = Statistics::new(self.column, self.context.weights).fill.indicator;
        let rule = Rule::Vector { fills, indicator };
        self.diagnostics.extend(findings.diagnostics(self.name, &rule));
        Ok(Ok(rule))
    }

    fn text(&self) -> Result<Rule, LeftOut> {
        let terms = self.context.terms.unwrap_or_else(|| recognise::default_terms(self.column));
        let vocabulary = Vocabulary::learn(terms, self.column, self.context.weights);
        if vocabulary.terms().is_empty() {
            Err(LeftOut::Constant)
        } else {
            Ok(Rule::Words(vocabulary))
        }
    }

    fn category(&mut self) -> Outcome {
        let decimal = self.context.decimal.unwrap_or_default();
        let learnt = Levels::learn(self.name, &self.column.counts(), self.context.exact, decimal);
        if learnt.rows.len() < 2 {
            return Ok(Err(LeftOut::Constant));
        } else if learnt.levels.values()[0].is_empty() {
            self.diagnostics.push(Diagnostic::MissingAsLevel {
                column: self.name.to_owned(),
                rows: learnt.rows[0],
            });
        }
        self.diagnostics.extend(learnt.diagnostics);
        let rule = Rule::Category(learnt.levels);
        self.resolve(&rule)?;
        Ok(Ok(rule))
    }
}
