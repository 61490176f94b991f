//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of its target only on [`commit`](Self::commit). Dropping it leaves no trace.
///
/// A symbolic link is followed, and a replaced file keeps its permissions. A target that cannot be
/// replaced, such as a pipe or a device, is written to directly. Writes are not buffered.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    replacement: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a file for `path`, so that a bad path is found before any long work.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            // A rename would ignore the target's own permissions.
            let file = File::options().write(true).open(path)?;
            if !existing.is_file() {
                return Ok(Self { file, replacement: None });
            }
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".alphaloss-").suffix(".part");
        let (file, temporary) =
            builder.make_in(folder, |path| File::create_new(path))?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { file, replacement: Some((temporary, target)) })
    }

    /// Where the content lies until it is committed, for a signal handler to remove.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.replacement.as_ref().map(|(temporary, _)| &**temporary)
    }

    /// Puts the content on disk, and then in place.
    pub fn commit(self) -> io::Result<()> {
        let Self { file, replacement } = self;
        if let Some((temporary, target)) = replacement {
            file.sync_data()?;
            drop(file);
            temporary.persist(target)?;
        }
        Ok(())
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
