//! Damaged plans, for every reader.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::testing;

const PLANS: &[&str] = &[
    "values.terraform-1.15.5/plan.json",
    "values.terraform-1.15.5/plan.txt",
    "sensitive.terraform-1.15.5/plan.txt",
    "keys.terraform-1.15.5/plan.txt",
    "versions.terraform-0.12.31/plan.txt",
    "units.terragrunt-1.0.6/log-json.jsonl",
    "targeting/modules/tfplan",
    "refactor.opentofu-1.11.5/stream.jsonl",
    "pasted/legacy-0-11.txt",
    "pasted/gitlab-raw.log",
    "pasted/atlantis-multi-project.md",
];

const INSERTS: &[&str] = &[
    "", "\n", "\"", "{", "}", "[", "]", "(", "<<-EOT\n", " -> ", "  # ", "漢", "\x1b[", "\r", "9",
];

proptest! {
    #![proptest_config(testing::seeded(100))]

    #[test]
    fn a_damaged_plan_is_refused_or_printed_as_plain_text(
        name in select(PLANS),
        edits in proptest::collection::vec((any::<Index>(), 0..40_usize, select(INSERTS)), 1..6),
    ) {
        let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        let mut bytes = std::fs::read(path).unwrap();
        for (at, length, insert) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + length).min(bytes.len()), insert.bytes());
        }
        match super::stacks(&bytes[..]) {
            Ok(stacks) => prop_assert!(!testing::printed(stacks).contains(['\x1b', '\r'])),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
