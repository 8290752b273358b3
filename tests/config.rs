//! The config file.

mod common;

use common::{DEMO, Home, Ran, change};

fn show(config: &str, args: &[&str]) -> Ran {
    let home = Home::new();
    home.write("config.toml", config);
    home.run(&[&["show", DEMO, "--config", "config.toml"], args].concat())
}

#[test]
fn the_example_in_the_manual_is_accepted() {
    let manual = include_str!("../docs/config.md");
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let ran = show(example, &[]);
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
}

#[test]
fn a_named_filter_selects_as_its_query_does_however_the_file_was_saved() {
    let plain = show("", &["--filter", "action:delete"]).stdout;
    for config in
        ["[filters]\ngone = 'action:delete'\n", "\u{feff}[filters]\r\ngone = 'action:delete'"]
    {
        assert_eq!(show(config, &["--filter", "@gone"]).stdout, plain);
    }
}

#[test]
fn a_rule_of_ones_own_is_applied() {
    let rule = "[[rule]]\nid = 'own'\nlevel = 'high'\nreason = 'pages us'\nwhen = 'changes'\ntypes = ['aws_dynamodb_*']\n";
    let report = show(rule, &["--format", "json"]).json();
    let risk = &change(&report, "aws_dynamodb_table.orders")["risk"];
    assert!(risk["level"] == "high" && risk["reasons"].to_string().contains("pages us"), "{risk}");
}

#[test]
fn a_mistake_is_named() {
    for (config, named) in
        [("colour = 'none'", "colour"), ("theme = 'pink'", "pink"), ("[keys]\nfly = ['f']", "fly")]
    {
        let ran = show(config, &[]);
        assert!(
            ran.code == 2 && ran.stderr.contains(named) && ran.stderr.contains("config.toml"),
            "{}",
            ran.stderr
        );
    }
}
