//! Plans for the unit tests.

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::analysis::{GroupBy, LoadedPlan};
use crate::diff::decode_document;
use crate::insight::Rules;
use crate::plan::{Plan, Stack, Value};
use crate::query::{MatchMode, NamedFilters, Query};
use crate::report::{self, MarkdownOptions, TextOptions};

pub const DEMO: &str = include_str!("../assets/demo-plan.json");

pub fn plan(input: &str) -> Plan {
    Plan::new(crate::read::stacks(input.as_bytes()).unwrap())
}

pub fn loaded(input: &str) -> LoadedPlan {
    LoadedPlan::new(plan(input), None, Rules::default())
}

pub fn query(text: &str) -> Query {
    Query::parse(text, &NamedFilters::new()).unwrap()
}

/// Plan JSON with these entries of `resource_changes`.
pub fn plan_json(resources: &[Json]) -> String {
    json!({"format_version": "1.2", "planned_values": {}, "resource_changes": resources})
        .to_string()
}

/// An update, unless `change` names other actions.
pub fn resource(address: &str, mut change: Json) -> Json {
    change.as_object_mut().unwrap().entry("actions").or_insert(json!(["update"]));
    json!({"address": address, "change": change})
}

/// A change that is written as YAML: `{a: 1} => {a: "?"}`, with `?` for an unknown value. `null` on
/// one side makes a create or a delete, and `-/+` or `+/-` in place of `=>` a replacement.
pub fn written_change(address: &str, written: &str) -> Json {
    fn to_json(value: &Value, leaf: fn(&Value) -> Json) -> Json {
        match value {
            Value::List(all) => all.iter().map(|each| to_json(each, leaf)).collect(),
            Value::Map(map) => {
                map.entries.iter().map(|(key, each)| (key, to_json(each, leaf))).collect()
            }
            _ => leaf(value),
        }
    }
    let known = |value: &Value| match value {
        Value::String(text) if text != "?" => json!(text),
        Value::Number(digits) => digits.parse().unwrap_or(json!(digits)),
        Value::Bool(flag) => json!(flag),
        _ => Json::Null,
    };
    let arrows = [
        (" => ", json!(["update"])),
        (" -/+ ", json!(["delete", "create"])),
        (" +/- ", json!(["create", "delete"])),
    ];
    let (arrow, actions) = arrows.into_iter().find(|(arrow, _)| written.contains(arrow)).unwrap();
    let (before, after) = written.split_once(arrow).unwrap();
    let actions = match (before, after) {
        ("null", _) => json!(["create"]),
        (_, "null") => json!(["delete"]),
        _ => actions,
    };
    let parse =
        |text| if text == "null" { Value::Null } else { decode_document(text).expect(text) };
    let [before, after] = [before, after].map(parse);
    let unknown = to_json(&after, |value| json!(*value == Value::String("?".to_owned())));
    let [before, after] = [before, after].map(|side| to_json(&side, known));
    resource(
        address,
        json!({"actions": actions, "before": before, "after": after, "after_unknown": unknown}),
    )
}

/// A proptest configuration that runs the same cases every time, unless `PROPTEST_RNG_SEED` or
/// `PROPTEST_CASES` is set.
pub fn seeded(cases: u32) -> Config {
    let mut config =
        Config { failure_persistence: None, max_shrink_iters: 100, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// The output of `show` in every format, unchanged attributes included.
pub fn everything_printed(input: &str) -> String {
    printed(crate::read::stacks(input.as_bytes()).unwrap())
}

pub fn printed(stacks: Vec<Stack>) -> String {
    let loaded = LoadedPlan::new(Plan::new(stacks), None, Rules::default());
    let selection = loaded.select(&Query::default(), MatchMode::Literal);
    let options = TextOptions {
        muted: Vec::new(),
        theme: None,
        summary: false,
        unchanged: true,
        filtered: false,
        group_by: GroupBy::Module,
    };
    let mut printed = Vec::new();
    report::write_text(&loaded, &selection, &options, &mut printed).unwrap();
    report::write_json(&loaded, &selection.ids, &mut printed).unwrap();
    String::from_utf8(printed).unwrap()
        + &report::markdown(&loaded, &selection.ids, MarkdownOptions::default())
}
