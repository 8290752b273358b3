//! Undoes what a code page, a web page, a mask or a limit on length did to the characters.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memmem;
use regex::Regex;

use crate::plan::Excerpt;
use crate::read::text::Lines;

/// Applies only if one of its `signs` is there, which the engine would never print.
struct Substitution {
    signs: &'static [&'static str],
    pairs: &'static [(&'static str, &'static str)],
}

#[rustfmt::skip]
const SUBSTITUTIONS: &[Substitution] = &[
    // UTF-8 read as code page 437, 850 or 1252.
    Substitution { signs: &["Γöé", "ΓöÇ", "Ôöé", "ÔöÇ", "â”‚", "â”€"], pairs: &[
        ("Γöé", "│"), ("Γò╖", "╷"), ("Γò╡", "╵"), ("ΓöÇ", "─"), ("Γö£", "├"),
        ("Ôöé", "│"), ("ÔòÀ", "╷"), ("ÔòÁ", "╵"), ("ÔöÇ", "─"), ("Ôö£", "├"),
        ("â”‚", "│"), ("â•·", "╷"), ("â•µ", "╵"), ("â”€", "─"), ("â”œ", "├"),
    ] },
    Substitution { signs: &["resource &quot;", "resource &#34;", "&quot; -&gt; ", "\" -&gt; "], pairs: &[
        ("&quot;", "\""), ("&#34;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&#43;", "+"),
        ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&"),
    ] },
    // CSV.
    Substitution { signs: &["resource \"\""], pairs: &[("\"\"", "\""), ("\n\"\n", "\n"), ("\"\n", "\n"), ("\"\r\n", "\n")] },
    Substitution { signs: &["resource “"], pairs: &[("“", "\""), ("”", "\"")] },
    Substitution { signs: &["\u{a0}resource", "\u{a0}# ", "#\u{a0}", "\u{a0} # ", "\n\u{a0}"], pairs: &[("\u{a0}", " ")] },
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
    let has =
        |text: &Excerpt, part: &&str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    if ["</b> will be ", "</span> resource ", "</span></span> resource "]
        .iter()
        .any(|sign| has(&text, sign))
    {
        text = TAG.replace_all(&text, "").into_owned().into();
    }
    text = without_line_numbers(&text).map_or(text, Excerpt::from);
    for Substitution { signs, pairs } in SUBSTITUTIONS {
        if signs.iter().any(|sign| has(&text, sign)) {
            let (from, to): (Vec<&str>, Vec<&str>) = pairs.iter().copied().unzip();
            text = AhoCorasick::new(from)
                .expect("the patterns are few")
                .replace_all(&text, &to)
                .into();
        }
    }
    if ["O+", "E+", "next comment"].iter().any(|sign| has(&text, sign)) && SEAM.is_match(&text) {
        text = SEAM.replace_all(&text, "").into_owned().into();
    }
    if has(&text, &"\" ***") {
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

/// Copying a log from a web page takes its line numbers along, on lines of their own or run into
/// the text.
fn without_line_numbers(text: &str) -> Option<String> {
    static OWN_LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:[0-9]+|\[[0-9]+\]\([^ ]*\))\r?\n").unwrap());

    let number = |line: &str| {
        line.trim_start_matches('[')
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<usize>()
            .ok()
    };
    let start: Vec<_> = Lines::new(text).take(60).collect();
    let numbers: Vec<_> = start.iter().filter_map(|line| number(line)).collect();
    let counting =
        numbers.windows(2).filter(|pair| pair[1].checked_sub(pair[0]) == Some(1)).count();
    let is_flush = |line: &&str| {
        line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(char::is_alphabetic)
    };
    if counting < 5 || counting * 3 < start.len() {
        None
    } else if numbers.len() * 10 < start.len() * 9 {
        Some(OWN_LINE.replace_all(text, "").into_owned())
    } else {
        let unnumbered = Lines::new(text)
            .flat_map(|line| [line.trim_start_matches(|c: char| c.is_ascii_digit()), "\n"]);
        start
            .iter()
            .any(|line| number(line).is_some() && is_flush(line))
            .then(|| unnumbered.collect())
    }
}
