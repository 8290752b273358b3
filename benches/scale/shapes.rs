//! Inputs that invite quadratic time, or much memory.

use serde_json::{Map, Value, json};

pub struct Shape {
    pub name: &'static str,
    pub size: usize,
    pub command: &'static str,
    pub plan: fn(usize) -> String,
    /// The text of `main.tf`.
    pub source: fn(usize) -> String,
}

const fn shown(name: &'static str, size: usize, plan: fn(usize) -> String) -> Shape {
    Shape { name, size, command: "show plan", plan, source: |_| String::new() }
}

const fn with_source(shape: Shape, source: fn(usize) -> String) -> Shape {
    Shape { command: "show plan --source .", source, ..shape }
}

pub const ALL: &[Shape] = &[
    with_source(shown("Instances that replace one another", 1000, instances), |_| chain_source(3)),
    with_source(shown("A chain of replacements", 1000, chain), chain_source),
    with_source(shown("Entries of one map in the source", 500, |_| chain(2)), large_map),
    shown("Renames within one bucket", 2000, renames),
    shown("Secrets rotated in one document", 2000, rotated_secrets),
    shown("Lines of one sensitive value", 15_000, sensitive_text),
    shown("Private keys", 100, private_keys),
    shown("Paths that force one replacement", 5000, forcing_paths),
    shown("Unnamed plans in one log", 1000, unnamed_plans),
];

/// Text that looks random, and is the same in every run.
fn token(n: usize) -> String {
    format!("{:016x}", (n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn entry(address: &str, change: Value) -> Value {
    json!({"address": address, "change": change})
}

fn plan(entries: impl IntoIterator<Item = Value>) -> String {
    json!({"format_version": "1.2", "resource_changes": Value::from_iter(entries)}).to_string()
}

fn secret(address: &str, value: Value) -> Value {
    let (after, marks) = (json!({"value": value}), json!({"value": true}));
    entry(address, json!({"actions": ["create"], "after": after, "after_sensitive": marks}))
}

fn replaced(name: String, n: usize) -> Value {
    let change = json!({
        "actions": ["delete", "create"],
        "before": {"id": token(2 * n), "input": token(2 * n + 1)},
        "after": {},
        "after_unknown": {"id": true, "input": true},
        "replace_paths": [["input"]],
    });
    entry(&format!("x_y.{name}"), change)
}

fn instances(size: usize) -> String {
    plan((0..3 * size).map(|n| replaced(format!("r{}[{}]", n / size, n % size), n)))
}

fn chain(size: usize) -> String {
    plan((0..size).map(|n| replaced(format!("r{n}"), n)))
}

/// Each block refers to the one before.
fn chain_source(blocks: usize) -> String {
    let block = |n: usize| format!("resource \"x_y\" \"r{n}\" {{ input = x_y.r{}.id }}\n", n - 1);
    "resource \"x_y\" \"r0\" {}\n".to_owned() + &(1..blocks).map(block).collect::<String>()
}

fn large_map(size: usize) -> String {
    let entry = |n| format!("k{} = {{ owner = x_y.r0.id }}\n", token(n));
    format!("locals {{\nall = {{\n{}}}\n}}\n", (0..size).map(entry).collect::<String>())
        + &chain_source(2)
}

fn renames(size: usize) -> String {
    plan((0..size).flat_map(|n| {
        let object = json!({"bucket": "site", "key": token(n)});
        [
            entry(&format!("x_y.old[{n}]"), json!({"actions": ["delete"], "before": object})),
            entry(&format!("x_y.new[{n}]"), json!({"actions": ["create"], "after": object})),
        ]
    }))
}

fn keys(size: usize, value: impl Fn(usize) -> String) -> Map<String, Value> {
    (0..size).map(|n| (format!("k{n}"), value(n).into())).collect()
}

fn rotated_secrets(size: usize) -> String {
    let [old, new] = [0, size].map(|first| Value::from(keys(size, |n| token(first + n))));
    let [before, after] = [&old, &new].map(|keys| json!({"document": keys.to_string()}));
    let copy = entry("x_y.copy", json!({"actions": ["update"], "before": before, "after": after}));
    plan([secret("x_y.keys", new), copy])
}

fn sensitive_text(lines: usize) -> String {
    let text: String = (0..lines).map(|n| format!("service{n}: \"{}\"\n", token(n))).collect();
    plan([secret("x_y.values", text.into())])
}

fn private_keys(size: usize) -> String {
    let key = |n: usize| {
        let line = |at: usize| format!("{0}+{0}/{0}\n", token(50 * n + at));
        format!("-----BEGIN KEY-----\n{}-----END KEY-----", (0..50).map(line).collect::<String>())
    };
    plan((0..size).map(|n| secret(&format!("x_y.key[{n}]"), key(n).into())))
}

fn forcing_paths(size: usize) -> String {
    let [before, after] = ["a", "b"].map(|value| json!({"tags": keys(size, |_| value.into())}));
    let paths: Value = (0..size).map(|n| json!(["tags", format!("k{n}")])).collect();
    let actions = ["delete", "create"];
    let change =
        json!({"actions": actions, "before": before, "after": after, "replace_paths": paths});
    plan([entry("x_y.one", change)])
}

fn unnamed_plans(size: usize) -> String {
    let one = |n| {
        format!(
            "Terraform will perform the following actions:\n\n  # x_y.a will be created\n  \
             + resource \"x_y\" \"a\" {{\n      + size = {n}\n    }}\n\n\
             Plan: 1 to add, 0 to change, 0 to destroy.\n"
        )
    };
    (0..size).map(one).collect()
}
