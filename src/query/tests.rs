use serde_json::json;

use super::{EXAMPLES, MatchMode, NamedFilters, Query, QueryError};
use crate::testing::{self, DEMO, plan_json, resource};

fn parse(text: &str) -> Result<Query, QueryError> {
    Query::parse(text, &NamedFilters::new())
}

fn found_in(input: &str, query: &str, match_mode: MatchMode) -> Vec<String> {
    let loaded = testing::loaded(input);
    let ids = loaded.select(&testing::query(query), match_mode).ids;
    let changes = ids.into_iter().map(|id| &loaded.plan()[id]);
    changes.filter(|change| change.is_planned()).map(|change| change.address.to_string()).collect()
}

#[test]
fn terms_pick_changes() {
    for (query, count) in [
        ("", 26),
        ("action:delete,replace", 10),
        ("action:destroy !module:network", 6),
        ("type:aws_s3_bucket", 2),
        ("TYPE:aws_s3_* action:update", 3),
        ("module:service", 8),
        ("module:serv", 0),
        (r#"module:module.service["api"]"#, 4),
        (r#"addr:module.bucket["logs"].*"#, 1),
        ("addr:aws_dynamodb_table.order", 0),
        ("attr:tags.Owner action:update", 2),
        ("attr:tags.Own", 0),
        ("attr:versioning_configuration.status action:update", 2),
        ("only:tags,tags_all", 1),
        ("only:tags", 0),
        ("value:t3.medium", 2),
        ("value:T3.MEDIUM", 0),
        (r#"value:"install -y""#, 2),
        ("orders,sessions", 2),
        ("is:unreviewed dynamodb", 2),
        ("is:drifted dynamodb", 2),
        ("dynmo sess", 1),
        ("!dynmo", 26),
    ] {
        assert_eq!(found_in(DEMO, query, MatchMode::Fuzzy).len(), count, "{query}");
    }
}

#[test]
fn a_literal_query_is_never_loose() {
    assert_eq!(found_in(DEMO, "dynmo", MatchMode::Literal), [""; 0]);
}

#[test]
fn a_key_is_matched_exactly_as_it_is_pasted() {
    let addresses =
        [r#"a.b["*"]"#, r#"a.b["X"]"#, r#"a.b["q\"], !z"]"#, r#"a.b["x"]"#, r#"a.b["y:z"]"#];
    let plan = plan_json(&addresses.map(|address| resource(address, json!({}))));
    for address in addresses {
        for query in [address.to_owned(), format!("addr:{address}")] {
            assert_eq!(found_in(&plan, &query, MatchMode::Literal), [address], "{query}");
        }
    }
}

#[test]
fn a_move_or_import_counts_beside_another_action() {
    let mut moved = resource("a.moved", json!({}));
    moved["previous_address"] = "a.old".into();
    let plan = plan_json(&[moved, resource("a.imported", json!({"importing": {"id": "7"}}))]);
    assert_eq!(found_in(&plan, "action:move", MatchMode::Literal), ["a.moved"]);
    assert_eq!(found_in(&plan, "action:import action:update", MatchMode::Literal), ["a.imported"]);
}

#[test]
fn mistakes_are_errors() {
    let error = |query: &str| parse(query).unwrap_err();
    assert_eq!(error("acton:delete"), QueryError::UnknownKey("acton".into()));
    assert_eq!(error("a type:"), QueryError::NoValue("type:".into()));
    assert_eq!(error("!"), QueryError::NoValue("!".into()));
    assert_eq!(error("value:\"a b"), QueryError::OpenQuote);
    assert!(error("is:fine").to_string().contains("approved, rejected"));
}

#[test]
fn the_examples_parse() {
    for example in EXAMPLES.iter().filter(|example| !example.query.starts_with('@')) {
        assert!(parse(example.query).is_ok(), "{}", example.query);
    }
}

const TERM: &str = r#"(action:|is:|addr:|value:|attr:|risk:)?([-!@,:*"'\\\[\]/.=]|[a-cé]|create|update|low|\S){1,6}"#;

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn any_term_is_refused_or_parts_the_changes_with_its_negation(text in TERM) {
        let plan = plan_json(&[resource("a_b.c[\"é\"]", json!({"after": {"a": "b"}}))]);
        let found = |text: &str| found_in(&plan, text, MatchMode::Literal).len();
        if parse(&text).is_ok_and(|query| query.terms.len() == 1) && !text.starts_with(['!', '@']) {
            assert_eq!(found(&text) + found(&format!("!{text}")), 1);
        }
    }
}
