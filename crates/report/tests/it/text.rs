use pulldown_cmark::{Event, Options, Parser};
use report::*;

const AWKWARD: [&str; 17] = [
    "<script>alert(1)</script>",
    "\" onload=\"x",
    "a | b \\| c\\",
    "*a* _b_ ~~c~~ $d$",
    "[a](b) ![c](d)",
    "`a` ``` b",
    "&amp; &#65;",
    "# a #",
    "> a",
    "- a",
    "+ a",
    "---",
    "12. a",
    "3) a",
    "-1.5",
    "<http://a.example>",
    "é 日本 -->",
];

fn everywhere(text: &str) -> Document {
    let axis = || Axis::new(text).ticks([(0.5, text)]);
    let plot = Plot::new(text, axis(), axis())
        .surface(Surface::new(text, (0.0, 1.0), (0.0, 1.0), |x, y| x + y))
        .series(Series::line(text, [(0.0, 0.0), (1.0, 1.0)]).markers());
    let mut document = Document::new(text);
    for _ in 0..5 {
        document.heading(text);
    }
    document
        .subheading(text)
        .list([text])
        .paragraph(text)
        .note(text, text)
        .facts([(text, text)])
        .table(Table::new([text, text]).row([text, text]).caption(text))
        .table(Table::confusion(&[text], &[1.0], |_| "1".into()).unwrap())
        .figure(plot.caption(text))
        .figure(Bars::new(text).bar(text, 1.0, text).caption(text));
    document
}

/// The element and attribute names of a document, and all its text.
fn read_xml(xml: &str) -> (Vec<String>, String) {
    let tree = roxmltree::Document::parse(xml).unwrap();
    let (mut names, mut text) = (Vec::new(), String::new());
    for node in tree.descendants() {
        names.push(node.tag_name().name().to_owned());
        names.extend(node.attributes().map(|attribute| attribute.name().to_owned()));
        text.extend(node.text().filter(|_| node.is_text()));
    }
    (names, text)
}

fn read_page(document: &Document) -> (Vec<String>, String) {
    let html = document.to_html();
    read_xml(&html[html.find("<main>").unwrap()..html.find("</body>").unwrap()])
}

/// The kinds of event other than text, and all the text.
fn read_markdown(document: &Document) -> (Vec<String>, String) {
    let markdown = document.to_markdown("my figures").text;
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let (mut structure, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Text(piece) => text += &piece,
            Event::Start(_) => structure.push("start".to_owned()),
            other => structure.push(format!("{other:?}")),
        }
    }
    (structure, text)
}

#[test]
fn text_never_changes_the_structure_of_a_page() {
    let (structure, _) = read_page(&everywhere("WORD"));
    for awkward in AWKWARD {
        let (names, text) = read_page(&everywhere(awkward));
        assert_eq!(names, structure, "{awkward}");
        assert!(text.matches(awkward).count() >= 29, "{awkward}");
    }
}

#[test]
fn markdown_reads_back_as_the_text_given() {
    let (structure, text) = read_markdown(&everywhere("WORD"));
    for awkward in AWKWARD {
        let expected = (structure.clone(), text.replace("WORD", awkward));
        assert_eq!(read_markdown(&everywhere(awkward)), expected);
    }
}

#[test]
fn svg_files_stay_well_formed_and_safely_named() {
    for awkward in AWKWARD.into_iter().chain(["a\0b\x1b\u{ffff}", "../../a", ""]) {
        let images = everywhere(awkward).to_markdown("figures").images;
        assert_ne!(images[0].0, images[1].0);
        for (name, contents) in images {
            assert!(!name.contains('/') && !name.starts_with('.'), "{name}");
            let (names, _) = read_xml(str::from_utf8(&contents).unwrap());
            assert!(!names.iter().any(|name| name == "script" || name == "onload"));
        }
    }
}

#[test]
fn numbers_are_rounded_and_grouped() {
    assert_eq!([0, 999, 1000, 1234567].map(thousands), ["0", "999", "1,000", "1,234,567"]);
    assert_eq!(percent(0.85381, 2), "85.38%");
    let numbers = [-0.0, 0.1 + 0.2, 999.96, 1.5e9].map(|number| significant(number, 4));
    assert_eq!(numbers, ["0", "0.3", "1000", "1.5e9"]);
}
