//! The command as users run it, and the model file.

mod audit;
mod cases;
mod checked_rows;
mod consensus;
mod faults;
mod manual;
mod methods;
mod model_file;
mod numeric_labels;
mod reading;
mod review;
mod safety;
mod sandbox;
mod usage;
mod warnings;
