//! Codes, stray cells and odd spellings in the columns of real tables.

use datasets::encoding::{Inputs, Rule};
use datasets::{Dataset, DateOrder, Input, Options, Terms};
use ndarray::array;

use crate::columns::{first_feature, table};
use crate::{assert_noted, assert_refused, read, read_with, score, score_text, strings};

/// Two hundred rows of one column.
fn column(name: &str, cell: impl Fn(usize) -> String) -> String {
    table((0..200).map(cell)).replacen('x', name, 1)
}

fn rule(data: &Dataset) -> &Rule {
    let Inputs::Table { columns, .. } = data.encoding.inputs() else { panic!("no table") };
    &columns[0].rule
}

/// Measurements, with `odd` in every `step`th row from the second.
fn measurements(odd: &str, step: usize) -> String {
    column("x", |row| if row % step == 1 { odd.into() } else { format!("{}.5", row % 40) })
}

#[test]
fn codes_are_levels_however_they_are_written() {
    let with = |name, odd: &str, step| {
        read(column(
            name,
            |row| if row % step == 1 { odd.into() } else { (410 + row % 30).to_string() },
        ))
        .unwrap()
    };
    for odd in ["007", "41x", "4**", "412-4471", "412A", "V57.1"] {
        let data = with("x", odd, 40);
        assert!(data.encoding.feature_names().contains(&format!("x={odd}")), "{odd}");
        assert_noted(&data.diagnostics, &["codes such as", odd, "Use"]);
        assert!(matches!(rule(&with("x", odd, 200)), Rule::Number { .. }), "one {odd} is a slip");
    }
    assert!(matches!(rule(&with("location_id", "DEPOT", 200)), Rule::Category(_)));
    assert!(matches!(
        rule(&read(column("icd_code", |row| format!("250.0{}", row % 9))).unwrap()),
        Rule::Category(_)
    ));
    let amounts = read(column("x", |row| format!("{:07}", row * row * 7 % 9973)));
    assert_eq!(first_feature(amounts)[3], 63.0);
}

#[test]
fn a_column_that_is_nearly_numbers_is_numbers() {
    for (odd, step, value, said) in [
        ("<0.5", 6, 0.5, "only a limit"),
        (">= 100", 6, 100.0, "only a limit"),
        ("1,5", 200, 1.5, "other decimal mark"),
    ] {
        let data = read(measurements(odd, step)).unwrap();
        assert_noted(&data.diagnostics, &[odd, "line 3", said]);
        assert_eq!(first_feature(Ok(data))[..3], [0.5, value, 2.5]);
    }
    for (odd, step) in [("about 5", 200), ("5 kg", 200), ("pending", 2)] {
        let text = measurements(odd, step);
        let data = read(&text).unwrap();
        assert_noted(&data.diagnostics, &[odd, "line 3", "read as a missing value"]);
        assert_eq!(data.encoding.feature_names(), ["x", "x (missing)"]);
        assert_eq!(score_text(&data.encoding, &text).unwrap(), data.rows.matrix.to_dense());
    }
    assert_refused(read(measurements("5 kg", 3)), &["line 3", "without a unit"]);
    assert_refused(read(measurements("1,5", 3)), &["line 3", "decimal mark"]);
}

#[test]
fn one_bad_cell_costs_no_other_prediction() {
    let encoding = read("x,day,label\n1,31/01/1970,a\n3,02/02/1970,b\n").unwrap().encoding;
    let text = "x,day\noops,03/01/1970\n5,01/31/1970\n7,soon\n";
    let (found, diagnostics) = score(&encoding, Input::Bytes(text.as_bytes())).unwrap();
    assert_eq!(found, array![[2., 2.], [5., 31.], [7., 31.]]);
    assert_noted(&diagnostics, &["\"x\"", "\"oops\" on line 2", "not a number"]);
    assert_noted(&diagnostics, &["\"soon\" on line 4", "not a date"]);
    assert_refused(score_text(&encoding, "x,day\nred,\nred,\n1,\n"), &["line 2", "not a number"]);
    let american = "x,day\n1,01/31/1970\n1,01/30/1970\n".to_owned() + &"1,01/02/1970\n".repeat(50);
    assert_refused(score_text(&encoding, &american), &["line 2", "another order", "DateOrder"]);
}

#[test]
fn codes_for_no_answer_are_gaps() {
    let empty = read(measurements("", 10)).unwrap().rows.matrix;
    for code in ["-999", "9999", "-9", "999.9"] {
        let data = read(measurements(code, 10)).unwrap();
        assert_eq!(data.rows.matrix, empty, "{code}");
        assert_noted(&data.diagnostics, &[code, "20 rows", "Use"]);
        assert_eq!(score_text(&data.encoding, &format!("x\n{code}\n")).unwrap()[[0, 1]], 1.0);
    }
    for value in ["99", "-998", "1000"] {
        assert_eq!(read(measurements(value, 10)).unwrap().encoding.features(), 1, "{value}");
    }
    let kept = Options { use_anyway: strings(&["x"]), ..Options::default() };
    assert_eq!(first_feature(read_with(measurements("-999", 10), &kept))[1], -999.0);

    let declared = Options { missing: strings(&["-1", "refused"]), ..Options::default() };
    let data =
        read_with("x,plan,label\n1,a,y\n-1.0,Refused,n\n3,-1,n\n5,a,refused\n", &declared).unwrap();
    assert_eq!(
        data.rows.matrix.to_dense(),
        array![[1., 0., 0., 1.], [2., 1., 1., 0.], [3., 0., 1., 0.]]
    );
    assert_eq!(
        score_text(&data.encoding, "x,plan\n-1,refused\n").unwrap(),
        array![[2., 1., 1., 0.]]
    );
}

