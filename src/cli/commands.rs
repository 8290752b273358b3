//! The commands.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::CommandFactory;

use super::args::{Args, Command, Decision, ExportArgs, Plans, ReportArgs, ReportFormat};
use super::input::Input;
use super::job::{Job, ensure_answerable};
use super::{Answer, Failure, remark};
use crate::analysis::{Analysis, Printout};
use crate::query::{Looseness, Query};
use crate::render::{Line, Theme, Tone, plural};
use crate::report::{self, TextOptions};
use crate::review::{self, Store, Verdict};
use crate::targeting::{Target, Writer};
use crate::tui::{self, Settings, Tty};

pub fn run(args: Args) -> Result<Answer, Failure> {
    let Args { command, plans, export, shared } = args;
    if command.is_some() && (!plans.paths.is_empty() || export != ExportArgs::default()) {
        return Err(usage("the plan and the options of the export go after the command"));
    }
    let job = Job::new(shared)?;
    let inputs = |plans: Plans| Input::all(plans.paths, &job.shared);
    match command {
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "tfsift", &mut script);
            Ok(io::stdout().write_all(&script).map(|()| Answer::Yes)?)
        }
        Some(Command::Man) => Ok(manual().map(|()| Answer::Yes)?),
        None => explore(&job, &inputs(plans)?, &export),
        Some(Command::Show { plans, report }) => show(&job, &inputs(plans)?, &report),
        Some(Command::Targets { plans, export, targets: given }) => {
            targets(&job, &inputs(plans)?, &export, given)
        }
        Some(Command::Mark { decision, plans, note }) => {
            mark(&job, &inputs(plans)?, decision, note.as_deref())
        }
        Some(Command::Check { plans, against, deny }) => {
            check(&job, &inputs(plans)?, against, deny)
        }
    }
}

fn explore(job: &Job, inputs: &[Input], export: &ExportArgs) -> Result<Answer, Failure> {
    let Some(tty) = Tty::open() else {
        if export.format.is_some() {
            return Err(usage(
                "there is no terminal to review in. Use `ssh -t`, or `tfsift targets`",
            ));
        }
        let answer = show(job, inputs, &ReportArgs::default())?;
        remark(
            "there is no terminal for the explorer, so this is `tfsift show`. Over SSH, use `ssh -t`",
        );
        return Ok(answer);
    };
    let mut analysis = job.analyse(inputs, true)?;
    let store = restore_if_possible(job, &mut analysis);
    let settings = Settings {
        title: inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
        theme: job.theme(true).unwrap_or(Theme::Monochrome),
        filters: job.config.filters.clone(),
        arrangement: job.arrangement(),
        keymap: job.config.keymap.clone(),
        mouse: !job.config.no_mouse,
        ascii: !has_unicode_locale(),
        writer: job.writer(export, inputs),
        widen: export.widen,
        excludes: export.exclude,
        filter: job.shared.filter.as_ref().unwrap_or(&job.config.filter).clone(),
        now: (!job.shared.demo).then(SystemTime::now),
        patience: Duration::from_millis(8),
    };
    let parting = tui::explore(tty, analysis, store, settings)?;
    parting.unsaved.inspect(|why| remark(&format!("marks were not saved: {why}")));
    match parting.printout {
        Some(printout) => print(&printout).map(|()| Answer::Yes),
        None if job.on_terminal => Ok(Answer::Yes),
        None => Ok(Answer::No),
    }
}

/// A plan can be looked at even if its marks cannot be read.
fn restore_if_possible(job: &Job, analysis: &mut Analysis) -> Result<Store, String> {
    let restored = job.store().and_then(|store| Ok(analysis.restore(&store).map(|()| store)?));
    restored.map_err(|failure| failure.to_string())
}

