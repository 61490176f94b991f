//! What kind of column the cells of the training data show.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::cell_counts::{CellCounts, has_few_values};
use super::characters::is_unspaced;
use super::naming::{Naming, may_name_people};
use super::words::is_ideograph;
use super::{Missing, Rule, Terms};
use crate::table::Column;
use crate::value::date::{self, Reading};
use crate::value::spelling::is_missing;
use crate::{DateOrder, Decimal, Diagnostic, LeftOut};

/// With no more distinct values than this, numbers among words are levels: 0, 1, 2, 3+.
const FEW_VALUES: usize = 12;
/// Fewer rows than this cannot show that a column never repeats.
pub const IDENTIFIER_ROWS: usize = 10;
/// The rows in which repeats are counted.
pub const SAMPLE_ROWS: usize = 100_000;
/// Cells with this many words on average are sentences rather than names.
const SENTENCE_WORDS: usize = 6;
/// A form offers no more sentences than this to choose from, so more are text however often each is repeated.
const MOST_ANSWERS: usize = 50;
/// The distinct cells that the slower tests look at.
const EXAMINED: usize = 5000;
/// Slips of the hand are rarer than one cell in this many, so more cells that look like codes are codes.
const SLIPS: usize = 100;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub decimal: Option<Decimal>,
    pub date_order: Option<DateOrder>,
    pub terms: Option<Terms>,
    pub exact: bool,
    pub header: bool,
    pub weights: Option<&'a [f64]>,
    /// There is no other column to learn from.
    pub only_column: bool,
}

/// What the user or the format says of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnHint {
    None,
    Use,
    Text,
    Category,
    /// The index of a data frame, or a column whose first rows never repeat.
    Identifier,
}

pub enum Kind {
    /// Numbers, booleans or dates, under a rule that still lacks its statistics, and the words that
    /// recur among them.
    Values(Rule, Vec<String>),
    /// Lists of this many numbers.
    Vector(usize),
    Text,
    Category,
    LeftOut(LeftOut),
    /// Dates such as this one, whose order only the user knows.
    AmbiguousDates(String),
}

/// Whether the first `SAMPLE_ROWS` rows show a column of names or codes, so that the others need not be held.
pub fn starts_as_identifier(name: &str, column: &Column, context: &Context<'_>) -> bool {
    2 * column.texts().count() >= SAMPLE_ROWS
        && matches!(
            recognise(name, &column.head(SAMPLE_ROWS), ColumnHint::None, context, &mut Vec::new()),
            Kind::LeftOut(LeftOut::Identifier)
        )
}

