//! `tfsift [PLAN…]`: opens the explorer, and prints the export with which it is left.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::{Answer, show};
use crate::cli::args::{ExportArgs, ShowArgs};
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::Context;
use crate::cli::output::{print, remark};
use crate::load::Input;
use crate::render::Theme;
use crate::tui::{self, Settings, Tty};
use crate::unix;

/// How long a key waits for its diff: half a frame. One that takes longer is drawn when it is ready.
const PATIENCE: Duration = Duration::from_millis(8);

pub fn run(job: &Context, export: &ExportArgs) -> Result<Answer, Failure> {
    let Some(tty) = Tty::open() else { return without_terminal(job, export) };
    let parting =
        tui::explore(tty, job.load(true)?, Arc::clone(&job.loader), settings(job, export))?;
    if let Some(why) = parting.unsaved.as_ref().filter(|_| !parting.made_marks) {
        remark(format!("marks cannot be saved: {why}"));
    } else if parting.unsaved.is_none()
        && parting.printout.is_none()
        && parting.progress.has_marks()
    {
        remark("your marks are saved, and come back with this plan or the next");
    }
    parting.printout.as_ref().map(print).transpose()?;
    match parting.unsaved {
        Some(why) if parting.made_marks => Err(Failure::Unsaved(why)),
        _ if parting.printout.is_some() || job.on_terminal => Ok(Answer::Yes),
        _ => Ok(Answer::No),
    }
}

fn without_terminal(job: &Context, export: &ExportArgs) -> Result<Answer, Failure> {
    if export.format.is_some() {
        return Err(Usage::NoTerminal.into());
    }
    let answer = show::run(job, &ShowArgs::default())?;
    remark(
        "there is no terminal for the explorer, so this is `tfsift show`. Over SSH, use `ssh -t`",
    );
    Ok(answer)
}

fn settings(job: &Context, export: &ExportArgs) -> Settings {
    let Context { shared, config, loader, .. } = job;
    Settings {
        title: loader.inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
        theme: job.theme(true).unwrap_or(Theme::Monochrome),
        writer: job.writer(export),
        strategy: export.strategy(),
        filter: shared.filter.as_ref().unwrap_or(&config.filter).clone(),
        filters: config.filters.clone(),
        arrangement: shared.view.unwrap_or(config.view),
        keymap: config.keymap.clone(),
        mouse: config.mouse,
        ascii: !unix::locale_is_unicode(),
        now: (!shared.demo).then(SystemTime::now),
        patience: PATIENCE,
    }
}
