//! What a column of the training data is, and so which rule it gets.

use std::borrow::Cow;

use super::statistics::Statistics;
use super::survey::{Survey, has_few_values};
use super::words::is_ideograph;
use super::{Cycle, Gaps, Levels, Rule, Vocabulary, resolve};
use crate::error::Fault;
use crate::table::{Cell, Column};
use crate::value::date::{self, Reading};
use crate::value::spelling::{is_gap, normalise};
use crate::{DateOrder, Decimal, LeftOut, Note};

/// With no more distinct values than this, numbers among words are levels: 0, 1, 2, 3+.
const FEW_VALUES: usize = 12;
/// Fewer rows than this cannot show that a column never repeats.
const IDENTIFIER_ROWS: usize = 10;
/// The rows in which repeats are counted.
const SAMPLE_ROWS: usize = 100_000;
/// Cells with this many words on average are sentences rather than names.
const SENTENCE_WORDS: usize = 6;

pub struct Context<'a> {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub exact: bool,
    pub weights: Option<&'a [f64]>,
    /// There is no other column to learn from.
    pub only_column: bool,
}

/// What the user said of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    None,
    Use,
    Text,
    Category,
}

type Outcome = Result<Result<Rule, LeftOut>, Fault>;

/// Finds the rule for a column and resolves its cells.
pub fn learn(
    name: &str,
    column: &mut Column,
    wish: Wish,
    context: &Context<'_>,
    notes: &mut Vec<Note>,
) -> Outcome {
    let mut learner = Learner {
        name,
        column,
        wish,
        context,
        notes,
    };
    match wish {
        Wish::Text => Ok(learner.words()),
        Wish::Category => learner.category(),
        Wish::None | Wish::Use => learner.recognise(),
    }
}

struct Learner<'a> {
    name: &'a str,
    column: &'a mut Column,
    wish: Wish,
    context: &'a Context<'a>,
    notes: &'a mut Vec<Note>,
}

