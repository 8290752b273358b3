//! The rows of the tree: stacks, modules, module instances, resources and their instances.
//!
//! The explorer and the text report both show an `Outline`. It knows nothing of folds or of the
//! cursor.

use std::ops::Index;

use super::{Arrangement, Chapter, Findings, Heading, ProblemId};
use crate::plan::{Address, ChangeId, Outcome, Severity, StackId, Subject};

/// A tree stored as a flat list of rows in display order, so that the rows below a row are a range.
#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
}

/// The index of a row in its outline. Ids follow the order of display.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowId(usize);

/// One row of an outline, with its place in the tree.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub item: Item,
    pub depth: usize,
    pub parent: Option<RowId>,
    /// The first row after this one that is not below it.
    end: RowId,
    /// The byte of the row's address at which its label begins. The rows above it show the part
    /// before.
    pub label_start: usize,
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Leaf(Leaf),
    /// All addresses that begin with the first `length` bytes of the address of `first`: a module,
    /// or a resource with several instances.
    Branch {
        first: Leaf,
        length: usize,
    },
    Heading(Heading),
    Stack(StackId),
    Section(Option<StackId>, Section),
}

/// A row that has no rows below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf {
    Change(ChangeId),
    Problem(ProblemId),
    /// A second row for a diagnostic, beside the address that it names.
    ProblemInPlace(ProblemId),
}

/// A heading for the rows of a stack that are not ordinary resource changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// The objects that an apply destroyed and did not create again.
    Lost,
    Of(Subject),
    /// Drift in which values only change between null and empty.
    Refreshed,
    Warnings,
}

/// A leaf with the address that decides its place in the tree.
#[derive(Clone, Copy)]
struct Placed<'a> {
    leaf: Leaf,
    address: &'a Address,
}

impl Outline {
    /// Builds the tree of `ids`, which must be ascending. Unless a filter is on (`filtered`),
    /// diagnostics and stacks without changes are listed too.
    pub fn new(
        findings: &Findings,
        ids: &[ChangeId],
        filtered: bool,
        arrangement: Arrangement,
    ) -> Self {
        let plan = &findings.plan;
        let mut builder = Builder { findings, filtered, nodes: Vec::new(), parent: None };
        builder.nodes.reserve(ids.len() * 3 / 2);
        builder.urgent_problems(None);
        // Only planned changes are grouped. Diagnostics, outputs and drift stay with their stacks.
        let (arranged, rest): (Vec<_>, Vec<_>) = ids
            .iter()
            .partition(|id| arrangement != Arrangement::Module && plan[**id].is_planned());
        let chapters = arrangement.chapters(findings, &arranged);
        if plan.stacks().len() == 1
            && (arrangement != Arrangement::Module
                || plan.stacks().all(|(_, stack)| stack.name.is_none()))
        {
            for (id, _) in plan.stacks() {
                builder.stack(id, &rest, &chapters);
            }
        } else {
            builder.chapters(&chapters);
            for (id, _) in plan.stacks() {
                let own = plan.within(id, &rest);
                let has_problems = findings.problems_of(Some(id)).next().is_some();
                if !own.is_empty()
                    || !filtered && (has_problems || arrangement == Arrangement::Module)
                {
                    builder.branch(Item::Stack(id), 0, |builder| builder.stack(id, own, &[]));
                }
            }
        }
        builder.section(None, Section::Warnings, builder.problems(None, Severity::Warning));
        Self { nodes: builder.nodes }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (RowId, &Node)> + ExactSizeIterator {
        self.nodes.iter().enumerate().map(|(index, node)| (RowId(index), node))
    }

    pub fn first(&self) -> Option<RowId> {
        self.existing(RowId(0))
    }

    /// The row after `row`, which is its first child if it has any.
    pub fn next(&self, node: RowId) -> Option<RowId> {
        self.existing(RowId(node.0 + 1))
    }

    /// The first row after `row` that is not below it.
    pub fn after_subtree(&self, node: RowId) -> Option<RowId> {
        self.existing(self[node].end)
    }

    pub fn has_children(&self, node: RowId) -> bool {
        self[node].end.0 > node.0 + 1
    }

    /// `row` and all rows below it.
    pub fn subtree(&self, node: RowId) -> impl ExactSizeIterator<Item = RowId> + Clone + use<> {
        (node.0..self[node].end.0).map(RowId)
    }

    /// The changes of `row` and of all rows below it.
    pub fn changes(&self, node: RowId) -> impl Iterator<Item = ChangeId> + Clone {
        self.nodes[node.0..self[node].end.0].iter().filter_map(|node| node.item.change())
    }

    /// The change of `row`, or else the first one on any later row.
    pub fn first_change_from(&self, node: RowId) -> Option<ChangeId> {
        self.nodes[node.0..].iter().find_map(|node| node.item.change())
    }

    /// The rows above `row`, from its parent up.
    pub fn ancestors(&self, node: RowId) -> impl Iterator<Item = RowId> {
        std::iter::successors(self[node].parent, |above| self[*above].parent)
    }

    fn existing(&self, node: RowId) -> Option<RowId> {
        (node.0 < self.nodes.len()).then_some(node)
    }
}

impl Index<RowId> for Outline {
    type Output = Node;

