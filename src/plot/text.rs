//! Fitting words and numbers into a figure.

/// A generous estimate of the width of `text` in ems, since the viewer chooses the font.
pub fn width(text: &str) -> f64 {
    text.chars().map(char_width).sum()
}

fn char_width(c: char) -> f64 {
    match c {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '|' | 'i' | 'j' | 'l' | 'I' => 0.34,
        '(' | ')' | '-' | 'f' | 'r' | 't' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' | '_' => 0.64,
        '\0'..='\u{3ff}' => 0.8,
        '\u{400}'..='\u{10ff}' => 0.9,
        _ => 1.2,
    }
}

/// `text` on one line of at most `ems`, without the characters that XML forbids.
/// The cut is in the middle, since long names often differ only at their ends.
pub fn fit(text: &str, ems: f64) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_forbidden, " ");
    if width(&text) <= ems {
        return text;
    }
    let within = |mut room: f64| {
        move |c: &char| {
            room -= char_width(*c);
            room >= 0.0
        }
    };
    let room = ems - char_width('…');
    let tail: Vec<char> = text.chars().rev().take_while(within(0.4 * room)).collect();
    text.chars().take_while(within(0.6 * room)).chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// `value` as the table has it, in a figure's typography.
pub fn number(value: f64) -> String {
    let is_long = value.abs() >= 1e5;
    let digits = if is_long { format!("{value:.2e}") } else { crate::report::number(value) };
    digits.replace("inf", "∞").replace('-', "−")
}
