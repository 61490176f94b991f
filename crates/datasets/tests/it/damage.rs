//! Seeded fuzzing: damaged input gives an error or consistent rows, and never a panic.
//!
//! `FUZZ_ROUNDS` sets the number of mutants of each sample.

use datasets::{Encoding, Input, Options, Target, Task};
use ndarray_rand::rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::saved::{FIRST_FORM, SCORED};
use crate::{path, read_with, score, strings};

const PIECES: [&str; 36] = [
    "\"",
    "\"\"",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    ":",
    "#",
    ".",
    "-",
    "e",
    "0",
    "1",
    "9999999999",
    "1e999",
    "1e308",
    "NA",
    "é",
    "\u{a0}",
    "qid:",
    "(",
    "%",
    "$",
    "\0",
    "31/01/2024",
    "true",
    "Total",
    "[",
    "]",
    "{",
    "<",
    "T12:30",
    "-999",
    "\n,,\n",
];

fn for_each_mutant(sample: &[u8], check: impl Fn(&[u8], u64)) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let (mut rng, mut bytes) = (ChaCha8Rng::seed_from_u64(seed), sample.to_vec());
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..=bytes.len());
            let end =
                bytes.len().min(start + [0, 0, 1, 1, 1, 4, 30, 1000].choose(&mut rng).unwrap());
            // Binary formats have offsets, so only damage that moves nothing gets far into them.
            if seed % 2 == 1 && str::from_utf8(sample).is_err() {
                bytes.iter_mut().skip(start).take(1).for_each(|byte| *byte = rng.random());
                continue;
            }
            let piece = match rng.random_range(0..8) {
                0 => Vec::new(),
                1 => bytes[start..end].repeat(2),
                2 => vec![rng.random()],
                _ => PIECES.choose(&mut rng).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(start..end, piece);
        }
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&bytes, seed)));
        assert!(outcome.is_ok(), "seed {seed}: {}", bytes.escape_ascii());
    }
}

fn fuzz(sample: &[u8], options: &Options) {
    let original = read_with(sample, options).unwrap().encoding;
    for_each_mutant(sample, |bytes, seed| {
        if let Ok((features, _)) = score(&original, Input::Bytes(bytes)) {
            assert!(features.iter().all(|value| value.is_finite()));
        }
        original
            .labelled_batches(Input::Bytes(bytes), options)
            .into_iter()
            .flatten()
            .for_each(drop);
        let options = if seed % 4 == 0 {
            &Options { keep: strings(&["*"]), task: Task::Numbers, ..Options::default() }
        } else {
            options
        };
        let Ok(data) = read_with(bytes, options) else {
            return;
        };
        let (rows, features) = data.rows.matrix.dim();
        assert_eq!(features, data.encoding.feature_kinds().len());
        assert!(data.rows.matrix.to_dense().iter().all(|value| value.is_finite()));
        if let Target::Classes(classes) = &data.rows.target {
            assert!(
                classes.len() == rows
                    && classes
                        .iter()
                        .all(|&class| (class as usize) < data.encoding.classes().len())
            );
        }
        assert_eq!(
            serde_json::from_str::<Encoding>(&serde_json::to_string(&data.encoding).unwrap())
                .unwrap(),
            data.encoding
        );
    });
}

#[test]
fn damaged_text() {
    let mixed = "price,since,member,\"a, note\",plan,label\n$1.5,2024-01-02,true,\"one \"\"two\"\"\nthree\",a,0\n\
                 ,2024-03-04T05:06Z,false,naïve café,b,1\n(7),NA,true,three,a,1\n";
    fuzz(mixed.as_bytes(), &Options { text: strings(&["a, note"]), ..Options::default() });
    for text in [
        "Title;;\r\nx;y;label\r\n1,5;1.234,5;a\r\n-2;3;b\r\n",
        "1\t\"a\tx\n2\tb\ty\n3\tb\tx\n",
        "1 2 0\n3  4.5 1\n",
    ] {
        fuzz(text.as_bytes(), &Options::default());
    }
    let exported = "Q,,R\nx,x,label\n[1 2],1 days 02:00:00,1.1\n[3 4],P1DT2H,1.10\n\nSum: 7\n";
    let dates = "a,b,label\nSun Apr 21 18:00:00 PDT 2024,2024-W14,a\n21 März 2024,2024Q2,b\n";
    for text in [exported, dates, "__label__a กาแฟ ดี\n__label__b กาแฟ x\n"] {
        fuzz(text.as_bytes(), &Options::default());
    }
    fuzz(b"+1 qid:1 1:0.5 3:1e-3 # a\n-1 qid:2 0:1 2:-7\n1 qid:1\n", &Options::default());
}

