//! What each kind of column becomes.

use datasets::{
    Dataset, DateOrder, FeatureKind, Frame, Input, Matrix, Options, Result, Series, Target,
};
use ndarray::array;

use crate::{assert_noted, assert_refused, read, read_with, score_text, strings};

/// A table with these cells in a column `x`, and alternating labels.
pub fn table(cells: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let rows = cells.into_iter().enumerate().map(|(row, cell)| format!("\"{cell}\",{}\n", row % 2));
    std::iter::once("x,label\n".to_owned()).chain(rows).collect()
}

pub fn first_feature(data: Result<Dataset>) -> Vec<f64> {
    data.unwrap().rows.matrix.to_dense().column(0).to_vec()
}

#[test]
fn storage_is_as_narrow_as_is_exact() {
    let matrix = |cells: [&str; 2]| read(table(cells)).unwrap().rows.matrix;
    assert_eq!(matrix(["0", "255"]), Matrix::U8(array![[0], [255]]));
    assert_eq!(matrix(["-1", "0.5"]), Matrix::F32(array![[-1.0], [0.5]]));
    assert_eq!(matrix(["256", "1"]), Matrix::F32(array![[256.0], [1.0]]));
    assert_eq!(matrix(["16777217", "1"]), Matrix::F64(array![[16_777_217.0], [1.0]]));
    assert!(matches!(
        read(table((0..200).map(|row| format!("v{}", row % 50)))).unwrap().rows.matrix,
        Matrix::Sparse(_)
    ));
}

#[test]
fn numbers_booleans_and_gaps() {
    assert_eq!(first_feature(read(table(["12%", "7.5 %", "none", "1.5%"]))), [12.0, 7.5, 7.0, 1.5]);
    assert_eq!(
        first_feature(read(table(["True", "FALSE", "true", "false"]))),
        [1.0, 0.0, 1.0, 0.0]
    );
    assert_eq!(first_feature(read(table((0..20).map(|row| format!("{} kg", row % 15)))))[14], 14.0);
    assert_refused(read(table(["12%", "0.5", "3%"])), &["line 3", "\"0.5\"", "unit"]);
    let flags = read(table(["true", "false"])).unwrap().encoding;
    assert_eq!(score_text(&flags, "x\n1\nno\n").unwrap(), array![[1.0], [0.0]]);
    assert_refused(score_text(&flags, "x\n2\n"), &["line 2", "true or false"]);
}

#[test]
fn a_slip_among_numbers_is_a_gap_but_a_level_is_not() {
    let with = |odd: &str, times: usize, distinct: usize| {
        table((0..40).map(
            |row| {
                if row < times { odd.to_owned() } else { (row % distinct).to_string() }
            },
        ))
    };
    assert_eq!(read(with("l", 1, 3)).unwrap().encoding.feature_names(), ["x", "x (missing)"]);
    assert_eq!(
        read(with("3+", 4, 3)).unwrap().encoding.feature_names(),
        ["x=0", "x=1", "x=2", "x=3+"]
    );
    let forced = read_with(
        table(["10", "9", "9.0"]),
        &Options { categorical: strings(&["x"]), ..Options::default() },
    );
    assert_eq!(forced.unwrap().encoding.feature_names(), ["x=9", "x=10"]);
}

#[test]
fn dates_in_every_spelling_are_the_same_days() {
    for cells in [
        ["2024-01-31", "2024-02-01T12:00:00"],
        ["2024/01/31", "2024-02-01 17:30:00+05:30"],
        ["31/01/2024", "01/02/2024 12:00"],
        ["1/31/24", "2/1/24 12:00 PM"],
        ["Wednesday, January 31, 2024", "Thu, 1 Feb 2024 12:00:00 +0000"],
        ["31.01.2024", "01.02.24 12:00:00"],
        ["31 Jan 2024", "February 1, 2024 12:00:00.000Z"],
    ] {
        assert_eq!(first_feature(read(table(cells))), [19753.0, 19754.5], "{cells:?}");
    }
    let unclear = table(["01/02/2024", "03/02/2024"]);
    assert_refused(read(&unclear), &["line 2", "DateOrder"]);
    let data = read_with(
        &unclear,
        &Options { date_order: Some(DateOrder::DayFirst), ..Options::default() },
    )
    .unwrap();
    assert_eq!(score_text(&data.encoding, "x\n02/01/1970\n").unwrap(), array![[1.0]]);
    assert_refused(score_text(&data.encoding, "x\n45000\n"), &["not a date"]);
    assert_refused(score_text(&data.encoding, "x\n01/31/2024\n"), &["another order"]);
    assert_eq!(
        read(table(["1.2.10", "1.3.11"])).unwrap().encoding.feature_names(),
        ["x=1.2.10", "x=1.3.11"]
    );

    let weeks = read(table(["1970-01-01", "", "1970-01-15"])).unwrap();
    assert_eq!(
        weeks.encoding.feature_names(),
        ["x", "x (sin of week)", "x (cos of week)", "x (missing)"]
    );
    assert_eq!(
        weeks.rows.matrix.to_dense(),
        array![[0., 0., 1., 0.], [7., 0., 0., 1.], [14., 0., 1., 0.]]
    );
}

