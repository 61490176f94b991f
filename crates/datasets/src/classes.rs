//! The classes that a column of labels holds.

use foldhash::HashSet;

use crate::encoding::Levels;
use crate::table::Column;
use crate::value::number::{self, Written};
use crate::value::spelling::{is_value, name_key, truth};
use crate::wording::LISTED;
use crate::{Diagnostic, Error, Layout, Options, Origins, Result, limits};

/// A class with fewer rows cannot be in each of the usual five folds.
const RARE_CLASS: usize = 5;

pub fn learn(
    name: &str,
    labels: &Column,
    options: &Options,
    layout: &Layout,
    origins: &Origins,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Levels> {
    let learnt = Levels::learn(
        name,
        &labels.counts(),
        options.exact_spelling,
        layout.decimal.unwrap_or_default(),
    );
    let (mut classes, rows) = (learnt.levels, labels.len());
    let several = several_labels(&classes, &learnt.rows, layout);
    match classes.values() {
        [class] => {
            return Err(Error::OneClass { class: class.clone(), rows });
        }
        all if are_too_many(all.len(), rows) => {
            return Err(match several {
                Some((example, lists)) if 10 * lists > rows => {
                    Error::SeveralLabels(example.clone())
                }
                _ => too_many(all.iter(), rows),
            });
        }
        _ => {}
    }
    let is_word = |&(class, _): &(&String, &usize)| {
        number::written(class, layout.decimal) == Written::NotANumber
    };
    let words: Vec<_> = classes.values().iter().zip(&learnt.rows).filter(is_word).collect();
    let word_rows: usize = words.iter().map(|&(_, rows)| rows).sum();
    let is_slip = (1..RARE_CLASS).contains(&word_rows)
        && rows >= 10 * word_rows
        && classes.values().len() >= words.len() + 2;
    let header = header_word(name, &classes, &learnt.rows).filter(|_| !options.exact_spelling);
    let rare_header = header.filter(|&(_, found)| found < RARE_CLASS && rows >= 10 * found);
    if let Some(stray) = (is_slip && !options.exact_spelling)
        .then(|| words[0].0)
        .or(rare_header.map(|(class, _)| class))
    {
        let row = (0..rows).find(|&row| labels.text(row) == stray).unwrap_or(0);
        return Err(origins.locate(Error::StrayLabel(stray.clone()).at(row), name));
    }
    diagnostics.extend(
        header.map(|(class, rows)| Diagnostic::HeaderAsClass { class: class.clone(), rows }),
    );
    diagnostics.extend(
        several.map(|(example, rows)| Diagnostic::SeveralLabels { example: example.clone(), rows }),
    );
    if let Some((first, second)) = synonyms(classes.values()).filter(|_| !options.exact_spelling) {
        return Err(Error::SameClass(first.clone(), second.clone()));
    }
    diagnostics.extend(learnt.diagnostics);
    let rare = classes.values().iter().zip(learnt.rows).filter(|&(_, rows)| rows < RARE_CLASS);
    diagnostics.extend(
        rare.take(LISTED).map(|(class, rows)| Diagnostic::RareClass { class: class.clone(), rows }),
    );
    if let Some(positive) = &options.positive {
        let unknown =
            || Error::UnknownClass { value: positive.clone(), classes: classes.values().to_vec() };
        let class = classes.find(positive.trim()).ok_or_else(unknown)?;
        if classes.values().len() > 2 {
            return Err(Error::InvalidArgument(format!(
                "a positive class needs two classes, but there are {}",
                classes.values().len()
            )));
        }
        classes.move_to_end(class);
    }
    Ok(classes)
}

/// Whether so many `distinct` values among so many rows cannot be classes.
pub fn are_too_many(distinct: usize, rows: usize) -> bool {
    distinct > limits::CLASSES
        || (distinct > 5 && distinct == rows)
        || (distinct > 20 && 2 * distinct > rows)
}

/// The rarest of three or more classes and its rows, if it is spelled as a label's column may be named.
fn header_word<'a>(name: &str, classes: &'a Levels, rows: &[usize]) -> Option<(&'a String, usize)> {
    let names = [name, "label", "labels", "target", "class"].map(name_key);
    let fewest = rows.iter().min().filter(|_| rows.len() > 2)?;
    let mut rarest = classes.values().iter().zip(rows).filter(|&(_, rows)| rows == fewest);
    rarest
        .find(|(class, _)| class.len() > 1 && names.contains(&name_key(class)))
        .map(|(class, &rows)| (class, rows))
}

/// A class that is a list of other labels, and the rows of all such classes.
fn several_labels<'a>(
    classes: &'a Levels,
    rows: &[usize],
    layout: &Layout,
) -> Option<(&'a String, usize)> {
    let items = |class: &'a str| {
        // Spaces part the labels only if nothing else does.
        let marked: Vec<_> = class
            .split([',', ';', '|', '+', '&', '/'])
            .map(|item| item.trim_matches(['[', ']', '\'', '"', ' ']))
            .collect();
        if marked.len() > 1 { marked } else { class.split_whitespace().collect() }
    };
    let alone: HashSet<_> =
        classes.values().iter().map(|class| class.trim_matches(['[', ']', '\'', '"'])).collect();
    let is_list = |class: &'a String| {
        let items = items(class);
        let known = items.iter().filter(|&item| alone.contains(item)).count();
        // `very good` holds a class too, so only a mark for lists makes up for an unknown item.
        let is_number = matches!(number::written(class, layout.decimal), Written::Value(..));
        items.len() > 1
            && !is_number
            && (known == items.len() || (known > 0 && class.contains([',', ';', '|'])))
    };
    let lists: Vec<_> =
        classes.values().iter().zip(rows).filter(|&(class, _)| is_list(class)).collect();
    Some((lists.first()?.0, lists.iter().map(|&(_, rows)| rows).sum()))
}

/// Two classes such as `yes` and `Y`, if all classes are ways to write true and false.
pub fn synonyms(classes: &[String]) -> Option<(&String, &String)> {
    // Single letters may be classes of their own.
    if classes.iter().any(|class| truth(class).is_none())
        || classes.iter().all(|class| class.len() == 1)
    {
        return None;
    }
    let twin = |class: &String| {
        classes.iter().find(|&other| other != class && truth(other) == truth(class))
    };
    classes.iter().find_map(|class| Some((class, twin(class)?)))
}

/// Labels that are mostly numbers may be a quantity, which names never are.
pub fn too_many<'a>(labels: impl ExactSizeIterator<Item = &'a String>, rows: usize) -> Error {
    let distinct = labels.len();
    let numbers = labels.filter(|label| is_value(label)).count();
    Error::TooManyClasses { distinct, rows, numeric: 2 * numbers > distinct }
}
