//! Removes secrets from source text, so that they stay out of the hashes in a review file.

use hcl_edit::expr::FuncCall;
use hcl_edit::template::ForTemplateExpr;
use hcl_edit::visit_mut::{self, VisitMut};

/// Whether an argument of a `connection` holds a secret.
pub fn is_credential(argument: &str) -> bool {
    ["password", "private_key", "certificate"].iter().any(|end| argument.ends_with(end))
}

/// Removes the argument of each `sensitive()` that it visits.
pub struct Redactor;

impl VisitMut for Redactor {
    fn visit_func_call_mut(&mut self, call: &mut FuncCall) {
        if call.name.name.as_str() == "sensitive" {
            call.args.clear();
        }
        visit_mut::visit_func_call_mut(self, call);
    }

    /// hcl-edit's own visitor skips the collection.
    fn visit_for_template_expr_mut(&mut self, directive: &mut ForTemplateExpr) {
        self.visit_expr_mut(&mut directive.collection_expr);
        self.visit_template_mut(&mut directive.template);
    }
}