    fn index(&self, node: RowId) -> &Node {
        &self.nodes[node.0]
    }
}

impl RowId {
    pub fn index(self) -> usize {
        self.0
    }
}

impl Leaf {
    /// The address of the change, or the one that the diagnostic names.
    fn address(self, findings: &Findings) -> Option<&Address> {
        match self {
            Self::Change(id) => Some(&findings.plan[id].address),
            Self::Problem(id) | Self::ProblemInPlace(id) => {
                findings.problem(id).diagnostic.address.as_ref()
            }
        }
    }
}

impl Item {
    pub fn change(self) -> Option<ChangeId> {
        match self {
            Self::Leaf(Leaf::Change(id)) => Some(id),
            _ => None,
        }
    }

    /// The address of a change, or the prefix that a branch stands for.
    pub fn address(self, findings: &Findings) -> Option<&str> {
        match self {
            Self::Leaf(leaf) => leaf.address(findings).map(Address::as_str),
            Self::Branch { first, length } => Some(&first.address(findings)?.as_str()[..length]),
            _ => None,
        }
    }
}

/// Appends rows to an outline, depth first.
struct Builder<'a> {
    findings: &'a Findings,
    filtered: bool,
    nodes: Vec<Node>,
    parent: Option<RowId>,
}

impl Builder<'_> {
    /// Adds a row, and below it whatever `fill` adds.
    fn branch(&mut self, item: Item, label_start: usize, fill: impl FnOnce(&mut Self)) {
        let (index, parent) = (RowId(self.nodes.len()), self.parent);
        let depth = parent.map_or(0, |parent| self.nodes[parent.0].depth + 1);
        self.nodes.push(Node { item, depth, parent, end: index, label_start });
        self.parent = Some(index);
        fill(self);
        self.parent = parent;
        self.nodes[index.0].end = RowId(self.nodes.len());
    }

    fn leaves(&mut self, leaves: impl IntoIterator<Item = Leaf>, label_start: usize) {
        for leaf in leaves {
            self.branch(Item::Leaf(leaf), label_start, |_| {});
        }
    }

    fn problems(&self, stack: Option<StackId>, severity: Severity) -> Vec<Leaf> {
        let listed = self.findings.problems_of(stack).filter(|_| !self.filtered);
        let matching = listed.filter(|(_, problem)| problem.diagnostic.severity == severity);
        matching.map(|(id, _)| Leaf::Problem(id)).collect()
    }

    fn urgent_problems(&mut self, stack: Option<StackId>) {
        self.leaves(self.problems(stack, Severity::Error), 0);
        self.leaves(self.problems(stack, Severity::Note), 0);
    }

    fn section(&mut self, stack: Option<StackId>, section: Section, leaves: Vec<Leaf>) {
        if !leaves.is_empty() {
            self.branch(Item::Section(stack, section), 0, |builder| builder.leaves(leaves, 0));
        }
    }

    fn chapters(&mut self, chapters: &[Chapter]) {
        let plan = &self.findings.plan;
        let fill = |builder: &mut Self, ids: &[ChangeId]| {
            let placed: Vec<_> = ids
                .iter()
                .map(|id| Placed { leaf: Leaf::Change(*id), address: &plan[*id].address })
                .collect();
            builder.addresses(&placed, 0);
        };
        for Chapter { heading, ids } in chapters {
            let by_stack = |builder: &mut Self| {
                for own in ids.chunk_by(|a, b| plan.stack_of(*a) == plan.stack_of(*b)) {
                    match plan.stacks().len() {
                        1 => fill(builder, own),
                        _ => builder.branch(Item::Stack(plan.stack_of(own[0])), 0, |builder| {
                            fill(builder, own)
                        }),
                    }
                }
            };
            // An edit that only one change makes needs no heading.
            if matches!(heading, Heading::Edit(_)) && ids.len() == 1 && plan.stacks().len() == 1 {
                by_stack(self)
            } else {
                self.branch(Item::Heading(*heading), 0, by_stack)
            }
        }
    }

    fn stack(&mut self, stack: StackId, ids: &[ChangeId], chapters: &[Chapter]) {
        let findings = self.findings;
        let plan = &findings.plan;
        let (lost, ids): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| plan[**id].outcome == Some(Outcome::Lost));
        self.section(Some(stack), Section::Lost, lost.into_iter().map(Leaf::Change).collect());
        self.urgent_problems(Some(stack));
        self.chapters(chapters);

        let (resources, others) =
            ids.split_at(ids.partition_point(|id| plan[*id].subject == Subject::Resource));
        let problems = [Severity::Error, Severity::Warning]
            .map(|severity| self.problems(Some(stack), severity))
            .concat();
        let leaves = resources.iter().copied().map(Leaf::Change).chain(problems.iter().copied());
        let mut placed: Vec<_> = leaves
            .filter_map(|leaf| Some(Placed { leaf, address: leaf.address(findings)? }))
            .collect();
        if placed.len() > resources.len() {
            placed.sort_by_key(|placed| placed.address);
        }
        self.addresses(&placed, 0);
        for ids in others.chunk_by(|a, b| plan[*a].subject == plan[*b].subject) {
            // Drift that is too large to diff now is listed as real.
            let (slight, real): (Vec<_>, Vec<_>) =
                ids.iter().partition(|id| findings.is_trivial_drift_if_cheap(**id) == Some(true));
            for (section, ids) in
                [(Section::Of(plan[ids[0]].subject), real), (Section::Refreshed, slight)]
            {
                self.section(Some(stack), section, ids.into_iter().map(Leaf::Change).collect());
            }
        }
        self.section(Some(stack), Section::Warnings, self.problems(Some(stack), Severity::Warning));
    }

    /// Adds the rows for `placed`, whose addresses are sorted and agree in their first `shared`
    /// bytes.
    fn addresses(&mut self, placed: &[Placed], shared: usize) {
        let together = |a: &Placed, b: &Placed| next_step(a, shared) == next_step(b, shared);
        for group in placed.chunk_by(together) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            if first.address == last.address {
                let item = |placed: &Placed| match placed.leaf {
                    Leaf::Problem(id) => Leaf::ProblemInPlace(id),
                    change => change,
                };
                self.leaves(group.iter().map(item), shared);
                continue;
            }
            // A module with a single child shares its row with that child.
            let mut length = shared;
            while let Some(step) = next_step(first, length)
                && next_step(last, length) == Some(step)
            {
                length += step.len();
            }
            let branch = Item::Branch { first: first.leaf, length };
            self.branch(branch, shared, |builder| builder.addresses(group, length));
        }
    }
}

/// The name or key that follows the first `shared` bytes.
fn next_step<'a>(placed: &Placed<'a>, shared: usize) -> Option<&'a str> {
    Some(&placed.address.as_str()[shared..placed.address.next_branch(shared)?])
}
