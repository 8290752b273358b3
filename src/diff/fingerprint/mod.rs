//! Fingerprints: hashes that tie a mark to the change that was reviewed, in whatever format its
//! plan is read.
//!
//! The same update of `memory` may be read as
//!
//! ```text
//! plan text    ~ memory = 512 -> 1024      # (7 unchanged attributes hidden)
//! plan JSON    "before": {"memory": 512, …}, "after": {"memory": 1024, …}
//! ```
//!
//! and an approval has to carry from one to the other. So only what changes is hashed, after
//! `normalize` has evened out the formats and `redacted` has found the secrets to leave out. A
//! fingerprint has several hashes: `hash` covers what plan text shows, and `fine_hash` what JSON
//! and saved plans show. Two fingerprints match if all hashes that both have are equal.
//!
//! Review files store the hashes. Any edit in this folder that alters one needs a new `VERSION`,
//! and the code for the old one has to be kept.
//!
//! | Version | Covers |
//! | --- | --- |
//! | 1 | The values that change, with scalars as text, empty values as null and JSON strings parsed |
//! | 2 | Also those values exactly, all of a replacement, and the arguments of invocations |

mod encode;
mod equality;
mod exact;
mod hash_input;
mod normalize;
mod redacted;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use equality::{
    ChangePair, differing_action, differing_paths, has_only_become_known, make_the_same_edit,
};
pub use hash_input::short_hash;

use super::Secrets;
use crate::plan::{BeforeAfter, Change, PathStep, Value};
use hash_input::{HashInput, hash};
use normalize::{NormalizedChange, Precision};
use redacted::RedactedPaths;

/// The version of new fingerprints.
const VERSION: u32 = 2;

/// The hex digits of `saved_hash`, `json_hash` and `text_hash`.
const FORMAT_HASH_DIGITS: usize = 16;

/// The hex digits that each precision adds to the hash of an attribute.
const ATTRIBUTE_DIGITS: usize = 4;

/// A change, with everything else that its fingerprint depends on.
#[derive(Clone, Copy)]
pub struct FingerprintInput<'a> {
    pub change: &'a Change,
    /// The action invocations that the change triggers.
    pub invocations: &'a [&'a Change],
    pub secrets: &'a Secrets,
    /// Whether the values were read from a saved plan.
    pub is_saved_plan: bool,
}

/// The hashes of one change. The field names are keys in the review file.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub version: u32,
    /// The hash of what every format shows.
    pub hash: String,
    /// The hash of the details that plan text does not show. `None` for plan text.
    fine_hash: Option<String>,
    /// The hash of which values are fractions, such as `0.1`, and not strings. A saved plan stores
    /// some fractions as strings, so this hash cannot be compared across formats. Only a saved plan
    /// has it.
    saved_hash: Option<String>,
    /// The same as `saved_hash`, for plan JSON.
    json_hash: Option<String>,
    /// The hash of the names of the attributes that plan text shows as changed without printing the
    /// edit. Only plan text has it.
    text_hash: Option<String>,
    /// The names of the attributes that change, for explaining why a mark is stale.
    pub attributes: Vec<String>,
    /// A short hash of each attribute, used only to name the one that differs. It has digits for
    /// `Precision::Common`, followed by digits for the finer precisions if the format allows.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attribute_hashes: BTreeMap<String, String>,
    #[serde(flatten)]
    redacted: RedactedPaths,
}

impl Fingerprint {
    pub fn new(input: FingerprintInput) -> Self {
        Self::compute(input, VERSION, None)
    }

    /// The fingerprint of another change, with this one's version and redacted paths. It is only
    /// for comparing, and must not be stored: it may hash a secret of that change.
    pub fn recompute(&self, input: FingerprintInput) -> Self {
        Self::compute(input, self.version.min(VERSION), Some(self.redacted.clone()))
    }

    /// Whether both are of the same change. A hash that only one of them has is ignored.
    pub fn matches(&self, other: &Self) -> bool {
        let agree = |ours: &Option<String>, other: &Option<String>| {
            ours.is_none() || other.is_none() || ours == other
        };
        self.version == other.version
            && self.hash == other.hash
            && agree(&self.fine_hash, &other.fine_hash)
            && agree(&self.saved_hash, &other.saved_hash)
            && agree(&self.json_hash, &other.json_hash)
            && agree(&self.text_hash, &other.text_hash)
    }

    /// Whether the fingerprint was made from a saved plan. Version 1 does not record that.
    pub fn is_from_saved_plan(&self) -> bool {
        self.saved_hash.is_some()
    }

