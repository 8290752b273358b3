//! Hashes that review files hold. If one fails here, marks made with that version would be lost.

use serde_json::{Value as Json, json};

use super::{Fingerprint, FingerprintInput};
use crate::diff::Secrets;
use crate::testing::{self, plan_json, resource};

/// `hash` is the same in both versions. `fine_hashes` are those of version 1 and of version 2.
#[track_caller]
fn assert_hashes(change: Json, hash: &str, fine_hashes: [&str; 2]) {
    let plan = testing::plan(&plan_json(&[resource("a.b", change)]));
    let (_, change) = plan.changes().next().unwrap();
    let secrets = &Secrets::new(std::iter::once(&plan));
    let input = FingerprintInput { change, invocations: &[], secrets, is_saved_plan: false };
    for (version, fine_hash) in (1..).zip(fine_hashes) {
        let fingerprint = Fingerprint::compute(input, version, None);
        assert_eq!((&*fingerprint.hash, fingerprint.fine_hash.as_deref()), (hash, Some(fine_hash)));
    }
}

#[test]
fn an_update_keeps_its_hashes() {
    assert_hashes(
        json!({"before": {"size": 1, "on": true, "tags": {}},
            "after": {"size": 2, "on": false, "tags": {"a": "b"}}}),
        "9aa3bad8b0f4cd0df9da2149d927eae2",
        ["826398929277f63102fb83cdfc4c1033", "eb87d9f2734266dd8493da50512ade6d"],
    );
    assert_hashes(
        json!({"before": {"ports": [1, 2, 3]}, "after": {"ports": [3, 1, {"a": [4]}]}}),
        "dfa13cddaa0891f252da68304ddcc84e",
        ["b9491be3c649eda45d72c16b79508b42", "a8ffdc42f511cdbe313a7967bfd5705e"],
    );
    assert_hashes(
        json!({"before": {"policy": r#"{"a": 1}"#}, "after": {"policy": r#"{"a": [{}, 2]}"#}}),
        "fe009ea7af6f004fd4b903f8f49a04d0",
        ["31f58a458a10ac793bceae22e21a9d63", "5bcb0a752adc4e442579055d60039a20"],
    );
}

#[test]
fn the_other_actions_keep_their_hashes() {
    assert_hashes(
        json!({"actions": ["create", "delete"], "before": {"id": "i-1"}, "after": {},
            "after_unknown": {"id": true}}),
        "78ccba042af44c4edccf79ae7008b99b",
        ["c2d2223715db876b7b549c10ec416073", "c2d2223715db876b7b549c10ec416073"],
    );
    assert_hashes(
        json!({"actions": ["delete"], "before": {"id": "i-1", "size": 1}}),
        "28c69d93dbd78aa4db9c30220c6b735c",
        ["28c69d93dbd78aa4db9c30220c6b735c", "3aaab0d317cec0fbc8568152ac1359bd"],
    );
    assert_hashes(
        json!({"actions": ["no-op"], "before": {"id": "i-1"}, "after": {"id": "i-1"},
            "importing": {"id": "i-1"}}),
        "ea5a8048896db55207d690e828d9e872",
        ["a9b4231decf5ea188f5d1d2b132c805a", "c3f4c064f82935dd97eee37817232e25"],
    );
}

#[test]
fn a_hash_depends_on_neither_a_secret_nor_its_copy() {
    for secret in ["CANARY", "another"] {
        assert_hashes(
            json!({"actions": ["create"], "after": {"key": secret, "url": format!("x/{secret}")},
                "after_sensitive": {"key": true}}),
            "f6228d370a375b012db02724d5412b3a",
            ["f6228d370a375b012db02724d5412b3a", "c82c8f2504a9c320b6218391edeb86f7"],
        );
    }
}

#[test]
fn an_old_secret_is_left_out_only_of_the_change_that_replaces_it() {
    let fingerprints = |resources: &[Json]| -> Vec<_> {
        let plan = testing::plan(&plan_json(resources));
        let secrets = &Secrets::new(std::iter::once(&plan));
        let input =
            |change| FingerprintInput { change, invocations: &[], secrets, is_saved_plan: false };
        plan.changes().map(|(_, change)| Fingerprint::new(input(change))).collect()
    };
    let other = resource("a.other", json!({"before": {"v": "x"}, "after": {"v": "x/old-value"}}));
    let rotating = |old| {
        let after = json!({"key": "new-value", "copy": "new-value"});
        let change =
            json!({"before": {"copy": old}, "after": after, "after_sensitive": {"key": true}});
        resource("a.rotating", change)
    };
    let full = fingerprints(&[other.clone(), rotating("old-value")]);
    assert_eq!(full[0], fingerprints(&[other])[0]);
    assert_eq!(full[1], fingerprints(&[rotating("older-value")])[0]);
}

#[test]
fn an_edit_that_plan_text_announces_but_does_not_print_is_part_of_the_change() {
    let plan = |lines: &str| {
        testing::plan(&format!(
            "  # a.b will be updated in-place\n  ~ resource \"a\" \"b\" {{\n      ~ size = 1 -> 2\n\
             {lines}    }}\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n"
        ))
    };
    let plans = ["", "      ~ v    = \"***\" -> \"***\"\n"].map(plan);
    let secrets = &Secrets::default();
    let [plain, edited] = plans.each_ref().map(|plan| {
        let (_, change) = plan.changes().next().unwrap();
        Fingerprint::new(FingerprintInput {
            change,
            invocations: &[],
            secrets,
            is_saved_plan: false,
        })
    });
    assert_eq!(plain.hash, edited.hash);
    assert!(!plain.matches(&edited));
}
