//! Where a value came from. Origins form a shared graph, so joining two takes constant time.

use std::rc::Rc;

use foldhash::HashSet;

use super::syntax::Expr;

/// A value remembers no more steps in a row than this, so that a long chain of locals is not walked
/// for each use.
const MAX_STEPS: usize = 24;

/// All that a value came from.
#[derive(Clone, Default)]
pub struct Origins(Option<Rc<Link>>);

enum Link {
    One(Origin),
    Both(Origins, Origins),
    /// A value came from `inner`, and then passed through `outer`.
    Through {
        outer: Origins,
        inner: Origins,
        /// How many steps in a row end with `outer`.
        steps: usize,
    },
    Weakened(Role, Origins),
    /// The collections or blocks lack an entry of this name.
    Absent(Rc<str>, Origins),
    /// What made a `for` leave out the entry with this key. It explains no other entry's absence.
    LeftOut(Rc<str>, Origins),
    /// The origins of an operation that gave a bool or a number.
    Operation(Outcome, Origins),
}

/// A hash of an operation, its scope and its result. If two sources have the same outcome, no edit
/// has had an effect through that operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outcome(pub u64);

/// One thing that a value came from.
#[derive(Clone)]
pub enum Origin {
    /// A literal, a collection, a block, or any node that has been edited.
    Node(Expr),
    /// That an element or an entry is in its collection, whatever its value.
    Element(Expr),
    /// An entry or a reference to an output, which only handed the value on.
    Step(Expr),
    Attribute(Attribute),
    /// A data source whose old values are not known.
    Data(ObjectId),
    /// A value that is marked as sensitive.
    Secret,
    /// Source text that the engine may have read differently.
    Guess,
    /// A result that the engine may work out differently, such as the order of unknown elements.
    Inexact,
}

/// An attribute of an object, which the plan changes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub object: ObjectId,
    pub name: Rc<str>,
}

/// The number of a resource instance or a data source of one stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub usize);

/// How closely a value depends on an origin, the closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// The value is made of it, and cannot stay the same if it changes.
    Content,
    /// It chose the value, as a condition or an index does.
    Choice,
    /// It could have had a say, as a map could that lacks the key that was looked up.
    Context,
}

/// An origin, with how it bears on the value.
pub struct Reached<'a> {
    pub origin: &'a Origin,
    pub role: Role,
    /// The name of the entry that the origin lacks, if that is what matters.
    pub absent: Option<&'a Rc<str>>,
}

impl Origins {
    pub fn node(node: &Expr) -> Self {
        Origin::Node(Rc::clone(node)).into()
    }

    pub fn step(entry: &Expr) -> Self {
        Origin::Step(Rc::clone(entry)).into()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// A number that only equal origins share, while these exist.
    pub fn id(&self) -> usize {
        self.0.as_ref().map_or(0, |link| Rc::as_ptr(link).addr())
    }

    pub fn and(&self, other: &Self) -> Self {
        self.join(other, Link::Both)
    }

    /// These origins, of a value that then passed through `outer`.
    pub fn through(&self, outer: &Self) -> Self {
        let is_step = matches!(outer.0.as_deref(), Some(Link::One(Origin::Step(_))));
        match self.0.as_deref() {
            Some(Link::Through { steps: MAX_STEPS, .. }) if is_step => {
                self.shortened().through(outer)
            }
            link => {
                let earlier = if let Some(Link::Through { steps, .. }) = link { *steps } else { 0 };
                let steps = if is_step { earlier + 1 } else { 0 };
                self.join(outer, |inner, outer| Link::Through { outer, inner, steps })
            }
        }
    }

    /// A row of `MAX_STEPS` steps without its middle half.
    fn shortened(&self) -> Self {
        let (mut outermost_first, mut rest) = (Vec::new(), self);
        while let Some(Link::Through { outer, inner, steps }) = rest.0.as_deref()
            && *steps > MAX_STEPS / 4
        {
            outermost_first.push(outer);
            rest = inner;
        }
        outermost_first[..MAX_STEPS / 4]
            .iter()
            .rev()
            .fold(rest.clone(), |inner, outer| inner.through(outer))
    }

    fn join(&self, other: &Self, link: impl FnOnce(Self, Self) -> Link) -> Self {
        match () {
            _ if other.is_empty() || self.id() == other.id() => self.clone(),
            _ if self.is_empty() => other.clone(),
            _ => Self(Some(Rc::new(link(self.clone(), other.clone())))),
        }
    }

    pub fn as_choice(&self) -> Self {
        self.wrap(|inner| Link::Weakened(Role::Choice, inner))
    }

    pub fn as_context(&self) -> Self {
        self.wrap(|inner| Link::Weakened(Role::Context, inner))
    }

    /// These collections or blocks, as far as they lack the entry `name`.
    pub fn lacking(&self, name: &str) -> Self {
        self.wrap(|inner| Link::Absent(name.into(), inner))
    }

    /// These origins, as the reason why the entry `key` is left out.
    pub fn leaving_out(&self, key: Rc<str>) -> Self {
        self.wrap(|inner| Link::LeftOut(key, inner))
    }

    pub fn of_operation(&self, outcome: Outcome) -> Self {
        self.wrap(|inner| Link::Operation(outcome, inner))
    }

    fn wrap(&self, link: impl FnOnce(Self) -> Link) -> Self {
        Self(self.0.as_ref().map(|_| Rc::new(link(self.clone()))))
    }

    /// Each origin, once for each role that it has.
    pub fn iter(&self) -> impl Iterator<Item = Reached<'_>> {
        self.iter_except(|_| false)
    }

