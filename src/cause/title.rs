//! Words a cause that is in the source, such as `local.tags: Owner → "sre", + CostCenter`.

use std::rc::Rc;

use foldhash::HashSet;

use super::finding::Suspicion;
use super::loose;
use super::secrets::SourceMask;
use crate::diff::REDACTED;
use crate::eval::syntax::{Expr, FileKind, Op};
use crate::plan::{Value, join_with_dot};

/// A longer value is left out of a title.
const MAX_VALUE_LEN: usize = 60;

/// A title lists no more details than this.
const MAX_DETAILS: usize = 3;

/// A detail is compared with no more others than this.
pub const MAX_COMPARED: usize = 100;

const LOST: &str = "has lost an entry";

/// What has happened to one node.
#[derive(Clone)]
pub struct Detail {
    pub node: Expr,
    pub change: Suspicion,
}

/// A cause in words.
pub struct Wording {
    pub title: String,
    /// A phrase for each detail, if the title leaves some out.
    pub more: Vec<String>,
}

/// Words `details`, which are all in one declaration.
pub fn wording(details: &[Detail], mask: &SourceMask) -> Wording {
    let subject = details.first().map(|first| subject(&first.node.root())).unwrap_or_default();
    if let Some(title) = details.iter().find_map(|detail| whole_block(detail, &subject)) {
        return Wording { title, more: Vec::new() };
    }
    let mut details: Vec<_> = details.iter().filter(|detail| !repeats(detail, details)).collect();
    if details.len() > MAX_DETAILS {
        // What comes or goes matters more than a new value.
        details.sort_by_key(|detail| detail.change == Suspicion::Changed);
    }
    if let [Detail { node, change: Suspicion::Lost(key) }] = details[..]
        && path(node) == "for_each"
        && !key.is_empty()
        && !mask.is_secret(node)
    {
        return Wording {
            title: format!("{subject}[{key:?}] is no longer in for_each"),
            more: Vec::new(),
        };
    }
    let mut seen = HashSet::default();
    let is_alone = |node: &Expr| {
        details
            .iter()
            .take(MAX_COMPARED)
            .filter(|each| Rc::ptr_eq(&operation(&each.node), &operation(node)))
            .count()
            < 2
    };
    let phrases: Vec<_> = details
        .iter()
        .map(|detail| phrase(detail, is_alone(&detail.node), mask))
        .filter(|each| seen.insert(each.clone()))
        .collect();
    // `tags changes` adds nothing to `tags - Owner`.
    let adds_nothing = |phrase: &String| {
        let is_about = |path: &str| {
            phrases
                .iter()
                .take(MAX_COMPARED)
                .any(|other| other != phrase && other.starts_with(path.trim_end()))
        };
        phrase.strip_suffix("changes").is_some_and(is_about)
    };
    let phrases: Vec<_> = phrases.iter().filter(|phrase| !adds_nothing(phrase)).cloned().collect();
    let title = match &phrases[..] {
        [only] if only.starts_with('→') || only == "changes" || only == LOST => {
            format!("{subject} {only}")
        }
        _ if phrases.len() > MAX_DETAILS => {
            format!(
                "{subject}: {} and {} more",
                phrases[..MAX_DETAILS].join(", "),
                phrases.len() - MAX_DETAILS
            )
        }
        _ => format!("{subject}: {}", phrases.join(", ")),
    };
    Wording { title, more: if phrases.len() > MAX_DETAILS { phrases } else { Vec::new() } }
}

/// The name of a declaration, or of a file of data.
pub fn subject(root: &Expr) -> String {
    let file = || Some(root.location()?.file.file_name()?.to_string_lossy().into_owned());
    root.key().map(str::to_owned).or_else(file).unwrap_or_default()
}

/// The title if `detail` is about a whole block.
fn whole_block(detail: &Detail, name: &str) -> Option<String> {
    let block =
        Some(&detail.node).filter(|node| node.parent().is_none() && node.value().op == Op::Body)?;
    let (kind, rest) = name.split_once('.')?;
    Some(match kind {
        "moved" => format!("moved to {rest}"),
        "import" => format!("import of {rest}"),
        "removed" => format!("removed block for {rest}"),
        _ if detail.change == Suspicion::Added => format!("{name} is new"),
        "data" if block.op == Op::Entry => format!("{name} gives another value"),
        _ => format!("{name} changes"),
    })
}

/// Whether `detail` is a lost key that only spells out a shorter one, as `a/read` does `a`.
fn repeats(detail: &Detail, all: &[Detail]) -> bool {
    let Suspicion::Lost(name) = &detail.change else { return false };
    all.iter().take(MAX_COMPARED).any(|other| {
        let is_shorter = matches!(&other.change, Suspicion::Lost(part) if !part.is_empty() && part != name && (name.is_empty() || name.contains(&**part)));
        is_shorter && Rc::ptr_eq(&other.node, &detail.node)
    })
}

