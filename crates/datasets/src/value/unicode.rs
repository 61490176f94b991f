//! One form for text that looks the same.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// One form for accents, full-width letters and no-break spaces.
pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let plain = |c| match c {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{2013}' | '\u{2212}' => '-',
        c => c,
    };
    text.nfkc().map(plain).collect::<String>().into()
}
