//! Walks through a text and indexes the changes, outputs and diagnostics of each run in it.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::block::{self, Extent};
use super::body::{Layout, TextBody};
use super::diagnostic::{self, Spacing};
use super::header::{self, Header, Meaning, Opener};
use super::landmark::{Landmark, engine_named};
use super::legacy;
use super::lines::Lines;
use super::literal::{self, Marker};
use super::title::{self, Title};
use crate::plan::{Action, Address, Change, Excerpt, Goal, Import, Moment, Subject, Trigger};
use crate::read::run::{Phase, Run, Runs};
use crate::read::stream::Event;
use crate::read::{ReadError, json};

pub struct Reading<'a> {
    pub runs: Vec<Run>,
    /// The lines that nothing has claimed.
    pub unclaimed: Vec<&'a str>,
    /// How many blocks look as if their lines were wrapped.
    pub ragged: usize,
    /// Whether the engine was at work, even if it printed no plan.
    pub saw_progress: bool,
    /// Why a JSON document in it could not be read.
    pub refusal: Option<ReadError>,
    /// The stacks that its titles announce.
    pub promised: Vec<String>,
}

pub fn read(text: &Excerpt) -> Reading<'_> {
    let is_modern = || {
        ["+ resource \"", "- resource \"", "~ resource \""]
            .iter()
            .any(|opener| text.contains(opener))
    };
    let mut reader = Reader {
        text,
        lines: Lines::new(text),
        runs: Runs::default(),
        reading: Reading {
            runs: Vec::new(),
            unclaimed: Vec::new(),
            ragged: 0,
            saw_progress: false,
            refusal: None,
            promised: Vec::new(),
        },
        trigger: None,
        started_units: HashSet::new(),
        lost_blank_lines: !text.contains("\n\n")
            && !text.contains("\n\r\n")
            && !text.contains("\n \n"),
        is_legacy_plan: LazyCell::new(Box::new(move || {
            !is_modern() && text.contains(" to destroy.")
        })),
    };
    let mut after_blank = true;
    while let Some(line) = reader.lines.peek() {
        let is_blank = line.trim().is_empty();
        if is_blank {
            reader.lines.next();
        } else {
            reader.step(line, after_blank);
        }
        after_blank = is_blank;
    }
    Reading { runs: reader.runs.finish(), ..reader.reading }
}

struct Reader<'a> {
    text: &'a Excerpt,
    lines: Lines<'a>,
    runs: Runs,
    reading: Reading<'a>,
    /// The change whose invocations are being listed.
    trigger: Option<Trigger>,
    /// The units that have started since the last plan.
    started_units: HashSet<String>,
    lost_blank_lines: bool,
    is_legacy_plan: LazyCell<bool, Box<dyn FnOnce() -> bool + 'a>>,
}

impl<'a> Reader<'a> {
    /// Reads whatever begins at `line`, which is the next one.
    fn step(&mut self, line: &'a str, after_blank: bool) {
        if self.change().or_else(|| self.legacy_change()).or_else(|| self.document(line)).is_some()
        {
            return;
        }
        let spacing = Spacing { after_blank, is_lost: self.lost_blank_lines };
        let diagnostics = legacy::errors(&mut self.lines)
            .or_else(|| diagnostic::read(&mut self.lines, spacing).map(|one| vec![one]));
        if let Some(diagnostics) = diagnostics {
            // A box whose lines were run together is for a repair to take apart.
            self.reading.unclaimed.extend(line.contains("│ │").then_some(line));
            return diagnostics.into_iter().for_each(|diagnostic| self.runs.report(diagnostic));
        }
        self.lines.next();
        if let Some(landmark) =
            Landmark::of(line).filter(|_| !line.contains(" resource \"") && !line.contains('│'))
        {
            self.pass(landmark);
            if let Some((engine, _)) = engine_named(line) {
                self.runs.current().stack.engine = engine;
            }
        } else if let Some(event) = Event::parse(line) {
            event.apply_to(&mut self.runs);
        } else if let Some(when) = line.trim().strip_prefix("# Actions to be invoked ") {
            let moment = if when.starts_with("before") { Moment::Before } else { Moment::After };
            let last =
                self.runs.current().stack.changes.iter().rfind(|c| c.subject == Subject::Resource);
            self.trigger = last.map(|c| Trigger { resource: c.address.clone(), moment });
        } else {
            self.surroundings(line);
        }
    }

