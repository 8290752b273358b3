//! An approval covers the provisioners that its change runs, and none of their secrets.

mod common;

use common::{Home, plan_of};
use serde_json::json;

const RUNS: &str = r#"resource "a_b" "c" {
  for_each = COLLECTION
  connection { password = local.password }
  provisioner "local-exec" { command = COMMAND }
}"#;

const CHILD: &str = r#"
variable "plain" { default = "" }
variable "secret" { sensitive = true }
output "plain" { value = var.plain }
output "secret" { value = var.secret }"#;

/// Whether an approval holds once `WORD` in `files` is another word.
fn holds(files: &[(&str, &str)]) -> bool {
    let home = Home::new();
    home.write("plan.json", plan_of(&json!({"actions": ["create"], "after": {}})));
    home.write("child/main.tf", CHILD);
    let run = |word, args: &[&str]| {
        files.iter().for_each(|(name, text)| _ = home.write(name, text.replace("WORD", word)));
        home.run(&[args, &["plan.json", "--source", "."]].concat())
    };
    assert_eq!(run("ping", &["mark", "approve", "--filter", "addr:*"]).code, 0);
    assert_eq!(run("ping", &["check"]).code, 0);
    let ran = run("reboot", &["check"]);
    assert!(ran.code == 0 || ran.stdout.contains("its provisioners differ"), "{ran:?}");
    ran.code == 0
}

fn holds_with(command: &str, collection: &str, more: &str) -> bool {
    let resource = RUNS.replace("COMMAND", command).replace("COLLECTION", collection);
    holds(&[("main.tf", &resource), ("more.tf", more)])
}

fn call(arguments: &str) -> String {
    format!("module \"child\" {{\nsource = \"./child\"\n{arguments}\n}}")
}

#[test]
fn every_way_to_a_command_is_covered() {
    let by_each = call("for_each = { a = \"WORD\" }\nplain = each.value");
    for (command, collection, more) in [
        (r#"nonsensitive("WORD")"#, "{}", ""),
        (r#""login ${sensitive("pw")} && WORD""#, "{}", ""),
        ("each.value.run", r#"{ a = { run = "WORD" } }"#, ""),
        ("each.value", "local.jobs", r#"locals { jobs = { a = "WORD" } }"#),
        ("module.child.plain", "{}", &call(r#"plain = "WORD""#)),
        ("jsonencode(module.child)", "{}", &call(r#"plain = "WORD""#)),
        (r#"module.child["a"].plain"#, "{}", &by_each),
    ] {
        assert!(!holds_with(command, collection, more), "{command}");
    }
}

#[test]
fn secrets_and_unused_values_are_not() {
    for (command, collection, more) in [
        ("sensitive(\n\"WORD\"\n)", "{}", ""),
        (r#""%{ for pw in sensitive(["WORD"]) }${pw}%{ endfor }""#, "{}", ""),
        ("module.child.secret", "{}", &call(r#"secret = "WORD""#)),
        (r#""true""#, "{}", r#"locals { password = "WORD" }"#),
        ("each.key", r#"{ a = "WORD" }"#, ""),
    ] {
        assert!(holds_with(command, collection, more), "{command}");
    }
}

#[test]
fn the_json_syntax_is_covered_alike() {
    for (command, is_secret) in [("${local.run}", false), (r#"${sensitive("WORD")}"#, true)] {
        let resource = json!({"provisioner": {"local-exec": {"command": command}}});
        let source = json!({"locals": {"run": "WORD"}, "resource": {"a_b": {"c": resource}}});
        assert_eq!(holds(&[("main.tf.json", &source.to_string())]), is_secret, "{command}");
    }
}
