//! What lets the marks of two writers be merged, in either order, with nothing lost.
//!
//! Each rejection and each note has an id. A writer who overrides or deletes one lists its id as
//! withdrawn, and can only list those that they have seen. So if Ann rejects a change while Bob
//! approves it, the rejection stands. If Bob then sees it and approves again, it is withdrawn.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;
use crate::diff::short_hash;
use crate::unix;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// One more than that of the verdict which this one replaced.
    revision: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    rejections: BTreeSet<Id>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    withdrawn: BTreeSet<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub by: String,
    pub text: String,
    id: Id,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Id(String);

impl Id {
    fn random() -> Self {
        Self(format!("{:012x}", RandomState::new().hash_one(()) >> 16))
    }

    /// Every reader of one entry gives it the same.
    fn of(entry: &str) -> Self {
        Self(short_hash(entry, 12))
    }
}

/// Who marks and writes notes.
pub fn reviewer() -> String {
    unix::user_name().unwrap_or_else(|| "unknown".to_owned())
}

impl History {
    /// Records a verdict that is given in view of all that came before.
    pub fn decide(&mut self, verdict: Verdict) {
        self.revision = self.revision.saturating_add(1);
        self.withdrawn.append(&mut self.rejections);
        if verdict == Verdict::Rejected {
            self.rejections.insert(Id::random());
        }
    }

    pub fn note_by(&self, author: &str) -> Option<&str> {
        self.notes.iter().rfind(|note| note.by == author).map(|note| &*note.text)
    }

    /// Replaces the note of `author`. An empty `text` deletes it.
    pub fn annotate(&mut self, author: &str, text: &str) {
        let replaced = self.notes.extract_if(.., |note| note.by == author);
        self.withdrawn.extend(replaced.map(|note| note.id));
        if !text.is_empty() {
            self.notes.push(Note {
                by: author.to_owned(),
                text: text.to_owned(),
                id: Id::random(),
            });
        }
    }

    /// Makes `notes` the only ones, also those that have been withdrawn since.
    pub fn reset_notes(&mut self, notes: &[Note]) {
        if self.notes != notes {
            self.withdrawn.extend(self.notes.drain(..).map(|note| note.id));
            self.notes.extend(notes.iter().map(|note| Note { id: Id::random(), ..note.clone() }));
        }
    }

    /// Takes in the history of another mark of the same change, and returns whether that mark's
    /// verdict prevails: a rejection that stands, or else the later verdict, or else no approval.
    pub fn merge(&mut self, own: Verdict, other: &Self, others: Verdict) -> bool {
        self.withdrawn.extend(other.withdrawn.iter().cloned());
        let rank = |history: &Self, verdict| {
            let stands = !history.rejections.is_subset(&self.withdrawn);
            let is_overridden = verdict == Verdict::Rejected && !stands;
            (stands, !is_overridden, history.revision, verdict != Verdict::Approved)
        };
        let prevails = rank(other, others) > rank(self, own);
        self.revision = self.revision.max(other.revision);
        self.rejections = &(&self.rejections | &other.rejections) - &self.withdrawn;
        for note in &other.notes {
            if self.notes.iter().all(|own| own.id != note.id) {
                self.notes.push(note.clone());
            }
        }
        self.notes.retain(|note| !self.withdrawn.contains(&note.id));
        prevails
    }

    /// Fills in what an entry lacks that is of format 1, or whose verdict was edited by hand.
    pub fn complete(&mut self, verdict: Verdict, by: &str, at: &str, note: Option<String>) {
        if verdict != Verdict::Unreviewed {
            self.revision = self.revision.max(1);
        }
        if verdict != Verdict::Rejected {
            self.rejections.clear();
        } else if self.rejections.is_empty() {
            self.rejections.insert(Id::of(&format!("{by} {at} {}", self.revision)));
        }
        if let Some(text) = note {
            self.notes.push(Note {
                id: Id::of(&format!("{by} {at} {text}")),
                by: by.to_owned(),
                text,
            });
        }
    }
}
