//! Finds the plans that the arguments name, and reads them into one.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::args::Shared;
use super::failure::{Failure, Usage};
use super::{expect, folders};
use crate::plan::{Plan, Stack};
use crate::read::expected::Unit;
use crate::read::{self, ReadError};
use crate::tui::{Tty, Watched};

const DEMO: &str = include_str!("../../assets/demo-plan.json");

pub enum Input {
    Demo,
    Stdin,
    File(PathBuf),
}

impl Input {
    pub fn all(paths: &[PathBuf], shared: &Shared) -> Result<Vec<Self>, Usage> {
        let named =
            |path: &PathBuf| if path == "-" { Self::Stdin } else { Self::File(path.clone()) };
        let inputs: Vec<_> =
            paths.iter().map(named).chain(shared.demo.then_some(Self::Demo)).collect();
        if !inputs.is_empty() {
            Ok(inputs)
        } else if io::stdin().is_terminal() {
            Err(Usage::NoPlan)
        } else {
            Ok(vec![Self::Stdin])
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Demo | Self::Stdin => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Demo => "demo".to_owned(),
            Self::Stdin => "stdin".to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    fn stacks(&self, shared: &Shared, show_progress: bool) -> Result<Vec<Stack>, ReadError> {
        match self {
            Self::Demo => read::stacks(DEMO.as_bytes()),
            Self::File(path) => read::path(path, &shared.plan_options.variables()),
            Self::Stdin => {
                match Tty::open().filter(|_| show_progress && !io::stdin().is_terminal()) {
                    Some(tty) => read::stacks(Watched::new(io::stdin().lock(), tty)),
                    None => read::stacks(io::stdin().lock()),
                }
            }
        }
    }
}

/// `expected` are the units of `--expect`.
pub fn plan(
    inputs: &[Input],
    shared: &Shared,
    expected: &[Unit],
    show_progress: bool,
) -> Result<Plan, Failure> {
    let read = |input: &Input| {
        let unreadable = |cause| Failure::Unreadable { name: input.name(), cause };
        input.stacks(shared, show_progress).map_err(unreadable)
    };
    let mut by_input = inputs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    read::join_applies(&mut by_input);
    let several = by_input.iter().filter(|own| !own.is_empty()).count() > 1;
    let (mut stacks, mut names) = (Vec::new(), HashSet::new());
    for (input, mut own) in inputs.iter().zip(by_input) {
        if several {
            name_apart(&mut own, input, &names);
            names.extend(own.iter().filter_map(|stack| stack.name.clone()));
        }
        if let (Some(path), None) = (input.path(), &shared.source) {
            folders::look_around(path, &mut own);
        }
        stacks.extend(own);
    }
    if let ([lone @ Stack { name: None, .. }], Some(name)) = (&mut stacks[..], &shared.stack) {
        lone.name = Some(name.clone());
    }
    expect::hold_to(expected, &mut stacks);
    if let Some(name) = &shared.stack {
        stacks = vec![only(stacks, name)?];
    }
    if let Some(root) = &shared.source {
        folders::add_source(root, &mut stacks)?;
    }
    if let [lone @ Stack { name: None, .. }] = &mut stacks[..] {
        lone.folder = lone.directory.as_deref().and_then(folders::below_working_directory);
    }
    Ok(Plan::new(stacks))
}

/// A stack is named by its input, unless it has a name that no `earlier` one has.
fn name_apart(stacks: &mut [Stack], input: &Input, earlier: &HashSet<String>) {
    let several = stacks.len() > 1;
    for (stack, number) in stacks.iter_mut().zip(1..) {
        if stack.name.as_ref().is_none_or(|name| earlier.contains(name)) {
            stack.name =
                Some(if several { format!("{} ({number})", input.name()) } else { input.name() });
        }
    }
}

/// A stack without a name goes by its number.
fn only(mut stacks: Vec<Stack>, name: &str) -> Result<Stack, Usage> {
    let known: Vec<_> = stacks
        .iter()
        .zip(1..)
        .map(|(stack, n)| stack.name.clone().unwrap_or_else(|| u32::to_string(&n)))
        .collect();
    // A unit's name may be a long path, so its end will do if it is the only such.
    let end = format!("/{name}");
    let by_end: Vec<_> = (0..known.len()).filter(|at| known[*at].ends_with(&end)).collect();
    let at = match (known.iter().position(|own| own == name), &by_end[..]) {
        (Some(at), _) | (None, &[at]) => at,
        _ => return Err(Usage::NoSuchStack { name: name.to_owned(), known }),
    };
    Ok(Stack { name: Some(known[at].clone()), ..stacks.swap_remove(at) })
}
