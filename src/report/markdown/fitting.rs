//! `--max-bytes`: fits a Markdown report into the size limit of a pull-request comment.

/// The bytes reserved for the line that says what was dropped.
const FOOTNOTE_BYTES: usize = 120;

/// The order in which parts are cut. All parts are shortened before any is dropped, and both steps
/// begin with the least important.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Minor,
    Ordinary,
    Essential,
    /// Cut last, but still shortened or dropped if nothing else makes the report fit.
    Critical,
}

/// One entry or heading of the report, in a full and a short version.
pub struct ReportPart {
    pub importance: Importance,
    /// The version with a diff or other details. `None` if the part never had one, or has been
    /// shortened.
    pub full: Option<String>,
    /// The one-line version. `None` once the part has been dropped.
    pub short: Option<String>,
}

impl ReportPart {
    /// An `Essential` part that has only a short version.
    pub fn essential(text: String) -> Self {
        Self { importance: Importance::Essential, full: None, short: Some(text) }
    }

    /// A `Critical` part that has only a short version.
    pub fn critical(text: String) -> Self {
        Self { importance: Importance::Critical, ..Self::essential(text) }
    }

    /// The longest version that is left.
    fn text(&self) -> Option<&String> {
        self.full.as_ref().or(self.short.as_ref())
    }

    /// The bytes that the part takes, with the newline before it.
    fn size(&self) -> usize {
        self.text().map_or(0, |text| text.len() + 1)
    }
}

/// Joins `heading` and `parts` into a report of at most `max_bytes`.
pub fn fitted(heading: &str, mut parts: Vec<ReportPart>, max_bytes: usize) -> String {
    let mut size = heading.len() + parts.iter().map(ReportPart::size).sum::<usize>();
    let budget =
        if size > max_bytes { max_bytes.saturating_sub(FOOTNOTE_BYTES) } else { max_bytes };
    // Of parts that are equally important, the last is cut first.
    let mut least_important_first: Vec<_> = parts.iter_mut().rev().collect();
    least_important_first.sort_by_key(|part| part.importance);
    // Takes one version from part after part until the report fits, and counts those taken.
    let mut take_until_it_fits = |take: fn(&mut ReportPart) -> Option<String>| {
        let mut count = 0;
        for part in &mut least_important_first {
            if size <= budget {
                break;
            }
            size -= part.size();
            count += usize::from(take(part).is_some());
            size += part.size();
        }
        count
    };
    let (shortened, dropped) =
        (take_until_it_fits(|part| part.full.take()), take_until_it_fits(|part| part.short.take()));

    let mut report = heading.to_owned();
    let mut is_in_list = false;
    let mut texts = parts.iter().filter_map(ReportPart::text).peekable();
    while let Some(text) = texts.next() {
        let is_only_heading = text.starts_with('#') && text.lines().count() == 1;
        if is_only_heading && texts.peek().is_none_or(|next| next.starts_with('#')) {
            continue;
        }
        // A blank line between the items of a list would spread them out.
        let was_in_list = std::mem::replace(&mut is_in_list, text.starts_with("- "));
        report.extend([if was_in_list && is_in_list { "" } else { "\n" }, text]);
    }
    if shortened + dropped > 0 {
        report += &format!(
            "\n_To fit {max_bytes} bytes, entries were shortened ({shortened}) or left out ({dropped})._\n"
        );
    }
    // The heading and the footnote alone may be over the limit.
    report.truncate(report.floor_char_boundary(max_bytes));
    report
}
