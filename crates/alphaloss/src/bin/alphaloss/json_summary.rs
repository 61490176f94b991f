//! What `--json` prints of a file, and of any model fitted to it.

use alphaloss::{Fit, Summary};
use datasets::Dataset;
use serde_json::{Value, json};

use crate::summaries::{data, model, warnings};

pub fn of(file: &str, data: &Dataset, fit: Option<&Fit>) -> Value {
    let mut fields = fit.map_or_else(|| json!(Summary::default()), |fit| json!(fit.summary));
    fields["data"] = data::json(file, data);
    fields["model"] = json!(fit.map(|fit| model::json(&fit.model)));
    fields["notes"] = data::notes_json(&data.diagnostics);
    fields["warnings"] = json!(warnings::of(fit));
    fields
}
