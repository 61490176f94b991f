//! What a column of the training data is, and so which rule it gets.

use std::borrow::Cow;

use foldhash::HashSet;

use super::cell_counts::{CellCounts, has_few_values};
use super::naming::Naming;
use super::statistics::Statistics;
use super::words::is_ideograph;
use super::{Cycle, Levels, Missing, Rule, Vocabulary, resolve};
use crate::error::Fault;
use crate::names::unnamed;
use crate::table::Column;
use crate::value::date::{self, Reading};
use crate::value::spelling::is_missing;
use crate::{DateOrder, Decimal, Diagnostic, LeftOut};

/// With no more distinct values than this, numbers among words are levels: 0, 1, 2, 3+.
const FEW_VALUES: usize = 12;
/// Fewer rows than this cannot show that a column never repeats.
const IDENTIFIER_ROWS: usize = 10;
/// The rows in which repeats are counted.
pub const SAMPLE_ROWS: usize = 100_000;
/// Cells with this many words on average are sentences rather than names.
const SENTENCE_WORDS: usize = 6;

pub struct Context<'a> {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub exact: bool,
    pub header: bool,
    pub weights: Option<&'a [f64]>,
    /// There is no other column to learn from.
    pub only_column: bool,
}

/// What the user said of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnHint {
    None,
    Use,
    Text,
    Category,
    /// Not from the user, but what the first rows showed.
    Identifier,
}

type Outcome = Result<Result<Rule, LeftOut>, Fault>;

