//! What every command starts from: the shared options, checked once.

use std::env;
use std::io::{self, IsTerminal};

use super::Failure;
use super::args::{ExportArgs, Shared};
use super::input::{self, Input};
use crate::analysis::Analysis;
use crate::query::Query;
use crate::review::Store;
use crate::targeting::{Format, Invocation, Writer};

pub struct Job {
    pub shared: Shared,
    pub query: Query,
    pub on_terminal: bool,
}

impl Job {
    pub fn new(shared: Shared) -> Result<Self, Failure> {
        let query = shared.filter.as_deref().unwrap_or_default().parse()?;
        Ok(Self { shared, query, on_terminal: io::stdout().is_terminal() })
    }

    /// Without its marks.
    pub fn analyse(&self, inputs: &[Input]) -> Result<Analysis, Failure> {
        let analysis = Analysis::new(input::plan(inputs, &self.shared, self.on_terminal)?);
        ensure_answerable(&self.query, &analysis)?;
        Ok(analysis)
    }

    pub fn with_marks(&self, inputs: &[Input]) -> Result<Analysis, Failure> {
        let mut analysis = self.analyse(inputs)?;
        analysis.restore(&self.store()?)?;
        Ok(analysis)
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
    }
    Ok(())
}
