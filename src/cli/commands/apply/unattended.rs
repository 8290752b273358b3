//! `tfsift apply --yes`: applies what is already approved, and prints its progress as lines.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;
use std::{io, panic, thread};

use super::print_line;
use crate::analysis::{LoadedPlan, Violation};
use crate::apply::{
    ApplySelection, Driver, Event, NothingToApply, StackOutcome, Stage, changes_nothing,
};
use crate::cli::commands::ExitStatus;
use crate::cli::context::{Context, print_query_warnings};
use crate::cli::error::CliError;
use crate::cli::output::print_stderr;
use crate::load::{LoadError, LoadResult};
use crate::os;
use crate::plan::{ChangeId, Plan, PlanMode};
use crate::query::MatchMode;
use crate::render::{self, Line, Tone, plural};
use crate::report;
use crate::review::{ReviewFile, Verdict};
use crate::targeting::Strategy;

/// How soon the end of a plan or an apply is noticed, if it prints nothing more.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub fn run(
    context: &Context,
    driver: &Arc<Driver>,
    first: LoadResult,
    events: &Receiver<Event>,
) -> Result<ExitStatus, CliError> {
    let stopper = Arc::clone(driver);
    os::on_fatal_signal(move |signal| {
        if !signal.is_hangup() {
            stopper.control.stop();
            print_stderr(format!(
                "stopping: {} is finishing what it has begun",
                stopper.engine_name()
            ));
        }
    })?;
    // A review file that cannot be read should not cost a whole plan first.
    context.loader.review_file()?.load()?;
    let LoadResult { mut loaded, warnings, .. } = if driver.has_given_plan() {
        first
    } else {
        match with_progress(context, first.loaded.plan(), events, || driver.plan(&context.query)) {
            Err(LoadError::Interrupted) => return Ok(ExitStatus::Failure),
            result => result?,
        }
    };
    print_query_warnings(&warnings);
    let (review_file, _) = context.restore_marks(&mut loaded)?;
    if changes_nothing(loaded.plan()) {
        return Ok(ExitStatus::Success);
    }
    let selection = match select(context, driver, &loaded, &review_file) {
        Ok(selection) => selection,
        Err(reasons) => {
            reasons.iter().for_each(print_stderr);
            return Ok(ExitStatus::Failure);
        }
    };
    if !driver.has_given_plan() {
        print_stderr(
            "not verified: secrets and outputs, which no mark covers. Give the reviewed plan for that",
        );
    }
    let ids = selection.changes(loaded.plan());
    let what = if ids.is_empty() {
        "the new outputs".to_owned()
    } else {
        plural(ids.len(), "approved change")
    };
    let heading = Line::styled(&format!("Applying {what}"), Tone::Plain.bold());
    let heading = Line::joined([heading, render::counts_in_words(loaded.plan().count(ids))], ": ");
    print_line(&mut io::stdout(), &heading, context.theme(context.stdout_is_terminal));
    let analysis = Arc::clone(&loaded.analysis);
    with_progress(context, loaded.plan(), events, || {
        driver.apply(analysis, &selection, &review_file)
    });
    Ok(ExitStatus::Success)
}

/// What to apply: the approved changes that `--filter` matches. If nothing may be applied, the error
/// has the lines that say why.
fn select(
    context: &Context,
    driver: &Driver,
    loaded: &LoadedPlan,
    review_file: &ReviewFile,
) -> Result<ApplySelection, Vec<String>> {
    let plan = loaded.plan();
    // An empty `--filter` is most likely a shell variable that was not set.
    if context.global.filter.is_some() && context.query.is_empty() {
        return Err(vec!["--filter is empty, so it matches nothing".to_owned()]);
    }
    let mut ids = loaded.select(&context.query, MatchMode::Literal).ids;
    let matching_stacks: BTreeSet<_> = ids.iter().map(|id| plan.stack_of(*id)).collect();
    let stale = ids.iter().filter(|id| loaded.review.has_stale_approval(**id));
    refuse_any(
        stale.map(|id| verdict_text(loaded, *id)),
        "an approval is stale. Review that change again, or clear its mark",
    )?;

    ids.retain(|id| loaded.review.verdict(*id) == Some(Verdict::Approved));
    let selection = ApplySelection::new(driver, loaded, &ids, Strategy::Target);
    let selection = selection.and_then(|selection| selection.only_in(&matching_stacks)).map_err(
        |why| match why {
            // The summary has the errors.
            NothingToApply::PlanFailed => Vec::new(),
            _ => {
                let scope = if context.query.is_empty() {
                    ""
                } else {
                    " among the changes that --filter matches"
                };
                vec![
                    format!(
                        "{why}{scope}, and --yes approves nothing itself. Review the plan first"
                    ),
                    context.marks_location(review_file),
                ]
            }
        },
    )?;
    if selection.stacks.iter().any(|id| plan[*id].mode == PlanMode::RefreshOnly) {
        return Err(vec![
            "no mark covers a -refresh-only plan, so it is applied only at the prompt".to_owned(),
        ]);
    }
    let pull_ins = loaded
        .pulled_in(&selection.exports)
        .into_iter()
        .filter(|each| loaded.review.lacks_approval(each.id));
    refuse_any(
        pull_ins.map(|each| {
            format!("{}, and pulled in: {}", verdict_text(loaded, each.id), each.reason_text(plan))
        }),
        "what is approved needs changes that are not. Approve those too, or clear what needs them",
    )?;
    Ok(selection)
}

/// Fails with `changes` and then `conclusion`, if there are any changes.
fn refuse_any(changes: impl Iterator<Item = String>, conclusion: &str) -> Result<(), Vec<String>> {
    let lines: Vec<_> = changes.chain([conclusion.to_owned()]).collect();
    if lines.len() > 1 { Err(lines) } else { Ok(()) }
}

fn verdict_text(loaded: &LoadedPlan, id: ChangeId) -> String {
    report::violation_text(loaded, &Violation::NotApproved(id))
}

/// Does `work` on another thread, and prints its `events`. So a reader that is slow or gone holds up
/// only the printing.
fn with_progress<T: Send>(
    context: &Context,
    plan: &Plan,
    events: &Receiver<Event>,
    work: impl FnOnce() -> T + Send,
) -> T {
    let theme = context.theme(context.stdout_is_terminal);
    let print = |event| {
        if let Some(line) = progress_line(plan, event) {
            print_line(&mut io::stdout(), &line, theme);
        }
    };
    thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            events.recv_timeout(POLL_INTERVAL).into_iter().for_each(print);
        }
        events.try_iter().for_each(print);
        worker.join().unwrap_or_else(|why| panic::resume_unwind(why))
    })
}

fn progress_line(plan: &Plan, event: Event) -> Option<Line> {
    let (id, text) = match event {
        Event::Output { line, is_progress } => return is_progress.then_some(line),
        Event::Lock { stack, is_waiting: true } => (stack, "Acquiring the state lock"),
        Event::Stack(id, Stage::Planning) => (id, "Planning"),
        Event::Stack(_, Stage::Ended(StackOutcome::Untouched)) => return None,
        Event::Stack(id, Stage::Ended(outcome)) if plan.stacks().len() > 1 => (id, outcome.name()),
        _ => return None,
    };
    Some(render::stack_prefix(plan, id).with(&render::capitalised(text), Tone::Plain.bold()))
}
