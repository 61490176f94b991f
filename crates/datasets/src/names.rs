//! Finding columns by name.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::value::spelling::name_key;
use crate::{Error, Result};

/// The names of a file's columns. A column without one is called `column 3`.
pub struct Names {
    pub all: Vec<String>,
    /// Whether the file has a header.
    pub given: bool,
    exact: OnceCell<Index>,
    loose: OnceCell<Index>,
}

/// `None` marks a name that several columns share.
type Index = HashMap<String, Option<usize>>;

pub fn unnamed(index: usize) -> String {
    format!("column {}", index + 1)
}

impl Names {
    pub fn given(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let name = |(index, name): (usize, &str)| {
            if name.is_empty() { unnamed(index) } else { name.to_owned() }
        };
        let all = names
            .into_iter()
            .enumerate()
            .map(|(index, text)| name((index, text.as_ref().trim())))
            .collect();
        Self { all, given: true, exact: OnceCell::new(), loose: OnceCell::new() }
    }

    pub fn numbered(width: usize) -> Self {
        Self { given: false, ..Self::given(std::iter::repeat_n("", width)) }
    }

    fn index(&self, key: impl Fn(&str) -> String) -> Index {
        let mut index = Index::default();
        for (position, name) in self.all.iter().enumerate() {
            index.entry(key(name)).and_modify(|entry| *entry = None).or_insert(Some(position));
        }
        index
    }

    /// The column with exactly this name or, failing that, with this name in another style.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let exact = self.exact.get_or_init(|| self.index(str::to_owned)).get(name);
        match exact.or_else(|| self.loose.get_or_init(|| self.index(name_key)).get(&name_key(name)))
        {
            Some(None) => Err(Error::RepeatedColumn(name.to_owned())),
            found => Ok(found.copied().flatten()),
        }
    }

    /// The column that a user means by a name or a position from 1.
    pub fn select(&self, wanted: &str) -> Result<usize> {
        let position = wanted.parse::<usize>().ok();
        match (self.find(wanted)?, position) {
            (Some(index), _) if position.is_none() || self.all[index] == wanted => Ok(index),
            (_, Some(position)) if (1..=self.all.len()).contains(&position) => Ok(position - 1),
            (_, Some(position)) => Err(Error::InvalidArgument(format!(
                "there is no column {position}; positions run from 1 to {}",
                self.all.len()
            ))),
            _ if self.given => Err(self.missing(wanted, |_| true)),
            _ => Err(Error::NoHeader(wanted.to_owned())),
        }
    }

    pub fn select_all(&self, wanted: &[String]) -> Result<Vec<usize>> {
        wanted.iter().map(|wanted| self.select(wanted)).collect()
    }

    /// The error for a name that is not there, with the nearest of the columns that are `spare`.
    pub fn missing(&self, name: &str, spare: impl Fn(usize) -> bool) -> Error {
        let short = |name: &str| name_key(name).chars().take(100).collect::<String>();
        let wanted = short(name);
        let nearest = (self.all.iter().enumerate().rev())
            .filter(|&(index, _)| spare(index))
            .map(|(_, other)| (strsim::jaro_winkler(&wanted, &short(other)), other))
            .filter(|&(likeness, _)| likeness > 0.75)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        Error::NoSuchColumn {
            name: name.to_owned(),
            nearest: nearest.map(|(_, name)| name.clone()),
            columns: self.all.clone(),
        }
    }
}
