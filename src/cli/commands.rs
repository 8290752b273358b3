//! The commands.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, SystemTime};

use super::args::{Args, Command, ExportArgs, Plans, ReportArgs, ReportFormat, Shared};
use super::input::{self, Input};
use super::{Answer, Failure, remark};
use crate::analysis::Analysis;
use crate::query::{Looseness, Query};
use crate::render::Theme;
use crate::report::{self, TextOptions};
use crate::targeting;
use crate::tui::{self, Printout, Settings, Tty};

pub fn run(args: Args) -> Result<Answer, Failure> {
    let Args { command, plans, export, shared } = args;
    if command.is_some() && (!plans.paths.is_empty() || export.format.is_some()) {
        return Err(Failure::Usage("the plan and --format go after the command".to_owned()));
    }
    let query = shared.filter.as_deref().unwrap_or_default().parse()?;
    let job = Job { shared, query, on_terminal: io::stdout().is_terminal() };
    match command {
        None => job.explore(plans, &export),
        Some(Command::Show { plans, report }) => job.show(plans, &report),
        Some(Command::Targets { plans, export }) => job.targets(plans, &export),
    }
}

/// What every command starts from.
struct Job {
    shared: Shared,
    query: Query,
    on_terminal: bool,
}

impl Job {
    fn analyse(&self, plans: Plans) -> Result<Analysis, Failure> {
        let plan =
            input::plan(&Input::all(plans.paths, &self.shared)?, &self.shared, self.on_terminal)?;
        if self.query.looks_inside() && plan.stacks().any(|(_, stack)| stack.lacks_values) {
            return Err(Failure::Usage("the filter asks about attributes, and the `plan -json` stream holds none. Give it the saved plan".to_owned()));
        }
        Ok(Analysis::new(plan))
    }

    fn explore(&self, plans: Plans, export: &ExportArgs) -> Result<Answer, Failure> {
        let Some(tty) = Tty::open() else {
            if export.format.is_some() {
                let advice = "there is no terminal to review in. Use `ssh -t`, or `tfsift targets`";
                return Err(Failure::Usage(advice.to_owned()));
            }
            let answer = self.show(plans, &ReportArgs::default())?;
            remark(
                "there is no terminal for the explorer, so this is `tfsift show`. Over SSH, use `ssh -t`",
            );
            return Ok(answer);
        };
        let inputs = Input::all(plans.paths, &self.shared)?;
        let analysis = Analysis::new(input::plan(&inputs, &self.shared, true)?);
        let settings = Settings {
            title: inputs.iter().map(Input::name).collect::<Vec<_>>().join(", "),
            theme: if self.shared.color.colours(true) { Theme::Palette } else { Theme::Monochrome },
            format: export.format(self.on_terminal),
            filter: self.shared.filter.clone().unwrap_or_default(),
            now: (!self.shared.demo).then(SystemTime::now),
            patience: Duration::from_millis(8),
        };
        match tui::explore(tty, analysis, settings)? {
            Some(printout) => print(&printout),
            None if self.on_terminal => Ok(Answer::Yes),
            None => Ok(Answer::No),
        }
    }

    fn show(&self, plans: Plans, report: &ReportArgs) -> Result<Answer, Failure> {
        let analysis = self.analyse(plans)?;
        let selection = analysis.select(&self.query, Looseness::Fuzzy);
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match report.format {
            ReportFormat::Json => report::write_json(&analysis, &selection.ids, &mut out)?,
            ReportFormat::Text => {
                let options = TextOptions {
                    theme: self.shared.color.colours(self.on_terminal).then_some(Theme::Palette),
                    summary: report.summary,
                    unchanged: report.unchanged,
                    filtered: !self.query.is_empty(),
                };
                report::write_text(&analysis, &selection, &options, &mut out)?;
            }
        }
        out.flush()?;
        Ok(Answer::Yes)
    }

    fn targets(&self, plans: Plans, export: &ExportArgs) -> Result<Answer, Failure> {
        if self.query.is_empty() {
            return Err(Failure::Usage("say which changes to export with --filter".to_owned()));
        }
        let analysis = self.analyse(plans)?;
        let selection = analysis.select(&self.query, Looseness::Literal);
        let exports = targeting::exports(analysis.plan(), &selection.ids);
        if exports.is_empty() {
            remark("no change matches, so there is nothing to export");
            return Ok(Answer::No);
        }
        let text = export.format(self.on_terminal).write(analysis.plan(), &exports)?;
        print(&Printout { text, remarks: exports.into_iter().flat_map(|e| e.warnings).collect() })
    }
}

fn print(printout: &Printout) -> Result<Answer, Failure> {
    printout.remarks.iter().for_each(|text| remark(text));
    io::stdout().write_all(printout.text.as_bytes())?;
    Ok(Answer::Yes)
}
