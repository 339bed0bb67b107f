//! Comparing and quoting the labels and headings that users type.

use unicode_normalization::UnicodeNormalization;

const MAX_QUOTED_CHARACTERS: usize = 40;
const MAX_LISTED_ITEMS: usize = 8;

/// Removes letter case, extra spaces, a final period and Unicode variation from a sample or group
/// label. Other punctuation stays, since `ER+` is not `ER-`.
pub fn normalize_label(label: &str) -> String {
    let lower = match label.is_ascii() {
        true => label.to_lowercase(),
        false => label.nfkc().collect::<String>().to_lowercase(),
    };
    let words = lower.trim_end().trim_end_matches('.').split(is_padding);
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// [`normalize_label`] for the level of a factor, where the genotypes `AA`, `Aa` and `aa` differ.
pub fn normalize_level(label: &str) -> String {
    let (pairs, rest) = label.trim().as_bytes().as_chunks::<2>();
    let is_genotype = rest.is_empty()
        && pairs.iter().all(|[a, b]| a.is_ascii_alphabetic() && a.eq_ignore_ascii_case(b));
    if is_genotype { label.trim().into() } else { normalize_label(label) }
}

/// Whether two labels are equal after [`normalize_label`].
pub fn is_same_label(first: &str, second: &str) -> bool {
    normalize_label(first) == normalize_label(second)
}

/// The letters and digits of a heading, so that `P.Value`, `p-value` and `p_value` are equal.
pub fn normalize_heading(heading: &str) -> String {
    let mut key = normalize_label(heading);
    key.retain(char::is_alphanumeric);
    key
}

/// Whether the normalised `heading` is one of the space-separated `keys`.
pub fn is_listed(keys: &str, heading: &str) -> bool {
    let heading = normalize_heading(heading);
    keys.split_whitespace().any(|key| key == heading)
}

/// Whether `name` is a common covariate of samples, which nobody measures as a feature.
pub fn is_sample_covariate(name: &str) -> bool {
    is_listed("age sex gender bmi batch dose", name)
}

#[inline]
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{200b}' | '\u{feff}')
}

/// Removes white space and zero-width characters from both ends of a `cell`.
#[inline]
pub fn trim_padding(cell: &str) -> &str {
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    match is_visible(cell.as_bytes().first()) && is_visible(cell.as_bytes().last()) {
        true => cell,
        false => cell.trim_matches(is_padding),
    }
}

/// Quotes, escapes and truncates a user's `text` for a message.
pub fn quote_text(text: &str) -> String {
    let short: String = text.chars().take(MAX_QUOTED_CHARACTERS).collect();
    format!("{short:?}{}", if short.len() < text.len() { "…" } else { "" })
}

/// Quotes the first few `texts`, and counts the rest.
pub fn format_list(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut texts = texts.into_iter();
    let quoted = texts.by_ref().take(MAX_LISTED_ITEMS).map(|text| quote_text(text.as_ref()));
    let listed = quoted.collect::<Vec<_>>().join(", ");
    match texts.count() {
        0 => listed,
        remaining => format!("{listed} and {remaining} more"),
    }
}