/// `is_alone` is whether no other detail is in the same expression.
fn phrase(Detail { node, change }: &Detail, is_alone: bool, mask: &SourceMask) -> String {
    let spaced = |path: String, rest: &str| format!("{path} {rest}").trim_start().to_owned();
    let (is_secret, whole) = (mask.is_secret(node), mask.sensitive_whole(node));
    let is_in_list = node.parent().is_some_and(|parent| parent.op == Op::Tuple);
    match change {
        // The keys of a sensitive map may be secrets too.
        _ if is_secret && (node.file.kind == FileKind::Variables || whole.is_some()) => spaced(
            whole
                .filter(|_| node.file.kind != FileKind::Variables)
                .map(|whole| path(&whole))
                .unwrap_or_default(),
            "changes",
        ),
        Suspicion::Lost(name) if name.is_empty() || is_secret && node.op != Op::Body => {
            spaced(path(node), LOST)
        }
        Suspicion::Lost(name) if node.op == Op::Body => {
            format!("{} is no longer set", join_with_dot(&path(node), name))
        }
        Suspicion::Lost(name) => spaced(path(node), &format!("- {name}")),
        Suspicion::Added if node.op == Op::Entry && node.parent().is_some() => {
            let value = shown(node.value(), mask)
                .filter(|_| node.parent().is_some_and(|body| body.op == Op::Body));
            format!(
                "+ {}{}",
                path(node),
                value.map(|value| format!(" = {value}")).unwrap_or_default()
            )
        }
        Suspicion::Added if is_in_list => {
            let name = || {
                node.entry("name").or(node.entry("id")).and_then(|name| shown(name.value(), mask))
            };
            spaced(
                path(node),
                &format!(
                    "+ {}",
                    shown(node, mask).or_else(name).unwrap_or("an element".to_owned())
                ),
            )
        }
        Suspicion::Added if matches!(node.op, Op::Body | Op::Dynamic { .. }) => {
            format!("+ {}", path(node))
        }
        _ => {
            // The whole value says more than one operand of it.
            let own =
                || line_of(node, mask).or_else(|| shown(node.value(), mask).filter(|_| is_alone));
            let value = shown(operation(node).value(), mask).or_else(own);
            spaced(path(node), &value.map_or("changes".to_owned(), |value| format!("→ {value}")))
        }
    }
}

/// The outermost operation that `node` is an operand of, or else `node` itself.
pub fn operation(node: &Expr) -> Expr {
    let is_operation = |node: &Expr| {
        !matches!(node.op, Op::Entry | Op::Object | Op::Tuple | Op::Body | Op::Blocks)
    };
    node.ancestors().skip(1).take_while(is_operation).last().unwrap_or_else(|| Rc::clone(node))
}

/// The keys from the declaration down to `node`, such as `api.ports`.
pub fn path(node: &Expr) -> String {
    let entries: Vec<_> = node.ancestors().filter(|each| each.parent().is_some()).collect();
    let keys: Vec<_> = entries.iter().rev().filter_map(|entry| entry.key()).collect();
    keys.join(".")
}

/// The line of a heredoc or a template file that `node` is a part of, if it is short and holds no
/// secret.
fn line_of(node: &Expr, mask: &SourceMask) -> Option<String> {
    let template = node.parent().filter(|parent| parent.op == Op::Template)?;
    let (line, whole) = (node.location()?.line, template.location()?);
    let parts =
        template.args.iter().filter(|part| part.location().is_some_and(|at| at.line == line));
    let text: String = parts
        .map(|part| match part.op {
            Op::Literal(_) => mask.text(part).to_string(),
            _ => format!("${{{}}}", *mask.text(part)),
        })
        .collect();
    Some(format!("`{}`", mask.mask(&text).trim()))
        .filter(|text| whole.line < whole.end_line && fits_title(text))
}

fn fits_title(text: &str) -> bool {
    !text.is_empty()
        && text.chars().count() <= MAX_VALUE_LEN
        && !text.contains('\n')
        && !text.contains(REDACTED)
}

/// The value of `node` for a title, if it is short and holds no secret.
fn shown(node: &Expr, mask: &SourceMask) -> Option<String> {
    let is_literal = |node: &&Expr| matches!(node.op, Op::Literal(_));
    let has_map =
        node.descendants().any(|each| matches!(each.op, Op::Object | Op::Body | Op::Blocks));
    if has_map || node.descendants().filter(is_literal).any(|literal| mask.is_secret(literal)) {
        return None;
    }
    let text = match &node.op {
        // A secret is looked for before quoting can change it.
        Op::Literal(Value::String(text)) => format!("{:?}", mask.mask(text).trim()),
        Op::Literal(value) => loose::text(value).unwrap_or("null").to_owned(),
        _ => mask.text(node).to_string(),
    };
    Some(text).filter(|text| fits_title(text))
}
