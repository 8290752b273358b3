//! A block of configuration, in HCL or JSON syntax, reduced to its arguments and what they refer
//! to.

use std::collections::BTreeMap;

use hcl_edit::Ident;
use hcl_edit::expr::{Expression, ForExpr, Traversal, TraversalOperator};
use hcl_edit::structure::{self, Attribute};
use hcl_edit::template::ForTemplateExpr;
use hcl_edit::visit::{self, Visit};

use crate::plan::{Argument, Arguments, Location, Provisioner, Reference};

/// A top-level block, such as `resource "a" "b" {…}`.
#[derive(Default)]
pub struct Block {
    /// The block's type, such as `resource`.
    pub kind: String,
    pub labels: Vec<String>,
    pub arguments: Arguments,
    /// The values that are known without evaluation: a string, a bool or a bare name. An entry of
    /// `providers` is under a key such as `providers.aws`.
    pub static_values: BTreeMap<String, String>,
    pub provisioners: Vec<Provisioner>,
    pub location: Option<Location>,
}

impl Block {
    /// Whether a provisioner can get a value from `argument`. Only such arguments keep their source
    /// text.
    pub fn can_reach_provisioner(&self, argument: &str) -> bool {
        matches!(
            (self.kind.as_str(), argument),
            ("locals" | "module", _)
                | ("variable", "default")
                | ("output", "value")
                | ("resource", "for_each")
        )
    }

    /// The argument `name`, which is added if it is new. `location` extends its lines, since
    /// nested blocks of one type are one argument.
    pub fn get_or_add_argument(&mut self, name: &str, location: Option<Location>) -> &mut Argument {
        let argument = self.arguments.entry(name.to_owned()).or_default();
        match (&mut argument.location, location) {
            (Some(first), Some(next)) => first.end_line = next.end_line,
            (first, next) => *first = first.take().or(next),
        }
        argument
    }
}

/// Collects the references in the expressions that it visits.
pub struct ReferenceCollector<'a> {
    found: &'a mut Vec<Reference>,
    /// The names that an enclosing `for` or `dynamic` binds. They shadow anything else with that
    /// name.
    bound: Vec<String>,
}

impl<'a> ReferenceCollector<'a> {
    pub fn new(found: &'a mut Vec<Reference>) -> Self {
        Self { found, bound: Vec::new() }
    }

    /// Calls `visit` with `names` bound.
    pub fn with_bound<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n str>,
        visit: impl FnOnce(&mut Self),
    ) {
        let outer_len = self.bound.len();
        self.bound.extend(names.into_iter().map(str::to_owned));
        visit(self);
        self.bound.truncate(outer_len);
    }

    /// Visits only the instance keys of `name`, as in `provider = aws.region[KEY]`.
    pub fn visit_keys(&mut self, name: &Expression) {
        for operator in name.as_traversal().iter().flat_map(|name| &name.operators) {
            self.visit_traversal_operator(operator);
        }
    }
}

impl Visit for ReferenceCollector<'_> {
    fn visit_block(&mut self, block: &structure::Block) {
        let Some(label) = block.labels.first().filter(|_| block.has_ident("dynamic")) else {
            return visit::visit_block(self, block);
        };
        // A `dynamic` block binds its iterator everywhere but in `for_each`.
        let argument = |name| block.body.get_attribute(name).map(|attribute| &attribute.value);
        let iterator = argument("iterator").and_then(Expression::as_variable);
        argument("for_each").inspect(|collection| self.visit_expr(collection));
        self.with_bound([iterator.map_or(label.as_str(), Ident::as_str)], |collector| {
            argument("labels").inspect(|labels| collector.visit_expr(labels));
            block.body.blocks().for_each(|content| collector.visit_block(content));
        });
    }

    fn visit_for_expr(&mut self, expression: &ForExpr) {
        let ForExpr { intro, key_expr, value_expr, cond, .. } = expression;
        self.visit_expr(&intro.collection_expr);
        let names = intro.key_var.iter().chain([&intro.value_var]).map(|name| name.as_str());
        self.with_bound(names, |collector| {
            let condition = cond.as_ref().map(|condition| &condition.expr);
            for part in key_expr.iter().chain([value_expr]).chain(condition) {
                collector.visit_expr(part);
            }
        });
    }

    /// hcl-edit's own visitor skips the collection.
    fn visit_for_template_expr(&mut self, directive: &ForTemplateExpr) {
        let ForTemplateExpr { key_var, value_var, collection_expr, template, .. } = directive;
        self.visit_expr(collection_expr);
        let names = key_var.iter().chain([value_var]).map(|name| name.as_str());
        self.with_bound(names, |collector| collector.visit_template(template));
    }

    /// `ignore_changes` lists attributes of the resource itself, which are not references.
    fn visit_attr(&mut self, attribute: &Attribute) {
        if !attribute.has_key("ignore_changes") {
            visit::visit_attr(self, attribute);
        }
    }

    fn visit_traversal(&mut self, traversal: &Traversal) {
        let is_literal =
            |key: &Expression| matches!(key, Expression::String(_) | Expression::Number(_));
        let names = traversal_names(traversal, is_literal);
        if !self.bound.iter().any(|bound| names.first() == Some(&bound.as_str())) {
            self.found.extend(Reference::from_names(&names));
        }
        visit::visit_traversal(self, traversal);
    }
}

/// The names in a traversal, up to its first splat or the first index for which `skips_index` is
/// false. If that is always true, `a.b[0].c` gives `a`, `b` and `c`.
pub fn traversal_names(traversal: &Traversal, skips_index: fn(&Expression) -> bool) -> Vec<&str> {
    let Some(root) = traversal.expr.as_variable() else { return Vec::new() };
    let mut names = vec![root.as_str()];
    for operator in &traversal.operators {
        match operator.value() {
            TraversalOperator::GetAttr(name) => names.push(name.as_str()),
            TraversalOperator::LegacyIndex(_) => {}
            TraversalOperator::Index(key) if skips_index(key) => {}
            _ => break,
        }
    }
    names
}
