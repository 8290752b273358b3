//! Reads the source files that Terraform would load from a working directory, for `--source`, and
//! finds the workspace that is selected there.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use serde::Deserialize;

use super::syntax;
use crate::plan::{Engine, Files, ModulePath, ModuleSource, Source};

/// The size in bytes of the largest template or file of data that is read.
const MAX_FILE_SIZE: u64 = 4 << 20;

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

/// A module whose calls have yet to be followed.
#[derive(Default)]
struct PendingModule {
    path: ModulePath,
    module: ModuleSource,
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

/// The files of a configuration: those on disk, or those of a commit.
pub trait Tree {
    /// The text of each file in `folder` whose name is `wanted`.
    fn files(&self, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> io::Result<Files>;

    fn file(&self, path: &Path) -> Option<String> {
        let name = path.file_name()?.to_str()?;
        self.files(path.parent()?, &|other| other == name).ok()?.remove(name)
    }
}

/// The files on disk.
pub struct Disk;

impl Tree for Disk {
    fn files(&self, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> io::Result<Files> {
        let mut files = Files::new();
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if wanted(&name) && !folder.join(&name).is_dir() {
                let text = syntax::decode_text(&fs::read(folder.join(&name))?);
                files.insert(name, text);
            }
        }
        Ok(files)
    }

    /// A configuration can name any path, so only a regular file of a moderate size is read.
    fn file(&self, path: &Path) -> Option<String> {
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_SIZE)?;
        Some(syntax::decode_text(&fs::read(path).ok()?))
    }
}

/// Reads the root module in `root` and its local modules. Remote modules are read if `init` has
/// installed them.
pub fn read_folder(root: &Path, engine: Engine) -> io::Result<Source> {
    let manifest = fs::read(data_dir(root).join("modules/modules.json")).unwrap_or_default();
    let manifest: Manifest = serde_json::from_slice(&manifest).unwrap_or_default();
    let root_files = files(root, engine)?;
    // A local module is read from its own folder, and any other from where `init` put it.
    Ok(with_called_modules(root, root_files, |path, local| {
        let mut installed = manifest.modules.iter();
        let installed =
            installed.find(|module| ModulePath::from_manifest_key(&module.key) == *path);
        let folder = local.or_else(|| Some(installed?.dir.clone()))?;
        Some(ModuleSource { files: files(&root.join(&folder), engine).ok()?, folder })
    }))
}

/// Reads an older version of the `current` source from `tree`. A module that is not there, as a
/// downloaded one is not, is taken to be the same.
pub fn read_older(
    tree: &dyn Tree,
    root: &Path,
    engine: Engine,
    current: &Source,
) -> io::Result<Source> {
    Ok(with_called_modules(root, loaded_files(tree, root, engine)?, |path, local| {
        let older = local.and_then(|folder| {
            let files = loaded_files(tree, &root.join(&folder), engine).ok()?;
            (!files.is_empty()).then_some(ModuleSource { folder, files })
        });
        older.or_else(|| current.get(path).cloned())
    }))
}

/// The root module and all that it calls. `read` gets the path of each, and its folder if it is
/// local.
fn with_called_modules(
    root: &Path,
    files: Files,
    read: impl Fn(&ModulePath, Option<PathBuf>) -> Option<ModuleSource>,
) -> Source {
    let mut source = Source::new();
    let module = ModuleSource { files, ..ModuleSource::default() };
    let mut pending = vec![PendingModule { module, ..PendingModule::default() }];
    while let Some(PendingModule { path, module, mut callers }) = pending.pop() {
        let ModuleSource { folder, files } = module;
        let canonical =
            dunce::canonicalize(root.join(&folder)).unwrap_or_else(|_| clean_path(&folder));
        // A module that calls itself would never end.
        if callers.contains(&canonical) {
            continue;
        }
        callers.push(canonical);
        let blocks = files.iter().filter_map(|(name, text)| syntax::blocks(name, text)).flatten();
        for call in blocks.filter(|block| block.kind == "module") {
            let path = path.child(&call.labels.concat());
            let is_local = |source: &&String| source.starts_with("./") || source.starts_with("../");
            let local =
                call.static_values.get("source").filter(is_local).map(|local| folder.join(local));
            if let Some(module) = read(&path, local) {
                pending.push(PendingModule { path, module, callers: callers.clone() });
            }
        }
        source.insert(path, ModuleSource { folder: clean_path(&folder), files });
    }
    source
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
    loaded_files(&Disk, folder, engine)
}

/// The files in `folder` that `engine` loads. OpenTofu loads `x.tofu` in place of `x.tf`.
fn loaded_files(tree: &dyn Tree, folder: &Path, engine: Engine) -> io::Result<Files> {
    let mut files = tree.files(folder, &|name| {
        let stem = name.trim_end_matches(".json");
        !name.starts_with('.')
            && (stem.ends_with(".tf") || engine == Engine::OpenTofu && stem.ends_with(".tofu"))
    })?;
    let replaced =
        |name: &String| name.rsplit_once(".tofu").map(|(stem, rest)| format!("{stem}.tf{rest}"));
    for name in Vec::from_iter(files.keys().filter_map(replaced)) {
        files.remove(&name);
    }
    Ok(files)
}
