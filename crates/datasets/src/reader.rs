//! Rows with their labels, weights, groups and queries, for training and scoring alike.

use crate::encoding::Levels;
use crate::fields::{Numbering, numbers, times, weights};
use crate::read::{Opened, Request, Wanted};
use crate::roles::{Labels, Roles};
use crate::table::{Builder, Column, Table};
use crate::wording::LISTED;

use crate::value::spelling::{boolean, is_missing, is_missing_among_numbers};
use crate::{
    DateOrder, Decimal, Diagnostic, Error, Input, KeptColumn, Matrix, Options, Origins, Result,
    Rows, Target, Task, Unlabelled, labels_file,
};

/// The name in messages of labels that come from a file of their own.
const LABELS_FILE: &str = "labels";

pub struct Reader<'a> {
    pub opened: Opened<'a>,
    pub roles: Roles,
    /// The features, then the label, weight, group, query and time if they are there, then the kept columns.
    request: Request,
    features: usize,
    task: Task,
    exact: bool,
    missing_codes: Vec<String>,
    date_order: Option<DateOrder>,
    labels_file: Option<Column>,
    groups: Numbering,
    queries: Numbering,
    unlabelled: usize,
    missing_marks: Vec<String>,
}

/// A table's labelled rows, with the features and the labels not yet encoded.
pub struct Parts {
    pub features: Vec<Column>,
    pub labels: Option<Column>,
    /// The rest. The matrix is that of the file, or empty if it holds none.
    pub rows: Rows,
    pub unlabelled: Unlabelled,
}

impl<'a> Reader<'a> {
    /// `request` is for the features only.
    pub fn new(
        opened: Opened<'a>,
        roles: Roles,
        mut request: Request,
        options: &Options,
    ) -> Result<Self> {
        let (task, exact) = (options.task, options.exact_spelling);
        let missing_codes: Vec<_> =
            options.missing.iter().map(|code| code.trim().to_owned()).collect();
        let features = request.columns.len();
        let single = [
            (roles.label(), task == Task::Classes),
            (roles.weight, false),
            (roles.group, true),
            (roles.query, true),
            (roles.time, false),
        ];
        let others = single.into_iter().chain(roles.keep.iter().map(|&index| (Some(index), true)));
        request.columns.extend(
            others.filter_map(|(index, verbatim)| Some(Wanted { index: index?, verbatim })),
        );
        request.matrix_will_do &= features == request.columns.len()
            && features == opened.names.all.len()
            && missing_codes.is_empty();
        let labels_file = match &roles.labels {
            Labels::File(path) => Some(labels_file::read(path, &opened, options)?),
            _ => None,
        };
        let (groups, queries, missing_marks) = Default::default();
        Ok(Self {
            opened,
            roles,
            request,
            features,
            task,
            exact,
            missing_codes,
            date_order: options.date_order,
            labels_file,
            groups,
            queries,
            unlabelled: 0,
            missing_marks,
        })
    }

    pub fn table(&self, origins: Origins) -> Table {
        Table::new(self.request.columns.len(), origins)
    }

    /// Adds some rows to `table`, and tells whether more may follow.
    pub fn read(&mut self, table: &mut Table) -> Result<bool> {
        let mut more = self.opened.source.read(&self.request, table)?;
        let (Some(labels), mut rows) =
            (self.labels_file.as_ref().map(Column::len), table.origins.seen())
        else {
            return Ok(more);
        };
        while more && rows > labels {
            let mut rest = self.table(Origins::default());
            more = self.opened.source.read(&self.request, &mut rest)?;
            rows += rest.len();
        }
        match &self.roles.labels {
            Labels::File(path) if !more && rows != labels => {
                Err(Error::LabelCount { rows, labels, labels_file: Input::path(path).name() })
            }
            _ => Ok(more),
        }
    }

