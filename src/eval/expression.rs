//! Evaluates expressions. References are resolved in `reference.rs`.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::expr::{BinaryOperator, UnaryOperator};

use super::access::{index, iterate, to_key};
use super::syntax::{Expr, Op, SPLAT_ELEMENT};
use super::types::{has_mixed_types, to_primitive};
use super::{Data, Entry, Kind, Origin, Origins, Outcome, Scope, Traced};
use crate::hash::hash;

/// Why an expression has no value.
pub enum Stop {
    /// The engine would report an error, which `try` catches. It comes from these origins.
    Error(Origins),
    /// The value is not known, or cannot be worked out.
    Unknown,
}

pub type Evaluated = Result<Traced, Stop>;

impl Scope<'_> {
    /// The value of `node`. An error gives an unknown value.
    pub fn value(&self, node: &Expr) -> Traced {
        self.evaluate(node).unwrap_or_else(Traced::unknown)
    }

    /// The value of `node`, or the origins of an error.
    pub(super) fn evaluate(&self, node: &Expr) -> Result<Traced, Origins> {
        let value = match self.evaluator.nested(|| self.operation(node)) {
            Ok(value) => value,
            Err(Stop::Error(origins)) => return Err(origins.and(&edit_of(node))),
            Err(Stop::Unknown) => Traced::unknown(Origins::default()),
        };
        Ok(self.with_outcome(node, value).through(&edit_of(node)))
    }

    fn with_outcome(&self, node: &Expr, mut value: Traced) -> Traced {
        if let Some(outcomes) = &self.evaluator.outcomes
            && matches!(node.op, Op::Binary(_) | Op::Call { .. })
            && matches!(value.data, Data::Bool(_) | Data::Number(_))
            && let Some(scope) = self.identity()
        {
            let outcome = Outcome(hash((scope, node.hash, value.text())));
            outcomes.borrow_mut().insert(outcome);
            value.origins = value.origins.of_operation(outcome);
        }
        value
    }

    pub(super) fn operand(&self, node: &Expr) -> Evaluated {
        self.evaluate(node).map_err(Stop::Error)
    }

    fn operation(&self, node: &Expr) -> Evaluated {
        if let Some(value) = self.reference(node) {
            return value;
        }
        let args = &node.args;
        match &node.op {
            // A literal that is not written, such as the `if true` of a `for`, is no origin.
            Op::Literal(value) if node.bytes.is_empty() && node.location().is_some() => {
                Ok(Traced::scalar(value, Origins::default()))
            }
            Op::Literal(value) => Ok(Traced::scalar(value, Origins::node(node))),
            Op::Attribute(name) => index(&self.operand(&args[0])?, &name.as_str().into()),
            Op::Index => index(&self.operand(&args[0])?, &self.operand(&args[1])?),
            Op::Splat => self.splat(&self.operand(&args[0])?, &args[1]),
            Op::Tuple => {
                let element = |arg| {
                    Ok(Entry::element(self.operand(arg)?, Origin::Element(Rc::clone(arg)).into()))
                };
                let elements = args.iter().map(element).collect::<Result<_, _>>()?;
                Ok(Traced::collection(Kind::List, elements, Origins::node(node)))
            }
            Op::Object => self.object(node),
            Op::Body => Ok(self.body(node, |_| true)),
            Op::Blocks => Ok(self.blocks(node)),
            Op::Entry => Ok(self.operand(&args[1])?.through(&Origins::step(node))),
            Op::Template => {
                let parts = args.iter().map(|part| self.operand(part)).collect::<Result<_, _>>()?;
                Ok(Traced::template(parts, Origins::default(), None))
            }
            Op::Call { name, expands_last } => self.call(name, args, *expands_last),
            Op::Unary(operator) => Ok(unary(*operator, &self.operand(&args[0])?)),
            Op::Binary(operator) => self.binary(*operator, &args[0], &args[1]),
            Op::Conditional => self.conditional(&self.operand(&args[0])?, &args[1], &args[2]),
            Op::For { key, value, groups } => self.for_each(key.as_deref(), value, *groups, args),
            Op::Guess => Ok(self.operand(&args[0])?.with(&Origin::Guess.into())),
            Op::Name(_) | Op::Dynamic { .. } => Err(Stop::Unknown),
        }
    }

    fn object(&self, node: &Expr) -> Evaluated {
        let (mut entries, mut unknown_keys) = (Vec::new(), None::<Origins>);
        for entry in &node.args {
            let key = match entry.key() {
                Some(name) => Traced::from(name).with(&Origin::Element(Rc::clone(entry)).into()),
                None => self.operand(&entry.args[0])?,
            };
            let value = self.operand(&entry.args[1])?.through(&edit_of(entry));
            let computed =
                if entry.key().is_some() { Origins::default() } else { key.all_origins() };
            match to_key(key) {
                Some(key) => {
                    let presence = Origins::from(Origin::Element(Rc::clone(entry))).and(&computed);
                    entries.push(Entry { key, value, presence });
                }
                None => unknown_keys = Some(computed.and(&value.all_origins())),
            }
        }
        let object = Traced::collection(Kind::Map, entries, Origins::node(node));
        Ok(match unknown_keys {
            Some(origins) => Traced::unknown(origins.and(&object.all_origins())),
            None => object,
        })
    }

    /// The arguments and nested blocks of `body` whose names are `wanted`.
    pub(super) fn body(&self, body: &Expr, wanted: impl Fn(&str) -> bool) -> Traced {
        let entry = |entry: &Expr| {
            let name = entry.key().filter(|name| wanted(name))?;
            Some(Entry::named(name, self.value(entry)))
        };
        Traced::collection(
            Kind::Block,
            body.args.iter().filter_map(entry).collect(),
            Origins::node(body),
        )
    }

    fn blocks(&self, node: &Expr) -> Traced {
        let (mut entries, mut shape) = (Vec::new(), Origins::default());
        for block in &node.args {
            let Op::Dynamic { iterator } = &block.op else {
                entries.push(Entry::element(
                    self.value(block),
                    Origin::Element(Rc::clone(block)).into(),
                ));
                shape = shape.and(&Origins::node(node));
                continue;
            };
            let collection = self.value(&block.args[0]).through(&edit_of(block));
            if collection.is_unknown() {
                let content = self.bind(iterator, collection.clone()).value(&block.args[1]);
                return Traced::unknown(content.all_origins().and(&collection.all_origins()));
            }
            shape = shape.and(&collection.shape());
            for Entry { key, value, presence } in iterate(&collection) {
                let content = self.bind_pair(iterator, key, value).value(&block.args[1]);
                entries.push(Entry::element(content.through(&edit_of(block)), presence));
            }
        }
        Traced::collection(Kind::List, entries, shape)
    }

    fn splat(&self, source: &Traced, each: &Expr) -> Evaluated {
        let elements = match source.as_collection() {
            Some(all) if !all.kind.has_keys() => source.entries().collect(),
            _ if source.is_unknown() => return Ok(Traced::unknown(source.all_origins())),
            _ if source.is_null() => Vec::new(),
            _ => vec![Entry::element(source.clone(), source.origins.as_choice())],
        };
        let element = |entry: Entry| {
            Ok(Entry::element(self.bind(SPLAT_ELEMENT, entry.value).operand(each)?, entry.presence))
        };
        let elements = elements.into_iter().map(element).collect::<Result<_, _>>()?;
        Ok(Traced::collection(Kind::List, elements, source.shape()))
    }

    fn conditional(&self, condition: &Traced, then: &Expr, otherwise: &Expr) -> Evaluated {
        let choice = condition.all_origins().as_choice();
        let (taken, other) = match condition.bool() {
            Some(true) => (then, otherwise),
            Some(false) => (otherwise, then),
            None => {
                let branches = [then, otherwise].map(|branch| self.value(branch).all_origins());
                return Ok(Traced::unknown(Origins::from_iter(branches).and(&choice)));
            }
        };
        let value = self.evaluate(taken).map_err(|why| Stop::Error(why.and(&choice)))?;
        // `[]` and `1` in `on ? [] : [1]` only spell out what the condition means.
        let is_constant = taken.descendants().all(|node| !matches!(node.op, Op::Name(_)));
        let mut value = match value.as_collection() {
            Some(all) if is_constant => {
                let entry =
                    |e: Entry| Entry { presence: e.presence.as_context().and(&choice), ..e };
                let shape = value.shape().as_context().and(&choice);
                Traced::collection(all.kind, value.entries().map(entry).collect(), shape)
            }
            _ => value,
        };
        let Ok(other) = self.evaluate(other) else { return Ok(value.with(&choice)) };
        // The branches are converted to one type.
        if other.is_string() {
            value = to_primitive(value, "string");
        } else if value.as_collection().is_some()
            && !other.is_blank()
            && has_mixed_types([&value, &other])
        {
            value = value.with(&Origin::Inexact.into());
        }
        if value.text().is_some() && value.text() == other.text() {
            return Ok(value.with(&choice.as_context()));
        }
        // A value that was empty may have been so in this branch too.
        let is_empty = other.is_blank() || other.number() == Some(0.0);
        let also = if is_empty && !is_constant {
            value.all_origins().as_choice()
        } else {
            Origins::default()
        };
        value = value.or(other, choice.and(&also));
        Ok(value.with(&choice))
    }

    fn for_each(&self, key: Option<&str>, value: &str, groups: bool, args: &[Expr]) -> Evaluated {
        let source = self.operand(&args[0])?;
        let bind = |entry_key, entry_value| match key {
            Some(key) => self.bind(key, entry_key).bind(value, entry_value),
            None => self.bind(value, entry_value),
        };
        if source.is_unknown() {
            let scope = bind(source.clone(), source.clone());
            let parts: Origins =
                args[1..].iter().map(|arg| scope.value(arg).all_origins()).collect();
            return Ok(Traced::unknown(parts.and(&source.all_origins())));
        }
        source.as_collection().ok_or_else(|| Stop::Error(source.all_origins()))?;
        let (mut entries, mut left_out, mut is_known) = (Vec::new(), Origins::default(), true);
        for entry in iterate(&source) {
            let scope = bind(entry.key, entry.value);
            let condition = scope.operand(&args[2])?;
            let choice = condition.all_origins().as_choice();
            if condition.bool() == Some(false) {
                let key = scope.value(args.get(3).unwrap_or(&args[1])).text();
                left_out = left_out.and(&key.map_or(choice.clone(), |key| choice.leaving_out(key)));
                continue;
            }
            let key = args.get(3).map(|key| scope.operand(key)).transpose()?.unwrap_or_default();
            let presence = entry.presence.and(&choice).and(&key.all_origins());
            is_known &= condition.bool().is_some() && !key.is_unknown();
            let key = to_key(key).unwrap_or_default();
            entries.push(Entry { key, value: scope.operand(&args[1])?, presence });
        }
        // Without a condition, no entry can leave the source unnoticed.
        let is_filtered = !args[2].bytes.is_empty();
        let shape =
            if is_filtered { source.shape().as_choice().and(&left_out) } else { source.shape() };
        Ok(match args.get(3) {
            _ if !is_known => {
                Traced::unknown(Traced::collection(Kind::List, entries, shape).all_origins())
            }
            None => Traced::collection(Kind::List, entries, shape),
            Some(_) if groups => grouped(entries, shape),
            Some(_) => Traced::collection(Kind::Map, entries, shape),
        })
    }

    fn binary(&self, operator: BinaryOperator, left: &Expr, right: &Expr) -> Evaluated {
        use BinaryOperator::*;
        let left = self.operand(left)?;
        if matches!(operator, And | Or) {
            let right = match self.operand(right) {
                Err(_) if left.bool() == Some(operator == Or) => return Ok(left),
                right => right?,
            };
            return Ok(logical(operator == Or, &left, &right));
        }
        let right = self.operand(right)?;
        let origins = left.all_origins().and(&right.all_origins());
        let (data, origins) = match (operator, left.number().zip(right.number())) {
            (Eq | NotEq, _) => {
                let is_equal = are_equal(&left, &right);
                let data = is_equal.map(|is_equal| Data::Bool(is_equal == (operator == Eq)));
                (data.unwrap_or(Data::Unknown(None)), origins.as_choice())
            }
            (Less, Some((a, b))) => (Data::Bool(a < b), origins.as_choice()),
            (LessEq, Some((a, b))) => (Data::Bool(a <= b), origins.as_choice()),
            (Greater, Some((a, b))) => (Data::Bool(a > b), origins.as_choice()),
            (GreaterEq, Some((a, b))) => (Data::Bool(a >= b), origins.as_choice()),
            (Plus, Some((a, b))) => (Data::number(a + b), origins),
            (Minus, Some((a, b))) => (Data::number(a - b), origins),
            (Mul, Some((a, b))) if a * b == 0.0 => (Data::number(0.0), origins.as_choice()),
            (Mul, Some((a, b))) => (Data::number(a * b), origins),
            (Div, Some((a, b))) => (Data::number(a / b), origins),
            (Mod, Some((a, b))) => (Data::number(a % b), origins.as_choice()),
            _ if left.is_null() || right.is_null() => return Err(Stop::Error(origins)),
            _ => (Data::Unknown(None), origins),
        };
        // The engines calculate with more digits.
        let has_fraction =
            |data: &Data| matches!(data, Data::Number(number) if number.fract() != 0.0);
        let is_rounded = matches!(data, Data::Number(_))
            && [&left.data, &right.data, &data].into_iter().any(has_fraction);
        Ok(Traced::new(
            data,
            if is_rounded { origins.and(&Origin::Inexact.into()) } else { origins },
        ))
    }
}

