//! Masks source text. A literal is a secret if it feeds a sensitive value or is named like one,
//! unless the plan shows it in the clear anyway.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::compare::Difference;
use super::loose::{self, field};
use super::title;
use crate::diff::{Masked, REDACTED, Secrets};
use crate::eval::syntax::{Expr, Op};
use crate::eval::{Data, Origin, Origins, Role, Traced};
use crate::plan::Value;
use crate::read::is_secret_name;

/// A comment may say anything, so none is shown.
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\s*(#.*|//.*|(?s:/\*.*?\*/))").unwrap());

/// Where the values that the source gives end up.
#[derive(Default)]
pub struct Exposure {
    pub hidden: Vec<Origins>,
    /// The values that the plan shows, each with its text.
    shown: Vec<(Origins, Rc<str>)>,
}

/// Knows which nodes of a source are secret.
pub struct SourceMask<'a> {
    /// The nodes in which every literal is secret.
    secret: HashSet<usize>,
    exposure: &'a Exposure,
    /// The literals that the plan shows, found on first use.
    shown: OnceCell<HashSet<usize>>,
    secrets: &'a Secrets,
}

impl Exposure {
    /// Records the new text of a difference, if the object `planned` shows it.
    pub fn add_difference(&mut self, difference: &Difference, planned: &Value) {
        let new = &difference.texts[1];
        let argument = field(planned, difference.path.first().map_or("", |name| name));
        let is_plain =
            !difference.is_hidden && !difference.is_unknown && !argument.any(&Value::is_hidden);
        if is_plain
            && !new.is_empty()
            && argument.any(&|each| loose::text(each).is_some_and(|text| text.contains(new)))
        {
            self.shown.push((difference.origins.clone(), new.as_str().into()));
        }
    }

    /// Records the parts of `value`. Each of `planned` may be what the plan has in its place.
    pub fn add(&mut self, value: &Traced, planned: &[&Value]) {
        if planned.iter().any(|each| each.is_hidden()) {
            return self.hidden.push(value.origins_with_keys());
        }
        match &value.data {
            Data::Collection(all) if all.kind.has_keys() => {
                for entry in value.entries() {
                    let places = planned.iter().flat_map(|each| loose::elements(each));
                    let places = Vec::from_iter(places.map(|each| field(each, entry.name())));
                    self.hidden.extend(
                        places.iter().any(|each| each.is_hidden()).then(|| entry.presence.clone()),
                    );
                    self.add(&entry.value, &places);
                }
            }
            Data::Collection(_) => {
                let mut places: Vec<_> =
                    planned.iter().flat_map(|each| loose::elements(each)).collect();
                // Any element may be in any place, so in a long list only the hidden ones are kept.
                if places.len() > MAX_PLACES {
                    places.retain(|each| each.any(&Value::is_hidden));
                    places.truncate(MAX_PLACES);
                }
                value.entries().for_each(|entry| self.add(&entry.value, &places));
            }
            _ if planned.iter().any(|each| each.any(&Value::is_hidden)) => {
                self.hidden.push(value.all_origins())
            }
            _ => {
                let is_planned =
                    |text: &Rc<str>| planned.iter().any(|each| loose::text(each) == Some(text));
                self.shown.extend(
                    value.text().filter(is_planned).map(|text| (value.all_origins(), text)),
                );
            }
        }
    }
}

/// How many elements of a list a value is looked for in.
const MAX_PLACES: usize = 64;

impl<'a> SourceMask<'a> {
    pub fn new(exposure: &'a Exposure, secrets: &'a Secrets) -> Self {
        let mut secret = HashSet::default();
        let all_hidden: Origins = exposure.hidden.iter().cloned().collect();
        for reached in all_hidden.iter().filter(|each| each.role != Role::Context) {
            match reached.origin {
                // The other branches of the expression are as secret as the one that was taken.
                Origin::Node(node) if node.as_str().is_some() || reached.role == Role::Content => {
                    secret.insert(if node.args.is_empty() {
                        title::operation(node).id()
                    } else {
                        node.id()
                    });
                }
                // So is the fallback of an argument, whatever was taken in its place.
                Origin::Step(entry) | Origin::Element(entry)
                    if entry.op == Op::Entry
                        && reached.role == Role::Content
                        && is_resource(&entry.root())
                        && !entry
                            .descendants()
                            .any(|each| matches!(each.op, Op::Object | Op::Body)) =>
                {
                    secret.insert(entry.id());
                }
                _ => {}
            }
        }
        Self { secret, exposure, shown: OnceCell::new(), secrets }
    }

