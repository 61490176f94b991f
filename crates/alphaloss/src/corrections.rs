//! What someone has said about the labels, in an audit's file or a review's.

use std::collections::HashMap;

use datasets::{Dataset, Encoding, Input, KeptColumn, Target};

use crate::{Error, Result};

/// The columns of an audit's file, before any that are kept from the data.
pub const AUDIT_COLUMNS: [&str; 6] = ["row", "label", "suggested", "p_wrong", "flagged", "checked"];
/// The column in which a review notes what data its answers belong to.
pub(crate) const FINGERPRINT: &str = "data_fingerprint";

/// A file with the column `row`, and `checked` or `suggested`, matched to the rows of a data set.
///
/// ```
/// use alphaloss::Corrections;
/// use alphaloss::datasets::{Dataset, Input};
///
/// let table = b"grams,fruit\n150.5,apple\n60.5,apple\n70.5,plum\n55.5,plum\n";
/// let data = Dataset::read(Input::Bytes(table), &Default::default())?;
/// let corrections = Corrections::read(Input::Bytes(b"row,checked\n2,plum\n"), &data)?;
/// assert_eq!(corrections.checked(), [None, Some(1), None, None]);
/// # Ok::<(), alphaloss::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Corrections {
    checked: Vec<Option<u32>>,
    /// The checked rows, in the order of the file.
    pub(crate) order: Vec<usize>,
    /// The unchecked rows that a review lists, which are those that were skipped.
    pub(crate) skipped: Vec<usize>,
    /// The rows whose `checked` is empty and whose `suggested` is not their label.
    suggestions: Vec<(usize, u32)>,
    uses_checked: bool,
    /// Whether a flag was changed, or lines may have been deleted to reject their suggestions.
    looks_edited: bool,
    pub(crate) columns: Vec<String>,
    pub(crate) fingerprint: Option<String>,
}

/// What one line of the file says of its row.
#[derive(Clone, Copy)]
struct Line {
    checked: Option<u32>,
    suggested: Option<u32>,
    /// Whether `suggested` cannot be what an audit wrote.
    edited: bool,
}

impl Corrections {
    /// Reads the file as any data is read, since a spreadsheet may have saved it in its own way.
    pub fn read(input: Input<'_>, data: &Dataset) -> Result<Self> {
        let labels = class_ids(data)?;
        let numbers = Encoding::numeric([("row".to_owned(), 0.0)])?;
        let reading = datasets::Options { keep: vec!["*".into()], ..Default::default() };
        let mut found = Self { checked: vec![None; labels.len()], ..Self::default() };
        let batches = numbers.batches(input, &reading).map_err(unreadable)?;
        found.columns = batches.kept_names().iter().map(|name| name.to_lowercase()).collect();
        if !found.columns.iter().any(|name| name == "checked" || name == "suggested") {
            let cause = Error::NotCorrections.into();
            return Err(Error::InFile { place: input.name(), cause });
        }

        let (mut lines, mut order) = (HashMap::<usize, Line>::new(), Vec::new());
        for batch in batches {
            let batch = match batch {
                Err(error) if matches!(error.kind(), datasets::Error::NoRows) => break,
                batch => batch.map_err(unreadable)?,
            };
            let column = |name| found.columns.iter().position(|column| column == name);
            let [label, suggested, p_wrong, flagged, checked, fingerprint] =
                ["label", "suggested", "p_wrong", "flagged", "checked", FINGERPRINT]
                    .map(|name| column(name).map(|at| &batch.kept[at]));
            for (at, number) in batch.matrix.to_dense().into_iter().enumerate() {
                let cell = |column| cell(column, at);
                let mut add = || {
                    if [label, suggested, checked].iter().all(|&column| cell(column).is_empty()) {
                        return Ok(());
                    }
                    let row = row_numbered(data, number).ok_or(Error::NoSuchRow(number))?;
                    check_label(data, row, cell(label))?;
                    if !cell(fingerprint).is_empty()
                        && [suggested, checked].iter().all(|&column| cell(column).is_empty())
                    {
                        found.skipped.push(row);
                        return Ok(());
                    }
                    let suggested = class(&data.encoding, cell(suggested))?;
                    let differs = suggested.is_some_and(|class| class != labels[row]);
                    let flags = flags(cell(flagged), cell(p_wrong));
                    found.looks_edited |= flags[0] != flags[1];
                    let line = Line {
                        checked: class(&data.encoding, cell(checked))?,
                        suggested,
                        edited: suggested.is_some() && !flags.contains(&differs),
                    };
                    let earlier = *lines.entry(row).or_insert_with(|| {
                        order.push(row);
                        line
                    });
                    lines.insert(row, earlier.merged(line).ok_or(Error::ListedTwice(number))?);
                    Ok(())
                };
                add().map_err(|cause: Error| Error::InFile {
                    place: format!("{}, {}", input.name(), batch.origins.place(at)),
                    cause: cause.into(),
                })?;
                if found.fingerprint.is_none() && !cell(fingerprint).is_empty() {
                    found.fingerprint = Some(cell(fingerprint).to_owned());
                }
            }
        }

        for row in order {
            let Line { checked, suggested, edited } = lines[&row];
            found.uses_checked |= checked.is_some();
            found.checked[row] = checked.or(suggested.filter(|_| edited));
            found.order.extend(found.checked[row].map(|_| row));
            let open = suggested.filter(|&class| checked.is_none() && class != labels[row]);
            found.suggestions.extend(open.map(|class| (row, class)));
        }
        found.skipped.retain(|&row| found.checked[row].is_none());
        found.looks_edited |= !found.uses_checked && lines.len() < labels.len();
        Ok(found)
    }

