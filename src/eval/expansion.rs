//! Works out the instances of a resource or a module call from its `count` or `for_each`.

use std::rc::Rc;

use foldhash::HashMap;

use super::access::{iterate, to_key};
use super::syntax::Expr;
use super::{Data, Kind, Origins, Scope, Traced};
use crate::plan::{Address, join_with_dot};

/// A larger `count` is taken for a mistake of the evaluator.
const MAX_COUNT: f64 = 1e6;

/// The instances of one block in one instance of its module.
#[derive(Default)]
pub struct Expansion {
    /// A list for `count`, a map for `for_each`, and otherwise `None`.
    pub kind: Option<Kind>,
    /// The value of `count` or `for_each`.
    pub argument: Traced,
    pub instances: Vec<Instance>,
    /// What could have given the block more instances.
    pub shape: Origins,
    by_suffix: HashMap<String, usize>,
}

/// One instance of a block.
#[derive(Default)]
pub struct Instance {
    /// The key as an address has it, such as `["a"]`. Empty if there is none.
    pub suffix: String,
    /// `count.index` or `each.key`
    pub key: Traced,
    /// `each.value`
    pub value: Traced,
    /// Why the instance exists.
    pub presence: Origins,
}

impl Expansion {
    pub fn get(&self, suffix: &str) -> Option<&Instance> {
        self.by_suffix.get(suffix).map(|at| &self.instances[*at])
    }

    /// The instance that `block[key]` means.
    pub fn find(&self, key: &Traced) -> Option<&Instance> {
        self.get(&suffix(self.kind, key))
    }
}

impl Scope<'_> {
    pub fn expansion(&self, block: &Expr) -> Rc<Expansion> {
        if let Some(known) = self.module.expansions.borrow().get(&block.id()) {
            return Rc::clone(known);
        }
        // A cycle finds no instances.
        self.module.expansions.borrow_mut().insert(block.id(), Rc::default());
        let expansion = Rc::new(self.unbound().expand(block));
        self.module.expansions.borrow_mut().insert(block.id(), Rc::clone(&expansion));
        expansion
    }

    fn expand(&self, block: &Expr) -> Expansion {
        let enabled = block.blocks("lifecycle").iter().find_map(|rules| rules.entry("enabled"));
        let (kind, argument) = match (block.entry("count"), block.entry("for_each"), enabled) {
            (Some(count), ..) => (Some(Kind::List), self.value(count)),
            (_, Some(collection), _) => (Some(Kind::Map), self.value(collection)),
            (.., Some(enabled)) => (None, self.value(enabled)),
            _ => (None, Data::Bool(true).into()),
        };
        let all = argument.all_origins();
        let instance = |key: Traced, value, presence| Instance {
            suffix: suffix(kind, &key),
            key,
            value,
            presence,
        };
        let count = argument.number().filter(|count| *count <= MAX_COUNT);
        let instances: Vec<_> = match (kind, count) {
            (None, _) if argument.bool() == Some(false) => Vec::new(),
            (None, _) => vec![Instance { presence: all.clone(), ..Instance::default() }],
            (Some(Kind::List), Some(count)) => (0..count as u32)
                .map(|at| {
                    instance(Data::Number(at.into()).into(), Traced::default(), all.as_choice())
                })
                .collect(),
            (Some(Kind::Map), _) if !argument.is_unknown() => iterate(&argument)
                .filter_map(|entry| Some(instance(to_key(entry.key)?, entry.value, entry.presence)))
                .collect(),
            // The argument cannot be worked out, but the plan lists the instances.
            _ => {
                let address = join_with_dot(&self.module.address, block.key().unwrap_or_default());
                let keys = self.evaluator.objects.keys(&address, self.evaluator.side).into_iter();
                let key = |key| Traced::scalar(&key, Origins::default());
                keys.map(|each| instance(key(each), Traced::unknown(all.clone()), all.as_choice()))
                    .collect()
            }
        };
        let shape = if argument.as_collection().is_some() { argument.shape() } else { all };
        let by_suffix = instances.iter().map(|each| each.suffix.clone()).zip(0..).collect();
        Expansion { kind, argument, instances, shape, by_suffix }
    }
}

fn suffix(kind: Option<Kind>, key: &Traced) -> String {
    match (kind, key.text()) {
        (Some(Kind::List), Some(index)) => format!("[{index}]"),
        (Some(_), Some(text)) => Address::key_suffix(&text.as_ref().into()),
        _ => String::new(),
    }
}
