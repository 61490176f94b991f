//! A local web page on which someone checks labels, one row at a time.
//!
//! An answer is on disk, in a file that [`Corrections`](crate::Corrections) reads, before the page
//! hears that it was taken. The audit learns from the answers meanwhile, and reorders the rows.

mod answers;
mod lesson;
mod mended;
mod routes;
mod rows;
mod server;
mod session;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datasets::{Dataset, Input};

use self::answers::Answers;
use self::lesson::Lesson;
use self::rows::WrittenRows;
pub use self::server::Addresses;
use self::server::Server;
use self::session::Session;
use crate::{Evidence, Result};

/// A review that holds its file of answers and its port, but serves nothing yet.
pub struct ReviewPage {
    rows: WrittenRows,
    answers: Answers,
    server: Server,
}

impl ReviewPage {
    /// Opens or starts the file of `answers` on `data`, which was read from `file` with `reading`.
    ///
    /// The `port` is on the loopback interface, and 0 is any free one. Answers that another process
    /// holds, or that were given on other rows, are refused.
    pub fn open(
        data: Arc<Dataset>,
        file: &Path,
        reading: &datasets::Options,
        answers: &Path,
        port: u16,
    ) -> Result<Self> {
        let rows = WrittenRows::read(data.clone(), Input::File(file), reading)?;
        let answers = Answers::open(answers, data, rows.fingerprint()?)?;
        Ok(Self { rows, answers, server: Server::bind(port)? })
    }

    /// The number of rows that already have an answer.
    pub fn answered(&self) -> usize {
        self.answers.order().len()
    }

    /// Rewrites the file with the answers alone. If it held more, returns the name of a copy.
    pub fn take_over_file(&mut self) -> Result<Option<PathBuf>> {
        self.answers.take_over()
    }

    /// Serves the page until the process ends, and audits on this thread after each answer.
    ///
    /// `evidence` must be of the same data. The page shows `train_command` at the end.
    pub fn serve(
        self,
        evidence: &Evidence<'_>,
        train_command: String,
        ready: impl FnOnce(&Addresses),
    ) -> Result<Infallible> {
        let Self { rows, answers, server } = self;
        let (review, data) = (evidence.review()?, rows.data.clone());
        let explainer = evidence.fit().map(|fit| fit.model.explainer());
        let learn = |checked: &[Option<u32>], skipped: &[usize]| {
            Lesson::new(review.audit(checked)?, skipped, explainer.as_ref(), &data)
        };
        let first = learn(answers.checked(), answers.skipped())?;
        let session = Arc::new(Session::new(rows, answers, first, train_command));
        let served = session.clone();
        ready(&server.start(move |request| routes::respond(&served, request))?);
        loop {
            session.learn_from_next_change(learn)?;
        }
    }
}
