//! The serialised encoding.

use datasets::Encoding;
use ndarray::array;

use crate::{read, score_text};

/// The first released form, with every kind of rule. It must always load and mean the same.
pub const FIRST_FORM: &str = r#"{
  "inputs": {"table": {"header": true, "width": 7, "columns": [
    {"name": "price", "position": 1, "rule": {"number": {"gaps": {"fill": 2.5, "indicator": true}, "unit": "$"}}},
    {"name": "member", "position": 2, "rule": {"boolean": {"gaps": {"fill": 0.25}}}},
    {"name": "since", "position": 3, "rule": {"date": {"gaps": {"fill": 3.0}, "order": "day-first", "cycles": ["day"]}}},
    {"name": "plan", "position": 4, "rule": {"category": {"values": ["", "Plus"]}}},
    {"name": "note", "position": 5, "rule": {"words": {"rows": 3, "terms": ["a", "b", "c", "a b"], "frequencies": [3, 3, 3, 3]}}}
  ]}},
  "label": {"name": "label", "position": 7},
  "classes": {"values": ["no", "yes"], "exact": true},
  "query": {"name": "q", "position": 6},
  "decimal": "point"
}"#;
pub const SCORED: &str = "price,member,since,plan,note\n$4,true,02/01/1970,plus,A b c\n,,,NA,\n";

#[test]
fn the_first_form_keeps_its_meaning() {
    let encoding: Encoding = serde_json::from_str(FIRST_FORM).unwrap();
    let expected = array![
        [4., 0., 1., 1., 0., 1., 0., 1., 0.5, 0.5, 0.5, 0.5],
        [2.5, 1., 0.25, 3., 0., 0., 1., 0., 0., 0., 0., 0.]
    ];
    assert_eq!(score_text(&encoding, SCORED).unwrap(), expected);
    assert_eq!(
        serde_json::to_value(&encoding).unwrap(),
        serde_json::from_str::<serde_json::Value>(FIRST_FORM).unwrap()
    );
}

#[test]
fn a_reloaded_encoding_gives_the_same_bits() {
    let sentences: String = (0..30)
        .map(|row| format!("0.{row}7,the cat {row} sat on mat {},{}\n", row % 4, row % 2))
        .collect();
    for text in [
        &*format!("x,note,label\n,the end,0\n{sentences}"),
        "1 0:1 4:0.1\n0 2:3\n",
        "1 99999:1\n0 2:3\n",
    ] {
        let data = read(text).unwrap();
        let reloaded: Encoding =
            serde_json::from_str(&serde_json::to_string(&data.encoding).unwrap()).unwrap();
        assert_eq!(reloaded, data.encoding);
        assert_eq!(score_text(&reloaded, text).unwrap(), data.rows.matrix.to_dense());
    }
}

#[test]
fn an_inconsistent_encoding_does_not_load() {
    for (from, to, cause) in [
        ("\"position\": 1,", "\"position\": 0,", "position"),
        ("\"position\": 2,", "\"position\": 1,", "out of order"),
        ("[3, 3, 3, 3]", "[3]", "differ in number"),
        ("\"no\"", "\"yes\"", "twice"),
        ("\"unit\"", "\"scale\"", "unknown field"),
    ] {
        let error = serde_json::from_str::<Encoding>(&FIRST_FORM.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(feature = "parquet")]
#[test]
fn the_first_form_reads_parquet_as_it_did() {
    let number = r#"{"number": {"gaps": {"fill": 7.0}}}"#;
    let first = format!(
        r#"{{"inputs": {{"table": {{"header": true, "width": 6, "columns": [
            {{"name": "wait", "position": 1, "rule": {number}}},
            {{"name": "opens", "position": 2, "rule": {number}}}]}}}}}}"#
    );
    let (encoding, file) =
        (serde_json::from_str(&first).unwrap(), crate::path("files/typed.parquet"));
    // A duration in its stored milliseconds, and a time in seconds.
    let expected = array![[129.6e6, 32400.], [-21.6e6, 63000.], [7., 32400.], [0., 7.]];
    assert_eq!(crate::score(&encoding, datasets::Input::path(&file)).unwrap().0, expected);
}
