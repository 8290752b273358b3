//! Diffs as they are shown, and the properties that hold for any values.

use serde_json::{Value as Json, json};

use proptest::prelude::*;
use proptest::sample::select;

use super::{Edit, Secrets};
use crate::plan::Unmasked;
use crate::plan::{Diagnostic, Severity};
use crate::query::MatchMode;
use crate::render::{self, DiffOptions, Tone};
use crate::testing::{self, plan_json, resource};

/// The first change of a plan, as it is shown.
fn shown_in(input: &str) -> Vec<String> {
    let loaded = testing::loaded(input);
    let diff = loaded.analysis.diff(loaded.all_ids().next().unwrap());
    let rows = render::diff(&diff, &DiffOptions { width: 100, ..DiffOptions::default() });
    rows.iter().map(|row| row.line.to_string()).collect()
}

fn shown(change: Json) -> Vec<String> {
    shown_in(&plan_json(&[resource("a.b", change)]))
}

fn edit(before: impl Into<Json>, after: impl Into<Json>) -> Vec<String> {
    shown(json!({"before": {"v": before.into()}, "after": {"v": after.into()}}))
}

#[test]
fn what_forces_comes_first_and_what_is_unknown_last() {
    let rows = shown(
        json!({"before": {"a": 1, "b": 1, "c": 1, "d": 1}, "after": {"b": 2, "c": 2, "d": 1},
        "after_unknown": {"a": true}, "replace_paths": [["c"]]}),
    );
    let wanted = [
        "~ c  1 → 2  forces replacement",
        "~ b  1 → 2",
        "~ a  1 → (known after apply)",
        "⋯ 1 unchanged",
    ];
    assert_eq!(rows, wanted);
}

#[test]
fn an_insertion_is_one_insertion() {
    let rows = edit(json!([1, 2, 3, 4, 5]), json!([0, 1, 2, 3, 4, 5]));
    assert_eq!(rows, ["~ v", "  + 0", "  ⋯ 5 unchanged"]);
}

#[test]
fn an_edited_element_says_which_it_is() {
    let rule = |name, port| json!({"name": name, "port": port});
    let rows =
        edit(json!([rule("ssh", 22), rule("web", 80)]), json!([rule("ssh", 22), rule("web", 443)]));
    assert_eq!(rows, ["~ v", "  ⋯ 1 unchanged", "  ~ [1]  name \"web\"", "    ~ port  80 → 443"]);
}

#[test]
fn a_sensitive_flag_on_one_side_hides_both() {
    let rows = shown(
        json!({"before": {"k": "old"}, "after": {"k": "new"}, "after_sensitive": {"k": true}}),
    );
    assert_eq!(rows, ["~ k  (sensitive value)  changes"]);
}

#[test]
fn a_sensitive_flag_that_does_not_fit_its_value_hides_all_of_it() {
    let rows = shown(
        json!({"before": null, "after": {"k": "abc"}, "after_sensitive": {"k": {"x": true}}}),
    );
    assert_eq!(rows, ["+ k  (sensitive value)"]);
}

fn base64(bytes: &[u8]) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
}

fn gzipped(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast());
    std::io::Read::read_to_end(&mut encoder, &mut bytes).unwrap();
    base64(&bytes)
}

#[test]
fn a_short_list_shows_what_moved_and_a_long_one_counts_it() {
    let rows = edit(json!([1, 2, 3]), json!([3, 1, 2]));
    assert_eq!(rows, ["~ v  only the order changes", "  ~ [2→0]  3", "    1", "    2"]);
    let [a, b, c] = ["a", "b", "c"].map(|name| json!({"name": name, "size": 1}));
    let rows = edit(json!([a, b, c]), json!([c, a, b]));
    assert_eq!(rows[1..], ["  ~ [2→0]  name \"c\"", "  ⋯ 2 unchanged"]);
    let rows = edit(Vec::from_iter(0..20), Vec::from_iter((1..20).chain([0])));
    assert_eq!(rows, ["~ v  only the order changes: 1 of 20 moved"]);
}

#[test]
fn many_edits_between_null_and_empty_are_folded_but_an_empty_element_is_not() {
    let rule = |name: &str, empty: Json| json!({"name": name, "a": empty, "b": empty});
    let before = json!([rule("x", json!("")), rule("y", json!([]))]);
    let rows = edit(before, json!([rule("x", Json::Null), rule("y", Json::Null), ""]));
    assert_eq!(rows, ["~ v", "  ⋯ 2 with only null vs empty", "  + \"\""]);
}

