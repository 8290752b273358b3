//! Gathers the declarations of a module's files.

use std::collections::BTreeMap;
use std::rc::Rc;

use hcl_edit::parser::parse_body;
use hcl_edit::structure::Body;
use serde_json::value::RawValue;

use super::hcl::Converter;
use super::json::{self, Strings};
use super::{Expr, File, FileKind, Op};
use crate::plan::{ModuleSource, join_with_dot};
use crate::read::source::is_override;

/// The declarations of one module, with override files applied.
#[derive(Default)]
pub struct Module {
    /// Each is an `Entry`, under the name by which expressions refer to it. The others are named
    /// like `output.url`, `provider.aws.west` and `moved.TO`.
    pub declarations: BTreeMap<String, Expr>,
    /// Whether some file could not be parsed, so that declarations may be missing.
    pub is_partial: bool,
}

impl Module {
    pub fn parse(source: &ModuleSource, kind: FileKind) -> Self {
        let mut files: Vec<_> = source.files.iter().collect();
        files.sort_by_key(|(name, _)| is_override(name));
        let mut module = Self::default();
        for (name, text) in files {
            let file = File::new(&source.folder.join(name), text.clone(), kind);
            let parsed = if name.ends_with(".json") {
                json::document(&file).map(|document| module.add_json(&file, document))
            } else {
                parse_body(text).ok().map(|body| module.add_hcl(&file, &body))
            };
            module.is_partial |= parsed.is_none();
        }
        module
    }

    fn add_hcl(&mut self, file: &Rc<File>, body: &Body) {
        let converter = Converter { file, place: None };
        for block in body.blocks() {
            let labels: Vec<_> = block.labels.iter().map(|label| label.as_str()).collect();
            match block.ident.as_str() {
                // A `check` block can declare a data source of its own.
                "check" => self.add_hcl(file, &block.body),
                "locals" => block.body.attributes().for_each(|local| {
                    self.add(converter.argument(&format!("local.{}", local.key.as_str()), local));
                }),
                kind => self.add_block(
                    kind,
                    &labels,
                    converter.body(&block.body, converter.bytes(block)),
                ),
            }
        }
    }

    fn add_json(&mut self, file: &Rc<File>, document: &RawValue) {
        for (kind, raw) in json::entries(document) {
            self.add_json_blocks(file, &kind, &[], raw);
        }
    }

    /// Each label is one level of objects, and any level may be an array of them.
    fn add_json_blocks(&mut self, file: &Rc<File>, kind: &str, labels: &[&str], raw: &RawValue) {
        let label_count = match kind {
            "resource" | "data" | "ephemeral" | "action" => 2,
            "module" | "variable" | "output" | "provider" | "locals" => 1,
            _ => 0,
        };
        if let ("locals", [name]) = (kind, labels) {
            let value = json::convert(file, raw, Strings::Templates);
            self.add(file.entry(&format!("local.{name}"), value, json::bytes(file, raw)));
        } else if let Some(elements) = json::elements(raw) {
            elements.into_iter().for_each(|each| self.add_json_blocks(file, kind, labels, each));
        } else if labels.len() < label_count {
            for (label, inner) in json::entries(raw) {
                self.add_json_blocks(file, kind, &[labels, &[&label]].concat(), inner);
            }
        } else {
            self.add_block(kind, labels, json::body(file, kind, raw));
        }
    }

    fn add_block(&mut self, kind: &str, labels: &[&str], body: Expr) {
        let labels = labels.join(".");
        let written = |argument| {
            let value = body.entry(argument)?.value();
            Some(value.as_str().unwrap_or(value.file.text.get(value.bytes.clone())?).to_owned())
        };
        let name = match (kind, written("alias")) {
            ("resource", _) => labels,
            ("variable", _) => format!("var.{labels}"),
            ("provider", Some(alias)) => format!("provider.{labels}.{alias}"),
            ("moved" | "import", _) => join_with_dot(kind, &written("to").unwrap_or_default()),
            ("removed", _) => join_with_dot(kind, &written("from").unwrap_or_default()),
            _ => join_with_dot(kind, &labels),
        };
        let body = match self.declarations.remove(&name) {
            Some(original) => overridden(&original, &body),
            None => body,
        };
        self.add(body.file.entry(&name, Rc::clone(&body), body.bytes.clone()));
    }

    fn add(&mut self, declaration: Expr) {
        self.declarations.insert(declaration.key().unwrap_or_default().to_owned(), declaration);
    }
}

/// The body of the declaration `original`, with each argument that `body` has replaced.
fn overridden(original: &Expr, body: &Expr) -> Expr {
    let is_kept = |entry: &&Expr| entry.key().is_none_or(|name| body.entry(name).is_none());
    let entries = original.value().args.iter().filter(is_kept).chain(&body.args).map(copy);
    original.file.node(Op::Body, entries.collect(), original.bytes.clone())
}

/// A copy of `node` that has no parent yet.
fn copy(node: &Expr) -> Expr {
    node.file.node(node.op.clone(), node.args.iter().map(copy).collect(), node.bytes.clone())
}

/// The arguments of a file of variables, as entries such as `var.region`. With `inside`, they are
/// the entries of that argument instead.
pub fn parse_arguments(file: &Rc<File>, inside: Option<&str>) -> Option<Vec<Expr>> {
    let body = json::parse_json(file).or_else(|| {
        let converter = Converter { file, place: None };
        Some(converter.body(&parse_body(&file.text).ok()?, 0..0))
    })?;
    let holder = inside.map_or(Some(&body), |name| body.entry(name))?;
    let renamed = |entry: &Expr| {
        Some(file.entry(&format!("var.{}", entry.key()?), copy(entry.value()), entry.bytes.clone()))
    };
    Some(holder.value().args.iter().filter_map(renamed).collect())
}