    fn pass(&mut self, landmark: Landmark) {
        let runs = &mut self.runs;
        match landmark {
            Landmark::Drift | Landmark::Deferred => runs.reach(Phase::Drift),
            Landmark::Legend => runs.reach(Phase::Legend),
            Landmark::Changes => runs.reach(Phase::Changes),
            Landmark::ChangesThenProblem | Landmark::Failed => {
                runs.reach(Phase::Changes);
                runs.current().stack.errored = true;
            }
            Landmark::NoChanges if runs.current().phase == Phase::Concluded => {}
            Landmark::NoChanges => {
                runs.reach(Phase::Changes);
                runs.current().phase = Phase::Concluded;
            }
            Landmark::RefreshOnly => runs.current().phase = Phase::Concluded,
            Landmark::Summary(summary) => runs.summarise(summary),
            Landmark::Outputs => {
                let has_outputs = runs
                    .current()
                    .stack
                    .changes
                    .last()
                    .is_some_and(|c| c.subject == Subject::Output);
                if has_outputs {
                    runs.reach(Phase::Changes);
                }
                if !runs.current().stack.changes.iter().any(Change::is_planned) {
                    runs.current().phase = Phase::Concluded;
                }
                while self.output().is_some() {}
            }
            Landmark::CompactWarnings => {
                diagnostic::read_compact(&mut self.lines)
                    .into_iter()
                    .for_each(|warning| runs.report(warning));
            }
            Landmark::Progress(progress) => {
                self.reading.saw_progress = true;
                runs.progress(progress);
            }
            Landmark::DestroyPrompt => runs.current().stack.goal = Goal::Destroy,
            Landmark::ApplyComplete => runs.current().apply.complete = true,
            Landmark::Break => {}
        }
    }

    /// A line that is not the engine's may name the plan that follows.
    fn surroundings(&mut self, line: &'a str) {
        self.reading.unclaimed.push(line);
        let has_spoken = !self.runs.current().is_empty();
        if let Some(title) = Title::parse(line) {
            let current = self.runs.current();
            self.reading.promised.extend(title.promises_plan.then(|| title.name.clone()));
            let goes_on = title.is_end_of_unit
                || current.phase == Phase::Changes && title.is_start_of_unit
                || current.phase < Phase::Concluded
                    && current.stack.name.as_ref() == Some(&title.name)
                    && current.stack.workspace == title.workspace;
            if goes_on {
                return;
            } else if has_spoken {
                self.started_units.clear();
            }
            self.started_units.extend(title.is_start_of_unit.then(|| title.name.clone()));
            self.runs.separate();
            let certain = !title.is_start_of_unit || self.started_units.len() == 1;
            let stack = &mut self.runs.current().stack;
            stack.name = Some(title.name).filter(|_| certain);
            (stack.directory, stack.workspace) =
                (title.directory.filter(|_| certain), title.workspace);
        } else if let Some(caption) = title::caption(line) {
            self.runs.caption_next(caption);
        }
    }

    /// Reads plan JSON that begins on this line.
    fn document(&mut self, line: &'a str) -> Option<()> {
        let text = line.trim_start();
        let begins = |text: &str| text.trim_start().starts_with("\"format_version\"");
        let first_keys = self.lines.clone().skip(1).take(3);
        (begins(text.strip_prefix('{')?)
            || text.trim_end() == "{" && first_keys.into_iter().any(begins))
        .then_some(())?;
        match json::first_stack(&self.text.share(self.lines.rest())) {
            Ok((stack, length)) => {
                self.runs.add(Run::whole(stack));
                self.lines = Lines::new(&self.lines.rest()[length..]);
                Some(())
            }
            Err(error) => {
                self.reading.refusal = Some(error);
                None
            }
        }
    }

