use std::io::Cursor;

use report::*;

#[test]
fn ragged_rows_are_padded_and_figures_set_right() {
    let table = Table::new(["a", "b"]).row(["x"]).row(["y", "12 ms", "yes"]);
    let expected = "| a | b |  |\n| --- | --: | --- |\n| x |  |  |\n| y | 12 ms | yes |\n";
    assert_eq!(table.to_markdown(), expected);
}

#[test]
fn a_confusion_matrix_has_a_row_for_each_actual_class() {
    let table =
        Table::confusion(&["a", "b"], &[1200.0, 3.0, 0.0, 0.0], |rows| thousands(rows as usize))
            .unwrap();
    assert!(table.to_markdown().ends_with("| **a** | 1,200 | 3 |\n| **b** | 0 | 0 |\n"));
    // A class without rows has no shares to shade.
    assert_eq!(Document::new("").table(table).to_html().matches("background:#").count(), 2);
}

#[test]
fn a_heat_map_is_palest_at_its_least_value() {
    let table = Table::heat_map("", &["r"], &["a", "b"], &[7.0, 5.0], |value| value.to_string());
    let html = Document::new("").table(table.unwrap()).to_html();
    assert_eq!(html.matches("background:#f7fbff").count(), 1);
    assert!(html.contains(r#"background:#f7fbff;color:#000">5<"#));
}

#[test]
fn a_picture_decodes_to_its_pixels() {
    let pixels = [0, 50, 100, 150, 200, 255];
    let mut document = Document::new("");
    document.table(Table::new(["digit"]).row([Picture::new(3, 2, &pixels).unwrap()]));
    assert!(document.to_html().contains("src=\"data:image/png;base64,iVBOR"));

    let (_, file) = document.to_markdown("figures").images.remove(0);
    let mut decoded = [0; 6];
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    assert_eq!(reader.next_frame(&mut decoded).unwrap().width, 3);
    assert_eq!(decoded, pixels);
}

#[test]
fn data_of_the_wrong_shape_is_refused() {
    assert!(matches!(
        Table::confusion(&["a", "b"], &[1.0], |rows| rows.to_string()),
        Err(Error::Shape { .. })
    ));
    assert!(matches!(Picture::new(2, 2, &[0; 3]), Err(Error::Shape { .. })));
    assert!(matches!(Picture::new(0, 0, &[]), Err(Error::Picture(_))));
}
