//! Quotes one word for each supported shell.

use std::fmt::Write;

/// A shell whose quoting tfsift knows. The comments on the variants are the help of `--shell`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Shell {
    /// sh, bash, zsh and xargs
    #[cfg_attr(not(windows), default)]
    Posix,
    Fish,
    /// PowerShell 7.3 and later
    #[cfg_attr(windows, default)]
    Powershell,
}

impl Shell {
    /// Quotes `word` if it needs that. Only single quotes are used, since xargs does not read
    /// escapes within double quotes.
    pub fn quote(self, word: &str) -> String {
        // PowerShell splits an option at a dot.
        let safe_punctuation =
            if self == Self::Powershell && word.starts_with('-') { "-_" } else { "-_=./" };
        // zsh expands a word that starts with `=` to the path of a command.
        if word.chars().all(|c| c.is_ascii_alphanumeric() || safe_punctuation.contains(c))
            && !word.is_empty()
            && !word.starts_with('=')
        {
            return word.to_owned();
        }
        let escaped = match self {
            Self::Posix => word.replace('\'', r"'\''"),
            Self::Fish => word.replace('\\', r"\\").replace('\'', r"\'"),
            // PowerShell takes curly quotes for single quotes too. Each is escaped by doubling it.
            Self::Powershell => word
                .chars()
                .flat_map(|c| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c))))
                .collect(),
        };
        format!("'{escaped}'")
    }

    /// Whether Ctrl-c makes the shell kill each program of a pipeline, which then cannot clean up.
    pub fn kills_pipelines(self) -> bool {
        self == Self::Powershell
    }

    pub fn line_continuation(self) -> &'static str {
        if self == Self::Powershell { "`" } else { "\\" }
    }
}

/// Rewrites `word` to survive an unquoted `$(…)`, with `\u` escapes for the characters in its keys
/// that a shell would split or expand. `None` if such a character is outside a key, where Terraform
/// reads no escapes.
pub fn portable(word: &str) -> Option<String> {
    let mut portable = String::new();
    let mut in_key = false;
    let mut rest = word;
    while let Some(first) = rest.chars().next() {
        // The next character as Terraform reads it, and how many bytes it takes in `word`.
        let (decoded, length) = match rest.as_bytes() {
            _ if !in_key => (first, first.len_utf8()),
            // A `\u` escape is portable already, so it is copied as it is.
            [b'\\', b'u' | b'U', ..] => (first, 1),
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => (char::from(*escaped), 2),
            // HCL writes a literal `${` as `$${`, and `%{` as `%%{`.
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => (first, 2),
            _ => (first, first.len_utf8()),
        };
        // An unescaped quote opens or closes a key, and this backslash starts a `\u` escape.
        let is_quote_or_backslash = length == 1 && matches!(decoded, '"' | '\\');
        in_key ^= is_quote_or_backslash && decoded == '"';
        let _ = match u32::from(decoded) {
            _ if !in_key
                || is_quote_or_backslash
                || decoded.is_ascii_alphanumeric()
                || "_./:@-".contains(decoded) =>
            {
                portable.write_char(decoded)
            }
            code @ ..=0xffff => write!(portable, "\\u{code:04x}"),
            code => write!(portable, "\\U{code:08x}"),
        };
        rest = &rest[length..];
    }
    (!portable.contains(|c: char| c.is_whitespace() || "*?".contains(c))).then_some(portable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_has_its_own_escapes() {
        let quoted =
            [Shell::Posix, Shell::Fish, Shell::Powershell].map(|shell| shell.quote(r"it's\’"));
        assert_eq!(quoted, [r"'it'\''s\’'", r"'it\'s\\’'", r"'it''s\’’'"]);
        assert_eq!(Shell::Powershell.quote("-target=a.b"), "'-target=a.b'");
    }

    #[test]
    fn a_portable_key_means_the_same_in_plain_characters() {
        let word = portable(r#"-target=a.größe["x y\"\\$${z}\u0007🚀"]"#).unwrap();
        assert_eq!(portable("-target=a.b -destroy"), None);
        assert_eq!(
            word,
            r#"-target=a.größe["x\u0020y\u0022\u005c\u0024\u007bz\u007d\u0007\U0001f680"]"#
        );
    }
}
