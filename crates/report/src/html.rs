//! A document as one HTML page.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::Block;
use crate::{Cell, Document, Table};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const SECTIONS_WORTH_LISTING: usize = 5;
/// A cell with more characters than this may wrap.
const SHORT_CELL: usize = 20;

impl Document {
    /// The whole page, with its styles, plots and pictures inside it.
    pub fn to_html(&self) -> String {
        let blocks = || self.blocks.iter().enumerate();
        let sections: Vec<(usize, &String)> = blocks()
            .filter_map(|(place, block)| match block {
                Block::Heading(text) => Some((place, text)),
                _ => None,
            })
            .collect();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { main {
                    h1 { (self.title) }
                    @for (place, block) in blocks() {
                        @if sections.len() >= SECTIONS_WORTH_LISTING && place == sections[0].0 {
                            nav aria-label="Contents" { ol {
                                @for (place, text) in &sections {
                                    li { a href={ "#section-" (place) } { (text) } }
                                }
                            } }
                        }
                        (render(block, place)) "\n"
                    }
                } }
            }
        };
        page.into_string()
    }
}

fn render(block: &Block, place: usize) -> Markup {
    match block {
        Block::Heading(text) => html! { h2 id={ "section-" (place) } { (text) } },
        Block::Subheading(text) => html! { h3 { (text) } },
        Block::Paragraph(text) => html! { p { (text) } },
        Block::Note { title, text } => html! { aside { strong { (title) } p { (text) } } },
        Block::List(items) => html! { ul { @for item in items { li { (item) } } } },
        Block::Facts(facts) => html! {
            dl { @for (label, value) in facts { div { dt { (label) } dd { (value) } } } }
        },
        Block::Tables(tables) => html! {
            div.tables { @for table in tables { (render_table(table)) } }
        },
        Block::Figures(figures) => html! {
            div.figures { @for figure in figures { (figure.to_html()) } }
        },
    }
}

fn render_table(table: &Table) -> Markup {
    let flush_right = table.flush_right();
    html! {
        figure {
            @if let Some(caption) = &table.caption { figcaption { (caption) } }
            div.scroll { table {
                thead { tr {
                    @for (cell, &right) in table.header.iter().zip(&flush_right) {
                        th.number[right] scope="col" { (cell.text) }
                    }
                } }
                tbody { @for row in table.body() { tr {
                    @for (cell, &right) in row.zip(&flush_right) { (render_cell(cell, right)) }
                } } }
            } }
        }
    }
}

fn render_cell(cell: &Cell, flush_right: bool) -> Markup {
    // The ramp stops short of its darkest blues, so that black text reads on all of it.
    let style = cell.shade.map(|depth| {
        let colour = colorous::BLUES.eval_continuous(0.6 * depth);
        format!("background:#{colour:x};color:#000")
    });
    let is_long = cell.text.chars().count() > SHORT_CELL;
    html! {
        td.number[flush_right].long[is_long] style=[style] {
            @if let Some(picture) = &cell.picture {
                img alt="picture" src={ "data:image/png;base64," (BASE64_STANDARD.encode(&picture.png)) };
            }
            @if cell.strong { strong { (cell.text) } } @else { (cell.text) }
        }
    }
}
