//! Refuses data that would train into a useless model, and gathers what else a user must know.

use datasets::Encoding;
use datasets::encoding::Inputs;
use linmodel::Stop;

use super::Summary;
use crate::{Choice, Error, Model, Options, Result, Warning};

/// With more classes, a label made of numbers is probably a quantity.
const MOST_NUMBERED_CLASSES: usize = 30;

pub(super) fn of_data(encoding: &Encoding, options: &Options) -> Result<Option<Warning>> {
    if let Inputs::Table { columns, .. } = encoding.inputs()
        && columns.iter().any(|column| column.name == "p_wrong")
    {
        return Err(Error::AuditAsData);
    }
    let classes = encoding.classes().len();
    let numbers: Option<Vec<f64>> =
        encoding.classes().iter().map(|class| class.replace(',', ".").parse().ok()).collect();
    match numbers.filter(|_| classes > MOST_NUMBERED_CLASSES && !options.classify) {
        None => Ok(None),
        // Whole numbers are often codes.
        Some(numbers) if numbers.iter().all(|number| number.fract() == 0.0) => {
            Ok(Some(Warning::LabelMayBeQuantity { classes }))
        }
        Some(_) => Err(Error::LabelIsQuantity(classes)),
    }
}

pub(super) fn of_fit(model: &Model, options: &Options, summary: &Summary) -> Vec<Warning> {
    let stop =
        summary.solver.filter(|solver| !solver.converged()).map(|solver| match solver.stop {
            Stop::Separable { column } => Warning::Separable {
                feature: column.map(|column| model.encoding().feature_name(column)),
            },
            stop => Warning::NotConverged(stop),
        });
    let training = model.training();
    let open = (training.c.is_some() && options.c == Choice::Auto)
        || (training.alpha.is_some() && options.alpha == Choice::Auto)
        || (training.rounds.is_some() && options.rounds.is_none());
    let validated = summary.cross_validation.is_some() || summary.audit.is_some();
    let untuned = ((open || options.denoise) && !validated).then_some(Warning::TooFewRowsToTune);
    stop.into_iter().chain(untuned).collect()
}
