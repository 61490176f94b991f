//! The options for reading, and the advice that names them.

use crate::sandbox::{Printed, Sandbox};

fn refusal(sandbox: &Sandbox, arguments: &str) -> String {
    Printed::of(&mut sandbox.command(arguments), &[1]).all()
}

#[test]
fn advice_names_no_option_that_was_given_or_that_the_command_lacks() {
    let sandbox = Sandbox::empty();
    let row = |row: usize| format!("{};{}\n", ["1,5", "2.5", "0.25"][row % 3], row % 2);
    sandbox.write("marks.csv", format!("x;label\n{}", (0..30).map(row).collect::<String>()));
    assert!(refusal(&sandbox, "train marks.csv -o model.json").contains("--decimal"));
    let again = refusal(&sandbox, "train marks.csv -o model.json --decimal point");
    assert!(again.contains("line 2") && again.contains("--categorical"), "{again}");
    assert!(!again.contains("--decimal"), "{again}");

    sandbox.write("train.csv", "x,label\n1,a\n2,b\n3,a\n4,b\n");
    sandbox.write("words.csv", "x\nred\nblue\n");
    sandbox.run("train train.csv -o model.json --alpha 1 -C 1");
    let scored = refusal(&sandbox, "predict model.json words.csv");
    assert!(scored.contains("--missing") && !scored.contains("--ignore"), "{scored}");
}

#[test]
fn the_model_remembers_declared_gaps() {
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", "x,label\n1,a\n2,a\n-1,b\n8,b\n9,b\n");
    sandbox.write("score.csv", "id,x\n1,-1\n2,\n3,oops\n4,1\n");
    sandbox.run("train train.csv -o model.json --alpha 1 -C 1 --missing -1,refused");
    let printed = sandbox.run("predict model.json score.csv");
    let scores = printed.says(&["\"oops\" on line 4"]).table().numbers("score");
    assert!(
        scores[0] == scores[1] && scores[1] == scores[2] && scores[2] > scores[3],
        "{scores:?}"
    );
}

#[test]
fn only_numbers_are_offered_regression() {
    let sandbox = Sandbox::empty();
    let row = |row: usize| format!("{},{row}.5,guest {row}\n", row % 7);
    sandbox.write("train.csv", format!("x,price,name\n{}", String::from_iter((0..300).map(row))));
    let advises = |label| {
        refusal(&sandbox, &format!("train train.csv -o m.json --label {label}"))
            .contains("--regress")
    };
    assert_eq!(["price", "name"].map(advises), [true, false]);
}

#[test]
fn the_mean_is_mentioned_only_where_the_model_cannot_tell_it_from_a_missing_value() {
    let sandbox = Sandbox::empty();
    let row = |row: usize| format!("{},{},{}\n", ["", "1.5", "4"][row % 3], row % 7, row % 2);
    sandbox.write("train.csv", format!("x,z,label\n{}", String::from_iter((0..60).map(row))));
    sandbox.write("score.csv", "x,z\n1.5,\n4,2\n");
    let trained = sandbox.run("train train.csv -o model.json --model trees --rounds 3");
    assert!(!trained.says(&["20 missing values", "separate case"]).all().contains("mean"));
    sandbox.run("inspect model.json").says(&["x: number (a missing value is a separate case)"]);
    sandbox
        .run("predict model.json score.csv")
        .says(&["\"z\" has 1 missing value", "training mean"]);
}

#[test]
fn characters_are_taken_where_they_do_better_unless_words_are_asked_for() {
    let sandbox = Sandbox::empty();
    let row = |row: usize| format!("a {}x{row},{}\n", ["good", "bad"][row % 2], row % 2);
    sandbox.write("train.csv", format!("review,label\n{}", (0..200).map(row).collect::<String>()));
    sandbox.write("score.csv", "review\nthe goodest\nbadly\n");
    sandbox.run("train train.csv -o model.json --model linear").says(&["runs of characters"]);
    assert_eq!(sandbox.run("predict model.json score.csv").table().texts("prediction"), ["0", "1"]);
    sandbox.run("train train.csv -o model.json --model linear --terms words");
    assert!(!sandbox.read("model.json").contains("characters"));
}

#[test]
fn repeated_sentences_are_text_and_share_a_fold() {
    let (sandbox, mut random) = (Sandbox::empty(), fastrand::Rng::with_seed(1));
    let row = |_| {
        let words: Vec<_> =
            (0..9).map(|_| (0..2).map(|_| random.lowercase()).collect::<String>()).collect();
        format!("{},{}\n", words.join(" "), ["heads", "tails"][random.usize(..2)])
    };
    sandbox.write(
        "train.csv",
        format!("text,label\n{}", (0..200).map(row).collect::<String>().repeat(3)),
    );
    let summary = sandbox.run("train train.csv -o model.json --json").json();
    assert!(summary["cross_validation"]["accuracy"].as_f64().unwrap() < 0.65, "{summary}");
}
