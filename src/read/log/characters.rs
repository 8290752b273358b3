//! Repairs characters that were damaged on the way: by a code page, a web page, a shell, the
//! redaction of secrets or a limit on length.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::{contains_any, numbering, terminal};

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
    with_split_lines_joined,
    without_error_record,
    with_braces,
];

/// `text` with the first string of each pair replaced by the second.
fn replace_pairs(text: &str, pairs: &[(&str, &str)]) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = pairs.iter().copied().unzip();
    AhoCorasick::new(from).expect("the patterns are few").replace_all(text, &to)
}

fn replace_if_match(text: &str, pattern: &Regex, with: &str) -> Option<String> {
    pattern.is_match(text).then(|| pattern.replace_all(text, with).into_owned())
}

/// Removes the tags and decodes the entities of a plan that was copied as HTML.
fn from_html(text: &str) -> Option<String> {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"</?(?:span|b|pre|div|a)(?: [^<>]*)?>").unwrap());
    #[rustfmt::skip]
    const ENTITIES: &[(&str, &str)] = &[
        ("&quot;", "\""), ("&#34;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&#43;", "+"),
        ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&"),
    ];
    let untagged = contains_any(text, &["</b> will be ", "</span> resource "])
        .then(|| TAG.replace_all(text, "").into_owned());
    let text = untagged.as_deref().unwrap_or(text);
    let signs = ["resource &quot;", "resource &#34;", "&quot; -&gt; ", "\" -&gt; "];
    contains_any(text, &signs).then(|| replace_pairs(text, ENTITIES)).or(untagged)
}

/// Repairs box-drawing characters in UTF-8 that was read as code page 437, 850 or 1252.
fn from_code_page(text: &str) -> Option<String> {
    #[rustfmt::skip]
    const BOX_CHARACTERS: &[(&str, &str)] = &[
        ("Γöé", "│"), ("Γò╖", "╷"), ("Γò╡", "╵"), ("ΓöÇ", "─"), ("Γö£", "├"),
        ("Ôöé", "│"), ("ÔòÀ", "╷"), ("ÔòÁ", "╵"), ("ÔöÇ", "─"), ("Ôö£", "├"),
        ("â”‚", "│"), ("â•·", "╷"), ("â•µ", "╵"), ("â”€", "─"), ("â”œ", "├"),
    ];
    contains_any(text, &["Γö", "Ôö", "â”"]).then(|| replace_pairs(text, BOX_CHARACTERS))
}

/// Undoes the quoting of a CSV export, which doubles each quote and ends each field with one.
fn from_csv(text: &str) -> Option<String> {
    let quotes = [("\"\"", "\""), ("\n\"\n", "\n"), ("\"\n", "\n"), ("\"\r\n", "\n")];
    contains_any(text, &["resource \"\""]).then(|| replace_pairs(text, &quotes))
}

/// Repairs quotes that a word processor or a chat has curled.
fn with_straight_quotes(text: &str) -> Option<String> {
    contains_any(text, &["resource “"]).then(|| replace_pairs(text, &[("“", "\""), ("”", "\"")]))
}

/// Repairs double quotes that a script has turned into single ones. An apostrophe within a word
/// stays.
fn with_double_quotes(text: &str) -> Option<String> {
    static BLOCK_START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"resource '[^' ]+' '[^' ]+' \{").unwrap());
    static QUOTE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\B'|'\B)").unwrap());
    let has_single_quotes = contains_any(text, &["resource '"]) && BLOCK_START.is_match(text);
    has_single_quotes.then(|| QUOTE.replace_all(text, "\"").into_owned())
}

/// Turns no-break spaces into ordinary ones.
fn with_plain_spaces(text: &str) -> Option<String> {
    let signs = ["\u{a0}resource", "\u{a0}# ", "#\u{a0}", "\u{a0} # ", "\n\u{a0}"];
    contains_any(text, &signs).then(|| text.replace('\u{a0}', " "))
}

/// Joins a line that was split in two: by GitLab, which flags the second half with `+`, or by a
/// pull-request comment that continues in the next one.
fn with_split_lines_joined(text: &str) -> Option<String> {
    static SPLIT_POINT: LazyLock<Regex> = LazyLock::new(|| {
        let gitlab = r"\r?\n[0-9][0-9T:.-]+Z [0-9a-f]{2}[OE]\+";
        let comment = r"\r?\n```\r?\n[^`]{0,200}[Cc]ontinued in (?:the )?next comment[^`]{0,600}```[a-z]*\r?\n";
        Regex::new(&format!("{gitlab}|{comment}")).unwrap()
    });
    contains_any(text, &["O+", "E+", "next comment"])
        .then(|| replace_if_match(text, &SPLIT_POINT, ""))?
}

/// Removes the error record that Windows PowerShell wraps around a program's first line on stderr.
/// It has the program's name, that line, a location in the user's language, the command, and lines
/// that begin with `+`.
fn without_error_record(text: &str) -> Option<String> {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        let first_line = r"(?m)^[^ \n]+ :(?: |\r?$)((?:.*\n){1,8}?)";
        let location = r".*[0-9]\r?\n\+ .*\n(?:.*\n){1,8}?";
        let end = r".*FullyQualifiedErrorId : NativeCommandError.*\n(?: *\r?\n)?";
        Regex::new(&format!("{first_line}{location}{end}")).unwrap()
    });
    contains_any(text, &["NativeCommandError"]).then(|| replace_if_match(text, &RECORD, "$1"))?
}

/// Restores braces that a CI system has replaced with `***`. It redacts each line of a JSON secret
/// wherever that occurs, and `{` and `}` are such lines. This applies only once the lines have lost
/// their prefix.
fn with_braces(text: &str) -> Option<String> {
    static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[-+~/<=! ]*(?:resource|data) "[^" ]+" "[^" ]+" +\*\*\*"#).unwrap()
    });
    static BRACES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        // In order: an empty map, a `}` that starts a line, and a `{` that ends one.
        [
            (r"(?m)\*{6}(,| ->|\r?$)", "{}$1"),
            (r"(?m)^( *)\*\*\*(,| ->| #|\r?$)", "$1}$2"),
            (r"(?m) \*\*\*( #|\r?$)", " {$1"),
        ]
        .map(|(pattern, brace)| (Regex::new(pattern).unwrap(), brace))
    });
    let restore = |text: String, (pattern, brace): &(Regex, &str)| {
        pattern.replace_all(&text, *brace).into_owned()
    };
    let is_redacted = contains_any(text, &["\" ***"]) && BLOCK_START.is_match(text);
    is_redacted.then(|| BRACES.iter().fold(text.to_owned(), restore))
}
