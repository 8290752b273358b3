//! Reads one change or output of plan text, and records what is missing from it.

use super::{Reader, legacy};
use crate::plan::{Action, Address, Change, Import, Moment, Subject, Trigger};
use crate::read::run::Phase;
use crate::read::text::block::{self, Extent};
use crate::read::text::body::{Layout, TextBody};
use crate::read::text::header::{Header, Meaning};
use crate::read::text::lines::{Lines, is_blank};
use crate::read::text::literal::{self, Marker};
use crate::read::text::opener::Opener;
use crate::read::text::remark;

/// The lines of a cut-off block are searched for anchors only if they are at least this long.
const SHORTEST_SUSPECT: usize = 21;

/// A change, with a sentence on each part of it that is missing.
pub struct Listed {
    change: Change,
    missing: Vec<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn list(&mut self, Listed { change, missing }: Listed) {
        self.runs.push(change);
        self.runs.current().missing.extend(missing);
    }

    /// Reads the change that begins at the next line: a header, a block, or usually both.
    pub(super) fn change(&mut self) -> Option<Listed> {
        let mut lines = self.lines.clone();
        let header = lines.next_as(Header::parse).or_else(|| damaged_header(&mut lines));
        let remarks = match header {
            Some(_) => lines.next_while(|line| remark::is_remark(line) || is_blank(line)),
            None => Vec::new(),
        };
        let opener = lines.peek().and_then(Opener::parse);
        let meaning = self.meaning(header.as_ref(), opener.as_ref())?;
        let values_at = lines.since(&self.lines).len();
        // What follows a header is its block, even if the line that opens it is damaged.
        let opens_block = opener.is_some() || lines.peek().is_some_and(Opener::is_damaged);
        let extent = if opens_block { block::skip(&mut lines) } else { Extent::CutOff };
        let text = lines.since(&self.lines);
        self.lines = lines;

        if header.is_some() || meaning.subject != Subject::Invocation {
            self.trigger = None;
        }
        let mut missing = Vec::new();
        let (address, deposed, moved_from) = match (header, &self.trigger) {
            (Some(header), _) => (header.address, header.deposed, header.moved_from),
            (None, Some(trigger)) => {
                (opener?.address(trigger.resource.module().as_str()), None, None)
            }
            (None, None) => {
                let address = opener?.address("");
                missing.push(format!("{address} has no header, so its address may be partial"));
                (address, None, None)
            }
        };
        missing.extend(self.lack(extent, &address, text));
        let layout = Layout::of(&meaning.action);
        let body = Box::new(TextBody { text: self.text.share(text), values_at, layout });
        let mut change = Change {
            deposed,
            moved_from: moved_from.map(Box::new),
            trigger: self.trigger.clone().map(Box::new),
            reason: meaning.reason,
            import: meaning.imports.then(Import::default),
            ..Change::new(meaning.subject, address, meaning.action, body)
        };
        for line in remarks {
            remark::apply(line, &mut change);
        }
        Some(Listed { change, missing })
    }

    /// Combines what the header and the first line of the block say. `None` if they are not a
    /// change, but perhaps configuration or a comment.
    fn meaning(&mut self, header: Option<&Header>, opener: Option<&Opener>) -> Option<Meaning> {
        let by_symbol = opener.and_then(Opener::action);
        let phase = self.runs.current().phase;
        let mut meaning = match (header, &by_symbol) {
            (Some(Header { meaning: Some(meaning), .. }), _) => meaning.clone(),
            (_, Some(action)) => Meaning::planned(action.clone()),
            (Some(header), None) if opener.is_some() && phase == Phase::Changes => {
                Meaning::planned(Action::Other(header.phrase.as_str().into()))
            }
            (None, None) if opener?.keyword == "action" && self.trigger.is_some() => {
                Meaning::INVOKED
            }
            _ => return None,
        };
        // Only the symbol tells the order of a replacement, and what a deferred change would do.
        if let Some(action) = by_symbol
            && (matches!(action, Action::Replace(_)) || meaning.subject == Subject::Deferred)
        {
            meaning.action = action;
        }
        if phase == Phase::Drift && meaning.action == Action::NoOp && !meaning.imports {
            meaning.subject = Subject::Drift;
        }
        Some(meaning)
    }

