//! svmlight.

use datasets::Options;
use ndarray::array;

use crate::{assert_refused, read, read_with, score_text, strings};

#[test]
fn comments_tabs_and_unsorted_indices_are_read() {
    let options = Options { keep: strings(&["comment"]), ..Options::default() };
    let data = read_with(
        "# made by hand\n+1 qid:7 3:1e-1\t1:2 # doc 1\r\n\r\n-1 qid:2  2:-.5\n-1 qid:7",
        &options,
    )
    .unwrap();
    assert_eq!(data.rows.matrix.to_dense(), array![[2., 0., 0.1], [0., -0.5, 0.], [0., 0., 0.]]);
    assert_eq!(
        (data.rows.queries, data.rows.kept[0].get(0), data.rows.origins.line(1)),
        (Some(vec![0, 1, 0]), "doc 1", Some(4))
    );
    assert_eq!(score_text(&data.encoding, "2:4 3:5\n").unwrap(), array![[0., 4., 5.]]);
    assert_eq!(score_text(&data.encoding, "1\n").unwrap(), array![[0., 0., 0.]]);
}

#[test]
fn hashed_indices_take_no_room() {
    let encoding = read("1 5:1 2000000000:2\n0 70000:3\n").unwrap().encoding;
    assert_eq!(encoding.feature_names(), ["feature 5", "feature 70000", "feature 2000000000"]);
    assert_eq!(score_text(&encoding, "0 6:9 2000000000:4\n").unwrap(), array![[0., 0., 4.]]);
}

#[test]
fn bad_lines_are_refused() {
    for (line, cause) in [
        ("1 4000000000:1", "limit of 2147483647"),
        ("1 2:1 1:1 2:3", "index 2 appears twice"),
        ("1 1:nan", "not a finite number"),
        ("1 1:0,5", "not a finite number"),
        ("1 1:", "not a finite number"),
        ("1 -1:2", "not index:value"),
        ("1,2 1:2", "several labels"),
    ] {
        assert_refused(read(format!("1 1:1\n0 2:1\n{line}\n")), &["line 3", cause]);
    }
}

#[test]
fn a_multilabel_file_is_not_taken_for_csv() {
    assert_refused(read("0,2 0:1 3:0.5\n1,2 1:1\n0,2 0:1 3:0.5\n1,2 1:1\n"), &["several labels"]);
}

#[test]
fn a_file_that_counts_from_another_index_is_refused() {
    let encoding = read("1 1:1 2:1\n0 1:2\n").unwrap().encoding;
    assert_refused(score_text(&encoding, &"1 0:1 1:1\n".repeat(3)), &["line 1", "index 0"]);
    assert_eq!(score_text(&encoding, "1 0:1 1:5\n").unwrap(), array![[5., 0.]]);
}

#[test]
fn a_weight_after_the_label_is_never_a_feature_in_silence() {
    let encoding = read("1 1:1 2:1\n0 1:2\n").unwrap().encoding;
    for (text, line) in [
        ("1 2:0.1\n1:5.0 2:0.1\n", "line 2"),
        ("1:5.0 2:0.1\n1:2 1:0.1\n", "line 2"),
        ("-1:5.0 2:0.1\n", "line 1"),
        ("1:5.0 qid:3 2:0.1\n", "line 1"),
    ] {
        assert_refused(score_text(&encoding, text), &[line, "label:weight"]);
    }
    let (_, diagnostics) = crate::score(&encoding, datasets::Input::Bytes(b"1:5 2:1\n")).unwrap();
    crate::assert_noted(&diagnostics, &["line 1", "label:weight"]);
    assert_eq!(score_text(&encoding, "1 2:3\n 1:5 2:3\n").unwrap(), array![[0., 3.], [5., 3.]]);
}
