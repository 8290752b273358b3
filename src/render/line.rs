//! A line of styled text, and how it is cut and wrapped to a width.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::escape::visible;

/// The part of an address between two instance keys is cut to no fewer characters than this.
const MIN_PART_WIDTH: usize = 14;

/// The meaning of a piece of text, which the theme turns into a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Accent,
    Added,
    Changed,
    Replaced,
    Removed,
    Warning,
    Danger,
    Approved,
    /// The title of the pane that has the focus.
    Focus,
    // The remaining tones are for syntax highlighting.
    Name,
    Literal,
    Keyword,
}

/// How a span is shown, in terms that hold for every theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub tone: Tone,
    pub bold: bool,
    /// Whether the text is the part of a value that differs between old and new.
    pub edited: bool,
    /// Whether the text matches the search.
    pub hit: bool,
}

/// A piece of a line that has one style.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub text: String,
    pub style: Style,
}

/// A line of styled text. Whatever is added is escaped first, so a line never holds a control
/// character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    spans: Vec<Span>,
}

impl Tone {
    pub fn bold(self) -> Style {
        Style { bold: true, ..self.into() }
    }
}

impl From<Tone> for Style {
    fn from(tone: Tone) -> Self {
        Self { tone, ..Self::default() }
    }
}

impl Line {
    pub fn styled(text: &str, style: impl Into<Style>) -> Self {
        Self::default().with(text, style)
    }

    /// One `Line` for each line of `text`.
    pub fn from_lines(text: &str, style: impl Into<Style>) -> impl Iterator<Item = Self> {
        let style = style.into();
        text.lines().map(move |line| Self::styled(&line.replace('\t', "    "), style))
    }

    pub fn spaces(count: usize) -> Self {
        Self::styled(&" ".repeat(count), Tone::Plain)
    }

    /// This line with `text` appended.
    #[must_use]
    pub fn with(mut self, text: &str, style: impl Into<Style>) -> Self {
        self.push(text, style);
        self
    }

    /// This line with `other` appended.
    #[must_use]
    pub fn then(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    #[must_use]
    pub fn into_bold(mut self) -> Self {
        for span in &mut self.spans {
            span.style.bold = true;
        }
        self
    }

    pub fn push(&mut self, text: &str, style: impl Into<Style>) {
        let (text, style) = (visible(text), style.into());
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == style => last.text.push_str(&text),
            _ => self.spans.push(Span { text: text.into_owned(), style }),
        }
    }

    /// Adds `text`, with the bytes within `hits` styled as hits of the search.
    pub fn push_with_hits(&mut self, text: &str, style: Style, hits: &[Range<usize>]) {
        if hits.is_empty() {
            return self.push(text, style);
        }
        for (at, c) in text.char_indices() {
            let hit = hits.iter().any(|hit| hit.contains(&at));
            self.push(c.encode_utf8(&mut [0; 4]), Style { hit, ..style });
        }
    }

    pub fn append(&mut self, other: Self) {
        self.spans.extend(other.spans);
    }

    /// Adds `other`, after `separator` if neither line is empty.
    pub fn append_separated(&mut self, separator: &str, other: Self) {
        if !self.is_empty() && !other.is_empty() {
            self.push(separator, Tone::Plain);
        }
        self.append(other);
    }

    /// Joins the lines that are not empty, with `separator` between them.
    pub fn joined(lines: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for line in lines {
            joined.append_separated(separator, line);
        }
        joined
    }

