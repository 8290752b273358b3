//! A stack's source, read for its references.

mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use self::syntax::Block;
use crate::plan::{Configuration, Engine, Files, Module, Name, Source, within, without_keys};

/// Modules that call themselves would otherwise never end.
const DEPTH_LIMIT: usize = 32;

pub fn configuration(source: &Source) -> Configuration {
    let mut configuration = Configuration::default();
    let mut waiting = vec![(String::new(), String::new())];
    while let Some((key, path)) = waiting.pop() {
        let mut module = Module::default();
        match source.get(&key) {
            Some(files) => add_files(files, &mut module, &mut configuration),
            None => configuration.gaps.push(format!("{path} is missing")),
        }
        waiting.extend(
            module
                .calls
                .keys()
                .map(|call| (within(&key, call), within(&path, &format!("module.{call}")))),
        );
        configuration.modules.insert(path, module);
    }
    configuration
}

fn add_files(files: &Files, module: &mut Module, configuration: &mut Configuration) {
    let is_override = |name: &str| {
        name.split('.').next().is_some_and(|stem| stem == "override" || stem.ends_with("_override"))
    };
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|(name, _)| is_override(name));
    for (name, text) in files {
        match syntax::blocks(name, text) {
            Some(blocks) => {
                blocks.into_iter().for_each(|block| add_block(block, module, configuration))
            }
            None => configuration.gaps.push(format!("{name} cannot be parsed")),
        }
    }
}

/// A block that is there already is being overridden, argument by argument.
fn add_block(
    Block { kind, labels, mut arguments, settings }: Block,
    module: &mut Module,
    configuration: &mut Configuration,
) {
    let name = match (&*kind, &labels[..]) {
        ("resource", [_, _]) => Name::Block(labels.join(".")),
        ("data" | "ephemeral" | "action", [_, _]) => {
            Name::Block(format!("{kind}.{}", labels.join(".")))
        }
        ("variable", [name]) => Name::Variable(name.clone()),
        ("output", [name]) => Name::Output(name.clone()),
        ("provider", [name]) => {
            Name::Provider(settings.get("alias").map_or(name.clone(), |alias| within(name, alias)))
        }
        ("module", [name]) => {
            let call = module.calls.entry(name.clone()).or_default();
            call.arguments.extend(arguments);
            let handed_down = settings.iter().filter_map(|(key, own)| {
                Some((key.strip_prefix("providers.")?.to_owned(), own.clone()))
            });
            return call.providers.extend(handed_down);
        }
        ("locals", []) => {
            for (name, mentions) in arguments {
                module.items.entry(Name::Local(name)).or_default().arguments =
                    [(String::new(), mentions)].into();
            }
            return;
        }
        ("import", []) => {
            let mentions = arguments.into_values().flatten().collect();
            return configuration
                .imports
                .extend(settings.get("to").map(|to| (without_keys(to), mentions)));
        }
        _ => return,
    };
    let implied = matches!(name, Name::Block(_))
        .then(|| labels[0].split('_').next().unwrap_or_default().to_owned());
    let overrides = module.items.contains_key(&name);
    let item = module.items.entry(name).or_default();
    // The engines keep the conditions and triggers of the original `lifecycle`.
    let lifecycle = arguments.remove("lifecycle");
    item.arguments.extend(
        lifecycle.filter(|_| !overrides).map(|mentions| ("lifecycle".to_owned(), mentions)),
    );
    item.arguments.extend(arguments);
    item.provider = settings.get("provider").cloned().or(item.provider.take()).or(implied);
}

/// The root module's sensitive variables, each with its default if that is a plain string.
pub fn sensitive_variables(files: &Files) -> BTreeMap<String, Option<String>> {
    let blocks = files
        .iter()
        .filter(|(_, text)| text.contains("sensitive"))
        .filter_map(|(name, text)| syntax::blocks(name, text));
    let is_sensitive = |block: &Block| {
        block.kind == "variable" && block.settings.get("sensitive").is_some_and(|s| s == "true")
    };
    let entry = |mut block: Block| Some((block.labels.pop()?, block.settings.remove("default")));
    blocks.flatten().filter(is_sensitive).filter_map(entry).collect()
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    modules: Vec<InstalledModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct InstalledModule {
    key: String,
    dir: PathBuf,
}

/// A working directory with its local modules, and the others if `init` has installed them.
pub fn in_folder(root: &Path, engine: Engine) -> io::Result<Source> {
    let manifest = fs::read(root.join(".terraform/modules/modules.json")).unwrap_or_default();
    let installed: Installed = serde_json::from_slice(&manifest).unwrap_or_default();
    let mut source = Source::new();
    let mut waiting = vec![(String::new(), root.to_owned())];
    while let Some((key, folder)) = waiting.pop() {
        let files = match files(&folder, engine) {
            Ok(files) => files,
            Err(error) if key.is_empty() => return Err(error),
            Err(_) => continue,
        };
        let blocks = files.iter().filter_map(|(name, text)| syntax::blocks(name, text)).flatten();
        for call in
            blocks.filter(|block| block.kind == "module" && key.matches('.').count() < DEPTH_LIMIT)
        {
            let key = within(&key, &call.labels.concat());
            let local = call
                .settings
                .get("source")
                .filter(|source| source.starts_with("./") || source.starts_with("../"));
            let fetched = installed
                .modules
                .iter()
                .find(|module| module.key == key)
                .map(|module| root.join(&module.dir));
            waiting.extend(
                local.map(|source| folder.join(source)).or(fetched).map(|folder| (key, folder)),
            );
        }
        source.insert(key, files);
    }
    Ok(source)
}

/// OpenTofu loads `x.tofu` in place of `x.tf`.
fn files(folder: &Path, engine: Engine) -> io::Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let has = |extension| {
            name.trim_end_matches(".json").ends_with(extension) && !name.starts_with('.')
        };
        let loaded = match engine {
            Engine::Terraform => has(".tf"),
            Engine::OpenTofu => {
                has(".tofu") || has(".tf") && !folder.join(name.replace(".tf", ".tofu")).exists()
            }
        };
        if loaded {
            files.insert(
                name.clone(),
                String::from_utf8_lossy(&fs::read(folder.join(&name))?).into_owned(),
            );
        }
    }
    Ok(files)
}
