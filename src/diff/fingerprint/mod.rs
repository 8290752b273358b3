//! Identifies a change in a way that holds for every form of its plan. Marks store the hashes, so
//! any edit in this folder that alters one needs a new `VERSION`, with this one kept for old marks.

mod blinds;
mod equality;
mod specimen;
mod writer;

use serde::{Deserialize, Serialize};

pub use equality::{are_equal, as_told, make_the_same_edit};

use super::Secrets;
use crate::plan::Change;
use blinds::Blinds;
use specimen::{Grain, Specimen};
use writer::{Digest, digest};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub version: u32,
    pub hash: String,
    /// Also covers what plan text does not tell. Text has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fine_hash: Option<String>,
    /// The names of the attributes that change, by which a difference is explained.
    pub attributes: Vec<String>,
    #[serde(flatten)]
    blinds: Blinds,
}

impl Fingerprint {
    /// `invocations` are those that the change sets off.
    pub fn of(change: &Change, invocations: &[&Change], secrets: &Secrets) -> Self {
        Self::take(change, invocations, secrets, None)
    }

    /// Of another change, looked at in the same way. It is for comparing, and must not be stored.
    pub fn retaken(&self, change: &Change, invocations: &[&Change], secrets: &Secrets) -> Self {
        Self::take(change, invocations, secrets, Some(self.blinds.clone()))
    }

    pub fn matches(&self, other: &Self) -> bool {
        let fine = self.fine_hash.as_ref().zip(other.fine_hash.as_ref());
        self.version == other.version
            && self.hash == other.hash
            && fine.is_none_or(|(own, other)| own == other)
    }

    fn take(
        change: &Change,
        invocations: &[&Change],
        secrets: &Secrets,
        blinds: Option<Blinds>,
    ) -> Self {
        let specimen = |sides, grain| Specimen::new(change, sides, invocations, secrets, grain);
        let sides = change.body.sides();
        let fine = match Grain::finest(change) {
            Grain::Common => None,
            Grain::Fine => Some(specimen(sides.clone(), Grain::Fine)),
        };
        let common = specimen(sides, Grain::Common);
        let blinds = blinds.unwrap_or_else(|| Blinds::of(&common));
        let Digest { hash, attributes } = digest(&common, &blinds);
        let fine_hash = fine.map(|fine| digest(&fine, &blinds).hash);
        Self { version: VERSION, hash, fine_hash, attributes, blinds }
    }
}

#[cfg(test)]
mod tests;