    pub(super) fn legacy_change(&mut self) -> Option<Listed> {
        let phase = self.runs.current().phase;
        let expected = || {
            phase != Phase::Concluded
                && *self.is_legacy_plan.get_or_init(|| legacy::is_plan(self.text))
        };
        let change = legacy::change(&mut self.lines, self.text, expected)?;
        Some(Listed { change, missing: Vec::new() })
    }

    /// Handles `# Actions to be invoked …`: the blocks that follow are triggered by the last
    /// change.
    pub(super) fn begin_invocations(&mut self, when: &str) {
        let moment = if when.starts_with("before") { Moment::Before } else { Moment::After };
        let changes = &self.runs.current().stack.changes;
        let last = changes.iter().rfind(|change| change.subject == Subject::Resource);
        self.trigger = last.map(|change| Trigger { resource: change.address.clone(), moment });
    }

    pub(super) fn output(&mut self) -> Option<Listed> {
        self.lines.skip_blank();
        // The warning that an output's sensitivity changes takes two lines.
        while self.lines.next_if(|line| line.trim_start().starts_with("# Warning: ")).is_some() {
            self.lines.next();
            self.lines.skip_blank();
        }
        let start = self.lines.clone();
        let (marker, text) = Marker::split(start.peek()?);
        let (name, _) =
            literal::name(text).filter(|(_, rest)| rest.trim_start().starts_with("= "))?;
        let action = match marker {
            Marker::Added => Action::Create,
            Marker::Removed => Action::Delete,
            Marker::Changed => Action::Update,
            Marker::Same => Action::NoOp,
        };
        let address = Address::plain(&name);
        let extent = block::skip(&mut self.lines);
        let text = self.lines.since(&start);
        let missing = Vec::from_iter(self.lack(extent, &address, text));
        let body = TextBody { text: self.text.share(text), values_at: 0, layout: Layout::Output };
        Some(Listed {
            change: Change::new(Subject::Output, address, action, Box::new(body)),
            missing,
        })
    }

    /// The sentence that says why a block is incomplete, if it is.
    fn lack(&mut self, extent: Extent, address: &Address, text: &'a str) -> Option<String> {
        self.reading.ragged += usize::from(extent == Extent::Ragged);
        match extent {
            Extent::Whole | Extent::Ragged => None,
            Extent::Elided => Some(format!("Some attributes of {address} are left out")),
            Extent::CutOff => {
                // A block without an end has swallowed what follows, perhaps a wrapped plan.
                let long = Lines::new(text).filter(|line| line.len() >= SHORTEST_SUSPECT);
                self.reading.unclaimed.extend(long);
                Some(format!("The attributes of {address} are cut off"))
            }
        }
    }
}

/// Reads a header that has lost its `#`, or that stands behind a code fence. It counts only if a
/// block follows.
fn damaged_header(lines: &mut Lines) -> Option<Header> {
    let mut ahead = lines.clone();
    let line = ahead.next().filter(|line| line.contains(" be "))?.trim();
    ahead.find(|line| !remark::is_remark(line) && !is_blank(line)).and_then(Opener::parse)?;
    let header = match line.find("# ") {
        Some(at) => Header::parse(&line[at..]),
        None => Header::parse(&format!("# {line}")),
    };
    // A header behind a log's prefix is left for `log` to unwrap.
    let is_labelled = line.starts_with(char::is_alphanumeric) && line.contains(" # ");
    lines.next_as(|_| header.filter(|header| header.meaning.is_some() && !is_labelled))
}
