//! The symbols for actions and edits, such as `+` and `-/+`. They are Terraform's own wherever it
//! has one.

use super::{Line, Tone};
use crate::diff::Edit;
use crate::plan::{Action, Change, Counts, Kind, Replacement, Severity};

/// A symbol and its colour.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub text: &'static str,
    pub tone: Tone,
}

impl Symbol {
    pub fn of_kind(kind: Kind) -> Self {
        let (text, tone) = match kind {
            Kind::Create => ("+", Tone::Added),
            Kind::Update => ("~", Tone::Changed),
            Kind::Replace => ("-/+", Tone::Replaced),
            Kind::Delete => ("-", Tone::Removed),
            Kind::Forget => (".", Tone::Replaced),
            Kind::Move => ("→", Tone::Accent),
            Kind::Import => ("←", Tone::Accent),
            Kind::Read => ("<=", Tone::Accent),
            Kind::Invoke => ("»", Tone::Replaced),
            Kind::Other => ("?", Tone::Danger),
        };
        Self { text, tone }
    }

    pub fn of_change(change: &Change) -> Self {
        let symbol = Self::of_kind(change.kind().unwrap_or(Kind::Other));
        let text = match change.action {
            Action::Replace(Replacement::CreateFirst) => "+/-",
            Action::Replace(Replacement::CreateThenForget) => "+/.",
            Action::Replace(Replacement::ForgetThenCreate) => "./+",
            _ => symbol.text,
        };
        Self { text, ..symbol }
    }

    pub fn of_edit(edit: Edit) -> Self {
        match edit {
            Edit::Same => Self { text: " ", tone: Tone::Plain },
            Edit::Added => Self::of_kind(Kind::Create),
            Edit::Removed => Self::of_kind(Kind::Delete),
            Edit::Changed => Self::of_kind(Kind::Update),
        }
    }

    pub fn of_severity(severity: Severity) -> Self {
        let (text, tone) = match severity {
            Severity::Error => ("Error", Tone::Danger),
            Severity::Warning => ("Warning", Tone::Warning),
            Severity::Note => ("Note", Tone::Accent),
        };
        Self { text, tone }
    }
}

/// Counts as symbols, such as `+4 ~12 -/+4 -6`.
pub fn counts(counts: Counts, gap: &str) -> Line {
    let count = |(kind, count)| {
        let symbol = Symbol::of_kind(kind);
        Line::of(&format!("{}{count}", symbol.text), symbol.tone)
    };
    Line::joined(counts.present().map(count), gap)
}

/// Counts in words, such as `4 to create, 12 to update`.
pub fn counts_in_words(counts: Counts) -> Line {
    let count = |(kind, count): (Kind, usize)| {
        let words = if kind == Kind::Other { "of an" } else { "to" };
        Line::of(&format!("{count} {words} {}", kind.name()), Symbol::of_kind(kind).tone)
    };
    Line::joined(counts.present().map(count), ", ")
}