    /// Like `iter`, without what only bears through an operation whose outcome `is_settled`.
    pub fn iter_except(
        &self,
        is_settled: impl Fn(Outcome) -> bool,
    ) -> impl Iterator<Item = Reached<'_>> {
        let mut seen = HashSet::default();
        self.walk(is_settled, move |id, role| seen.insert((id, role)))
    }

    /// Each origin. `is_new` is asked whether to enter each part that is shared, by its id and role.
    pub fn walk(
        &self,
        is_settled: impl Fn(Outcome) -> bool,
        mut is_new: impl FnMut(usize, Role) -> bool,
    ) -> impl Iterator<Item = Reached<'_>> {
        let mut pending = Vec::with_capacity(16);
        pending.push((self, Role::Content, None));
        std::iter::from_fn(move || {
            loop {
                let (origins, role, absent) = pending.pop()?;
                let Some(link) = &origins.0 else { continue };
                if Rc::strong_count(link) > 1 && !is_new(origins.id(), role) {
                    continue;
                }
                match &**link {
                    Link::One(origin) => return Some(Reached { origin, role, absent }),
                    Link::Both(a, b) | Link::Through { outer: a, inner: b, .. } => {
                        pending.extend([(b, role, absent), (a, role, absent)]);
                    }
                    Link::Weakened(weaker, inner) => {
                        pending.push((inner, role.max(*weaker), absent))
                    }
                    Link::Operation(outcome, _) if is_settled(*outcome) => {}
                    Link::LeftOut(key, _)
                        if absent.is_some_and(|name: &Rc<str>| {
                            !name.is_empty() && !name.contains(&**key)
                        }) => {}
                    Link::Operation(_, inner) | Link::LeftOut(_, inner) => {
                        pending.push((inner, role, absent))
                    }
                    Link::Absent(name, inner) => pending.push((inner, role, Some(name))),
                }
            }
        })
    }

    /// Whether the value holds no secret, and is sure to be right.
    pub fn may_be_shown(&self) -> bool {
        let bears = |each: &Reached| each.role != Role::Context;
        !self
            .iter()
            .filter(bears)
            .any(|each| matches!(each.origin, Origin::Secret | Origin::Guess | Origin::Inexact))
    }

    /// The steps on the way back to the first origin that `is_target`, the last step first.
    pub fn steps_to(&self, is_target: &impl Fn(&Origin) -> bool) -> Vec<Expr> {
        let mut steps = Vec::new();
        self.find(is_target, &mut HashSet::default(), &mut steps);
        steps.reverse();
        steps
    }

    fn find(
        &self,
        is_target: &impl Fn(&Origin) -> bool,
        seen: &mut HashSet<usize>,
        steps: &mut Vec<Expr>,
    ) -> bool {
        let Some(link) = self.0.as_ref().filter(|_| seen.insert(self.id())) else { return false };
        match &**link {
            Link::One(origin) => is_target(origin),
            Link::Both(a, b) => a.find(is_target, seen, steps) || b.find(is_target, seen, steps),
            Link::Weakened(_, inner)
            | Link::Absent(_, inner)
            | Link::LeftOut(_, inner)
            | Link::Operation(_, inner) => inner.find(is_target, seen, steps),
            Link::Through { outer, inner, .. } if inner.find(is_target, seen, steps) => {
                outer.add_own_steps(steps);
                true
            }
            Link::Through { outer, .. } => outer.find(is_target, seen, steps),
        }
    }

    /// Adds the steps that the value itself took, and not those of what chose it.
    fn add_own_steps(&self, steps: &mut Vec<Expr>) {
        match self.0.as_deref() {
            Some(Link::One(Origin::Step(entry))) => steps.push(Rc::clone(entry)),
            Some(Link::Both(own, _)) => own.add_own_steps(steps),
            Some(Link::Through { outer, inner, .. }) => {
                inner.add_own_steps(steps);
                outer.add_own_steps(steps);
            }
            _ => {}
        }
    }
}

impl From<Origin> for Origins {
    fn from(origin: Origin) -> Self {
        Self(Some(Rc::new(Link::One(origin))))
    }
}

impl FromIterator<Origins> for Origins {
    fn from_iter<I: IntoIterator<Item = Origins>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), |joined, next| joined.and(&next))
    }
}
