//! The resource instances and data sources of one stack, with their values before and after.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::loose::{self, field};
use crate::eval::syntax::Expr;
use crate::eval::{self, Attribute, Data, Entry, Kind, ObjectId, Origin, Origins, Traced};
use crate::plan::{
    Action, Address, BeforeAfter, BlockAddress, Change, ChangeId, PathStep, Plan, ResourceMode,
    Section, Side, Stack, StackId, Value, without_keys,
};

/// The data sources in the states of a plan.
#[derive(Default)]
pub struct DataSources {
    current: Vec<(Address, Value)>,
    /// `None` if the plan lacks the state from before the refresh.
    previous: Option<HashMap<Address, Value>>,
}

/// Every object of a stack, except the deposed ones.
pub struct Objects<'a> {
    all: Vec<Object<'a>>,
    by_address: HashMap<&'a str, ObjectId>,
    /// Empty until `with_instances`.
    instances: Instances<'a>,
    has_previous_data: bool,
    stack: &'a Stack,
}

/// The instances of blocks and modules that the objects show to exist.
#[derive(Default)]
struct Instances<'a> {
    /// The objects that move, by their old address.
    moved: HashMap<&'a str, ObjectId>,
    /// For each block or module call in one module instance, its keys before and after the plan.
    keys: HashMap<&'a str, [Vec<&'a str>; 2]>,
    /// The instances of blocks and modules that exist before the plan.
    old: HashSet<&'a str>,
    /// The blocks and module calls, without any keys, that have such an instance.
    old_blocks: HashSet<String>,
}

/// A resource instance or a data source.
pub struct Object<'a> {
    pub address: &'a Address,
    /// `None` for a data source that was read while planning.
    pub change: Option<(ChangeId, &'a Change)>,
    pub drift: Option<&'a Change>,
    current: Option<&'a Value>,
    /// A data source as the last apply left it.
    pub previous: Option<&'a Value>,
    /// Whether this is a data source that the last apply is known not to have had.
    pub is_new_data: bool,
}

impl DataSources {
    pub fn new(stack: &Stack) -> Self {
        let Some(states) = stack.config_and_state.as_ref().map(|states| states.expose()) else {
            return Self::default();
        };
        let current = states.data_sources();
        let is_data = |change: &Change| change.address.mode() == ResourceMode::Data;
        let has_any = !current.is_empty() || stack.changes.iter().any(is_data);
        let previous = has_any.then(|| states.previous_data_sources()).flatten();
        Self { current, previous: previous.map(HashMap::from_iter) }
    }
}

impl<'a> Objects<'a> {
    pub fn new(plan: &'a Plan, stack: StackId, data: &'a DataSources) -> Self {
        let entries = |section| {
            plan.entries_of(stack)
                .filter(move |(_, each)| each.section == section && each.deposed.is_none())
        };
        let drift: HashMap<_, _> =
            entries(Section::Drift).map(|(_, each)| (&each.address, each)).collect();
        let object = |address: &'a Address, change, current| {
            let previous = data.previous.as_ref().and_then(|all| all.get(address));
            let is_new_data = data.previous.is_some()
                && previous.is_none()
                && address.mode() == ResourceMode::Data;
            Object {
                address,
                change,
                drift: drift.get(address).copied(),
                current,
                previous,
                is_new_data,
            }
        };
        let planned = entries(Section::Resource)
            .map(|(id, each)| object(&each.address, Some((id, each)), None));
        let read =
            data.current.iter().filter(|(address, _)| plan.resource(stack, address).is_none());
        let all = planned.chain(read.map(|(address, value)| object(address, None, Some(value))));
        let all: Vec<_> = all.collect();
        let by_address =
            all.iter().map(|object| object.address.as_str()).zip((0..).map(ObjectId)).collect();
        let (has_previous_data, stack) = (data.previous.is_some(), &plan[stack]);
        Self { all, by_address, instances: Instances::default(), has_previous_data, stack }
    }

    /// These objects with the index of their instances, which only an evaluation needs.
    pub fn with_instances(mut self) -> Self {
        (0..).map(ObjectId).zip(&self.all).for_each(|(id, object)| self.instances.add(id, object));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object<'a>)> {
        (0..).map(ObjectId).zip(&self.all)
    }

    pub fn get(&self, id: ObjectId) -> &Object<'a> {
        &self.all[id.0]
    }

    pub fn find(&self, address: &Address) -> Option<ObjectId> {
        self.by_address.get(address.as_str()).copied()
    }

    /// Whether the instance of a block or a module at `address` has a resource before the plan.
    pub fn existed(&self, address: &str) -> bool {
        self.instances.old.contains(address)
    }

    /// Whether any instance of the block or the module call at `address` has.
    pub fn had_instances(&self, address: &str) -> bool {
        self.instances.old_blocks.contains(BlockAddress::new(address).as_str())
    }

    /// The keys of the block at `address`, such as `["a"]`.
    pub fn key_suffixes(&self, address: &str, side: Side) -> &[&'a str] {
        self.instances.keys.get(address).map_or(&[], |keys| &keys[usize::from(side == Side::After)])
    }
}

