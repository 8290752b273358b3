//! Finds the plans that the arguments name, and reads them into one.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Failure;
use super::args::Shared;
use crate::plan::{Plan, Stack};
use crate::read::{self, ReadError};

const DEMO: &str = include_str!("../../assets/demo-plan.json");

pub enum Input {
    Demo,
    Stdin,
    File(PathBuf),
}

impl Input {
    pub fn all(paths: Vec<PathBuf>, shared: &Shared) -> Result<Vec<Self>, Failure> {
        let named =
            |path: PathBuf| if path == Path::new("-") { Self::Stdin } else { Self::File(path) };
        let inputs: Vec<_> =
            paths.into_iter().map(named).chain(shared.demo.then_some(Self::Demo)).collect();
        match inputs.is_empty() {
            false => Ok(inputs),
            true if !io::stdin().is_terminal() => Ok(vec![Self::Stdin]),
            true => Err(Failure::Usage(
                "no plan was given. Name a file, pipe one in, or try `tfsift --demo`".to_owned(),
            )),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Demo => "demo".to_owned(),
            Self::Stdin => "stdin".to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    fn stacks(&self) -> Result<Vec<Stack>, ReadError> {
        match self {
            Self::Demo => read::stacks(DEMO.as_bytes(), None),
            Self::Stdin => read::stacks(io::stdin().lock(), None),
            Self::File(path) => {
                let file = File::open(path)?;
                read::stacks(&file, Some(file.metadata()?.len()))
            }
        }
    }
}

pub fn plan(inputs: &[Input], shared: &Shared) -> Result<Plan, Failure> {
    let mut stacks = Vec::new();
    for input in inputs {
        let mut own =
            input.stacks().map_err(|cause| Failure::Unreadable { name: input.name(), cause })?;
        if let [only] = &mut own[..]
            && inputs.len() > 1
        {
            only.name.get_or_insert_with(|| input.name());
        }
        stacks.extend(own);
    }
    if let Some(name) = &shared.stack {
        narrow(&mut stacks, name)?;
    }
    Ok(Plan::new(stacks, Vec::new()))
}

fn narrow(stacks: &mut Vec<Stack>, name: &str) -> Result<(), Failure> {
    if let [only] = &mut stacks[..] {
        only.name.get_or_insert_with(|| name.to_owned());
    }
    let names: Vec<_> = stacks.iter().filter_map(|stack| stack.name.clone()).collect();
    stacks.retain(|stack| stack.name.as_deref() == Some(name));
    if stacks.is_empty() {
        return Err(Failure::Usage(format!(
            "there is no stack `{name}`. The stacks are: {}",
            names.join(", ")
        )));
    }
    Ok(())
}
