//! Workbooks, JSON Lines, Feather, folders and fastText, and the formats that are refused by name.

use datasets::{Dataset, Input, Options};
use ndarray::array;

use crate::{assert_noted, assert_refused, path, read, read_with, score, score_text, strings};

fn file(name: &str, options: &Options) -> datasets::Result<Dataset> {
    Dataset::read(Input::path(&path(&format!("files/{name}"))), options)
}

#[test]
fn one_table_gives_one_result_from_every_format() {
    let csv = file("typed.csv", &Options::default()).unwrap();
    let features = csv.rows.matrix.to_dense();
    assert_eq!(features.column(0), array![1.5, -0.25, 1.25 / 3.0, 0.0]);
    assert_eq!([0, 1].map(|row| features[[row, 2]]), [9.0 * 3600.0, 17.5 * 3600.0]);
    assert_eq!([0, 1].map(|row| features[[row, 4]]), [19753.0, 19754.5]);
    let others = [
        ("typed.parquet", cfg!(feature = "parquet")),
        ("typed.feather", cfg!(feature = "feather")),
        ("typed.xlsx", cfg!(feature = "excel")),
        ("typed.xls", cfg!(feature = "excel")),
    ];
    for (name, _) in others.into_iter().filter(|&(_, built)| built) {
        let data = file(name, &Options::default()).unwrap();
        assert_eq!(data.encoding.inputs(), csv.encoding.inputs(), "{name}");
        assert_eq!((&data.rows.matrix, &data.rows.target), (&csv.rows.matrix, &csv.rows.target));
        let bytes = std::fs::read(path(&format!("files/{name}"))).unwrap();
        assert_eq!(score(&csv.encoding, Input::Bytes(&bytes)).unwrap().0, features, "{name}");
    }
}

#[cfg(feature = "excel")]
#[test]
fn a_sheet_is_chosen_by_name_or_position() {
    let first = file("typed.xlsx", &Options::default()).unwrap();
    assert_eq!(first.layout.to_string(), "Excel, sheet \"Data\", header on line 3");
    assert_noted(&first.diagnostics, &["\"Data\", and not \"Other\"", "Sheet"]);
    let sheet = |name: &str| {
        file("typed.xlsx", &Options { sheet: Some(name.into()), ..Options::default() })
    };
    for name in ["other", "3"] {
        assert_eq!(
            sheet(name).unwrap().rows.matrix.to_dense(),
            array![[1.5, 0.], [2., 1.], [2.5, 0.]]
        );
    }
    let by_column =
        file("typed.xlsx", &Options { use_anyway: strings(&["x"]), ..Options::default() });
    assert_eq!(by_column.unwrap().layout.sheet.unwrap(), "Other");
    assert_refused(sheet("Sales"), &["no sheet \"Sales\"", "\"Data\", \"Other\""]);
}

#[cfg(feature = "excel")]
#[test]
fn a_workbook_past_a_limit_is_refused_unread() {
    assert_refused(
        file("far-corner.xlsx", &Options::default()),
        &["cells that the sheet spans", "limit"],
    );
    let bytes = std::fs::read(path("files/typed.xlsx")).unwrap();
    let entry = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    let claiming =
        |size: u32| [&bytes[..entry + 24], &size.to_le_bytes(), &bytes[entry + 28..]].concat();
    assert_refused(read(claiming(3 << 30)), &["unpacks to", "limit"]);
    assert_refused(read(claiming(10)), &["not valid as an Excel workbook"]);
}

#[cfg(feature = "feather")]
#[test]
fn a_batch_of_feather_past_the_limit_is_refused_unread() {
    let mut bytes = std::fs::read(path("files/typed.feather")).unwrap();
    let frame = bytes.windows(4).position(|start| start == [0x04, 0x22, 0x4d, 0x18]).unwrap();
    bytes[frame - 8..frame].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert_refused(read(bytes), &["one batch unpacks to", "limit"]);
}

#[cfg(feature = "json")]
#[test]
fn json_lines_read_as_their_csv_does() {
    let json = r#"{"size": 1.5, "user": {"plan": "a\"NaN"}, "label": ["no"], "spans": [[0, 1]]}

        {"label": ["yes"], "size": NaN, "user": {"plan": "\u00e9"}, "v": [1, 2]}
        {"size": "2.5", "user": {"plan": null}, "v": [3, 5], "label": ["no"]}"#;
    let csv =
        "size,user.plan,label,spans,v\n1.5,\"a\"\"NaN\",no,,\n,é,yes,,\"[1, 2]\"\n2.5,,no,,[3 5]\n";
    let (data, csv) = (read(json).unwrap(), read(csv).unwrap());
    assert_eq!(
        (data.encoding.inputs(), data.encoding.classes()),
        (csv.encoding.inputs(), csv.encoding.classes())
    );
    assert_eq!((data.rows.matrix, data.rows.origins.line(1)), (csv.rows.matrix, Some(3)));
    assert_noted(&data.diagnostics, &["records", "spans"]);
    assert_refused(read(format!("{json}\n{{\"size\": 1,")), &["line 5", "not valid JSON Lines"]);
    assert_eq!(read(format!("// Exported\n```\n{json}\n```")).unwrap().encoding, data.encoding);
    let infinite = format!("{json}\n{{\"size\": -Infinity, \"label\": [\"no\"]}}");
    assert_refused(read(infinite), &["line 5", "size", "not a finite number"]);
    assert_refused(read(format!("{json}\n[1]")), &["line 5", "one object on each line"]);
}

