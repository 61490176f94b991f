//! Finding columns by name.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::value::spelling::name_key;
use crate::{Diagnostic, Error, Result};

/// The names of a file's columns. A column without one is called `column 3`, and the repeats of
/// `x` are `x.1`, `x.2` and so on, as in pandas.
pub struct Names {
    pub all: Vec<String>,
    /// Whether the file has a header.
    pub given: bool,
    /// For each name that repeats, the columns that have it.
    repeats: HashMap<String, Vec<usize>>,
    /// The columns' names in other rows of the header, by their keys.
    aliases: Index,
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
        let mut all: Vec<_> = names
            .into_iter()
            .enumerate()
            .map(|(index, text)| name((index, text.as_ref().trim())))
            .collect();
        let mut taken: HashSet<_> = all.iter().cloned().collect();
        let mut repeats = HashMap::<String, Vec<usize>>::default();
        if taken.len() < all.len() {
            all.iter()
                .zip(0..)
                .for_each(|(name, index)| repeats.entry(name.clone()).or_default().push(index));
            repeats.retain(|_, columns| columns.len() > 1);
        }
        for (name, columns) in &repeats {
            let free = (1..)
                .map(|count| format!("{name}.{count}"))
                .filter(|new| taken.insert(new.clone()));
            columns[1..].iter().zip(free).for_each(|(&index, new)| all[index] = new);
        }
        let (aliases, exact, loose) = Default::default();
        Self { all, given: true, repeats, aliases, exact, loose }
    }

    /// From the rows of a header. The row with the most distinct names leads, and the others fill in where its
    /// name says nothing. A name in any row finds its column.
    pub fn of_rows(rows: &[Vec<&str>]) -> Self {
        let distinct = |row: &&Vec<&str>| {
            row.iter().filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
        };
        let Some(leading) = rows.iter().rev().max_by_key(distinct).filter(|_| rows.len() > 1)
        else {
            return Self::given(rows.first().map_or(&[""][..], |row| row));
        };
        let plain = Self::given(leading);
        let name = |(index, &name): (usize, &'_ &str)| {
            // SurveyMonkey writes `Response` below a question that has one column.
            let says_nothing =
                name.is_empty() || name.ends_with("Response") || plain.repeats.contains_key(name);
            let mut others = rows
                .iter()
                .filter_map(|row| row.get(index))
                .filter(|&&other| !other.is_empty() && other != name);
            others.next().filter(|_| says_nothing).map_or(name, |other| other).to_owned()
        };
        let mut names = Self::given(leading.iter().enumerate().map(name));
        for (index, &alias) in
            rows.iter().flat_map(|row| row.iter().take(leading.len()).enumerate())
        {
            let key = name_key(&if alias.is_empty() { unnamed(index) } else { alias.to_owned() });
            let entry = names.aliases.entry(key).or_insert(Some(index));
            *entry = entry.filter(|&known| known == index);
        }
        names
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
            Some(&found) => Ok(found),
            None => Ok(self.aliases.get(&name_key(name)).copied().flatten()),
        }
    }

    /// The columns that the header gives the same name as the one at `index`, if that is the first of several.
    pub fn repeats(&self, index: usize) -> Option<&[usize]> {
        self.repeats.get(&self.all[index]).map(Vec::as_slice)
    }

    /// Tells of the names that were changed to set them apart.
    pub fn renamed(&self) -> Option<Diagnostic> {
        let mut later: Vec<_> = self.repeats.values().flat_map(|columns| &columns[1..]).collect();
        later.sort_unstable();
        let columns: Vec<_> = later.into_iter().map(|&index| self.all[index].clone()).collect();
        (!columns.is_empty()).then_some(Diagnostic::RepeatedNames { columns })
    }

    /// The one column that a user means by a name or a position from 1.
    pub fn select(&self, wanted: &str) -> Result<usize> {
        match self.select_each(wanted)?[..] {
            [index] => Ok(index),
            _ => Err(Error::RepeatedColumn(wanted.to_owned())),
        }
    }

    fn select_each(&self, wanted: &str) -> Result<Vec<usize>> {
        let position = wanted.parse::<usize>().ok();
        match (self.find(wanted)?, position) {
            (Some(index), _) if position.is_none() || self.all[index] == wanted => {
                Ok(self.repeats(index).unwrap_or(&[index]).to_vec())
            }
            (_, Some(position)) if (1..=self.all.len()).contains(&position) => {
                Ok(vec![position - 1])
            }
            (_, Some(position)) => Err(Error::InvalidArgument(format!(
                "there is no column {position}; positions run from 1 to {}",
                self.all.len()
            ))),
            _ if self.given => Err(self.missing(wanted, |_| true)),
            _ => Err(Error::NoHeader(wanted.to_owned())),
        }
    }

    pub fn select_all(&self, wanted: &[String]) -> Result<Vec<usize>> {
        Ok(wanted
            .iter()
            .map(|wanted| self.select_each(wanted))
            .collect::<Result<Vec<_>>>()?
            .concat())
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
