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

use super::block::{Block, ReferenceCollector, traversal_names};
use super::chains;
use super::locator::Locator;
use super::secrets::{Redactor, is_credential};
use crate::plan::{Location, Provisioner, Unmasked};

/// The blocks in `text`, which is the content of `file`. `None` if it is malformed.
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
    for hcl_block in body.into_blocks() {
        // A `check` block can declare a data source of its own.
        if hcl_block.has_ident("check") {
            add_blocks(hcl_block.body.clone(), locator, blocks);
        }
        let kind = hcl_block.ident.as_str().to_owned();
        let labels = hcl_block.labels.iter().map(|label| label.as_str().to_owned()).collect();
        let mut block = Block { kind, labels, location: locate(&hcl_block), ..Block::default() };
        for attribute in hcl_block.body.attributes() {
            add_argument(&mut block, attribute.key.as_str(), &attribute.value, locate(attribute));
        }
        for nested in hcl_block.body.blocks() {
            // `dynamic "rule"` counts as the argument `rule`.
            let name = match nested.labels.first() {
                Some(generated) if nested.has_ident("dynamic") => generated.as_str(),
                _ => nested.ident.as_str(),
            };
            ReferenceCollector::new(
                &mut block.get_or_add_argument(name, locate(nested)).references,
            )
            .visit_block(nested);
        }
        for provisioner in hcl_block.body.get_blocks("provisioner") {
            let when =
                provisioner.body.get_attribute("when").and_then(|when| static_value(&when.value));
            // The resource's `connection` applies to each of its provisioners.
            let parts = hcl_block.body.get_blocks("connection").chain([provisioner]);
            let on_destroy = when.is_some_and(|when| when == "destroy");
            let mut references = Vec::new();
            let mut collector = ReferenceCollector::new(&mut references);
            let text = Unmasked::new(parts.map(|part| block_text(part, &mut collector)).collect());
            let kind = provisioner.labels.iter().map(|label| label.as_str()).collect();
            block.provisioners.push(Provisioner { kind, on_destroy, text, references });
        }
        for Attribute { key, value, .. } in hcl_block.body.into_attributes() {
            if block.can_reach_provisioner(&key) {
                block.get_or_add_argument(&key, None).text =
                    Some(Unmasked::new(expression_text(value)));
            }
        }
        blocks.push(block);
    }
}

/// The source of a provisioner or a connection without its credentials. It stays the same however
/// the arguments are aligned and ordered. Its references go to `collector`.
fn block_text(block: &structure::Block, collector: &mut ReferenceCollector) -> String {
    let mut arguments = BTreeMap::new();
    for argument in block.body.attributes().filter(|argument| !is_credential(&argument.key)) {
        collector.visit_expr(&argument.value);
        arguments.insert(argument.key.as_str(), expression_text(argument.value.clone()));
    }
    let labels: Vec<_> = block.labels.iter().map(|label| label.as_str()).collect();
    let nested: String = block.body.blocks().map(|inner| block_text(inner, collector)).collect();
    json!([block.ident.as_str(), labels, arguments, nested]).to_string()
}

/// The source of an expression, without its secrets and without the comments and space around it.
fn expression_text(mut expression: Expression) -> String {
    expression.decor_mut().clear();
    Redactor.visit_expr_mut(&mut expression);
    expression.to_string()
}

/// Adds an argument to `block`, with its references and its static value.
fn add_argument(block: &mut Block, name: &str, value: &Expression, location: Option<Location>) {
    let holds_bare_names = holds_bare_names(&block.kind, name);
    let mut collector =
        ReferenceCollector::new(&mut block.get_or_add_argument(name, location).references);
    if !holds_bare_names {
        collector.visit_expr(value);
    } else if name == "providers" {
        for (_, provider) in value.as_object().into_iter().flatten() {
            collector.visit_keys(provider.expr());
        }
    } else if name == "provider" || name == "to" {
        collector.visit_keys(value);
    }
    // The engines still accept the quoted dependencies of Terraform 0.11.
    if name == "depends_on"
        && let Some(listed) = value.as_array()
    {
        for quoted in listed.iter().filter_map(|element| parse_expr(element.as_str()?).ok()) {
            collector.visit_expr(&quoted);
        }
    }
    if let Some(value) = static_value(value) {
        block.static_values.insert(name.to_owned(), value);
    }
    // `providers = { aws = aws.west }` is stored under `providers.aws`.
    if holds_bare_names && let Some(entries) = value.as_object() {
        for (key, value) in entries {
            let key = match key {
                ObjectKey::Ident(name) => Some(name.as_str().to_owned()),
                ObjectKey::Expression(expression) => static_value(expression),
            };
            if let (Some(key), Some(value)) = (key, static_value(value.expr())) {
                block.static_values.insert(format!("{name}.{key}"), value);
            }
        }
    }
}

/// Whether an argument holds names that look like references and are not, such as `ignore_changes`.
fn holds_bare_names(kind: &str, argument: &str) -> bool {
    match argument {
        "ignore_changes" | "provider" | "providers" => kind != "locals",
        "type" => kind == "variable",
        "to" => kind == "import",
        _ => false,
    }
}

/// The entry of `Block::static_values` for `expression`, if it has one.
fn static_value(expression: &Expression) -> Option<String> {
    match expression {
        Expression::String(text) => Some(text.as_str().to_owned()),
        Expression::Bool(boolean) => Some(boolean.value().to_string()),
        Expression::Variable(name) => Some(name.as_str().to_owned()),
        Expression::Traversal(traversal) => Some(traversal_names(traversal, |_| true).join(".")),
        _ => None,
    }
}
