//! Prints a page with one of everything: `cargo run --example gallery > gallery.html`.

use report::{Axis, Bars, Cell, Document, Picture, Plot, Series, Surface, Table};

fn main() -> report::Result<()> {
    let sizes = || (0..=8).map(|step| 10f64.powf(f64::from(step) / 2.0));
    let error = |rows: f64| 0.4 / rows.sqrt();
    let learning = Series::line("test", sizes().map(|n| (n, error(n))))
        .band(sizes().map(|n| (n, 0.8 * error(n), 1.2 * error(n))))
        .markers();
    let stairs = Series::step("training", sizes().map(|n| (n, error(n) / 2.0))).dashed();
    let bowl = Surface::new("height", (-2.0, 2.0), (-1.0, 3.0), |x, y| {
        (1.0 - x).powi(2) + 5.0 * (y - x * x).powi(2)
    });
    let gradient: Vec<u8> = (0..=255).collect();

    let mut page = Document::new("Gallery");
    page.paragraph("Every number here is made up, and <b>this</b> stays text.")
        .facts([("Rows", "10,000"), ("Accuracy", "99.6%")])
        .note("A note", "For a verdict or a warning.")
        .heading("Figures")
        .figure(
            Plot::new("Lines", Axis::new("rows").log(), Axis::new("error").percent())
                .all_series([learning, stairs])
                .caption("With a band, on a logarithmic axis."),
        )
        .figure(
            Plot::new("Contours", "x", "y")
                .surface(bowl)
                .series(Series::scatter("minimum", [(1.0, 1.0)]).colour(1)),
        )
        .figure(Bars::new("Bars").bar("age", 0.8, "+0.8").bar("fare", -0.3, "-0.3"))
        .heading("Tables")
        .table(
            Table::confusion(&["cat", "dog"], &[48.0, 2.0, 7.0, 43.0], |rows| rows.to_string())?
                .caption("A confusion matrix"),
        )
        .table(
            Table::new(["Name", "Picture"])
                .row([Cell::new("gradient"), Picture::new(16, 16, &gradient)?.into()]),
        );
    print!("{}", page.to_html());
    Ok(())
}
