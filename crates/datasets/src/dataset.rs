//! Reading a file to train on.

use foldhash::HashSet;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::encoding::{self, ColumnHint, Context, Field, Indices, Inputs, Rule};
use crate::matrix::Element;
use crate::names::Names;
use crate::read::{self, Request, Wanted};
use crate::reader::{Parts, Reader};
use crate::table::Column;
use crate::{
    Csr, Diagnostic, Encoding, Error, Input, Layout, LeftOut, Matrix, Options, Origins, Result,
    Rows, Task, Unlabelled, classes, limits, roles,
};

/// Training data, and the encoding that was learnt from it.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// The rows that have a label.
    pub rows: Rows,
    /// The others.
    pub unlabelled: Unlabelled,
    /// How to read other files in the same way.
    pub encoding: Encoding,
    /// How the input was written.
    pub layout: Layout,
    /// What was left out, filled or merged.
    pub diagnostics: Vec<Diagnostic>,
}

impl Dataset {
    /// Reads all of an input, learns what its columns are, and encodes it.
    pub fn read(input: Input<'_>, options: &Options) -> Result<Self> {
        read(input, options).map_err(|error| error.in_file(&input.name()))
    }
}

fn read(input: Input<'_>, options: &Options) -> Result<Dataset> {
    let opened = read::open(input, options, &roles::hints(options))?;
    let mut diagnostics = Vec::new();
    let roles = roles::choose_roles(&opened, options, &mut diagnostics)?;
    let mut features = roles::choose_features(&opened, &roles, options)?;
    let request = Request {
        columns: features
            .iter()
            .map(|&(index, hint)| Wanted {
                index,
                verbatim: matches!(hint, ColumnHint::Text | ColumnHint::Category),
            })
            .collect(),
        matrix_will_do: features
            .iter()
            .all(|&(_, hint)| matches!(hint, ColumnHint::None | ColumnHint::Use)),
        whole: true,
    };
    let context = Context {
        decimal: opened.layout.decimal,
        date_order: options.date_order,
        exact: options.exact_spelling,
        header: opened.names.given,
        weights: None,
        only_column: features.len() == 1,
    };
    let mut reader = Reader::new(opened, roles, request, options.task, options.exact_spelling)?;
    let Parts { features: columns, labels, mut rows, unlabelled } =
        read_all(&mut reader, options.task, &mut features, &context)?;
    diagnostics.extend(reader.diagnostics());

    let (names, layout) = (&reader.opened.names, reader.opened.layout.clone());
    let mut classes = None;
    if let Some(labels) = &labels {
        if options.task == Task::Classes {
            let name = reader.label_name();
            classes = Some(
                classes::learn(name, labels, options, &layout, &rows.origins, &mut diagnostics)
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
            let context = Context { weights, ..context };
            let (columns, cells) = learn_columns(
                names,
                &features,
                columns,
                &context,
                &rows.origins,
                &mut diagnostics,
            )?;
            rows.matrix = encoding::assemble(&columns, cells, true)?;
            Inputs::Table { header: names.given, width: names.all.len(), columns }
        }
        Matrix::U8(array) => array_inputs(names, array),
        Matrix::F32(array) => array_inputs(names, array),
        Matrix::F64(array) => array_inputs(names, array),
    };

    let field = |index: usize| Field { name: names.all[index].clone(), position: index + 1 };
    let (label, query) = (reader.roles.label().map(field), reader.roles.query.map(field));
    let mut encoding = Encoding {
        label,
        classes,
        query,
        decimal: layout.separator.and(layout.decimal),
        ..Encoding::of(inputs)
    };
    encoding.image =
        reader.opened.image.filter(|[height, width]| height * width == encoding.features());
    if encoding.features() == 0 {
        return Err(Error::NoFeatures(Vec::new()));
    }
    tracing::debug!(rows = rows.matrix.dim().0, features = encoding.features(), bytes = rows.matrix.bytes(), %layout, "read");
    Ok(Dataset { rows, unlabelled, encoding, layout, diagnostics })
}

fn read_all(
    reader: &mut Reader<'_>,
    task: Task,
    features: &mut [(usize, ColumnHint)],
    context: &Context<'_>,
) -> Result<Parts> {
    let mut table = reader.table(Origins::default());
    let (mut spellings, mut runs_seen) = (HashSet::<String>::default(), 0);
    let (mut more, mut sampled) = (true, false);
    while more {
        more = reader.read(&mut table)?;
        let sample_is_new =
            table.len() >= encoding::SAMPLE_ROWS && !std::mem::replace(&mut sampled, true);
        for (column, (_, hint)) in table.columns.iter_mut().zip(&mut *features) {
            if sample_is_new
                && *hint == ColumnHint::None
                && encoding::starts_as_identifier(column, context)
            {
                *hint = ColumnHint::Identifier;
            }
            if *hint == ColumnHint::Identifier {
                *column = Column::default();
            }
        }
        // A wrong choice of label shows long before a large file is read.
        if let Some(labels) = reader.labels_so_far(&table).filter(|_| more && task == Task::Classes)
        {
            spellings.extend(
                labels.runs()[runs_seen..].iter().flat_map(|run| run.texts()).map(str::to_owned),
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
    if parts.rows.origins.len() == 0 { Err(reader.no_rows()) } else { Ok(parts) }
}

/// The columns that give features, and their resolved cells.
fn learn_columns(
    names: &Names,
    features: &[(usize, ColumnHint)],
    mut cells: Vec<Column>,
    context: &Context<'_>,
    origins: &Origins,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(Vec<encoding::Column>, Vec<Column>)> {
    let names = &names.all;
    let (mut used, mut identifiers, mut constants) =
        ((Vec::new(), Vec::new()), Vec::new(), Vec::new());
    // In groups, since the outcomes of very many columns would take more memory than their cells.
    for (cells, features) in cells.chunks_mut(4096).zip(features.chunks(4096)) {
        let learn = |(column, &(index, hint)): (&mut Column, &(usize, ColumnHint))| {
            let mut diagnostics = Vec::new();
            let outcome = encoding::learn(&names[index], column, hint, context, &mut diagnostics);
            (index, outcome, std::mem::take(column), diagnostics)
        };
        for (index, outcome, cells, found) in
            cells.par_iter_mut().zip(features).map(learn).collect::<Vec<_>>()
        {
            let name = names[index].clone();
            match outcome.map_err(|fault| origins.locate(fault, &name))? {
                Ok(rule) => {
                    used.extend([(encoding::Column { name, position: index + 1, rule }, cells)])
                }
                Err(LeftOut::Identifier) => identifiers.push(name),
                Err(LeftOut::Constant) => constants.push(name),
            }
            diagnostics.extend(found);
        }
    }
    if used.0.is_empty() {
        return Err(Error::NoFeatures([identifiers, constants].concat()));
    }
    let left_out = [(LeftOut::Identifier, identifiers), (LeftOut::Constant, constants)].into_iter();
    diagnostics.extend(
        left_out
            .filter(|(_, columns)| !columns.is_empty())
            .map(|(reason, columns)| Diagnostic::LeftOut { reason, columns }),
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
    let means =
        sums.into_iter().fold(Array1::<f64>::zeros(array.ncols()), |total, sum| total + sum)
            / array.nrows() as f64;
    let column = |((name, &fill), position): ((&String, &f64), usize)| {
        let rule = Rule::plain(if fill.is_finite() { fill } else { 0.0 });
        encoding::Column { name: name.clone(), position, rule }
    };
    Inputs::Table {
        header: false,
        width: names.all.len(),
        columns: names.all.iter().zip(&means).zip(1..).map(column).collect(),
    }
}
