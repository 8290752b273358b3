//! Combines the blocks of each module's files into a `Configuration`.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_edit::parser::parse_expr;

use super::block::{Block, traversal_names};
use super::{folder, syntax};
use crate::plan::{
    Configuration, Declaration, DeclarationName, Files, Module, ModulePath, ModuleSource, Source,
    Stack, Unmasked, join_with_dot, without_keys,
};

/// Parses the root module of `source`, and each module that it calls, directly or not.
pub fn configuration(source: &Unmasked<Source>) -> Configuration {
    let mut configuration = Configuration::default();
    let mut pending = vec![ModulePath::default()];
    while let Some(path) = pending.pop() {
        let mut module = Module::default();
        match source.expose().get(&path) {
            Some(source) => add_files(source, &mut module, &mut configuration.errors),
            None => configuration.errors.push(format!("{path} is missing")),
        }
        pending.extend(module.calls.keys().map(|call| path.child(call)));
        configuration.modules.insert(path, module);
    }
    configuration
}

fn add_files(source: &ModuleSource, module: &mut Module, errors: &mut Vec<String>) {
    let mut files: Vec<_> = source.files.iter().collect();
    // Terraform loads override files last.
    files.sort_by_key(|(name, _)| is_override(name));
    for (name, text) in files {
        let Some(blocks) = syntax::blocks(source.folder.join(name), text) else {
            errors.push(format!("{name} cannot be parsed"));
            continue;
        };
        for block in blocks {
            add_block(block, module);
        }
    }
}

pub fn is_override(name: &str) -> bool {
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// Adds a block to `module`. If the module has that block already, this one comes from an override
/// file and replaces it argument by argument, as in Terraform's `internal/configs/module_merge.go`.
fn add_block(mut block: Block, module: &mut Module) {
    if !block.provisioners.is_empty() {
        // The provisioners of a `removed` block belong to the resource that it names.
        let removed = block.static_values.get("from").filter(|_| block.kind == "removed");
        let address =
            removed.map_or_else(|| block.labels.join("."), |from| name_without_keys(from));
        module.provisioners.insert(address, std::mem::take(&mut block.provisioners));
    }
    match (block.kind.as_str(), &block.labels[..]) {
        ("module", [name]) => {
            let call = module.calls.entry(name.clone()).or_default();
            call.arguments.extend(block.arguments);
            call.location = call.location.take().or(block.location);
            for (key, value) in block.static_values {
                if let Some(provider) = key.strip_prefix("providers.") {
                    call.providers.insert(provider.to_owned(), name_without_keys(&value));
                }
            }
        }
        ("locals", []) => {
            for (name, value) in block.arguments {
                let declaration =
                    module.declarations.entry(DeclarationName::Local(name)).or_default();
                declaration.location = value.location.clone();
                declaration.arguments = [(Declaration::LOCAL_VALUE.to_owned(), value)].into();
            }
        }
        ("import", []) => {
            if let Some(to) = block.static_values.get("to") {
                let references = module.imports.entry(name_without_keys(to)).or_default();
                references
                    .extend(block.arguments.into_values().flat_map(|argument| argument.references));
            }
        }
        _ => add_declaration(block, module),
    }
}

/// Adds a resource, variable, output or provider to `module`, and ignores any other block.
fn add_declaration(mut block: Block, module: &mut Module) {
    let Some(name) = declaration_name(&block) else { return };
    // `aws_instance` implies the provider `aws`.
    let implied_provider = match name {
        DeclarationName::Resource(_) => block.labels[0].split('_').next().map(str::to_owned),
        _ => None,
    };
    if module.declarations.contains_key(&name) {
        // The engines keep the conditions and triggers of the original `lifecycle`.
        block.arguments.remove("lifecycle");
    }
    let declaration = module.declarations.entry(name).or_default();
    declaration.arguments.extend(block.arguments);
    declaration.location = declaration.location.take().or(block.location);
    if let Some(flag) = block.static_values.get("sensitive") {
        declaration.is_sensitive = flag == "true";
    }
    let provider = block.static_values.get("provider").map(|provider| name_without_keys(provider));
    declaration.provider = provider.or(declaration.provider.take()).or(implied_provider);
}

/// `text` without its instance keys. In the JSON syntax those are still in the string:
/// `a.b[each.key]`.
fn name_without_keys(text: &str) -> String {
    let traversal = parse_expr(text).ok().and_then(|name| name.as_traversal().cloned());
    traversal.map_or_else(|| without_keys(text), |name| traversal_names(&name, |_| true).join("."))
}

fn declaration_name(Block { kind, labels, static_values, .. }: &Block) -> Option<DeclarationName> {
    Some(match (kind.as_str(), &labels[..]) {
        ("resource", [_, _]) => DeclarationName::Resource(labels.join(".")),
        ("data" | "ephemeral" | "action", [_, _]) => {
            DeclarationName::Resource(join_with_dot(kind, &labels.join(".")))
        }
        ("variable", [name]) => DeclarationName::Variable(name.clone()),
        ("output", [name]) => DeclarationName::Output(name.clone()),
        ("provider", [name]) => DeclarationName::Provider(
            static_values.get("alias").map_or(name.clone(), |alias| join_with_dot(name, alias)),
        ),
        _ => return None,
    })
}

/// A module's sensitive variables, each with its default if that is a plain string. Any of the
/// `given` variables counts too if a file that cannot be parsed may declare it sensitive.
pub fn sensitive_variables<'a>(
    files: &Files,
    given: impl Iterator<Item = &'a str> + Clone,
) -> BTreeMap<String, Option<String>> {
    let mut variables = BTreeMap::new();
    for (file, text) in files.iter().filter(|(_, text)| text.contains("sensitive")) {
        let Some(blocks) = syntax::blocks(file, text) else {
            for name in given.clone().filter(|name| text.contains(name)) {
                variables.entry(name.to_owned()).or_default();
            }
            continue;
        };
        for mut block in blocks.into_iter().filter(|block| is_variable_with("sensitive", block)) {
            let default = block.static_values.remove("default");
            variables.extend(block.labels.pop().map(|name| (name, default)));
        }
    }
    variables
}

