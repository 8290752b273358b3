//! The symbols for actions and edits, such as `+` and `-/+`. They are Terraform's own wherever it
//! has one.

use super::{Line, Tone};
use crate::diff::Edit;
use crate::plan::{Action, Change, ChangeKind, Counts, ReplaceOrder, Severity};

/// A symbol and its tone.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub text: &'static str,
    pub tone: Tone,
}

impl Symbol {
    pub fn from_kind(kind: ChangeKind) -> Self {
        let (text, tone) = match kind {
            ChangeKind::Create => ("+", Tone::Added),
            ChangeKind::Update => ("~", Tone::Changed),
            ChangeKind::Replace => ("-/+", Tone::Replaced),
            ChangeKind::Delete => ("-", Tone::Removed),
            ChangeKind::Forget => (".", Tone::Replaced),
            ChangeKind::Move => ("→", Tone::Accent),
            ChangeKind::Import => ("←", Tone::Accent),
            ChangeKind::Read => ("<=", Tone::Accent),
            ChangeKind::Invoke => ("»", Tone::Replaced),
            ChangeKind::Other => ("?", Tone::Danger),
        };
        Self { text, tone }
    }

    pub fn from_change(change: &Change) -> Self {
        let symbol = Self::from_kind(change.kind().unwrap_or(ChangeKind::Other));
        let text = match change.action {
            Action::Replace(ReplaceOrder::CreateFirst) => "+/-",
            Action::Replace(ReplaceOrder::CreateThenForget) => "+/.",
            Action::Replace(ReplaceOrder::ForgetThenCreate) => "./+",
            _ => symbol.text,
        };
        Self { text, ..symbol }
    }

    pub fn from_edit(edit: Edit) -> Self {
        match edit {
            Edit::Same => Self { text: " ", tone: Tone::Plain },
            Edit::Added => Self::from_kind(ChangeKind::Create),
            Edit::Removed => Self::from_kind(ChangeKind::Delete),
            Edit::Changed => Self::from_kind(ChangeKind::Update),
        }
    }

    /// A severity has a word in place of a symbol.
    pub fn from_severity(severity: Severity) -> Self {
        let (text, tone) = match severity {
            Severity::Error => ("Error", Tone::Danger),
            Severity::Warning => ("Warning", Tone::Warning),
            Severity::Note => ("Note", Tone::Accent),
        };
        Self { text, tone }
    }
}

/// Counts as symbols, such as `+4 ~12 -/+4 -6`.
pub fn counts(counts: Counts, separator: &str) -> Line {
    let count = |(kind, count)| {
        let symbol = Symbol::from_kind(kind);
        Line::styled(&format!("{}{count}", symbol.text), symbol.tone)
    };
    Line::joined(counts.nonzero().map(count), separator)
}

/// Counts in words, such as `4 to create, 12 to update`.
pub fn counts_in_words(counts: Counts) -> Line {
    let count = |(kind, count): (ChangeKind, usize)| {
        // The name of `Other` is a noun phrase, so it cannot follow `to`.
        let words = if kind == ChangeKind::Other { "of an" } else { "to" };
        Line::styled(&format!("{count} {words} {}", kind.name()), Symbol::from_kind(kind).tone)
    };
    Line::joined(counts.nonzero().map(count), ", ")
}