    /// The table's label column, if the labels are in the file.
    pub fn labels_so_far<'t>(&self, table: &'t Table) -> Option<&'t Column> {
        self.roles.label().map(|_| &table.columns[self.features])
    }

    pub fn label_name(&self) -> &str {
        self.roles.label().map_or(LABELS_FILE, |index| &self.opened.names.all[index])
    }

    pub fn take_apart(&mut self, mut table: Table) -> Result<Parts> {
        if let Some(all) = &self.labels_file {
            let mut labels = Builder::new(table.len());
            for row in table.origins.seen() - table.len()..table.origins.seen() {
                labels.add(all.text(row), self.task == Task::Classes, Decimal::Point);
            }
            table.columns.insert(self.features, Column::default());
            table.columns[self.features].push(labels.finish());
        }
        let labelled = self.roles.labels != Labels::None;
        for column in &mut table.columns[..self.features + usize::from(labelled)] {
            column.clear(&self.missing_codes, self.opened.layout.decimal);
        }
        let unlabelled =
            if labelled { self.drop_unlabelled(&mut table) } else { Unlabelled::default() };

        let Table { columns: mut features, matrix, origins } = table;
        let mut others = features.split_off(self.features).into_iter();
        let labels = if labelled { others.next() } else { None };
        let (names, decimal) = (&self.opened.names.all, self.opened.layout.decimal);
        let mut take =
            |role: Option<usize>| role.and_then(|index| Some((others.next()?, &*names[index])));
        let (weight, group, query) =
            (take(self.roles.weight), take(self.roles.group), take(self.roles.query));
        let times = take(self.roles.time).map(|(column, name)| {
            times(&column, decimal, self.date_order).map_err(|fault| origins.locate(fault, name))
        });
        let weights = weight.map(|(column, name)| {
            weights(&column, decimal).map_err(|fault| origins.locate(fault, name))
        });
        let groups = group.map(|(column, name)| {
            self.groups.number(&column, true).map_err(|fault| origins.locate(fault, name))
        });
        let queries = query.map(|(column, name)| {
            self.queries.number(&column, false).map_err(|fault| origins.locate(fault, name))
        });
        let rows = Rows {
            matrix: matrix.unwrap_or(Matrix::U8(Default::default())),
            target: Target::None,
            weights: weights.transpose()?,
            groups: groups.transpose()?,
            queries: queries.transpose()?,
            times: times.transpose()?,
            kept: self.kept(others),
            origins,
        };
        Ok(Parts { features, labels, rows, unlabelled })
    }

    fn kept(&self, columns: impl Iterator<Item = Column>) -> Vec<KeptColumn> {
        let names = self.roles.keep.iter().map(|&index| self.opened.names.all[index].clone());
        names.zip(columns).map(|(name, cells)| KeptColumn { name, cells }).collect()
    }

    fn drop_unlabelled(&mut self, table: &mut Table) -> Unlabelled {
        let labels = &table.columns[self.features];
        let (task, exact) = (self.task, self.exact);
        let is_missing = |text: &str| {
            if task == Task::Classes {
                is_missing(text, exact)
            } else {
                is_missing_among_numbers(text)
            }
        };
        if !labels.texts().any(is_missing) {
            return Unlabelled::default();
        }
        for mark in labels
            .texts()
            .filter(|text| task == Task::Classes && !text.is_empty() && is_missing(text))
        {
            if self.missing_marks.len() < LISTED
                && !self.missing_marks.iter().any(|known| known == mark)
            {
                self.missing_marks.push(mark.to_owned());
            }
        }
        let gaps = labels.map(|_| false, |text| Ok(is_missing(text))).unwrap_or_default();
        let (without, labelled): (Vec<_>, Vec<_>) = (0..gaps.len()).partition(|&row| gaps[row]);
        self.unlabelled += without.len();
        let kept = &table.columns[table.columns.len() - self.roles.keep.len()..];
        let kept = self.kept(kept.iter().map(|column| column.select(&without)));
        let data_rows = without.iter().map(|&row| table.origins.data_row(row)).collect();
        table.retain(&labelled);
        Unlabelled { data_rows, kept }
    }

    /// The labels as indices into `classes` or, without classes, as numbers.
    pub fn target(
        &self,
        labels: &Column,
        classes: Option<&Levels>,
        origins: &Origins,
    ) -> Result<Target> {
        let decimal = self.opened.layout.decimal;
        let target = match classes {
            None => numbers(labels, decimal, "a finite number, as the label must be here")
                .map(Target::Numbers),
            Some(classes) => {
                let unknown = |text: &str| Error::UnknownClass {
                    value: text.to_owned(),
                    classes: classes.values().to_vec(),
                };
                labels
                    .map_texts(|text| {
                        classes
                            .find_with(text, decimal.unwrap_or_default())
                            .or_else(|| classes.find(["0", "1"][usize::from(boolean(text)?)]))
                            .ok_or_else(|| unknown(text))
                    })
                    .map(Target::Classes)
            }
        };
        target.map_err(|fault| origins.locate(fault, self.label_name()))
    }

    /// The error for input that gave no rows.
    pub fn no_rows(&self) -> Error {
        if self.unlabelled > 0 {
            Error::AllUnlabelled.in_column(self.label_name())
        } else {
            Error::NoRows
        }
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let unlabelled = (self.unlabelled > 0).then(|| Diagnostic::Unlabelled {
            rows: self.unlabelled,
            marks: self.missing_marks.clone(),
        });
        self.opened
            .diagnostics
            .iter()
            .cloned()
            .chain(self.opened.source.diagnostics())
            .chain(unlabelled)
    }
}
