//! Reading a file to train on.

use foldhash::HashSet;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::encoding::{self, Context, Field, Gaps, Indices, Inputs, Levels, Rule, Wish};
use crate::matrix::Element;
use crate::names::Names;
use crate::note::LISTED;
use crate::read::{self, Opened, Request, Wanted};
use crate::reader::{Parts, Reader};
use crate::roles::{self, Labels, Roles};
use crate::table::Column;
use crate::value::number::{self, Written};
use crate::{
    Csr, Encoding, Error, Format, Input, Layout, LeftOut, Matrix, Note, Options, Origins, Result,
    Rows, Task, limits,
};

/// A class with fewer rows cannot be in each of the usual five folds.
const RARE_CLASS: usize = 5;

/// Training data, and the encoding that was learnt from it.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The rows that have a label.
    pub rows: Rows,
    /// How to read other files in the same way.
    pub encoding: Encoding,
    /// How the input was written.
    pub layout: Layout,
    /// What was left out, filled or merged.
    pub notes: Vec<Note>,
}

impl Dataset {
    /// Reads all of an input, learns what its columns are, and encodes it.
    pub fn read(input: Input<'_>, options: &Options) -> Result<Self> {
        read(input, options).map_err(|error| error.in_file(&input.name()))
    }
}

fn read(input: Input<'_>, options: &Options) -> Result<Dataset> {
    let opened = read::open(input, options, &roles::hints(options))?;
    let mut notes = Vec::new();
    let roles = choose_roles(&opened, options, &mut notes)?;
    let features = choose_features(&opened, &roles, options)?;
    let request = Request {
        columns: features
            .iter()
            .map(|&(index, wish)| Wanted {
                index,
                verbatim: matches!(wish, Wish::Text | Wish::Category),
            })
            .collect(),
        matrix_will_do: features
            .iter()
            .all(|&(_, wish)| matches!(wish, Wish::None | Wish::Use)),
        whole: true,
    };
    let mut reader = Reader::new(opened, roles, request, options.task, options.exact_spelling)?;
    let Parts {
        features: columns,
        labels,
        mut rows,
    } = read_all(&mut reader, options.task)?;
    notes.extend(reader.notes());

    let (names, layout) = (&reader.opened.names, reader.opened.layout.clone());
    let mut classes = None;
    if let Some(labels) = &labels {
        if options.task == Task::Classes {
            let name = reader.label_name();
            classes = Some(
                learn_classes(name, labels, options, &layout, &rows.origins, &mut notes)
                    .map_err(|error| error.in_column(name))?,
            );
        }
        rows.target = reader.target(labels, classes.as_ref(), &rows.origins)?;
    }
    let weights = rows.weights.as_deref();
    if weights.is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0)) {
        return Err(Error::InvalidArgument("every row has weight 0".into()));
    }
    let inputs = match &mut rows.matrix {
        Matrix::Sparse(matrix) => {
            let indices = Indices::learn(matrix);
            indices.apply(matrix);
            rows.matrix = std::mem::replace(matrix, Csr::empty(0)).dense_if_full();
            Inputs::Indices(indices)
        }
        Matrix::U8(array) if array.is_empty() => {
            let Options {
                date_order,
                exact_spelling: exact,
                ..
            } = *options;
            let context = Context {
                decimal: layout.decimal,
                date_order,
                exact,
                weights,
                only_column: features.len() == 1,
            };
            let (columns, cells) = learn_columns(
                names,
                &features,
                columns,
                &context,
                &rows.origins,
                &mut notes,
            )?;
            rows.matrix = encoding::assemble(
                &columns
                    .iter()
                    .map(|column| &column.rule)
                    .collect::<Vec<_>>(),
                cells,
                true,
            )?;
            Inputs::Table {
                header: names.given,
                width: names.all.len(),
                columns,
            }
        }
        Matrix::U8(array) => array_inputs(names, array),
        Matrix::F32(array) => array_inputs(names, array),
        Matrix::F64(array) => array_inputs(names, array),
    };

    let field = |index: usize| Field {
        name: names.all[index].clone(),
        position: index + 1,
    };
    let (label, query) = (
        reader.roles.label().map(field),
        reader.roles.query.map(field),
    );
    let mut encoding = Encoding {
        label,
        classes,
        query,
        decimal: layout.separator.and(layout.decimal),
        ..Encoding::of(inputs)
    };
    encoding.image = reader
        .opened
        .image
        .filter(|[height, width]| height * width == encoding.features());
    if encoding.features() == 0 {
        return Err(Error::NoFeatures(Vec::new()));
    }
    tracing::debug!(rows = rows.matrix.dim().0, features = encoding.features(), bytes = rows.matrix.bytes(), %layout, "read");
    Ok(Dataset {
        rows,
        encoding,
        layout,
        notes,
    })
}

