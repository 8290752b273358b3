//! A configuration file, in either syntax, reduced to its blocks and what they mention.

use std::collections::BTreeMap;

use hcl_edit::expr::{Expression, ObjectKey, Traversal, TraversalOperator};
use hcl_edit::parser::{parse_body, parse_expr, parse_template};
use hcl_edit::structure::{Attribute, Body};
use hcl_edit::visit::{self, Visit};
use serde_json::Value as Json;

use crate::plan::{Arguments, Reference};

/// These hold names that look like references and are none.
const NOT_REFERENCES: &[&str] = &["ignore_changes", "provider", "providers", "type", "to"];

/// In the JSON syntax these hold bare expressions, where other strings are templates.
const BARE_IN_JSON: &[&str] = &["depends_on", "replace_triggered_by", "actions"];

#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub arguments: Arguments,
    /// Arguments that are a literal or a bare name. `providers.aws` is an entry of `providers`.
    pub settings: BTreeMap<String, String>,
}

/// `None` if the file is malformed.
pub fn blocks(name: &str, text: &str) -> Option<Vec<Block>> {
    let mut blocks = Vec::new();
    if name.ends_with(".json") {
        for (kind, json) in serde_json::from_str::<Json>(text).ok()?.as_object()? {
            json_blocks(kind, Vec::new(), json, &mut blocks);
        }
    } else {
        hcl_blocks(&parse_body(text.trim_start_matches('\u{feff}')).ok()?, &mut blocks);
    }
    Some(blocks)
}

fn hcl_blocks(body: &Body, blocks: &mut Vec<Block>) {
    for written in body.blocks() {
        if written.has_ident("check") {
            hcl_blocks(&written.body, blocks);
        }
        let labels = written.labels.iter().map(|label| label.as_str().to_owned()).collect();
        let mut block =
            Block { kind: written.ident.as_str().to_owned(), labels, ..Block::default() };
        for attribute in written.body.attributes() {
            let name = attribute.key.as_str();
            let is_meta = NOT_REFERENCES.contains(&name)
                && (name != "type" || block.kind == "variable")
                && (name != "to" || block.kind == "import")
                && block.kind != "locals";
            let mentions = block.arguments.entry(name.to_owned()).or_default();
            if !is_meta {
                Mentions(mentions).visit_expr(&attribute.value);
            }
            // The engines still accept the quoted dependencies of Terraform 0.11.
            let listed = attribute.value.as_array().filter(|_| name == "depends_on");
            for quoted in listed
                .into_iter()
                .flatten()
                .filter_map(|element| parse_expr(element.as_str()?).ok())
            {
                Mentions(mentions).visit_expr(&quoted);
            }
            block.settings.extend(setting(&attribute.value).map(|value| (name.to_owned(), value)));
            for (key, value) in
                attribute.value.as_object().filter(|_| is_meta).into_iter().flatten()
            {
                let key = match key {
                    ObjectKey::Ident(name) => Some(name.as_str().to_owned()),
                    ObjectKey::Expression(expression) => setting(expression),
                };
                block
                    .settings
                    .extend(key.map(|key| format!("{name}.{key}")).zip(setting(value.expr())));
            }
        }
        for nested in written.body.blocks() {
            let generated = nested.labels.first().filter(|_| nested.has_ident("dynamic"));
            let name = generated.map_or(nested.ident.as_str(), |label| label.as_str());
            Mentions(block.arguments.entry(name.to_owned()).or_default()).visit_body(&nested.body);
        }
        blocks.push(block);
    }
}

fn setting(expression: &Expression) -> Option<String> {
    match expression {
        Expression::String(text) => Some(text.as_str().to_owned()),
        Expression::Bool(flag) => Some(flag.value().to_string()),
        Expression::Variable(name) => Some(name.as_str().to_owned()),
        Expression::Traversal(traversal) => Some(names(traversal, |_| true).join(".")),
        _ => None,
    }
}

/// The names of a traversal, up to its first splat or the first key that is not to be `passed`.
fn names(traversal: &Traversal, passed: fn(&Expression) -> bool) -> Vec<&str> {
    let Some(root) = traversal.expr.as_variable() else { return Vec::new() };
    let steps = traversal.operators.iter().map_while(|operator| match operator.value() {
        TraversalOperator::GetAttr(name) => Some(Some(name.as_str())),
        TraversalOperator::LegacyIndex(_) => Some(None),
        TraversalOperator::Index(key) => passed(key).then_some(None),
        _ => None,
    });
    std::iter::once(root.as_str()).chain(steps.flatten()).collect()
}

/// Names bound by `for` and `dynamic` are collected too, and later found to name nothing.
struct Mentions<'a>(&'a mut Vec<Reference>);

impl Visit for Mentions<'_> {
    fn visit_attr(&mut self, attribute: &Attribute) {
        if !attribute.has_key("ignore_changes") {
            visit::visit_attr(self, attribute);
        }
    }

    fn visit_traversal(&mut self, traversal: &Traversal) {
        let is_literal =
            |key: &Expression| matches!(key, Expression::String(_) | Expression::Number(_));
        self.0.extend(Reference::from_names(&names(traversal, is_literal)));
        visit::visit_traversal(self, traversal);
    }
}

fn json_blocks(kind: &str, labels: Vec<String>, json: &Json, blocks: &mut Vec<Block>) {
    let wanted = match kind {
        "resource" | "data" | "ephemeral" | "action" => 2,
        "module" | "variable" | "output" | "provider" => 1,
        _ => 0,
    };
    for each in json.as_array().into_iter().flatten() {
        json_blocks(kind, labels.clone(), each, blocks);
    }
    let Some(entries) = json.as_object() else { return };
    let entries = entries.iter().filter(|(name, _)| *name != "//");
    if labels.len() < wanted {
        return entries.for_each(|(label, inner)| {
            json_blocks(kind, [&labels[..], std::slice::from_ref(label)].concat(), inner, blocks)
        });
    }
    let mut block = Block { kind: kind.to_owned(), labels, ..Block::default() };
    let text = |json: &Json| {
        json.as_str().map(str::to_owned).or(json.as_bool().map(|flag| flag.to_string()))
    };
    for (name, value) in entries {
        json_mentions(name, value, &mut Mentions(block.arguments.entry(name.clone()).or_default()));
        block.settings.extend(text(value).map(|value| (name.clone(), value)));
        let handed_down = value.as_object().filter(|_| name == "providers").into_iter().flatten();
        block.settings.extend(
            handed_down.filter_map(|(key, value)| Some((format!("{name}.{key}"), text(value)?))),
        );
    }
    blocks.push(block);
}

fn json_mentions(name: &str, json: &Json, mentions: &mut Mentions) {
    match json {
        Json::String(text) if BARE_IN_JSON.contains(&name) && !text.starts_with("${") => {
            parse_expr(text).iter().for_each(|expression| mentions.visit_expr(expression));
        }
        Json::String(text) => {
            parse_template(text).iter().for_each(|template| mentions.visit_template(template))
        }
        Json::Array(elements) => {
            elements.iter().for_each(|element| json_mentions(name, element, mentions))
        }
        Json::Object(entries) => {
            for (name, value) in entries.iter().filter(|(name, _)| *name != "//") {
                json_mentions("", &Json::from(name.as_str()), mentions);
                json_mentions(name, value, mentions);
            }
        }
        _ => {}
    }
}
