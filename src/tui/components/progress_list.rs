//! The list that covers both panes while a plan or an apply runs. What has failed and what is
//! running come first, so they are in sight however many changes there are.

use super::scroll::Scroll;
use crate::apply::{Progress, StackOutcome, StackProgress, Stage, Stopwatch};
use crate::plan::{ChangeId, Outcome, Plan, StackId};
use crate::render::{self, Line, Tone};

/// The room at the right edge for a time such as `12m34s`, with the gap before it.
const TIME_WIDTH: usize = 8;

/// A row is no wider than this, so that the eye finds the status of an address.
const MAX_ROW_WIDTH: usize = 110;

#[derive(Default)]
pub struct ProgressList {
    rows: Vec<Row>,
    pub scroll: Scroll,
}

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Stack(StackId),
    Change(ChangeId),
    /// The error below a failed change.
    Error(ChangeId),
    Blank,
}

impl ProgressList {
    /// Puts the rows in their order.
    pub fn lay_out(&mut self, plan: &Plan, progress: &Progress, height: usize) {
        let changes = |is_wanted: fn(Outcome) -> bool| {
            let wanted =
                progress.changes.iter().filter(move |(_, change)| is_wanted(change.outcome));
            wanted
                .flat_map(|(id, change)| {
                    [Some(Row::Change(*id)), change.error.as_ref().map(|_| Row::Error(*id))]
                })
                .flatten()
        };
        let urgent = changes(has_failed).chain(changes(|outcome| outcome == Outcome::Running));
        let rest = changes(|outcome| outcome == Outcome::NotStarted)
            .chain(changes(|outcome| outcome == Outcome::Applied));

        // A single stack has a row only while it is planned: in an apply, its changes say it all.
        let has_row = |stack: &StackProgress| match stack.stage {
            Stage::Ended(StackOutcome::Untouched) => false,
            stage => plan.stacks().len() > 1 || stage == Stage::Planning || stack.waits_for_lock,
        };
        let mut stacks: Vec<_> =
            progress.stacks.iter().filter(|(_, stack)| has_row(stack)).collect();
        if stacks.len() > height {
            stacks.sort_by_key(|(_, stack)| {
                matches!(stack.stage, Stage::Planned | Stage::Ended(StackOutcome::Applied))
            });
        }
        let stacks: Vec<_> = stacks.into_iter().map(|(id, _)| Row::Stack(*id)).collect();
        let parts = if stacks.is_empty() {
            vec![urgent.chain(rest).collect()]
        } else {
            vec![urgent.collect(), stacks, rest.collect()]
        };
        self.rows = Vec::from_iter(parts.into_iter().filter(|part: &Vec<_>| !part.is_empty()))
            .join(&Row::Blank);
        self.scroll.set_height(height);
        self.scroll.set_length(self.rows.len());
    }

    /// The lines that are in sight.
    pub fn lines(&self, plan: &Plan, progress: &Progress, engine: &str, width: usize) -> Vec<Line> {
        let row_width = width.min(MAX_ROW_WIDTH);
        let line = |row: &Row| match *row {
            Row::Stack(id) => stack_line(plan, id, &progress.stacks[&id], engine, row_width),
            Row::Change(id) => change_line(plan, id, progress, row_width),
            Row::Error(id) => {
                let summary =
                    progress.changes[&id].error.as_ref().map_or("", |error| &error.summary);
                Line::spaces(6).with(summary, Tone::Danger)
            }
            Row::Blank => Line::default(),
        };
        self.rows[self.scroll.window()].iter().map(line).collect()
    }
}

/// Whether a change has ended short of being applied.
fn has_failed(outcome: Outcome) -> bool {
    !matches!(outcome, Outcome::Running | Outcome::NotStarted | Outcome::Applied)
}

/// One line on how the work is going.
pub fn status(progress: &Progress) -> Line {
    if progress.is_planning { plan_status(progress) } else { apply_status(progress) }
}

