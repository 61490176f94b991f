//! The ways in which one table gets saved.

use std::io::Write;

use datasets::{Decimal, Encoding, Options, Quotes, Target};
use ndarray::array;

use crate::{assert_noted, assert_refused, read, read_with, score_text, strings};

const CLEAN: &str = "town,size,price,label\nKöln,1.5,1200.25,no\nOslo,-2.25,30,yes\nKöln,3,4500,yes\nOslo,0.5,7.5,no\n";

#[test]
fn every_saved_form_gives_the_clean_result() {
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n  \n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', "   "),
        format!("\"{}\"", CLEAN.trim().replace(',', "\", \"").replace('\n', "\"\n\"")),
        format!("\u{feff}{CLEAN},,,\n,,,\n"),
        format!("Sales report,,,\n,,,\n{CLEAN}"),
        format!("# Exported: 2024-01-01\n# Source: shop, north\n{CLEAN}"),
        format!("Place,Values,,\n{CLEAN}"),
        format!("# {CLEAN}"),
        CLEAN.replacen('\n', "\n,m,EUR,\n", 1),
        format!("{CLEAN}Total,2.75,5737.75,\n"),
        format!("{CLEAN},Grand Total,5737.75,9\n"),
        CLEAN.replacen("yes\n", "yes\n\u{feff}town,size,price,label\n", 1),
        CLEAN.replace("1200.25", "\"USD 1,200.25\""),
        CLEAN.replace(",yes", ",\"yes\" "),
        format!("sep=;\n{german}"),
        german.replace("1200", "1.200").replace("4500", "4\u{a0}500"),
        CLEAN.replace("1200.25", "\"$1,200.25\"").replace("-2.25", "(2.25)"),
        CLEAN.replace("-2.25", "\u{2212}2.25").replace("4500", "4.5E+3").replace("30", "３０"),
        CLEAN.replacen("Köln", "KO\u{308}LN", 1).replacen("Oslo", "oslo.", 1),
        german,
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let clean = read(CLEAN).unwrap();
    let expected = array![
        [1., 0., 1.5, 1200.25],
        [0., 1., -2.25, 30.],
        [1., 0., 3., 4500.],
        [0., 1., 0.5, 7.5]
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, gzip.finish().unwrap()]) {
        let shown = String::from_utf8_lossy(&bytes);
        let data = read(&bytes).unwrap_or_else(|error| panic!("{shown}: {error}"));
        assert_eq!(
            (data.rows.matrix.to_dense(), &data.rows.target),
            (expected.clone(), &clean.rows.target),
            "{shown}"
        );
        assert_eq!(
            crate::score(&data.encoding, datasets::Input::Bytes(CLEAN.as_bytes())).unwrap().0,
            expected,
            "{shown}"
        );
    }
}

