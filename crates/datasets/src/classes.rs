//! The classes that a column of labels holds.

use crate::encoding::Levels;
use crate::table::Column;
use crate::value::number::{self, Written};
use crate::value::spelling::truth;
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
    match classes.values() {
        [class] => {
            return Err(Error::OneClass { class: class.clone(), rows });
        }
        all if all.len() > limits::CLASSES
            || (all.len() > 5 && all.len() == rows)
            || (all.len() > 20 && 2 * all.len() > rows) =>
        {
            return Err(Error::TooManyClasses { distinct: all.len(), rows });
        }
        _ => {}
    }
    let is_word = |&(class, _): &(&String, &usize)| {
        number::written(class, layout.decimal) == Written::NotANumber
    };
    let words: Vec<_> = classes.values().iter().zip(&learnt.rows).filter(is_word).collect();
    let word_rows: usize = words.iter().map(|&(_, rows)| rows).sum();
    if !options.exact_spelling
        && (1..RARE_CLASS).contains(&word_rows)
        && rows >= 10 * word_rows
        && classes.values().len() >= words.len() + 2
    {
        let stray = words[0].0;
        let row = (0..rows).find(|&row| labels.text(row) == stray).unwrap_or(0);
        return Err(origins.locate(Error::StrayLabel(stray.clone()).at(row), name));
    }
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

/// Two classes such as `yes` and `Y`, if all classes are ways to write true and false.
fn synonyms(classes: &[String]) -> Option<(&String, &String)> {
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
