//! Spells the options in a message as a front end's users type them.
//!
//! Messages hold options in backticks: `name`, `name=value`, `name=true` for a switch, and
//! `name=key=value` for an entry of a map. A key or value is a word, or text in double quotes. A word
//! in upper case is a placeholder.

/// The front end whose users read the messages.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Interface {
    /// Options stay in backticks: `` `transform=log2` ``.
    #[default]
    Rust,
    /// `--transform log2`.
    Command,
    /// `transform="log2"`.
    Python,
}

impl Interface {
    pub(super) fn render_message(self, message: &str) -> String {
        let parts = split_outside_quotes(message, '`').into_iter().enumerate();
        parts
            .map(
                |(index, part)| if index % 2 == 0 { part.into() } else { self.render_option(part) },
            )
            .collect()
    }

    fn render_option(self, option: &str) -> String {
        let parts = split_outside_quotes(option, '=');
        let (name, arguments) = (parts[0], &parts[1..]);
        match self {
            Self::Rust => format!("`{option}`"),
            Self::Command => match arguments {
                [] | ["true"] => format!("--{name}"),
                _ => format!(
                    "--{name} {}",
                    arguments.iter().map(|it| unquote_word(it)).collect::<Vec<_>>().join("=")
                ),
            },
            Self::Python => {
                let name = if name == "column" { "columns".into() } else { name.replace('-', "_") };
                match arguments {
                    [] => format!("`{name}`"),
                    ["true"] => format!("{name}=True"),
                    [value] => format!("{name}={}", quote_word(value)),
                    [key, value, ..] => {
                        format!("{name}={{{}: {}}}", quote_word(key), quote_word(value))
                    }
                }
            }
        }
    }
}

/// Removes the quotes from text that a shell reads as one word.
fn unquote_word(text: &str) -> &str {
    let is_word = |word: &&str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(is_word).unwrap_or(text)
}

/// Adds quotes to a word that is not a placeholder or a number.
fn quote_word(word: &str) -> String {
    if word.starts_with(char::is_lowercase) { format!("\"{word}\"") } else { word.into() }
}

/// Splits `text` at each `separator` outside double quotes, which hold users' text.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.split(|character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = is_quoted && character == '\\' && !is_escaped;
        character == separator && !is_quoted
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_rendered_and_quoted_text_is_not() {
        let message = r#""`a\"`" needs `long=true`, `transform=log2` or `where="term"="`b c`"`"#;
        assert_eq!(
            Interface::Command.render_message(message),
            r#""`a\"`" needs --long, --transform log2 or --where term="`b c`""#
        );
        assert_eq!(
            Interface::Python.render_message(message),
            r#""`a\"`" needs long=True, transform="log2" or where={"term": "`b c`"}"#
        );
        assert_eq!(Interface::Rust.render_message(message), message);
    }
}