fn choose_roles(opened: &Opened<'_>, options: &Options, notes: &mut Vec<Note>) -> Result<Roles> {
    let names = &opened.names;
    let mut roles = Roles::new(names, options)?;
    roles.query = roles.query.or(opened.query);
    if options.task == Task::Unlabelled {
        roles.labels = Labels::None;
    } else if roles.labels == Labels::None {
        let label = match opened.layout.format {
            Some(Format::Idx | Format::Npy) => return Err(Error::NoLabels),
            Some(Format::Svmlight) => 0,
            _ => {
                let taken = [
                    names.select_all(&options.ignore)?,
                    names.select_all(&options.text)?,
                ]
                .concat();
                let named = ["label", "target", "class", "y"]
                    .into_iter()
                    .filter_map(|name| names.find(name).ok().flatten());
                let label = named
                    .chain((0..names.all.len()).rev())
                    .find(|index| !roles.claims(*index) && !taken.contains(index));
                let label = label.ok_or(Error::NoLabels)?;
                notes.push(Note::LabelChosen {
                    column: names.all[label].clone(),
                });
                label
            }
        };
        roles.labels = Labels::Column(label);
    }
    Ok(roles)
}

/// The index of each column that may give features, and what the user said of it.
fn choose_features(
    opened: &Opened<'_>,
    roles: &Roles,
    options: &Options,
) -> Result<Vec<(usize, Wish)>> {
    let names = &opened.names;
    let lists = [
        (&options.use_anyway, Some(Wish::Use)),
        (&options.categorical, Some(Wish::Category)),
        (&options.text, Some(Wish::Text)),
        (&options.ignore, None),
    ];
    if opened.layout.format == Some(Format::Svmlight) {
        return match lists.iter().all(|(list, _)| list.is_empty()) {
            true => Ok(Vec::new()),
            false => Err(Error::InvalidArgument(
                "svmlight has no columns for --ignore, --use, --text or --categorical".into(),
            )),
        };
    }
    let mut wishes: Vec<_> = (0..names.all.len())
        .map(|index| (!roles.claims(index)).then_some(Wish::None))
        .collect();
    for (list, wish) in lists {
        for index in names.select_all(list)? {
            if roles.label() == Some(index) {
                let reason = "this is the label, so it can be neither a feature nor ignored";
                return Err(Error::InvalidArgument(reason.into()).in_column(&names.all[index]));
            }
            wishes[index] = wish;
        }
    }
    let features: Vec<_> = wishes
        .into_iter()
        .enumerate()
        .filter_map(|(index, wish)| Some((index, wish?)))
        .collect();
    if names.given {
        // Scoring could not tell two columns of one name apart.
        features
            .iter()
            .try_for_each(|&(index, _)| names.find(&names.all[index]).map(drop))?;
    }
    Ok(features)
}

fn read_all(reader: &mut Reader<'_>, task: Task) -> Result<Parts> {
    let mut table = reader.table(Origins::default());
    let (mut spellings, mut runs_seen) = (HashSet::<String>::default(), 0);
    while reader.read(&mut table)? {
        // A wrong choice of label shows long before a large file is read.
        if let Some(labels) = reader
            .labels_so_far(&table)
            .filter(|_| task == Task::Classes)
        {
            spellings.extend(
                labels.runs()[runs_seen..]
                    .iter()
                    .flat_map(|run| run.texts())
                    .map(str::to_owned),
            );
            runs_seen = labels.runs().len();
            if spellings.len() > 2 * limits::CLASSES {
                return Err(Error::TooManyClasses {
                    distinct: spellings.len(),
                    rows: labels.len(),
                }
                .in_column(reader.label_name()));
            }
        }
    }
    let parts = reader.take_apart(table)?;
    if parts.rows.origins.len() == 0 {
        Err(reader.no_rows())
    } else {
        Ok(parts)
    }
}