    /// The attributes whose hashes differ, at the precision that both fingerprints have. Version 1
    /// has no such hashes.
    pub fn differing_attributes(&self, other: &Self) -> Vec<String> {
        let both_fine = self.fine_hash.is_some() && other.fine_hash.is_some();
        let differs = |name: &&String| match (
            self.attribute_hashes.get(*name),
            other.attribute_hashes.get(*name),
        ) {
            // `zip` stops at the shorter hash, so only the precisions of both are compared.
            (Some(ours), Some(other)) => ours.bytes().zip(other.bytes()).any(|(a, b)| a != b),
            // An attribute that only one has may be a detail that plan text does not show.
            _ => both_fine,
        };
        let names = self.attribute_hashes.keys().chain(other.attribute_hashes.keys());
        BTreeSet::from_iter(names).into_iter().filter(differs).cloned().collect()
    }

    /// Computes the fingerprint as `version` defines it. If `redacted` is `None`, the paths to
    /// leave out are found in the change itself.
    fn compute(mut input: FingerprintInput, version: u32, redacted: Option<RedactedPaths>) -> Self {
        input.secrets = match version {
            1 => input.secrets.flagged_only(),
            _ => input.secrets.for_hash_of(input.change),
        };
        let sides = input.change.values.expose().parse();
        let normalized = |precision| {
            let normalized = NormalizedChange::new(input, sides.clone(), precision);
            // Version 1 does not cover the arguments of invocations.
            if version == 1 {
                NormalizedChange { arguments: Value::Null, ..normalized }
            } else {
                normalized
            }
        };
        let common = normalized(Precision::Common);
        let redacted = redacted.unwrap_or_else(|| RedactedPaths::new(&common));
        let common = encode::hash_input(&common, &redacted);
        let mut fingerprint = Self { version, hash: hash(&common.all), ..Self::default() };

        let mut fine = None;
        if Precision::highest(input.change) > Precision::Common {
            let text = fine.insert(encode::hash_input(&normalized(Precision::Fine), &redacted));
            if version > 1 {
                let fraction_offsets =
                    exact::append(&normalized(Precision::Exact), &redacted, text);
                let field = if input.is_saved_plan {
                    &mut fingerprint.saved_hash
                } else {
                    &mut fingerprint.json_hash
                };
                *field = Some(hash_unless_empty(&fraction_offsets));
            }
            fingerprint.fine_hash = Some(hash(&text.all));
        } else if version > 1 {
            let names = Vec::from_iter(attributes_with_unprinted_edits(&sides)).join("\n");
            fingerprint.text_hash = Some(hash_unless_empty(&names));
        }
        if version > 1 {
            fingerprint.attribute_hashes = attribute_hashes(&common, fine.as_ref());
        }
        Self { attributes: common.into_attribute_names(), redacted, ..fingerprint }
    }
}

/// A short hash of `text`, or an empty string if `text` is empty.
fn hash_unless_empty(text: &str) -> String {
    short_hash(text, if text.is_empty() { 0 } else { FORMAT_HASH_DIGITS })
}

/// The attributes that plan text shows as changed, although their values compare equal.
fn attributes_with_unprinted_edits(sides: &BeforeAfter) -> BTreeSet<String> {
    let has_unprinted_edit = |key: &&String| {
        sides.annotations.at(|| PathStep::Key((*key).clone())).may_have_unprinted_edit()
    };
    sides.annotations.keys().filter(has_unprinted_edit).cloned().collect()
}

/// The value of `Fingerprint::attribute_hashes`.
fn attribute_hashes(common: &HashInput, fine: Option<&HashInput>) -> BTreeMap<String, String> {
    let texts = || [Some(common), fine].into_iter().flatten();
    let digits =
        |name| texts().map(|text| short_hash(text.text_of(name), ATTRIBUTE_DIGITS)).collect();
    fine.unwrap_or(common).by_attribute.keys().map(|name| (name.clone(), digits(name))).collect()
}

/// A hash of an object's values before a change, without its secrets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OldValues {
    hash: String,
    #[serde(flatten)]
    redacted: RedactedPaths,
}

impl OldValues {
    /// `None` if the input does not hold all of the old values.
    pub fn new(change: &Change, secrets: &Secrets) -> Option<Self> {
        let normalized = NormalizedChange::from_old_values(change, secrets)?;
        // Strings that hold a secret are left out whole. A later plan may not know that secret,
        // would not mask it, and so would get another hash.
        let mut redacted = RedactedPaths::default();
        redacted.hide_fully(RedactedPaths::new(&normalized));
        Some(Self { hash: hash(&encode::hash_input(&normalized, &redacted).all), redacted })
    }

    /// Whether `change` is known to start from other values.
    pub fn differ_from(&self, change: &Change, secrets: &Secrets) -> bool {
        NormalizedChange::from_old_values(change, secrets.for_hash_of(change))
            .is_some_and(|now| hash(&encode::hash_input(&now, &self.redacted).all) != self.hash)
    }
}

#[cfg(test)]
mod tests;
