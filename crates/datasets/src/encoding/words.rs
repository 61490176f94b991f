//! The words of a text.

use unicode_normalization::char::is_combining_mark;

use crate::value::{number, spelling, unicode};

/// Long numbers rarely repeat, but their length tells a short code from a telephone number.
const LONG_NUMBERS: [&str; 8] = [
    "#####",
    "######",
    "#######",
    "########",
    "#########",
    "##########",
    "###########",
    "############",
];

/// Scripts that are written without spaces, where each character is taken as a word.
pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Puts the text in `buffer` in one Unicode form and in lower case. A gap has no text.
#[inline(always)]
pub fn lower_case(text: &str, buffer: &mut String) {
    if spelling::is_missing(text, false) {
        buffer.clear();
    } else if text.is_ascii() {
        text.clone_into(buffer);
        buffer.make_ascii_lowercase();
    } else {
        *buffer = unicode::normalise(text).to_lowercase();
    }
}

/// Calls `visit` with each word in lower case, and with each emoji and sign that carries meaning.
#[inline(always)]
pub fn for_each_word(text: &str, buffer: &mut String, mut visit: impl FnMut(&str)) {
    lower_case(text, buffer);
    let mut rest = buffer.as_str();
    while let Some(first) = rest.chars().next() {
        let length = word_length(rest);
        let (word, later) = rest.split_at(length.max(first.len_utf8()));
        rest = later.strip_prefix(' ').unwrap_or(later);
        if length >= LONG_NUMBERS[0].len() && word.bytes().all(|byte| byte.is_ascii_digit()) {
            visit(LONG_NUMBERS[(length - LONG_NUMBERS[0].len()).min(LONG_NUMBERS.len() - 1)]);
        } else if length > 0 || is_sign(first) || number::is_currency(word) {
            visit(word);
        }
    }
}

fn is_sign(c: char) -> bool {
    matches!(c, '%' | '&' | '*' | '+' | '/' | '=' | '@' | '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}')
        || is_ideograph(c)
}

/// The bytes of the word that the text starts with. An apostrophe between letters is part of it.
#[inline(always)]
fn word_length(text: &str) -> usize {
    let in_word = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !is_ideograph(c);
    let mut at = 0;
    loop {
        at += text.as_bytes()[at..]
            .iter()
            .take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
            .count();
        match text[at..].chars().next() {
            Some('\'') if at > 0 && text[at + 1..].starts_with(in_word) => at += 1,
            Some(c) if !c.is_ascii() && in_word(c) => at += c.len_utf8(),
            _ => return at,
        }
    }
}
