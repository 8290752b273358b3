//! Hashes the provisioners that a change runs, so that its mark goes stale if they are edited.
//!
//! No plan lists provisioners, so they are found in the source. The hash also covers the locals,
//! variables and outputs that they refer to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::diff::{Secrets, short_hash};
use crate::graph::Graphs;
use crate::plan::{
    Action, Arguments, Change, ChangeId, Configuration, Declaration, DeclarationName, Module,
    ModulePath, Plan, Reference, Stack, StackId, Value,
};

/// The length of a stored hash, in hex digits.
const HASH_DIGITS: usize = 16;

/// For each stack, whether its source mentions a provisioner at all. That is found out on first
/// use, and is `None` for a stack without source.
pub struct ProvisionerIndex(Vec<OnceLock<Option<bool>>>);

/// Identifies the provisioners that one change runs, and is empty if there are none. The field
/// names are keys in the review file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProvisionerHash {
    /// The hash of their source, and of the source of the values that they use.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    source: String,
    /// The hash of each root variable that they use, except secrets. Only a saved plan gives these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<String, String>,
}

impl ProvisionerHash {
    pub fn has_same_source(&self, other: &Self) -> bool {
        self.source == other.source
    }

    /// The first variable that both have a hash of, and whose hashes differ.
    pub fn differing_variable(&self, other: &Self) -> Option<&str> {
        let differs = |(name, hash): &(&String, &String)| {
            other.variables.get(*name).is_some_and(|other_hash| other_hash != *hash)
        };
        self.variables.iter().find(differs).map(|(name, _)| name.as_str())
    }
}

impl ProvisionerIndex {
    pub fn new(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    /// False if `stack` is sure to have no provisioner, or has no source to find one in.
    pub fn may_have_any(&self, plan: &Plan, stack: StackId) -> bool {
        *self.0[stack.index()].get_or_init(|| mentions_provisioner(&plan[stack])) == Some(true)
    }

    /// The hash of the provisioners that the change `id` runs. `None` if its action runs none, or
    /// if the source is missing.
    pub fn run_by(
        &self,
        plan: &Plan,
        graphs: &Graphs,
        id: ChangeId,
        secrets: &Secrets,
    ) -> Option<ProvisionerHash> {
        let (change, stack) = (&plan[id], plan.stack_of(id));
        if !(creates(change) || change.action.destroys()) {
            return None;
        }
        // Most configurations have no provisioner, and are not worth parsing.
        if !(*self.0[stack.index()].get_or_init(|| mentions_provisioner(&plan[stack])))? {
            return Some(ProvisionerHash::default());
        }
        let configuration = &graphs.get(plan, stack).configuration;
        let secrets = secrets.for_hash_of(change);
        let mut collector =
            SourceCollector { configuration, text: String::new(), seen: BTreeSet::new() };
        collector.collect_provisioners(change);
        if collector.text.is_empty() {
            // Finding no provisioner proves nothing if some of the source did not parse.
            return configuration.errors.is_empty().then(ProvisionerHash::default);
        }
        let variables = collector.seen.iter().filter_map(|seen| match seen {
            (module, DeclarationName::Variable(name)) if module.is_root() => {
                Some((name.clone(), variable_hash(&plan[stack], name, secrets)?))
            }
            _ => None,
        });
        let source = short_hash(&secrets.mask(&collector.text), HASH_DIGITS);
        Some(ProvisionerHash { source, variables: variables.collect() })
    }
}

fn creates(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace(_))
}

/// Whether the word `provisioner` occurs in any file of the source. `None` without source.
fn mentions_provisioner(stack: &Stack) -> Option<bool> {
    let source = stack.applied_source()?;
    let mut texts = source.expose().values().flat_map(|module| module.files.values());
    Some(texts.any(|text| text.contains("provisioner")))
}

/// The hash of a root variable's value. `None` if that is secret, or if the input is not a saved
/// plan. A saved plan leaves out a variable that has its default, which is hashed as source.
fn variable_hash(stack: &Stack, name: &str, secrets: &Secrets) -> Option<String> {
    let variables = stack.variables.as_ref().filter(|_| stack.format.is_saved_plan())?;
    let mut text = String::new();
    if let Some(variable) = variables.iter().find(|variable| variable.name == name) {
        if variable.value.expose().any(&Value::is_hidden) {
            return None;
        }
        write_value(variable.value.expose(), secrets, &mut text);
    }
    Some(short_hash(&text, HASH_DIGITS))
}