#[test]
fn identifiers_are_left_out_and_measurements_are_not() {
    let is_left_out = |name: &str, cell: fn(usize) -> String| {
        read(table((0..40).map(cell)).replacen('x', name, 1)).is_err()
    };
    assert!(is_left_out("x", |row| (row * 7 % 40).to_string()));
    assert!(is_left_out("x", |row| (500 + 3 * row).to_string()));
    assert!(is_left_out("orderId", |row| (row * 7919 % 10007).to_string()));
    assert!(is_left_out("x", |row| format!("T-{row}")));
    assert!(is_left_out("x", |row| format!("AUD{row}")));
    for name in ["", "__index_level_0__", "CUSTOMERID"] {
        assert!(is_left_out(name, |row| (row * 7919 % 10007).to_string()), "{name:?}");
    }
    assert!(!is_left_out("paid", |row| (row * 7919 % 10007).to_string()));
    assert!(!is_left_out("salary", |row| (row * row * 100).to_string()));
    assert!(!is_left_out("x", |row| format!("{row}.5")));
}

#[test]
fn words_have_tf_idf_weights() {
    let options = Options { text: strings(&["x"]), ..Options::default() };
    let data =
        read_with(table(["Not good, not GOOD!", "not good", "it’s £5 on 0800123"]), &options)
            .unwrap();
    let terms = ["not", "good", "it's", "£", "5", "on", "#######", "not good"];
    assert_eq!(data.encoding.feature_names(), terms.map(|term| format!("x:{term}")));
    assert_eq!(data.encoding.feature_kinds(), [FeatureKind::Word; 8]);
    let (good, on) = ((1.0 + 2f64.ln()) * (1.0 + (4f64 / 3.0).ln()), 1.0 + 2f64.ln());
    let expected = array![[0., good, 0., 0., 0., on, 0., 0.]] / good.hypot(on);
    let found = score_text(&data.encoding, "x\ngood on unseen good\n").unwrap();
    assert!((found - expected).iter().all(|error| error.abs() < 1e-7));
    assert_noted(
        &read(table((0..20).map(|row| format!("this is sentence {row} of the table"))))
            .unwrap()
            .diagnostics,
        &["as text"],
    );
}

#[test]
fn labels_that_cannot_be_classes_are_refused() {
    let labels = |label: fn(usize) -> String| {
        format!(
            "x,label\n{}",
            (0..60).map(|row| format!("{},{}\n", row % 7, label(row))).collect::<String>()
        )
    };
    assert_refused(read(labels(|row| format!("{row}.5"))), &["60 different values", "Regress"]);
    assert_refused(
        read(labels(|row| if row == 9 { "O".into() } else { (row % 2).to_string() })),
        &["line 11", "\"O\""],
    );
    let letters =
        read(labels(|row| char::from(b"aA"[row % 2] + (row / 2 % 10) as u8).to_string())).unwrap();
    assert_eq!(letters.encoding.classes().len(), 20);
    let regions = labels(|row| ["EU", "NA", "eu"][row % 3].into());
    let exact =
        read_with(regions, &Options { exact_spelling: true, ..Options::default() }).unwrap();
    assert_eq!(exact.encoding.classes(), ["EU", "NA", "eu"]);
    let unknown = exact
        .encoding
        .labelled_batches(Input::Bytes(b"x,label\n1,EU\n2,SA\n"), &Options::default())
        .unwrap()
        .next()
        .unwrap();
    assert_refused(unknown, &["line 3", "\"SA\" is not one of the classes"]);
}