/// Whether two values are equal. `None` if that depends on what is unknown.
pub fn are_equal(a: &Traced, b: &Traced) -> Option<bool> {
    match (&a.data, &b.data) {
        (Data::Unknown(_), _) | (_, Data::Unknown(_)) => None,
        (Data::Null, _) | (_, Data::Null) => Some(a.is_null() == b.is_null()),
        // Collections are equal only if their types are, and types are not tracked.
        (Data::Collection(_), Data::Collection(_)) => {
            (a.is_wholly_known() && b.is_wholly_known() && a.to_value() != b.to_value())
                .then_some(false)
        }
        _ => (a.is_wholly_known() && b.is_wholly_known()).then(|| a.to_value() == b.to_value()),
    }
}

/// `a || b` if `decisive` is true, and `a && b` if it is false. Only what decides is an origin.
pub fn logical(decisive: bool, a: &Traced, b: &Traced) -> Traced {
    let [of_a, of_b] = [a, b].map(Traced::all_origins);
    let (result, origins) = match (a.bool(), b.bool()) {
        (Some(x), Some(y)) if x == y && x == decisive => (x, of_a.and(&of_b).as_context()),
        (Some(x), Some(y)) if x == y => (x, of_a.and(&of_b)),
        (Some(x), _) if x == decisive => (x, of_a),
        (_, Some(y)) if y == decisive => (y, of_b),
        _ => return Traced::unknown(of_a.and(&of_b)),
    };
    Traced::new(Data::Bool(result), origins)
}

