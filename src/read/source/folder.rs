//! Reads the source files that Terraform would load from a working directory, for `--source`, and
//! finds the workspace that is selected there.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;

use super::syntax;
use crate::plan::{Engine, Files, ModulePath, ModuleSource, Source};

/// `.terraform/modules/modules.json`: the modules that `init` has installed.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<InstalledModule>,
}

/// One entry of the manifest.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct InstalledModule {
    key: String,
    dir: PathBuf,
}

/// A module that has yet to be read.
#[derive(Default)]
struct PendingModule {
    path: ModulePath,
    /// The module's folder, relative to the root module.
    folder: PathBuf,
    /// The canonical folders of the modules that lead to it.
    callers: Vec<PathBuf>,
}

/// The folder where `init` installs modules and where the selected workspace is recorded.
pub fn data_dir(working_directory: &Path) -> PathBuf {
    let from_env = env::var_os("TF_DATA_DIR").filter(|name| !name.is_empty());
    working_directory.join(from_env.unwrap_or_else(|| ".terraform".into()))
}

/// The workspace that Terraform would use in `working_directory`.
pub fn workspace(working_directory: &Path) -> String {
    let selected = || fs::read_to_string(data_dir(working_directory).join("environment")).ok();
    let name = env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()).or_else(selected);
    name.as_deref().map_or("default", str::trim).to_owned()
}

/// Reads the root module in `root` and its local modules. Remote modules are read if `init` has
/// installed them.
pub fn read_folder(root: &Path, engine: Engine) -> io::Result<Source> {
    let manifest = fs::read(data_dir(root).join("modules/modules.json")).unwrap_or_default();
    let manifest: Manifest = serde_json::from_slice(&manifest).unwrap_or_default();
    let mut source = Source::new();
    let mut pending = vec![PendingModule::default()];
    while let Some(PendingModule { path, folder, mut callers }) = pending.pop() {
        let dir = root.join(&folder);
        let files = match files(&dir, engine) {
            Ok(files) => files,
            Err(error) if path.is_root() => return Err(error),
            Err(_) => continue,
        };
        let canonical = dir.canonicalize()?;
        // A module that calls itself would never end.
        if callers.contains(&canonical) {
            continue;
        }
        callers.push(canonical);
        let blocks = files.iter().filter_map(|(name, text)| syntax::blocks(name, text)).flatten();
        for call in blocks.filter(|block| block.kind == "module") {
            let path = path.child(&call.labels.concat());
            let is_local = |source: &&String| source.starts_with("./") || source.starts_with("../");
            // A local module is read from its own folder, and any other from where `init` put it.
            let local =
                call.static_values.get("source").filter(is_local).map(|local| folder.join(local));
            let installed = || {
                let mut modules = manifest.modules.iter();
                Some(modules.find(|m| ModulePath::from_manifest_key(&m.key) == path)?.dir.clone())
            };
            if let Some(folder) = local.or_else(installed) {
                pending.push(PendingModule { path, folder, callers: callers.clone() });
            }
        }
        source.insert(path, ModuleSource { folder: clean_path(&folder), files });
    }
    Ok(source)
}

/// `path` without `.`, and without each `..` that follows a name, as Terraform shows paths.
pub fn clean_path(path: &Path) -> PathBuf {
    let mut cleaned = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if cleaned.file_name().is_some() => _ = cleaned.pop(),
            _ => cleaned.push(component),
        }
    }
    cleaned
}

/// The configuration files in one folder.
pub fn files(folder: &Path, engine: Engine) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if is_loaded(folder, &name, engine) && !folder.join(&name).is_dir() {
            let text = syntax::decode_text(&fs::read(folder.join(&name))?);
            files.insert(name, text);
        }
    }
    Ok(files)
}

/// Whether `engine` loads the file `name`. OpenTofu loads `x.tofu` in place of `x.tf`.
fn is_loaded(folder: &Path, name: &str, engine: Engine) -> bool {
    let has_extension =
        |extension| name.trim_end_matches(".json").ends_with(extension) && !name.starts_with('.');
    let tofu_name = || {
        let (stem, rest) = name.rsplit_once(".tf").unwrap_or_default();
        format!("{stem}.tofu{rest}")
    };
    match engine {
        Engine::Terraform => has_extension(".tf"),
        Engine::OpenTofu => {
            has_extension(".tofu") || has_extension(".tf") && !folder.join(tofu_name()).exists()
        }
    }
}
