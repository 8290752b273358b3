//! What every command starts from: the shared options, checked once.

use std::env;
use std::io::{self, IsTerminal};

use super::Failure;
use super::args::{ExportArgs, Shared};
use super::config::Config;
use super::input::{self, Input};
use crate::analysis::{Analysis, Arrangement};
use crate::insight::Rules;
use crate::query::Query;
use crate::render::Theme;
use crate::review::Store;
use crate::targeting::{Format, Invocation, Writer};

pub struct Job {
    pub shared: Shared,
    pub config: Config,
    pub query: Query,
    pub on_terminal: bool,
}

impl Job {
    pub fn new(shared: Shared) -> Result<Self, Failure> {
        let config = Config::load(shared.config.as_deref())?;
        let query = Query::parse(shared.filter.as_deref().unwrap_or_default(), &config.filters)?;
        Ok(Self { shared, config, query, on_terminal: io::stdout().is_terminal() })
    }

    /// Without its marks.
    pub fn analyse(&self, inputs: &[Input], show_progress: bool) -> Result<Analysis, Failure> {
        let plan = input::plan(inputs, &self.shared, show_progress)?;
        let older = self
            .shared
            .since
            .clone()
            .map(|path| input::plan(&[Input::File(path)], &self.shared, false))
            .transpose()?;
        let analysis = Analysis::new(plan, older, Rules::with(self.config.rules.clone()));
        ensure_answerable(&self.query, &analysis)?;
        Ok(analysis)
    }

    pub fn with_marks(&self, inputs: &[Input]) -> Result<Analysis, Failure> {
        let mut analysis = self.analyse(inputs, self.on_terminal)?;
        analysis.restore(&self.store()?)?;
        Ok(analysis)
    }

    /// `None` if there is to be no colour.
    pub fn theme(&self, on_terminal: bool) -> Option<Theme> {
        self.shared.color.colours(on_terminal).then_some(self.config.theme)
    }

    pub fn arrangement(&self) -> Arrangement {
        self.shared.view.unwrap_or(self.config.view)
    }

    pub fn store(&self) -> Result<Store, Failure> {
        Ok(match &self.shared.review {
            Some(path) => Store::at(path.clone()),
            None => Store::for_directory(&env::current_dir()?)?,
        })
    }

    pub fn writer(&self, export: &ExportArgs, inputs: &[Input]) -> Writer {
        let plan = match inputs {
            [Input::File(path)] => {
                Some(path.clone()).filter(|path| path.is_file() || path.is_dir())
            }
            _ => None,
        };
        Writer {
            format: export.format.unwrap_or(if self.on_terminal {
                Format::Command
            } else {
                Format::Args
            }),
            shell: export.shell,
            invocation: Invocation {
                plan,
                review: self.shared.review.clone(),
                working_directory: env::current_dir().unwrap_or_default(),
            },
            force: export.force,
        }
    }
}

pub fn ensure_answerable(query: &Query, analysis: &Analysis) -> Result<(), Failure> {
    if query.looks_inside() && analysis.plan().stacks().any(|(_, stack)| stack.lacks_values) {
        let advice = "the query asks about attributes, and the `plan -json` stream holds none. Give it the saved plan";
        return Err(Failure::Usage(advice.to_owned()));
    } else if query.compares_plans() && analysis.findings.older.is_none() {
        return Err(Failure::Usage(
            "is:new, is:different and is:same need --since OLD_PLAN".to_owned(),
        ));
    }
    Ok(())
}