#[test]
fn other_encodings_must_be_named() {
    let bytes: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    assert_refused(read(&bytes), &["line 2", "[Encoding]"]);
    let named = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    assert_eq!(read_with(&bytes, &named).unwrap().encoding, read(CLEAN).unwrap().encoding);
    assert_refused(
        read(CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        &["[Encoding]"],
    );
}

#[test]
fn an_ambiguous_mark_is_never_guessed() {
    for text in
        ["x;label\n1,250;a\n2,500;b\n", "x;label\n1.250;a\n300;b\n", "x\tlabel\n1,250\ta\n3\tb\n"]
    {
        assert_refused(read(text), &["250", "Decimal"]);
    }
    let first = |decimal| {
        read_with(
            "x;label\n1,250;a\n2,500;b\n",
            &Options { decimal: Some(decimal), ..Options::default() },
        )
        .unwrap()
    };
    assert_eq!(
        [Decimal::Comma, Decimal::Point].map(|mark| first(mark).rows.matrix.to_dense()[[0, 0]]),
        [1.25, 1250.0]
    );
    assert_eq!(
        score_text(&first(Decimal::Comma).encoding, "x;note\n3,125;a\n").unwrap(),
        array![[3.125]]
    );
    assert_refused(score_text(&first(Decimal::Point).encoding, "x;note\n3,125;a\n"), &["Decimal"]);
    assert_refused(
        read("x;y;label\n0.5;1,5;a\n0.25;2,5;b\n0.1;1,250;a\n"),
        &["line 2", "\"y\"", "Decimal"],
    );
}

#[test]
fn damaged_rows_are_refused_with_their_line() {
    assert_refused(read(format!("{CLEAN}Oslo,1\n")), &["line 6", "2 cells", "4 columns"]);
    assert_refused(read(format!("{CLEAN}Oslo,1,5,2,no\n")), &["line 6", "5 cells"]);
    assert_refused(
        read(format!("{CLEAN}\"Oslo,1,2,no\nOslo,1,2,no\n")),
        &["line 6", "never closes"],
    );
    assert_refused(read("1,2,3\n1,2,3,a\n4,5,6,b\n7,8,9,a\n"), &["line 1", "3 cells"]);
}

#[test]
fn headers_are_told_from_data() {
    for (text, header) in [
        ("1,2,a\n3,4,b\n", false),
        ("?,red,a\n3,red,b\n4,blue,a\n", false),
        ("colour,label\nred,a\nblue,b\nred,b\n", true),
        ("red,a\nblue,b\nred,b\n", false),
        ("0,1,2\n0.5,0.25,1\n0.75,1.5,0\n", true),
        ("2019,2020,2021,label\n5,3,4,1\n6,1,2,0\n", true),
        ("\"x\" \"label\"\n\"r1\" 0.5 a\n\"r2\" 0.7 b\n", true),
        ("you have won a big prize today\tspam\nsee you at six\tham\nok then\tham\n", false),
    ] {
        assert_eq!(read(text).unwrap().layout.header_line.is_some(), header, "{text}");
    }
}

#[test]
fn quotes_in_tab_separated_text_swallow_no_rows() {
    let options = Options { label: Some("1".into()), keep: strings(&["2"]), ..Options::default() };
    let text = "ham\t\"Pete can you ring\nspam\tcall now\"\nham\t\"Happy day\" to you\n";
    let rows = read_with(text, &options).unwrap().rows;
    assert_eq!(
        [0, 1, 2].map(|row| rows.kept[0].get(row)),
        ["\"Pete can you ring", "call now\"", "\"Happy day\" to you"]
    );
    let quoted = read_with("ham\t\"two\nlines\"\nspam\tone\nham\tthree\n", &options).unwrap();
    assert_eq!(
        (quoted.layout.quotes, quoted.rows.kept[0].get(0)),
        (Some(Quotes::Standard), "two\nlines")
    );
}

#[test]
fn a_model_without_names_scores_by_position() {
    let options = Options { label: Some("2".into()), ..Options::default() };
    let encoding =
        read_with("1.5, >50K, red\n2.5, <=50K, blue\n3, >50K, red\n", &options).unwrap().encoding;
    assert_eq!(score_text(&encoding, "7,blue\n").unwrap(), array![[7., 1., 0.]]);
    let test = datasets::Input::Bytes(b"|1x3 Cross validator\n4, >50K., red\n5, <=50K., blue\n");
    let rows =
        encoding.labelled_batches(test, &Options::default()).unwrap().next().unwrap().unwrap();
    assert_eq!((rows.target, rows.origins.line(0)), (Target::Classes(vec![1, 0]), Some(2)));
    assert_refused(score_text(&encoding, "1,2,3,4\n"), &["4 columns", "trained on 3"]);
    assert_refused(score_text(&Encoding::plain(2), "1,2\n3,\n"), &["line 2", "column 2", "empty"]);
    assert_eq!(score_text(&Encoding::plain(1), "1.5\n2.5\n").unwrap(), array![[1.5], [2.5]]);
}

#[test]
fn scoring_finds_names_in_any_style_and_keeps_every_row() {
    let encoding = read("body_mass,age,label\n1,10,a\n3,30,b\n").unwrap().encoding;
    assert_eq!(
        score_text(&encoding, "AGE,Body Mass\n5,6\n,\n\n7,8\n,\n").unwrap(),
        array![[6., 5.], [2., 20.], [8., 7.], [2., 20.]]
    );
    assert_refused(score_text(&encoding, "1,2\n3,5\n"), &["no header", "NoHeader"]);
    assert_refused(score_text(&encoding, "body_mass,age\n"), &["no rows"]);
    let days = read("day,label\n1970-01-02,a\n1970-01-03,b\n").unwrap().encoding;
    assert_eq!(score_text(&days, "day\n2 Jan 1970\n4 Jan 1970\n").unwrap(), array![[1.], [3.]]);
    let similar = read("a_1,a1,label\n1,2,a\n3,4,b\n").unwrap().encoding;
    assert_refused(score_text(&similar, "a1,z\n1,2\n"), &["\"a_1\" is missing"]);
    let numbered = read("7,9,label\n1,10,a\n3,30,b\n".replace(",a", ",0").replace(",b", ",1"))
        .unwrap()
        .encoding;
    assert_eq!(score_text(&numbered, "9,7\n4,5\n").unwrap(), array![[5., 4.]]);
    assert_noted(
        &read(format!("{CLEAN}Total,1,2,3\n")).unwrap().diagnostics,
        &["totals on line 6"],
    );
    assert_refused(
        read_with(CLEAN, &Options { label: Some("lable".into()), ..Options::default() }),
        &["nearest", "\"label\""],
    );
}

#[test]
fn quotes_that_enclose_no_cell_are_text() {
    let options = Options { keep: strings(&["item"]), ..Options::default() };
    let text = "label,item\na,5\" pipe\nb,\"A\" or \"B\"\na, \"6\"\", red\" \nb,\"\"\"\"";
    let rows = read_with(text, &options).unwrap().rows;
    assert_eq!(
        [0, 1, 2, 3].map(|row| rows.kept[0].get(row)),
        ["5\" pipe", "\"A\" or \"B\"", "6\", red", "\""]
    );
}

#[test]
fn a_repeated_header_is_no_class() {
    let data =
        read(format!("colour,label\r\n{}", "red,a\r\nblue,b\r\n".repeat(15)).repeat(3)).unwrap();
    assert_eq!(
        (data.encoding.classes(), data.rows.origins.line(30)),
        (&strings(&["a", "b"])[..], Some(33))
    );
    assert_noted(&data.diagnostics, &["2 repeats of the header"]);
}
