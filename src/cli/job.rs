//! What every command that reads a plan starts from: the shared options, checked once.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use super::args::{ExportArgs, Plans, Shared};
use super::config::Config;
use super::failure::Failure;
use super::input::{self, Input};
use super::output::remark;
use crate::analysis::{Analysis, Unanswerable};
use crate::insight::Rules;
use crate::plan::Plan;
use crate::query::Query;
use crate::read::expected;
use crate::render::Theme;
use crate::review::{Marks, Store, StoreError};
use crate::targeting::{Format, Invocation, Writer};

pub struct Job {
    pub shared: Shared,
    pub config: Config,
    pub inputs: Vec<Input>,
    pub query: Query,
    /// Whether stdout is a terminal.
    pub on_terminal: bool,
}

impl Job {
    pub fn new(shared: Shared, plans: &Plans) -> Result<Self, Failure> {
        let config = Config::load(shared.config.as_deref())?;
        config.doubts.iter().for_each(remark);
        let query = Query::parse(shared.filter.as_deref().unwrap_or_default(), &config.filters)?;
        let inputs = Input::all(&plans.paths, &shared)?;
        Ok(Self { shared, config, inputs, query, on_terminal: io::stdout().is_terminal() })
    }

    /// The job's own plan, without its marks.
    pub fn analyse(&self, show_progress: bool) -> Result<Analysis, Failure> {
        let unreadable =
            |file: &Path, cause| Failure::Unreadable { name: file.display().to_string(), cause };
        let expected = match &self.shared.expect {
            Some(file) => expected::units(file).map_err(|cause| unreadable(file, cause))?,
            None => Vec::new(),
        };
        let plan = input::plan(&self.inputs, &self.shared, &expected, show_progress)?;
        let older = self.shared.since.as_deref().map(|path| self.other_plan(path)).transpose()?;
        let analysis = Analysis::new(plan, older, Rules::with(self.config.rules.clone()));
        vet(&self.query, &analysis)?;
        Ok(analysis)
    }

    /// The plan of `--against`, without its marks.
    pub fn analyse_other(&self, path: &Path) -> Result<Analysis, Failure> {
        Ok(Analysis::new(self.other_plan(path)?, None, Rules::with(Vec::new())))
    }

    /// The same, with all the stacks of a folder, whichever `--stack` names.
    pub fn analyse_all_of(&self, path: &Path) -> Result<Analysis, Failure> {
        let stack = self.shared.stack.clone().filter(|_| !path.is_dir());
        let shared = Shared { stack, ..self.shared.clone() };
        let plan = input::plan(&[Input::File(path.to_owned())], &shared, &[], false)?;
        Ok(Analysis::new(plan, None, Rules::with(Vec::new())))
    }

    fn other_plan(&self, path: &Path) -> Result<Plan, Failure> {
        input::plan(&[Input::File(path.to_owned())], &self.shared, &[], false)
    }

    /// Gives the analysis its marks, and returns where they are kept and all that is kept there.
    pub fn restore(&self, analysis: &mut Analysis) -> Result<(Store, Marks), StoreError> {
        let store = self.store()?;
        let marks = analysis.restore(&store)?;
        Ok((store, marks))
    }

    pub fn store(&self) -> Result<Store, StoreError> {
        Ok(match &self.shared.review {
            Some(path) => Store::at(path.clone()),
            None if matches!(self.inputs[..], [Input::Demo]) => {
                Store::for_working_directory()?.for_demo()
            }
            None => Store::for_working_directory()?,
        })
    }

    /// `None` if there is to be no colour.
    pub fn theme(&self, on_terminal: bool) -> Option<Theme> {
        self.shared.color.colours(on_terminal).then_some(self.config.theme)
    }

    pub fn writer(&self, export: &ExportArgs) -> Writer {
        let plan = match &self.inputs[..] {
            [Input::File(path)] if path.is_file() || path.is_dir() => Some(path.clone()),
            _ => None,
        };
        let usual = if self.on_terminal { Format::Command } else { Format::Args };
        Writer {
            format: export.format.unwrap_or(usual),
            shell: export.shell,
            invocation: Invocation {
                plan,
                review: self.shared.review.clone(),
                default_review: Store::for_working_directory().ok().map(|store| store.path),
                working_directory: env::current_dir().unwrap_or_default(),
                options: self.shared.plan_options.clone(),
                tf_path: env::var("TG_TF_PATH").ok(),
                units: Arc::default(),
            },
            force: export.force,
        }
    }
}

/// Refuses a query that the input cannot answer, and remarks on what looks like a slip.
pub fn vet(query: &Query, analysis: &Analysis) -> Result<(), Unanswerable> {
    analysis.ensure_answerable(query)?;
    for doubt in query.doubts(analysis.plan()) {
        remark(format!("in the query: {doubt}"));
    }
    Ok(())
}
