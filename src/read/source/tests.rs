//! What is read from configuration files, and the locations that it keeps.

use std::fs;

use super::{configuration, folder, read_folder, sensitive_variables};
use crate::plan::{Configuration, DeclarationName, Engine, Location, ModulePath, Unmasked};
use crate::read;

fn parse(files: &[(&str, &str)]) -> Configuration {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), text).unwrap();
    }
    configuration(&Unmasked::new(read_folder(root.path(), Engine::Terraform).unwrap()))
}

fn lines(location: &Option<Location>) -> String {
    let location = location.as_ref().unwrap();
    format!("{location}-{}", location.end_line)
}

#[test]
fn a_location_is_relative_to_the_root_module() {
    let resource = "\r\nresource \"a_b\" \"c\" {\r\n  list = [\r\n    1,\r\n  ]\r\n  \
                    rule {}\r\n  rule {}\r\n}\r\n";
    let configuration = parse(&[
        ("main.tf", "locals {\n  x = 1\n}\nmodule \"a\" {\n  source = \"./modules/a\"\n}\n"),
        ("modules/a/main.tf", "module \"b\" { source = \"../b\" }\n"),
        ("modules/b/b.tf", resource),
    ]);
    let root = &configuration.modules[ModulePath::ROOT];
    assert_eq!(
        lines(&root.declarations[&DeclarationName::Local("x".into())].location),
        "main.tf:2-2"
    );
    assert_eq!(lines(&root.calls["a"].location), "main.tf:4-6");
    let inner = &configuration.modules[&ModulePath::from_manifest_key("a.b")];
    let block = &inner.declarations[&DeclarationName::Resource("a_b.c".into())];
    assert_eq!(lines(&block.location), "modules/b/b.tf:2-8");
    assert_eq!(lines(&block.arguments["list"].location), "modules/b/b.tf:3-5");
    assert_eq!(lines(&block.arguments["rule"].location), "modules/b/b.tf:6-7");
}

#[test]
fn an_override_in_json_moves_the_argument_and_not_the_block() {
    let configuration = parse(&[
        ("main.tf", "resource \"a_b\" \"c\" {\n  x = 1\n}\n"),
        ("override.tf.json", "{\"resource\": {\"a_b\": {\n\"c\": {\n\"x\": [\n2]\n}}}}"),
    ]);
    let block = &configuration.modules[ModulePath::ROOT].declarations
        [&DeclarationName::Resource("a_b.c".into())];
    assert_eq!(lines(&block.location), "main.tf:1-3");
    assert_eq!(lines(&block.arguments["x"].location), "override.tf.json:3-4");
}

#[test]
fn a_saved_plan_knows_the_folders_of_its_modules() {
    let saved = fs::File::open("tests/fixtures/targeting/modules/tfplan").unwrap();
    let source = read::stacks(saved).unwrap()[0].applied_source().unwrap();
    let configuration = configuration(&source);
    let blocks = configuration.modules.values().flat_map(|module| module.declarations.values());
    let mut files: Vec<_> = blocks.map(|block| block.location.clone().unwrap().file).collect();
    files.dedup();
    assert_eq!(
        Vec::from_iter(files.iter().map(|file| &**file)),
        ["main.tf", "modules/app/main.tf", "modules/alarm/main.tf", "modules/net/main.tf"]
    );
}

#[test]
fn a_check_block_in_json_declares_its_data_source() {
    let json = r#"{"check": {"up": {"data": {"a_b": {"c": {}}}, "assert": {"condition": true}}}}"#;
    let root = &parse(&[("main.tf.json", json)]).modules[ModulePath::ROOT];
    assert!(root.declarations.contains_key(&DeclarationName::Resource("data.a_b.c".into())));
}

#[test]
fn a_tofu_file_replaces_the_tf_file_of_the_same_name() {
    let root = tempfile::tempdir().unwrap();
    for name in ["a.tfvars.tf", "a.tfvars.tofu", "b.tf.json", "b.tofu.json", "c.tf"] {
        fs::write(root.path().join(name), "").unwrap();
    }
    let files = folder::files(root.path(), Engine::OpenTofu).unwrap();
    assert_eq!(Vec::from_iter(files.keys()), ["a.tfvars.tofu", "b.tofu.json", "c.tf"]);
}

#[test]
fn a_variable_that_an_unparsable_file_may_call_sensitive_is_so() {
    let text = "variable \"token\" { sensitive = true }\n}";
    let files = [("main.tf".to_owned(), text.into())].into();
    let sensitive = sensitive_variables(&files, ["region", "token"].into_iter());
    assert_eq!(Vec::from_iter(sensitive.keys()), ["token"]);
}
