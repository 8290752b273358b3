//! The context of every command that reads a plan: the global options and the config file,
//! validated once.

use std::env;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::args::{ExportArgs, Plans, Shared};
use super::config::Config;
use super::failure::{Failure, Usage};
use super::output::remark;
use crate::analysis::Analysis;
use crate::load::{self, Input, LoadOptions, LoadResult, Loader};
use crate::query::{Doubt, Query};
use crate::render::Theme;
use crate::review::{Marks, Store, StoreError};
use crate::targeting::{Format, Invocation, Writer};
use crate::tui::{Tty, Watched};

/// What a command starts from.
pub struct Context {
    pub shared: Shared,
    pub config: Config,
    pub loader: Arc<Loader>,
    /// The query of `--filter`.
    pub query: Query,
    /// Whether stdout is a terminal.
    pub on_terminal: bool,
}

impl Context {
    pub fn new(shared: Shared, plans: &Plans) -> Result<Self, Failure> {
        let config = Config::load(shared.config.as_deref())?;
        config.doubts.iter().for_each(remark);
        let query = Query::parse(shared.filter.as_deref().unwrap_or_default(), &config.filters)?;
        let options = LoadOptions {
            stack: shared.stack.clone(),
            source: shared.source.clone(),
            since: shared.since.clone(),
            expect: shared.expect.clone(),
            review: shared.review.clone(),
            variables: shared.plan_options.variables(),
            rules: config.rules.clone(),
        };
        let loader = Arc::new(Loader::new(inputs(&plans.paths, shared.demo)?, options));
        Ok(Self { shared, config, loader, query, on_terminal: io::stdout().is_terminal() })
    }

    /// Loads the plan and prints the warnings. `show_progress` allows a status line on the terminal
    /// while a pipe is being read.
    pub fn load(&self, show_progress: bool) -> Result<LoadResult, Failure> {
        let open_stdin = || -> Box<dyn Read> {
            match Tty::open().filter(|_| show_progress && !io::stdin().is_terminal()) {
                Some(tty) => Box::new(Watched::new(io::stdin().lock(), tty)),
                None => load::plain_stdin(),
            }
        };
        let result = self.loader.load(&self.query, &open_stdin)?;
        print_query_warnings(&result.warnings);
        Ok(result)
    }

    /// Restores the marks of `loaded`, and returns the review file with all marks in it.
    pub fn restore(&self, analysis: &mut Analysis) -> Result<(Store, Marks), StoreError> {
        let store = self.loader.store()?;
        let marks = analysis.restore(&store)?;
        Ok((store, marks))
    }

    /// The theme for output, or `None` for no colour. `on_terminal` is whether it goes to one.
    pub fn theme(&self, on_terminal: bool) -> Option<Theme> {
        self.shared.color.colours(on_terminal).then_some(self.config.theme)
    }

    pub fn writer(&self, export: &ExportArgs) -> Writer {
        let plan = match &self.loader.inputs[..] {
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
            },
            force: export.force,
        }
    }
}

/// The inputs that the arguments name. If they name none, it is stdin, unless that is a terminal.
fn inputs(paths: &[PathBuf], demo: bool) -> Result<Vec<Input>, Usage> {
    let named = |path: &PathBuf| if path == "-" { Input::Stdin } else { Input::File(path.clone()) };
    let inputs: Vec<_> = paths.iter().map(named).chain(demo.then_some(Input::Demo)).collect();
    if !inputs.is_empty() {
        Ok(inputs)
    } else if io::stdin().is_terminal() {
        Err(Usage::NoPlan)
    } else {
        Ok(vec![Input::Stdin])
    }
}

pub fn print_query_warnings(warnings: &[Doubt]) {
    for warning in warnings {
        remark(format!("in the query: {warning}"));
    }
}