#[test]
fn unchanged_secrets_share_a_row() {
    let flags = json!({"a": true, "b": true});
    let rows = shown(json!({"before": {"a": "1", "b": "2", "c": 1}, "before_sensitive": flags,
        "after": {"a": "1", "b": "2", "c": 2}, "after_sensitive": flags}));
    assert_eq!(rows, ["~ c  1 → 2", "⋯ 2 sensitive values, unchanged"]);
}

#[test]
fn a_mirror_shows_only_what_changes_in_it_alone() {
    let side = |own, default| json!({"tags": {"a": own}, "tags_all": {"a": own, "b": default}});
    let rows = shown(json!({"before": side(1, 1), "after": side(2, 1)}));
    assert_eq!(rows, ["~ tags.a  1 → 2", "⋯ tags_all as in tags"]);
    let rows = shown(json!({"before": side(1, 1), "after": side(2, 3)}));
    assert_eq!(rows, ["~ tags.a    1 → 2", "~ tags_all", "  ~ b  1 → 3", "  ⋯ a as in tags"]);
}

#[test]
fn an_unchanged_text_beside_an_edit_is_folded() {
    let rows = edit(json!(["a\nb\n"]), json!(["a\nb\n", "c"]));
    assert_eq!(rows, ["~ v", "  ⋯ 1 unchanged", "  + \"c\""]);
}

#[test]
fn a_block_without_a_name_is_labelled_only_by_what_tells_it_from_others() {
    let block = |zone, size| json!({"paused": false, "size": size, "spare": size, "zone": zone});
    assert_eq!(edit(json!([block("a", 1)]), json!([block("a", 2)]))[0], "~ v");
    let rows = edit(json!([block("a", 1), block("b", 1)]), json!([block("a", 1), block("b", 2)]));
    assert_eq!(rows[2], "  ~ [1]  zone \"b\"");
}

#[test]
fn a_common_prefix_pairs_no_members_of_a_set() {
    let rows = edit(json!(["x/y/z/a", "x/y/z/b"]), json!(["x/y/z/c"]));
    assert_eq!(rows, ["~ v", "  - \"x/y/z/a\"", "  - \"x/y/z/b\"", "  + \"x/y/z/c\""]);
    let rows = edit(json!(["app:1", "web:1", "db:1"]), json!(["app:2", "web:2", "db:2"]));
    assert_eq!(rows[1], "  ~ \"app:1\" → \"app:2\"");
}

#[test]
fn an_unknown_value_is_paired_with_the_element_that_had_one() {
    let rows = shown(json!({
        "before": {"v": [{"port": 1, "ip": "i", "list": ""}, {"port": 1, "ip": "", "list": "l"}]},
        "after": {"v": [{"port": 1, "ip": ""}]}, "after_unknown": {"v": [{"list": true}]}}));
    assert!(rows.contains(&"    ~ list  \"l\" → (known after apply)".to_owned()), "{rows:#?}");
}

