//! A shortcut for decimals without an exponent, which fill most large files.
//!
//! With `fast-float2` or `lexical` alone, a 100 MB numeric file took 5 to 25% longer than in polars,
//! at six decimals and at full precision alike. `fast-float2` reads every other number.

/// Up to this many digits, a double holds every whole number.
pub const EXACT_DIGITS: usize = 15;
/// The same for a `u64`.
const MOST_DIGITS: usize = 19;
const POWERS: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut exponent) = ([1; MOST_DIGITS + 1], 1);
    while exponent <= MOST_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};
const ONES: u64 = u64::MAX / 255;

/// The decimal at the start of `bytes`, correctly rounded, and its length, unless it has too many digits.
#[inline(always)]
pub fn decimal(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let first = *bytes.first()?;
    let start = usize::from(first == b'-' || first == b'+');
    let signed = |size: f64| f64::from_bits(size.to_bits() | u64::from(first == b'-') << 63);
    let (mut at, mut mantissa) = (start, 0u64);
    while let Some(digit @ 0..=9) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        (at, mantissa) = (at + 1, mantissa.wrapping_mul(10).wrapping_add(u64::from(digit)));
    }
    let whole = at - start;
    let has_exponent = |at| matches!(bytes.get(at), Some(b'e' | b'E'));
    if bytes.get(at) != Some(&mark) {
        let exact = (1..=EXACT_DIGITS).contains(&whole) && !has_exponent(at);
        return exact.then(|| (signed(mantissa as i64 as f64), at));
    }

    let mut append = |(value, count): (u64, usize)| {
        mantissa = mantissa.wrapping_mul(POWERS[count]).wrapping_add(value);
        count
    };
    let mut decimals = append(digits(word(bytes, at + 1)));
    if decimals == 8 {
        decimals += append(digits(word(bytes, at + 9)));
        decimals += append(digits(word(bytes, at + 17) * u64::from(decimals == 16)));
    }
    at += 1 + decimals;
    match whole + decimals {
        _ if has_exponent(at) => None,
        // Both operands are exact, so the quotient is correctly rounded.
        1..=EXACT_DIGITS => {
            Some((signed(mantissa as i64 as f64 / POWERS[decimals] as i64 as f64), at))
        }
        ..=MOST_DIGITS if mantissa > 0 => Some((signed(quotient(mantissa, POWERS[decimals])), at)),
        _ => None,
    }
}

/// The eight bytes from `at`, with zeros beyond the end.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The value and the number of the digits that a word starts with.
#[inline(always)]
fn digits(word: u64) -> (u64, usize) {
    let values = word ^ (ONES * u64::from(b'0'));
    let others = (values | values.wrapping_add(ONES * (0x80 - 10))) & (ONES << 7);
    let count = others.trailing_zeros() / 8;
    // With the digits moved to the end, neighbours are joined in twos, fours and eights.
    let values = values.unbounded_shl(64 - 8 * count);
    let twos = values.wrapping_mul(10).wrapping_add(values >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100).wrapping_add(twos >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff, count as usize)
}

/// The correctly rounded quotient of two positive numbers.
#[inline(always)]
fn quotient(dividend: u64, divisor: u64) -> f64 {
    let (up, down) = (dividend.leading_zeros(), divisor.leading_zeros());
    let (dividend, divisor) = (u128::from(dividend << up) << 62, u128::from(divisor << down));
    let whole = dividend / divisor;
    // At least 62 bits, the last of which records any remainder, round to 53 as the true quotient does.
    let bits = whole as i64 | i64::from(whole * divisor != dividend);
    bits as f64 * f64::from_bits(u64::from(1023 - 62 + down - up) << 52)
}