#[cfg(feature = "json")]
#[test]
fn any_line_of_json_may_bring_a_key_but_not_every_line() {
    let line = |row: usize| format!("{{\"label\": {}, \"x\": {}}}\n", row % 2, row % 7);
    let late = (0..50_000).map(line).collect::<String>() + "{\"label\": 1, \"late\": 3}";
    assert!(read(late).unwrap().encoding.feature_names().contains(&"late".into()));
    let own_keys: String = (0..20_000).map(|row| format!("{{\"k{row}\": 1}}\n")).collect();
    assert_refused(read(own_keys), &["keys that rows leave out", "limit"]);
}

#[cfg(feature = "parquet")]
#[test]
fn lists_of_numbers_are_vectors() {
    let options =
        Options { keep: strings(&["id"]), ignore: strings(&["id"]), ..Options::default() };
    let data = file("lists.parquet", &options).unwrap();
    assert_eq!(
        data.encoding.feature_names(),
        ["fixed[0]", "fixed[1]", "gappy[0]", "gappy[1]", "gappy (missing)"]
    );
    let expected = array![[0.5, 1., 1., 4., 0.], [1.5, 3., 2., 4., 1.], [1., 2., 3., 4., 0.]];
    assert_eq!(data.rows.matrix, datasets::Matrix::F32(expected.mapv(|value: f64| value as f32)));
    assert_eq!(
        (data.encoding.classes(), data.rows.kept[0].get(1)),
        (&strings(&["a", "b"])[..], "1000000000000000001")
    );
    assert_noted(&data.diagnostics, &["unequal length", "ragged"]);
    let text = "fixed,gappy\n\"[0.5, 1]\",\"[1, nan]\"\n[1.5 3],[7]\n[1 2],[3 4]\n";
    let (found, diagnostics) = score(&data.encoding, Input::Bytes(text.as_bytes())).unwrap();
    assert_eq!(found, expected);
    assert_noted(&diagnostics, &["\"[7]\" on line 3", "a list of 2 numbers"]);
}

#[cfg(feature = "parquet")]
#[test]
fn a_folder_of_parquet_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let add = |from: &str, to: &str| {
        let target = folder.path().join(to);
        std::fs::create_dir_all(target.parent().unwrap()).unwrap();
        std::fs::copy(path(&format!("files/{from}")), target).unwrap();
    };
    let options = Options { keep: strings(&["part", "town"]), ..Options::default() };
    let read = || Dataset::read(Input::path(folder.path()), &options);
    add("typed.csv", "README");
    assert_refused(read(), &["a folder without Parquet files"]);
    add("typed.parquet", "part=10/town=K%C3%B6ln/0");
    add("typed.parquet", "part=9/town=__HIVE_DEFAULT_PARTITION__/0.parquet");
    add("table.parquet", "_temporary/0.parquet");
    let rows = read().unwrap().rows;
    assert_eq!(rows.matrix.dim().0, 8);
    assert_eq!(
        [3, 4].map(|row| [0, 1].map(|at| rows.kept[at].get(row))),
        [["9", ""], ["10", "Köln"]]
    );
    add("table.parquet", "part=11/town=Oslo/other.parquet");
    assert_refused(read(), &["other.parquet", "11 columns", "first file has 8"]);
}

#[test]
fn fasttext_lines_have_a_label_and_a_text() {
    let data = read("__label__spam win, now\nsee you __label__ham\n__label__spam now\n").unwrap();
    assert_eq!(data.encoding.classes(), ["ham", "spam"]);
    let features = data.rows.matrix.to_dense();
    for unlabelled in ["win, now\nsee you\nnow\n", "id,text\n1,\"win, now\"\n2,see you\n3,now\n"] {
        assert_eq!(score_text(&data.encoding, unlabelled).unwrap(), features);
    }
    let several = read("__label__a x\n__label__b y\n__label__b __label__a z\n").unwrap();
    assert_noted(&several.diagnostics, &["several labels", "\"a, b\""]);
}

#[test]
fn other_formats_are_refused_by_name() {
    for (text, name) in [
        ("% Remark, with a comma\n%\n\n@RELATION\tiris\n@data\n1,a\n", "ARFF"),
        ("1 |f a:0.3 b:1.2\n-1 2.0 'tag|f a:1 |g word\n", "Vowpal Wabbit"),
        ("1 | price:0.23 sqft:0.25\n0 | some words\n", "Vowpal Wabbit"),
        ("[\n  {\"x\": 1}\n]\n", "JSON Lines"),
        ("{\n  \"x\": [1, 2]\n}\n", "JSON Lines"),
    ] {
        assert_refused(read(text), &[name]);
    }
    assert_eq!(read("1 | 2 | a\n3 | 5 | b\n").unwrap().rows.matrix.dim(), (2, 2));
    let sheet = Options { sheet: Some("1".into()), ..Options::default() };
    assert_refused(read_with("1,a\n2,b\n", &sheet), &["no workbook"]);
}
