//! What a user can ask for to get past an error or to undo a decision.

/// One setting of [`Options`](crate::Options) that would help. Each interface words it in its own
/// terms, and leaves out those that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Name the encoding of the text.
    Encoding,
    /// Name the character between cells.
    Separator,
    /// Say what quotes mean.
    Quotes,
    /// Read quotes as plain text.
    PlainQuotes,
    /// Give the number of lines above the table.
    SkipLines,
    /// Say that the first row, and no other, holds names.
    Header,
    /// Say that there is no header, so that columns are found by position.
    NoHeader,
    /// Name the sheet of a workbook.
    Sheet,
    /// Name the decimal mark.
    Decimal,
    /// Name the order of day, month and year.
    DateOrder,
    /// Name the label's column.
    Label,
    /// Give a file of labels.
    LabelsFile,
    /// Read the labels as numbers to predict.
    Regress,
    /// Take every label and level as it is spelled.
    ExactSpelling,
    /// Declare a text to mean a missing value.
    Missing,
    /// Leave the column out.
    Ignore,
    /// Use the column as it is.
    Use,
    /// Read the column as text.
    Text,
    /// Read the column as a category.
    Categorical,
}