    /// Reads a header, its block or, as a rule, both.
    fn change(&mut self) -> Option<()> {
        let mut lines = self.lines.clone();
        let header = lines.next_as(Header::parse).or_else(|| header::disguised(&mut lines));
        let mut remarks = Vec::new();
        if header.is_some() {
            let remark =
                |line: &'a str| Some(line).filter(|l| header::is_remark(l) || l.trim().is_empty());
            remarks.extend(std::iter::from_fn(|| lines.next_as(remark)));
        }
        let opener = lines.peek().and_then(Opener::parse);
        let meaning = self.meaning(header.as_ref(), opener.as_ref())?;
        let values_at = lines.since(&self.lines).len();
        let extent = if opener.is_some() { block::skip(&mut lines) } else { Extent::CutOff };
        let text = lines.since(&self.lines);
        let body = Box::new(TextBody {
            text: self.text.share(text),
            values_at,
            layout: Layout::of(&meaning.action),
        });
        self.lines = lines;

        if header.is_some() || meaning.subject != Subject::Invocation {
            self.trigger = None;
        }
        let trigger = self.trigger.clone().map(Box::new);
        let mut missing = Vec::new();
        let (address, deposed, moved_from) = match header {
            Some(header) => (header.address, header.deposed, header.moved_from.map(Box::new)),
            None => {
                (opener?.address(trigger.as_ref().map_or("", |t| t.resource.module())), None, None)
            }
        };
        if values_at == 0 && trigger.is_none() {
            missing.push(format!("{address} has no header, so its address may be partial"));
        }
        missing.extend(self.lack(extent, &address, text));
        let mut change = Change {
            deposed,
            moved_from,
            trigger,
            reason: meaning.reason,
            import: meaning.imports.then(Import::default),
            ..Change::new(meaning.subject, address, meaning.action, body)
        };
        remarks.into_iter().for_each(|remark| header::apply_remark(remark, &mut change));
        self.runs.push(change);
        self.runs.current().missing.extend(missing);
        Some(())
    }

    /// What to say of a block that is not whole.
    fn lack(&mut self, extent: Extent, address: &Address, text: &'a str) -> Option<String> {
        self.reading.ragged += usize::from(extent == Extent::Ragged);
        match extent {
            Extent::Whole | Extent::Ragged => None,
            Extent::Elided => Some(format!("Some attributes of {address} are left out")),
            Extent::CutOff => {
                // A block without an end has swallowed what follows, perhaps a wrapped plan.
                self.reading.unclaimed.extend(Lines::new(text).filter(|line| line.len() > 20));
                Some(format!("The attributes of {address} are cut off"))
            }
        }
    }

    /// What the two lines say between them. `None` if they are not a change, but perhaps
    /// configuration or a comment.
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
                Meaning { subject: Subject::Invocation, ..Meaning::planned(Action::Invoke) }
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

    fn legacy_change(&mut self) -> Option<()> {
        let phase = self.runs.current().phase;
        let expected = || phase != Phase::Concluded && *self.is_legacy_plan;
        legacy::change(&mut self.lines, self.text, expected).map(|change| self.runs.push(change))
    }

    fn output(&mut self) -> Option<()> {
        self.lines.skip_blank();
        let start = self.lines.clone();
        if start.peek()?.trim_start().starts_with("# Warning: ") {
            return self.lines.nth(1).map(drop);
        }
        let (marker, text) = Marker::split(start.peek()?);
        let (name, _) = literal::name(text).filter(|(_, r)| r.trim_start().starts_with("= "))?;
        let action = match marker {
            Marker::Added => Action::Create,
            Marker::Removed => Action::Delete,
            Marker::Changed => Action::Update,
            Marker::Same => Action::NoOp,
        };
        let (address, extent) = (Address::plain(&name), block::skip(&mut self.lines));
        let text = self.lines.since(&start);
        let missing = self.lack(extent, &address, text);
        let body = Box::new(TextBody {
            text: self.text.share(text),
            values_at: 0,
            layout: Layout::Output,
        });
        self.runs.push(Change::new(Subject::Output, address, action, body));
        self.runs.current().missing.extend(missing);
        Some(())
    }
}
