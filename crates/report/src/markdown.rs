//! A document as GitHub-flavoured Markdown.

use std::collections::HashMap;

use crate::document::Block;
use crate::{Cell, Document, Figure, Table};

const LONGEST_FILE_STEM: usize = 60;

/// Markdown text and the images that it links to.
#[derive(Clone, Debug)]
pub struct Markdown {
    /// The text.
    pub text: String,
    /// The name and contents of each file to write into the folder of images.
    pub images: Vec<(String, Vec<u8>)>,
}

impl Document {
    /// The document as Markdown, with its figures linked from `image_folder`, a relative URL.
    ///
    /// A figure's file is named after the ASCII words of its title.
    pub fn to_markdown(&self, image_folder: &str) -> Markdown {
        let mut writer = Writer { image_folder, ..Writer::default() };
        let mut parts = vec![format!("# {}\n", escape(&self.title))];
        parts.extend(self.blocks.iter().map(|block| writer.block(block)));
        Markdown { text: parts.join("\n"), images: writer.images }
    }
}

impl Table {
    /// This table alone, without its pictures.
    pub fn to_markdown(&self) -> String {
        table(self, cell_text)
    }
}

#[derive(Default)]
struct Writer<'a> {
    image_folder: &'a str,
    images: Vec<(String, Vec<u8>)>,
    uses_of_stem: HashMap<String, usize>,
}

impl Writer<'_> {
    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading(text) => format!("## {}\n", escape(text)),
            Block::Subheading(text) => format!("### {}\n", escape(text)),
            Block::Paragraph(text) => escape(text) + "\n",
            Block::Note { title, text } => format!("> {}\n>\n> {}\n", bold(title), escape(text)),
            Block::List(items) => lines(items, |item| format!("- {}", escape(item))),
            Block::Facts(facts) => {
                lines(facts, |(label, value)| format!("- {}: {}", escape(label), bold(value)))
            }
            Block::Tables(tables) => self.each(tables, Self::table),
            Block::Figures(figures) => self.each(figures, Self::figure),
        }
    }

    fn each<T>(&mut self, parts: &[T], write: fn(&mut Self, &T) -> String) -> String {
        let parts: Vec<String> = parts.iter().map(|part| write(self, part)).collect();
        parts.join("\n")
    }

    fn table(&mut self, rows: &Table) -> String {
        table(rows, |cell| match &cell.picture {
            Some(picture) => self.image("picture", "png", picture.png.clone()),
            None => cell_text(cell),
        })
    }

    fn figure(&mut self, figure: &Figure) -> String {
        let image = self.image(&figure.title, "svg", figure.to_svg().into_bytes());
        match &figure.caption {
            Some(caption) => format!("{image}\n\n{}\n", escape(caption)),
            None => image + "\n",
        }
    }

    fn image(&mut self, title: &str, extension: &str, contents: Vec<u8>) -> String {
        let spelled = title.replace('∞', "inf");
        let words = spelled.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("-").to_lowercase();
        stem.truncate(LONGEST_FILE_STEM);
        if stem.is_empty() {
            stem.push_str("figure");
        }
        let uses = self.uses_of_stem.entry(stem.clone()).or_default();
        *uses += 1;
        let name = match *uses {
            1 => format!("{stem}.{extension}"),
            number => format!("{stem}_{number}.{extension}"),
        };
        let link = format!("![{}](<{}/{name}>)", escape(title), escape(self.image_folder));
        self.images.push((name, contents));
        link
    }
}

fn lines<T>(items: &[T], line: impl Fn(&T) -> String) -> String {
    items.iter().map(|item| line(item) + "\n").collect()
}

fn table(table: &Table, mut cell: impl FnMut(&Cell) -> String) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |right| if right { "--:" } else { "---" }.to_owned();
    let caption = table.caption.as_ref().map(|text| bold(text) + "\n\n");
    let mut text = caption.unwrap_or_default();
    text += &line(table.header.iter().map(cell_text).collect());
    text += &line(table.flush_right().into_iter().map(rule).collect());
    for row in table.body() {
        text += &line(row.map(&mut cell).collect());
    }
    text
}

fn cell_text(cell: &Cell) -> String {
    if cell.strong { bold(&cell.text) } else { escape(&cell.text) }
}

fn bold(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("**{}**", escape(text))
}

/// Puts a backslash before each character that could start markup where it stands.
fn escape(text: &str) -> String {
    let first_non_digit = text.find(|c: char| !c.is_ascii_digit());
    let mut escaped = String::with_capacity(text.len());
    for (place, c) in text.char_indices() {
        let (before, after) = (&text[..place], &text[place + c.len_utf8()..]);
        let starts_number = after.starts_with(|c: char| c.is_ascii_digit());
        let is_marker = Some(place) == first_non_digit && !starts_number;
        let is_markup = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$' => true,
            // The start of a list or a rule, or a bare address, which GitHub would link.
            '-' | '+' | ')' => is_marker,
            '.' => is_marker || before.ends_with("www"),
            ':' => after.starts_with("//"),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
