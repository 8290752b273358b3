//! Changes arranged as a tree: stack, module, module instance, resource, instance.

use std::ops::{Index, Range};

use super::{Arrangement, Chapter, Findings, Heading, ProblemId};
use crate::plan::{Address, ChangeId, Outcome, Severity, StackId, Subject};

/// The nodes in the order in which they are listed, each before those below it.
#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub item: Item,
    pub depth: usize,
    pub parent: Option<usize>,
    /// One past the last node below this one.
    pub end: usize,
    /// Where its label begins in its address: the rows above it have said the rest.
    pub label_start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Leaf(Leaf),
    /// The addresses that begin with the first `length` bytes of that of `first`.
    Branch {
        first: Leaf,
        length: usize,
    },
    Heading(Heading),
    Stack(StackId),
    Section(Option<StackId>, Section),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf {
    Change(ChangeId),
    Problem(ProblemId),
    /// A diagnostic once more, at the address that it names.
    ProblemInPlace(ProblemId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    /// What an apply destroyed and did not create again.
    Lost,
    Of(Subject),
    /// Drift in which at most null and empty trade places.
    Refreshed,
    Warnings,
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    leaf: Leaf,
    address: &'a Address,
}

impl Outline {
    /// `ids` are in ascending order. Unless `filtered`, diagnostics and empty stacks are listed too.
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
        // Errors, outputs and drift stay with their stacks, and urgent ones stay first.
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

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn has_children(&self, node: usize) -> bool {
        self[node].end > node + 1
    }

    /// The node and all below it.
    pub fn span(&self, node: usize) -> Range<usize> {
        node..self[node].end
    }

    pub fn changes(&self, nodes: Range<usize>) -> impl Iterator<Item = ChangeId> + Clone {
        self.nodes[nodes].iter().filter_map(|node| node.item.change())
    }

    /// From the parent up.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self[node].parent, |above| self[*above].parent)
    }
}

impl Index<usize> for Outline {
    type Output = Node;

    fn index(&self, node: usize) -> &Node {
        &self.nodes[node]
    }
}

impl Item {
    pub fn change(self) -> Option<ChangeId> {
        match self {
            Self::Leaf(Leaf::Change(id)) => Some(id),
            _ => None,
        }
    }

    /// The address of a change, or the part of it that a branch stands for.
    pub fn address(self, findings: &Findings) -> Option<&str> {
        match self {
            Self::Leaf(leaf) => findings.address_of(leaf).map(Address::as_str),
            Self::Branch { first, length } => Some(&findings.address_of(first)?.as_str()[..length]),
            _ => None,
        }
    }
}

struct Builder<'a> {
    findings: &'a Findings,
    filtered: bool,
    nodes: Vec<Node>,
    parent: Option<usize>,
}

impl Builder<'_> {
    fn branch(&mut self, item: Item, label_start: usize, fill: impl FnOnce(&mut Self)) {
        let (index, parent) = (self.nodes.len(), self.parent);
        let depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        self.nodes.push(Node { item, depth, parent, end: index, label_start });
        self.parent = Some(index);
        fill(self);
        self.parent = parent;
        self.nodes[index].end = self.nodes.len();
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
            // An odd one out is a row of its own.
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
            .filter_map(|leaf| Some(Placed { leaf, address: findings.address_of(leaf)? }))
            .collect();
        if placed.len() > resources.len() {
            placed.sort_by_key(|placed| placed.address);
        }
        self.addresses(&placed, 0);
        for ids in others.chunk_by(|a, b| plan[*a].subject == plan[*b].subject) {
            let (slight, real): (Vec<_>, Vec<_>) =
                ids.iter().partition(|id| findings.is_slight_drift(**id));
            for (section, ids) in
                [(Section::Of(plan[ids[0]].subject), real), (Section::Refreshed, slight)]
            {
                self.section(Some(stack), section, ids.into_iter().map(Leaf::Change).collect());
            }
        }
        self.section(Some(stack), Section::Warnings, self.problems(Some(stack), Severity::Warning));
    }

    /// Adds sorted addresses that agree in their first `shared` bytes.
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
            // A chain of only children is one row.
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
