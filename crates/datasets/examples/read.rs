//! Reads a file as training would, and prints what it found and how long that took.
//!
//! `cargo run -p alphaloss-datasets --example read -- FILE [--label COL] [--labels FILE] [--regress] [--repeat N] [--print]`

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use datasets::{Dataset, Input, Options, Task};

/// What is read if no file is named.
const SAMPLE: &[u8] = b"size;colour;sold\n1,5;red;yes\n2,5;blue;no\n;red;no\n";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut path = None;
    let (mut options, mut repeats, mut print) = (Options::default(), 1, false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match &*argument {
            "--label" => options.label = Some(value()?),
            "--labels" => options.labels_file = Some(value()?.into()),
            "--print" => print = true,
            "--regress" => options.task = Task::Numbers,
            "--repeat" => repeats = value()?.parse()?,
            _ => path = Some(argument),
        }
    }

    let mut fastest = f64::INFINITY;
    for repeat in 1..=repeats {
        let start = Instant::now();
        let data =
            Dataset::read(path.as_ref().map_or(Input::Bytes(SAMPLE), Input::path), &options)?;
        fastest = fastest.min(start.elapsed().as_secs_f64());
        if print {
            println!("{:?}\n{:?}", data.encoding.feature_names(), data.rows.target);
            data.rows
                .matrix
                .to_dense()
                .rows()
                .into_iter()
                .for_each(|row| println!("{:?}", row.to_vec()));
            break;
        } else if repeat == repeats {
            let (rows, features) = data.rows.matrix.dim();
            println!("{}", data.layout);
            println!(
                "{rows} rows, {features} features, {} bytes; classes {:?}",
                data.rows.matrix.bytes(),
                data.encoding.classes()
            );
            data.diagnostics.iter().for_each(|diagnostic| println!("note: {diagnostic}"));
            println!("seconds: {fastest:.6}");
        }
    }
    Ok(())
}