fn show(job: &Job, inputs: &[Input], report: &ReportArgs) -> Result<Answer, Failure> {
    if report.max_bytes.is_some() && !matches!(report.format, ReportFormat::Markdown) {
        return Err(usage("--max-bytes goes with --format markdown"));
    }
    let mut analysis = job.analyse(inputs, job.on_terminal)?;
    if let Err(why) = restore_if_possible(job, &mut analysis) {
        remark(&format!("marks are left out: {why}"));
    }
    let selection = analysis.select(&job.query, Looseness::Fuzzy);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match report.format {
        ReportFormat::Json => report::write_json(&analysis, &selection.ids, &mut out)?,
        ReportFormat::Markdown => {
            out.write_all(report::markdown(&analysis, &selection.ids, report.max_bytes).as_bytes())?
        }
        ReportFormat::Moved => {
            out.write_all(report::moved_blocks(&analysis.findings, &selection.ids).as_bytes())?
        }
        ReportFormat::Text => {
            let options = TextOptions {
                theme: job.theme(job.on_terminal),
                arrangement: job.shared.view.unwrap_or_default(),
                summary: report.summary,
                unchanged: report.unchanged,
                filtered: !job.query.is_empty(),
            };
            report::write_text(&analysis, &selection, &options, &mut out)?;
        }
    }
    out.flush()?;
    Ok(Answer::Yes)
}

fn targets(
    job: &Job,
    inputs: &[Input],
    export: &ExportArgs,
    given: Vec<Target>,
) -> Result<Answer, Failure> {
    let writer = job.writer(export, inputs);
    let printout = chosen_targets(job, inputs, export, given, &writer);
    if let Ok(Some(printout)) = &printout {
        return print(printout).map(|()| Answer::Yes);
    }
    // Within `$(…)` the engine runs whatever went wrong here, and no targets would mean everything.
    io::stdout().write_all(writer.nothing().as_bytes())?;
    printout?;
    remark(if job.shared.filter.is_some() {
        "no change matches, so there is nothing to export"
    } else {
        "there is nothing to export"
    });
    Ok(Answer::No)
}

fn chosen_targets(
    job: &Job,
    inputs: &[Input],
    export: &ExportArgs,
    given: Vec<Target>,
    writer: &Writer,
) -> Result<Option<Printout>, Failure> {
    let analysis = job.with_marks(inputs)?;
    let ids = match &job.shared.filter {
        Some(_) if job.query.is_empty() => Vec::new(),
        Some(_) => analysis.select(&job.query, Looseness::Literal).ids,
        None => analysis.with_verdict(if export.exclude {
            Verdict::Rejected
        } else {
            Verdict::Approved
        }),
    };
    let exports = if !given.is_empty() {
        let verbatim =
            |(stack, _)| analysis.findings.predictor(stack).export_verbatim(given.clone());
        analysis
            .plan()
            .stacks()
            .map(verbatim)
            .filter(|e| !e.selected.is_empty() || !e.pulled_in.is_empty())
            .collect()
    } else if export.exclude {
        analysis
            .exclusions(&ids)
            .ok_or_else(|| usage("only OpenTofu has -exclude, and this plan is Terraform's"))?
    } else {
        analysis.findings.exports(&ids, export.widen)
    };
    Ok((!exports.is_empty()).then(|| analysis.printout(&exports, writer)).transpose()?)
}

fn mark(
    job: &Job,
    inputs: &[Input],
    decision: Decision,
    note: Option<&str>,
) -> Result<Answer, Failure> {
    if job.query.is_empty() {
        return Err(usage(
            "say which changes to mark with --filter. For all of them: --filter 'addr:*'",
        ));
    }
    let mut analysis = job.with_marks(inputs)?;
    let mut ids = analysis.select(&job.query, Looseness::Literal).ids;
    ids.retain(|id| analysis.review.verdict(*id).is_some());
    if ids.is_empty() {
        remark("no change that needs a review matches");
        return Ok(Answer::No);
    }
    let (verdict, done) = match decision {
        Decision::Approve => (Verdict::Approved, "approved"),
        Decision::Reject => (Verdict::Rejected, "rejected"),
        Decision::Clear => (Verdict::Unreviewed, "cleared"),
    };
    let overruled = ids
        .iter()
        .filter(|id| verdict == Verdict::Approved && analysis.review.was_rejected(**id))
        .count();
    analysis.review.set(&ids, verdict, note);
    review::save(analysis.review.take_unsaved(), &job.store()?, analysis.findings.marker())?;
    let overruled = if overruled > 0 {
        format!(", {overruled} of them rejected until now")
    } else {
        String::new()
    };
    remark(&format!("{done} {}{overruled}", plural(ids.len(), "change")));
    Ok(Answer::Yes)
}

