//! The context of every command that reads a plan: the global options and the config file,
//! validated once.

use std::env;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::args::{ExportArgs, GlobalArgs, PlanArgs};
use super::config::Config;
use super::error::{CliError, UsageError};
use super::output::print_stderr;
use crate::analysis::LoadedPlan;
use crate::load::{self, Input, LoadOptions, LoadResult, Loader};
use crate::os;
use crate::query::{Query, QueryWarning};
use crate::render::Theme;
use crate::review::{Marks, ReviewFile, ReviewFileError};
use crate::targeting::{ExportFormat, Exporter, ScriptContext};
use crate::tui::{ProgressReader, Tty};

/// What a command starts from.
pub struct Context {
    pub global: GlobalArgs,
    pub config: Config,
    pub loader: Arc<Loader>,
    /// The query of `--filter`.
    pub query: Query,
    /// Whether stdout is a terminal.
    pub stdout_is_terminal: bool,
}

impl Context {
    /// The context for the `plans` that the arguments name, or else for stdin.
    pub fn new(global: GlobalArgs, plans: &PlanArgs) -> Result<Self, CliError> {
        let demo = global.demo;
        Self::with_inputs(global, || inputs(&plans.paths, demo))
    }

    /// `inputs` is called last, so that a mistake in the config file or the query is reported first.
    pub fn with_inputs(
        global: GlobalArgs,
        inputs: impl FnOnce() -> Result<Vec<Input>, UsageError>,
    ) -> Result<Self, CliError> {
        let config = Config::load(global.config.as_deref())?;
        config.warnings.iter().for_each(print_stderr);
        let query = Query::parse(global.filter.as_deref().unwrap_or_default(), &config.filters)?;
        let options = LoadOptions {
            stack: global.stack.clone(),
            source: global.source.clone(),
            since: global.since.clone(),
            base: global.base.clone(),
            expect: global.expect.clone(),
            review: global.review.clone(),
            variables: global.plan_options.variables(),
            rules: config.rules.clone(),
        };
        let loader = Arc::new(Loader::new(inputs()?, options));
        Ok(Self { global, config, loader, query, stdout_is_terminal: io::stdout().is_terminal() })
    }

    /// Loads the plan and prints the warnings. `show_progress` allows a status line on the terminal
    /// while a pipe is being read.
    pub fn load(&self, show_progress: bool) -> Result<LoadResult, CliError> {
        let open_stdin = || -> Box<dyn Read> {
            match Tty::open().filter(|_| show_progress && !io::stdin().is_terminal()) {
                Some(tty) => Box::new(ProgressReader::new(io::stdin().lock(), tty)),
                None => load::plain_stdin(),
            }
        };
        let result = self.loader.load(&self.query, &open_stdin)?;
        print_query_warnings(&result.warnings);
        Ok(result)
    }

    /// Restores the marks of `loaded`, and returns the review file with all marks in it.
    pub fn restore_marks(
        &self,
        loaded: &mut LoadedPlan,
    ) -> Result<(ReviewFile, Marks), ReviewFileError> {
        let review_file = self.loader.review_file()?;
        let marks = loaded.restore_marks(&review_file)?;
        Ok((review_file, marks))
    }

    /// Says where the marks were looked for. Marks that seem lost were usually made in another folder,
    /// workspace or stack.
    pub fn marks_location(&self, review_file: &ReviewFile) -> String {
        let stack = match &self.global.stack[..] {
            [name] => format!(" of the stack `{name}`"),
            _ => String::new(),
        };
        let scope =
            if self.global.review.is_some() { "" } else { " for this folder and workspace" };
        let absence = if review_file.path.exists() { "" } else { ", which does not exist" };
        format!(
            "the marks{stack}{scope} were looked for in {}{absence}",
            review_file.path.display()
        )
    }

    /// The theme for output, or `None` for no colour. `on_terminal` is whether it goes to one.
    pub fn theme(&self, on_terminal: bool) -> Option<Theme> {
        self.global.color.colours(on_terminal && os::enable_escapes()).then_some(self.config.theme)
    }

    pub fn exporter(&self, export: &ExportArgs) -> Exporter {
        let plan = match &self.loader.inputs[..] {
            [Input::File(path)] if path.is_file() || path.is_dir() => Some(path.clone()),
            _ => None,
        };
        let default =
            if self.stdout_is_terminal { ExportFormat::Command } else { ExportFormat::Args };
        Exporter {
            format: export.format.unwrap_or(default),
            shell: export.shell,
            script_context: ScriptContext {
                plan,
                review: self.global.review.clone(),
                default_review: ReviewFile::for_working_directory()
                    .ok()
                    .map(|review_file| review_file.path),
                working_directory: env::current_dir().unwrap_or_default(),
                options: self.global.plan_options.clone(),
                tf_path: env::var("TG_TF_PATH").ok(),
            },
            force: export.force,
        }
    }
}

/// The inputs that the arguments name. If they name none, it is stdin, unless that is a terminal.
fn inputs(paths: &[PathBuf], demo: bool) -> Result<Vec<Input>, UsageError> {
    let inputs: Vec<_> = paths
        .iter()
        .map(|path| Input::from_argument(path))
        .chain(demo.then_some(Input::Demo))
        .collect();
    if !inputs.is_empty() {
        Ok(inputs)
    } else if io::stdin().is_terminal() {
        Err(UsageError::NoPlan)
    } else {
        Ok(vec![Input::Stdin])
    }
}

pub fn print_query_warnings(warnings: &[QueryWarning]) {
    for warning in warnings {
        print_stderr(format!("in the query: {warning}"));
    }
}
