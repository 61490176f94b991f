//! The command as users run it, and the model file.

mod audit;
mod cases;
mod faults;
mod manual;
mod methods;
mod model_file;
mod safety;
mod sandbox;
mod usage;
mod warnings;
