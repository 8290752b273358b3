//! Recognises Terragrunt units, and asks Terragrunt for their dependencies.

mod mocks;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Body};
pub use mocks::{has_merged_mocks, warns_of_mocks};
use serde::Deserialize;

/// For each unit's folder, the folders of the units that it depends on. All are canonical.
pub type UnitDependencies = HashMap<PathBuf, Vec<PathBuf>>;

/// One entry in the output of `terragrunt find --json`.
#[derive(Deserialize)]
struct FindEntry {
    path: PathBuf,
    #[serde(default)]
    dependencies: Vec<PathBuf>,
}

pub fn is_unit(folder: &Path) -> bool {
    ["terragrunt.hcl", "terragrunt.hcl.json"].iter().any(|name| folder.join(name).is_file())
}

/// Whether the `terragrunt.hcl` in `folder` names a module to run. One that is only included by the
/// units below it does not.
pub fn names_source(folder: &Path) -> bool {
    source(folder).is_some()
}

/// The folder of the module that the unit in `folder` runs, if it names a local one.
pub fn module_folder(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(source(folder)?.as_str()?)).filter(|module| module.is_dir())
}

/// The files that the unit in `folder` includes by name, as paths from it.
pub fn included_files(folder: &Path) -> Vec<PathBuf> {
    let find_above = |name: &str| {
        let above =
            (1..dunce::canonicalize(folder).ok()?.ancestors().count()).map(|up| "../".repeat(up));
        above.map(|up| Path::new(&up).join(name)).find(|path| folder.join(path).is_file())
    };
    let file = |include: &Block| match &include.body.get_attribute("path")?.value {
        Expression::FuncCall(call) if call.name.name.as_str() == "find_in_parent_folders" => {
            find_above(call.args.get(0).map_or(Some("terragrunt.hcl"), Expression::as_str)?)
        }
        path => path.as_str().map(PathBuf::from),
    };
    parse_unit(folder).unwrap_or_default().get_blocks("include").filter_map(file).collect()
}

fn parse_unit(folder: &Path) -> Option<Body> {
    hcl_edit::parser::parse_body(&fs::read_to_string(folder.join("terragrunt.hcl")).ok()?).ok()
}

fn source(folder: &Path) -> Option<Expression> {
    let body = parse_unit(folder)?;
    let mut blocks = body.get_blocks("terraform");
    blocks.find_map(|block| Some(block.body.get_attribute("source")?.value.clone()))
}

/// Whether a line of an `.hcl` file at or above `unit` begins with `setting`. Those are the files
/// that a unit usually includes.
pub fn may_set(setting: &str, unit: &Path) -> bool {
    let unit = dunce::canonicalize(unit).unwrap_or_default();
    let entries = unit.ancestors().flat_map(fs::read_dir).flatten().flatten();
    let files = entries.map(|entry| entry.path());
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "hcl"))
        .flat_map(fs::read_to_string)
        .any(|text| text.lines().any(|line| line.trim_start().starts_with(setting)))
}

/// The dependencies of the units at or below `root`. Only Terragrunt can tell: a dependency may
/// come from an include, and its path from a function.
pub fn dependencies(root: &Path) -> io::Result<UnitDependencies> {
    let canonical =
        |path: &PathBuf| dunce::canonicalize(root.join(path)).unwrap_or_else(|_| root.join(path));
    let entry = |unit: &FindEntry| {
        (canonical(&unit.path), unit.dependencies.iter().map(canonical).collect())
    };
    Ok(find(root, "--dependencies")?.iter().map(entry).collect())
}

/// The units that `terragrunt run --all -- COMMAND` would run in `root`, as paths relative to that.
/// An `exclude` block takes a unit out.
pub fn units_for(command: &str, root: &Path) -> io::Result<Vec<PathBuf>> {
    let found = find(root, &format!("--queue-construct-as={command}"))?;
    Ok(found.into_iter().map(|unit| unit.path).filter(|path| is_unit(&root.join(path))).collect())
}

/// Writes the units that each `terragrunt.stack.hcl` below `root` describes, as `run --all` does.
pub fn generate_stacks(root: &Path) -> io::Result<()> {
    run(root, &["stack", "generate"]).map(drop)
}

fn find(root: &Path, option: &str) -> io::Result<Vec<FindEntry>> {
    Ok(serde_json::from_slice(&run(root, &["find", option, "--json"])?)?)
}

/// Runs a command of Terragrunt that changes no state, and returns its stdout.
fn run(root: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new("terragrunt")
        .arg("--no-color")
        .args(arguments)
        .current_dir(root)
        // This variable would make Terragrunt search another folder.
        .env_remove("TG_WORKING_DIR")
        .stdin(Stdio::null())
        .output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(Vec::from_iter(stderr.split_whitespace()).join(" ")))
}