fn unary(operator: UnaryOperator, operand: &Traced) -> Traced {
    let data = match operator {
        UnaryOperator::Not => operand.bool().map(|flag| Data::Bool(!flag)),
        UnaryOperator::Neg => operand.number().map(|number| Data::number(-number)),
    };
    Traced::new(data.unwrap_or(Data::Unknown(None)), operand.all_origins())
}

/// A map with a list of the values for each key, as `for … => value...` gives.
fn grouped(entries: Vec<Entry>, shape: Origins) -> Traced {
    let mut groups: BTreeMap<Rc<str>, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        groups.entry(entry.name().into()).or_default().push(entry);
    }
    let group = |members: Vec<Entry>| {
        let (key, presence) = (members[0].key.clone(), members[0].presence.as_choice());
        let elements = members.into_iter().map(|each| Entry::element(each.value, each.presence));
        let value = Traced::collection(Kind::List, elements.collect(), shape.as_choice());
        Entry { key, value, presence }
    };
    Traced::collection(Kind::Map, groups.into_values().map(group).collect(), shape.as_choice())
}

/// `node` as an origin if it has been edited, so that all that passes through it shows the edit.
pub(super) fn edit_of(node: &Expr) -> Origins {
    if node.edit.get().is_some() { Origins::node(node) } else { Origins::default() }
}
