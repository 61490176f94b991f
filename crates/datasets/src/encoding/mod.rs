//! How input becomes features: learnt once from the training data, and saved with the model.
//!
//! The serialised form of these types is part of the model file. Fields may be added with defaults,
//! but the meaning of an existing one never changes.

mod assemble;
mod cell_counts;
mod characters;
mod codes;
mod findings;
mod indices;
mod learn;
mod levels;
mod naming;
mod recognise;
mod resolve;
mod rule;
mod statistics;
mod vocabulary;
mod words;

use std::sync::OnceLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::assemble::assemble;
pub(crate) use self::findings::Findings;
pub use self::indices::Indices;
pub(crate) use self::learn::learn;
pub use self::levels::Levels;
pub(crate) use self::recognise::{ColumnHint, Context, SAMPLE_ROWS, starts_as_identifier};
pub(crate) use self::resolve::resolve;
pub use self::rule::{Cycle, Missing, Rule};
pub use self::vocabulary::{Terms, Vocabulary};
pub use crate::value::spelling::MISSING_MARKS;
use crate::{Decimal, Error, Result, limits};

/// Everything needed to turn a file into the features and labels of one model.
///
/// Deserialising checks it, so a damaged one is an error and never a panic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Encoding {
    pub(crate) inputs: Inputs,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) label: Option<Field>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) classes: Option<Levels>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) query: Option<Field>,
    /// The training file's mark, for a scored file whose numbers could be read in two ways.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) decimal: Option<Decimal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) image: Option<[usize; 2]>,
    /// What the user declared to be a gap, in the label and in every column.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) missing_codes: Vec<String>,
    /// Parquet's columns have the types of their Arrow schema. Otherwise a duration or a period is the
    /// integer that stores it, as in models of version 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) arrow_types: bool,
    /// The training file was fastText's, so a scored file may be bare lines of text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) text_lines: bool,
}

/// Where the features come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Inputs {
    /// The columns of a table or an array.
    Table {
        /// Whether the columns are found by name. Otherwise they are found by position.
        header: bool,
        /// The number of columns in the training file, used or not.
        width: usize,
        /// The columns that are used. Their features follow each other in this order.
        columns: Vec<Column>,
    },
    /// Numbered features that are used as they are.
    Indices(Indices),
}

/// A column of the training file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Its name, or one such as `column 3` if it had none.
    pub name: String,
    /// Its position, from 1.
    pub position: usize,
}

/// A column that gives features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// Its name, or one such as `column 3` if it had none.
    pub name: String,
    /// Its position in the training file, from 1.
    pub position: usize,
    /// How its cells become features.
    pub rule: Rule,
    /// What training found to stand for a gap in this column, such as `-999` or `pending`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing_codes: Vec<String>,
}

impl Column {
    /// For numbers that are used as they are.
    pub(crate) fn plain(name: String, position: usize, fill: f64) -> Self {
        let rule =
            Rule::Number { missing: Missing { fill, indicator: false }, unit: String::new() };
        Self { name, position, rule, missing_codes: Vec::new() }
    }
}

/// What a feature holds, which decides how it is best scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    /// A number in the units of the input.
    Numeric,
    /// 0 or 1, or a sine or cosine of a date.
    Indicator,
    /// The weight of a word, a pair of words or a run of characters; those of one cell have length 1 together.
    Word,
}

impl Encoding {
    /// For a matrix of `features` columns that is used as it is. In svmlight they are numbered from 0.
    pub fn plain(features: usize) -> Self {
        Self::of(Inputs::Indices(Indices::Range { first: 0, count: features }))
    }

    /// For a table of numbers that is used as it is: each column's name, and what a later gap in it becomes.
    pub fn numeric(columns: impl IntoIterator<Item = (String, f64)>) -> Result<Self> {
        let column = |((name, fill), position)| Column::plain(name, position, fill);
        let columns: Vec<_> = columns.into_iter().zip(1..).map(column).collect();
        let encoding = Self::of(Inputs::Table { header: true, width: columns.len(), columns });
        encoding.check().map(|()| encoding)
    }

    pub(crate) fn of(inputs: Inputs) -> Self {
        Self {
            inputs,
            label: None,
            classes: None,
            query: None,
            decimal: None,
            image: None,
            missing_codes: Vec::new(),
            arrow_types: false,
            text_lines: false,
        }
    }

    /// Names the classes, for labels that were not read with the features. The names must differ.
    pub fn with_classes(self, classes: Vec<String>) -> Result<Self> {
        let encoding = Self { classes: Some(Levels::new(classes, false, Decimal::Point)), ..self };
        encoding.check().map(|()| encoding)
    }

