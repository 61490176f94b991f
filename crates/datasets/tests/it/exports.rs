//! Headers, footers and empty rows, as other programs export them.

use datasets::{Input, Options};
use ndarray::array;

use crate::{assert_noted, assert_refused, read, read_with, score, score_text, strings};

fn body(rows: usize) -> String {
    (0..rows).map(|row| format!("{}.5,{},{}\n", row % 9, row % 4, ["no", "yes"][row % 2])).collect()
}

#[test]
fn a_name_on_any_row_of_the_header_finds_its_column() {
    let clean = read(format!("a,b,label\n{}", body(30))).unwrap().rows;
    for (header, names, label) in [
        ("Rank,,Gender\nTea,Milk,Response\n", ["Tea", "Milk"], "Gender"),
        (",X1,Y\nAGE,PAY,default\n", ["AGE", "PAY"], "Y"),
        ("Q1,Q2,Q3\nHow old?,How many?,Sure?\n{id1},{id2},{id3}\n", ["Q1", "Q2"], "Sure?"),
        ("mass,length,label\nkg,m,\n", ["mass", "length"], "label"),
        ("a,b,label\n---,---,---\n", ["a", "b"], "label"),
    ] {
        let text = format!("{header}{}", body(30));
        let data =
            read_with(&text, &Options { label: Some(label.into()), ..Options::default() }).unwrap();
        assert_eq!(data.encoding.feature_names(), names);
        assert_eq!((&data.rows.matrix, &data.rows.target), (&clean.matrix, &clean.target));
        assert_noted(&data.diagnostics, &["read lines 1 to", "as the header"]);
        assert_eq!(score_text(&data.encoding, &text).unwrap(), clean.matrix.to_dense());
    }
    let odd_first_row = read(format!("a,b,label\noops,none,yes\n{}", body(30))).unwrap();
    assert_eq!(odd_first_row.rows.matrix.dim().0, 31);
}

#[test]
fn remarks_below_a_table_are_left_out() {
    // Some of these sizes put the footer where a block would end.
    for rows in [30, 12_475, 12_480, 12_485] {
        for footer in [
            "(30 rows)\n",
            "\n\nSum lent: 481200\nSource: Bank, 2024\n",
            ",,\nExported on Monday,,\n",
            "# a, b\n",
        ] {
            let data = read(format!("a,b,label\n{}{footer}", body(rows))).unwrap();
            assert_eq!(data.rows.matrix.dim(), (rows, 2), "{footer:?}");
            assert_noted(&data.diagnostics, &["remarks from line"]);
        }
    }
    for damaged in ["2.5\n", "\n2.5,1\n", "a remark\n2.5,1,no\n"] {
        assert_refused(read(format!("a,b,label\n{}{damaged}", body(30))), &["3 columns"]);
    }
}

#[test]
fn repeated_names_are_told_apart_by_order() {
    let text = "x,x,x.1,label\n1,2,3,a\n4,6,8,b\n";
    let data = read(text).unwrap();
    assert_eq!(data.encoding.feature_names(), ["x", "x.2", "x.1"]);
    assert_noted(&data.diagnostics, &["share a name", "\"x.2\""]);
    assert_eq!(score_text(&data.encoding, "x.1,x,x\n3,1,2\n").unwrap(), array![[1., 2., 3.]]);
    let ignoring = Options { ignore: strings(&["x"]), ..Options::default() };
    assert_eq!(read_with(text, &ignoring).unwrap().encoding.feature_names(), ["x.1"]);
    assert_refused(read("x,label,label\n1,a,a\n2,b,b\n"), &["\"label\" appears twice"]);
}

#[test]
fn pandas_numbers_for_names_are_a_header() {
    let rows: String = (0..30)
        .map(|row| format!("{},{},{},{}\n", row % 3, row % 5, 4 + row % 2, row % 2))
        .collect();
    let data = read(format!("0,1,2,3\n{rows}")).unwrap();
    assert_eq!(
        (data.encoding.feature_names(), data.encoding.classes()),
        (strings(&["0", "1", "2"]), &strings(&["0", "1"])[..])
    );
    let dated: String =
        (0..30).map(|row| format!("2024-01-{:02},{},{}\n", row + 1, row % 3, row % 2)).collect();
    assert_eq!(read(format!(",x,label\n{dated}")).unwrap().encoding.feature_names(), ["x"]);
}

#[test]
fn a_row_of_gaps_is_scored_or_told_of() {
    let (one, two) =
        (read("a,label\n1,x\n3,y\n").unwrap(), read("a,b,label\n1,1,x\n3,3,y\n").unwrap());
    assert_eq!(score_text(&two.encoding, "a,b\n1,1\n,\n").unwrap(), array![[1., 1.], [2., 2.]]);
    assert_eq!(
        score_text(&one.encoding, "a\n\n1\n\n5\n\"\"\n").unwrap(),
        array![[2.], [1.], [2.], [5.], [2.]]
    );
    for (data, text, said) in
        [(&two, "a,b\n1,1\n,\n,\n", "2 empty rows"), (&one, "a\n1\n\n", "1 empty row")]
    {
        let (found, diagnostics) = score(&data.encoding, Input::Bytes(text.as_bytes())).unwrap();
        assert_eq!(found.nrows(), 1);
        assert_noted(&diagnostics, &[said]);
    }
}