impl<'a> Instances<'a> {
    fn add(&mut self, id: ObjectId, object: &Object<'a>) {
        if object.old_address() != object.address {
            self.moved.insert(object.old_address().as_str(), id);
        }
        for side in [Side::Before, Side::After].into_iter().filter(|side| object.exists(*side)) {
            for step in object.address.steps() {
                let keys =
                    &mut self.keys.entry(step.block).or_default()[usize::from(side == Side::After)];
                if keys.last() != Some(&step.key) {
                    keys.push(step.key);
                }
                // A data source does not show that its module had any resource.
                let counts = !object.is_data() || step.instance == object.address.as_str();
                if side == Side::Before && counts && self.old.insert(step.instance) {
                    self.old_blocks.insert(without_keys(step.block));
                }
            }
        }
    }
}

impl<'a> Object<'a> {
    pub fn action(&self) -> &Action {
        self.change.map_or(&Action::NoOp, |(_, change)| &change.action)
    }

    pub fn is_data(&self) -> bool {
        self.address.mode() == ResourceMode::Data
    }

    pub fn old_address(&self) -> &'a Address {
        self.change.and_then(|(_, change)| change.moved_from.as_deref()).unwrap_or(self.address)
    }

    /// Whether the configuration has the object on `side`. One that was deleted by hand still had.
    fn exists(&self, side: Side) -> bool {
        match (side, self.action()) {
            (Side::Before, _) if self.is_new_data => false,
            (Side::Before, Action::Create) => self.drift.is_some(),
            (Side::After, Action::Delete | Action::Forget) => false,
            _ => true,
        }
    }

    pub fn values(&self) -> BeforeAfter {
        let mut values = match self.change {
            Some((_, change)) => change.values.expose().parse(),
            None => BeforeAfter {
                after: self.current.cloned().unwrap_or_default(),
                ..Default::default()
            },
        };
        if self.is_data() {
            values.before = self.previous.cloned().unwrap_or_default();
        }
        values
    }
}

impl eval::Objects for Objects<'_> {
    fn value(
        &self,
        address: &str,
        side: Side,
        block: &Expr,
        arguments: &dyn Fn() -> Origins,
    ) -> Traced {
        let moved = self.instances.moved.get(address).filter(|_| side == Side::Before);
        let Some(&id) = moved.or(self.by_address.get(address)) else {
            return Data::Unknown(Some(address.into())).into();
        };
        let object = self.get(id);
        let BeforeAfter { before, after, .. } = object.values();
        // An older source sees the new values too, so that only its edits make it differ.
        let after = if after == Value::Null { &before } else { &after };
        let has_no_history = object.change.is_none() && !self.has_previous_data;
        let before = if has_no_history { after } else { &before };
        let attribute = |(name, value): (&String, _)| {
            let origin = Origin::Attribute(Attribute { object: id, name: name.as_str().into() });
            let address = || format!("{}.{name}", object.address);
            let mut value = traced(field(before, name), value, &origin.into(), &address);
            if value.is_unknown() && matches!(name.as_str(), "id" | "arn") {
                value = Traced::template(vec![value], Origins::default(), None);
            }
            Entry::named(name, value)
        };
        let value = Traced::collection(
            Kind::Map,
            loose::fields(after).map(attribute).collect(),
            Origins::default(),
        );
        // Without its old values, a data source is only a suspect.
        if has_no_history {
            value.with(
                &Origins::node(block).and(&Origin::Data(id).into()).and(&arguments().as_choice()),
            )
        } else {
            value
        }
    }

    fn keys(&self, address: &str, side: Side) -> Vec<Value> {
        let key = |suffix: &&str| {
            let key = suffix.strip_prefix('[')?.strip_suffix(']')?;
            Value::from_json(&key.replace("$${", "${").replace("%%{", "%{")).ok()
        };
        self.key_suffixes(address, side).iter().filter_map(key).collect()
    }

    fn workspace(&self) -> Option<&str> {
        self.stack.workspace.as_deref()
    }
}

/// Whether the argument `name`, or a part of it, forces a replacement.
pub fn forces_replacement(values: &BeforeAfter, name: &str) -> bool {
    values.annotations.at(|| PathStep::Key(name.to_owned())).any(&|each| each.forces_replacement)
}

/// The value `new`, in which each part that differs from `old` has the origin `changed`.
fn traced(old: &Value, new: &Value, changed: &Origins, address: &dyn Fn() -> String) -> Traced {
    let if_changed = |differs: bool| if differs { changed.clone() } else { Origins::default() };
    let value = match new.content() {
        Value::Unknown => Traced::new(Data::Unknown(Some(Rc::from(address()))), changed.clone()),
        Value::List(elements) => {
            let olds = loose::elements(old);
            let element = |(at, each)| {
                let old = olds.get(at).unwrap_or(&Value::Null);
                let value = traced(old, each, changed, &|| format!("{}[{at}]", address()));
                Entry::element(value, if_changed(at >= olds.len()))
            };
            let shape = if_changed(olds.len() > elements.len());
            Traced::collection(
                Kind::List,
                elements.iter().enumerate().map(element).collect(),
                shape,
            )
        }
        Value::Map(map) => {
            let entry = |(key, each): (&String, _)| {
                let value =
                    traced(field(old, key), each, changed, &|| format!("{}.{key}", address()));
                Entry {
                    presence: if_changed(*field(old, key) == Value::Null && !value.is_null()),
                    ..Entry::named(key, value)
                }
            };
            let shape =
                if_changed(loose::fields(old).any(|(key, _)| !map.entries.contains_key(key)));
            Traced::collection(Kind::Map, map.entries.iter().map(entry).collect(), shape)
        }
        scalar => Traced::scalar(scalar, if_changed(loose::differs(old, scalar))),
    };
    if new.is_hidden() { value.with(&Origin::Secret.into()) } else { value }
}
