//! The quick way through a number of few digits, as measurements and counts are. The library's loop
//! over the decimals is often mispredicted, since trailing zeros are left off.

/// With at most so many digits on each side of the mark, all of them fit exactly in a float.
const MOST_DIGITS: usize = 7;
const SCALE: u64 = 100_000_000;
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

/// The number that `text` starts with and its length, unless it has a sign, an exponent or many
/// digits, or `text` ends soon after it.
#[inline(always)]
pub(super) fn short_number(text: &[u8], mark: u8) -> Option<(f64, usize)> {
    let text: &[u8; 2 * (MOST_DIGITS + 1)] = text.first_chunk()?;
    let (mut whole, mut length, mut fraction) = (0, 0, 0);
    while length < MOST_DIGITS && text[length].is_ascii_digit() {
        whole = whole * 10 + u64::from(text[length] - b'0');
        length += 1;
    }
    if length == 0 {
        return None;
    }
    if text[length] == mark {
        let (scaled, count) = decimals(*text[length + 1..].first_chunk()?)?;
        (fraction, length) = (scaled, length + 1 + count);
    }
    // One division of exact values rounds correctly (Clinger, 1990).
    let value = (whole * SCALE + fraction) as i64 as f64 / SCALE as f64;
    (!matches!(text[length], b'0'..=b'9' | b'e' | b'E')).then_some((value, length))
}

/// The leading digits as a fraction of [`SCALE`], and their count, unless all eight are digits.
#[inline(always)]
fn decimals(bytes: [u8; 8]) -> Option<(u64, usize)> {
    let values = u64::from_le_bytes(bytes) ^ (u64::from(b'0') * EACH_BYTE);
    let above_nine = (values.wrapping_add((0x80 - 10) * EACH_BYTE) | values) & (0x80 * EACH_BYTE);
    let count = std::num::NonZero::new(above_nine)?.trailing_zeros() as usize / 8;
    let digits = values & ((1 << (8 * count)) - 1);
    // Neighbours are joined into groups of two digits, then four, then eight.
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours & 0xffff) * 10_000 + (fours >> 32), count))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::short_number;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(20_000))]

        #[test]
        fn short_numbers_read_as_the_library_reads_them(
            number in "[0-9]{0,9}(\\.[0-9]{0,9})?",
            after in "[-+eE.,/:;\n\"\u{b9}0-9]{16}",
        ) {
            let text = format!("{number}{after}");
            if let Some(read) = short_number(text.as_bytes(), b'.') {
                prop_assert_eq!(Ok(read), fast_float2::parse_partial(&text));
            }
        }
    }

    #[test]
    fn the_longest_short_number_is_read() {
        let read = short_number(b"9999999,9999999;", b',');
        assert_eq!(read, Some((9_999_999.999_999_9, 15)));
    }
}
