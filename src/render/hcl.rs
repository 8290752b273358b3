//! Highlights a line of HCL, in the tones that the diff has for other languages.

use std::sync::LazyLock;

use regex::Regex;

use super::{Line, Tone};

/// One token. The number of the group that matches is its position in `TONES`.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "true|false|null|for|in|if|dynamic";
    Regex::new(&format!(r#"(\(sensitive value\))|("(?:[^"\\$]|\\.|\$\{{[^}}]*\}}|\$)*")|\b({keywords}|\d[\d.]*)\b|([\w-]+)\s*(?:\(|= )|[\w.-]+"#)).unwrap()
});

const TONES: [Tone; 4] = [Tone::Accent, Tone::Literal, Tone::Keyword, Tone::Name];

pub fn highlighted(source: &str) -> Line {
    let (mut line, mut end) = (Line::default(), 0);
    for groups in TOKEN.captures_iter(source) {
        if let Some((token, tone)) =
            groups.iter().skip(1).zip(TONES).find_map(|(group, tone)| Some((group?, tone)))
        {
            line.push(&source[end..token.start()], Tone::Plain);
            line.push(token.as_str(), tone);
            end = token.end();
        }
    }
    line.with(&source[end..], Tone::Plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_strings_and_constants_have_their_tones() {
        let line = highlighted(r#"name = format("a-${m["k"]}", var.in, 12)"#);
        let toned = line.spans().iter().filter(|span| span.style.tone != Tone::Plain);
        let toned: Vec<_> = toned.map(|span| (&*span.text, span.style.tone)).collect();
        let string = (r#""a-${m["k"]}""#, Tone::Literal);
        assert_eq!(
            toned,
            [("name", Tone::Name), ("format", Tone::Name), string, ("12", Tone::Keyword)]
        );
    }
}
