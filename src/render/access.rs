//! Renders the rows of access: as sentences in the tree and the pane, and as the cells of a table.

use super::cause::{indented, section};
use super::{Line, PaneRow, Tone};
use crate::analysis::Analysis;
use crate::insight::{AccessChange, AccessEdit};
use crate::plan::ChangeId;

/// The pane lists no more rows of one change than this. The view has them all.
const MAX_ROWS: usize = 30;

/// One row of access, in words.
pub struct AccessCells {
    pub is_high_risk: bool,
    pub verb: &'static str,
    pub who: String,
    pub actions: Vec<String>,
    pub resources: Vec<String>,
    pub conditions: Vec<String>,
    tone: Tone,
}

impl AccessCells {
    pub const HEADINGS: [&str; 5] = ["Who", "Change", "What", "On", "Resource"];

    /// The row at `index` of the change `id`.
    pub fn new(analysis: &Analysis, id: ChangeId, index: usize) -> Self {
        let assessment = analysis.current_assessment(id);
        let row @ AccessChange { edit, traits, .. } = &assessment.access[index];
        let is_high_risk = assessment.risk.is_high_for_row(index);
        let who = match &*row.who {
            "" if *edit == AccessEdit::Unknown => "it".to_owned(),
            "" => "its holder".to_owned(),
            "*" if !traits.port => "anyone".to_owned(),
            who if traits.outbound => format!("out to {who}"),
            who => who.to_owned(),
        };
        let (actions, resources) = match edit {
            AccessEdit::Unknown => (row.resources.clone(), Vec::new()),
            _ => (row.actions.clone(), row.resources.clone()),
        };
        let (verb, tone) = match edit {
            AccessEdit::Gains if traits.is_uncertain => ("may gain", Tone::Warning),
            AccessEdit::Gains => ("gains", Tone::Warning),
            AccessEdit::Loses => ("loses", Tone::Muted),
            AccessEdit::IsDenied => ("is denied", Tone::Muted),
            AccessEdit::IsNoLongerDenied => ("is no longer denied", Tone::Warning),
            AccessEdit::Unknown => ("gets an unknown", Tone::Warning),
        };
        let tone = if is_high_risk { Tone::Danger } else { tone };
        Self {
            is_high_risk,
            verb,
            who,
            actions,
            resources,
            conditions: row.conditions.clone(),
            tone,
        }
    }

    pub fn verb_line(&self) -> Line {
        Line::styled(self.verb, self.tone.bold())
    }

    /// `role app gains s3:GetObject on arn:aws:s3:::logs/*`
    pub fn sentence(&self) -> Line {
        let part = |word: &str, texts: &[String], separator| match texts {
            [] => Line::default(),
            _ => Line::styled(word, Tone::Muted).with(&texts.join(separator), Tone::Plain),
        };
        let parts = [
            Line::styled(&self.who, Tone::Plain),
            self.verb_line(),
            Line::styled(&self.actions.join(", "), Tone::Name),
            part("on ", &self.resources, ", "),
            part("if ", &self.conditions, " and "),
        ];
        Line::joined(parts, " ")
    }
}

/// The rows below a diff that say what access the change `id` changes.
pub fn access_rows(analysis: &Analysis, id: ChangeId) -> Vec<PaneRow> {
    let count = analysis.current_assessment(id).access.len();
    let row = |index| AccessCells::new(analysis, id, index).sentence();
    let rest = (count > MAX_ROWS).then(|| {
        Line::styled(&format!("⋯ {} more in the access view", count - MAX_ROWS), Tone::Muted)
    });
    section(
        "Access",
        (0..count.min(MAX_ROWS)).map(row).chain(rest).map(|line| indented(1, line)).collect(),
    )
}
