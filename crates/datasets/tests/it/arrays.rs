//! IDX and npy.

use datasets::{Images, MnistPart};

use crate::{assert_refused, path, read};

fn images(images: &str, labels: &str) -> datasets::Result<Images> {
    let folder = path("cases/idx-bad-download");
    Images::read(folder.join(images), folder.join(labels))
}

#[test]
fn the_content_decides_whether_idx_is_unpacked() {
    for file in [
        "images-idx3-ubyte",
        "images-idx3-ubyte.gz",
        "already-unpacked-idx3-ubyte.gz",
        "still-packed.idx3-ubyte",
    ] {
        let Images { pixels, labels } = images(file, "labels-idx1-ubyte.gz").unwrap();
        assert_eq!(
            (pixels.dim(), pixels.mapv(u32::from).sum(), &labels[..5]),
            ((60, 64), 254_916, &[1, 1, 0, 2, 1][..])
        );
    }
}

#[test]
fn bad_downloads_are_refused() {
    let (good_images, good_labels) = ("images-idx3-ubyte", "labels-idx1-ubyte");
    for (file, cause) in [
        ("web-page-idx3-ubyte.gz", "HTML page"),
        ("empty-idx3-ubyte", "is empty"),
        ("cut-short-idx3-ubyte", "3856 bytes, by its header, but holds 2000"),
        ("cut-short-idx3-ubyte.gz", "gzip stream is incomplete"),
    ] {
        assert_refused(images(file, good_labels), &[file, cause]);
    }
    assert_refused(
        images(good_images, "fewer-labels-idx1-ubyte"),
        &["60 images", "50 labels", "fewer-labels-idx1-ubyte"],
    );
    assert_refused(images(good_labels, good_images), &["swapped"]);
    assert_refused(
        read([0, 0, 8, 3, 255, 0, 0, 0, 0, 0, 0, 28, 0, 0, 0, 28, 7]),
        &["should hold 3354101022736 bytes"],
    );
}

#[test]
fn a_packed_header_earns_no_memory() {
    use std::io::Write;

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&[0, 0, 8, 3, 255, 0, 0, 0, 0, 0, 0, 28, 0, 0, 0, 28, 7]).unwrap();
    let options = datasets::Options { task: datasets::Task::Unlabelled, ..Default::default() };
    assert_refused(
        crate::read_with(gzip.finish().unwrap(), &options),
        &["3354101022736 bytes, by its header, but holds 17"],
    );
}

#[test]
fn promised_rows_are_compared_with_the_labels_before_any_is_read() {
    use std::io::Write;

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&[0, 0, 8, 3, 128, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 7]).unwrap();
    let labels_file = Some(path("cases/idx-bad-download/labels-idx1-ubyte"));
    let options = datasets::Options { labels_file, ..Default::default() };
    assert_refused(
        crate::read_with(gzip.finish().unwrap(), &options),
        &["2147483648 images", "60 labels"],
    );
}

#[test]
fn labels_come_as_numpy_and_pandas_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let header = "{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }\n";
    let npy = [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0], header.as_bytes(), &[1, 0, 1]];
    let saved = [b"0\nTrue\nFalse\nTrue\n".to_vec(), b",0\n0,true\n1,false\n2,true\n".to_vec()];
    for bytes in saved.into_iter().chain(cfg!(feature = "npy").then(|| npy.concat())) {
        let file = folder.path().join("labels");
        std::fs::write(&file, bytes).unwrap();
        let options = datasets::Options { labels_file: Some(file), ..Default::default() };
        let data = crate::read_with([0, 0, 8, 1, 0, 0, 0, 3, 5, 6, 7], &options).unwrap();
        assert_eq!(data.encoding.class_of("True"), Some(1));
        assert_eq!(data.rows.target, datasets::Target::Classes(vec![1, 0, 1]));
    }
}

#[test]
fn the_shipped_digits_are_all_there() {
    for (part, counts) in [(MnistPart::Train, [6742, 6265]), (MnistPart::Test, [1135, 1028])] {
        let images = Images::mnist(path("../../../datasets/mnist-1-7"), part).unwrap();
        assert_eq!(
            [1, 7].map(|digit| images.of_classes(&[digit]).unwrap().pixels.dim()),
            counts.map(|count| (count, 784))
        );
    }
}

#[cfg(feature = "npy")]
#[test]
fn npy_of_every_type_and_order_reads_the_same() {
    use datasets::{Dataset, Input, Matrix, Options, Target};
    use ndarray::array;

    let options = Options { labels_file: Some(path("files/labels.npy")), ..Options::default() };
    let train =
        |name: &str| Dataset::read(Input::path(&path(&format!("files/{name}.npy"))), &options);
    for name in ["u8", "i16-big", "i64", "f32", "f16-version-2", "f16-version-3", "fortran"] {
        let data = train(name).unwrap();
        assert_eq!(
            data.rows.matrix.to_dense(),
            array![[1., 2., 3.], [4., 5., 7.], [9., 8., 0.], [2., 2., 1.]],
            "{name}"
        );
        assert_eq!(matches!(data.rows.matrix, Matrix::U8(_)), name == "u8");
        assert_eq!(data.encoding.classes(), ["bête", "chat"]);
        assert_eq!(data.rows.target, Target::Classes(vec![1, 0, 1, 0]));
    }
    assert_eq!(train("gap").unwrap().rows.matrix.to_dense().row(1), array![4., 1., 5., 7.]);
    let encoding = train("u8").unwrap().encoding;
    assert_eq!(
        crate::score(&encoding, Input::path(&path("files/gap.npy"))).unwrap().0.row(1),
        array![4., 5., 7.]
    );
    assert_eq!(crate::score_text(&encoding, "5,6,8\n").unwrap(), array![[5., 6., 8.]]);
    let bytes = Options { labels_file: Some(path("files/byte-labels.npy")), ..Options::default() };
    let data = Dataset::read(Input::path(&path("files/u8.npy")), &bytes).unwrap();
    assert_eq!(data.encoding.classes(), ["cat", "ox"]);
    assert_refused(train("objects"), &["objects"]);
    assert_refused(
        Dataset::read(Input::path(&path("files/u8.npy")), &Options::default()),
        &["LabelsFile"],
    );
}
