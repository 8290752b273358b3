//! Finds the values that are given to sensitive and ephemeral variables. A plan never holds the
//! ephemeral ones, and a plan that fails holds none, yet a provisioner or an error may print them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use hcl_edit::Decorated;
use hcl_edit::visit::Visit;

use super::modules::{root_files, variables_with};
use super::syntax::decode_text;
use crate::plan::{Stack, Unmasked, Value};

/// The secrets that the environment, the `.tfvars` files in `folder`, and the `-var` and `-var-file`
/// `options` give to the variables of `stack`.
pub fn given_secrets(stack: &Stack, folder: &Path, options: &[String]) -> Unmasked<Vec<Value>> {
    let files = root_files(stack, folder);
    let names = ["sensitive", "ephemeral"].map(|flag| variables_with(flag, &files)).concat();
    if names.is_empty() {
        return Unmasked::default();
    }
    // The argument of an option is after its `=`, or is the next word.
    let arguments = options.iter().filter_map(|word| match word.starts_with('-') {
        true => Some(word.split_once('=')?.1),
        false => Some(&**word),
    });
    let assignments = arguments.clone().filter_map(|argument| argument.split_once('='));
    let from_options = assignments.filter(|(name, _)| names.iter().any(|secret| secret == name));
    let from_environment = names.iter().flat_map(|name| env::var(format!("TF_VAR_{name}")));
    let texts = from_options.map(|(_, text)| text.to_owned()).chain(from_environment);
    let mut values: Vec<_> = texts
        .flat_map(|text| [Value::from_json(&text).unwrap_or_default(), Value::String(text)])
        .collect();

    let named_files = arguments.map(|argument| folder.join(argument));
    for file in automatic_files(folder).chain(named_files).filter(|file| file.is_file()) {
        values.extend(values_in(&decode_text(&fs::read(file).unwrap_or_default()), &names));
    }
    Unmasked::new(values.into_iter().map(|value| Value::Sensitive(Box::new(value))).collect())
}

/// The files of variables that Terraform loads without being told to.
fn automatic_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".json");
        name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
    })
}

/// The values of the variables `names` in the `text` of a file of variables, in JSON or in HCL.
fn values_in(text: &str, names: &[String]) -> Vec<Value> {
    if let Ok(Value::Map(mut variables)) = Value::from_json(text) {
        return names.iter().filter_map(|name| variables.entries.remove(name)).collect();
    }
    let (body, mut strings) =
        (hcl_edit::parser::parse_body(text).unwrap_or_default(), Strings::default());
    names
        .iter()
        .filter_map(|name| body.get_attribute(name))
        .for_each(|given| strings.visit_expr(&given.value));
    strings.0
}

/// Collects the strings of the expressions that it visits.
#[derive(Default)]
struct Strings(Vec<Value>);

impl Visit for Strings {
    fn visit_string(&mut self, text: &Decorated<String>) {
        self.0.push(Value::String(text.value().clone()));
    }

    fn visit_literal(&mut self, text: &hcl_edit::Spanned<String>) {
        self.0.push(Value::String(text.value().clone()));
    }

    fn visit_object_key(&mut self, _: &hcl_edit::expr::ObjectKey) {}
}
