//! `alphaloss export`

use alphaloss::Model;
use anyhow::Result;

use crate::args::Export;
use crate::files::{self, Outputs};

pub fn run(args: &Export) -> Result<()> {
    let onnx = Model::load(&args.model)?.to_onnx()?;
    let mut file = Outputs::sparing([&args.model]).file_or_standard(Some(&args.onnx))?;
    file.write(onnx)?;
    files::finish([file])
}
