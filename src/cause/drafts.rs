//! Gathers the leads that are one cause, and gives each cause its title and its place.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::edits::{Edit, Edits};
use super::finding::{Fact, Lead, Suspicion};
use super::infer::MAX_LINES;
use super::loose;
use super::objects::Objects;
use super::secrets::SourceMask;
use super::title::{self, Detail, Wording};
use super::{Cause, CauseId, CauseKind, Explanation};
use crate::eval::syntax::{EditId, Expr, FileKind, Op};
use crate::plan::{ChangeId, Location};

/// The data sources that only compute a text from their arguments.
const PURE_DATA_SOURCES: &[&str] = &["_policy_document", "cloudinit_config", "template_file"];

/// The causes of a stack, while they are being found.
pub struct Drafts<'a> {
    objects: &'a Objects<'a>,
    edits: &'a Edits,
    mask: &'a SourceMask<'a>,
    all: Vec<Draft>,
    ids: HashMap<Key, CauseId>,
}

/// What tells one cause from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Variable {
        name: String,
        is_mine: bool,
    },
    Edit(EditId),
    /// The id of a node.
    Node(usize),
    Fact(Fact),
}

struct Draft {
    kind: CauseKind,
    details: Vec<Detail>,
    /// The title of a cause that has no details.
    title: String,
    is_inferred: bool,
    is_mine: bool,
}

impl<'a> Drafts<'a> {
    pub fn new(objects: &'a Objects, edits: &'a Edits, mask: &'a SourceMask) -> Self {
        Self { objects, edits, mask, all: Vec::new(), ids: HashMap::default() }
    }

    /// The cause that `lead` is, or is a part of.
    pub fn add(&mut self, lead: &Lead) -> CauseId {
        let (key, draft) = match lead {
            Lead::Edit(id) => (
                Key::Edit(*id),
                Draft { is_mine: true, ..from_edit(self.edits.get(*id), self.mask) },
            ),
            Lead::Inferred(culprit) => {
                let detail =
                    |node: &Expr| Detail { node: Rc::clone(node), change: culprit.change.clone() };
                let draft = Draft::in_source(culprit.nodes.iter().map(detail).collect());
                (Key::Node(culprit.nodes[0].id()), Draft { is_inferred: true, ..draft })
            }
            Lead::Block(block) => (
                Key::Node(block.id()),
                Draft::in_source(vec![Detail { node: Rc::clone(block), change: Suspicion::Added }]),
            ),
            Lead::Fact(fact) => (Key::Fact(fact.clone()), self.fact(fact)),
            Lead::Follows(..) | Lead::Suspects(_) => {
                (Key::Fact(Fact::Unknown), self.fact(&Fact::Unknown))
            }
        };
        let key = match &draft.kind {
            CauseKind::Variable(name) => {
                Key::Variable { name: name.clone(), is_mine: draft.is_mine }
            }
            _ => key,
        };
        let id = *self.ids.entry(key).or_insert(CauseId(self.all.len()));
        match self.all.get_mut(id.0) {
            Some(known) => known.absorb(draft.details),
            None => self.all.push(draft),
        }
        id
    }

    fn fact(&self, fact: &Fact) -> Draft {
        let (kind, title) = match fact {
            Fact::Drift => (CauseKind::Drift, "undoes a change made by hand".to_owned()),
            Fact::Replace => (CauseKind::Request, "requested with -replace".to_owned()),
            Fact::Taint => (CauseKind::Request, "tainted".to_owned()),
            Fact::Destroy => (CauseKind::Request, "requested with -destroy".to_owned()),
            Fact::Invoke => (CauseKind::Request, "requested with -invoke".to_owned()),
            Fact::Removed(address) => (CauseKind::Removed, format!("{address} is removed")),
            Fact::Data(id) => {
                (CauseKind::Data, format!("{} gives another value", self.objects.get(*id).address))
            }
            Fact::Deposed => {
                (CauseKind::Unknown, "left over from an earlier replacement".to_owned())
            }
            Fact::Unknown => (CauseKind::Unknown, "unknown cause".to_owned()),
        };
        Draft::new(kind, title)
    }

