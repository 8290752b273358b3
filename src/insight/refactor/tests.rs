use crate::testing::{loaded, plan_json, written_change};

/// The `moved` blocks for lines such as `- a.b {name: x}`, which begin with `-` for a delete, `+`
/// for a create or `=` for an object that stays. A guess ends in `?`.
fn blocks(lines: &str) -> Vec<String> {
    let entry = |line: &str| {
        let [sign, address, values] = Vec::from_iter(line.trim().splitn(3, ' '))[..] else {
            panic!("{line}")
        };
        let change = match sign {
            "-" => format!("{values} => null"),
            "+" => format!("null => {values}"),
            _ => format!("{values} => {values}"),
        };
        written_change(address, &change)
    };
    let loaded = loaded(&plan_json(&Vec::from_iter(lines.trim().lines().map(entry))));
    let (stack, _) = loaded.plan().stacks().next().unwrap();
    let short = |text: String| {
        let ends = Vec::from_iter(text.lines().filter_map(|line| Some(line.split_once("= ")?.1)));
        ends.join(" → ") + if text.starts_with('#') { "?" } else { "" }
    };
    let blocks = loaded.analysis.moved_blocks(stack, &Vec::from_iter(loaded.all_ids()));
    blocks.iter().map(ToString::to_string).map(short).collect()
}

#[test]
fn one_sure_pair_moves_a_whole_module() {
    let lines = r#"
        - module.a.x_bucket.this {name: logs}
        - module.a.x_key.this {id: "1"}
        - module.a.x_key.spare {id: "2"}
        - module.a.x_cache.this {size: 1}
        + module.b.x_bucket.this {name: logs}
        + module.b.x_key.this {id: "?"}
        + module.b.x_key.spare {id: "?"}
        + module.b.x_cache.this {size: 2}"#;
    assert_eq!(blocks(lines), ["module.a → module.b"]);
}

#[test]
fn a_module_that_keeps_an_object_is_not_moved_whole() {
    let lines = r#"
        - module.a.x_bucket.this {name: logs}
        = module.a.x_key.this {id: "1"}
        + module.b.x_bucket.this {name: logs}"#;
    assert_eq!(blocks(lines), ["module.a.x_bucket.this → module.b.x_bucket.this"]);
}

#[test]
fn the_keys_of_sure_pairs_pair_those_of_other_blocks_in_a_renamed_module() {
    let lines = r#"
        - module.a.x_subnet.this[0] {name: west}
        - module.a.x_subnet.this[1] {name: east}
        - module.a.x_link.this[0] {subnet: "1"}
        - module.a.x_link.this[1] {subnet: "2"}
        + module.b.x_subnet.this["e"] {name: east}
        + module.b.x_subnet.this["w"] {name: west}
        + module.b.x_link.this["e"] {subnet: "?"}
        + module.b.x_link.this["w"] {subnet: "?"}"#;
    assert_eq!(
        blocks(lines),
        [
            r#"module.a.x_link.this[0] → module.b.x_link.this["w"]"#,
            r#"module.a.x_link.this[1] → module.b.x_link.this["e"]"#,
            r#"module.a.x_subnet.this[0] → module.b.x_subnet.this["w"]"#,
            r#"module.a.x_subnet.this[1] → module.b.x_subnet.this["e"]"#,
        ]
    );
}

#[test]
fn a_rename_within_a_renamed_module_follows_the_block_of_the_module() {
    let lines = r#"
        - module.a.x_bucket.this {name: logs}
        - module.a.x_bucket.that {name: files}
        - module.a.x_queue.old {name: jobs}
        + module.b.x_bucket.this {name: logs}
        + module.b.x_bucket.that {name: files}
        + module.b.x_queue.new {name: jobs}"#;
    assert_eq!(
        blocks(lines),
        ["module.a → module.b", "module.b.x_queue.old → module.b.x_queue.new"]
    );
}

#[test]
fn the_only_two_of_a_type_are_a_guess() {
    let lines = "- x_password.a {length: 24, result: s}\n+ x_password.b {length: 24, result: '?'}";
    assert_eq!(blocks(lines), ["x_password.a → x_password.b?"]);
    assert_eq!(blocks(&lines.replacen("24", "16", 1)), [""; 0]);
    assert_eq!(blocks(&format!("{lines}\n- x_password.c {{length: 24, result: t}}")), [""; 0]);
}

#[test]
fn nothing_moves_from_one_tenant_to_another() {
    let tenants = |address: fn(&str, &str) -> String| {
        let lines = [("-", "acme", "s"), ("+", "globex", "'?'")].map(|(sign, name, result)| {
            let [user, password] =
                ["x_user.this", "x_password.this"].map(|block| address(name, block));
            format!(
                "{sign} {user} {{name: {name}}}\n{sign} {password} {{length: 24, result: {result}}}"
            )
        });
        blocks(&lines.join("\n"))
    };
    assert_eq!(tenants(|name, block| format!("module.{name}.{block}")), [""; 0]);
    assert_eq!(tenants(|name, block| format!("{block}[\"{name}\"]")), [""; 0]);
}

#[test]
fn a_list_has_shifted_only_if_it_also_grows_or_shrinks() {
    let shifted = |changes: &[&str]| {
        let entry =
            |(at, change): (usize, &&str)| written_change(&format!("x_user.a[{at}]"), change);
        let loaded = loaded(&plan_json(&Vec::from_iter(changes.iter().enumerate().map(entry))));
        loaded.all_ids().filter(|id| loaded.analysis.insights().shifts.contains(*id)).count()
    };
    assert_eq!(
        shifted(&["{name: a} => {name: b}", "{name: b} -/+ {name: c}", "{name: c} => null"]),
        3
    );
    assert_eq!(shifted(&["{name: b} => {name: a}", "null => {name: b}"]), 2);
    assert_eq!(shifted(&["{rank: 1} => {rank: 2}", "{rank: 2} => {rank: 3}"]), 0);
    assert_eq!(
        shifted(&["{name: a, size: 1} => {name: a, size: 2}", "{name: b, size: 1} => null"]),
        0
    );
}
