//! Walks through plan text and indexes its changes, outputs and diagnostics.

use super::body::{Layout, TextBody};
use super::header::{self, Header, Meaning, Opener};
use super::landmark::{Landmark, engine_named};
use super::lines::Lines;
use super::literal::{self, Marker};
use super::summary::Summary;
use super::{block, diagnostic};
use crate::plan::{
    Action, Address, Change, Excerpt, Goal, Import, Mode, Moment, Severity, Stack, Subject, Trigger,
};

/// One stack for each run of the engine in `text`. None if it holds no sign of one.
pub fn read(text: &Excerpt) -> Vec<Stack> {
    let mut reader =
        Reader { text, lines: Lines::new(text), run: Run::default(), stacks: Vec::new() };
    while reader.step().is_some() {}
    reader.end_run();
    reader.stacks
}

struct Reader<'a> {
    text: &'a Excerpt,
    lines: Lines<'a>,
    run: Run,
    stacks: Vec<Stack>,
}

/// What has been seen of one run of the engine.
#[derive(Default)]
struct Run {
    stack: Stack,
    in_drift: bool,
    /// Whether a heading has announced a plan.
    announced: bool,
    summary: Option<Summary>,
    /// Whether the engine has said its last word on the changes.
    concluded: bool,
    /// The change whose invocations are being listed.
    trigger: Option<Trigger>,
    missing: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Reads whatever begins at the next line.
    fn step(&mut self) -> Option<()> {
        let line = self.lines.peek()?;
        if self.change().is_some() {
            return Some(());
        }
        if let Some(diagnostic) = diagnostic::read(&mut self.lines) {
            self.run.stack.errored |= diagnostic.severity == Severity::Error;
            self.run.stack.diagnostics.push(diagnostic);
            return Some(());
        }
        self.lines.next();
        if let Some(landmark) = Landmark::of(line) {
            self.pass(landmark);
            self.run.stack.engine = engine_named(line).map_or(self.run.stack.engine, |(e, _)| e);
        } else if let Some(when) = line.trim().strip_prefix("# Actions to be invoked ") {
            let moment = if when.starts_with("before") { Moment::Before } else { Moment::After };
            let last = self.run.stack.changes.iter().rfind(|c| c.subject == Subject::Resource);
            self.run.trigger = last.map(|c| Trigger { resource: c.address.clone(), moment });
        }
        Some(())
    }

    fn pass(&mut self, landmark: Landmark) {
        match landmark {
            Landmark::Drift | Landmark::Deferred | Landmark::Legend | Landmark::Changes => {
                self.announce();
                self.run.in_drift = landmark == Landmark::Drift;
            }
            Landmark::ChangesThenProblem | Landmark::Failed => {
                self.announce();
                self.run.in_drift = false;
                self.run.stack.errored = true;
            }
            Landmark::NoChanges => {
                self.announce();
                self.run.concluded = true;
            }
            Landmark::RefreshOnly => self.run.concluded = true,
            Landmark::Summary(summary) => {
                self.run.summary.get_or_insert(summary);
                self.run.concluded = true;
            }
            Landmark::Outputs => {
                self.run.concluded |= !self.run.stack.changes.iter().any(Change::is_planned);
                while self.output().is_some() {}
            }
            Landmark::CompactWarnings => {
                self.run.stack.diagnostics.extend(diagnostic::read_compact(&mut self.lines));
            }
            Landmark::DestroyPrompt => self.run.stack.goal = Goal::Destroy,
            Landmark::Progress | Landmark::Break => {}
        }
    }

    /// Notes that a plan is under way. After a conclusion, it is another one.
    fn announce(&mut self) {
        if self.run.concluded {
            self.end_run();
        }
        self.run.announced = true;
    }

