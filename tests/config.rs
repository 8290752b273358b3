//! The config file.

mod common;

#[cfg(unix)]
use common::terminal::Terminal;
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
fn a_mistake_is_named_with_its_line() {
    let rule = "[[rule]]\nid = 'own'\nlevel = 'high'\n";
    for (config, line, named) in [
        ("colour = 'none'", 1, "colour"),
        ("\n# dark\ntheme = 'pink'", 3, "pink"),
        ("mouse = false\r\nview = module", 2, "quoted"),
        ("mouse = false\nfilter = 'acton:delete'", 2, "acton"),
        ("[keys]\nundo = 'U'\nfly = ['f']", 3, "fly"),
        ("[keys]\nundo = 'alt-u'", 2, "alt-u"),
        ("[keys]\nundo = 1", 2, "in quotes"),
        ("[filters]\na = '@b'\nb = 'risk:high'", 2, "above"),
        ("[rule]\nid = 'own'", 1, "[[rule]]"),
        (&format!("\n{rule}"), 2, "types"),
        (&format!("{rule}match.tags.Owner = ['a']"), 4, "quotes"),
    ] {
        let Ran { code, stderr, .. } = show(config, &[]);
        let place = format!("config.toml, line {line}: ");
        assert!(
            code == 2 && stderr.contains(&place) && stderr.contains(named),
            "{config}\n{stderr}"
        );
    }
}

#[test]
fn a_likely_mistake_gets_a_warning_with_its_line() {
    for (config, line, warning) in [
        ("[filters]\ntags = 'only:tags'\nfilter = '!@tags'", 3, "Move it to the top"),
        ("[keys]\napprove = 'o'\nreject = 'o'", 3, "also bound to approve"),
        ("[keys]\napprove = 'ctrl-i'", 2, "as another key"),
    ] {
        let Ran { code, stderr, .. } = show(config, &[]);
        assert!(
            code == 0 && stderr.contains(&format!("line {line}: ")) && stderr.contains(warning),
            "{stderr}"
        );
    }
}

#[test]
fn a_filter_can_use_and_negate_one_above_it() {
    let config = "[filters]\nnoise = 'action:update module:network'\nkept = '!@noise'";
    let count = |filter| {
        let report = show(config, &["--filter", filter, "--format", "json"]).json();
        report["stacks"][0]["changes"].as_array().unwrap().len()
    };
    assert_eq!(["", "@noise", "@kept"].map(count), [26, 1, 25]);
}

#[test]
fn a_rule_takes_numbers_and_may_watch_tags() {
    let level = |rule: &str, address| {
        let rule =
            format!("[[rule]]\nid = 'own'\nlevel = 'high'\nreason = 'r'\ntypes = ['*']\n{rule}");
        change(&show(&rule, &["--format", "json"]).json(), address)["risk"]["level"].clone()
    };
    let logs = r#"module.service["api"].aws_cloudwatch_log_group.this"#;
    assert_eq!(level("match.retention_in_days = 90", logs), "high");
    assert_eq!(level("match.retention_in_days = [7, 30]", logs), "low");
    assert_eq!(level("on = ['destroy']", logs), "low");
    assert_eq!(level("on = ['destroy']", r#"module.network.aws_subnet.this["private-b"]"#), "high");
    assert_eq!(level("", "module.network.aws_vpc.this"), "low");
    assert_eq!(level("watch = ['tags']", "module.network.aws_vpc.this"), "high");
}

#[test]
#[cfg(unix)]
fn the_explorer_takes_its_settings_from_the_usual_place() {
    let home = Home::new();
    let config = "mouse = false\ntheme = 'none'\nview = 'risk'\nfilter = '!@tags'\n\
                  [filters]\ntags = 'only:tags,tags_all'\n[keys]\napprove-all = 'ctrl-O'";
    home.write(".config/tfsift/config.toml", config);
    let mut terminal = Terminal::run(&home, r#""$TFSIFT" "$PLAN""#);
    terminal.wait_for("/!@tags  hides ~1");
    terminal.wait_for("medium risk");
    terminal.wait_for("ctrl-o approve all");
    assert_eq!(terminal.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    terminal.press("\x0f\x0f");
    terminal.wait_for("25 of 26 reviewed");
    terminal.press("/orders\r");
    terminal.wait_for("/!@tags orders  hides");
    assert!(!terminal.everything_sent().contains("38;5;"));
}
