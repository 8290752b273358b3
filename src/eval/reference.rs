//! Resolves references: variables, locals, resources and the outputs of modules.

use std::rc::Rc;

use super::access::{fall_back, index};
use super::expression::{Evaluated, Stop, edit_of};
use super::syntax::{Expr, FileKind, Op};
use super::{Data, Entry, Kind, Origin, Origins, Scope, Traced};
use crate::os::slash_path;
use crate::plan::join_with_dot;

impl Scope<'_> {
    /// The value of `node`, if it is the part of a reference that names something.
    pub(super) fn reference(&self, node: &Expr) -> Option<Evaluated> {
        let (name, base) = match &node.op {
            Op::Name(name) => return self.bound(name).map(Ok),
            Op::Attribute(name) => (name, &node.args[0]),
            _ => return None,
        };
        if let Some((call, key)) = self.module_instance(base) {
            let output = self.output_of(call, key, name);
            return Some(output.map(|output| output.through(&Origins::step(node))));
        }
        let prefix = match &base.op {
            Op::Attribute(kind)
                if matches!(self.free_name(&base.args[0])?, "data" | "ephemeral") =>
            {
                join_with_dot(self.free_name(&base.args[0])?, kind)
            }
            _ => self.free_name(base)?.to_owned(),
        };
        let known = |text: Option<&str>| text.map(Traced::from).ok_or(Stop::Unknown);
        Some(match (prefix.as_str(), name.as_str()) {
            ("path", "module") => {
                let folder = slash_path(&self.module.folder);
                known(Some(if folder.is_empty() { "." } else { &folder }))
            }
            ("path", "root") => known(Some(".")),
            ("terraform" | "tofu", "workspace") => known(self.evaluator.objects.workspace()),
            _ => Ok(self.declared(&join_with_dot(&prefix, name))),
        })
    }

    /// The name that `node` is, unless a loop binds it.
    fn free_name<'n>(&self, node: &'n Expr) -> Option<&'n str> {
        let Op::Name(name) = &node.op else { return None };
        self.bound(name).is_none().then_some(name)
    }

    /// The call and the key in `module.NAME` or `module.NAME[KEY]`, if that is one instance.
    /// Evaluating only one of its outputs avoids cycles between modules.
    fn module_instance<'n>(&self, node: &'n Expr) -> Option<(&Expr, Option<&'n Expr>)> {
        let (call, key) = match node.op {
            Op::Index => (&node.args[0], Some(&node.args[1])),
            _ => (node, None),
        };
        let Op::Attribute(name) = &call.op else { return None };
        self.free_name(&call.args[0]).filter(|root| *root == "module")?;
        let call = self.declaration(&format!("module.{name}"))?;
        let is_repeated = call.entry("count").or(call.entry("for_each")).is_some();
        (is_repeated == key.is_some()).then_some((call, key))
    }

    fn output_of(&self, call: &Expr, key: Option<&Expr>, name: &str) -> Evaluated {
        let expansion = self.expansion(call);
        let key = key.map(|key| self.operand(key)).transpose()?.unwrap_or_default();
        let choice = key.all_origins().as_choice();
        if key.is_unknown() {
            return index(
                &index(&self.declared(call.key().unwrap_or_default()), &key)?,
                &name.into(),
            );
        }
        let missing = || Stop::Error(expansion.shape.and(&choice));
        let instance = expansion.find(&key).ok_or_else(missing)?;
        let output =
            self.child(call, instance).map(|child| child.declared(&format!("output.{name}")));
        Ok(output.ok_or(Stop::Unknown)?.with(&choice))
    }

    /// The value of the declaration called `name`, which is evaluated once.
    pub(super) fn declared(&self, name: &str) -> Traced {
        if let Some(value) = self.module.values.borrow().get(name) {
            return value.clone();
        }
        let unknown = Traced::from(Data::Unknown(None));
        let Some(declaration) = self.declaration(name) else { return unknown };
        // A cycle finds this value.
        self.module.values.borrow_mut().insert(name.to_owned(), unknown.clone());
        let scope = self.unbound();
        let value = match name.split_once('.').unwrap_or_default() {
            ("local", _) => scope.value(declaration),
            ("var", variable) => scope.variable(variable, declaration),
            ("output", _) => declaration
                .entry("value")
                .map_or(unknown, |value| scope.value(value).through(&edit_of(declaration))),
            _ => scope.instances(name, declaration),
        };
        let is_secret = !name.starts_with("local.") && declaration.sets("sensitive");
        let value = if is_secret { self.secret(value) } else { value };
        self.module.values.borrow_mut().insert(name.to_owned(), value.clone());
        value
    }

    /// Marks `value` as sensitive, and records it so that its literals are masked.
    pub(super) fn secret(&self, value: Traced) -> Traced {
        self.evaluator.secrets.borrow_mut().push(value.origins_with_keys());
        value.with(&Origin::Secret.into())
    }

    fn variable(&self, name: &str, declaration: &Expr) -> Traced {
        let default = || match declaration.entry("default") {
            Some(default) => self.value(default).through(&edit_of(declaration)),
            None => Data::Unknown(None).into(),
        };
        let given = match self.caller() {
            None => self.evaluator.program.variable(name).map(|given| self.value(given)),
            Some((caller, call)) => Some(match call.entry(name) {
                Some(argument) => caller.value(argument),
                None => {
                    let why = Origins::node(call.value()).lacking(name);
                    match declaration.file.kind {
                        // The default of a downloaded module changes less often than its call.
                        FileKind::InstalledModule if !default().is_blank() => {
                            default().with(&why.as_choice())
                        }
                        _ => fall_back(default(), &why),
                    }
                }
            }),
        };
        let is_nullable = declaration.entry("nullable").is_none() || declaration.sets("nullable");
        let value = match given {
            Some(null) if null.is_null() && !is_nullable => fall_back(default(), &null.origins),
            Some(given) => given,
            None => default(),
        };
        match declaration.entry("type") {
            Some(to) => self.convert(value, to.value()),
            None => value,
        }
    }

    /// A resource or a module call: its only instance, or a list or a map of them.
    fn instances(&self, name: &str, declaration: &Expr) -> Traced {
        let expansion = self.expansion(declaration);
        let entries = expansion.instances.iter().map(|instance| {
            let value = match self.child(declaration, instance) {
                Some(child) => child.outputs(),
                None => {
                    let address = join_with_dot(&self.module.address, name) + &instance.suffix;
                    let arguments = || self.instance(instance).arguments(declaration).all_origins();
                    self.evaluator.objects.value(
                        &address,
                        self.evaluator.side,
                        declaration,
                        &arguments,
                    )
                }
            };
            Entry { key: instance.key.clone(), value, presence: instance.presence.clone() }
        });
        let mut entries: Vec<_> = entries.collect();
        match expansion.kind {
            Some(kind) => Traced::collection(kind, entries, expansion.shape.clone()),
            None => entries.pop().map(|only| only.value).unwrap_or_default(),
        }
    }

    fn outputs(&self) -> Traced {
        let source = Rc::clone(&self.module.source);
        let output = |full_name: &String| {
            Some(Entry::named(full_name.strip_prefix("output.")?, self.declared(full_name)))
        };
        let outputs = source.declarations.keys().filter_map(output);
        Traced::collection(Kind::Map, outputs.collect(), Origins::default())
    }
}
