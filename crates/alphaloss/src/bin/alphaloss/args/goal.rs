//! The arguments that have training choose a threshold.

use clap::Args;
use linmodel::metrics::{Costs, Goal};

#[derive(Args)]
#[command(next_help_heading = "Threshold, chosen out of fold and saved in the model")]
#[group(multiple = false)]
pub struct Goals {
    /// The least cost, given that of a false positive and that of a false negative
    #[arg(long, value_name = "FP,FN", value_parser = costs)]
    costs: Option<Costs>,
    /// The most recall at this precision, from 0 to 1
    #[arg(long, value_name = "P")]
    precision: Option<f64>,
    /// The fewest rows selected at this recall, from 0 to 1
    #[arg(long, value_name = "R")]
    recall: Option<f64>,
}

impl Goals {
    pub fn goal(&self) -> Option<Goal> {
        let precision = self.precision.map(Goal::Precision);
        self.costs.map(Goal::Costs).or(precision).or(self.recall.map(Goal::Recall))
    }
}

pub fn costs(text: &str) -> Result<Costs, &'static str> {
    let read = |(first, second): (&str, &str)| {
        let (false_positive, false_negative) =
            (first.trim().parse().ok()?, second.trim().parse().ok()?);
        Some(Costs { false_positive, false_negative })
    };
    let costs = text.split_once(',').and_then(read);
    costs
        .filter(|&costs| Goal::Costs(costs).check().is_ok())
        .ok_or("give two numbers above 0, as in 1,20")
}
