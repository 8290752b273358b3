//! Parses configuration files in the JSON syntax, such as `main.tf.json`.

use std::collections::BTreeMap;
use std::path::Path;

use hcl_edit::parser::{parse_expr, parse_template};
use hcl_edit::visit::Visit;
use hcl_edit::visit_mut::VisitMut;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::block::{Block, ReferenceCollector};
use super::locator::Locator;
use super::secrets::{Redactor, is_credential};
use crate::plan::{Location, Provisioner, Unmasked};

/// The arguments whose strings are bare expressions. All other strings are templates.
const EXPRESSION_ARGUMENTS: &[&str] = &["depends_on", "replace_triggered_by", "actions"];

/// The key of a comment.
const COMMENT: &str = "//";

/// The blocks in `text`, which is the content of `file`. `None` if it is malformed.
pub fn blocks(file: &Path, text: &str) -> Option<Vec<Block>> {
    // Raw values have no limit on their depth, so the file is first parsed with one.
    serde_json::from_str::<Json>(text).ok()?.as_object()?;
    let locator = Locator::new(file, text);
    let locate = |raw: &RawValue| {
        // A raw value is a slice of `text`, so its address gives its offset.
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        locator.locate(start..start + raw.get().len())
    };
    let mut blocks = Vec::new();
    for (kind, raw) in raw_entries(text) {
        add_blocks(&kind, &[], raw, &locate, &mut blocks);
    }
    Some(blocks)
}

/// Adds the blocks of one `kind`. Each label is one level of objects, and any level may be an
/// array of them.
fn add_blocks(
    kind: &str,
    labels: &[&str],
    raw: &RawValue,
    locate: &impl Fn(&RawValue) -> Location,
    blocks: &mut Vec<Block>,
) {
    let label_count = match kind {
        "resource" | "data" | "ephemeral" | "action" => 2,
        "module" | "variable" | "output" | "provider" | "check" => 1,
        _ => 0,
    };
    if let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
        for element in elements {
            add_blocks(kind, labels, element, locate, blocks);
        }
    } else if labels.len() < label_count {
        for (label, inner) in raw_entries(raw.get()) {
            add_blocks(kind, &[labels, &[&label]].concat(), inner, locate, blocks);
        }
    } else if let Ok(json @ Json::Object(_)) = serde_json::from_str(raw.get()) {
        let mut block = Block { location: Some(locate(raw)), ..parse_block(kind, labels, &json) };
        for (name, value) in raw_entries(raw.get()) {
            block.get_or_add_argument(&name, Some(locate(value)));
            // A `check` block can declare a data source of its own.
            if kind == "check" && name == "data" {
                add_blocks("data", &[], value, locate, blocks);
            }
        }
        blocks.push(block);
    }
}

/// The entries of the object in `text`, each still a slice of `text` so that it can be located.
fn raw_entries(text: &str) -> impl Iterator<Item = (String, &RawValue)> {
    let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    entries.into_iter().filter(|(key, _)| key != COMMENT)
}

