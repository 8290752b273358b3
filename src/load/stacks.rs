//! Reads several inputs into one plan, and names its stacks.

use std::collections::HashSet;
use std::path::Path;

use super::error::LoadError;
use super::input::{Input, OpenStdin};
use super::options::LoadOptions;
use super::{expect, folders};
use crate::os::slash_path;
use crate::plan::Stack;
use crate::query::{MatchScope, Pattern};
use crate::read;
use crate::read::expected::ExpectedUnit;

/// Reads `inputs`, and applies `--expect`, `--stack` and `--source` to their stacks.
pub fn read(
    inputs: &[Input],
    options: &LoadOptions,
    open_stdin: OpenStdin,
) -> Result<Vec<Stack>, LoadError> {
    let expected = expected_units(options)?;
    let by_input = inputs.iter().map(|input| input.stacks(&options.variables, open_stdin));
    let mut by_input = by_input.collect::<Result<Vec<_>, _>>()?;
    read::attach_applies_to_plans(&mut by_input);
    let has_several_inputs = by_input.iter().filter(|stacks| !stacks.is_empty()).count() > 1;
    let (mut stacks, mut names) = (Vec::new(), HashSet::new());
    for (input, mut found) in inputs.iter().zip(by_input) {
        if has_several_inputs {
            name_after_input(&mut found, input, &names);
            names.extend(found.iter().filter_map(|stack| stack.name.clone()));
        }
        if let (Some(path), None) = (input.path(), &options.source) {
            folders::find_folders(path, &mut found);
        }
        stacks.extend(found);
    }
    narrowed(stacks, &expected, options)
}

/// The units in the file of `--expect`, if there is one.
pub fn expected_units(options: &LoadOptions) -> Result<Vec<ExpectedUnit>, LoadError> {
    let Some(file) = &options.expect else { return Ok(Vec::new()) };
    read::expected::units(file)
        .map_err(|cause| LoadError::Unreadable { name: file.display().to_string(), cause })
}

/// Applies the `expected` units, `--stack` and `--source` to `stacks`.
pub fn narrowed(
    mut stacks: Vec<Stack>,
    expected: &[ExpectedUnit],
    options: &LoadOptions,
) -> Result<Vec<Stack>, LoadError> {
    // `--stack` gives its name to a single stack that has none, so that its marks are found.
    if let ([single @ Stack { name: None, .. }], [name]) = (&mut stacks[..], &options.stack[..])
        && !name.contains('*')
    {
        single.name = Some(name.clone());
    }
    expect::flag_missing_units(expected, &mut stacks);
    if !options.stack.is_empty() {
        stacks = select(stacks, &options.stack)?;
    }
    if let Some(root) = &options.source {
        folders::add_source(root, &mut stacks)?;
    }
    for stack in &mut stacks {
        stack.folder_for_marks =
            stack.directory.as_deref().and_then(folders::below_working_directory);
    }
    Ok(stacks)
}

/// Names each of `stacks` after its input, unless it has a name that no `earlier` stack has.
fn name_after_input(stacks: &mut [Stack], input: &Input, earlier: &HashSet<String>) {
    let has_several_stacks = stacks.len() > 1;
    for (stack, number) in stacks.iter_mut().zip(1..) {
        if stack.name.as_ref().is_none_or(|name| earlier.contains(name)) {
            stack.name = Some(if has_several_stacks {
                format!("{} ({number})", input.name())
            } else {
                input.name()
            });
        }
    }
}

/// The stacks that the values of `--stack` name. A stack without a name goes by its number.
fn select(stacks: Vec<Stack>, names: &[String]) -> Result<Vec<Stack>, LoadError> {
    let known: Vec<_> = stacks
        .iter()
        .zip(1..)
        .map(|(stack, n)| stack.name.clone().unwrap_or_else(|| u32::to_string(&n)))
        .collect();
    let mut selected = HashSet::new();
    for name in names {
        match positions(&known, &slash_path(Path::new(name))) {
            none if none.is_empty() => {
                return Err(LoadError::NoSuchStack { name: name.clone(), known });
            }
            found => selected.extend(found),
        }
    }
    let named =
        stacks.into_iter().zip(known).map(|(stack, name)| Stack { name: Some(name), ..stack });
    Ok(named.enumerate().filter(|(at, _)| selected.contains(at)).map(|(_, stack)| stack).collect())
}

/// The indexes of the `known` names that one value of `--stack` stands for.
fn positions(known: &[String], name: &str) -> Vec<usize> {
    let matching = |pattern: &str| {
        let pattern = Pattern::wildcard(pattern, MatchScope::Whole);
        let matches = |at: &usize| pattern.as_ref().is_some_and(|it| it.matches(&known[*at]));
        Vec::from_iter((0..known.len()).filter(matches))
    };
    if let Some(at) = known.iter().position(|known| known == name) {
        return vec![at];
    }
    // A unit's name may be a long path, so its end will do: for a plain name, if no other ends so.
    match matching(name) {
        found if !found.is_empty() => found,
        _ => Some(matching(&format!("*/{name}")))
            .filter(|by_end| by_end.len() == 1 || name.contains('*'))
            .unwrap_or_default(),
    }
}
