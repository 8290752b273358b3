//! `--max-bytes`: fits a Markdown report into the size limit of a pull-request comment.

/// The bytes reserved for the line that says what was dropped.
const FOOTNOTE: usize = 120;

/// Decides which parts give way. The least important are shortened first, and then dropped first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Minor,
    Ordinary,
    Essential,
}

/// One entry of the report, in a long and a short version. A version is `None` once it is dropped.
pub struct ReportPart {
    pub importance: Importance,
    pub full: Option<String>,
    pub summary: Option<String>,
}

impl ReportPart {
    pub fn essential(text: String) -> Self {
        Self { importance: Importance::Essential, full: None, summary: Some(text) }
    }

    fn text(&self) -> Option<&String> {
        self.full.as_ref().or(self.summary.as_ref())
    }

    fn size(&self) -> usize {
        self.text().map_or(0, |text| text.len() + 1)
    }
}

/// Joins `heading` and `parts` into a report of at most `max_bytes`.
pub fn fitted(heading: &str, mut parts: Vec<ReportPart>, max_bytes: usize) -> String {
    let mut size = heading.len() + parts.iter().map(ReportPart::size).sum::<usize>();
    let budget = if size > max_bytes { max_bytes.saturating_sub(FOOTNOTE) } else { max_bytes };
    let mut least_first: Vec<_> = parts.iter_mut().rev().collect();
    least_first.sort_by_key(|part| part.importance);
    let mut cut = |take: fn(&mut ReportPart) -> Option<String>| {
        let mut count = 0;
        for part in &mut least_first {
            if size <= budget {
                break;
            }
            size -= part.size();
            count += usize::from(take(part).is_some());
            size += part.size();
        }
        count
    };
    let (details, entries) = (cut(|part| part.full.take()), cut(|part| part.summary.take()));

    let mut report = heading.to_owned();
    report.extend(parts.iter().filter_map(ReportPart::text).flat_map(|text| ["\n", text]));
    if details + entries > 0 {
        report += &format!(
            "\n_To fit {max_bytes} bytes, entries were shortened ({details}) or left out ({entries})._\n"
        );
    }
    report.truncate(report.floor_char_boundary(max_bytes));
    report
}
