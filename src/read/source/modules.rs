//! Combines the blocks of each module's files into a `Configuration`.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_edit::parser::parse_expr;

use super::block::{Block, names};
use super::{folder, syntax};
use crate::plan::{
    Configuration, Declaration, DeclarationName, Files, Module, ModulePath, ModuleSource, Source,
    Stack, Unmasked, dotted, without_keys,
};

/// Parses the root module of `source`, and each module that it calls, directly or not.
pub fn configuration(source: &Unmasked<Source>) -> Configuration {
    let mut configuration = Configuration::default();
    let mut waiting = vec![ModulePath::default()];
    while let Some(path) = waiting.pop() {
        let mut module = Module::default();
        match source.expose().get(&path) {
            Some(source) => add_files(source, &mut module, &mut configuration.errors),
            None => configuration.errors.push(format!("{path} is missing")),
        }
        waiting.extend(module.calls.keys().map(|call| path.child(call)));
        configuration.modules.insert(path, module);
    }
    configuration
}

fn add_files(source: &ModuleSource, module: &mut Module, gaps: &mut Vec<String>) {
    let mut files: Vec<_> = source.files.iter().collect();
    files.sort_by_key(|(name, _)| is_override(name));
    for (name, text) in files {
        let Some(blocks) = syntax::blocks(source.folder.join(name), text) else {
            gaps.push(format!("{name} cannot be parsed"));
            continue;
        };
        for block in blocks {
            add_block(block, module);
        }
    }
}

fn is_override(name: &str) -> bool {
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// Adds a block to `module`. If the module has that block already, this one comes from an override
/// file and replaces it argument by argument, as in Terraform's `internal/configs/module_merge.go`.
fn add_block(mut block: Block, module: &mut Module) {
    if !block.provisioners.is_empty() {
        let removed = block.settings.get("from").filter(|_| block.kind == "removed");
        let address = removed.map_or_else(|| block.labels.join("."), |from| keyless_name(from));
        module.provisioners.insert(address, std::mem::take(&mut block.provisioners));
    }
    match (block.kind.as_str(), &block.labels[..]) {
        ("module", [name]) => {
            let call = module.calls.entry(name.clone()).or_default();
            call.arguments.extend(block.arguments);
            call.location = call.location.take().or(block.location);
            for (key, setting) in block.settings {
                if let Some(provider) = key.strip_prefix("providers.") {
                    call.providers.insert(provider.to_owned(), keyless_name(&setting));
                }
            }
        }
        ("locals", []) => {
            for (name, value) in block.arguments {
                let item = module.declarations.entry(DeclarationName::Local(name)).or_default();
                item.location = value.location.clone();
                item.arguments = [(Declaration::LOCAL_VALUE.to_owned(), value)].into();
            }
        }
        ("import", []) => {
            if let Some(to) = block.settings.get("to") {
                let mentions = module.imports.entry(keyless_name(to)).or_default();
                mentions
                    .extend(block.arguments.into_values().flat_map(|argument| argument.references));
            }
        }
        _ => add_declaration(block, module),
    }
}

fn add_declaration(mut block: Block, module: &mut Module) {
    let Some(name) = declaration_name(&block) else { return };
    let implied_provider = match name {
        DeclarationName::Resource(_) => block.labels[0].split('_').next().map(str::to_owned),
        _ => None,
    };
    if module.declarations.contains_key(&name) {
        // The engines keep the conditions and triggers of the original `lifecycle`.
        block.arguments.remove("lifecycle");
    }
    let item = module.declarations.entry(name).or_default();
    item.arguments.extend(block.arguments);
    item.location = item.location.take().or(block.location);
    if let Some(flag) = block.settings.get("sensitive") {
        item.is_sensitive = flag == "true";
    }
    let provider = block.settings.get("provider").map(|provider| keyless_name(provider));
    item.provider = provider.or(item.provider.take()).or(implied_provider);
}

/// `text` without its instance keys. In the JSON syntax those are still in the string:
/// `a.b[each.key]`.
fn keyless_name(text: &str) -> String {
    let traversal = parse_expr(text).ok().and_then(|name| name.as_traversal().cloned());
    traversal.map_or_else(|| without_keys(text), |name| names(&name, |_| true).join("."))
}

fn declaration_name(Block { kind, labels, settings, .. }: &Block) -> Option<DeclarationName> {
    Some(match (kind.as_str(), &labels[..]) {
        ("resource", [_, _]) => DeclarationName::Resource(labels.join(".")),
        ("data" | "ephemeral" | "action", [_, _]) => {
            DeclarationName::Resource(dotted(kind, &labels.join(".")))
        }
        ("variable", [name]) => DeclarationName::Variable(name.clone()),
        ("output", [name]) => DeclarationName::Output(name.clone()),
        ("provider", [name]) => DeclarationName::Provider(
            settings.get("alias").map_or(name.clone(), |alias| dotted(name, alias)),
        ),
        _ => return None,
    })
}

/// A module's sensitive variables, each with its default if that is a plain string.
pub fn sensitive_variables(files: &Files) -> BTreeMap<String, Option<String>> {
    let entry = |mut block: Block| Some((block.labels.pop()?, block.settings.remove("default")));
    variables_that_are("sensitive", files).filter_map(entry).collect()
}

/// The names of a stack's ephemeral variables, from its saved plan or else from `working_directory`.
pub fn ephemeral_variables(stack: &Stack, working_directory: &Path) -> Vec<String> {
    let embedded =
        stack.config_and_state.as_ref().and_then(|embedded| embedded.expose().root_files());
    let files = embedded.or_else(|| folder::files(working_directory, stack.engine).ok());
    let files = files.unwrap_or_default();
    variables_that_are("ephemeral", &files).filter_map(|mut block| block.labels.pop()).collect()
}

fn variables_that_are(flag: &str, files: &Files) -> impl Iterator<Item = Block> {
    let files = files.iter().filter(move |(_, text)| text.contains(flag));
    files.flat_map(|(name, text)| syntax::blocks(name, text).unwrap_or_default()).filter(
        move |block| {
            block.kind == "variable"
                && block.settings.get(flag).is_some_and(|value| value == "true")
        },
    )
}