/// Builds a block from the object that is its body. The caller adds the locations.
fn parse_block(kind: &str, labels: &[&str], json: &Json) -> Block {
    let labels = labels.iter().map(|label| (*label).to_owned()).collect();
    let mut block = Block { kind: kind.to_owned(), labels, ..Block::default() };
    for (name, value) in entries(json) {
        let mut collector =
            ReferenceCollector::new(&mut block.get_or_add_argument(name, None).references);
        collect_references(name, value, &mut collector);
        // These hold names and not templates, but an instance key can refer to something:
        // `aws.region[each.key]`.
        if kind != "locals" && ["provider", "providers", "to"].contains(&name) {
            let names = entries(value).map(|(_, provider)| provider).chain([value]);
            for name in names.filter_map(|name| parse_expr(name.as_str()?).ok()) {
                collector.visit_keys(&name);
            }
        }
        if block.can_reach_provisioner(name) {
            block.get_or_add_argument(name, None).text =
                Some(Unmasked::new(redacted(value).to_string()));
        }
        if let Some(value) = static_value(value) {
            block.static_values.insert(name.to_owned(), value);
        }
    }
    for (kind, bodies) in one_or_many(&json["provisioner"]).flat_map(entries) {
        for body in one_or_many(bodies) {
            // The resource's `connection` applies to each of its provisioners.
            let parts = [&json["connection"], body].map(without_credentials);
            let mut references = Vec::new();
            collect_references(
                "provisioner",
                &json!(parts),
                &mut ReferenceCollector::new(&mut references),
            );
            let text = Unmasked::new(redacted(&json!([kind, parts])).to_string());
            let on_destroy = body["when"] == "destroy";
            block.provisioners.push(Provisioner {
                kind: kind.to_owned(),
                on_destroy,
                text,
                references,
            });
        }
    }
    for (key, value) in entries(&json["providers"]) {
        if let Some(value) = static_value(value) {
            block.static_values.insert(format!("providers.{key}"), value);
        }
    }
    block
}

/// The entries of an object, without its comments.
fn entries(json: &Json) -> impl Iterator<Item = (&str, &Json)> {
    let entries = json.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), value)).filter(|(key, _)| *key != COMMENT)
}

/// The blocks of one type. Several are an array, and a single one need not be.
fn one_or_many(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice).iter()
}

fn without_credentials(json: &Json) -> Json {
    match json {
        Json::Array(elements) => elements.iter().map(without_credentials).collect(),
        Json::Object(_) => {
            let kept = entries(json).filter(|(key, _)| !is_credential(key));
            kept.map(|(key, value)| (key, without_credentials(value))).collect()
        }
        other => other.clone(),
    }
}

/// `json` without the argument of any `sensitive()` in its strings.
fn redacted(json: &Json) -> Json {
    match json {
        Json::Array(elements) => elements.iter().map(redacted).collect(),
        Json::Object(_) => entries(json).map(|(key, value)| (key, redacted(value))).collect(),
        Json::String(text) => {
            let Ok(mut template) = parse_template(text) else { return json.clone() };
            Redactor.visit_template_mut(&mut template);
            template.to_string().into()
        }
        other => other.clone(),
    }
}

/// The entry of `Block::static_values` for `json`, if it has one.
fn static_value(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Bool(boolean) => Some(boolean.to_string()),
        _ => None,
    }
}

/// Collects the references in `json`, which is the value of the argument or block called `name`.
fn collect_references(name: &str, json: &Json, collector: &mut ReferenceCollector) {
    match json {
        Json::String(text) if EXPRESSION_ARGUMENTS.contains(&name) && !text.starts_with("${") => {
            if let Ok(expression) = parse_expr(text) {
                collector.visit_expr(&expression);
            }
        }
        Json::String(text) => collect_in_template(text, collector),
        Json::Array(elements) => {
            for element in elements {
                collect_references(name, element, collector);
            }
        }
        _ if name == "dynamic" => {
            // A `dynamic` block binds its iterator everywhere but in `for_each`.
            for (label, block) in entries(json) {
                let iterator = block["iterator"].as_str().unwrap_or(label);
                for (name, value) in entries(block) {
                    let bound = (name != "for_each").then_some(iterator);
                    collector
                        .with_bound(bound, |collector| collect_references(name, value, collector));
                }
                // Not a block after all, or an array of blocks.
                if !block.is_object() {
                    collect_references(label, block, collector);
                }
            }
        }
        _ => {
            for (name, value) in entries(json) {
                // The key of an object is a template too.
                collect_in_template(name, collector);
                collect_references(name, value, collector);
            }
        }
    }
}

fn collect_in_template(text: &str, collector: &mut ReferenceCollector) {
    if let Ok(template) = parse_template(text) {
        collector.visit_template(&template);
    }
}