pub fn recognise(
    name: &str,
    column: &Column,
    hint: ColumnHint,
    context: &Context<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Kind {
    let counts = match hint {
        ColumnHint::Text => return Kind::Text,
        ColumnHint::Category => return Kind::Category,
        ColumnHint::Identifier => return Kind::LeftOut(LeftOut::Identifier),
        ColumnHint::None | ColumnHint::Use => CellCounts::new(column, context.decimal),
    };
    if let Some(kind) = kind_of_lists(column, &counts) {
        return kind;
    }
    let Some(rule) = rule_for_values(column, &counts, context) else {
        return kind_of_words(name, column, &counts, hint, context, diagnostics);
    };
    if hint == ColumnHint::None
        && matches!(&rule, Rule::Number { unit, .. } if unit.is_empty())
        && let Some(kind) = kind_of_codes(name, column, &counts, diagnostics)
    {
        return kind;
    }
    if matches!(rule, Rule::Date { .. })
        && context.date_order.is_none()
        && let Some(example) = may_have_year_first(column)
    {
        return Kind::AmbiguousDates(example.to_owned());
    }
    let recurring = counts.examples.into_iter().filter(|(word, rows)| *rows > 1 && !is_date(word));
    Kind::Values(rule, recurring.map(|(word, _)| word).collect())
}

/// Lists of numbers are a vector if nearly all have one length.
fn kind_of_lists(column: &Column, counts: &CellCounts) -> Option<Kind> {
    let lists: usize = counts.lists.values().sum();
    let (rows, width) = counts.lists.iter().map(|(&width, &rows)| (rows, width)).max()?;
    let is_typed = column.runs().iter().any(|run| run.vectors.is_some());
    (is_typed || lists > counts.numbers + counts.words + counts.booleans).then_some(
        if width > 0 && 10 * rows >= 9 * lists {
            Kind::Vector(width)
        } else {
            Kind::LeftOut(LeftOut::Nested)
        },
    )
}

/// A column that is nearly all of one kind is of that kind, and the odd cell will be a gap.
fn rule_for_values(column: &Column, counts: &CellCounts, context: &Context<'_>) -> Option<Rule> {
    let CellCounts { numbers, lettered, bounds, booleans, words, ref examples, .. } = *counts;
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
    let dates = || examples.iter().filter(|(word, _)| is_date(word)).count();
    if column.holds_days() {
        Some(Rule::Date { missing, order: context.date_order, cycles: Vec::new() })
    } else if numbers > 0
        && (others + lettered + bounds == 0
            || (looks_numeric() && (has_slips() || !has_few_values(column, FEW_VALUES))))
    {
        Some(Rule::Number { missing, unit: counts.unit().to_owned() })
    } else if booleans > 0 && words == 0 && numbers == 0 {
        Some(Rule::Boolean { missing })
    } else if words > numbers && 5 * dates() >= (4 * examples.len()).max(1) {
        let order = context.date_order.or_else(|| date::proven_order(short_starts(column)));
        Some(Rule::Date { missing, order, cycles: Vec::new() })
    } else {
        None
    }
}

/// Numbers are codes if some cells are written as codes are, or if there are words under a code's name.
fn kind_of_codes(
    name: &str,
    column: &Column,
    counts: &CellCounts,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Kind> {
    let example = counts.code.as_ref().or(counts.examples.first().map(|(word, _)| word))?;
    let is_named = Naming::of(name) == Naming::Code;
    let is_shown = counts.codes > 1 && SLIPS * counts.codes >= counts.numbers + counts.words;
    if !is_named && !is_shown {
        return None;
    }
    let (distinct, rows) = distinct_and_rows(&spellings(&sample(column), false));
    // A level for every row or two would only memorise them, and a number loses nothing.
    if rows >= IDENTIFIER_ROWS && 2 * distinct >= rows {
        return is_named.then_some(Kind::LeftOut(LeftOut::Identifier));
    }
    diagnostics
        .push(Diagnostic::ReadAsCodes { column: name.to_owned(), example: Some(example.clone()) });
    Some(Kind::Category)
}

fn kind_of_words(
    name: &str,
    column: &Column,
    counts: &CellCounts,
    hint: ColumnHint,
    context: &Context<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Kind {
    let sample = sample(column);
    let spellings = spellings(&sample, context.exact);
    let (distinct, rows) = distinct_and_rows(&spellings);
    let texts = || spellings.iter().map(|(text, _)| &**text);
    let column = name.to_owned();
    let words: usize = texts().map(word_count).sum();
    let are_sentences = distinct > MOST_ANSWERS && words >= distinct * SENTENCE_WORDS;
    let is_text = || {
        words >= distinct * if context.only_column { 2 } else { SENTENCE_WORDS }
            || (2 * words >= 3 * distinct && are_titles(name, texts().take(EXAMINED).collect()))
    };
    if are_sentences || distinct > FEW_VALUES && distinct >= (rows / 2).min(1000) && is_text() {
        diagnostics.push(Diagnostic::ReadAsText { column });
        return Kind::Text;
    }
    let examples = || counts.examples.iter().map(|(word, _)| word);
    // A few codes may pass for dates by chance.
    if 5 * examples().filter(|word| is_date(word)).count() > counts.examples.len() {
        let other = examples().find(|word| !is_date(word)).cloned();
        diagnostics.push(Diagnostic::PartlyDates { column: column.clone(), other });
    }
    if hint == ColumnHint::None && rows >= IDENTIFIER_ROWS && 100 * distinct >= 95 * rows {
        return Kind::LeftOut(LeftOut::Identifier);
    } else if let Some(example) = examples().next().filter(|_| counts.numbers > counts.words) {
        diagnostics.push(Diagnostic::ReadAsCategory { column, example: example.clone() });
    }
    Kind::Category
}

/// In scripts without spaces, a word has about two ideographs or four letters.
fn word_count(text: &str) -> usize {
    let count = |is_wanted: fn(char) -> bool| text.chars().filter(|&c| is_wanted(c)).count();
    text.split_whitespace().count() + count(is_ideograph) / 2 + count(is_unspaced) / 4
}

/// Whether most of the texts hold a word that some others have too, and are not the names of people.
fn are_titles(name: &str, texts: Vec<&str>) -> bool {
    let words = |text: &str| -> HashSet<String> {
        let spaced = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
        let unspaced = text.matches(|c| is_ideograph(c) || is_unspaced(c));
        spaced.chain(unspaced).map(str::to_lowercase).collect()
    };
    let each: Vec<_> = texts.iter().map(|text| words(text)).collect();
    let mut frequencies = HashMap::<&str, usize>::default();
    each.iter().flatten().for_each(|word| *frequencies.entry(word).or_default() += 1);
    // The first word of `Order 17` is in every cell, and tells nothing.
    let tells = |word: &String| (3..texts.len() * 9 / 10).contains(&frequencies[&**word]);
    let is_capitalised =
        |text: &&&str| !text.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
    2 * each.iter().filter(|words| words.iter().any(tells)).count() >= texts.len()
        && !(may_name_people(name) && 2 * texts.iter().filter(is_capitalised).count() > texts.len())
}

/// Words, unless much of the text is in a script whose words cannot be told apart.
pub fn default_terms(column: &Column) -> Terms {
    let texts = column.texts().take(EXAMINED).filter(|text| !text.is_empty());
    let lead: isize = texts.map(|text| if text.contains(is_unspaced) { 4 } else { -1 }).sum();
    if lead > 0 { Terms::Characters } else { Terms::Words }
}

fn is_date(text: &str) -> bool {
    [None, Some(DateOrder::YearFirst)]
        .into_iter()
        .any(|order| date::read(text, order) != Reading::NotADate)
}

pub fn has_fractions(column: &Column) -> bool {
    column.numbers().any(|value| value.fract() != 0.0)
}

/// The texts that start with a field of one or two digits.
fn short_starts(column: &Column) -> impl Iterator<Item = &str> {
    let is_short = |field: &str| field.len() <= 2 && field.parse::<u8>().is_ok();
    column
        .texts()
        .filter(move |text| text.split_once(['/', '-']).is_some_and(|(field, _)| is_short(field)))
}

/// `24-01-31` could be a day of 2031, but not if the years would then outnumber the days.
fn may_have_year_first(column: &Column) -> Option<&str> {
    let texts: Vec<_> = short_starts(column).take(EXAMINED).collect();
    let fields = |at| texts.iter().filter_map(move |text| text.split(['/', '-', ' ', 'T']).nth(at));
    let values = |at| fields(at).collect::<HashSet<_>>().len();
    let fits = |text: &&str| date::read(text, Some(DateOrder::YearFirst)) != Reading::NotADate;
    let is_short = fields(1).chain(fields(2)).all(|field| field.len() <= 2);
    (is_short && texts.iter().all(fits) && values(2) > FEW_VALUES.max(values(0))).then(|| texts[0])
}

pub fn sample(column: &Column) -> Cow<'_, Column> {
    if column.len() > SAMPLE_ROWS {
        Cow::Owned(column.head(SAMPLE_ROWS))
    } else {
        Cow::Borrowed(column)
    }
}

/// Each distinct value that is no gap, with its rows.
fn spellings(column: &Column, exact: bool) -> Vec<(String, usize)> {
    let counts = column.counts().into_iter().filter(|(text, _)| !is_missing(text, exact));
    counts.map(|(text, rows)| (text.into_owned(), rows)).collect()
}

fn distinct_and_rows(spellings: &[(String, usize)]) -> (usize, usize) {
    (spellings.len(), spellings.iter().map(|(_, rows)| rows).sum())
}
