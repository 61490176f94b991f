//! Files of many blocks, against independent readers.

use datasets::{Input, Options, Target, limits};
use ndarray_rand::rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{assert_refused, read, read_with, score, strings};

#[test]
fn cells_and_lines_agree_with_the_csv_crate() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (style, terminator) in [
        (csv::QuoteStyle::Necessary, csv::Terminator::CRLF),
        (csv::QuoteStyle::Always, csv::Terminator::Any(b'\n')),
    ] {
        let mut writer = csv::WriterBuilder::new()
            .quote_style(style)
            .terminator(terminator)
            .from_writer(Vec::new());
        writer.write_record(["x", "a", "b", "label"]).unwrap();
        let mut line = 2;
        let mut lines = Vec::new();
        for row in 0..30_000 {
            let mut cell = || {
                (0..rng.random_range(0..9))
                    .map(|_| *["é", "\"", ",", "\n", "word", " ", "1.5"].choose(&mut rng).unwrap())
                    .collect::<String>()
            };
            let record = [(row % 9).to_string(), cell(), cell(), (row % 2).to_string()];
            writer.write_record(&record).unwrap();
            lines.push(line);
            line += 1 + record.concat().matches('\n').count() as u64;
        }
        let bytes = writer.into_inner().unwrap();
        let rows = read_with(
            &bytes,
            &Options { keep: strings(&["*"]), ignore: strings(&["a", "b"]), ..Options::default() },
        )
        .unwrap()
        .rows;
        assert_eq!(rows.matrix.dim().0, lines.len());
        for (row, record) in csv::Reader::from_reader(&bytes[..]).records().enumerate() {
            assert!(
                record
                    .unwrap()
                    .iter()
                    .map(str::trim)
                    .eq(rows.kept.iter().map(|column| column.get(row))),
                "row {row}"
            );
            assert_eq!(rows.origins.line(row), Some(lines[row]));
        }
    }
}

#[test]
fn numbers_agree_with_the_standard_library() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let number = |row| {
        let (value, digits) = (
            rng.random_range(-1.0..1.0) * 10f64.powi(rng.random_range(-9..19)),
            rng.random_range(0..18),
        );
        if row % 5 == 0 { format!("{value:.digits$e}") } else { format!("{value:.digits$}") }
    };
    // Ties between two doubles, and the ends of each path.
    let edges = [
        "4503599627370497.5",
        "4503599627370498.5",
        "4503599627370498.501",
        "9.999999999999999999",
        "0.0000000000000000",
        ".5",
    ];
    let numbers: Vec<_> = (0..40_000).map(number).chain(edges.map(String::from)).collect();
    let expected: Vec<f64> = numbers.iter().map(|number| number.parse().unwrap()).collect();
    let file = |line: fn(&str, usize) -> String| {
        numbers.iter().enumerate().map(|(row, number)| line(number, row % 2)).collect::<String>()
    };
    for text in [
        file(|number, label| format!("{number},{label}\n")),
        file(|number, label| format!("{};{label}\n", number.replace('.', ","))),
        file(|number, label| format!("{label} 1:{number}\n")),
    ] {
        assert!(read(text).unwrap().rows.matrix.to_dense().iter().eq(&expected));
    }
}

#[test]
fn threads_blocks_and_batches_change_nothing() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut row = |row: usize| {
        let size =
            if row.is_multiple_of(97) { String::new() } else { rng.random::<f64>().to_string() };
        // The last column looks numeric for several blocks.
        let rooms = if row > 30_000 && row.is_multiple_of(3) {
            "many".to_owned()
        } else {
            (row % 3).to_string()
        };
        format!(
            "{size},w{} w{},{rooms},{}\n",
            rng.random_range(0..9),
            rng.random_range(0..9),
            row % 2
        )
    };
    let text: String = std::iter::once("size,note,rooms,label\n".to_owned())
        .chain((0..60_000).map(&mut row))
        .collect();
    let options = Options { text: strings(&["note"]), ..Options::default() };
    let on = |threads, text: &str| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| read_with(text, &options).unwrap())
    };
    let (one, many) = (on(1, &text), on(5, &text.replace('\n', "  \r\n")));
    assert!(one.encoding == many.encoding && one.rows.matrix == many.rows.matrix);
    assert_eq!(one.encoding.feature_name(one.encoding.features() - 1), "rooms=many");
    assert!(one.rows.target == Target::Classes((0..60_000).map(|row| row % 2).collect()));
    assert!(one.encoding.batches(Input::Bytes(text.as_bytes()), &options).unwrap().count() > 1);
    assert!(
        score(&one.encoding, Input::Bytes(text.as_bytes())).unwrap().0
            == one.rows.matrix.to_dense()
    );
    let late = format!("{text}oops,w1,1,0\n");
    let scored = score(&one.encoding, Input::Bytes(late.as_bytes())).unwrap().1;
    for diagnostics in [scored, read(late).unwrap().diagnostics] {
        crate::assert_noted(&diagnostics, &["line 60002", "\"size\""]);
    }
}

#[test]
fn a_long_file_drops_identifiers_and_unlabelled_rows() {
    let row = |row: usize| format!("k{row},{},{}\n", row % 5, ["a", "b", ""][row % 3]);
    let data =
        read(format!("code,x,label\n{}", (0..300_000).map(row).collect::<String>())).unwrap();
    crate::assert_noted(&data.diagnostics, &["identifiers", "code"]);
    let expected = (0..300_000).filter(|row| row % 3 < 2).map(|row| f64::from(row % 5));
    assert!(data.rows.matrix.to_dense().into_iter().eq(expected));
}

#[test]
fn cells_and_runs_of_gaps_may_outgrow_a_block() {
    let (cell, gaps) = ("line\n".repeat(200_000), ",\n".repeat(200_000));
    let encoding = read("x,label\n1,a\n3,b\n").unwrap().encoding;
    let text = format!("x,note\n{}5,\"{cell}\"\n{gaps}7,\n{gaps}", "1,a\n".repeat(99));
    let expected = [vec![1.0; 99], vec![5.0], vec![2.0; 200_000], vec![7.0]].concat();
    assert!(score(&encoding, Input::Bytes(text.as_bytes())).unwrap().0.into_iter().eq(expected));
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(read("1,".repeat(limits::COLUMNS + 1)), &["columns", "limit"]);
    assert_refused(read(vec![b'x'; limits::LINE_BYTES + (8 << 20)]), &["line", "limit"]);
    assert_refused(
        read((0..200_000).map(|row| format!("{},c{row}\n", row % 2)).collect::<String>()),
        &["too many to be classes"],
    );
}
