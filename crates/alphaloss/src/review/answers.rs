//! The answers of a review, which change on disk before they change in memory.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datasets::{Dataset, Input};

use crate::corrections::{FINGERPRINT, class_ids};
use crate::{AtomicFile, Corrections, Error, Result, back_up, spreadsheet_safe};

const COLUMNS: [&str; 4] = ["row", "label", "checked", FINGERPRINT];

/// A row, and its true class unless it was skipped.
type Line = (usize, Option<u32>);

pub(super) struct Answers {
    path: PathBuf,
    data: Arc<Dataset>,
    fingerprint: String,
    checked: Vec<Option<u32>>,
    /// The answered rows, oldest first.
    order: Vec<usize>,
    /// The skipped rows, which the file lists with an empty `checked`.
    skipped: Vec<usize>,
    /// What the file held when it was last read or written.
    on_disk: Vec<u8>,
    /// Whether the file still holds more than its answers, as an audit's does.
    holds_more: bool,
    _lock: File,
}

impl Answers {
    pub fn open(path: &Path, data: Arc<Dataset>, fingerprint: String) -> Result<Self> {
        let failed = |source| Error::Io { path: path.into(), source };
        let in_file =
            |cause: Error| Error::InFile { place: path.display().to_string(), cause: cause.into() };
        let target = AtomicFile::create(path).map_err(failed)?.target().map(PathBuf::from);
        let target = target.ok_or_else(|| failed(io::Error::other("it is not a regular file")))?;
        let lock = match lock(&target) {
            Ok(lock) => lock,
            Err(TryLockError::WouldBlock) => return Err(in_file(Error::ReviewIsRunning)),
            Err(TryLockError::Error(source)) => return Err(failed(source)),
        };

        let on_disk = read_if_any(path).map_err(failed)?;
        let (mut checked, mut order) = (vec![None; class_ids(&data)?.len()], Vec::new());
        let (mut skipped, mut holds_more) = (Vec::new(), false);
        if !on_disk.trim_ascii().is_empty() {
            let earlier = Corrections::read(Input::File(path), &data)?;
            if earlier.fingerprint.as_ref().is_some_and(|earlier| *earlier != fingerprint) {
                return Err(in_file(Error::DataHasChanged));
            }
            holds_more = earlier.columns.iter().any(|name| !COLUMNS.contains(&&**name));
            (checked, order, skipped) =
                (earlier.checked().to_vec(), earlier.order, earlier.skipped);
        }
        let path = path.into();
        Ok(Self {
            path,
            data,
            fingerprint,
            checked,
            order,
            skipped,
            on_disk,
            holds_more,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn checked(&self) -> &[Option<u32>] {
        &self.checked
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn skipped(&self) -> &[usize] {
        &self.skipped
    }

    pub fn take_over(&mut self) -> Result<Option<PathBuf>> {
        self.save(self.lines().collect())
    }

    /// Gives a row its true class, or takes its answer back. Nothing changes if that cannot be saved.
    pub fn set(&mut self, row: usize, class: Option<u32>) -> Result<()> {
        let others = self.lines().filter(|&(other, _)| other != row);
        self.save(others.chain(class.map(|_| (row, class))).collect())?;
        self.checked[row] = class;
        Ok(())
    }

    /// Skips a row or takes that back. An answer, which another tab may have given, stays.
    pub fn skip(&mut self, row: usize, skipped: bool) -> Result<()> {
        if self.checked[row].is_none() {
            let others = self.lines().filter(|&(other, _)| other != row);
            self.save(others.chain(skipped.then_some((row, None))).collect())?;
        }
        Ok(())
    }

    fn lines(&self) -> impl Iterator<Item = Line> {
        self.order.iter().chain(&self.skipped).map(|&row| (row, self.checked[row]))
    }

    fn save(&mut self, lines: Vec<Line>) -> Result<Option<PathBuf>> {
        let failed = |source| Error::Io { path: self.path.clone(), source };
        let content = self.to_csv(&lines, class_ids(&self.data)?).map_err(failed)?;
        let found = read_if_any(&self.path).map_err(failed)?;
        if !found.is_empty() && found != self.on_disk {
            let cause = Error::AnswersWereEdited.into();
            return Err(Error::InFile { place: self.path.display().to_string(), cause });
        }
        let copy = self.holds_more.then(|| back_up(&self.path)).transpose().map_err(failed)?;
        replace(&self.path, &content).map_err(failed)?;
        (self.on_disk, self.holds_more) = (content, false);
        let rows = |answered| {
            lines.iter().filter(|line| line.1.is_some() == answered).map(|line| line.0).collect()
        };
        (self.order, self.skipped) = (rows(true), rows(false));
        Ok(copy)
    }

    fn to_csv(&self, lines: &[Line], labels: &[u32]) -> io::Result<Vec<u8>> {
        let name = |class: u32| spreadsheet_safe(&self.data.encoding.classes()[class as usize]);
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(COLUMNS)?;
        for &(row, class) in lines {
            let number = self.data.rows.origins.data_row(row).to_string();
            let checked = class.map(name).unwrap_or_default();
            csv.write_record([&*number, &name(labels[row]), &checked, &self.fingerprint])?;
        }
        csv.into_inner().map_err(|error| error.into_error())
    }
}

/// Each save replaces the file, so the lock is on one beside it. The system frees it however the process ends.
fn lock(target: &Path) -> Result<File, TryLockError> {
    let name = [".".as_ref(), target.file_name().unwrap_or_default(), ".lock".as_ref()];
    let path = target.with_file_name(OsString::from_iter::<[&std::ffi::OsStr; 3]>(name));
    let file = File::options().append(true).create(true).open(path).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

fn read_if_any(path: &Path) -> io::Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    }
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    let folder = file.target().and_then(Path::parent).map(File::open);
    file.write_all(content)?;
    file.stage()?.commit()?;
    // Makes the new name outlast a power cut, on the systems that can sync a folder.
    _ = folder.map(|folder| folder?.sync_all());
    Ok(())
}