/// Writes `value` as text to be hashed, with secrets masked. Stored marks depend on this exact
/// text.
fn write_value(value: &Value, secrets: &Secrets, out: &mut String) {
    let _ = match value {
        Value::String(text) | Value::Number(text) => write!(out, "{:?}", *secrets.mask(text)),
        Value::Bool(flag) => write!(out, "\"{flag}\""),
        Value::Map(map) => {
            map.entries.keys().try_for_each(|key| write!(out, "{:?}", *secrets.mask(key)))
        }
        _ => Ok(()),
    };
    out.push('(');
    value.children().for_each(|child| write_value(child, secrets, out));
    out.push(')');
}

/// Collects the source of provisioners, and of the locals, variables and outputs that they use.
struct SourceCollector<'a> {
    configuration: &'a Configuration,
    text: String,
    /// The declarations that have been collected, each with its module.
    seen: BTreeSet<(ModulePath, DeclarationName)>,
}

impl<'a> SourceCollector<'a> {
    /// Collects the provisioners that `change` runs, and all that they refer to.
    fn collect_provisioners(&mut self, change: &Change) {
        let block = change.address.block();
        for (path, module) in &self.configuration.modules {
            // A `removed` block may stand in any module above its resource.
            let Some(relative) = block.relative_to(path) else { continue };
            let resource = module.declarations.get(&DeclarationName::Resource(relative.to_owned()));
            for provisioner in module.provisioners.get(relative).into_iter().flatten() {
                let runs =
                    if provisioner.on_destroy { change.action.destroys() } else { creates(change) };
                if runs {
                    self.text += provisioner.text.expose();
                    self.collect_references(
                        path,
                        &provisioner.references,
                        resource.map(|r| &r.arguments),
                    );
                }
            }
        }
    }

    /// Collects what `references` refer to. `arguments` are those of the block that they stand in,
    /// whose `for_each` gives `each.value` its meaning.
    fn collect_references(
        &mut self,
        path: &ModulePath,
        references: &[Reference],
        arguments: Option<&Arguments>,
    ) {
        for reference in references {
            match reference {
                Reference::Declaration(DeclarationName::Resource(name)) if name == "each.value" => {
                    arguments
                        .inspect(|arguments| self.collect_argument(path, arguments, "for_each"));
                }
                Reference::Declaration(name) => self.collect_declaration(path, name),
                Reference::Module { call, output } => {
                    let called = path.child(call);
                    let names =
                        self.module(&called).into_iter().flat_map(|m| m.declarations.keys());
                    let is_used = |name: &&DeclarationName| match name {
                        DeclarationName::Output(name) => {
                            output.as_ref().is_none_or(|used| used == name)
                        }
                        _ => false,
                    };
                    names.filter(is_used).for_each(|name| self.collect_declaration(&called, name));
                }
            }
        }
    }

    /// Collects one declaration, unless it is sensitive: no hash of a secret may be stored.
    fn collect_declaration(&mut self, path: &ModulePath, name: &DeclarationName) {
        let argument = match name {
            DeclarationName::Local(_) => Declaration::LOCAL_VALUE,
            DeclarationName::Variable(_) => "default",
            DeclarationName::Output(_) => "value",
            DeclarationName::Resource(_) | DeclarationName::Provider(_) => return,
        };
        let Some(declaration) = self.module(path).and_then(|module| module.declarations.get(name))
        else {
            return;
        };
        if declaration.is_sensitive || !self.seen.insert((path.clone(), name.clone())) {
            return;
        }
        self.collect_argument(path, &declaration.arguments, argument);
        // A module's variable also takes its value from the argument of the module's call.
        if let (DeclarationName::Variable(input), Some((parent, call))) = (name, path.caller())
            && let Some(call) = self.module(&parent).and_then(|module| module.calls.get(call))
        {
            self.collect_argument(&parent, &call.arguments, input);
        }
    }

    /// Collects the source of the argument `name`, and all that it refers to.
    fn collect_argument(&mut self, path: &ModulePath, arguments: &Arguments, name: &str) {
        let Some(argument) = arguments.get(name) else { return };
        if let Some(text) = &argument.text {
            let _ = write!(self.text, "\n{}", text.expose());
        }
        // An `each.value` inside `for_each` is not followed, since that would never end.
        self.collect_references(
            path,
            &argument.references,
            (name != "for_each").then_some(arguments),
        );
    }

    fn module(&self, path: &ModulePath) -> Option<&'a Module> {
        self.configuration.modules.get(path)
    }
}