/// Finds the rule for a column and resolves its cells.
pub fn learn(
    name: &str,
    column: &mut Column,
    hint: ColumnHint,
    context: &Context<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Outcome {
    let kind = match hint {
        ColumnHint::Text => Kind::Sentences,
        ColumnHint::Category => Kind::Category,
        ColumnHint::Identifier => Kind::Identifier,
        ColumnHint::None | ColumnHint::Use => recognise(name, column, hint, context, diagnostics),
    };
    Learner { name, column, hint, context, diagnostics }.learn(kind)
}

/// Whether the first `SAMPLE_ROWS` rows show a column of names or codes, so that the others need not be held.
pub fn starts_as_identifier(column: &Column, context: &Context<'_>) -> bool {
    2 * column.texts().count() >= SAMPLE_ROWS
        && matches!(
            recognise("", &column.head(SAMPLE_ROWS), ColumnHint::None, context, &mut Vec::new()),
            Kind::Identifier
        )
}

enum Kind {
    /// Numbers, booleans or dates, under a rule that still lacks its statistics.
    Values(Rule),
    Sentences,
    Category,
    Identifier,
}

fn recognise(
    name: &str,
    column: &Column,
    hint: ColumnHint,
    context: &Context<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Kind {
    let kinds = CellCounts::new(column, context.decimal);
    if let Some(rule) = rule_for_values(column, &kinds, context) {
        return Kind::Values(rule);
    }
    let sample = sample(column);
    let mut counts = sample.counts();
    counts.retain(|(text, _)| !is_missing(text, context.exact));
    let (distinct, rows) = (counts.len(), counts.iter().map(|(_, rows)| rows).sum::<usize>());
    let words = |text: &str| {
        text.split_whitespace().count() + text.chars().filter(|&c| is_ideograph(c)).count() / 2
    };
    let needed = if context.only_column { 2 } else { SENTENCE_WORDS };
    let varied = distinct > FEW_VALUES && distinct >= (rows / 2).min(1000);
    if varied && counts.iter().map(|(text, _)| words(text)).sum::<usize>() >= needed * distinct {
        diagnostics.push(Diagnostic::ReadAsText { column: name.to_owned() });
        Kind::Sentences
    } else if hint == ColumnHint::None && rows >= IDENTIFIER_ROWS && 100 * distinct >= 95 * rows {
        Kind::Identifier
    } else {
        if let Some(example) = kinds.examples.first().filter(|_| kinds.numbers > kinds.words) {
            diagnostics.push(Diagnostic::ReadAsCategory {
                column: name.to_owned(),
                example: example.clone(),
            });
        }
        Kind::Category
    }
}

/// A column that is nearly all of one kind is of that kind, and the odd cell will be an error.
fn rule_for_values(column: &Column, kinds: &CellCounts, context: &Context<'_>) -> Option<Rule> {
    let CellCounts { numbers, lettered, booleans, words, ref examples, .. } = *kinds;
    let missing = Missing { fill: 0.0, indicator: false };
    let others = words + booleans;
    let looks_numeric = || {
        let few_words = (1..=3).contains(&examples.len());
        numbers >= 9 * others
            || (numbers > others && (examples.len() <= 3 || has_fractions(column)))
            // Measurements are no levels, however many rows say `pending` instead.
            || (few_words && has_fractions(column) && !has_few_values(column, FEW_VALUES))
    };
    let has_slips =
        || (1..=2).contains(&others) && (numbers >= 9 * others || has_fractions(column));
    let dates =
        || examples.iter().filter(|word| date::read(word, None) != Reading::NotADate).count();
    if column.holds_days() {
        Some(Rule::Date { missing, order: context.date_order, cycles: Vec::new() })
    } else if numbers > 0
        && (others + lettered == 0
            || (looks_numeric() && (has_slips() || !has_few_values(column, FEW_VALUES))))
    {
        Some(Rule::Number { missing, unit: kinds.unit().to_owned() })
    } else if booleans > 0 && words == 0 && numbers == 0 {
        Some(Rule::Boolean { missing })
    } else if words > numbers && 5 * dates() >= (4 * examples.len()).max(1) {
        Some(Rule::Date {
            missing,
            order: context.date_order.or_else(|| proven_date_order(column)),
            cycles: Vec::new(),
        })
    } else {
        None
    }
}

fn has_fractions(column: &Column) -> bool {
    column.numbers().any(|value| value.fract() != 0.0)
}

fn proven_date_order(column: &Column) -> Option<DateOrder> {
    let ends_with_year =
        |text: &&str| text.bytes().take(3).any(|byte| byte == b'/' || byte == b'-');
    column.texts().filter(ends_with_year).find_map(|text| match date::read(text, None) {
        Reading::Days(_, order) => order,
        _ => None,
    })
}

fn sample(column: &Column) -> Cow<'_, Column> {
    if column.len() > SAMPLE_ROWS {
        Cow::Owned(column.head(SAMPLE_ROWS))
    } else {
        Cow::Borrowed(column)
    }
}

struct Learner<'a> {
    name: &'a str,
    column: &'a mut Column,
    hint: ColumnHint,
    context: &'a Context<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Learner<'_> {
    fn learn(&mut self, kind: Kind) -> Outcome {
        match kind {
            Kind::Values(rule) => self.values(rule),
            Kind::Sentences => Ok(self.words()),
            Kind::Category => self.category(),
            Kind::Identifier => Ok(Err(LeftOut::Identifier)),
        }
    }

    /// Completes the rule for numbers, booleans or dates.
    fn values(&mut self, rule: Rule) -> Outcome {
        resolve(&rule, self.column, self.context.decimal, None)?;
        let statistics = Statistics::new(self.column, self.context.weights);
        if statistics.is_constant() {
            return Ok(Err(LeftOut::Constant));
        } else if self.hint == ColumnHint::None
            && rule.is_plain()
            && let Some(kind) = self.kind_of_names(&statistics)
        {
            return self.learn(kind);
        } else if statistics.gaps > 0 {
            self.diagnostics.push(Diagnostic::MissingFilled {
                column: self.name.to_owned(),
                rows: statistics.gaps,
            });
        }
        let missing = statistics.fill;
        Ok(Ok(match rule {
            Rule::Number { unit, .. } => Rule::Number { missing, unit },
            Rule::Date { order, .. } => {
                // Over less than two periods, a cycle cannot be told from a trend.
                let covered =
                    |cycle: &Cycle| statistics.highest - statistics.lowest >= 2.0 * cycle.days();
                let cycles = [Cycle::Year, Cycle::Week, Cycle::Day].into_iter().filter(covered);
                Rule::Date {
                    missing,
                    order,
                    cycles: cycles
                        .filter(|&cycle| cycle != Cycle::Day || has_fractions(self.column))
                        .collect(),
                }
            }
            _ => Rule::Boolean { missing },
        }))
    }

    /// The kind of a column of whole numbers that name things rather than measure them.
    fn kind_of_names(&mut self, statistics: &Statistics) -> Option<Kind> {
        let (column, rows) = (&*self.column, self.column.len() - statistics.gaps);
        let span = statistics.highest - statistics.lowest + 1.0;
        let unnamed_first = self.context.header && self.name == unnamed(0);
        let naming = if unnamed_first { Naming::RowLabels } else { Naming::of(self.name) };
        let may_be_unique = span >= 0.9 * rows as f64;
        if rows < IDENTIFIER_ROWS
            || (naming < Naming::Code && !may_be_unique)
            || has_fractions(column)
        {
            return None;
        }
        let distinct_share = || {
            let sample = sample(column);
            let bits: Vec<_> = sample.numbers().map(f64::to_bits).collect();
            bits.iter().collect::<HashSet<_>>().len() as f64 / bits.len() as f64
        };
        match naming {
            Naming::RowLabels => return Some(Kind::Identifier),
            // A level for every row or two would only memorise them.
            Naming::Code if distinct_share() >= 0.5 => return Some(Kind::Identifier),
            // One number tells two codes apart, and the longest have lost their last digits.
            Naming::Code if has_few_values(column, 2) || statistics.highest >= 1e15 => return None,
            Naming::Code => {
                self.diagnostics.push(Diagnostic::ReadAsCodes { column: self.name.to_owned() });
                return Some(Kind::Category);
            }
            Naming::Serial if distinct_share() >= 0.9 => return Some(Kind::Identifier),
            _ if span == rows as f64 && distinct_share() == 1.0 => return Some(Kind::Identifier),
            _ => {}
        }
        let sorted = column.numbers().is_sorted_by(|a, b| a < b)
            || column.numbers().is_sorted_by(|a, b| a > b);
        // Measurements that lie this close together would repeat.
        let crowded = 5.0 * span <= (rows as f64).powi(2) && span <= 1000.0 * rows as f64;
        if sorted && !crowded {
            self.diagnostics.push(Diagnostic::Sorted { column: self.name.to_owned() });
        }
        (sorted && crowded).then_some(Kind::Identifier)
    }

    fn words(&self) -> Result<Rule, LeftOut> {
        let vocabulary = Vocabulary::learn(self.column, self.context.weights);
        if vocabulary.terms().is_empty() {
            Err(LeftOut::Constant)
        } else {
            Ok(Rule::Words(vocabulary))
        }
    }

    fn category(&mut self) -> Outcome {
        let learnt = Levels::learn(
            self.name,
            &self.column.counts(),
            self.context.exact,
            self.context.decimal.unwrap_or_default(),
        );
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
        resolve(&rule, self.column, self.context.decimal, None)?;
        Ok(Ok(rule))
    }
}
