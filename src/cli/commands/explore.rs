//! `tfsift [PLAN…]`: opens the explorer, and prints the export with which it is left.

use std::sync::Arc;
use std::time::Duration;

use super::{ExitStatus, show};
use crate::cli::args::{ExportArgs, ShowArgs};
use crate::cli::context::Context;
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::{print, print_stderr};
use crate::load::Input;
use crate::os;
use crate::render::Theme;
use crate::tui::{self, Settings, Tty};

/// How long a key waits for its diff: half a frame. One that takes longer is drawn when it is
/// ready.
const DIFF_TIMEOUT: Duration = Duration::from_millis(8);

/// A key that comes sooner than this after a new screen was pressed for the old one.
const REACTION_TIME: Duration = Duration::from_millis(500);

pub fn run(context: &Context, export: &ExportArgs) -> Result<ExitStatus, CliError> {
    let Some(tty) = Tty::open() else { return without_terminal(context, export) };
    let exit_state = tui::explore(
        tty,
        context.load(true)?,
        Arc::clone(&context.loader),
        None,
        settings(context, export),
        |_| (),
    )?;
    if let Some(why) = exit_state.unsaved.as_ref().filter(|_| !exit_state.made_marks) {
        print_stderr(format!("marks cannot be saved: {why}"));
    } else if exit_state.unsaved.is_none()
        && exit_state.output.is_none()
        && exit_state.progress.has_marks()
    {
        print_stderr("your marks are saved, and come back with this plan or the next");
    }
    exit_state.output.as_ref().map(print).transpose()?;
    match exit_state.unsaved {
        Some(why) if exit_state.made_marks => Err(CliError::Unsaved(why)),
        _ if exit_state.output.is_some() || context.stdout_is_terminal => Ok(ExitStatus::Success),
        _ => Ok(ExitStatus::Failure),
    }
}

fn without_terminal(context: &Context, export: &ExportArgs) -> Result<ExitStatus, CliError> {
    if export.format.is_some() {
        return Err(UsageError::NoTerminal.into());
    }
    let status = show::run(context, &ShowArgs::default())?;
    print_stderr(
        "there is no terminal for the explorer, so this is `tfsift show`. Over SSH, use `ssh -t`",
    );
    Ok(status)
}

pub fn settings(context: &Context, export: &ExportArgs) -> Settings {
    let Context { global, config, loader, .. } = context;
    Settings {
        title: loader.inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
        theme: context.theme(true).unwrap_or(Theme::Monochrome),
        exporter: context.exporter(export),
        strategy: export.strategy(),
        filter: global.filter.as_ref().unwrap_or(&config.filter).clone(),
        filters: config.filters.clone(),
        group_by: global.view.unwrap_or(config.view),
        muted: config.mute.clone(),
        keymap: config.keymap.clone(),
        mouse: config.mouse,
        ascii: !os::locale_is_unicode(),
        show_age: !global.demo,
        reaction_time: REACTION_TIME,
        timeout: DIFF_TIMEOUT,
    }
}