    /// The true class of each row that someone has looked at: its `checked`, or a `suggested` that was plainly edited.
    pub fn checked(&self) -> &[Option<u32>] {
        &self.checked
    }

    /// Whether any cell of the column `checked` is filled.
    pub fn uses_checked(&self) -> bool {
        self.uses_checked
    }

    /// The number of suggestions that nobody is known to have looked at.
    pub fn unchecked_suggestions(&self) -> usize {
        self.suggestions.iter().filter(|&&(row, _)| self.checked[row].is_none()).count()
    }

    /// Gives each row of `data` its suggested class, and returns how many labels that changed.
    pub fn take_suggestions(&self, data: &mut Dataset) -> Result<usize> {
        match &mut data.rows.target {
            Target::Classes(ids) if ids.len() == self.checked.len() => {
                self.suggestions.iter().for_each(|&(row, class)| ids[row] = class);
                Ok(self.suggestions.len())
            }
            _ => Err(Error::Mismatch("the corrections were read for other data")),
        }
    }

    /// Whether the file may hold someone's work that [`checked`](Self::checked) lacks: deleted lines, a
    /// column of remarks or, among more than two `classes`, one suggestion changed to another.
    pub fn may_hold_other_edits(&self, classes: usize) -> bool {
        let is_ours = |name: &String| AUDIT_COLUMNS.contains(&&**name) || name == FINGERPRINT;
        self.looks_edited
            || !self.columns.iter().all(is_ours)
            || (classes > 2 && self.unchecked_suggestions() > 0)
    }
}

impl Line {
    /// Files of several rounds may be joined, so a row may come twice. `None` if the lines disagree.
    fn merged(self, other: Self) -> Option<Self> {
        match (self.checked, other.checked) {
            (Some(first), Some(second)) => (first == second).then_some(self),
            (Some(_), None) => Some(self),
            (None, Some(_)) => Some(other),
            (None, None) if self.suggested == other.suggested => {
                Some(Self { edited: self.edited || other.edited, ..self })
            }
            (None, None) => None,
        }
    }
}

pub(crate) fn class_ids(data: &Dataset) -> Result<&[u32]> {
    match &data.rows.target {
        Target::Classes(ids) => Ok(ids),
        _ => Err(Error::Mismatch("its labels are not classes")),
    }
}

/// The labelled row that has this number among the data rows.
pub(crate) fn row_numbered(data: &Dataset, number: f64) -> Option<usize> {
    let unlabelled = data.unlabelled.data_rows.partition_point(|&other| (other as f64) < number);
    let row = (number as usize).checked_sub(1 + unlabelled)?;
    (row < data.rows.matrix.dim().0 && data.rows.origins.data_row(row) as f64 == number)
        .then_some(row)
}

fn cell(column: Option<&KeptColumn>, row: usize) -> &str {
    column.map_or("", |column| column.get(row))
}

/// Whether the row was flagged, by each of two cells. A spreadsheet may have translated the one and rounded the other.
fn flags(flagged: &str, p_wrong: &str) -> [bool; 2] {
    let by_word = flagged.to_lowercase().parse().ok();
    let by_chance = p_wrong.replace(',', ".").parse().ok().map(|chance: f64| chance > 0.5);
    [by_word.or(by_chance), by_chance.or(by_word)].map(Option::unwrap_or_default)
}

fn check_label(data: &Dataset, row: usize, listed: &str) -> Result<()> {
    let label = class_ids(data)?[row];
    if class(&data.encoding, listed).is_ok_and(|class| class.is_none_or(|class| class == label)) {
        return Ok(());
    }
    Err(Error::OtherLabel {
        row: data.rows.origins.data_row(row),
        label: data.encoding.classes()[label as usize].clone(),
        listed: listed.into(),
    })
}

/// An apostrophe was put before any class that a spreadsheet would run as a formula.
fn class(encoding: &Encoding, text: &str) -> Result<Option<u32>> {
    if text.is_empty() {
        return Ok(None);
    }
    let found = encoding.class_of(text).or_else(|| encoding.class_of(text.strip_prefix('\'')?));
    let unknown = || Error::UnknownClass { text: text.into(), classes: encoding.classes().into() };
    found.map(Some).ok_or_else(unknown)
}

/// The reader's own remedies are options, which apply to the data and not to this file.
fn unreadable(error: datasets::Error) -> Error {
    match error.kind() {
        datasets::Error::Io(_) => error.into(),
        _ => Error::UnreadableCorrections(error),
    }
}