/// The names of a stack's ephemeral variables, from its saved plan or else from
/// `working_directory`.
pub fn ephemeral_variables(stack: &Stack, working_directory: &Path) -> Vec<String> {
    variables_with("ephemeral", &root_files(stack, working_directory))
}

/// The files of a stack's root module, from its saved plan or else from `working_directory`.
pub fn root_files(stack: &Stack, working_directory: &Path) -> Files {
    let embedded =
        stack.config_and_state.as_ref().and_then(|embedded| embedded.expose().root_files());
    embedded.or_else(|| folder::files(working_directory, stack.engine).ok()).unwrap_or_default()
}

/// Whether `folder` seems to be the root module of `stack`: it has a file of that name for at least
/// half of its files.
pub fn is_folder_of(stack: &Stack, folder: &Path) -> bool {
    let files = root_files(stack, folder);
    !files.is_empty()
        && 2 * files.keys().filter(|name| folder.join(name).is_file()).count() >= files.len()
}

/// The names of the variables in `files` that set the argument `flag` to true.
pub fn variables_with(flag: &str, files: &Files) -> Vec<String> {
    let files = files.iter().filter(|(_, text)| text.contains(flag));
    let blocks = files.flat_map(|(name, text)| syntax::blocks(name, text).unwrap_or_default());
    let flagged = blocks.filter(|block| is_variable_with(flag, block));
    flagged.filter_map(|mut block| block.labels.pop()).collect()
}

/// Whether `block` declares a variable, and sets the argument `flag` to true.
fn is_variable_with(flag: &str, block: &Block) -> bool {
    block.kind == "variable" && block.static_values.get(flag).is_some_and(|value| value == "true")
}
