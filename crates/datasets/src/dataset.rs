//! Reading a file to train on.

use foldhash::HashSet;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use crate::encoding::{self, ColumnHint, Context, Field, Indices, Inputs, Rule, Vocabulary};
use crate::matrix::Element;
use crate::names::Names;
use crate::read::{self, Request, Wanted};
use crate::reader::{Parts, Reader};
use crate::table::Column;
use crate::{
    Csr, Diagnostic, Encoding, Error, Format, Input, Layout, LeftOut, Matrix, Options, Origins,
    Result, Rows, Task, Terms, Unlabelled, classes, limits, roles,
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
    /// The resolved cells of the encoding's columns, if one of them is text.
    cells: Option<Vec<Column>>,
}

/// A data set's rows with their text cut into other terms. The other columns are as before.
#[derive(Clone, Debug)]
pub struct TextView {
    /// How to read other files in this way.
    pub encoding: Encoding,
    /// The features.
    pub matrix: Matrix,
}

impl Dataset {
    /// Reads all of an input, learns what its columns are, and encodes it.
    pub fn read(input: Input<'_>, options: &Options) -> Result<Self> {
        read(input, options).map_err(|error| error.in_file(&input.name()))
    }

    /// The same rows with every column of text cut into `terms`, or `None` if there is no text.
    ///
    /// ```
    /// use datasets::{Dataset, Input, Options, Terms};
    ///
    /// let options = Options { text: vec!["review".into()], ..Options::default() };
    /// let data = Dataset::read(Input::Bytes(b"review,label\ngood,1\ngoood,1\nbad,0\n"), &options)?;
    /// let view = data.text_view(Terms::Characters)?.expect("there is text");
    /// assert!(view.encoding.feature_names().contains(&"review:goo…".into()));
    /// # Ok::<(), datasets::Error>(())
    /// ```
    pub fn text_view(&self, terms: Terms) -> Result<Option<TextView>> {
        self.cells
            .clone()
            .map(|cells| self.view(terms, cells, self.rows.weights.as_deref()))
            .transpose()
    }

    /// As [`Self::text_view`], for some rising `rows`, which alone give the terms.
    ///
    /// # Panics
    /// If the rows do not rise, or one is out of range.
    pub fn text_view_of_rows(&self, terms: Terms, rows: &[usize]) -> Result<Option<TextView>> {
        let count = self.rows.origins.len();
        assert!(
            rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&last| last < count),
            "the rows must rise"
        );
        let select = |cells: &Vec<Column>| cells.iter().map(|column| column.select(rows)).collect();
        self.cells.as_ref().map(|cells| self.view(terms, select(cells), None)).transpose()
    }

    fn view(&self, terms: Terms, cells: Vec<Column>, weights: Option<&[f64]>) -> Result<TextView> {
        let mut encoding = self.encoding.clone();
        let columns = match &mut encoding.inputs {
            Inputs::Table { columns, .. } => &mut columns[..],
            Inputs::Indices(_) => &mut [],
        };
        for (column, cells) in columns.iter_mut().zip(&cells) {
            if let Rule::Words(vocabulary) = &mut column.rule {
                let other = Vocabulary::learn(terms, cells, weights);
                if !other.terms().is_empty() {
                    *vocabulary = other;
                }
            }
        }
        let matrix = encoding::assemble(columns, cells, true)?;
        Ok(TextView { encoding, matrix })
    }

    /// Takes the features and the encoding of a view of all rows, and adds a diagnostic that says so.
    pub fn adopt(&mut self, view: TextView) {
        (self.encoding, self.rows.matrix) = (view.encoding, view.matrix);
        self.diagnostics.extend(cut_into_characters(&self.encoding));
    }
}