#[test]
fn a_wild_cell_does_not_drag_the_fill() {
    let cell = |row| match row {
        0 => String::new(),
        1 => "12345678".into(),
        _ => (row % 3).to_string(),
    };
    assert_eq!(first_feature(read(column("x", cell)))[0], 1.0);
}

#[test]
fn dates_of_any_spelling_and_precision_are_days() {
    let encoding = read(table(["2024-01-31", "2024-02-01"])).unwrap().encoding;
    let days = |text: &str| {
        score_text(&encoding, &format!("x,y\n\"{text}\",1\n")).map(|found| found[[0, 0]])
    };
    let april = 19814.0;
    for text in [
        "2024-04",
        "2024/04",
        "04/2024",
        "Apr 2024",
        "Apr-24",
        "2024M04",
        "2024Q2",
        "Q2 2024",
        "2024-W14",
        "2024年4月",
    ] {
        assert_eq!(days(text).unwrap(), april, "{text}");
    }
    for text in [
        "April 21st, 2024",
        "21APR2024",
        "Apr. 21, 2024",
        "4-21-24",
        "21 avril 2024",
        "2024年4月21日",
        "2024-W16-7",
        "21-Apr-24",
    ] {
        assert_eq!(days(text).unwrap(), april + 20.0, "{text}");
    }
    for text in [
        "Sun Apr 21 18:00:00 PDT 2024",
        "Sun Apr 21 20:00:00 +0200 2024",
        "21/Apr/2024:11:00:00 -0700",
        "4/21/2024, 6:00:00 PM",
        "April 21, 2024 at 6:00 p.m.",
        "20240421T180000Z",
        "2024-04-21 18",
        "2024-04-21T20:00:00.000000000+02:00[Europe/Paris]",
    ] {
        assert_eq!(days(text).unwrap(), april + 20.75, "{text}");
    }
    for text in ["1234-05", "2024-13", "1.2.3", "12:30", "555-1234", "A-12", "2024-02-30"] {
        assert_refused(days(text), &["not a date"]);
    }
    assert_eq!(first_feature(read(table(["3/27/2007", "03-07-07"]))), [13599.0, 13579.0]);
}

#[test]
fn dates_never_become_levels_in_silence() {
    let partly = column("x", |row| {
        if row % 2 == 0 {
            format!("2024-01-{:02}", 1 + row % 28)
        } else {
            format!("week {}", row % 28)
        }
    });
    assert_noted(&read(partly).unwrap().diagnostics, &["not read as dates", "\"week 1\""]);
    let short = column("x", |row| format!("24-01-{:02}", 1 + row % 28));
    assert_refused(read(&short), &["\"24-01-01\"", "DateOrder"]);
    let options = Options { date_order: Some(DateOrder::YearFirst), ..Options::default() };
    assert_eq!(first_feature(read_with(&short, &options))[0], 19723.0);
}

#[test]
fn a_level_matches_its_date_or_uuid_in_any_spelling() {
    let options = Options { categorical: strings(&["x"]), ..Options::default() };
    let levels = table(["2024-01-01T00:00:00.000000000", "123e4567e89b12d3a456426614174000"]);
    let encoding = read_with(levels, &options).unwrap().encoding;
    let scored = "x\n123E4567-E89B-12D3-A456-426614174000\n2024-01-01\n";
    assert_eq!(score_text(&encoding, scored).unwrap(), array![[1., 0.], [0., 1.]]);
}

#[test]
fn times_are_seconds_and_durations_are_days() {
    assert_eq!(
        first_feature(read(table(["9:30", "5:00 PM", "36:00:00.5"]))),
        [34200.0, 61200.0, 129600.5]
    );
    let spans = ["1 day, 6:00:00", "12:00:00", "-1 days +18:00:00", "P2DT12H", "3 days"];
    assert_eq!(first_feature(read(table(spans))), [1.25, 0.5, -0.25, 2.5, 3.0]);
}

#[test]
fn short_titles_are_text_but_names_and_serials_are_not() {
    let is_text = |name: &str, cell: fn(usize) -> String| {
        let rows: String =
            (0..200).map(|row| format!("{},{},{}\n", cell(row), row % 7, row % 2)).collect();
        matches!(rule(&read(format!("{name},price,label\n{rows}")).unwrap()), Rule::Words(_))
    };
    assert!(is_text("name", |row| format!("brand{row} {}", ["saw", "pan", "rake"][row % 3])));
    assert!(is_text("title", |row| format!("Brand{row} {}", ["Saw", "Pan", "Rake"][row % 3])));
    assert!(!is_text("Name", |row| format!("Family{row} {}", ["Ann", "Bo", "Cy"][row % 3])));
    assert!(!is_text("title", |row| format!("Order {row}")));
}

