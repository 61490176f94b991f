//! The state that the page and the audit share.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::answers::Answers;
use super::lesson::{Lesson, Proposal};
use super::mended;
use super::rows::WrittenRows;
use crate::corrections::class_ids;
use crate::{Error, Result};

/// Checking has stopped paying when the audit expects to err on under this share of the most doubtful rows,
const FEW_LEFT: f64 = 0.05;
/// or when the audit foresaw all but [`SURPRISES`] of this many answers in a row.
const RECENT_ANSWERS: usize = 40;
const SURPRISES: usize = 1;
const CONFUSIONS_SHOWN: usize = 5;

pub(super) struct Session {
    pub rows: WrittenRows,
    train_command: String,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    answers: Answers,
    lesson: Arc<Lesson>,
    /// The changes made so far, and those that the lesson takes in.
    changes: u64,
    learnt: u64,
    /// Whether the audit foresaw each of the latest answers.
    foreseen: VecDeque<bool>,
}

impl Session {
    pub fn new(rows: WrittenRows, answers: Answers, first: Lesson, train_command: String) -> Self {
        let state = State {
            answers,
            lesson: first.into(),
            changes: 0,
            learnt: 0,
            foreseen: VecDeque::new(),
        };
        Self { rows, train_command, state: state.into(), changed: Condvar::new() }
    }

    /// Waits for a change. Answers go on being taken while `learn` runs.
    pub fn learn_from_next_change(
        &self,
        learn: impl Fn(&[Option<u32>], &[usize]) -> Result<Lesson>,
    ) -> Result<()> {
        let state = self.state_when(|state| state.learnt < state.changes);
        let (changes, checked, skipped) =
            (state.changes, state.answers.checked().to_vec(), state.answers.skipped().to_vec());
        drop(state);
        let lesson = learn(&checked, &skipped)?.into();
        let mut state = self.state();
        (state.lesson, state.learnt) = (lesson, changes);
        self.changed.notify_all();
        Ok(())
    }

    /// Replaces the answer `seen` with `class`, unless another tab has given a third one meanwhile.
    pub fn answer(&self, row: usize, class: Option<u32>, seen: Option<u32>) -> Result<()> {
        let mut state = self.state();
        let current = state.answers.checked()[row];
        if current != seen && current != class {
            return Err(Error::AnsweredElsewhere(self.rows.data.rows.origins.data_row(row)));
        }
        state.answers.set(row, class)?;
        if let (None, Some(class)) = (current, class) {
            let foreseen = state.lesson.reviewed.audit.rows.suggested[row] == class;
            state.foreseen.push_front(foreseen);
            state.foreseen.truncate(RECENT_ANSWERS);
        }
        self.note_change(state);
        Ok(())
    }

    pub fn skip(&self, row: usize, skipped: bool) -> Result<()> {
        let mut state = self.state();
        state.answers.skip(row, skipped)?;
        self.note_change(state);
        Ok(())
    }

    /// What never changes.
    pub fn setup(&self) -> Value {
        let data = &self.rows.data;
        json!({
            "file": self.rows.file,
            "answers_file": self.state().answers.path().to_string_lossy(),
            "label": data.encoding.label().map(|label| &label.name),
            "classes": data.encoding.classes(),
            "rows": data.rows.matrix.dim().0,
            "train_command": self.train_command,
        })
    }

    /// The progress so far, and the row to check next.
    pub fn status(&self) -> Result<Value> {
        let (state, labels) = (self.state(), class_ids(&self.rows.data)?);
        let (answers, reviewed) = (&state.answers, &state.lesson.reviewed);
        let mut confusions = BTreeMap::<(u32, u32), usize>::new();
        for &row in answers.order() {
            if let Some(truth) = answers.checked()[row].filter(|&truth| truth != labels[row]) {
                *confusions.entry((labels[row], truth)).or_default() += 1;
            }
        }
        let found_wrong: usize = confusions.values().sum();
        let mut confusions = Vec::from_iter(confusions);
        confusions.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
        let confusions = confusions
            .into_iter()
            .take(CONFUSIONS_SHOWN)
            .map(|((label, truth), rows)| json!({ "label": label, "truth": truth, "rows": rows }));
        let unchecked = reviewed.audit.rows.flagged.iter().zip(answers.checked());
        let next = state.open_proposals().next();
        Ok(json!({
            "checked": answers.order().len(),
            "found_wrong": found_wrong,
            "inferred": unchecked.filter(|&(&flagged, answer)| flagged && answer.is_none()).count(),
            "wrong": reviewed.checks.wrong,
            "random_needed": reviewed.checks.random_needed,
            "confusions": Vec::from_iter(confusions),
            "enough": state.enough(),
            "learning": state.learnt < state.changes,
            "next": next.map(|next| self.describe(&state, next.row, Some(next))).transpose()?,
        }))
    }

    pub fn row(&self, row: usize) -> Result<Value> {
        self.describe(&self.state(), row, None)
    }

    /// The newest first.
    pub fn answers(&self) -> Result<Value> {
        let (state, data) = (self.state(), &self.rows.data);
        let labels = class_ids(data)?;
        let answers = state.answers.order().iter().rev().map(|&row| {
            json!({
                "row": data.rows.origins.data_row(row),
                "label": labels[row],
                "answer": state.answers.checked()[row],
                "excerpt": self.rows.excerpt(row),
            })
        });
        Ok(answers.collect())
    }

    /// Waits until the audit has taken in every answer so far.
    pub fn mended_data(&self) -> Result<Vec<u8>> {
        let asked_at = self.state().changes;
        let state = self.state_when(|state| state.learnt >= asked_at);
        let (checked, lesson) = (state.answers.checked().to_vec(), state.lesson.clone());
        drop(state);
        mended::to_csv(&self.rows, &checked, &lesson.reviewed.audit.rows.suggested)
    }

    fn describe(&self, state: &State, row: usize, proposal: Option<&Proposal>) -> Result<Value> {
        let doubt = proposal.and_then(|proposal| proposal.doubt.as_ref());
        Ok(json!({
            "row": self.rows.data.rows.origins.data_row(row),
            "label": class_ids(&self.rows.data)?[row],
            "answer": state.answers.checked()[row],
            "random": proposal.is_some() && doubt.is_none(),
            "doubt": doubt,
            "content": self.rows.content(row, doubt.map_or(&[], |doubt| &doubt.reasons)),
        }))
    }

    fn note_change(&self, mut state: MutexGuard<'_, State>) {
        state.changes += 1;
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state_when(|_| true)
    }

    fn state_when(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = self.changed.wait_while(state, |state| !is_ready(state));
        ready.unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn open_proposals(&self) -> impl Iterator<Item = &Proposal> {
        self.lesson.queue.iter().filter(|proposal| {
            self.answers.checked()[proposal.row].is_none()
                && !self.answers.skipped().contains(&proposal.row)
        })
    }

    /// Why more checking is no longer worth it. Until there is a count, the audit may just be blind.
    fn enough(&self) -> Option<&'static str> {
        self.lesson.reviewed.checks.wrong?;
        let doubts = self.open_proposals().filter_map(|proposal| proposal.doubt.as_ref());
        let chances: Vec<f64> =
            doubts.map(|doubt| doubt.uncertainty).take(RECENT_ANSWERS).collect();
        let surprises = self.foreseen.iter().filter(|&&foreseen| !foreseen).count();
        if chances.iter().sum::<f64>() < FEW_LEFT * chances.len() as f64 {
            Some("few_left")
        } else {
            (self.foreseen.len() == RECENT_ANSWERS && surprises <= SURPRISES).then_some("foreseen")
        }
    }
}
