//! The model as JSON. `docs/model-format.md` is the specification.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, PrettyFormatter};

use super::{Model, Parts};
use crate::{AtomicFile, Error, Result, Task};

pub(super) const FORMAT_NAME: &str = "alphaloss-model";

/// The version of the model format that this release writes. It reads every earlier one too.
pub const FORMAT_VERSION: u64 = 2;

/// Enough of a file to tell that it is not a model, before the rest is read.
const OPENING_BYTES: u64 = 4096;

/// The fields that every version of the format has.
#[derive(Deserialize)]
struct Stamp {
    #[serde(default)]
    format: String,
    version: Option<u64>,
}

impl Model {
    /// Reads and checks a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let (mut file, mut json) = (File::open(path)?, Vec::new());
            (&mut file).take(OPENING_BYTES).read_to_end(&mut json)?;
            if object(&json).is_some() {
                file.read_to_end(&mut json)?;
            }
            Ok(json)
        };
        let json = read().map_err(|source| Error::Io { path: path.into(), source })?;
        Self::from_json(&json)
            .map_err(|cause| Error::ModelFile { path: path.into(), cause: cause.into() })
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let write = || {
            let mut file = AtomicFile::create(path)?;
            self.write_json(&mut file)?;
            file.stage()?.commit()
        };
        write().map_err(|source| Error::Io { path: path.into(), source })
    }

    /// Reads and checks the content of a model file.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let json = object(json).ok_or(Error::NotAModel)?;
        let parts = serde_json::from_slice::<Parts>(json).or_else(|error| {
            if let Ok(Stamp { format, version }) = serde_json::from_slice(json) {
                check_stamp(&format, version)?;
            }
            Err(Error::DamagedModel(error.to_string()))
        })?;
        check_stamp(&parts.format, Some(parts.version))?;
        match parts.disagreement() {
            Some(reason) => Err(Error::DamagedModel(reason.into())),
            // Each version has only added to the one before.
            None => Ok(Self(Parts { version: FORMAT_VERSION, ..parts })),
        }
    }

    /// The content of a model file. It reads back to the same bits.
    pub fn to_json(&self) -> String {
        let mut json = Vec::new();
        self.write_json(&mut json).expect("writing to memory cannot fail");
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    /// Writes [`to_json`](Self::to_json) without holding it in memory.
    pub fn write_json(&self, writer: impl Write) -> io::Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 16, writer);
        let layout = ListsOnOneLine(PrettyFormatter::new());
        self.0.serialize(&mut serde_json::Serializer::with_formatter(&mut writer, layout))?;
        writeln!(writer)?;
        writer.flush()
    }
}

/// The text from its opening brace, if it starts as a JSON object. Editors may add a byte-order mark.
fn object(json: &[u8]) -> Option<&[u8]> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    json.trim_ascii_start().starts_with(b"{").then_some(json)
}

fn check_stamp(format: &str, version: Option<u64>) -> Result<()> {
    match version {
        _ if format != FORMAT_NAME => Err(Error::NotAModel),
        Some(1..=FORMAT_VERSION) => Ok(()),
        None | Some(0) => Err(Error::DamagedModel("it has no format version".into())),
        Some(found) => Err(Error::NewerModel { found, newest: FORMAT_VERSION }),
    }
}

impl Parts {
    /// Each part checks itself as it is read; this finds parts that do not belong together.
    fn disagreement(&self) -> Option<&'static str> {
        let Self { task, training, encoding, predictor, link, .. } = self;
        let (classes, features) = (encoding.classes().len(), encoding.features());
        let (link_classes, outputs) =
            link.as_ref().map_or((0, 1), |link| (link.classes(), link.outputs()));
        let in_range = |effect: &super::Effect| {
            effect.feature < features && effect.class.is_none_or(|class| class < classes)
        };
        let rules = [
            (
                self.threshold.is_none_or(|at| classes == 2 && (0.0..=1.0).contains(&at)),
                "a threshold needs two classes, and lies from 0 to 1",
            ),
            (
                [training.means.len(), training.standard_errors.len()]
                    .iter()
                    .all(|count| [0, features].contains(count)),
                "it needs a mean and a standard error for each feature, or none",
            ),
            (
                (*task == Task::Classify) == link.is_some(),
                "a classifier needs a link, and no other model has one",
            ),
            (
                link_classes == classes,
                "the link and the encoding have different numbers of classes",
            ),
            (
                predictor.intercepts().len() == outputs,
                "the predictor has the wrong number of outputs",
            ),
            (
                predictor.features() == features,
                "the predictor and the encoding have different numbers of features",
            ),
            (
                training.strongest.iter().all(in_range),
                "one of the strongest features is not in the encoding",
            ),
            (
                [0, classes].contains(&training.flip_rates.len()),
                "it needs a flip rate for each class, or none",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, reason)| reason)
    }
}

/// Indents objects but not lists, so that a million weights do not take a million lines.
struct ListsOnOneLine(PrettyFormatter<'static>);

impl Formatter for ListsOnOneLine {
    fn begin_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.0.begin_object(writer)
    }

    fn end_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.0.end_object(writer)
    }

    fn begin_object_key<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.0.begin_object_key(writer, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.0.begin_object_value(writer)
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.0.end_object_value(writer)
    }
}
