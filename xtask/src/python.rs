//! A Python environment that holds the wheel built from this checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace_root;

/// Runs a command to its end, and fails if it does.
pub fn execute(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// An interpreter, and the folder in which it finds the `alphaloss` package.
pub struct Environment {
    interpreter: PathBuf,
    package: PathBuf,
}

impl Environment {
    /// Builds the wheel in a Cargo `profile` and unpacks it in `target/python`.
    ///
    /// Without an `interpreter`, makes `target/venv` and installs the `requirements` file in it.
    pub fn new(interpreter: Option<PathBuf>, requirements: &str, profile: &str) -> Result<Self> {
        let target = workspace_root().join("target");
        let interpreter = match interpreter {
            Some(given) => given,
            None => {
                virtual_environment(&target.join("venv"), &workspace_root().join(requirements))?
            }
        };
        let (wheels, package) = (target.join("wheels"), target.join("python"));
        for stale in [&wheels, &package].into_iter().filter(|path| path.exists()) {
            fs::remove_dir_all(stale)?;
        }
        execute(
            Command::new(&interpreter)
                .args(["-m", "maturin", "build", "--profile", profile])
                .arg("--manifest-path")
                .arg(workspace_root().join("crates/python/Cargo.toml"))
                .arg("--interpreter")
                .arg(&interpreter)
                .arg("--out")
                .arg(&wheels),
        )?;
        let wheel = fs::read_dir(&wheels)?.next().context("maturin built no wheel")??;
        execute(
            pip_install(&interpreter)
                .args(["--no-deps", "--target"])
                .args([&package, &wheel.path()]),
        )?;
        Ok(Self { interpreter, package })
    }

    /// `python -m name`, able to import `alphaloss` and the benchmarks.
    pub fn module(&self, name: &str) -> Result<Command> {
        let path = std::env::join_paths([&self.package, &workspace_root().join("xtask")])?;
        let mut command = Command::new(&self.interpreter);
        command.env("PYTHONPATH", path).args(["-m", name]);
        Ok(command)
    }
}

fn virtual_environment(folder: &Path, requirements: &Path) -> Result<PathBuf> {
    let (system, inside) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let interpreter = folder.join(inside);
    if !interpreter.exists() {
        execute(Command::new(system).args(["-m", "venv"]).arg(folder))
            .context("this needs Python 3.11 or later, with its venv module")?;
    }
    execute(pip_install(&interpreter).arg("-r").arg(requirements))?;
    Ok(interpreter)
}

fn pip_install(interpreter: &Path) -> Command {
    let mut command = Command::new(interpreter);
    command.args(["-m", "pip", "install", "--quiet", "--no-compile"]);
    command
}
