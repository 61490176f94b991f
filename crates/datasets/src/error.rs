//! Everything that can go wrong.

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read or sampled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message documents its variant and fields.
pub enum Error {
    /// Another error, and the file it was found in.
    #[error("{file}: {cause}")]
    At { file: String, cause: Box<Error> },
    #[error("{0}")]
    Io(std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("this is an HTML page, probably saved by a failed download; download the data again")]
    WebPage,
    #[error("the gzip stream is incomplete or damaged ({0}); download or copy the file again")]
    Gzip(std::io::Error),
    #[error("not a valid {format} file: {reason}")]
    Malformed {
        format: &'static str,
        reason: String,
    },
    #[error(
        "the header promises {promised} bytes but {found} were found; download or copy the file again"
    )]
    WrongSize { promised: u128, found: usize },
    #[error("{rows} images or rows, but {labels} labels; the two files do not belong together")]
    LabelCount { rows: usize, labels: usize },
    #[error("this file holds labels and {labels} holds the data; the two are probably swapped")]
    Swapped { labels: String },
    #[error("class {class} has {found} rows, but {needed} are needed")]
    TooFewRows {
        class: String,
        needed: usize,
        found: usize,
    },
    #[error("{0}")]
    InvalidArgument(String),
}

impl Error {
    pub(crate) fn in_file(self, file: &str) -> Self {
        Self::At {
            file: file.to_owned(),
            cause: Box::new(self),
        }
    }
}
