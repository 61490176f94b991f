//! Files that are written whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of its target only when it is complete.
///
/// It has no name while it is written, so it leaves no trace however the process ends. A symbolic
/// link is followed, and a replaced file keeps its permissions. A target that cannot be replaced,
/// such as a pipe or a device, is written to directly. Writes are not buffered.
///
/// ```
/// use std::io::Write;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// let mut file = alphaloss::AtomicFile::create(&path)?;
/// file.write_all(b"all of it")?;
/// assert!(!path.exists());
/// file.stage()?.commit()?;
/// assert_eq!(std::fs::read(path)?, b"all of it");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    target: Option<PathBuf>,
    permissions: Option<Permissions>,
}

/// A complete file on disk, beside its target. Dropping it removes it.
#[derive(Debug)]
#[must_use = "the target is not replaced until `commit`"]
pub struct StagedFile(Option<(TempPath, PathBuf)>);

impl AtomicFile {
    /// Starts a file for `path`, so that a bad path is found before any long work.
    pub fn create(path: &Path) -> io::Result<Self> {
        // A rename would ignore the target's own permissions, so it is opened for writing first.
        let permissions = match File::options().write(true).open(path) {
            Ok(file) => match file.metadata()? {
                existing if existing.is_file() => Some(existing.permissions()),
                _ => return Ok(Self { file, target: None, permissions: None }),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = destination(path)?;
        let file = tempfile::tempfile_in(folder(&target))?;
        Ok(Self { file, target: Some(target), permissions })
    }

    /// The one spelling of the file that this will become, unless it is written to directly.
    pub fn target(&self) -> Option<&Path> {
        self.target.as_deref()
    }

    /// Puts the content on disk. Stage every file of a set before committing any, and a full disk
    /// replaces none.
    pub fn stage(self) -> io::Result<StagedFile> {
        let Some(target) = &self.target else { return Ok(StagedFile(None)) };
        let mut names = tempfile::Builder::new();
        let named = names.prefix(".alphaloss-").make_in(folder(target), |path| self.name(path))?;
        Ok(StagedFile(Some((named.into_temp_path(), target.clone()))))
    }

    /// Linux can name the file where it lies, on most file systems. Otherwise it is copied.
    fn name(&self, path: &Path) -> io::Result<()> {
        let permit = |file: &File| {
            self.permissions.clone().map_or(Ok(()), |allowed| file.set_permissions(allowed))
        };
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, linkat};
            use std::os::fd::AsRawFd;

            permit(&self.file)?;
            self.file.sync_data()?;
            let unnamed = format!("/proc/self/fd/{}", self.file.as_raw_fd());
            if linkat(CWD, unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
        let (mut content, mut copy) = (&self.file, File::create_new(path)?);
        let mut fill = || {
            permit(&copy)?;
            content.rewind()?;
            io::copy(&mut content, &mut copy)?;
            copy.sync_data()
        };
        fill().inspect_err(|_| _ = fs::remove_file(path))
    }
}

impl StagedFile {
    /// Replaces the target.
    pub fn commit(self) -> io::Result<()> {
        self.0.map_or(Ok(()), |(staged, target)| Ok(staged.persist(target)?))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Copies `notes.csv` to the first free name of `notes.previous.csv`, `notes.previous-2.csv` and so on.
pub fn back_up(path: &Path) -> io::Result<PathBuf> {
    let name = |number: usize| {
        let mut ending = OsString::from("previous");
        ending.extend((number > 1).then(|| OsString::from(format!("-{number}"))));
        ending.extend(path.extension().into_iter().flat_map(|old| [".".as_ref(), old]));
        path.with_extension(ending)
    };
    let free = (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    let mut original = File::open(path)?;
    let permissions = Some(original.metadata()?.permissions());
    let mut copy = AtomicFile { permissions, ..AtomicFile::create(&free)? };
    io::copy(&mut original, &mut copy)?;
    copy.stage()?.commit().map(|()| free)
}

/// Where `path` leads, although that file need not exist yet.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    if let Ok(next) = fs::read_link(&path) {
        return destination(&folder(&path).join(next));
    }
    let name =
        path.file_name().filter(|_| !path.to_string_lossy().ends_with(std::path::is_separator));
    Ok(folder(&path).canonicalize()?.join(name.ok_or(io::ErrorKind::IsADirectory)?))
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_named_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out");
        let removed = tempfile::NamedTempFile::new().unwrap().into_file();
        let mut file = AtomicFile { file: removed, ..AtomicFile::create(&target).unwrap() };
        file.write_all(b"content").unwrap();
        file.stage().unwrap().commit().unwrap();
        assert_eq!(fs::read(target).unwrap(), b"content");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