#[test]
fn a_change_of_formatting_takes_one_line() {
    assert_eq!(
        edit(r#"{"a":1,"b":2}"#, "{ \"b\": 2,\n \"a\": 1 }"),
        ["~ v  json  only the formatting differs"]
    );
    assert_eq!(
        edit("a: 1\nb: x\n", "b: 'x'\na:   1\n"),
        ["~ v  yaml  only the formatting differs"]
    );
    assert_eq!(edit("one\ntwo\n", "one\r\ntwo\r\n"), ["~ v  only the line ends differ"]);
}

#[test]
fn an_element_is_followed_through_an_edit_to_its_one_long_text() {
    let part = |word: &str| json!({"content": format!("#!/bin/sh\n{}run {word}\n", "install something\n".repeat(40))});
    let rows = edit(json!([{"content": "x"}, part("old")]), json!([part("new"), {"content": "x"}]));
    assert!(rows.len() < 12 && rows.contains(&"      + run new".to_owned()), "{rows:#?}");
}

#[test]
fn encodings_nest() {
    let wrap = |port: u32| {
        json!({"config": gzipped(&format!("kind: a\n---\nkind: b\nname: web\nport: {port}\n"))})
            .to_string()
    };
    let rows = edit(wrap(80), wrap(81));
    let wanted = [
        "~ v  json",
        "  ~ config  base64, gzip, yaml",
        "    ⋯ 1 unchanged",
        "    ~ [1]  name \"web\"",
        "      ~ port  80 → 81",
    ];
    assert_eq!(rows, wanted);
}

#[test]
fn yaml_hides_no_difference() {
    for (before, after, shows) in [
        ("a: 1\nb: 2\n", "a: 1 # pinned\nb: 3\n", "# pinned"),
        ("a: \"x\" # old\nb: 2\n", "a: \"x\" # new\nb: 3\n", "# new"),
        ("a: \"x\" # it's old\nb: 2\n", "a: \"x\" # so it's old\nb: 3\n", "# so"),
        ("a: | # old\n  x\nb: 2\n", "a: | # new\n  x\nb: 3\n", "# new"),
        ("é: |\n  x\n# old\nb: 2\n", "é: |\n  x\n# new\nb: 3\n", "# new"),
        ("a: 1\nb: 2\n# old\n", "a: 1\nb: 3\n# new\n", "# new"),
        ("a: &one 1\nb: 2\n", "a: &two 1\nb: 3\n", "&two"),
        ("a: !Ref x\nb: 2\n", "a: !Sub x\nb: 3\n", "!Sub"),
        ("a: 1\na: 2\n", "a: 3\na: 2\n", "a: 3"),
        ("a: yes\nb: 2\n", "a: 'yes'\nb: 2\n", "yes → \"yes\""),
    ] {
        let rows = edit(before, after).join("\n");
        assert!(rows.contains(shows), "{after:?} gives\n{rows}");
    }
}

#[test]
fn invisible_edits_are_visible() {
    assert_eq!(edit("a\nb\n", "a \nb\n"), ["~ v", "  - a", "  + a·", "    b"]);
    assert_eq!(edit("a\nb", "a\nb\n"), ["~ v", "    a", "  - b", "  + b\\n"]);
    assert_eq!(edit("a\nb", "a\nb\nc"), ["~ v", "    a", "    b", "  + c"]);
    assert_eq!(edit("a b", "a\u{a0}b"), [r#"~ v  "a b" → "a\u00a0b""#]);
    assert_eq!(edit(Json::Null, ""), [r#"~ v  null → """#]);
    assert_eq!(edit(json!([]), Json::Null), ["~ v  [] → null"]);
}

#[test]
fn an_edit_in_a_very_long_line_keeps_only_its_surroundings() {
    let line = |word: &str| format!("{0}{word} {0}", "lorem ipsum ".repeat(500));
    let rows = edit(line("old"), line("new"));
    assert!(rows[2].contains(" new ") && rows[2].chars().count() < 100, "{rows:?}");
}

#[test]
fn it_says_which_secret_changes() {
    let flags = json!({"a": true, "b": true});
    let rows = shown(
        json!({"before": {"a": "x", "b": "y"}, "after": {"a": "x", "b": "z"}, "before_sensitive": flags, "after_sensitive": flags}),
    );
    assert_eq!(rows, ["~ b  (sensitive value)  changes", "  a  (sensitive value)  unchanged"]);
}

#[test]
fn a_short_or_common_secret_masks_nothing_else() {
    let rows = shown(
        json!({"before": null, "after": {"s": ["true", "eu-west-1"], "t": "true in eu-west-1"}, "after_sensitive": {"s": true}}),
    );
    assert_eq!(rows[1], "+ t  \"true in eu-west-1\"");
}

/// What is printed of a plan that flags a secret in one resource and has a copy in another.
fn printed_beside(secret: Json, before: Json, after: Json) -> String {
    let flagged =
        json!({"actions": ["create"], "after": {"v": secret}, "after_sensitive": {"v": true}});
    let copy = json!({"before": {"v": before}, "after": {"v": after}});
    testing::everything_printed(&plan_json(&[resource("a.a", flagged), resource("a.b", copy)]))
}

#[test]
fn a_copy_of_a_sensitive_map_hides_its_keys() {
    let users = json!({"CANARY_alice": "CANARY-password"});
    let merged = json!({"CANARY_alice": "CANARY-password", "public": "plain"});
    for copy in [users.clone(), users.to_string().into(), merged.clone()] {
        let printed = printed_beside(users.clone(), Json::Null, copy);
        assert!(!printed.contains("CANARY"), "{printed}");
    }
    assert!(printed_beside(users, Json::Null, merged).contains("plain"));
}

#[test]
fn the_value_that_a_copy_of_a_secret_replaces_is_hidden_too() {
    for [old, new] in [["CANARY-old", "CANARY-new"], ["db://CANARY-old@x", "db://CANARY-new@y"]] {
        let printed = printed_beside("CANARY-new".into(), old.into(), new.into());
        assert!(!printed.contains("CANARY"), "{printed}");
    }
}

#[test]
fn old_json_hides_what_is_named_like_a_secret() {
    let plan = include_str!("../../tests/fixtures/versions.terraform-0.12.31/plan.json");
    let printed = testing::everything_printed(plan);
    assert!(!printed.contains("CANARY") && printed.contains("does not flag its sensitive values"));
}

#[test]
fn syntax_colours_leave_changed_lines_to_the_diff() {
    let change = json!({"before": {"v": "#!/bin/sh\necho 'a'\necho 'b'\n"}, "after": {"v": "#!/bin/sh\necho 'a'\necho 'c'\n"}});
    let loaded = testing::loaded(&plan_json(&[resource("a.b", change)]));
    let diff = loaded.analysis.diff(loaded.all_ids().next().unwrap());
    let rows = render::diff(&diff, &DiffOptions { syntax: true, ..DiffOptions::default() });
    let has = |row: usize, tone| rows[row].line.spans().iter().any(|span| span.style.tone == tone);
    assert_eq!(
        [has(2, Tone::Literal), has(4, Tone::Literal), has(4, Tone::Added)],
        [true, false, true]
    );
}

/// Values that are often nearly equal, also inside strings.
fn any_value() -> impl Strategy<Value = Json> {
    let scalars = vec![
        json!(null),
        json!(true),
        json!(0),
        json!(1),
        json!("1"),
        json!(""),
        json!(" "),
        json!("a"),
        json!("a\nb"),
        json!("a\nb\n"),
        json!("a: 1\nb: 2\n"),
        json!("a: 1\nb:  2\n"),
    ];
    select(scalars).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((select(&["a", "b", "name"]), inner.clone()), 0..3)
                .prop_map(Json::from_iter),
            inner.clone().prop_map(|value| value.to_string().into()),
            inner.clone().prop_map(|value| format!("{value:#}").into()),
            inner.prop_map(|value| base64(format!("{value:#} and some padding").as_bytes()).into()),
        ]
    })
}

/// The ways in which a copy of a secret gets wrapped.
const WRAPPINGS: &[fn(&str) -> String] = &[
    |copy| format!("postgres://app:{copy}@db.example.com"),
    |copy| format!("#!/bin/sh\nlogin {copy}\nrun\n"),
    |copy| json!({"password": copy, "port": 1}).to_string(),
    |copy| json!({copy: 1}).to_string(),
    |copy| format!("user: app\npassword: {}\n", json!(copy)),
    |copy| format!("user: app\nkey: |-\n  {}\n", copy.replace('\n', "\n  ")),
    |copy| base64(copy.as_bytes()),
    |copy| gzipped(copy),
];

proptest! {
    #![proptest_config(testing::seeded(400))]

    #[test]
    fn different_values_never_give_an_empty_diff(before in any_value(), after in any_value()) {
        let plan = plan_json(&[resource("a.b", json!({"before": {"v": before}, "after": {"v": after}}))]);
        let loaded = testing::loaded(&plan);
        let diff = loaded.analysis.diff(loaded.all_ids().next().unwrap());
        let mut leaves = 0;
        diff.root.for_each_leaf(&mut |leaf| leaves += leaf.path.len().min(1));
        let rows = render::diff(&diff, &DiffOptions::default());
        prop_assert_eq!(leaves > 0, before != after);
        prop_assert_eq!(rows.iter().any(|row| row.edit != Some(Edit::Same)), before != after);
    }
}

proptest! {
    #![proptest_config(testing::seeded(150))]

    #[test]
    fn a_flagged_secret_is_in_no_output_and_no_search(
        secret in select(&["CANARY-1", "CANARY \"quoted\" & <é>", "-- key --\nCANARY\n-- end --", "{\"k\": \"CANARY\"}", "CANARY: 1"]),
        wrappings in prop::collection::vec(select(WRAPPINGS), 0..4),
        other_side in prop_oneof![any_value().prop_map(Some), Just(None)],
        flagged_side in select(&["before", "after"]),
    ) {
        let wrap = |secret: &str| wrappings.iter().fold(secret.to_owned(), |copy, wrap| wrap(&copy));
        let before = other_side.unwrap_or_else(|| wrap("something else").into());
        let plan = plan_json(&[
            resource("a.copy", json!({"before": {"v": before}, "after": {"v": wrap(secret), "w": [wrap(secret)]}})),
            resource("a.holder", json!({"before": {"s": secret}, "after": {"s": secret}, format!("{flagged_side}_sensitive"): {"s": true}})),
        ]);
        let printed = testing::everything_printed(&plan);
        prop_assert!(!printed.contains("CANARY") && !printed.contains(&base64(secret.as_bytes())[..8]), "{}", printed);
        let found = testing::loaded(&plan).select(&testing::query("value:CANARY"), MatchMode::Fuzzy);
        prop_assert_eq!(found.ids, []);
    }
}

/// An update in plan text, with these lines between its braces.
fn shown_of_text(lines: &str) -> Vec<String> {
    let lines: String = lines.lines().map(|line| format!("      {line}\n")).collect();
    shown_in(&format!(
        "  # a_b.c will be updated in-place\n  ~ resource \"a_b\" \"c\" {{\n{lines}    }}\n"
    ))
}

#[test]
fn an_edit_that_the_text_announces_and_does_not_print_is_an_edit() {
    for lines in [
        r#"~ v = "***" -> "***""#,
        "~ v = <<-EOT\n      one\n      two\n  EOT",
        "~ v = <<-EOT\n    - pw ***\n    + pw ***\n    + more\n  EOT",
        "~ v {\n    # (2 unchanged attributes hidden)\n  }",
        "~ v = jsonencode(\n    ~ {\n        ~ key = \"***\" -> \"***\"\n      }\n  )",
    ] {
        let rows = shown_of_text(lines).join("\n");
        assert!(rows.starts_with("~ v") && rows.contains("the text does not show"), "{rows}");
    }
}

#[test]
fn what_the_text_hides_is_not_compared() {
    let rows = shown_of_text("~ v = [\n    - \"***\",\n    + \"***\",\n  ]");
    assert_eq!(rows, ["~ v", "  - \"***\"", "  + \"***\""]);
    let block = |sign| format!("{sign} v {{\n    {sign} pw = (sensitive value)\n  }}\n");
    let rows = shown_of_text(&(block('-') + &block('+'))).join("\n");
    assert!(rows.starts_with("~ v") && !rows.contains("unchanged"), "{rows}");

    let shifted = "~ env {\n    ~ name = \"B\" -> \"A\"\n    ~ value = \"1\" -> \"0\"\n  }\n\
                   ~ env {\n    ~ name = \"C\" -> \"B\"\n    # (1 unchanged attribute hidden)\n  }\n\
                   + env {\n    + name = \"C\"\n    + value = \"1\"\n  }";
    let rows = shown_of_text(shifted);
    assert_eq!(rows.iter().filter(|row| row.contains("value")).count(), 2, "{rows:#?}");
}

#[test]
fn opentofu_says_twice_what_forces_a_replacement() {
    let line = r#"~ v = "a" # forces replacement -> (known after apply) # forces replacement"#;
    assert_eq!(shown_of_text(line), [r#"~ v  "a" → (known after apply)  forces replacement"#]);
}

#[test]
fn old_secrets_are_hidden_where_the_diff_pairs_nothing() {
    let [old, older, new, newer] = ["CANARY-1", "CANARY-2", "q8W7e6R5", "z1X2c3V4"];
    let urls = |secrets: [&str; 2]| json!(secrets.map(|secret| format!("pg://app:{secret}@db")));
    for (before, after) in [
        (urls([old, older]), urls([new, newer])),
        (json!([old, older]), json!([new, newer])),
        (json!(format!("a={old};b={older};")), json!(format!("b={new};a={newer};"))),
    ] {
        let rows = shown(json!({"before": {"v": before},
            "after": {"v": after, "keys": [new, newer]}, "after_sensitive": {"keys": true}}));
        assert!(!rows.concat().contains("CANARY"), "{rows:#?}");
    }
}

#[test]
fn a_secret_that_the_engine_has_wrapped_is_hidden() {
    let change =
        json!({"after": {"key": "correct CANARY horse"}, "after_sensitive": {"key": true}});
    let plan = testing::plan(&plan_json(&[resource("a.b", change)]));
    let error = Diagnostic::new(Severity::Error, "failed", "login correct\nCANARY horse\nfailed");
    let errors = Unmasked::new(vec![error]);
    let masked = Secrets::new(std::iter::once(&plan)).mask_diagnostics(&errors).next().unwrap();
    assert_eq!(masked.detail, "login (sensitive value)\nfailed");
}

#[test]
fn a_heredoc_in_a_shifted_list_invents_no_line_break() {
    let rows = shown_in(
        r#"  # a.b will be updated in-place
  ~ resource "a" "b" {
      ~ v = [
          ~ <<-EOT
              - c
              + a
              + b
            EOT,
          + "c",
        ]
    }
"#,
    );
    assert_eq!(rows, ["~ v", "  ~ [0]", "    - c", "    + a", "    + b", "  + \"c\""]);
}