#[test]
fn damaged_arrays() {
    let options = Options { task: Task::Unlabelled, ..Options::default() };
    fuzz(&[0, 0, 0x0b, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 0, 1, 0, 2, 255, 3, 0, 4], &options);
    let npy = ["files/gap.npy", "files/labels.npy"].into_iter().filter(|_| cfg!(feature = "npy"));
    for file in npy.chain(["cases/idx-bad-download/labels-idx1-ubyte.gz"]) {
        fuzz(&std::fs::read(path(file)).unwrap(), &options);
    }
}

#[cfg(feature = "json")]
#[test]
fn damaged_json_lines() {
    let lines = "{\"x\": 1.5, \"u\": {\"v\": [1, NaN]}, \"label\": \"\\u00e9\"}\n{\"x\": null, \"label\": [\"b\"]}\n";
    fuzz(lines.as_bytes(), &Options::default());
}

#[cfg(any(feature = "excel", feature = "feather", feature = "parquet"))]
fn fuzz_file(name: &str) {
    fuzz(&std::fs::read(path(&format!("files/{name}"))).unwrap(), &Options::default());
}

#[cfg(feature = "parquet")]
#[test]
fn damaged_parquet() {
    ["table.parquet", "lists.parquet"].into_iter().for_each(fuzz_file);
}

#[cfg(feature = "feather")]
#[test]
fn damaged_feather() {
    fuzz_file("typed.feather");
}

#[cfg(feature = "excel")]
#[test]
fn damaged_workbooks() {
    ["typed.xlsx", "typed.xls"].into_iter().for_each(fuzz_file);
}

/// A zip archive's checksums stop most damage, so the sheet is damaged inside a sound archive.
#[cfg(feature = "excel")]
#[test]
fn damaged_sheets() {
    use std::io::{Cursor, Read, Write};

    let name = "xl/worksheets/sheet2.xml";
    let book =
        || zip::ZipArchive::new(std::fs::File::open(path("files/typed.xlsx")).unwrap()).unwrap();
    let mut sheet = Vec::new();
    book().by_name(name).unwrap().read_to_end(&mut sheet).unwrap();
    for_each_mutant(&sheet, |sheet, _| {
        let (mut book, mut copy) = (book(), zip::ZipWriter::new(Cursor::new(Vec::new())));
        let (parts, skipped) = (book.len(), book.index_for_name(name));
        for index in (0..parts).filter(|&index| Some(index) != skipped) {
            copy.raw_copy_file(book.by_index_raw(index).unwrap()).unwrap();
        }
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        copy.start_file(name, stored).unwrap();
        copy.write_all(sheet).unwrap();
        if let Ok(data) = read_with(copy.finish().unwrap().into_inner(), &Options::default()) {
            assert!(data.rows.matrix.to_dense().iter().all(|value| value.is_finite()));
        }
    });
}

#[test]
fn damaged_encodings() {
    for_each_mutant(FIRST_FORM.as_bytes(), |bytes, _| {
        if let Ok(encoding) = serde_json::from_slice::<Encoding>(bytes) {
            assert_eq!(encoding.feature_names().len(), encoding.features());
            assert!(
                score(&encoding, Input::Bytes(SCORED.as_bytes()))
                    .iter()
                    .flat_map(|scored| &scored.0)
                    .all(|value| value.is_finite())
            );
        }
    });
}
