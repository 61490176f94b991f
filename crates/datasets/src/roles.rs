//! The columns that are not features.

use std::path::PathBuf;

use crate::names::Names;
use crate::read::Hints;
use crate::{Error, Options, Result};

/// Where the labels are.
#[derive(Clone, PartialEq)]
pub enum Labels {
    None,
    Column(usize),
    File(PathBuf),
}

/// Indices into the file's columns.
pub struct Roles {
    pub labels: Labels,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    pub query: Option<usize>,
    pub keep: Vec<usize>,
}

impl Roles {
    /// The roles that the options name.
    pub fn new(names: &Names, options: &Options) -> Result<Self> {
        let select = |wanted: &Option<String>| {
            wanted
                .as_deref()
                .map(|wanted| names.select(wanted))
                .transpose()
        };
        let labels = match (&options.labels_file, select(&options.label)?) {
            (Some(_), Some(_)) => {
                return Err(Error::InvalidArgument(
                    "give either --label or --labels, not both".into(),
                ));
            }
            (Some(path), None) => Labels::File(path.clone()),
            (None, column) => column.map_or(Labels::None, Labels::Column),
        };
        let keep = match options.keep.iter().any(|name| name == "*") {
            true => (0..names.all.len()).collect(),
            false => names.select_all(&options.keep)?,
        };
        Ok(Self {
            labels,
            weight: select(&options.weight)?,
            group: select(&options.group)?,
            query: select(&options.query)?,
            keep,
        })
    }

    pub fn label(&self) -> Option<usize> {
        if let Labels::Column(index) = self.labels {
            Some(index)
        } else {
            None
        }
    }

    /// Whether a role keeps the column from being a feature.
    pub fn claims(&self, index: usize) -> bool {
        [self.label(), self.weight, self.group, self.query].contains(&Some(index))
    }
}

/// The column names that the options mention.
pub fn hints(options: &Options) -> Hints<'_> {
    let single = [
        &options.label,
        &options.weight,
        &options.group,
        &options.query,
    ]
    .into_iter()
    .flatten();
    let lists = [
        &options.keep,
        &options.ignore,
        &options.use_anyway,
        &options.text,
        &options.categorical,
    ]
    .into_iter()
    .flatten();
    Hints {
        names: single.chain(lists).map(String::as_str).collect(),
        ..Hints::default()
    }
}
