//! Undoes what a code page, a web page, a mask or a limit on length did to the characters.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::{has_any, numbering};
use crate::plan::Excerpt;

/// Applies only if one of its `signs` is there, which the engine would never print.
struct Substitution {
    signs: &'static [&'static str],
    pairs: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
const SUBSTITUTIONS: &[Substitution] = &[
    // UTF-8 read as code page 437, 850 or 1252.
    Substitution {
        signs: &["Γöé", "ΓöÇ", "Ôöé", "ÔöÇ", "â”‚", "â”€"],
        pairs: &[
            ("Γöé", "│"), ("Γò╖", "╷"), ("Γò╡", "╵"), ("ΓöÇ", "─"), ("Γö£", "├"),
            ("Ôöé", "│"), ("ÔòÀ", "╷"), ("ÔòÁ", "╵"), ("ÔöÇ", "─"), ("Ôö£", "├"),
            ("â”‚", "│"), ("â•·", "╷"), ("â•µ", "╵"), ("â”€", "─"), ("â”œ", "├"),
        ],
    },
    // HTML.
    Substitution {
        signs: &["resource &quot;", "resource &#34;", "&quot; -&gt; ", "\" -&gt; "],
        pairs: &[
            ("&quot;", "\""), ("&#34;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&#43;", "+"),
            ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&"),
        ],
    },
    // CSV.
    Substitution {
        signs: &["resource \"\""],
        pairs: &[("\"\"", "\""), ("\n\"\n", "\n"), ("\"\n", "\n"), ("\"\r\n", "\n")],
    },
    // A word processor, or a chat.
    Substitution { signs: &["resource “"], pairs: &[("“", "\""), ("”", "\"")] },
    Substitution {
        signs: &["\u{a0}resource", "\u{a0}# ", "#\u{a0}", "\u{a0} # ", "\n\u{a0}"],
        pairs: &[("\u{a0}", " ")],
    },
];

/// Where a line was broken off and taken up again: GitLab's `+` flag, and a comment that goes on
/// in the next one.
static SEAM: LazyLock<Regex> = LazyLock::new(|| {
    let flag = r"\r?\n[0-9][0-9T:.-]+Z [0-9a-f]{2}[OE]\+";
    let comment =
        r"\r?\n```\r?\n[^`]{0,200}[Cc]ontinued in (?:the )?next comment[^`]{0,600}```[a-z]*\r?\n";
    Regex::new(&format!("{flag}|{comment}")).unwrap()
});

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?(?:span|b|pre|div|a)(?: [^<>]*)?>").unwrap());

pub fn restore(mut text: Excerpt) -> Excerpt {
    if has_any(&text, &["</b> will be ", "</span> resource "]) {
        text = TAG.replace_all(&text, "").into_owned().into();
    }
    text = numbering::strip(&text).map_or(text, Excerpt::from);
    for Substitution { signs, pairs } in SUBSTITUTIONS {
        if has_any(&text, signs) {
            let (from, to): (Vec<&str>, Vec<&str>) = pairs.iter().copied().unzip();
            let from = AhoCorasick::new(from).expect("the patterns are few");
            text = from.replace_all(&text, &to).into();
        }
    }
    if has_any(&text, &["O+", "E+", "next comment"]) && SEAM.is_match(&text) {
        text = SEAM.replace_all(&text, "").into_owned().into();
    }
    if has_any(&text, &["\" ***"]) {
        text = with_braces(&text).map_or(text, Excerpt::from);
    }
    text
}

/// A CI system that knows a JSON secret masks each of its lines, and so every brace. This waits
/// until the lines have lost their prefix.
fn with_braces(text: &str) -> Option<String> {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[-+~/<=! ]*(?:resource|data) "[^" ]+" "[^" ]+" +\*\*\*"#).unwrap()
    });
    static BRACES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        [
            (r"(?m)\*{6}(,| ->|\r?$)", "{}$1"),
            (r"(?m)^( *)\*\*\*(,| ->| #|\r?$)", "$1}$2"),
            (r"(?m) \*\*\*( #|\r?$)", " {$1"),
        ]
        .map(|(pattern, brace)| (Regex::new(pattern).unwrap(), brace))
    });
    let unmask = |text: String, (pattern, brace): &(Regex, &str)| {
        pattern.replace_all(&text, *brace).into_owned()
    };
    OPENER.is_match(text).then(|| BRACES.iter().fold(text.to_owned(), unmask))
}
