//! The parts of a document, in order.

use crate::text::plain;
use crate::{Figure, Table};

/// A titled sequence of blocks. Every method takes plain text.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Heading(String),
    Subheading(String),
    Paragraph(String),
    Note { title: String, text: String },
    List(Vec<String>),
    Facts(Vec<(String, String)>),
    Tables(Vec<Table>),
    Figures(Vec<Figure>),
}

impl Document {
    /// An empty document.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: plain(title), blocks: Vec::new() }
    }

    /// Starts a section. A page with five or more gets a table of contents.
    pub fn heading(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(Block::Heading(plain(text)))
    }

    /// Starts a part of a section.
    pub fn subheading(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(Block::Subheading(plain(text)))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push(Block::Paragraph(plain(text)))
    }

    /// Adds a paragraph that stands out, under a bold title: a verdict or a warning.
    pub fn note(&mut self, title: impl AsRef<str>, text: impl AsRef<str>) -> &mut Self {
        let (title, text) = (plain(title), plain(text));
        self.push(Block::Note { title, text })
    }

    /// Adds a bulleted list.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.push(Block::List(items.into_iter().map(plain).collect()))
    }

    /// Adds a row of headline figures, each a label and a value.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> &mut Self {
        let facts = facts.into_iter().map(|(label, value)| (plain(label), plain(value)));
        self.push(Block::Facts(facts.collect()))
    }

    /// Adds a table. Tables that follow one another sit side by side if they fit.
    pub fn table(&mut self, table: Table) -> &mut Self {
        match self.blocks.last_mut() {
            Some(Block::Tables(tables)) => tables.push(table),
            _ => self.blocks.push(Block::Tables(vec![table])),
        }
        self
    }

    /// Adds a [`Plot`](crate::Plot) or [`Bars`](crate::Bars). Figures that follow one another sit
    /// side by side on a wide screen.
    pub fn figure(&mut self, figure: impl Into<Figure>) -> &mut Self {
        match self.blocks.last_mut() {
            Some(Block::Figures(figures)) => figures.push(figure.into()),
            _ => self.blocks.push(Block::Figures(vec![figure.into()])),
        }
        self
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }
}
