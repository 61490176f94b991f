//! The command as users run it, and the model file.

mod audit;
mod cases;
mod checked_rows;
mod faults;
mod manual;
mod methods;
mod model_file;
mod review;
mod safety;
mod sandbox;
mod usage;
mod warnings;