    fn find_shown(&self) -> HashSet<usize> {
        let mut shown = HashSet::default();
        for (origins, text) in &self.exposure.shown {
            for reached in origins.iter().filter(|each| each.role != Role::Context) {
                if let Origin::Node(node) = reached.origin
                    && let Op::Literal(value) = &node.op
                    && loose::text(value).is_some_and(|literal| text.contains(literal))
                {
                    shown.insert(node.id());
                }
            }
        }
        shown
    }

    /// The outermost node around `node` that is sensitive as a whole, its keys included.
    pub fn sensitive_whole(&self, node: &Expr) -> Option<Expr> {
        let is_flagged = |node: &Expr| match &node.op {
            Op::Call { name, .. } if name == "sensitive" => true,
            _ => {
                self.secret.contains(&node.id())
                    || node.parent().is_none() && node.sets("sensitive")
            }
        };
        node.ancestors().filter(is_flagged).last()
    }

    /// Whether a value with these `origins` is made of a secret literal.
    pub fn holds_secret(&self, origins: &Origins) -> bool {
        origins.iter().any(|each| match each.origin {
            Origin::Node(node) => {
                each.role != Role::Context && node.as_str().is_some() && self.is_secret(node)
            }
            _ => false,
        })
    }

    /// Whether `node` is, or is in, a secret.
    pub fn is_secret(&self, node: &Expr) -> bool {
        // The name of a resource or a module call, such as `aws_kms_secrets.this`, is no value's.
        let is_named_so = |entry: Expr| {
            let names_value = |key: &&str| {
                entry.parent().is_some() || key.starts_with("var.") || key.starts_with("local.")
            };
            entry
                .key()
                .filter(names_value)
                .is_some_and(|key| is_secret_name(key) || key.ends_with("_wo"))
        };
        let is_flag = matches!(node.op, Op::Literal(Value::Bool(_) | Value::Null));
        (self.sensitive_whole(node).is_some() || !is_flag && node.ancestors().any(is_named_so))
            && !self.is_shown(node)
    }

    /// Whether the plan shows the literal `node` in the clear.
    pub fn is_shown(&self, node: &Expr) -> bool {
        self.shown.get_or_init(|| self.find_shown()).contains(&node.id())
    }

    /// The source of an argument with its name, which in JSON is not a part of its node.
    pub fn argument(&self, entry: &Expr) -> String {
        let text = self.text(entry);
        match entry
            .key()
            .filter(|_| entry.bytes == entry.value().bytes && entry.value().op != Op::Blocks)
        {
            Some(name) => format!("{name} = {}", *text),
            None => text.to_string(),
        }
    }

    /// The source of `node` without secrets and comments.
    pub fn text(&self, node: &Expr) -> Masked<String> {
        let source = &node.file.text;
        let is_written = |each: &&Expr| matches!(each.op, Op::Literal(_)) && !each.bytes.is_empty();
        let mut literals: Vec<_> = node.descendants().filter(is_written).collect();
        literals.sort_by_key(|each| (each.bytes.start, !self.is_secret(each)));
        let (mut text, mut end) = (String::new(), node.bytes.start);
        let code = |from, to| COMMENT.replace_all(source.get(from..to).unwrap_or_default(), "");
        for literal in literals.into_iter().filter(|each| each.bytes.end <= node.bytes.end) {
            if literal.bytes.start < end {
                continue;
            }
            text += &code(end, literal.bytes.start);
            let written = source.get(literal.bytes.clone()).unwrap_or_default();
            let map = literal
                .parent()
                .filter(|entry| entry.op == Op::Entry && Rc::ptr_eq(&entry.args[0], literal))
                .and_then(|entry| entry.parent());
            let is_secret = map.map_or_else(
                || self.is_secret(literal),
                |map| self.sensitive_whole(&map).is_some(),
            );
            if is_secret {
                text.extend([REDACTED, &written[written.trim_end_matches(['\r', '\n']).len()..]]);
            } else {
                text += written;
            }
            end = literal.bytes.end;
        }
        self.mask(&(text + &code(end, node.bytes.end)))
    }

    pub fn mask(&self, text: &str) -> Masked<String> {
        self.secrets.mask(text)
    }
}

/// Whether `entry` declares a resource or a data source.
fn is_resource(entry: &Expr) -> bool {
    let kind = entry.key().and_then(|name| name.split_once('.')).map(|(kind, _)| kind);
    entry.parent().is_none()
        && kind.is_some_and(|kind| !["var", "local", "output", "module"].contains(&kind))
}
