//! The commands in the manual run as they are written.
#![cfg(unix)]

use std::fs;

use crate::sandbox::{Printed, Sandbox, repository};

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("{language}\n");
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(&opening)).collect()
}

fn read(page: &str) -> String {
    fs::read_to_string(repository().join(page)).unwrap()
}

#[test]
fn the_examples_run() {
    let sandbox = Sandbox::empty();
    sandbox.copy("datasets", "datasets");
    sandbox.copy("datasets/mnist-1-7", "datasets/mnist-1-7");
    let pages = [
        "README.md",
        "docs/command-line.md",
        "docs/consensus.md",
        "docs/methods.md",
        "docs/model-format.md",
        "docs/numeric-labels.md",
        "docs/shipping.md",
    ];
    for page in pages.map(read) {
        let commands: Vec<_> = blocks(&page, "sh")
            .into_iter()
            .flat_map(str::lines)
            .filter(|line| line.starts_with("alphaloss"))
            .collect();
        assert!(!commands.is_empty());
        commands.iter().for_each(|command| _ = Printed::of(&mut sandbox.shell(command), &[0]));
    }
}

#[test]
fn the_example_model_loads_and_scores_as_described() {
    let sandbox = Sandbox::empty();
    sandbox.write("model.json", blocks(&read("docs/model-format.md"), "json")[0]);
    sandbox.write("row.csv", "age,plan\n,plus\n");
    crate::sandbox::assert_close(
        &sandbox.run("predict model.json row.csv").table().numbers("p_yes"),
        &[alpha_loss::sigmoid(0.5)],
        1e-12,
    );
}

#[test]
fn every_option_is_documented() {
    let (sandbox, page) = (Sandbox::empty(), read("docs/command-line.md"));
    for command in ["train", "predict", "evaluate", "audit", "inspect", "export"] {
        let help = sandbox.run(&format!("{command} -h")).out;
        let options = help
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
            .filter(|word| word.starts_with("--") && *word != "--help");
        options.for_each(|option| assert!(page.contains(option), "{command} {option}"));
    }
}
