//! `tfsift apply`: plans, has the plan reviewed, and applies what is approved.

mod unattended;

use std::env;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};

use super::{ExitStatus, explore};
use crate::apply::{ApplyOptions, Driver, Event, Summary, changes_nothing};
use crate::cli::args::{ApplyArgs, ExportArgs, GlobalArgs};
use crate::cli::context::{Context, print_query_warnings};
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::{print, print_stderr};
use crate::load::{Input, LoadResult};
use crate::os::FatalSignal;
use crate::render::{Line, Theme};
use crate::targeting::PlanOptions;
use crate::tui::{self, Applier, Tty};

/// Ends the driver's work and prints its summary, once, on whichever thread gets there first.
struct Finisher {
    driver: Arc<Driver>,
    stdout_theme: Option<Theme>,
    stderr_theme: Option<Theme>,
    has_succeeded: OnceLock<bool>,
}

pub fn run(global: GlobalArgs, args: &ApplyArgs) -> Result<ExitStatus, CliError> {
    if global.demo {
        return Err(UsageError::ApplyDemo.into());
    }
    let tty = match args.yes {
        true => None,
        false => Some(Tty::open().ok_or(UsageError::NoTerminalForApply)?),
    };
    let context = Context::with_inputs(global, || {
        Ok(Vec::from_iter(args.plan.as_deref().map(Input::from_argument)))
    })?;
    let options = ApplyOptions {
        engine: args.engine.clone().or_else(|| context.config.engine.clone()),
        source: context.global.source.clone(),
        plan_options: context.global.plan_options.clone(),
    };
    remark_on_options(&options.plan_options, args);
    let (sender, events) = mpsc::channel();
    let (driver, first) =
        Driver::new(Arc::clone(&context.loader), &options, &context.query, sender)?;
    let finisher = Arc::new(Finisher {
        driver: Arc::new(driver),
        stdout_theme: context.theme(context.stdout_is_terminal),
        stderr_theme: context.theme(io::stderr().is_terminal()),
        has_succeeded: OnceLock::new(),
    });
    // The engine is waited for however this ends, also after a panic.
    let result = panic::catch_unwind(AssertUnwindSafe(|| match tty {
        _ if finisher.driver.has_given_plan() && changes_nothing(first.loaded.plan()) => {
            Ok(ExitStatus::Success)
        }
        Some(tty) => review(&context, tty, first, events, &finisher),
        None => unattended::run(&context, &finisher.driver, first, &events),
    }));
    let has_succeeded = finisher.finish();
    match result.unwrap_or_else(|why| panic::resume_unwind(why))? {
        ExitStatus::Success if has_succeeded => Ok(ExitStatus::Success),
        _ => Ok(ExitStatus::Failure),
    }
}

/// Says which plan options will not have the effect that they have on the engine's own `apply`.
fn remark_on_options(options: &PlanOptions, args: &ApplyArgs) {
    if let dropped @ [_, ..] = &options.dropped()[..] {
        print_stderr(format!("ignored: {}", dropped.join(" ")));
    }
    if args.plan.is_some() && !(options.variables().is_empty() && options.requests().is_empty()) {
        print_stderr(
            "the saved plan keeps its own variables and changes. Options only add what it does not hold",
        );
    }
}

/// Opens the explorer. It has failed if it is left with an approval that has not been applied.
fn review(
    context: &Context,
    tty: Tty,
    first: LoadResult,
    events: Receiver<Event>,
    finisher: &Arc<Finisher>,
) -> Result<ExitStatus, CliError> {
    if finisher.driver.has_given_plan() {
        print_query_warnings(&first.warnings);
    }
    let mut settings = explore::settings(context, &ExportArgs::default());
    // A later plan is in no file that an exported script could read.
    settings.exporter.script_context.plan = None;
    let folder =
        context.global.source.clone().unwrap_or_else(|| env::current_dir().unwrap_or_default());
    settings.title = folder.file_name().unwrap_or(folder.as_os_str()).display().to_string();

    let (applier, finisher) =
        (Applier::new(Arc::clone(&finisher.driver), events), Arc::clone(finisher));
    let before_abort = move |signal: Option<FatalSignal>| {
        if signal.is_some_and(|signal| !signal.is_hangup()) {
            finisher.driver.control.stop();
        }
        finisher.finish();
    };
    let exit_state = tui::explore(
        tty,
        first,
        Arc::clone(&context.loader),
        Some(applier),
        settings,
        before_abort,
    )?;
    exit_state.output.as_ref().map(print).transpose()?;
    match (exit_state.load_error, exit_state.unsaved) {
        (Some(error), _) => Err(error.into()),
        (None, Some(why)) if exit_state.made_marks => Err(CliError::Unsaved(why)),
        _ if exit_state.progress.approved > 0 => Ok(ExitStatus::Failure),
        _ => Ok(ExitStatus::Success),
    }
}

impl Finisher {
    /// Waits for the engine, and returns whether all went well.
    fn finish(&self) -> bool {
        *self.has_succeeded.get_or_init(|| {
            if self.driver.control.is_busy() {
                print_stderr(format!("waiting for {} to end", self.driver.engine_name()));
            }
            let Summary { lines, is_success } = self.driver.finish();
            for line in &lines {
                match is_success {
                    true => print_line(&mut io::stdout(), line, self.stdout_theme),
                    false => print_line(&mut io::stderr(), line, self.stderr_theme),
                }
            }
            is_success
        })
    }
}

/// Prints `line`. An error is ignored: an apply goes on even if nobody reads its output.
fn print_line(out: &mut impl Write, line: &Line, theme: Option<Theme>) {
    let _ = writeln!(out, "{}", line.painted(theme));
}