    /// Where the features come from.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The label's column, if the labels were in the training file.
    pub fn label(&self) -> Option<&Field> {
        self.label.as_ref()
    }

    /// The column of queries, if there was one.
    pub fn query(&self) -> Option<&Field> {
        self.query.as_ref()
    }

    /// The classes as the training file spells them; none if the labels are numbers. Of two, the last is the positive.
    pub fn classes(&self) -> &[String] {
        self.classes.as_ref().map_or(&[], Levels::values)
    }

    /// The index of the class that a text spells, in any spelling that a label may have.
    pub fn class_of(&self, text: &str) -> Option<u32> {
        self.classes.as_ref()?.find(text.trim())
    }

    /// What stands for a gap in one of this encoding's columns, beside [`MISSING_MARKS`].
    pub fn missing_codes<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = &'a str> {
        self.missing_codes.iter().chain(&column.missing_codes).map(String::as_str)
    }

    /// The height and width of each row, if the training file held images.
    pub fn image_shape(&self) -> Option<[usize; 2]> {
        self.image
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        match &self.inputs {
            Inputs::Table { columns, .. } => {
                columns.iter().map(|column| column.rule.features()).sum()
            }
            Inputs::Indices(indices) => indices.features(),
        }
    }

    /// A name such as `age`, `age (missing)`, `plan=basic`, `review:not good` or `feature 7`.
    ///
    /// # Panics
    /// If there is no such feature.
    pub fn feature_name(&self, mut feature: usize) -> String {
        let columns = match &self.inputs {
            Inputs::Table { columns, .. } => columns,
            Inputs::Indices(indices) => return format!("feature {}", indices.index(feature)),
        };
        for column in columns {
            match feature.checked_sub(column.rule.features()) {
                Some(later) => feature = later,
                None => return column.rule.feature_name(&column.name, feature),
            }
        }
        panic!("the feature is out of range")
    }

    /// The name of every feature.
    pub fn feature_names(&self) -> Vec<String> {
        match &self.inputs {
            Inputs::Table { columns, .. } => each_feature(columns)
                .map(|(column, at)| column.rule.feature_name(&column.name, at))
                .collect(),
            Inputs::Indices(indices) => {
                (0..indices.features()).map(|feature| self.feature_name(feature)).collect()
            }
        }
    }

    /// The kind of every feature.
    pub fn feature_kinds(&self) -> Vec<FeatureKind> {
        match &self.inputs {
            Inputs::Table { columns, .. } => {
                each_feature(columns).map(|(column, at)| column.rule.feature_kind(at)).collect()
            }
            Inputs::Indices(indices) => vec![FeatureKind::Numeric; indices.features()],
        }
    }

    fn check(&self) -> Result<()> {
        match &self.inputs {
            Inputs::Indices(indices) => indices.check()?,
            Inputs::Table { width, columns, .. } => {
                limits::check("the number of columns", *width, limits::COLUMNS)?;
                let fields = self.label.iter().chain(&self.query).map(|field| field.position);
                let mut positions = columns.iter().map(|column| column.position).chain(fields);
                require(
                    positions.all(|position| (1..=*width).contains(&position)),
                    "a position lies outside the table",
                )?;
                require(
                    columns.is_sorted_by(|a, b| a.position < b.position),
                    "the columns are out of order",
                )?;
                columns.iter().try_for_each(|column| {
                    column.rule.check().map_err(|error| error.in_column(&column.name))
                })?;
            }
        }
        require(self.features() > 0, "there are no features")?;
        limits::check("the number of features", self.features(), limits::FEATURE_INDEX + 1)?;
        limits::check("the number of classes", self.classes().len(), limits::CLASSES)?;
        let fits = |[height, width]: [usize; 2]| height.checked_mul(width) == Some(self.features());
        require(self.image.is_none_or(fits), "the image shape does not match the features")?;
        self.classes.as_ref().map_or(Ok(()), Levels::check)
    }
}

fn each_feature(columns: &[Column]) -> impl Iterator<Item = (&Column, usize)> {
    columns.iter().flat_map(|column| (0..column.rule.features()).map(move |at| (column, at)))
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::malformed("as an encoding", otherwise)) }
}

impl Serialize for Encoding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Encoding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let encoding = Self::deserialize(deserializer)?;
        encoding.check().map(|()| encoding).map_err(serde::de::Error::custom)
    }
}

/// A look-up table that is built on first use and plays no part in equality.
#[derive(Clone, Debug)]
struct Cache<T>(OnceLock<Box<T>>);

impl<T> Cache<T> {
    fn get(&self, build: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| Box::new(build()))
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> PartialEq for Cache<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
