//! Runs the command in a scratch folder, and reads what it prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The flags under which nothing is tuned, scaled or recalibrated.
pub const PLAIN: &str = "--alpha 1 -C 1 --no-scale --tol 1e-14";
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_alphaloss");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a copy of the files in a folder of the repository.
    pub fn with(folder: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.copy(folder, "");
        sandbox
    }

    pub fn case(name: &str) -> Self {
        Self::with(&format!("crates/datasets/tests/cases/{name}"))
    }

    pub fn copy(&self, folder: &str, into: &str) {
        fs::create_dir_all(self.path(into)).unwrap();
        for entry in fs::read_dir(repository().join(folder)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                fs::write(self.path(into).join(entry.file_name()), fs::read(entry.path()).unwrap())
                    .unwrap();
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> Table {
        Table::parse(&self.read(name))
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.path(""));
        command
    }

    /// A POSIX shell that finds the program as `alphaloss`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(PROGRAM).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("sh");
        command.args(["-ec", script]).env("PATH", path).current_dir(self.path(""));
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Printed {
        Printed::of(&mut self.command(arguments), &[0])
    }

    /// A refusal is a message and a status, and leaves no file behind.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, phrases: &[&str]) {
        let before = self.files();
        let printed = Printed::of(&mut self.command(arguments), &[1, 2]);
        assert_eq!(printed.out, "");
        printed.says(phrases);
        assert_eq!(self.files(), before);
    }

    /// Trains `model.json` with the plain flags, checks that the defaults give the same `notes`, and returns the summary.
    #[track_caller]
    pub fn train_plain(&self, arguments: &str, notes: &[&str]) -> Value {
        self.run(&format!("train {arguments} -o default.json")).says(notes);
        self.run(&format!("train {arguments} -o model.json {PLAIN} --json")).json()
    }

    /// Checks that `model.json` gives the last class the probabilities in the file `expected`.
    #[track_caller]
    pub fn predicts(&self, data: &str, expected: &str) -> Printed {
        let printed = self.run(&format!("predict model.json {data}"));
        let table = printed.table();
        assert_close(
            &table.numbers(table.header.last().unwrap()),
            &self.table(expected).numbers("p"),
            1e-6,
        );
        printed
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Printed {
    #[track_caller]
    pub fn of(command: &mut Command, statuses: &[i32]) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            output.status.code().is_some_and(|code| statuses.contains(&code)),
            "{command:?}: {}\n{out}{err}",
            output.status
        );
        Self { out, err }
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.err, self.out)
    }

    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.all().contains(phrase), "no {phrase:?} in:\n{}", self.all());
        }
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn table(&self) -> Table {
        Table::parse(&self.out)
    }
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<csv::StringRecord>,
}

impl Table {
    pub fn parse(text: &str) -> Self {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().unwrap().iter().map(String::from).collect();
        Self { header, rows: reader.records().map(Result::unwrap).collect() }
    }

    #[track_caller]
    pub fn texts(&self, column: &str) -> Vec<String> {
        let index = self
            .header
            .iter()
            .position(|name| name == column)
            .unwrap_or_else(|| panic!("no {column} in {:?}", self.header));
        self.rows.iter().map(|row| row[index].to_owned()).collect()
    }

    #[track_caller]
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        self.texts(column).iter().map(|text| text.parse().unwrap()).collect()
    }
}

/// The tolerance is relative for values above 1 in size.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs().max(1.0),
            "value {index}: {found}, not {expected}"
        );
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The share of places at which two lists agree.
pub fn agreement(first: &[String], second: &[String]) -> f64 {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).filter(|(a, b)| a == b).count() as f64 / first.len() as f64
}
