//! Says why an object is created, destroyed or moved. Only the outermost module call or block whose
//! instance is new or gone is asked.

use std::rc::Rc;

use super::compare::{Difference, chosen_otherwise};
use super::edits::Edit;
use super::finding::{Fact, Finding, Lead};
use super::pieces::{self, Piece};
use super::trace::Tracer;
use crate::eval::syntax::{Expr, FileKind};
use crate::eval::{Expansion, Instance, Kind, Origin, Origins, Scope};
use crate::plan::{Address, AddressStep, Side, Value, without_keys};

/// One step of an address, as a source has it.
pub struct Level<'a> {
    pub step: AddressStep<'a>,
    /// The scope of the module that the step is in.
    pub scope: Scope<'a>,
    /// `None` if the module has no such block.
    pub block: Option<(Expr, Rc<Expansion>)>,
}

/// The steps of `address`, up to the first that `root` does not have.
pub fn levels<'a>(root: &Scope<'a>, address: &'a Address) -> Vec<Level<'a>> {
    let (mut levels, mut scope) = (Vec::new(), Some(root.clone()));
    for step in address.steps() {
        let Some(current) = scope else { break };
        let block = current
            .declaration(step.name)
            .map(|block| (Rc::clone(block), current.expansion(block)));
        let level = Level { step, scope: current, block };
        scope = level.found().and_then(|(block, instance)| level.scope.child(block, instance));
        levels.push(level);
    }
    levels
}

impl Level<'_> {
    /// The block and the instance, if the source has both.
    pub fn found(&self) -> Option<(&Expr, &Instance)> {
        let (block, expansion) = self.block.as_ref()?;
        Some((block, expansion.get(self.step.key)?))
    }
}