fn read(input: Input<'_>, options: &Options) -> Result<Dataset> {
    let opened = read::open(input, options, &roles::hints(options))?;
    let mut diagnostics = Vec::new();
    let roles = roles::choose_roles(&opened, options, &mut diagnostics)?;
    let mut features = roles::choose_features(&opened, &roles, options, &mut diagnostics)?;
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
        terms: options.terms,
        exact: options.exact_spelling,
        header: opened.names.given,
        weights: None,
        only_column: features.len() == 1,
    };
    let mut reader = Reader::new(opened, roles, request, options)?;
    let Parts { features: columns, labels, mut rows, unlabelled } =
        read_all(&mut reader, options.task, &mut features, &context)?;
    diagnostics.extend(reader.diagnostics().chain(reader.opened.names.renamed()));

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
    let mut kept_cells = None;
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
            if columns.is_empty() && !options.allow_no_features {
                return Err(Error::NoFeatures(
                    features.iter().map(|&(index, _)| names.all[index].clone()).collect(),
                ));
            }
            kept_cells = columns
                .iter()
                .any(|column| matches!(column.rule, Rule::Words(_)))
                .then(|| cells.clone());
            rows.matrix = match columns.is_empty() {
                true => Matrix::U8(Array2::zeros((rows.origins.len(), 0))),
                false => encoding::assemble(&columns, cells, true)?,
            };
            // A frame's index is stored after its columns, and is not one of them.
            let is_index = |&index: &usize| {
                reader.opened.row_labels.contains(&index)
                    && features.contains(&(index, ColumnHint::Identifier))
            };
            let width = names.all.len() - (0..names.all.len()).rev().take_while(is_index).count();
            Inputs::Table { header: names.given, width, columns }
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
        missing_codes: options.missing.iter().map(|code| code.trim().to_owned()).collect(),
        arrow_types: matches!(inputs, Inputs::Table { .. }),
        text_lines: layout.format == Some(Format::Fasttext),
        ..Encoding::of(inputs)
    };
    encoding.image =
        reader.opened.image.filter(|[height, width]| height * width == encoding.features());
    if encoding.features() == 0 && !options.allow_no_features {
        return Err(Error::NoFeatures(Vec::new()));
    }
    diagnostics.extend(cut_into_characters(&encoding).filter(|_| options.terms.is_none()));
    tracing::debug!(rows = rows.matrix.dim().0, features = encoding.features(), bytes = rows.matrix.bytes(), %layout, "read");
    Ok(Dataset { rows, unlabelled, encoding, layout, diagnostics, cells: kept_cells })
}

fn cut_into_characters(encoding: &Encoding) -> Option<Diagnostic> {
    let Inputs::Table { columns, .. } = encoding.inputs() else { return None };
    let is_cut = |column: &&encoding::Column| matches!(&column.rule, Rule::Words(terms) if terms.kind() == Terms::Characters);
    let columns: Vec<_> = columns.iter().filter(is_cut).map(|column| column.name.clone()).collect();
    (!columns.is_empty()).then_some(Diagnostic::CutIntoCharacters { columns })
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
        for (column, (index, hint)) in table.columns.iter_mut().zip(&mut *features) {
            if sample_is_new
                && *hint == ColumnHint::None
                && encoding::starts_as_identifier(&reader.opened.names.all[*index], column, context)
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
                return Err(classes::too_many(spellings.iter(), labels.len())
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
    let (mut used, mut left_out) = ((Vec::new(), Vec::new()), Vec::new());
    // In groups, since the outcomes of very many columns would take more memory than their cells.
    for (cells, features) in cells.chunks_mut(4096).zip(features.chunks(4096)) {
        let learn = |(column, &(index, hint)): (&mut Column, &(usize, ColumnHint))| {
            let learnt = encoding::learn(&names[index], column, hint, context, origins);
            (index, learnt, std::mem::take(column))
        };
        for (index, learnt, cells) in
            cells.par_iter_mut().zip(features).map(learn).collect::<Vec<_>>()
        {
            let (name, learnt) = (names[index].clone(), learnt?);
            let (position, missing_codes) = (index + 1, learnt.missing_codes);
            match learnt.rule {
                Ok(rule) => {
                    used.extend([(encoding::Column { name, position, rule, missing_codes }, cells)])
                }
                Err(reason) => left_out.push((reason, name)),
            }
            diagnostics.extend(learnt.diagnostics);
        }
    }
    for reason in [LeftOut::Identifier, LeftOut::Constant, LeftOut::Nested] {
        let columns: Vec<_> =
            left_out.extract_if(.., |(why, _)| *why == reason).map(|(_, name)| name).collect();
        diagnostics
            .extend((!columns.is_empty()).then_some(Diagnostic::LeftOut { reason, columns }));
    }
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
        encoding::Column::plain(name.clone(), position, if fill.is_finite() { fill } else { 0.0 })
    };
    Inputs::Table {
        header: false,
        width: names.all.len(),
        columns: names.all.iter().zip(&means).zip(1..).map(column).collect(),
    }
}