    /// The causes in the order of the source, and the id that each draft has among them.
    pub fn finish(
        self,
        explanations: &HashMap<ChangeId, Explanation>,
    ) -> (Vec<Cause>, HashMap<CauseId, CauseId>) {
        let mut changes = vec![BTreeSet::new(); self.all.len()];
        for (change, explanation) in explanations {
            explanation.causes.iter().for_each(|id| _ = changes[id.0].insert(*change));
        }
        let mut drafts: Vec<_> =
            (0..).map(CauseId).zip(self.all).filter(|(id, _)| !changes[id.0].is_empty()).collect();
        drafts.sort_by_cached_key(|(id, draft)| {
            (
                draft.kind.clone(),
                draft.location().map(|at| (at.file, at.line)),
                draft.details.first().map(|first| first.node.bytes.start),
                *id,
            )
        });
        let (mut merged, mut new_ids): (Vec<(CauseId, Draft)>, _) =
            (Vec::new(), HashMap::default());
        for (id, draft) in drafts {
            match merged.last_mut() {
                Some((last_id, last))
                    if changes[last_id.0] == changes[id.0] && last.adjoins(&draft) =>
                {
                    last.absorb(draft.details)
                }
                _ => merged.push((id, draft)),
            }
            new_ids.insert(id, CauseId(merged.len() - 1));
        }
        (merged.into_iter().map(|(_, draft)| draft.into_cause(self.mask)).collect(), new_ids)
    }
}

fn from_edit(edit: Edit, mask: &SourceMask) -> Draft {
    let (node, change) = match edit {
        Edit::Changed(node) => (node, Suspicion::Changed),
        Edit::Added(node) => (node, Suspicion::Added),
        Edit::Removed { old, from: None } => {
            let name = title::subject(&old);
            return match name.strip_prefix("var.").filter(|_| old.file.kind == FileKind::Variables)
            {
                Some(bare) => Draft::new(
                    CauseKind::Variable(bare.to_owned()),
                    format!("{name} is no longer set"),
                ),
                None => Draft::new(CauseKind::Removed, format!("{name} is removed")),
            };
        }
        // An old value may be a secret that nothing flags any more.
        Edit::Removed { old, from: Some(from) } => {
            let value = if let Op::Literal(value) = &old.op { loose::text(value) } else { None };
            (
                from,
                Suspicion::Lost(
                    old.key().or(value.filter(|_| mask.is_shown(&old))).unwrap_or_default().into(),
                ),
            )
        }
    };
    Draft::in_source(vec![Detail { node, change }])
}

impl Draft {
    fn new(kind: CauseKind, title: String) -> Self {
        Self { kind, details: Vec::new(), title, is_inferred: false, is_mine: false }
    }

    fn in_source(details: Vec<Detail>) -> Self {
        let (node, name) = (&details[0].node, title::subject(&details[0].node.root()));
        let is_read = name.starts_with("data.")
            && node.parent().is_none()
            && details[0].change == Suspicion::Changed;
        let kind = match name.strip_prefix("var.") {
            Some(name) if node.file.kind == FileKind::Variables => {
                CauseKind::Variable(name.to_owned())
            }
            _ if is_read && !PURE_DATA_SOURCES.iter().any(|pure| name.contains(pure)) => {
                CauseKind::Data
            }
            _ => CauseKind::Source,
        };
        Self { details, ..Self::new(kind, String::new()) }
    }

    fn absorb(&mut self, details: Vec<Detail>) {
        for detail in details {
            let is_same = |known: &Detail| {
                Rc::ptr_eq(&known.node, &detail.node) && known.change == detail.change
            };
            if !self.details.iter().rev().take(title::MAX_COMPARED).any(is_same) {
                self.details.push(detail);
            }
        }
    }

    fn location(&self) -> Option<Location> {
        let places = self.details.iter().filter_map(|detail| detail.node.location());
        places.reduce(|all, next| Location {
            line: all.line.min(next.line),
            end_line: all.end_line.max(next.end_line),
            ..all
        })
    }

    /// Whether `next` is an edit of the same declaration that begins where this one ends.
    fn adjoins(&self, next: &Self) -> bool {
        let root = |draft: &Self| Some(draft.details.first()?.node.root().id());
        let list = |detail: Option<&Detail>| {
            detail?.node.parent().filter(|list| list.op == Op::Tuple).map(|list| list.id())
        };
        let is_one_list = list(next.details.first())
            .is_some_and(|theirs| Some(theirs) == list(self.details.last()));
        let are_close = |(ours, theirs): (Location, Location)| {
            theirs.line <= ours.end_line + 1
                && (is_one_list || theirs.end_line.max(ours.end_line) < ours.line + MAX_LINES)
        };
        (&self.kind, self.is_mine, root(self)) == (&next.kind, next.is_mine, root(next))
            && self.kind == CauseKind::Source
            && self.location().zip(next.location()).is_some_and(are_close)
    }

    fn into_cause(mut self, mask: &SourceMask) -> Cause {
        self.details.sort_by_key(|detail| detail.node.bytes.start);
        let Wording { title, more } = match self.details.is_empty() {
            true => Wording { title: self.title.clone(), more: Vec::new() },
            false => title::wording(&self.details, mask),
        };
        let details = more.iter().map(|phrase| mask.mask(phrase)).collect();
        let Self { is_inferred, is_mine, .. } = self;
        Cause {
            location: self.location(),
            kind: self.kind,
            title: mask.mask(&title),
            details,
            is_inferred,
            is_mine,
        }
    }
}
