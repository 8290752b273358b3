//! Finds the plans that the arguments name, and reads them into one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::Failure;
use super::args::Shared;
use crate::plan::{Plan, Stack};
use crate::read::{self, ReadError};
use crate::tui::{Tty, Watched};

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

    fn stacks(&self, show_progress: bool) -> Result<Vec<Stack>, ReadError> {
        match self {
            Self::Demo => read::stacks(DEMO.as_bytes()),
            Self::File(path) => read::path(path),
            Self::Stdin => {
                match Tty::open().filter(|_| show_progress && !io::stdin().is_terminal()) {
                    Some(tty) => read::stacks(Watched::new(io::stdin().lock(), tty)),
                    None => read::stacks(io::stdin().lock()),
                }
            }
        }
    }
}

pub fn plan(inputs: &[Input], shared: &Shared, show_progress: bool) -> Result<Plan, Failure> {
    let mut stacks = Vec::new();
    for input in inputs {
        let mut own = input
            .stacks(show_progress)
            .map_err(|cause| Failure::Unreadable { name: input.name(), cause })?;
        let several = own.len() > 1;
        for (stack, number) in own.iter_mut().zip(1..).filter(|_| inputs.len() > 1) {
            let place = if several { format!("{} ({number})", input.name()) } else { input.name() };
            // Two inputs may each have a stack of one name.
            let is_free = |name: &String| {
                stacks.iter().all(|other: &Stack| other.name.as_ref() != Some(name))
            };
            stack.name = stack.name.take().filter(is_free).or(Some(place));
        }
        stacks.extend(own);
    }
    if let Some(name) = &shared.stack {
        narrow(&mut stacks, name)?;
    }
    if let Some(root) = &shared.source {
        let several = stacks.len() > 1;
        for stack in &mut stacks {
            let folder =
                root.join(stack.directory.as_deref().or(stack.name.as_deref()).unwrap_or(""));
            let folder = if several || folder.is_dir() && stack.directory.is_some() {
                &folder
            } else {
                root
            };
            let source = read::source::in_folder(folder, stack.engine);
            stack.source = Some(source.map_err(|error| Failure::Unreadable {
                name: folder.display().to_string(),
                cause: error.into(),
            })?);
        }
    }
    Ok(Plan::new(stacks, Vec::new()))
}

fn narrow(stacks: &mut Vec<Stack>, name: &str) -> Result<(), Failure> {
    if let [only] = &mut stacks[..] {
        only.name.get_or_insert_with(|| name.to_owned());
    }
    let name_of =
        |(stack, number): (&Stack, usize)| stack.name.clone().unwrap_or_else(|| number.to_string());
    let names: Vec<_> = stacks.iter().zip(1..).map(name_of).collect();
    // A unit's name may be a long path, so its end will do if it is the only such.
    let ends_so = |own: &&String| own.ends_with(&format!("/{name}"));
    let mut by_end = names.iter().filter(ends_so);
    let chosen =
        names.iter().find(|own| *own == name).or(by_end.next().filter(|_| by_end.next().is_none()));
    let mut each = names.iter();
    stacks.retain(|_| each.next() == chosen);
    stacks.iter_mut().for_each(|stack| stack.name = chosen.cloned());
    if stacks.is_empty() {
        return Err(Failure::Usage(format!(
            "there is no stack `{name}`. The stacks are: {}",
            names.join(", ")
        )));
    }
    Ok(())
}
