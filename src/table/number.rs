//! Text cells as numbers: missing-value markers and decimal marks.

use super::choice::Choice;
use super::text::quote_text;

const MISSING_MARKERS: [&str; 8] = ["", ".", "NA", "N/A", "#NA", "#N/A", "<NA>", "NULL"];

/// The mark between the integer part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DecimalMark {
    /// As in `0.5`.
    Point,
    /// As in `0,5`.
    Comma,
}

impl Choice for DecimalMark {
    const NAMES: &[(&str, Self)] = &[("point", Self::Point), ("comma", Self::Comma)];
}

/// Parses a `cell` with either decimal mark: NaN if it is missing, and `None` if it is text.
pub fn parse_number(cell: &str) -> Option<f64> {
    parse_short_decimal(cell).or_else(|| cell.parse().ok()).or_else(|| {
        if MISSING_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(cell)) {
            return Some(f64::NAN);
        }
        // The cell is rewritten on the stack, since a table may hold millions like it.
        let (mut buffer, mut length) = ([0; 64], 0);
        for character in cell.chars() {
            *buffer.get_mut(length)? = match character {
                ',' => b'.',
                '−' => b'-',
                _ => u8::try_from(character).ok()?,
            };
            length += 1;
        }
        str::from_utf8(&buffer[..length]).ok()?.parse().ok()
    })
}

/// Parses up to 15 digits with an optional sign and point. Both operands of the division are then
/// exact, so the result is correctly rounded.
#[inline(always)]
fn parse_short_decimal(cell: &str) -> Option<f64> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (sign, bytes) =
        cell.strip_prefix('-').map_or((1.0, cell.as_bytes()), |rest| (-1.0, rest.as_bytes()));
    if bytes.len() >= POWERS.len() || !bytes.last()?.is_ascii_digit() {
        return None;
    }
    let (mut mantissa, mut fraction_digits) = (0_i64, 0);
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = 10 * mantissa + i64::from(byte - b'0'),
            b'.' if fraction_digits == 0 => fraction_digits = bytes.len() - 1 - index,
            _ => return None,
        }
    }
    Some(sign * mantissa as f64 / POWERS[fraction_digits])
}

pub fn is_missing(cell: &str) -> bool {
    parse_number(cell).is_some_and(f64::is_nan)
}

/// A row index and a column index.
pub type CellIndex = (usize, usize);

/// Parses the numbers of one table, and requires one decimal mark of them all.
///
/// `1,234` may be a fraction or a thousand. It is accepted only if the user, or another cell such
/// as `0,5`, confirms that its mark is the decimal one.
#[derive(Clone)]
pub struct NumberParser {
    mark: Option<DecimalMark>,
    is_confirmed: bool,
    /// Whether `1.234` is ambiguous too.
    has_ambiguous_points: bool,
    first_ambiguous: Option<(CellIndex, String)>,
}

impl NumberParser {
    pub fn new(mark: Option<DecimalMark>, has_ambiguous_points: bool) -> Self {
        Self { mark, is_confirmed: mark.is_some(), has_ambiguous_points, first_ambiguous: None }
    }

    /// The value of the `cell` at `index`, or an error message.
    #[inline(always)]
    pub fn parse_cell(&mut self, cell: &str, index: CellIndex) -> Result<f64, String> {
        let accepts_points = self.is_confirmed && self.mark == Some(DecimalMark::Point);
        match accepts_points.then(|| parse_short_decimal(cell)).flatten() {
            Some(value) => Ok(value),
            None => self.parse_and_check_mark(cell, index),
        }
    }

    fn parse_and_check_mark(&mut self, cell: &str, index: CellIndex) -> Result<f64, String> {
        let value = parse_number(cell).ok_or_else(|| describe_invalid_number(cell))?;
        let mark = match cell.bytes().find(|byte| matches!(byte, b'.' | b',')) {
            Some(b'.') => DecimalMark::Point,
            Some(_) => DecimalMark::Comma,
            None => return Ok(value),
        };
        let expected = *self.mark.get_or_insert(mark);
        if mark != expected {
            return Err(format!(
                "{} has a {}, but the table's numbers have a decimal {}; use one decimal mark \
                 and no thousands separators",
                quote_text(cell),
                mark.get_name(),
                expected.get_name()
            ));
        }
        if !self.is_confirmed {
            self.is_confirmed = !may_group_thousands(cell)
                || (mark == DecimalMark::Point && !self.has_ambiguous_points);
            self.first_ambiguous.get_or_insert_with(|| (index, cell.to_owned()));
        }
        Ok(value)
    }

    /// Adds the state of a parser of `later` cells. Returns false if the marks conflict.
    pub fn merge(&mut self, later: Self) -> bool {
        self.mark = self.mark.or(later.mark);
        self.is_confirmed |= later.is_confirmed;
        self.first_ambiguous = self.first_ambiguous.take().or(later.first_ambiguous);
        later.mark.is_none_or(|mark| self.mark == Some(mark))
    }

    /// The first cell that is still ambiguous, with an error message.
    pub fn find_ambiguity(self) -> Option<(CellIndex, String)> {
        let (index, cell) = self.first_ambiguous.filter(|_| !self.is_confirmed)?;
        let (cell, mark) = (quote_text(&cell), self.mark?.get_name());
        let message = format!(
            "{cell} is ambiguous; pass `decimal={mark}` if the {mark} is a decimal mark, or else \
             save the table without thousands separators"
        );
        Some((index, message))
    }
}

fn describe_invalid_number(cell: &str) -> String {
    // NA in place of a bound would drop the strongest features.
    let advice = match cell.strip_prefix(['<', '>']).and_then(|bound| parse_number(bound.trim())) {
        Some(_) => "export the table with all its digits",
        None => {
            "write it in plain digits, without units or thousands separators, or write NA if it is missing"
        }
    };
    format!("{} is not a number; {advice}", quote_text(cell))
}

fn may_group_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    digits.split_once(['.', ',']).is_some_and(|(integer, fraction)| {
        (1..=3).contains(&integer.len())
            && !integer.starts_with('0')
            && fraction.len() == 3
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
    })
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn short_decimals_parse_as_the_standard_library_does(cell in "-?[0-9]{0,9}\\.?[0-9]{1,9}") {
        proptest::prop_assert_eq!(parse_number(&cell).map(f64::to_bits), cell.parse().ok().map(f64::to_bits));
    }
}
