//! The provisioners that a change runs. No plan lists them, so they are found in its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::diff::{Secrets, short_hash};
use crate::plan::{
    Action, Arguments, Change, ChangeId, Configuration, Files, Item, Module, Name, Plan, Reference,
    Stack, Value, within, without_keys,
};
use crate::read::source;

const DIGITS: usize = 16;

/// Each stack's configuration, parsed when it is first needed. `None` without source.
pub struct Provisioners(Vec<OnceLock<Option<Configuration>>>);

/// Identifies the provisioners that one change runs. It is empty if there are none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provisioning {
    /// The hash of their source, and of the source of the values that they use.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    source: String,
    /// The hash of each root variable that they use, except secrets. Only of a saved plan.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<String, String>,
}

impl Provisioning {
    pub fn has_same_source(&self, other: &Self) -> bool {
        self.source == other.source
    }

    pub fn differing_variable(&self, other: &Self) -> Option<&str> {
        let differs = |(name, own): &(&String, &String)| {
            other.variables.get(*name).is_some_and(|other| other != *own)
        };
        self.variables.iter().find(differs).map(|(name, _)| name.as_str())
    }
}

impl Provisioners {
    pub fn of(plan: &Plan) -> Self {
        Self(plan.stacks().map(|_| OnceLock::new()).collect())
    }

    /// `None` if the plan does not tell.
    pub fn run_by(&self, plan: &Plan, id: ChangeId, secrets: &Secrets) -> Option<Provisioning> {
        let (change, stack) = (&plan[id], plan.stack_of(id));
        if !(creates(change) || change.action.destroys()) {
            return None;
        }
        let configuration = self.0[stack.index()].get_or_init(|| parsed(&plan[stack])).as_ref()?;
        let secrets = secrets.hidden_from_hash_of(change);
        let mut trace = Trace { configuration, text: String::new(), seen: BTreeSet::new() };
        trace.provisioners_of(change);
        if trace.text.is_empty() {
            return configuration.gaps.is_empty().then(Provisioning::default);
        }
        let variables = trace.seen.iter().filter_map(|seen| match seen {
            (module, Name::Variable(name)) if module.is_empty() => {
                Some((name.clone(), variable_hash(&plan[stack], name, secrets)?))
            }
            _ => None,
        });
        let source = short_hash(&secrets.mask(&trace.text), DIGITS);
        Some(Provisioning { source, variables: variables.collect() })
    }
}

fn creates(change: &Change) -> bool {
    matches!(change.action, Action::Create | Action::Replace(_))
}

/// The path of the module that calls the one at `path`, and the name of that call.
fn caller_of(path: &str) -> Option<(&str, &str)> {
    let (rest, call) = path.rsplit_once('.')?;
    Some((rest.strip_suffix("module")?.trim_end_matches('.'), call))
}

/// Most configurations have no provisioner, and are not worth parsing.
fn parsed(stack: &Stack) -> Option<Configuration> {
    let source = stack.applied_source()?;
    let has_any = source.values().flat_map(Files::values).any(|text| text.contains("provisioner"));
    Some(if has_any { source::configuration(&source) } else { Configuration::default() })
}

/// A saved plan leaves out a variable that has its default, which counts as source.
fn variable_hash(stack: &Stack, name: &str, secrets: &Secrets) -> Option<String> {
    let variables = stack.variables.as_ref().filter(|_| stack.is_packed())?;
    let mut text = String::new();
    if let Some(variable) = variables.iter().find(|variable| variable.name == name) {
        if variable.value.any(&Value::is_hidden) {
            return None;
        }
        write_value(&variable.value, secrets, &mut text);
    }
    Some(short_hash(&text, DIGITS))
}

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

/// Collects the source of provisioners, and follows what they refer to as far as it is source too.
struct Trace<'a> {
    configuration: &'a Configuration,
    text: String,
    /// The locals, variables and outputs that were followed, each with the path of its module.
    seen: BTreeSet<(String, Name)>,
}

/// The arguments of the block that an expression stands in.
#[derive(Clone, Copy)]
struct Scope<'a> {
    texts: &'a BTreeMap<String, String>,
    references: &'a Arguments,
}

impl<'a> Scope<'a> {
    fn of(item: &'a Item) -> Self {
        Self { texts: &item.texts, references: &item.arguments }
    }
}

impl<'a> Trace<'a> {
    fn provisioners_of(&mut self, change: &Change) {
        let block = without_keys(change.address.as_str());
        for (holder, module) in &self.configuration.modules {
            // A `removed` block may stand in any module above its resource.
            let Some(relative) = block.strip_prefix(holder.as_str()) else { continue };
            let relative = relative.trim_start_matches('.');
            let scope = module.items.get(&Name::Block(relative.to_owned())).map(Scope::of);
            for provisioner in module.provisioners.get(relative).into_iter().flatten() {
                let runs =
                    if provisioner.on_destroy { change.action.destroys() } else { creates(change) };
                if runs {
                    self.text += &provisioner.text;
                    self.follow(holder, &provisioner.references, scope);
                }
            }
        }
    }

    fn follow(&mut self, path: &str, references: &[Reference], scope: Option<Scope>) {
        for reference in references {
            match reference {
                Reference::Item(Name::Block(name)) if name == "each.value" => {
                    scope.inspect(|scope| self.argument(path, *scope, "for_each"));
                }
                Reference::Item(name) => self.item(path, name),
                Reference::Module { call, output } => {
                    let called = within(path, &format!("module.{call}"));
                    let items = self.module(&called).into_iter().flat_map(|own| own.items.keys());
                    let is_used = |name: &&Name| matches!(name, Name::Output(own) if output.as_ref().is_none_or(|used| used == own));
                    items.filter(is_used).for_each(|name| self.item(&called, name));
                }
            }
        }
    }

    /// What is sensitive is not followed, since no hash of a secret may be stored.
    fn item(&mut self, path: &str, name: &Name) {
        let argument = match name {
            Name::Local(_) => "",
            Name::Variable(_) => "default",
            Name::Output(_) => "value",
            Name::Block(_) | Name::Provider(_) => return,
        };
        let Some(item) = self.module(path).and_then(|module| module.items.get(name)) else {
            return;
        };
        if item.is_sensitive || !self.seen.insert((path.to_owned(), name.clone())) {
            return;
        }
        self.argument(path, Scope::of(item), argument);
        if let (Name::Variable(input), Some((parent, call))) = (name, caller_of(path))
            && let Some(call) = self.module(parent).and_then(|module| module.calls.get(call))
        {
            self.argument(parent, Scope { texts: &call.texts, references: &call.arguments }, input);
        }
    }

    fn argument(&mut self, path: &str, scope: Scope, name: &str) {
        if let Some(text) = scope.texts.get(name) {
            let _ = write!(self.text, "\n{text}");
        }
        let references = scope.references.get(name).map_or(&[][..], Vec::as_slice);
        self.follow(path, references, (name != "for_each").then_some(scope));
    }

    fn module(&self, path: &str) -> Option<&'a Module> {
        self.configuration.modules.get(path)
    }
}
