//! Saved models: they reload to the same bits, old ones keep their predictions, and damage is an error.

use alphaloss::{Examples, Model, Options};
use datasets::{Dataset, Input};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_close, repository};

const VERSION_1: &str = "crates/alphaloss/tests/version-1";
const VERSION_2: &str = "crates/alphaloss/tests/version-2";

/// The name of each saved model, and of the file that it scores.
fn saved_models(sandbox: &Sandbox) -> Vec<(String, &'static str)> {
    let names =
        sandbox.files().into_iter().filter_map(|file| Some(file.strip_suffix(".json")?.to_owned()));
    let data = |name: &str| match name.split('-').next() {
        Some("svmlight") => "rows.svm",
        Some("images") => "rows.idx",
        Some("headerless") => "rows.txt",
        _ => "rows.csv",
    };
    names.map(|name| (name.clone(), data(&name))).collect()
}

#[test]
fn version_1_models_keep_their_predictions() {
    keep_their_predictions(VERSION_1, 15);
}

#[test]
fn version_2_models_keep_their_predictions() {
    keep_their_predictions(VERSION_2, 7);
}

fn keep_their_predictions(folder: &str, count: usize) {
    let sandbox = Sandbox::with(folder);
    assert_eq!(saved_models(&sandbox).len(), count);
    for (name, data) in saved_models(&sandbox) {
        let (found, expected) = (
            sandbox.run(&format!("predict {name}.json {data}")).table(),
            sandbox.table(&format!("{name}.expected.csv")),
        );
        assert_eq!(found.header, expected.header);
        for column in &expected.header {
            match column == "prediction" && expected.header.len() > 1 {
                true => assert_eq!(found.texts(column), expected.texts(column), "{name}"),
                false => assert_close(&found.numbers(column), &expected.numbers(column), 1e-9),
            }
        }
    }
}

#[test]
fn a_model_reloads_to_the_same_bits() {
    let reading = datasets::Options { label: Some("species".into()), ..Default::default() };
    let data =
        Dataset::read(Input::path(&repository().join("datasets/penguins.csv")), &reading).unwrap();
    let sandbox = Sandbox::empty();
    for options in [
        json!({}),
        json!({ "alpha": "inf", "C": 0.1 }),
        json!({ "alpha": 1, "C": "inf" }),
        json!({ "boost": "logitboost" }),
        json!({ "model": "trees" }),
    ] {
        let options: Options = serde_json::from_value(options).unwrap();
        let model =
            alphaloss::train(data.encoding.clone(), &Examples::of(&data).unwrap(), &options, None)
                .unwrap()
                .model;
        model.save(sandbox.path("model.json")).unwrap();
        let loaded = Model::load(sandbox.path("model.json")).unwrap();
        assert_eq!(loaded, model);
        assert_eq!(loaded.to_json(), sandbox.read("model.json"));
    }
}

#[test]
fn other_files_newer_versions_and_damage_are_told_apart() {
    let sandbox = Sandbox::with(VERSION_1);
    let sound = sandbox.read("two-classes.json");
    let edited = |pointer: &str, value: Value| {
        let mut model: Value = serde_json::from_str(&sound).unwrap();
        *model.pointer_mut(pointer).unwrap() = value;
        model.to_string()
    };
    let refusals = [
        (String::new(), "not an alphaloss model"),
        (sandbox.read("rows.csv"), "not an alphaloss model"),
        (r#"{"weights": [1]}"#.into(), "not an alphaloss model"),
        (r#"{"format": "alphaloss-model", "version": 3, "forest": []}"#.into(), "upgrade"),
        (edited("/version", 3.into()), "upgrade"),
        (sound[..sound.len() / 2].into(), "damaged"),
        (edited("/predictor/linear/weights/0", json!([1.0])), "numbers of features"),
        (edited("/encoding/classes/values", json!(["a", "b", "c"])), "numbers of classes"),
        (edited("/task", "rank".into()), "link"),
        (edited("/training/strongest/0/feature", 1_000_000.into()), "strongest"),
    ];
    for (content, reason) in refusals {
        sandbox.write("model.json", content);
        sandbox.refuses("predict model.json rows.csv", &["model.json", reason]);
    }
    sandbox.write("model.json", format!("\u{feff}{}", sound.replace('\n', "\r\n")));
    assert_eq!(
        sandbox.run("predict model.json rows.csv").out,
        sandbox.run("predict two-classes.json rows.csv").out
    );
}

/// Walks a random way down, and replaces or nudges what it arrives at.
fn damage(value: &mut Value, random: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        _ if random.u8(..10) == 0 => Vec::new(),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = random.choice(children) {
        return damage(child, random);
    }
    let odd = json!([
        0,
        1,
        -1,
        2,
        2147483647,
        4294967296u64,
        u64::MAX,
        1e308,
        -1e308,
        5e-324,
        0.5,
        "",
        "a",
        true,
        null,
        [],
        [[]],
        {}
    ]);
    match value {
        Value::Array(items) if random.bool() => _ = items.pop(),
        Value::Number(number) if random.bool() => {
            *value = number.as_u64().map_or(json!(-1e-3), |whole| json!(whole.wrapping_add(1)))
        }
        _ => *value = random.choice(odd.as_array().unwrap()).unwrap().clone(),
    }
}

/// Uses a model in every way, if it loads. Errors are fine; a panic or a probability that is not one is not.
fn exercise(json: &[u8], data: &[u8]) -> bool {
    let Ok(model) = Model::from_json(json) else {
        return false;
    };
    assert_eq!(Model::from_json(model.to_json().as_bytes()).unwrap(), model);
    model
        .training()
        .strongest
        .iter()
        .for_each(|effect| _ = model.encoding().feature_name(effect.feature));
    _ = model.to_onnx();
    let batches = model.encoding().batches(Input::Bytes(data), &Default::default());
    for scores in
        batches.into_iter().flatten().flatten().filter_map(|rows| model.scores_of(&rows).ok())
    {
        let probabilities =
            model.link().ok().and_then(|link| link.probabilities(scores.view()).ok());
        assert!(probabilities.iter().flatten().all(|p| (0.0..=1.0).contains(p)));
    }
    true
}

/// `FUZZ_ROUNDS=1000000` makes it a long run.
#[test]
fn damaged_models_never_panic() {
    let mut models = Vec::new();
    for sandbox in [VERSION_1, VERSION_2].map(Sandbox::with) {
        let read = |(name, data)| (sandbox.read(&format!("{name}.json")), sandbox.read(data));
        models.extend(saved_models(&sandbox).into_iter().map(read));
    }
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (mut random, mut loaded) = (Rng::with_seed(1), 0);
    for (json, data) in models.iter().cycle().take(rounds) {
        let mut model: Value = serde_json::from_str(json).unwrap();
        (0..random.u8(1..3)).for_each(|_| damage(&mut model, &mut random));
        loaded += usize::from(exercise(model.to_string().as_bytes(), data.as_bytes()));

        let mut bytes = json.clone().into_bytes();
        bytes[random.usize(..json.len())] = random.u8(..);
        exercise(&bytes, data.as_bytes());
    }
    assert!(
        loaded > rounds / 50,
        "only {loaded} damaged models got past the loader, so little else was tested"
    );
}
