//! Export to ONNX. `docs/model-format.md` describes the inputs and outputs.
//!
//! Every predictor but trees is a sum of one function of each feature, so a category needs no indicator
//! columns: its level looks up what it adds to the scores.

mod graph;
mod inputs;
mod link;
mod proto;
mod scores;
mod trees;

use datasets::encoding::{Indices, Inputs};
use serde_json::json;

use crate::{Error, Model, Result, Task};
use graph::Graph;
use proto::Element;

/// The most that protocol buffers can hold.
const MOST_BYTES: usize = i32::MAX as usize;

impl Model {
    /// The model as ONNX, with its gap filling, categories and link.
    ///
    /// # Errors
    /// If it has a column of words or dates, which ONNX cannot read as this model does.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        check_size(size_of::<f64>() * self.encoding().features())?;
        let mut graph = Graph::default();
        let sources = inputs::declare(&mut graph, self.encoding())?;
        let scores = scores::of(&mut graph, self.predictor(), &sources)?;
        let mut metadata = Vec::new();
        if let Ok(link) = self.link() {
            link::add_outputs(&mut graph, link, self.classes(), self.threshold(), &scores);
            metadata.push(("classes", json!(self.classes()).to_string()));
        }
        let name = if self.task() == Task::Regress { "prediction" } else { "score" };
        graph.output(name, &scores, Element::Double, Some(self.predictor().intercepts().len()));
        match self.encoding().inputs() {
            Inputs::Indices(Indices::Range { first, .. }) => {
                metadata.push(("first_index", first.to_string()))
            }
            Inputs::Indices(Indices::List(indices)) => {
                metadata.push(("indices", json!(indices).to_string()))
            }
            Inputs::Table { .. } => {}
        }
        let bytes = graph.encode(metadata);
        check_size(bytes.len()).map(|()| bytes)
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MOST_BYTES { Ok(()) } else { Err(Error::TooLargeForOnnx) }
}