fn check(
    job: &Job,
    inputs: &[Input],
    against: Option<PathBuf>,
    deny: Vec<String>,
) -> Result<Answer, Failure> {
    if job.shared.filter.is_some() {
        return Err(usage(
            "check looks at the whole plan, since all of it is applied. For a gate, use --deny",
        ));
    } else if let Some(missing) = job.shared.review.as_ref().filter(|file| !file.exists()) {
        return Err(usage(&format!("the review file {} does not exist", missing.display())));
    }
    let is_checked = |reviewed: &PathBuf| {
        let same = |path: &PathBuf| {
            path.canonicalize()
                .is_ok_and(|own| reviewed.canonicalize().is_ok_and(|other| own == other))
        };
        inputs.iter().any(|input| matches!(input, Input::File(path) if same(path)))
    };
    if against.as_ref().is_some_and(is_checked) {
        return Err(usage(
            "--against names the plan that is checked. Give it the reviewed plan, and write the new one to another file",
        ));
    }
    let deny = deny
        .into_iter()
        .map(|text| Ok((text.clone(), Query::parse(&text, &job.config.filters)?)))
        .collect::<Result<Vec<_>, Failure>>()?;
    let analysis = job.with_marks(inputs)?;
    deny.iter().try_for_each(|(_, query)| ensure_answerable(query, &analysis))?;
    let reviewed = against.map(|path| job.with_marks(&[Input::File(path)])).transpose()?;

    let checked = analysis.check(&deny, reviewed.as_ref());
    let conclusion = match (checked.objections.len(), deny.is_empty()) {
        (0, true) => format!("check passed: {} approved", plural(checked.changes, "change")),
        (0, false) => "check passed: nothing is denied".to_owned(),
        (count, _) => format!("check failed: {}", plural(count, "objection")),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut lines = checked.objections.iter().chain(&checked.remarks).chain([&conclusion]);
    // The exit code must tell the answer even if nobody reads these.
    let _ = lines.try_for_each(|line| writeln!(out, "{}", Line::of(line, Tone::Plain)));
    Ok(if checked.objections.is_empty() { Answer::Yes } else { Answer::No })
}

fn print(printout: &Printout) -> Result<(), Failure> {
    printout.remarks.iter().for_each(|text| remark(text));
    Ok(io::stdout().write_all(printout.text.as_bytes())?)
}

/// One page, with each command after the program's own.
fn manual() -> io::Result<()> {
    let (mut program, mut out) =
        (Args::command().disable_help_subcommand(true), io::stdout().lock());
    program.build();
    clap_mangen::Man::new(program.clone()).render(&mut out)?;
    for command in
        program.get_subcommands_mut().filter(|command| command.get_arguments().count() > 1)
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
        let heading = format!(".SH OPTIONS OF {}", command.get_name().to_uppercase());
        out.write_all(
            String::from_utf8_lossy(&options).replace(".SH OPTIONS", &heading).as_bytes(),
        )?;
    }
    Ok(())
}

/// With no locale at all, as in many containers, the terminal is most likely a modern one.
fn has_unicode_locale() -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    locale.is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

fn usage(advice: &str) -> Failure {
    Failure::Usage(advice.to_owned())
}
