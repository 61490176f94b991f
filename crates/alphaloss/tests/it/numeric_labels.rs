//! `alphaloss audit --regress`

use crate::sandbox::Sandbox;

#[test]
fn a_price_that_is_ten_times_too_large_comes_first() {
    let sandbox = Sandbox::empty();
    let line = |row: usize| {
        let (size, age) = (row * 37 % 101, row * 13 % 17);
        let price = (500 + 3 * size - 5 * age) as f64 + (row * 7 % 11) as f64 / 8.0;
        match row {
            42 => format!("{size},{age},{}\n", 10.0 * price),
            7 => format!("{size},{age},\n"),
            _ => format!("{size},{age},{price}\n"),
        }
    };
    sandbox.write(
        "houses.csv",
        format!("size,age,price\n{}", (1..=200).map(line).collect::<String>()),
    );
    sandbox.refuses("audit houses.csv --label price", &["--regress"]);

    let printed = sandbox.run("audit houses.csv --label price --regress --keep size");
    let table = printed.says(&["1 of 199 labels", "row 42 has"]).table();
    assert_eq!(
        [&table.texts("row")[0], &table.texts("size")[0], &table.texts("row")[199]],
        ["42", "39", "7"]
    );
    assert!((table.texts("suggested")[0].parse::<f64>().unwrap() - 608.0).abs() < 1.0);
    let json = sandbox.run("audit houses.csv --label price --regress --json").json();
    assert_eq!(json["flagged_rows"].as_array().map(Vec::len), Some(1));
}
