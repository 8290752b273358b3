//! Hashes that review files hold. If one fails here, marks made with this `VERSION` would be lost.

use serde_json::{Value as Json, json};

use super::{Fingerprint, Reviewed};
use crate::diff::Secrets;
use crate::testing::{self, plan_json, resource};

#[track_caller]
fn assert_hashes(change: Json, hash: &str, fine_hash: &str) {
    let plan = testing::plan(&plan_json(&[resource("a.b", change)]));
    let (_, change) = plan.changes().next().unwrap();
    let secrets = &Secrets::of(std::iter::once(&plan));
    let taken = Fingerprint::take(
        Reviewed { change, invocations: &[], secrets, is_packed: false },
        1,
        None,
    );
    assert_eq!((&*taken.hash, taken.fine_hash.as_deref()), (hash, Some(fine_hash)));
}

#[test]
fn an_update_keeps_its_hashes() {
    assert_hashes(
        json!({"before": {"size": 1, "on": true, "tags": {}},
            "after": {"size": 2, "on": false, "tags": {"a": "b"}}}),
        "9aa3bad8b0f4cd0df9da2149d927eae2",
        "826398929277f63102fb83cdfc4c1033",
    );
    assert_hashes(
        json!({"before": {"ports": [1, 2, 3]}, "after": {"ports": [3, 1, {"a": [4]}]}}),
        "dfa13cddaa0891f252da68304ddcc84e",
        "b9491be3c649eda45d72c16b79508b42",
    );
    assert_hashes(
        json!({"before": {"policy": r#"{"a": 1}"#}, "after": {"policy": r#"{"a": [{}, 2]}"#}}),
        "fe009ea7af6f004fd4b903f8f49a04d0",
        "31f58a458a10ac793bceae22e21a9d63",
    );
}

#[test]
fn the_other_actions_keep_their_hashes() {
    assert_hashes(
        json!({"actions": ["create", "delete"], "before": {"id": "i-1"}, "after": {},
            "after_unknown": {"id": true}}),
        "78ccba042af44c4edccf79ae7008b99b",
        "c2d2223715db876b7b549c10ec416073",
    );
    assert_hashes(
        json!({"actions": ["delete"], "before": {"id": "i-1", "size": 1}}),
        "28c69d93dbd78aa4db9c30220c6b735c",
        "28c69d93dbd78aa4db9c30220c6b735c",
    );
    assert_hashes(
        json!({"actions": ["no-op"], "before": {"id": "i-1"}, "after": {"id": "i-1"},
            "importing": {"id": "i-1"}}),
        "ea5a8048896db55207d690e828d9e872",
        "a9b4231decf5ea188f5d1d2b132c805a",
    );
}

#[test]
fn a_hash_depends_on_neither_a_secret_nor_its_copy() {
    for secret in ["CANARY", "another"] {
        assert_hashes(
            json!({"actions": ["create"], "after": {"key": secret, "url": format!("x/{secret}")},
                "after_sensitive": {"key": true}}),
            "f6228d370a375b012db02724d5412b3a",
            "f6228d370a375b012db02724d5412b3a",
        );
    }
}
