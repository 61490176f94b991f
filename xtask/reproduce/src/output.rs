//! Writing the report's files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use report::Document;
use serde::Serialize;

pub const PAGE: &str = "report.html";
const FIGURES: &str = "figures";

/// Writes the page, its Markdown with figures, and the results.
pub fn write(folder: &Path, page: &Document, results: &impl Serialize) -> Result<()> {
    let markdown = page.to_markdown(FIGURES);
    let figures = folder.join(FIGURES);
    fs::create_dir_all(&figures).with_context(|| format!("cannot create {}", figures.display()))?;
    for (name, contents) in &markdown.images {
        replace(&figures.join(name), contents)?;
    }
    replace(&folder.join("report.md"), markdown.text)?;
    replace(&folder.join("results.json"), serde_json::to_string_pretty(results)? + "\n")?;
    replace(&folder.join(PAGE), page.to_html())
}

/// An interrupted run leaves the old file whole.
fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let partial = path.with_extension("partial");
    fs::write(&partial, contents)
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}
