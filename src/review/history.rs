//! The history in each mark, which lets the marks of two reviewers be merged in either order with
//! nothing lost.
//!
//! Each rejection and each note has an id. A reviewer who overrides or deletes one lists its id as
//! withdrawn, and can only list those that they have seen. So if one reviewer rejects a change
//! while another approves it, the rejection stands. If the second then sees the rejection and
//! approves again, it is withdrawn.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::verdict::Verdict;
use crate::diff::short_hash;
use crate::os;

/// The notes of one change, and the record of its rejections. The field names are keys in the
/// review file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// Counts the verdicts given so far, so that the mark with more wins a merge.
    revision: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// The rejections that stand.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    rejections: BTreeSet<HistoryId>,
    /// The rejections and notes that have been overridden or deleted.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    withdrawn: BTreeSet<HistoryId>,
}

/// A reviewer's comment on a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub by: String,
    pub text: String,
    id: HistoryId,
}

/// Identifies one rejection or note across copies of a review file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct HistoryId(String);

impl HistoryId {
    /// The length of an id, in hex digits.
    const DIGITS: usize = 12;

    fn random() -> Self {
        // Each `RandomState` has random keys. The shift leaves 48 bits, which is 12 hex digits.
        Self(format!("{:012x}", RandomState::new().hash_one(()) >> 16))
    }

    /// An id for an entry that was stored without one. It is a hash, so every reader of the file
    /// derives the same id.
    fn from_content(entry: &str) -> Self {
        Self(short_hash(entry, Self::DIGITS))
    }
}

/// The name of the current user, which is stored with their marks and notes.
pub fn reviewer() -> String {
    os::user_name().unwrap_or_else(|| "unknown".to_owned())
}

impl History {
    /// Records a new verdict. Its author has seen the rejections so far, so those are withdrawn.
    pub fn decide(&mut self, verdict: Verdict) {
        self.revision = self.revision.saturating_add(1);
        self.withdrawn.append(&mut self.rejections);
        if verdict == Verdict::Rejected {
            self.rejections.insert(HistoryId::random());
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
                id: HistoryId::random(),
            });
        }
    }

    /// Replaces all notes with `notes`. They get new ids, since their old ones may have been
    /// withdrawn.
    pub fn reset_notes(&mut self, notes: &[Note]) {
        if self.notes != notes {
            self.withdrawn.extend(self.notes.drain(..).map(|note| note.id));
            self.notes
                .extend(notes.iter().map(|note| Note { id: HistoryId::random(), ..note.clone() }));
        }
    }

    /// Merges in the history of another mark of the same change, and returns whether that mark's
    /// verdict wins. A rejection that stands wins first. Then a withdrawn rejection loses, then the
    /// higher revision wins, and last the verdict that is not an approval.
    pub fn merge(&mut self, ours: Verdict, other: &Self, theirs: Verdict) -> bool {
        self.withdrawn.extend(other.withdrawn.iter().cloned());
        let rank = |history: &Self, verdict| {
            let rejection_stands = !history.rejections.is_subset(&self.withdrawn);
            let is_overridden = verdict == Verdict::Rejected && !rejection_stands;
            // Tuples compare field by field. A withdrawn rejection loses, whatever its revision.
            (rejection_stands, !is_overridden, history.revision, verdict != Verdict::Approved)
        };
        let theirs_wins = rank(other, theirs) > rank(self, ours);
        self.revision = self.revision.max(other.revision);
        self.rejections = &(&self.rejections | &other.rejections) - &self.withdrawn;
        for note in &other.notes {
            if self.notes.iter().all(|existing| existing.id != note.id) {
                self.notes.push(note.clone());
            }
        }
        self.notes.retain(|note| !self.withdrawn.contains(&note.id));
        theirs_wins
    }

    /// Fills in the history of a mark from version 1 of the file format, or of one whose verdict
    /// was edited by hand. The arguments are fields of that mark.
    pub fn fill_in_missing(&mut self, verdict: Verdict, by: &str, at: &str, note: Option<String>) {
        if verdict != Verdict::Unreviewed {
            self.revision = self.revision.max(1);
        }
        if verdict != Verdict::Rejected {
            self.rejections.clear();
        } else if self.rejections.is_empty() {
            self.rejections
                .insert(HistoryId::from_content(&format!("{by} {at} {}", self.revision)));
        }
        if let Some(text) = note {
            self.notes.push(Note {
                id: HistoryId::from_content(&format!("{by} {at} {text}")),
                by: by.to_owned(),
                text,
            });
        }
    }
}
