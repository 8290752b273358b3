//! A block of configuration, in either syntax, reduced to what it mentions.

use std::collections::BTreeMap;

use hcl_edit::expr::{Expression, Traversal, TraversalOperator};
use hcl_edit::structure::Attribute;
use hcl_edit::visit::{self, Visit};

use crate::plan::{Arguments, Reference};

#[derive(Default)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub arguments: Arguments,
    /// Arguments that are a literal or a bare name. `providers.aws` is an entry of `providers`.
    pub settings: BTreeMap<String, String>,
}

impl Block {
    /// What collects the references of one argument.
    pub fn mentions_of(&mut self, argument: &str) -> Mentions<'_> {
        Mentions(self.arguments.entry(argument.to_owned()).or_default())
    }
}

/// Names bound by `for` and `dynamic` are collected too, and later found to name nothing.
pub struct Mentions<'a>(&'a mut Vec<Reference>);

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

/// The names of a traversal, up to its first splat or the first key that it may not `pass`.
pub fn names(traversal: &Traversal, pass: fn(&Expression) -> bool) -> Vec<&str> {
    let Some(root) = traversal.expr.as_variable() else { return Vec::new() };
    let mut names = vec![root.as_str()];
    for operator in &traversal.operators {
        match operator.value() {
            TraversalOperator::GetAttr(name) => names.push(name.as_str()),
            TraversalOperator::LegacyIndex(_) => {}
            TraversalOperator::Index(key) if pass(key) => {}
            _ => break,
        }
    }
    names
}
