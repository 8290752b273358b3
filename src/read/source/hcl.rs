//! Parses configuration files in the native HCL syntax.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::parser::{parse_body, parse_expr};
use hcl_edit::structure::{self, Attribute, Body};
use hcl_edit::visit::Visit;
use hcl_edit::visit_mut::VisitMut;
use hcl_edit::{Decorate, Span};
use serde_json::json;

use super::block::{Block, ReferenceCollector, names};
use super::chains;
use super::locator::Locator;
use super::secrets::{Redactor, is_credential};
use crate::plan::{Location, Provisioner, Unmasked};

pub fn blocks(file: &Path, text: &str) -> Option<Vec<Block>> {
    let parse = |text: &str| Some((parse_body(text).ok()?, Locator::new(file, text)));
    // Flattening adds no line, so the locations hold for the file as it is written.
    let (body, locator) = parse(text).or_else(|| parse(&chains::flattened(text)))?;
    let mut blocks = Vec::new();
    add_blocks(body, &locator, &mut blocks);
    Some(blocks)
}

fn add_blocks(body: Body, locator: &Locator, blocks: &mut Vec<Block>) {
    let locate = |syntax: &dyn Span| syntax.span().map(|bytes| locator.locate(bytes));
    for written in body.into_blocks() {
        if written.has_ident("check") {
            add_blocks(written.body.clone(), locator, blocks);
        }
        let kind = written.ident.as_str().to_owned();
        let labels = written.labels.iter().map(|label| label.as_str().to_owned()).collect();
        let mut block = Block { kind, labels, location: locate(&written), ..Block::default() };
        for attribute in written.body.attributes() {
            add_argument(&mut block, attribute.key.as_str(), &attribute.value, locate(attribute));
        }
        for nested in written.body.blocks() {
            let name = match nested.labels.first() {
                Some(generated) if nested.has_ident("dynamic") => generated.as_str(),
                _ => nested.ident.as_str(),
            };
            ReferenceCollector::new(&mut block.argument(name, locate(nested)).references)
                .visit_block(nested);
        }
        for provisioner in written.body.get_blocks("provisioner") {
            let when = provisioner.body.get_attribute("when").and_then(|when| setting(&when.value));
            let parts = written.body.get_blocks("connection").chain([provisioner]);
            let on_destroy = when.is_some_and(|when| when == "destroy");
            let mut references = Vec::new();
            let mut mentions = ReferenceCollector::new(&mut references);
            let text = Unmasked::new(parts.map(|part| block_text(part, &mut mentions)).collect());
            block.provisioners.push(Provisioner { on_destroy, text, references });
        }
        for Attribute { key, value, .. } in written.body.into_attributes() {
            if block.passes_a_value(&key) {
                block.argument(&key, None).text = Some(Unmasked::new(text(value)));
            }
        }
        blocks.push(block);
    }
}

/// The source of a provisioner or a connection without its credentials. It stays the same however
/// the arguments are aligned and ordered.
fn block_text(block: &structure::Block, mentions: &mut ReferenceCollector) -> String {
    let mut arguments = BTreeMap::new();
    for argument in block.body.attributes().filter(|argument| !is_credential(&argument.key)) {
        mentions.visit_expr(&argument.value);
        arguments.insert(argument.key.as_str(), text(argument.value.clone()));
    }
    let labels: Vec<_> = block.labels.iter().map(|label| label.as_str()).collect();
    let nested: String = block.body.blocks().map(|inner| block_text(inner, mentions)).collect();
    json!([block.ident.as_str(), labels, arguments, nested]).to_string()
}

/// The source of an expression, without its secrets and without the comments and space around it.
fn text(mut expression: Expression) -> String {
    expression.decor_mut().clear();
    Redactor.visit_expr_mut(&mut expression);
    expression.to_string()
}

fn add_argument(block: &mut Block, name: &str, value: &Expression, location: Option<Location>) {
    let is_meta = is_meta(&block.kind, name);
    let mut mentions = ReferenceCollector::new(&mut block.argument(name, location).references);
    if !is_meta {
        mentions.visit_expr(value);
    } else if name == "providers" {
        for (_, provider) in value.as_object().into_iter().flatten() {
            mentions.visit_keys(provider.expr());
        }
    } else if name == "provider" || name == "to" {
        mentions.visit_keys(value);
    }
    // The engines still accept the quoted dependencies of Terraform 0.11.
    if name == "depends_on"
        && let Some(listed) = value.as_array()
    {
        for quoted in listed.iter().filter_map(|element| parse_expr(element.as_str()?).ok()) {
            mentions.visit_expr(&quoted);
        }
    }
    if let Some(value) = setting(value) {
        block.settings.insert(name.to_owned(), value);
    }
    if is_meta && let Some(entries) = value.as_object() {
        for (key, value) in entries {
            let key = match key {
                ObjectKey::Ident(name) => Some(name.as_str().to_owned()),
                ObjectKey::Expression(expression) => setting(expression),
            };
            if let (Some(key), Some(value)) = (key, setting(value.expr())) {
                block.settings.insert(format!("{name}.{key}"), value);
            }
        }
    }
}

/// Whether an argument holds names that look like references and are not, such as `ignore_changes`.
fn is_meta(kind: &str, argument: &str) -> bool {
    match argument {
        "ignore_changes" | "provider" | "providers" => kind != "locals",
        "type" => kind == "variable",
        "to" => kind == "import",
        _ => false,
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
