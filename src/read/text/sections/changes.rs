//! Reads one change or output of plan text, and records what is missing from it.

use super::{TextReader, legacy};
use crate::plan::{Action, Address, Change, Import, Section, Trigger, TriggerTiming};
use crate::read::run::Phase;
use crate::read::text::block::{self, BlockEnd};
use crate::read::text::block_start::BlockStart;
use crate::read::text::header::{Header, HeaderMeaning};
use crate::read::text::header_comment;
use crate::read::text::lines::{Lines, is_blank};
use crate::read::text::literal::{self, DiffSymbol};
use crate::read::text::values::{TextValues, ValuesLayout};

/// A line of a cut-off block counts as unparsed only from this length. `log` searches those lines
/// for anchors.
const MIN_UNPARSED_LEN: usize = 21;

/// A change, with a sentence on each part of it that is missing.
pub struct ParsedChange {
    change: Change,
    missing: Vec<String>,
}

impl<'a> TextReader<'a> {
    /// Adds a change to the current run.
    pub(super) fn push_change(&mut self, ParsedChange { change, missing }: ParsedChange) {
        self.runs.push_change(change);
        self.runs.current().missing_parts.extend(missing);
    }

    /// Reads the change that begins at the next line: a header, a block, or usually both.
    pub(super) fn read_change(&mut self) -> Option<ParsedChange> {
        let mut lines = self.lines.clone();
        // `lines` looks ahead. `self.lines` moves only once this is known to be a change.
        let header = lines.next_as(Header::parse).or_else(|| read_damaged_header(&mut lines));
        let comments = match header {
            Some(_) => {
                lines.next_while(|line| header_comment::is_header_comment(line) || is_blank(line))
            }
            None => Vec::new(),
        };
        let block_start = lines.peek().and_then(BlockStart::parse);
        let meaning = self.combined_meaning(header.as_ref(), block_start.as_ref())?;
        let values_at = lines.since(&self.lines).len();
        // What follows a header is its block, even if the line that opens it is damaged.
        let opens_block = block_start.is_some() || lines.peek().is_some_and(BlockStart::resembles);
        let block_end = if opens_block { block::skip(&mut lines) } else { BlockEnd::CutOff };
        let text = lines.since(&self.lines);
        self.lines = lines;

        // Any other change ends the list of invocations that a resource triggers.
        if header.is_some() || meaning.section != Section::Invocation {
            self.trigger = None;
        }
        let mut missing = Vec::new();
        let (address, deposed, moved_from) = match (header, &self.trigger) {
            (Some(header), _) => (header.address, header.deposed, header.moved_from),
            (None, Some(trigger)) => {
                // A triggered invocation has no header. It is in the module of its trigger.
                (block_start?.address(trigger.resource.module().as_str()), None, None)
            }
            (None, None) => {
                let address = block_start?.address("");
                missing.push(format!("{address} has no header, so its address may be partial"));
                (address, None, None)
            }
        };
        missing.extend(self.record_block_end(block_end, &address, text));
        let layout = ValuesLayout::new(&meaning.action);
        let values = Box::new(TextValues { text: self.text.slice_ref(text), values_at, layout });
        let mut change = Change {
            deposed,
            moved_from: moved_from.map(Box::new),
            trigger: self.trigger.clone().map(Box::new),
            reason: meaning.reason,
            import: meaning.imports.then(Import::default),
            ..Change::new(meaning.section, address, meaning.action, values)
        };
        for line in comments {
            header_comment::apply(line, &mut change);
        }
        Some(ParsedChange { change, missing })
    }

    /// Combines what the header and the first line of the block say. `None` if they are not a
    /// change, but perhaps configuration or a comment.
    fn combined_meaning(
        &mut self,
        header: Option<&Header>,
        block_start: Option<&BlockStart>,
    ) -> Option<HeaderMeaning> {
        let symbol_action = block_start.and_then(BlockStart::action);
        let phase = self.runs.current().phase;
        let mut meaning = match (header, &symbol_action) {
            (Some(Header { meaning: Some(meaning), .. }), _) => meaning.clone(),
            (_, Some(action)) => HeaderMeaning::planned(action.clone()),
            (Some(header), None) if block_start.is_some() && phase == Phase::Changes => {
                // The phrase and the symbol are both unknown, but the change is still listed.
                HeaderMeaning::planned(Action::Other(header.phrase.as_str().into()))
            }
            (None, None) if block_start?.keyword == "action" && self.trigger.is_some() => {
                HeaderMeaning::INVOKED
            }
            _ => return None,
        };
        // Only the symbol tells the order of a replacement, and what a deferred change would do.
        if let Some(action) = symbol_action
            && (matches!(action, Action::Replace(_)) || meaning.section == Section::Deferred)
        {
            meaning.action = action;
        }
        // `has moved to` is the same phrase for drift as for a planned move.
        if phase == Phase::Drift && meaning.action == Action::NoOp && !meaning.imports {
            meaning.section = Section::Drift;
        }
        Some(meaning)
    }

