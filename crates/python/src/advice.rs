//! The readers' remedies, as a Python user takes them.

use std::fmt::Display;

use datasets::{Diagnostic, Remedy};

/// The message, followed by those remedies that apply to a data frame.
pub fn advised(message: impl Display, remedies: &[Remedy]) -> String {
    let worded: Vec<_> = remedies.iter().filter_map(|&remedy| worded(remedy)).collect();
    match worded[..] {
        [] => message.to_string(),
        _ => format!("{message}; {}", worded.join(", or ")),
    }
}

pub fn told(diagnostic: &Diagnostic) -> String {
    advised(diagnostic, diagnostic.remedies())
}

fn worded(remedy: Remedy) -> Option<&'static str> {
    match remedy {
        Remedy::Decimal => Some("convert the column to numbers"),
        Remedy::DateOrder => Some("convert the column to dates"),
        Remedy::ExactSpelling => Some("rename a value to keep it apart"),
        Remedy::Missing => Some("replace it by NaN if it is missing"),
        Remedy::Ignore => Some(r#"columns={name: "ignore"} leaves the column out"#),
        Remedy::Use => Some(r#"columns={name: "use"} takes a column as it is"#),
        Remedy::Text => Some(r#"columns={name: "text"} reads a column's words"#),
        Remedy::Categorical => Some(r#"columns={name: "categorical"} makes a level of each value"#),
        // A frame has no layout, and its labels come separately.
        Remedy::Encoding
        | Remedy::Separator
        | Remedy::Quotes
        | Remedy::PlainQuotes
        | Remedy::SkipLines
        | Remedy::Header
        | Remedy::NoHeader
        | Remedy::Sheet
        | Remedy::Label
        | Remedy::LabelsFile
        | Remedy::Regress => None,
    }
}
