//! What is rendered, as independent XML, Markdown and PNG parsers read it.

mod figures;
mod tables;
mod text;