impl Learner<'_> {
    fn recognise(&mut self) -> Outcome {
        let survey = Survey::new(self.column, self.context.decimal);
        let Survey {
            numbers,
            lettered,
            booleans,
            words,
            ref examples,
            ..
        } = survey;
        let gaps = Gaps {
            fill: 0.0,
            indicator: false,
        };
        let dates = examples
            .iter()
            .filter(|word| date::read(word, None) != Reading::NotADate)
            .count();

        // A column that is nearly all of one kind is of that kind, and the odd cell is an error.
        let others = words + booleans;
        let looks_numeric = numbers >= 9 * others
            || (numbers > others && (examples.len() <= 3 || self.has_fractions()));
        let is_pure = others + lettered == 0;
        let has_levels = || {
            let has_slips =
                (1..=2).contains(&others) && (numbers >= 9 * others || self.has_fractions());
            !has_slips && has_few_values(self.column, FEW_VALUES)
        };
        if numbers > 0 && (is_pure || (looks_numeric && !has_levels())) {
            self.values(Rule::Number {
                gaps,
                unit: survey.unit().to_owned(),
            })
        } else if booleans > 0 && words == 0 && numbers == 0 {
            self.values(Rule::Boolean { gaps })
        } else if words > numbers && dates > 0 && 5 * dates >= 4 * examples.len() {
            let order = self.context.date_order.or_else(|| self.proven_date_order());
            self.values(Rule::Date {
                gaps,
                order,
                cycles: Vec::new(),
            })
        } else {
            let outcome = self.texts()?;
            if let (Ok(Rule::Category(_)), Some(example), true) =
                (&outcome, examples.first(), numbers > others)
            {
                self.notes.push(Note::ReadAsCategory {
                    column: self.name.to_owned(),
                    example: example.clone(),
                });
            }
            Ok(outcome)
        }
    }

    fn has_fractions(&self) -> bool {
        self.column.runs().iter().any(|run| {
            run.position(|cell| matches!(cell, Cell::Number(value) if value.fract() != 0.0))
                .is_some()
        })
    }

    fn proven_date_order(&self) -> Option<DateOrder> {
        let ends_with_year = |text: &&str| {
            text.bytes()
                .take(3)
                .any(|byte| byte == b'/' || byte == b'-')
        };
        self.column
            .texts()
            .filter(ends_with_year)
            .find_map(|text| match date::read(text, None) {
                Reading::Days(_, order) => order,
                _ => None,
            })
    }

    /// Completes the rule for numbers, booleans or dates.
    fn values(&mut self, rule: Rule) -> Outcome {
        resolve(&rule, self.column, self.context.decimal, None)?;
        let statistics = Statistics::new(self.column, self.context.weights);
        if statistics.is_constant() {
            return Ok(Err(LeftOut::Constant));
        } else if self.wish == Wish::None && rule.is_plain() && self.numbers_identify(&statistics) {
            return Ok(Err(LeftOut::Identifier));
        } else if statistics.gaps > 0 {
            self.notes.push(Note::GapsFilled {
                column: self.name.to_owned(),
                rows: statistics.gaps,
            });
        }
        let gaps = statistics.fill;
        Ok(Ok(match rule {
            Rule::Number { unit, .. } => Rule::Number { gaps, unit },
            Rule::Date { order, .. } => {
                // Over less than two periods, a cycle cannot be told from a trend.
                let covered =
                    |cycle: &Cycle| statistics.highest - statistics.lowest >= 2.0 * cycle.days();
                let cycles = [Cycle::Year, Cycle::Week, Cycle::Day]
                    .into_iter()
                    .filter(covered);
                Rule::Date {
                    gaps,
                    order,
                    cycles: cycles
                        .filter(|&cycle| cycle != Cycle::Day || self.has_fractions())
                        .collect(),
                }
            }
            _ => Rule::Boolean { gaps },
        }))
    }

    fn sample(&self) -> Cow<'_, Column> {
        if self.column.len() > SAMPLE_ROWS {
            Cow::Owned(self.column.head(SAMPLE_ROWS))
        } else {
            Cow::Borrowed(self.column)
        }
    }

    /// Whole numbers that rarely repeat are identifiers if they are named so, or if they count the rows.
    fn numbers_identify(&mut self, statistics: &Statistics) -> bool {
        let rows = self.column.len() - statistics.gaps;
        let span = statistics.highest - statistics.lowest + 1.0;
        if rows < IDENTIFIER_ROWS || span < 0.9 * rows as f64 || self.has_fractions() {
            return false;
        }
        let distinct_share = || {
            let sample = self.sample();
            let gaps: usize = sample
                .runs()
                .iter()
                .flat_map(|run| run.counted_texts())
                .map(|(_, rows)| rows)
                .sum();
            (sample.counts().len() - usize::from(gaps > 0)) as f64 / (sample.len() - gaps) as f64
        };
        if (is_named_like_identifier(self.name) && distinct_share() >= 0.9)
            || (span == rows as f64 && distinct_share() == 1.0)
        {
            return true;
        }
        let numbers = || {
            self.column
                .runs()
                .iter()
                .flat_map(|run| (0..run.len()).map(|row| run.get(row)))
                .filter_map(Cell::number)
        };
        let sorted = numbers().is_sorted_by(|a, b| a < b) || numbers().is_sorted_by(|a, b| a > b);
        // Measurements that lie this close together would repeat.
        let crowded = 5.0 * span <= (rows as f64).powi(2) && span <= 1000.0 * rows as f64;
        if sorted && !crowded {
            self.notes.push(Note::Sorted {
                column: self.name.to_owned(),
            });
        }
        sorted && crowded
    }

    /// Tells sentences, identifiers and categories apart.
    fn texts(&mut self) -> Outcome {
        let sample = self.sample();
        let mut counts = sample.counts();
        counts.retain(|(text, _)| !is_gap(text, self.context.exact));
        let (distinct, rows) = (
            counts.len(),
            counts.iter().map(|(_, rows)| rows).sum::<usize>(),
        );
        let words = |text: &str| {
            text.split_whitespace().count() + text.chars().filter(|&c| is_ideograph(c)).count() / 2
        };
        let needed = if self.context.only_column {
            2
        } else {
            SENTENCE_WORDS
        };
        let varied = distinct > FEW_VALUES && distinct >= (rows / 2).min(1000);
        if varied && counts.iter().map(|(text, _)| words(text)).sum::<usize>() >= needed * distinct
        {
            self.notes.push(Note::ReadAsText {
                column: self.name.to_owned(),
            });
            Ok(self.words())
        } else if self.wish == Wish::None && rows >= IDENTIFIER_ROWS && 100 * distinct >= 95 * rows
        {
            Ok(Err(LeftOut::Identifier))
        } else {
            self.category()
        }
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
            self.notes.push(Note::GapsAsLevel {
                column: self.name.to_owned(),
                rows: learnt.rows[0],
            });
        }
        self.notes.extend(learnt.notes);
        let rule = Rule::Category(learnt.levels);
        resolve(&rule, self.column, self.context.decimal, None)?;
        Ok(Ok(rule))
    }
}

fn is_named_like_identifier(name: &str) -> bool {
    let name = normalise(name);
    let camel_case = name
        .strip_suffix("Id")
        .or(name.strip_suffix("ID"))
        .is_some_and(|rest| rest.ends_with(char::is_lowercase));
    let lower = name.to_lowercase();
    let words: Vec<_> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    // `order number` names a thing, and `number of orders` counts them.
    let last = [
        "id", "uid", "key", "no", "nr", "number", "code", "index", "idx", "row", "rowid", "userid",
        "phone",
    ];
    camel_case
        || matches!(words[..], ["id" | "unnamed", ..])
        || words.last().is_some_and(|word| last.contains(word))
}
