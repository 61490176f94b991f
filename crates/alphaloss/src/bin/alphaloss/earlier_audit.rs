//! Keeps the work that someone has put into the file that an audit is about to replace.

use std::fs;
use std::path::Path;

use alphaloss::{Corrections, back_up};
use anyhow::{Context, Result, ensure};
use datasets::{Dataset, Input};

use crate::summaries::count;
use crate::terminal::tell;

/// What the file at an audit's output holds, beyond the corrections that the audit was given.
pub struct EarlierAudit<'a> {
    path: &'a Path,
    unused_checks: usize,
    may_hold_edits: bool,
}

impl<'a> EarlierAudit<'a> {
    pub fn at(path: &'a Path, data: &Dataset, given: Option<&Corrections>) -> Option<Self> {
        fs::metadata(path).ok().filter(|found| found.is_file() && found.len() > 0)?;
        let Ok(earlier) = Corrections::read(Input::File(path), data) else {
            return Some(Self { path, unused_checks: 0, may_hold_edits: true });
        };
        let is_unused = |&(row, class): &(usize, &Option<u32>)| {
            class.is_some() && given.is_none_or(|given| given.checked()[row].is_none())
        };
        let unused_checks = earlier.checked().iter().enumerate().filter(is_unused).count();
        let may_hold_edits = earlier.may_hold_other_edits(data.encoding.classes().len());
        Some(Self { path, unused_checks, may_hold_edits })
    }

    pub fn refuse_to_lose_checks(&self) -> Result<()> {
        let name = self.path.display();
        ensure!(
            self.unused_checks == 0,
            "{name} holds {} that someone has edited, and would be overwritten; add --corrections {name} to keep them and learn from them, or choose another name for the output",
            count(self.unused_checks, "row")
        );
        Ok(())
    }

    /// Runs `replace`, and keeps a copy of the file if that may lose an edit.
    pub fn keep(&self, replace: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.unused_checks == 0 && !self.may_hold_edits {
            return replace();
        }
        let failure = || format!("cannot keep a copy of {}", self.path.display());
        let copy = back_up(self.path).with_context(failure)?;
        let replaced = replace();
        if fs::read(self.path).ok() == Some(fs::read(&copy)?) {
            fs::remove_file(copy)?;
        } else {
            tell(
                "note",
                format!("kept the earlier file as {}, in case it was edited", copy.display()),
            );
        }
        replaced
    }
}