    /// Reads a header, its block or, as a rule, both.
    fn change(&mut self) -> Option<()> {
        let mut lines = self.lines.clone();
        let header = lines.next_as(Header::parse);
        let mut remarks = Vec::new();
        if header.is_some() {
            let remark =
                |line: &'a str| Some(line).filter(|l| header::is_remark(l) || l.is_empty());
            remarks.extend(std::iter::from_fn(|| lines.next_as(remark)));
        }
        let opener = lines.peek().and_then(Opener::parse);
        let meaning = self.meaning(header.as_ref(), opener.as_ref())?;
        if meaning.subject != Subject::Invocation {
            self.announce();
            self.run.trigger = None;
        }

        let values_at = lines.since(&self.lines).len();
        let whole = opener.is_some() && block::skip(&mut lines);
        let text = self.text.share(lines.since(&self.lines));
        let body = Box::new(TextBody { text, values_at, layout: Layout::of(&meaning.action) });
        self.lines = lines;

        let trigger = self.run.trigger.clone().filter(|_| header.is_none()).map(Box::new);
        let module = trigger.as_ref().map_or("", |trigger| trigger.resource.module());
        let (address, deposed, moved_from) = match header {
            Some(header) => (header.address, header.deposed, header.moved_from.map(Box::new)),
            None => {
                let address = opener?.address(module);
                if trigger.is_none() {
                    let missing = format!("{address} has no header, so its address may be partial");
                    self.run.missing.push(missing);
                }
                (address, None, None)
            }
        };
        if !whole {
            self.run.missing.push(format!("The attributes of {address} are cut off"));
        }
        let mut change = Change {
            deposed,
            moved_from,
            trigger,
            reason: meaning.reason,
            import: meaning.imports.then(Import::default),
            ..Change::new(meaning.subject, address, meaning.action, body)
        };
        remarks.into_iter().for_each(|remark| header::apply_remark(remark, &mut change));
        if change.address.mode() != Mode::Ephemeral {
            self.run.stack.changes.push(change);
        }
        Some(())
    }

    /// What the two lines say between them. `None` if they are not a change, but perhaps
    /// configuration or a comment.
    fn meaning(&self, header: Option<&Header>, opener: Option<&Opener>) -> Option<Meaning> {
        let by_symbol = opener.and_then(Opener::action);
        let mut meaning = match (header, &by_symbol) {
            (Some(Header { meaning: Some(meaning), .. }), _) => meaning.clone(),
            (_, Some(action)) => Meaning::planned(action.clone()),
            (Some(header), None) if opener.is_some() && self.run.announced => {
                Meaning::planned(Action::Other(header.phrase.as_str().into()))
            }
            (None, None) if opener?.keyword == "action" && self.run.trigger.is_some() => {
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
        if self.run.in_drift && meaning.action == Action::NoOp {
            meaning.subject = Subject::Drift;
        }
        Some(meaning)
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
        if !block::skip(&mut self.lines) {
            self.run.missing.push(format!("The output {name} is cut off"));
        }
        let text = self.text.share(self.lines.since(&start));
        let body = Box::new(TextBody { text, values_at: 0, layout: Layout::Output });
        let output = Change::new(Subject::Output, Address::plain(&name), action, body);
        self.run.stack.changes.push(output);
        Some(())
    }

    fn end_run(&mut self) {
        self.stacks.extend(std::mem::take(&mut self.run).into_stack());
    }
}

impl Run {
    fn into_stack(mut self) -> Option<Stack> {
        let mut stack = self.stack;
        let lists_changes = stack.changes.iter().any(|c| c.subject == Subject::Resource);
        if !(self.announced || self.concluded) && stack.diagnostics.is_empty() {
            return None;
        }
        if let Some(summary) = &self.summary {
            if let Some(listed) = summary.disagreement(&stack.changes) {
                self.missing.insert(0, format!("The plan says {summary}, but lists {listed}"));
            }
        } else if lists_changes || !(self.concluded || stack.errored) {
            self.missing.insert(0, "The input ends before the plan's `Plan:` line".to_owned());
        }
        if let Some(first) = self.missing.first() {
            stack.mark_incomplete(first.clone(), &self.missing[1..]);
        }
        let mut current = stack.changes.iter().filter(|c| c.is_planned() && c.deposed.is_none());
        let unexplained = |c: &Change| c.action == Action::Delete && c.reason.is_none();
        if stack.goal == Goal::Normal
            && current.next().is_some_and(unexplained)
            && current.all(unexplained)
        {
            stack.goal = Goal::PerhapsDestroy;
        }
        Some(stack)
    }
}
