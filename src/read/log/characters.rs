//! Repairs characters that were damaged on the way: by a code page, a web page, a shell, a secret
//! mask or a limit on length.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::{has_any, numbering, terminal};

/// Each repair returns the text as it was before one kind of damage, or `None` if there is no sign
/// of that damage.
pub const REPAIRS: &[fn(&str) -> Option<String>] = &[
    terminal::without_escaped_colours,
    from_html,
    numbering::strip,
    from_code_page,
    from_csv,
    with_straight_quotes,
    with_double_quotes,
    with_plain_spaces,
    without_seams,
    without_error_record,
    with_braces,
];

fn substituted(text: &str, pairs: &[(&str, &str)]) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = pairs.iter().copied().unzip();
    AhoCorasick::new(from).expect("the patterns are few").replace_all(text, &to)
}

fn replaced(text: &str, pattern: &Regex, with: &str) -> Option<String> {
    pattern.is_match(text).then(|| pattern.replace_all(text, with).into_owned())
}

fn from_html(text: &str) -> Option<String> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</?(?:span|b|pre|div|a)(?: [^<>]*)?>").unwrap());
    #[rustfmt::skip]
    const ENTITIES: &[(&str, &str)] = &[
        ("&quot;", "\""), ("&#34;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&#43;", "+"),
        ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&"),
    ];
    let untagged = has_any(text, &["</b> will be ", "</span> resource "])
        .then(|| TAG.replace_all(text, "").into_owned());
    let text = untagged.as_deref().unwrap_or(text);
    let signs = ["resource &quot;", "resource &#34;", "&quot; -&gt; ", "\" -&gt; "];
    has_any(text, &signs).then(|| substituted(text, ENTITIES)).or(untagged)
}

/// Repairs box-drawing characters in UTF-8 that was read as code page 437, 850 or 1252.
fn from_code_page(text: &str) -> Option<String> {
    #[rustfmt::skip]
    const RULES: &[(&str, &str)] = &[
        ("Γöé", "│"), ("Γò╖", "╷"), ("Γò╡", "╵"), ("ΓöÇ", "─"), ("Γö£", "├"),
        ("Ôöé", "│"), ("ÔòÀ", "╷"), ("ÔòÁ", "╵"), ("ÔöÇ", "─"), ("Ôö£", "├"),
        ("â”‚", "│"), ("â•·", "╷"), ("â•µ", "╵"), ("â”€", "─"), ("â”œ", "├"),
    ];
    has_any(text, &["Γö", "Ôö", "â”"]).then(|| substituted(text, RULES))
}

fn from_csv(text: &str) -> Option<String> {
    let quotes = [("\"\"", "\""), ("\n\"\n", "\n"), ("\"\n", "\n"), ("\"\r\n", "\n")];
    has_any(text, &["resource \"\""]).then(|| substituted(text, &quotes))
}

/// Repairs quotes that a word processor or a chat has curled.
fn with_straight_quotes(text: &str) -> Option<String> {
    has_any(text, &["resource “"]).then(|| substituted(text, &[("“", "\""), ("”", "\"")]))
}

/// Repairs double quotes that a script has turned into single ones. An apostrophe within a word
/// stays.
fn with_double_quotes(text: &str) -> Option<String> {
    static BLOCK_START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"resource '[^' ]+' '[^' ]+' \{").unwrap());
    static QUOTE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\B'|'\B)").unwrap());
    let is_swapped = has_any(text, &["resource '"]) && BLOCK_START.is_match(text);
    is_swapped.then(|| QUOTE.replace_all(text, "\"").into_owned())
}

fn with_plain_spaces(text: &str) -> Option<String> {
    let signs = ["\u{a0}resource", "\u{a0}# ", "#\u{a0}", "\u{a0} # ", "\n\u{a0}"];
    has_any(text, &signs).then(|| text.replace('\u{a0}', " "))
}

/// Joins a line that was split in two: by GitLab, which flags the second half with `+`, or by a
/// pull-request comment that continues in the next one.
fn without_seams(text: &str) -> Option<String> {
    static SEAM: LazyLock<Regex> = LazyLock::new(|| {
        let flag = r"\r?\n[0-9][0-9T:.-]+Z [0-9a-f]{2}[OE]\+";
        let comment = r"\r?\n```\r?\n[^`]{0,200}[Cc]ontinued in (?:the )?next comment[^`]{0,600}```[a-z]*\r?\n";
        Regex::new(&format!("{flag}|{comment}")).unwrap()
    });
    has_any(text, &["O+", "E+", "next comment"]).then(|| replaced(text, &SEAM, ""))?
}

/// Removes the error record that Windows PowerShell wraps around a program's first line on stderr.
/// It has the program's name, that line, a location in the user's language, the command, and lines
/// that begin with `+`.
fn without_error_record(text: &str) -> Option<String> {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        let first_line = r"(?m)^[^ \n]+ :(?: |\r?$)((?:.*\n){1,8}?)";
        let place = r".*[0-9]\r?\n\+ .*\n(?:.*\n){1,8}?";
        let end = r".*FullyQualifiedErrorId : NativeCommandError.*\n(?: *\r?\n)?";
        Regex::new(&format!("{first_line}{place}{end}")).unwrap()
    });
    has_any(text, &["NativeCommandError"]).then(|| replaced(text, &RECORD, "$1"))?
}

/// Restores braces that a CI system has replaced with `***`. It masks each line of a JSON secret,
/// and so every brace. This applies only once the lines have lost their prefix.
fn with_braces(text: &str) -> Option<String> {
    static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| {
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
    let is_masked = has_any(text, &["\" ***"]) && BLOCK_START.is_match(text);
    is_masked.then(|| BRACES.iter().fold(text.to_owned(), unmask))
}