    /// Reads a change in the text of Terraform 0.11, if one begins at the next line.
    pub(super) fn read_legacy_change(&mut self) -> Option<ParsedChange> {
        let phase = self.runs.current().phase;
        let is_inside_plan = || {
            phase != Phase::Finished
                && *self.is_legacy_plan.get_or_init(|| legacy::is_plan(self.text))
        };
        let change = legacy::read_change(&mut self.lines, self.text, is_inside_plan)?;
        Some(ParsedChange { change, missing: Vec::new() })
    }

    /// Handles `# Actions to be invoked …`: the blocks that follow are triggered by the last
    /// change.
    pub(super) fn begin_invocations(&mut self, when: &str) {
        let timing =
            if when.starts_with("before") { TriggerTiming::Before } else { TriggerTiming::After };
        let changes = &self.runs.current().stack.changes;
        let last = changes.iter().rfind(|change| change.section == Section::Resource);
        self.trigger = last.map(|change| Trigger { resource: change.address.clone(), timing });
    }

    /// Reads one entry under `Changes to Outputs:`.
    pub(super) fn read_output(&mut self) -> Option<ParsedChange> {
        self.lines.skip_blank();
        // The warning that an output's sensitivity changes takes two lines.
        while self.lines.next_if(|line| line.trim_start().starts_with("# Warning: ")).is_some() {
            self.lines.next();
            self.lines.skip_blank();
        }
        let start = self.lines.clone();
        let (symbol, text) = DiffSymbol::split(start.peek()?);
        let (name, _) =
            literal::name(text).filter(|(_, rest)| rest.trim_start().starts_with("= "))?;
        let action = match symbol {
            DiffSymbol::Added => Action::Create,
            DiffSymbol::Removed => Action::Delete,
            DiffSymbol::Changed => Action::Update,
            DiffSymbol::Same => Action::NoOp,
        };
        let address = Address::from_opaque_name(&name);
        let block_end = block::skip(&mut self.lines);
        let text = self.lines.since(&start);
        let missing = Vec::from_iter(self.record_block_end(block_end, &address, text));
        let values = TextValues {
            text: self.text.slice_ref(text),
            values_at: 0,
            layout: ValuesLayout::Output,
        };
        Some(ParsedChange {
            change: Change::new(Section::Output, address, action, Box::new(values)),
            missing,
        })
    }

    /// Records a damaged block in the result. If a part of it is missing, returns a sentence that
    /// says so.
    fn record_block_end(
        &mut self,
        block_end: BlockEnd,
        address: &Address,
        text: &'a str,
    ) -> Option<String> {
        self.parsed.wrapped_block_count += usize::from(block_end == BlockEnd::Wrapped);
        match block_end {
            BlockEnd::Whole | BlockEnd::Wrapped => None,
            BlockEnd::Elided => Some(format!("Some attributes of {address} are left out")),
            BlockEnd::CutOff => {
                // A block without an end may include what follows it, such as a plan with a log's
                // prefixes.
                let long_lines = Lines::new(text).filter(|line| line.len() >= MIN_UNPARSED_LEN);
                self.parsed.unparsed.extend(long_lines);
                Some(format!("The attributes of {address} are cut off"))
            }
        }
    }
}

/// Reads a header that has lost its `#`, or that stands behind a code fence. It counts only if a
/// block follows.
fn read_damaged_header(lines: &mut Lines) -> Option<Header> {
    let mut ahead = lines.clone();
    let line = ahead.next().filter(|line| line.contains(" be "))?.trim();
    ahead
        .find(|line| !header_comment::is_header_comment(line) && !is_blank(line))
        .and_then(BlockStart::parse)?;
    let header = match line.find("# ") {
        Some(at) => Header::parse(&line[at..]),
        None => Header::parse(&format!("# {line}")),
    };
    // A header behind a log's prefix is left for `log` to unwrap.
    let has_log_prefix = line.starts_with(char::is_alphanumeric) && line.contains(" # ");
    lines.next_as(|_| header.filter(|header| header.meaning.is_some() && !has_log_prefix))
}
