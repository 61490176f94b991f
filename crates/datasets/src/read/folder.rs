//! A folder of Parquet files, as Spark, Dask and PyArrow write a data set.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::stream::Stream;
use super::{Hints, Opened, Request, Source, Wanted, parquet, unsupported};
use crate::names::Names;
use crate::table::{Builder, Origins, Table};
use crate::{Decimal, Error, Result, limits};

/// What Hive writes in a folder's name for a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

pub fn open(root: &Path, hints: &Hints<'_>) -> Result<Opened<'static>> {
    let mut files = Vec::new();
    let is_data = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '_'])
    };
    for (seen, entry) in
        walkdir::WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_data).enumerate()
    {
        limits::check("the number of files in a folder", seen, limits::FILES)?;
        let entry = entry.map_err(std::io::Error::from)?;
        if entry.file_type().is_file() && is_parquet(entry.path())? {
            files.push(entry.into_path());
        }
    }
    files.sort_by_cached_key(|path| std::cmp::Reverse(natural_key(path)));
    let mut folder = Folder {
        root: root.into(),
        files,
        stored_types: hints.stored_types,
        names: Vec::new(),
        part: None,
    };
    let Some(first) = folder.next_part()? else {
        return Err(unsupported("a folder without Parquet files", "name one file in it"));
    };
    folder.names = first.names.all.clone();
    let Opened { layout, row_labels, categories, .. } = &first.opened;
    let (layout, row_labels, categories) = (layout.clone(), row_labels.clone(), categories.clone());
    let names = Names::given(&folder.names);
    folder.part = Some(first);
    Ok(Opened { row_labels, categories, ..Opened::new(names, layout, folder) })
}

/// A file that is named as Parquet counts even if it is damaged, so that its rows are not lost in silence.
fn is_parquet(path: &Path) -> Result<bool> {
    if path.extension().is_some_and(|extension| extension == "parquet") {
        return Ok(true);
    }
    match Stream::file(path) {
        Err(Error::Empty) => Ok(false),
        stream => Ok(stream
            .map_err(|error| error.in_file(&path.display().to_string()))?
            .start()
            .starts_with(b"PAR1")),
    }
}

/// Sorts `part.2` before `part.10`.
fn natural_key(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

struct Folder {
    root: PathBuf,
    /// Those still to come, the next one last.
    files: Vec<PathBuf>,
    stored_types: bool,
    /// The columns of the first file, which every other must have.
    names: Vec<String>,
    part: Option<Part>,
}

struct Part {
    file: String,
    opened: Opened<'static>,
    /// The file's columns, then one for each folder such as `year=2024`, which has a value in `partitions`.
    names: Names,
    partitions: Vec<String>,
}

impl Folder {
    fn next_part(&mut self) -> Result<Option<Part>> {
        let Some(path) = self.files.pop() else { return Ok(None) };
        let (file, hints) = (
            path.display().to_string(),
            Hints { stored_types: self.stored_types, ..Hints::default() },
        );
        let opened = Stream::file(&path).and_then(|stream| parquet::open(stream, &hints));
        let opened = opened.map_err(|error| error.in_file(&file))?;
        let (mut names, mut partitions) = (opened.names.all.clone(), Vec::new());
        let folders =
            path.strip_prefix(&self.root).ok().and_then(Path::parent).into_iter().flatten();
        for (key, value) in folders.filter_map(|folder| folder.to_str()?.split_once('=')) {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            if !names.contains(&decoded(key)) {
                names.push(decoded(key));
                partitions.push(if value == NULL_PARTITION {
                    String::new()
                } else {
                    decoded(value)
                });
            }
        }
        if !self.names.is_empty() && names.len() != self.names.len() {
            let reason = format!(
                "it has {} columns, but the folder's first file has {}",
                names.len(),
                self.names.len()
            );
            return Err(Error::InvalidArgument(reason).in_file(&file));
        }
        Ok(Some(Part { file, opened, names: Names::given(names), partitions }))
    }
}

impl Source for Folder {
    fn read(&mut self, request: &Request, table: &mut Table) -> Result<bool> {
        let Some(part) = &mut self.part else { return Ok(false) };
        if !part.read(&self.names, request, table).map_err(|error| error.in_file(&part.file))? {
            self.part = self.next_part()?;
        }
        Ok(self.part.is_some())
    }
}

impl Part {
    fn read(&mut self, names: &[String], request: &Request, table: &mut Table) -> Result<bool> {
        let here = |wanted: &Wanted| {
            let name = &names[wanted.index];
            let index = self.names.find(name)?.ok_or_else(|| self.names.missing(name, |_| true))?;
            Ok(Wanted { index, ..*wanted })
        };
        let wanted = request.columns.iter().map(here).collect::<Result<Vec<_>>>()?;
        let stored = self.opened.names.all.len();
        let columns: Vec<_> =
            wanted.iter().copied().filter(|wanted| wanted.index < stored).collect();
        let mut read = Table::new(columns.len(), Origins::default());
        let more = self.opened.source.read(&Request { columns, ..*request }, &mut read)?;
        table.origins.push(read.len(), None);
        let lengths: Vec<_> =
            read.columns.first().map_or(vec![read.len()], |column| column.run_lengths().collect());
        let mut from_file = read.columns.into_iter();
        for (column, wanted) in table.columns.iter_mut().zip(wanted) {
            let Some(partition) = wanted.index.checked_sub(stored) else {
                from_file
                    .next()
                    .into_iter()
                    .flat_map(|read| read.into_runs())
                    .for_each(|run| column.push(run));
                continue;
            };
            for &rows in &lengths {
                let mut run = Builder::new(rows);
                (0..rows).for_each(|_| {
                    run.add(self.partitions[partition].trim(), wanted.verbatim, Decimal::Point)
                });
                column.push(run.finish());
            }
        }
        Ok(more)
    }
}
