//! Outputs that never harm an input and never stay half written.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use alphaloss::AtomicFile;
use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

use crate::interrupt;

/// Hands out the outputs of one command, and refuses any that would replace a file it already uses.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

impl Outputs {
    pub fn sparing<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().cloned().collect(), claimed: Vec::new() }
    }

    pub fn file(&mut self, path: &Path) -> Result<Output> {
        let name = path.display().to_string();
        ensure!(
            !is_standard(path),
            "standard output carries the summary, so this output needs a file name, not -"
        );
        if handle(path).is_some_and(|output| {
            self.inputs.iter().any(|input| handle(input).as_ref() == Some(&output))
        }) {
            bail!(
                "{name} is an input of this command and would be overwritten; choose another name for the output"
            );
        }
        let place = resolved(path);
        ensure!(
            !self.claimed.contains(&place),
            "{name} is named for two outputs; give each its own file"
        );

        let mut unfinished = interrupt::unfinished_files();
        let file = AtomicFile::create(path).with_context(|| format!("cannot write {name}"))?;
        if let Some(temporary) = file.temporary_path() {
            unfinished.push(temporary.into());
            self.claimed.push(place);
        }
        Ok(Output { name, file: Some(file) })
    }

    pub fn optional(&mut self, path: Option<&PathBuf>) -> Result<Option<Output>> {
        path.map(|path| self.file(path)).transpose()
    }

    pub fn file_or_standard(&mut self, path: Option<&PathBuf>) -> Result<Output> {
        Ok(self.optional(path.filter(|path| !is_standard(path)))?.unwrap_or_else(Output::standard))
    }
}

/// A file, which appears when it is finished, or standard output.
pub struct Output {
    name: String,
    file: Option<AtomicFile>,
}

impl Output {
    pub fn standard() -> Self {
        Self { name: "to standard output".into(), file: None }
    }

    pub fn is_standard(&self) -> bool {
        self.file.is_none()
    }

    pub fn is_terminal(&self) -> bool {
        self.is_standard() && io::stdout().is_terminal()
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|writer| writer.write_all(bytes.as_ref()))
    }

    pub fn write_with(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let written = match &mut self.file {
            Some(file) => write(file),
            None => write(&mut io::stdout().lock()).and_then(|()| io::stdout().flush()),
        };
        written.with_context(|| format!("cannot write {}", self.name))
    }

    pub fn finish(self) -> Result<()> {
        self.file
            .map_or(Ok(()), AtomicFile::commit)
            .with_context(|| format!("cannot write {}", self.name))
    }
}

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The identity of a regular file, whatever links lead to it. Opening a pipe to ask could block.
fn handle(path: &Path) -> Option<Handle> {
    if is_standard(path) {
        return Handle::stdin().ok();
    }
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// One spelling for a file that need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_its_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_its_folder).unwrap_or_else(|| path.into())
}