#[test]
fn weights_count_in_means_and_groups_are_numbered() {
    let options = Options {
        weight: Some("w".into()),
        group: Some("g".into()),
        keep: strings(&["x"]),
        ..Options::default()
    };
    let rows =
        read_with("x,w,g,label\n1.0,3,a,0\n5,1,,1\n900,0,,1\nNA,1,a,0\n", &options).unwrap().rows;
    assert_eq!((rows.matrix.to_dense()[[3, 0]], rows.groups), (2.0, Some(vec![0, 1, 2, 0])));
    assert_eq!([0, 3].map(|row| rows.kept[0].get(row)), ["1.0", "NA"]);
}

#[test]
fn a_frame_is_encoded_as_its_csv_is() {
    let mut frame = Frame::default();
    let plan = Series::Coded { codes: vec![1, -1, 0].into(), texts: strings(&["basic", "plus"]) };
    for (name, series) in [
        ("age", Series::Numbers(vec![30.5, f64::NAN, 0.1].into())),
        ("plan", plan),
        ("since", Series::Timestamps(vec![Some(0), Some(90_000_123_457), None])),
        ("member", Series::Booleans(vec![Some(true), Some(false), None])),
        ("label", Series::Integers(vec![Some(1), Some(0), Some(1)])),
    ] {
        frame.push(name, series).unwrap();
    }
    assert_refused(frame.push("short", Series::Integers(Vec::new())), &["0 rows", "have 3"]);
    let data = Dataset::read(Input::Frame(&frame), &Options::default()).unwrap();
    let csv = read("age,plan,since,member,label\n30.5,plus,1970-01-01,True,1\n,,1970-01-02 01:00:00.123457,False,0\n0.1,basic,,,1\n").unwrap();
    assert_eq!(
        (data.encoding.inputs(), &data.rows.matrix),
        (csv.encoding.inputs(), &csv.rows.matrix)
    );
    assert_eq!(data.rows.target, Target::Classes(vec![1, 0, 1]));
}

#[test]
fn whole_numbers_named_like_codes_are_levels() {
    let codes = table((0..30).map(|row| ["2134", "10001", "94110"][row % 3]));
    let named = |name| read(codes.replacen('x', name, 1)).unwrap();
    for name in ["zip", "Postal Code", "store_id", "areaCode"] {
        assert_eq!(named(name).encoding.features(), 3, "{name}");
    }
    for name in ["lines of code", "paid", "zip_density", "CountLineCode", "row number"] {
        assert_eq!(named(name).encoding.features(), 1, "{name}");
    }
    let data = named("zip");
    assert_noted(&data.diagnostics, &["zip", "category", "Use"]);
    assert_eq!(
        score_text(&data.encoding, "zip\n2134\n02134\n").unwrap(),
        array![[1., 0., 0.], [1., 0., 0.]]
    );
    let options = Options { use_anyway: strings(&["zip"]), ..Options::default() };
    assert_eq!(first_feature(read_with(codes.replacen('x', "zip", 1), &options))[0], 2134.0);
}

#[test]
fn two_words_for_one_answer_are_not_two_classes() {
    assert_refused(read("x,label\n1,yes\n2,no\n3,Y\n"), &["\"Y\"", "\"yes\"", "ExactSpelling"]);
    assert_eq!(read("x,label\n1,y\n2,n\n3,t\n").unwrap().encoding.classes(), ["n", "t", "y"]);
}

#[test]
fn rows_without_a_label_keep_their_cells() {
    let options = Options { keep: strings(&["x"]), ..Options::default() };
    let data = read_with("x,label\n1,a\n2,\n3,B\n4,NA\n", &options).unwrap();
    assert_eq!(data.unlabelled.data_rows, [2, 4]);
    assert_eq!([0, 1].map(|row| data.unlabelled.kept[0].get(row)), ["2", "4"]);
    assert_eq!([" b", "c"].map(|text| data.encoding.class_of(text)), [Some(1), None]);
}

#[test]
fn timestamps_are_no_numbers() {
    let mut frame = Frame::default();
    frame.push("x", Series::Timestamps(vec![Some(0)])).unwrap();
    let encoding = read(table([1, 2])).unwrap().encoding;
    assert_refused(crate::score(&encoding, Input::Frame(&frame)), &["\"x\"", "holds dates"]);
}

#[test]
fn accounting_formats_have_their_values() {
    for cells in [
        [" $ 1,200.50 ", " $ (3.25)", " $ - "],
        ["1,200.50 €", "(3.25) €", "- €"],
        ["$1200.5", "($3.25)", "$0"],
    ] {
        assert_eq!(first_feature(read(table(cells))), [1200.5, -3.25, 0.0], "{cells:?}");
    }
}
