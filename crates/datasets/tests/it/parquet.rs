//! Parquet, as PyArrow writes it.

use datasets::{Dataset, Input, Options, Task};
use ndarray::{Array2, array};

use crate::{assert_noted, assert_refused, path, read, read_with, strings};

#[test]
fn every_type_and_codec_reads_as_the_same_csv_does() {
    let csv = read(
        "count,size,price,member,day,seen,plan,label
         1,0.1,1.25,true,2024-01-01,2024-01-01T06:00,basic,no
         ,0.2,-2.1,false,2024-01-02,2024-01-02T06:00,,yes
         3,,3,,2024-01-03,2024-01-03T06:00,plus,yes
         4000000000,0.7,4.99,true,2024-01-04,2024-01-04T06:00,basic,no",
    )
    .unwrap();
    let bytes = std::fs::read(path("files/table.parquet")).unwrap();
    let data =
        read_with(&bytes, &Options { ignore: strings(&["tags"]), ..Options::default() }).unwrap();
    assert_eq!(data.encoding.feature_names(), csv.encoding.feature_names());
    assert_eq!((data.rows.matrix, data.rows.target), (csv.rows.matrix, csv.rows.target));
    assert!(read(&bytes).unwrap().encoding.feature_names().contains(&"tags=b, c".into()));
    assert_refused(read(&bytes[..bytes.len() / 2]), &["not valid Parquet"]);
}

#[test]
fn threads_do_not_read_each_others_pages() {
    let expected =
        Array2::from_shape_fn((3000, 8), |(row, column)| (row * (column + 1) % 97) as f64);
    let options = Options { task: Task::Unlabelled, ..Options::default() };
    for _ in 0..10 {
        assert_eq!(
            Dataset::read(Input::path(&path("files/pages.parquet")), &options)
                .unwrap()
                .rows
                .matrix
                .to_dense(),
            expected
        );
    }
}

#[test]
fn rarer_types_have_their_values() {
    let options = Options::default();
    let data = Dataset::read(Input::path(&path("files/kinds.parquet")), &options).unwrap();
    assert_eq!(
        data.encoding.feature_names(),
        ["half", "wide", "small", "large", "legacy", "point.x"]
    );
    assert_eq!(
        data.rows.matrix.to_dense(),
        array![[0.5, -1.5, 90., 90., -0.25, 1.], [-3., 2f64.powi(200), 43200., 43200., 0.5, 2.]]
    );
    assert_eq!(data.encoding.classes(), ["0.1", "0.2"]);
    assert_refused(
        Dataset::read(Input::path(&path("files/brotli.parquet")), &options),
        &["Brotli", "Snappy"],
    );
}

#[test]
fn the_index_of_a_pandas_frame_is_no_label_and_no_feature() {
    let data =
        Dataset::read(Input::path(&path("files/pandas.parquet")), &Options::default()).unwrap();
    assert_eq!(data.encoding.label().unwrap().name, "sold");
    assert_eq!(data.encoding.feature_names(), ["x"]);
    assert_noted(&data.diagnostics, &["identifiers", "__index_level_0__", "shop"]);
}
