//! `--expect`: makes each unit that lacks a fresh plan an incomplete stack.

use std::path::{Component, Path, PathBuf};

use crate::os::slash_path;
use crate::plan::Stack;
use crate::read::expected::ExpectedUnit;

/// Compares `stacks` with the `units` that should have been planned. Adds a stack for each unit
/// that is missing, and flags each whose run failed.
pub fn flag_missing_units(units: &[ExpectedUnit], stacks: &mut Vec<Stack>) {
    let names: Vec<_> = units.iter().map(|unit| normalized(&unit.name)).collect();
    let mut missing = Vec::new();
    for (unit, name) in units.iter().zip(&names) {
        match (find(name, &names, stacks), unit.why_no_plan()) {
            (Some(at), Some(why)) if !stacks[at].status.is_incomplete() => {
                stacks[at].set_not_planned(why)
            }
            (Some(_), _) => {}
            (None, _) if unit.is_excluded() => {}
            (None, why) => {
                let why = why.unwrap_or("the input has no plan of that name");
                missing.push(Stack::missing(slash_path(Path::new(&unit.name)), why));
            }
        }
    }
    stacks.extend(missing);
}

/// The index of the stack called `name`. Failing that, of the only stack whose path ends with
/// `name` and that is not another of the `expected` units.
fn find(name: &Path, expected: &[PathBuf], stacks: &[Stack]) -> Option<usize> {
    let stack_name = |stack: &Stack| normalized(stack.name.as_deref().unwrap_or_default());
    let ends_with_name = |stack: &Stack| {
        let folder = stack.origin.as_ref().and_then(|origin| origin.file.as_deref()?.parent());
        let is_only_stack = stack.name.is_none() && expected.len() == 1;
        let matches =
            stack_name(stack).ends_with(name) || folder.is_some_and(|path| path.ends_with(name));
        is_only_stack || matches && !expected.contains(&stack_name(stack))
    };
    stacks.iter().position(|stack| stack_name(stack) == name).or_else(|| {
        let mut candidates = (0..stacks.len()).filter(|at| ends_with_name(&stacks[*at]));
        candidates.next().filter(|_| candidates.next().is_none())
    })
}

/// `name` as a path, without a leading `./` or a trailing `/`.
fn normalized(name: &str) -> PathBuf {
    Path::new(name).components().filter(|part| *part != Component::CurDir).collect()
}