#[test]
fn runs_of_characters_have_tf_idf_weights() {
    let options = Options { text: strings(&["x"]), ..Options::default() };
    let data = read_with(table(["Ab", "abc", "b"]), &options).unwrap();
    let view = data.text_view(Terms::Characters).unwrap().unwrap();
    assert_eq!(view.encoding.feature_names(), ["x:a…", "x:…ab…", "x:…b", "x:ab…"]);
    let third = f64::from(3f64.powf(-0.5) as f32);
    let expected = array![[0.5, 0.5, 0.5, 0.5], [third, third, 0., third], [0., 0., 1., 0.]];
    assert_eq!(view.matrix.to_dense(), expected);
    let reloaded = serde_json::from_str(&serde_json::to_string(&view.encoding).unwrap()).unwrap();
    assert_eq!(score_text(&reloaded, "x\nab\nABC\nb\n").unwrap(), expected);
    assert!(read(table([1, 2])).unwrap().text_view(Terms::Words).unwrap().is_none());
}

#[test]
fn text_without_spaces_is_cut_into_characters() {
    let words = ["อาหาร", "กาแฟ", "บริการ", "สะอาด", "ผิดหวัง", "วันนี้", "ร้าน"];
    let data =
        read(column("x", |row| [row, row / 7, row / 49].map(|at| words[at % 7]).concat())).unwrap();
    assert!(data.encoding.feature_names().contains(&"x:…กาแฟ…".into()));
}

#[test]
fn labels_that_are_not_what_they_seem_are_named() {
    let labels = |label: &dyn Fn(usize) -> &'static str| {
        (0..120)
            .map(|row| format!("{},\"{}\"\n", row % 7, label(row)))
            .fold("x,kind\n".to_owned(), |all, row| all + &row)
    };
    let sections = labels(&|row| ["1.1", "1.2", "1.10", "2.1"][row % 4]);
    let data = read(&sections).unwrap();
    assert_eq!(data.encoding.classes(), ["1.1", "1.10", "1.2", "2.1"]);
    assert_eq!(
        ["1.1", "1.10", "+1.1"].map(|text| data.encoding.class_of(text)),
        [0, 1, 0].map(Some)
    );
    let formatted = read(labels(&|row| ["0.5", "0.50", "1", "1.0"][row % 4])).unwrap();
    assert_eq!(formatted.encoding.classes(), ["0.5", "1"]);
    assert_noted(&formatted.diagnostics, &["\"0.50\"", "ExactSpelling"]);
    let exact = Options { exact_spelling: true, ..Options::default() };
    let padded = labels(&|row| ["07", "7", "7.0", "8"][row % 4]);
    assert_eq!(read_with(padded, &exact).unwrap().encoding.classes(), ["7", "07", "8"]);

    let stray =
        |every| labels(&move |row| if row % every == 9 { "Kind" } else { ["cat", "dog"][row % 2] });
    assert_refused(read(stray(120)), &["line 11", "\"Kind\"", "stray header"]);
    assert_noted(&read(stray(20)).unwrap().diagnostics, &["\"Kind\" (6 rows)", "stray header"]);
    for both in ["cat;dog", "cat, ox", "['cat', 'dog']", "dog cat"] {
        let data = read(labels(&|row| ["cat", "dog", both][row % 3])).unwrap();
        assert_noted(&data.diagnostics, &["several labels", "40 rows"]);
    }
    let grades = read(labels(&|row| ["good", "very good", "Sci/Tech"][row % 3])).unwrap();
    assert_eq!(grades.diagnostics.len(), 1, "{:?}", grades.diagnostics);
}

#[test]
fn weights_too_large_to_sum_are_blamed_on_their_column() {
    let options = Options { weight: Some("w".into()), ..Options::default() };
    assert_refused(
        read_with("a,w,label\n1,1,1\n2,1e307,0\n", &options),
        &["line 3", "\"w\"", "\"1e307\""],
    );
}

#[test]
fn times_are_dates_or_numbers_and_no_feature() {
    let options = Options { time: Some("t".into()), ..Options::default() };
    let with =
        |first, second| read_with(format!("t,x,label\n{first},1,a\n{second},2,b\n"), &options);
    let data = with("02/01/1970", "31/01/1970").unwrap();
    assert_eq!((data.rows.times, data.encoding.features()), (Some(vec![1.0, 30.0]), 1));
    assert_eq!(with("2019", "2020.5").unwrap().rows.times, Some(vec![2019.0, 2020.5]));
    for other in ["", "soon", "7"] {
        assert_refused(with("2024-01-31", other), &["line 3", "\"t\"", "not a date or a number"]);
    }
}