impl<'a> Tracer<'a> {
    /// Why the object at `address` is created.
    pub fn creation(&self, address: &'a Address) -> Vec<Finding> {
        let now = levels(&self.root, address);
        let edits =
            self.older.as_ref().map(|older| self.edits_to_existence(&now, &levels(older, address)));
        if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
            return edits;
        }
        let Some(first) = now.iter().position(|level| !self.objects.existed(level.step.instance))
        else {
            return Vec::new();
        };
        let level = &now[first];
        let (Some((block, instance)), Some((_, expansion))) = (level.found(), &level.block) else {
            return Vec::new();
        };
        let old_key = self.objects.key_suffixes(level.step.block, Side::Before).first();
        let mut difference = match expansion.kind {
            kind if old_key.is_some_and(|key| kind_of(key) != kind) => {
                Difference::new(Origins::node(repetition(block).unwrap_or(block)))
            }
            Some(Kind::Map) => Difference::new(instance.presence.clone()),
            _ => self.count_difference(level, expansion),
        };
        if !self.objects.had_instances(level.step.block) {
            // A block with no earlier instance is new, unless a condition guards it.
            let guard =
                |level: &Level| chosen_otherwise(&level.block.as_ref()?.1.argument, &zero());
            let guards: Origins = now[first..].iter().filter_map(guard).collect();
            let new_block = Origins::from(Origin::Element(Rc::clone(block)));
            let is_likely = guards.is_empty() && block.file.kind == FileKind::RootModule;
            difference.suspects = match is_likely {
                true => new_block.and(&difference.suspects),
                false => new_block.as_choice().and(&difference.suspects).and(&guards),
            };
        }
        self.leads(difference, Vec::new())
    }

    /// Why the object at `address` is destroyed.
    pub fn deletion(&self, address: &'a Address) -> Vec<Finding> {
        let now = levels(&self.root, address);
        let edits =
            self.older.as_ref().map(|older| self.edits_to_existence(&levels(older, address), &now));
        if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
            return edits;
        }
        let Some(level) = now.last().filter(|level| level.found().is_none()) else {
            return Vec::new();
        };
        let Some((block, expansion)) = &level.block else {
            let is_certain = !level.scope.source().is_partial;
            return Vec::from_iter(
                is_certain.then(|| Finding::fact(Fact::Removed(without_keys(level.step.block)))),
            );
        };
        let key = Value::from_json(level.step.key.trim_matches(['[', ']'])).unwrap_or_default();
        let difference = match (expansion.kind, key) {
            (Some(Kind::Map), Value::String(key)) => self.lost_key(level, expansion, &key),
            (Some(Kind::List), Value::Number(_)) => self.count_difference(level, expansion),
            (None, Value::Null) => Difference::new(expansion.shape.clone()),
            // The block has gained, lost or changed its `count` or `for_each`.
            _ => Difference::new(Origins::node(repetition(block).unwrap_or(block))),
        };
        self.leads(difference, Vec::new())
    }

    /// The edits by which one source has an instance (`with`) and the other has not (`without`).
    fn edits_to_existence(&self, with: &[Level], without: &[Level]) -> Vec<Finding> {
        let Some((with, without)) =
            with.iter().zip(without).find(|(_, without)| without.found().is_none())
        else {
            return Vec::new();
        };
        let (Some((block, instance)), Some((_, expansion))) = (with.found(), &with.block) else {
            return Vec::new();
        };
        let both =
            |other: &Expansion| expansion.argument.all_origins().and(&other.argument.all_origins());
        let attempts = match &without.block {
            None => vec![Origins::node(block)],
            Some((_, other)) if other.kind == Some(Kind::Map) && other.kind == expansion.kind => {
                vec![instance.presence.clone(), other.shape.clone(), other.argument.membership()]
            }
            // Of `count` giving way to `for_each`, the argument that is there now is the edit.
            Some((other_block, other)) if other.kind != expansion.kind => {
                let is_added = |entry: &&Expr| {
                    entry.edit.get().is_some_and(|id| matches!(self.edits.get(id), Edit::Added(_)))
                };
                let added =
                    [block, other_block].into_iter().filter_map(repetition).filter(is_added);
                vec![added.map(Origins::node).collect(), both(other)]
            }
            Some((_, other)) => vec![both(other)],
        };
        let findings = |origins: Origins| {
            let edits = self.edits_among(&origins);
            let finding =
                |id| Finding { argument: None, origins: origins.clone(), lead: Lead::Edit(id) };
            Some(Vec::from_iter(edits.into_iter().map(finding))).filter(|found| !found.is_empty())
        };
        attempts.into_iter().find_map(findings).unwrap_or_default()
    }

    /// How a `count` differs from the number of instances that there were.
    fn count_difference(&self, level: &Level, expansion: &Expansion) -> Difference {
        let old = self.objects.key_suffixes(level.step.block, Side::Before).len();
        let origins = expansion.argument.all_origins();
        let suspects = chosen_otherwise(&expansion.argument, &Value::Number(old.to_string()));
        Difference {
            suspects: suspects.unwrap_or_else(|| origins.clone()),
            ..Difference::new(origins)
        }
    }

    /// How a `for_each` has lost `key`: it left the collection, or one piece of it is different now.
    fn lost_key(&self, level: &Level, expansion: &Expansion, key: &str) -> Difference {
        let is_new = |each: &&Instance| {
            !self.objects.existed(&format!("{}{}", level.step.block, each.suffix))
        };
        let renamed = |instance: &Instance| {
            let (mut different, mut same_count) = (Vec::new(), 0);
            for piece in pieces::compare(instance.key.pieces(), key) {
                match piece {
                    Piece::Same(_) => same_count += 1,
                    Piece::Different(difference) if difference.is_optional => {}
                    Piece::Different(difference) => different.push(difference.suspects),
                }
            }
            different.pop().filter(|_| different.is_empty() && same_count > 1)
        };
        let pieces: Origins = expansion
            .instances
            .iter()
            .filter(is_new)
            .take(MAX_RENAMED)
            .filter_map(renamed)
            .collect();
        Difference {
            is_missing: true,
            ..Difference::new(expansion.shape.lacking(key).and(&pieces))
        }
    }

    /// The `moved`, `import` or `removed` block, by its `kind`, that names the object at `address`.
    pub fn naming_block(&self, kind: &str, address: &'a Address) -> Vec<Finding> {
        let prefix = format!("{kind}.");
        let block_in = |level: &Level| {
            let relative = address.as_str()[level.scope.address().len()..].trim_start_matches('.');
            let blocks = level.scope.source().declarations.range(prefix.clone()..);
            let named =
                blocks.map_while(|(name, block)| Some((name.strip_prefix(&prefix)?, block)));
            let names = |whole: &str, part: &str| {
                whole
                    .strip_prefix(part)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            let exact = named.clone().filter(|(name, _)| names(relative, name)).last();
            let bare = without_keys(relative);
            let computed = || {
                named.clone().find(|(name, _)| names(&bare, name.split('[').next().unwrap_or(name)))
            };
            exact.or_else(computed).map(|(_, block)| Rc::clone(block))
        };
        let block = levels(&self.root, address).iter().rev().find_map(block_in);
        let lead = |block: Expr| {
            let edit = block.descendants().find_map(|node| node.edit.get());
            edit.map_or(Lead::Block(block), Lead::Edit)
        };
        block.map(lead).map(Finding::whole).into_iter().collect()
    }

    /// Records what the instances of an object that stays prove about `count` and `for_each`.
    pub fn keep_instances(&mut self, levels: &[Level<'a>]) {
        for level in levels {
            let (Some((_, instance)), Some((_, expansion))) = (level.found(), &level.block) else {
                continue;
            };
            if expansion.kind == Some(Kind::Map)
                && self.objects.existed(level.step.instance)
                && self.kept.insert(level.step.instance)
            {
                self.unchanged.push(instance.presence.clone());
            }
            let keys = |side| self.objects.key_suffixes(level.step.block, side);
            if expansion.kind.is_some()
                && self.kept.insert(level.step.block)
                && keys(Side::Before) == keys(Side::After)
            {
                self.unchanged.push(expansion.shape.clone());
            }
        }
    }
}

/// A lost key is compared with no more new keys than this.
const MAX_RENAMED: usize = 200;

/// The `count` or the `for_each` of a block.
fn repetition(block: &Expr) -> Option<&Expr> {
    block.entry("count").or(block.entry("for_each"))
}

/// The kind of expansion that gives an instance key such as `[0]`.
fn kind_of(key: &str) -> Option<Kind> {
    (!key.is_empty()).then(|| if key.starts_with("[\"") { Kind::Map } else { Kind::List })
}

fn zero() -> Value {
    Value::Number("0".to_owned())
}
