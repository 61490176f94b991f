//! Finding a model's columns in a file to score.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::encoding::{Column, Field, Indices, Inputs};
use crate::names::Names;
use crate::read::Opened;
use crate::roles::{Labels, Roles};
use crate::{Encoding, Error, Format, Options, Result};

/// The columns to encode and the index of each in the input. Also fills in the roles that the encoding remembers.
pub fn locate<'a>(
    encoding: &'a Encoding,
    opened: &Opened<'_>,
    options: &Options,
    labelled: bool,
    roles: &mut Roles,
) -> Result<(Cow<'a, [Column]>, Vec<usize>)> {
    let names = &opened.names;
    let needs_label = labelled && roles.labels == Labels::None;
    let refuse = |reason: &str| Err(Error::InvalidArgument(reason.into()));
    match (&encoding.inputs, opened.layout.format == Some(Format::Svmlight)) {
        (Inputs::Table { .. }, true) => {
            refuse("this is svmlight, but the model was trained on a table or an array")
        }
        (Inputs::Indices(Indices::List(_)), false) => {
            refuse("the model was trained on svmlight, and this is not svmlight")
        }
        (Inputs::Indices(_), true) => {
            if needs_label {
                roles.labels = Labels::Column(0);
            }
            roles.query = roles.query.or(opened.query.filter(|_| labelled));
            Ok(Default::default())
        }
        (Inputs::Indices(Indices::Range { count, .. }), false) => {
            let indices: Vec<_> =
                (0..names.all.len()).filter(|&index| !roles.claims(index)).collect();
            if indices.len() != *count {
                return Err(Error::ColumnCount { expected: *count, found: indices.len() });
            }

            let column = |&index: &usize| Column::plain(names.all[index].clone(), index + 1, 0.0);
            Ok((indices.iter().map(column).collect(), indices))
        }
        (Inputs::Table { header, width, columns }, false) => {
            let by_name = *header && (names.given || options.header != Some(false));
            // A table known by position may lack its label, or have one that the training file lacked.
            let (added, removed) = match (
                names.all.len() as isize - *width as isize,
                &encoding.label,
                roles.label(),
            ) {
                _ if by_name => (None, None),
                (0, ..) => (None, None),
                (-1, Some(label), _) => (None, Some(label.position - 1)),
                (1, None, Some(label)) => (Some(label), None),
                _ => {
                    return Err(Error::ColumnCount { expected: *width, found: names.all.len() });
                }
            };
            let find = |name: &str, position: usize| match position - 1 {
                _ if by_name => {
                    let index = find_by_name(names, name, encoding, columns)?;
                    // Order tells repeats apart only if the training file had them too.
                    let is_known = |&other: &usize| {
                        columns.iter().any(|column| column.name == names.all[other])
                    };
                    match names.repeats(index) {
                        Some(all)
                            if (names.all.len(), index + 1) != (*width, position)
                                && !all.iter().all(is_known) =>
                        {
                            Err(Error::RepeatedColumn(name.to_owned()))
                        }
                        _ => Ok(index),
                    }
                }
                index if removed == Some(index) => Err(Error::NoLabels),
                index => Ok(index + usize::from(added.is_some_and(|at| at <= index))
                    - usize::from(removed.is_some_and(|at| at < index))),
            };
            let indices = columns
                .iter()
                .map(|column| find(&column.name, column.position))
                .collect::<Result<Vec<_>>>()?;
            let mut taken = HashSet::default();
            if let Some(second) = indices.iter().position(|&index| !taken.insert(index)) {
                // Two names that differ only in style found the same column, so one of them is not there.
                let absent = columns.iter().zip(&indices).find(|&(column, &index)| {
                    index == indices[second] && names.all[index] != column.name
                });
                return Err(names.missing(
                    &absent.map_or(&columns[second], |(column, _)| column).name,
                    |index| !taken.contains(&index),
                ));
            }
            let find_field = |field: &Option<Field>| {
                field.as_ref().map(|field| find(&field.name, field.position)).transpose()
            };
            if needs_label {
                roles.labels = find_field(&encoding.label)?.map_or(Labels::None, Labels::Column);
            }
            if labelled && roles.query.is_none() {
                roles.query = find_field(&encoding.query)?;
            }
            Ok((columns.into(), indices))
        }
    }
}

fn find_by_name(
    names: &Names,
    name: &str,
    encoding: &Encoding,
    columns: &[Column],
) -> Result<usize> {
    if !names.given {
        return Err(Error::HeaderNeeded(name.to_owned()));
    }
    names.find(name)?.ok_or_else(|| {
        let known = columns
            .iter()
            .map(|column| &column.name)
            .chain(encoding.label.iter().map(|label| &label.name));
        let taken: HashSet<_> = known.filter_map(|name| names.find(name).ok().flatten()).collect();
        names.missing(name, |index| !taken.contains(&index))
    })
}