    pub fn pad_to(&mut self, width: usize) {
        self.push(&" ".repeat(width.saturating_sub(self.width())), Tone::Plain);
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The number of leading spaces.
    pub fn indentation(&self) -> usize {
        self.cells().take_while(|cell| cell.c == ' ').count()
    }

    /// Whether any of the line matches the search.
    pub fn has_hit(&self) -> bool {
        self.spans.iter().any(|span| span.style.hit)
    }

    /// The width in terminal columns.
    pub fn width(&self) -> usize {
        self.spans.iter().map(|span| span.text.width()).sum()
    }

    /// Cuts the line to `width`, with `…` at the end.
    #[must_use]
    pub fn truncated(self, width: usize) -> Self {
        self.with_ellipsis(width, width.saturating_sub(1))
    }

    /// Cuts the line to `width` somewhere in the middle. That suits an address, which needs both its
    /// ends to be recognised, and its instance keys to be told from the next.
    #[must_use]
    pub fn truncated_middle(mut self, width: usize) -> Self {
        while self.width() > width {
            let cells: Vec<_> = self.cells().collect();
            let part = longest_without_key(&cells);
            let cut = (self.width() - width + 1).min(part.len().saturating_sub(MIN_PART_WIDTH));
            if cut < 2 {
                return self.with_ellipsis(width, width / 3);
            }
            let start = part.start + (part.len() - cut) / 2;
            let head = Self::from_cells(&cells[..start]).with("…", cells[start].style);
            self = head.then(Self::from_cells(&cells[start + cut..]));
        }
        self
    }

    /// Cuts the line to `width`: its first `head_width` columns, `…`, and as much of its end as
    /// fits.
    fn with_ellipsis(self, width: usize, head_width: usize) -> Self {
        if self.width() <= width {
            return self;
        } else if width == 0 {
            return Self::default();
        }
        let cells: Vec<_> = self.cells().collect();
        let head_end = count_fitting(cells.iter(), head_width);
        let tail_start = cells.len() - count_fitting(cells.iter().rev(), width - head_width - 1);
        let style = cells[head_end.saturating_sub(1)].style;
        Self::from_cells(&cells[..head_end])
            .with("…", style)
            .then(Self::from_cells(&cells[tail_start..]))
    }

    /// Wraps the line to `width`, at spaces where possible. All lines but the first are indented by
    /// `hang`.
    pub fn wrapped(self, width: usize, hang: usize) -> Vec<Self> {
        if self.width() <= width {
            return vec![self];
        }
        let hang = hang.min(width / 2);
        let cells: Vec<_> = self.cells().collect();
        let (mut rest, mut lines) = (cells.as_slice(), Vec::new());
        while !rest.is_empty() {
            let indent = if lines.is_empty() { 0 } else { hang };
            // At least one character is taken, so that the loop always ends.
            let fits = count_fitting(rest.iter(), width - indent).max(1);
            let end = if fits < rest.len() { best_break(&rest[..fits]) } else { fits };
            lines.push(Self::spaces(indent).then(Self::from_cells(&rest[..end])));
            rest = &rest[end..];
        }
        lines
    }

    fn cells(&self) -> impl Iterator<Item = StyledChar> {
        self.spans
            .iter()
            .flat_map(|span| span.text.chars().map(|c| StyledChar { c, style: span.style }))
    }

    fn from_cells(cells: &[StyledChar]) -> Self {
        let span = |chunk: &[StyledChar]| Span {
            text: chunk.iter().map(|c| c.c).collect(),
            style: chunk[0].style,
        };
        Self { spans: cells.chunk_by(|a, b| a.style == b.style).map(span).collect() }
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.spans.iter().try_for_each(|span| f.write_str(&span.text))
    }
}

/// One character of a line, with its style.
#[derive(Clone, Copy)]
struct StyledChar {
    c: char,
    style: Style,
}

/// The longest stretch of `cells` that is outside square brackets.
fn longest_without_key(cells: &[StyledChar]) -> Range<usize> {
    let (mut longest, mut start) = (0..0, Some(0));
    for (at, cell) in cells.iter().enumerate() {
        match (cell.c, start) {
            ('[', _) => start = None,
            (']', _) => start = Some(at + 1),
            (_, Some(start)) if at + 1 - start > longest.len() => longest = start..at + 1,
            _ => {}
        }
    }
    longest
}

/// Where to break a line, within the second half of `cells`. Best is before an arrow, so that a new
/// value stays whole, then after a space, then between the parts of an address or a path.
fn best_break(cells: &[StyledChar]) -> usize {
    let last = |chars: &str| {
        cells.iter().rposition(|cell| chars.contains(cell.c)).filter(|at| *at > cells.len() / 2)
    };
    let after = |chars| last(chars).map(|at| at + 1);
    last("→").or_else(|| after(" ")).or_else(|| after("./,")).unwrap_or(cells.len())
}

/// How many of `cells` fit in `width` columns.
fn count_fitting<'a>(cells: impl Iterator<Item = &'a StyledChar>, width: usize) -> usize {
    let mut used = 0;
    let fits = |cell: &&StyledChar| {
        // The emoji selector has no width of its own, but widens the character before it.
        used += if cell.c == '\u{fe0f}' { 1 } else { cell.c.width().unwrap_or(0) };
        used <= width
    };
    cells.take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> Line {
        Line::styled(text, Tone::Plain)
    }

    #[test]
    fn control_and_invisible_characters_are_spelt_out() {
        let shown = line("a\x1b[2J\r\u{202e}b\u{a0}é").to_string();
        assert_eq!(shown, r"a\u001b[2J\r\u202eb\u00a0é");
    }

    #[test]
    fn wide_characters_take_two_columns() {
        let lines = line("東京東京東京").wrapped(5, 1);
        assert_eq!(
            lines.iter().map(Line::to_string).collect::<Vec<_>>(),
            ["東京", " 東京", " 東京"]
        );
        assert_eq!(line("東京東京").truncated(6).to_string(), "東京…");
    }

    #[test]
    fn a_line_is_wrapped_where_it_reads_best() {
        let wrapped = |text| Vec::from_iter(line(text).wrapped(12, 0).iter().map(Line::to_string));
        assert_eq!(wrapped("old one → a new"), ["old one ", "→ a new"]);
        assert_eq!(wrapped("several short words"), ["several ", "short words"]);
        assert_eq!(wrapped("aws_vpc.network"), ["aws_vpc.", "network"]);
    }

    #[test]
    fn an_address_is_shortened_in_the_middle() {
        assert_eq!(line("aws_instance.web[12]").truncated_middle(12).to_string(), "aws_…web[12]");
        let address = line(r#"module.bucket["scratch"].aws_s3_bucket_public_access_block.this"#);
        assert_eq!(
            address.truncated_middle(46).to_string(),
            r#"module.bucket["scratch"].aws_s3_bu…_block.this"#
        );
    }
}
