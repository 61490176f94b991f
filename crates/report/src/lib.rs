//! Documents of text, tables and plots, rendered as one self-contained HTML page or as Markdown.
//!
//! Build a [`Document`] from [`Table`]s, [`Plot`]s and [`Bars`]. Every string is plain text
//! wherever it goes, so a class name or a cell from a user's file cannot become markup. The page
//! has no scripts and loads nothing. Its plots stretch to the screen while their text keeps its
//! size, and their colours are safe for colour-blind readers.
//!
//! ```
//! use report::{Axis, Document, Plot, Series, Table};
//!
//! let accuracy = [(1.0, 0.91), (10.0, 0.97), (100.0, 0.99)];
//! let mut document = Document::new("Training");
//! document
//!     .heading("Accuracy")
//!     .paragraph("Class <b> against the rest.")
//!     .table(Table::new(["Rows", "Accuracy"]).row(["100", "99%"]))
//!     .figure(
//!         Plot::new("Learning curve", Axis::new("rows").log(), Axis::new("accuracy").percent())
//!             .series(Series::line("test", accuracy).markers()),
//!     );
//!
//! assert!(document.to_html().contains("Class &lt;b&gt; against"));
//! assert_eq!(document.to_markdown("figures").images[0].0, "learning-curve.svg");
//! ```

mod document;
mod error;
mod figure;
mod html;
mod markdown;
mod picture;
mod table;
mod text;

pub use document::Document;
pub use error::{Error, Result};
pub use figure::{Axis, Bars, Figure, Plot, Series, Surface};
pub use markdown::Markdown;
pub use picture::Picture;
pub use table::{Cell, Table};
pub use text::{percent, shortened, significant, thousands};