/// One line on how an apply is going, such as `Applying  3 of 12 done  1 failed  42s`.
fn apply_status(progress: &Progress) -> Line {
    let is_checking = progress.stacks.len() == 1
        && progress.stacks.values().all(|stack| stack.stage == Stage::Planning);
    let (done, total) = (progress.count(Outcome::Applied), progress.changes.len());
    let failed = progress.changes.values().filter(|change| has_failed(change.outcome)).count();
    let parts = [
        Some(Line::styled(
            if is_checking { "Planning the approved part" } else { "Applying" },
            Tone::Plain.bold(),
        )),
        (total > 0).then(|| Line::styled(&format!("{done} of {total} done"), Tone::Plain)),
        (failed > 0).then(|| Line::styled(&format!("{failed} failed"), Tone::Danger)),
        Some(time(progress.stopwatch)),
    ];
    Line::joined(parts.into_iter().flatten(), "  ")
}

/// One line on how a plan is going, such as `Planning  120 refreshed  8s`.
fn plan_status(progress: &Progress) -> Line {
    let stacks = || progress.stacks.values();
    let planned = stacks().filter(|stack| !matches!(stack.stage, Stage::Waiting | Stage::Planning));
    let detail = match (progress.stacks.len(), stacks().map(|stack| stack.refreshed).sum::<usize>())
    {
        _ if stacks().any(|stack| stack.waits_for_lock) => "acquiring the state lock".to_owned(),
        (total @ 2.., _) => format!("{} of {total} stacks", planned.count()),
        (_, 0) => String::new(),
        (_, refreshed) => format!("{refreshed} refreshed"),
    };
    let title = if progress.changes.is_empty() { "Planning" } else { "Planning what is left" };
    Line::joined(
        [
            Line::styled(title, Tone::Plain.bold()),
            Line::styled(&detail, Tone::Plain),
            time(progress.stopwatch),
        ],
        "  ",
    )
}

/// A stack without a name goes by the name of the `engine`.
fn stack_line(plan: &Plan, id: StackId, stack: &StackProgress, engine: &str, width: usize) -> Line {
    let status = match stack.stage {
        Stage::Waiting => Line::styled("waiting", Tone::Muted),
        _ if stack.waits_for_lock => Line::styled("acquiring the lock", Tone::Warning.bold()),
        Stage::Planning => Line::styled("planning", Tone::Warning),
        Stage::Applying => Line::styled("applying", Tone::Warning),
        Stage::Planned => Line::styled("planned", Tone::Approved),
        Stage::Ended(outcome @ StackOutcome::HeldBack) => {
            Line::styled(outcome.name(), Tone::Warning)
        }
        Stage::Ended(outcome) => Line::styled(
            outcome.name(),
            if outcome.is_success() { Tone::Approved } else { Tone::Danger },
        ),
    };
    let name = plan.stack_key(id).unwrap_or_else(|| engine.to_owned());
    let name = Line::styled(&name, Tone::Accent.bold());
    let latest = stack
        .latest
        .as_ref()
        .map(|address| Line::styled(&format!("refreshing {address}"), Tone::Muted));
    row(
        Line::spaces(2).then(Line::joined([name, latest.unwrap_or_default()], "  ")),
        status,
        stack.stopwatch,
        width,
    )
}

fn change_line(plan: &Plan, id: ChangeId, progress: &Progress, width: usize) -> Line {
    let change = &progress.changes[&id];
    let status = match change.outcome {
        Outcome::NotStarted if !progress.is_planning => Line::styled("waiting", Tone::Muted),
        Outcome::Applied => Line::styled("done", Tone::Approved),
        outcome => Line::styled(outcome.name(), render::outcome_tone(outcome).bold()),
    };
    row(render::change_label(plan, id), status, change.stopwatch, width)
}

/// `label`, and at the right edge `status` and the time.
fn row(label: Line, status: Line, stopwatch: Stopwatch, width: usize) -> Line {
    let (time, status_start) = (time(stopwatch), width.saturating_sub(status.width() + TIME_WIDTH));
    let mut line = label.truncated_middle(status_start.saturating_sub(2));
    line.pad_to(status_start);
    line.append(status);
    line.pad_to(width.saturating_sub(time.width()));
    line.then(time)
}

/// The time as Terraform writes it, such as `42s` or `1m05s`.
fn time(stopwatch: Stopwatch) -> Line {
    let text = stopwatch.elapsed().map(|elapsed| match elapsed.as_secs() {
        seconds @ 0..60 => format!("{seconds}s"),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    });
    Line::styled(&text.unwrap_or_default(), Tone::Muted)
}