fn learn_classes(
    name: &str,
    labels: &Column,
    options: &Options,
    layout: &Layout,
    origins: &Origins,
    notes: &mut Vec<Note>,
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
            return Err(Error::OneClass {
                class: class.clone(),
                rows,
            });
        }
        all if all.len() > limits::CLASSES
            || (all.len() > 5 && all.len() == rows)
            || (all.len() > 20 && 2 * all.len() > rows) =>
        {
            return Err(Error::TooManyClasses {
                distinct: all.len(),
                rows,
            });
        }
        _ => {}
    }
    let is_word = |&(class, _): &(&String, &usize)| {
        number::written(class, layout.decimal) == Written::NotANumber
    };
    let words: Vec<_> = classes
        .values()
        .iter()
        .zip(&learnt.rows)
        .filter(is_word)
        .collect();
    let word_rows: usize = words.iter().map(|&(_, rows)| rows).sum();
    if !options.exact_spelling
        && (1..RARE_CLASS).contains(&word_rows)
        && rows >= 10 * word_rows
        && classes.values().len() >= words.len() + 2
    {
        let stray = words[0].0;
        let row = (0..rows)
            .find(|&row| labels.text(row) == stray)
            .unwrap_or(0);
        return Err(origins.locate(Error::StrayLabel(stray.clone()).at(row), name));
    }
    notes.extend(learnt.notes);
    let rare = classes
        .values()
        .iter()
        .zip(learnt.rows)
        .filter(|&(_, rows)| rows < RARE_CLASS);
    notes.extend(rare.take(LISTED).map(|(class, rows)| Note::RareClass {
        class: class.clone(),
        rows,
    }));
    if let Some(positive) = &options.positive {
        let unknown = || Error::UnknownClass {
            value: positive.clone(),
            classes: classes.values().to_vec(),
        };
        let class = classes.find(positive.trim()).ok_or_else(unknown)?;
        if classes.values().len() > 2 {
            return Err(Error::InvalidArgument(format!(
                "--positive needs two classes, but there are {}",
                classes.values().len()
            )));
        }
        classes.move_to_end(class);
    }
    Ok(classes)
}

/// The columns that give features, and their resolved cells.
fn learn_columns(
    names: &Names,
    features: &[(usize, Wish)],
    mut cells: Vec<Column>,
    context: &Context<'_>,
    origins: &Origins,
    notes: &mut Vec<Note>,
) -> Result<(Vec<encoding::Column>, Vec<Column>)> {
    let names = &names.all;
    let outcomes: Vec<_> = (cells.par_iter_mut().zip(features))
        .map(|(column, &(index, wish))| {
            let mut notes = Vec::new();
            (
                encoding::learn(&names[index], column, wish, context, &mut notes),
                notes,
            )
        })
        .collect();
    let (mut used, mut identifiers, mut constants) =
        ((Vec::new(), Vec::new()), Vec::new(), Vec::new());
    for (((outcome, column_notes), cells), &(index, _)) in
        outcomes.into_iter().zip(cells).zip(features)
    {
        let name = names[index].clone();
        match outcome.map_err(|fault| origins.locate(fault, &name))? {
            Ok(rule) => used.extend([(
                encoding::Column {
                    name,
                    position: index + 1,
                    rule,
                },
                cells,
            )]),
            Err(LeftOut::Identifier) => identifiers.push(name),
            Err(LeftOut::Constant) => constants.push(name),
        }
        notes.extend(column_notes);
    }
    if used.0.is_empty() {
        return Err(Error::NoFeatures([identifiers, constants].concat()));
    }
    let left_out = [
        (LeftOut::Identifier, identifiers),
        (LeftOut::Constant, constants),
    ]
    .into_iter();
    notes.extend(
        left_out
            .filter(|(_, columns)| !columns.is_empty())
            .map(|(reason, columns)| Note::LeftOut { reason, columns }),
    );
    Ok(used)
}

/// Every column of a finite array is a feature as it is; its mean serves gaps in later files.
fn array_inputs<T: Element>(names: &Names, array: &Array2<T>) -> Inputs {
    let blocks: Vec<_> = array.axis_chunks_iter(Axis(0), 4096).collect();
    let sums: Vec<_> = blocks
        .par_iter()
        .map(|block| block.fold_axis(Axis(0), 0.0, |&sum, &value| sum + value.into()))
        .collect();
    let means = sums
        .into_iter()
        .fold(Array1::<f64>::zeros(array.ncols()), |total, sum| {
            total + sum
        })
        / array.nrows() as f64;
    let column = |((name, &fill), position): ((&String, &f64), usize)| {
        let gaps = Gaps {
            fill: if fill.is_finite() { fill } else { 0.0 },
            indicator: false,
        };
        encoding::Column {
            name: name.clone(),
            position,
            rule: Rule::Number {
                gaps,
                unit: String::new(),
            },
        }
    };
    Inputs::Table {
        header: false,
        width: names.all.len(),
        columns: names.all.iter().zip(&means).zip(1..).map(column).collect(),
    }
}
