//! Outputs that never harm an input and never stay half written.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use alphaloss::{AtomicFile, StagedFile};
use anyhow::{Context, Result, ensure};
use same_file::Handle;

/// Hands out the outputs of one command, and refuses any that would replace a file it already uses.
pub struct Outputs {
    inputs: Vec<PathBuf>,
    claimed: Vec<PathBuf>,
}

impl Outputs {
    pub fn sparing<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().cloned().collect(), claimed: Vec::new() }
    }

    pub fn spare<'a>(&mut self, inputs: impl IntoIterator<Item = &'a PathBuf>) {
        self.inputs.extend(inputs.into_iter().cloned());
    }

    pub fn file(&mut self, path: &Path) -> Result<Output> {
        let name = path.display().to_string();
        ensure!(
            !is_standard(path),
            "standard output carries the summary, so this output needs a file name, not -"
        );
        if let Some(existing) = handle(path) {
            let is_it = |other: Option<Handle>| other.as_ref() == Some(&existing);
            ensure!(
                !self.inputs.iter().any(|input| is_it(handle(input))),
                "{name} is an input of this command and would be overwritten; choose another name for the output"
            );
            // Replacing the file behind `-o /dev/stdout >> log` would lose what it held.
            if is_it(Handle::stdout().ok()) {
                return Ok(Output::standard());
            }
        }
        let failure = format!("cannot write {name}");
        let file = AtomicFile::create(path).with_context(|| failure.clone())?;
        if let Some(target) = file.target().map(PathBuf::from) {
            ensure!(
                !self.claimed.contains(&target),
                "{name} is named for two outputs; give each its own file"
            );
            self.claimed.push(target);
        }
        Ok(Output { failure, file: Some(file) })
    }

    pub fn optional(&mut self, path: Option<&PathBuf>) -> Result<Option<Output>> {
        path.map(|path| self.file(path)).transpose()
    }

    pub fn file_or_standard(&mut self, path: Option<&PathBuf>) -> Result<Output> {
        Ok(self.optional(path.filter(|path| !is_standard(path)))?.unwrap_or_else(Output::standard))
    }
}

/// A file, which appears when it is passed to [`finish`], or standard output.
pub struct Output {
    failure: String,
    file: Option<AtomicFile>,
}

impl Output {
    pub fn standard() -> Self {
        Self { failure: "cannot write to standard output".into(), file: None }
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
        written.with_context(|| self.failure.clone())
    }
}

/// Puts the files in place, once all of them are on disk.
pub fn finish(outputs: impl IntoIterator<Item = Output>) -> Result<()> {
    let stage = |Output { failure, file }| {
        Ok((file.map(AtomicFile::stage).transpose().with_context(|| failure.clone())?, failure))
    };
    let staged: Vec<_> = outputs.into_iter().map(stage).collect::<Result<_>>()?;
    let commit = |(file, failure): (Option<_>, String)| {
        file.map_or(Ok(()), StagedFile::commit).context(failure)
    };
    staged.into_iter().try_for_each(commit)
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
