//! The caption on the rule at the foot of the screen.

use crate::analysis::LoadedPlan;
use crate::render::{self, Line, Tone};
use crate::tui::components::filter::Filter;
use crate::tui::explorer::Explorer;

/// The caption: the filter in force, what the filter hides, and what the approvals
/// pull in.
pub fn caption(explorer: &Explorer, width: usize) -> Line {
    let (loaded, filter) = (explorer.loaded(), &explorer.filter);
    if let Some(error) = &filter.error {
        return Line::styled(&error.to_string(), Tone::Warning);
    }
    let effects = Line::joined([hidden(filter), pulled_in(loaded)], "  ");
    let terms = terms(filter, explorer.mode.is_searching())
        .truncated(width.saturating_sub(effects.width() + 2));
    Line::joined([terms, effects], "  ")
}

/// The filter in words. The query is left out while it is in the search line.
fn terms(filter: &Filter, is_searching: bool) -> Line {
    let mut terms = Vec::new();
    if !is_searching && !filter.query.is_empty() {
        terms.push(format!("/{}", filter.input.value().trim()));
    }
    terms.extend(filter.hidden_classes.iter().map(|class| format!("no {}", class.name())));
    Line::styled(&terms.join(", "), Tone::Accent.bold())
}

fn hidden(filter: &Filter) -> Line {
    let fuzzy = if filter.selection.highlighter.is_fuzzy() { "fuzzy  " } else { "" };
    let line = Line::styled(fuzzy, Tone::Warning);
    match filter.hidden.total() {
        _ if filter.pending => line.with("searching…", Tone::Warning),
        _ if !filter.is_active() => Line::default(),
        0 => line.with("hides no change", Tone::Muted),
        _ => line.with("hides ", Tone::Plain).then(render::counts(filter.hidden, " ")),
    }
}

/// The counts of the pulled-in changes, including those that the filter hides.
fn pulled_in(loaded: &LoadedPlan) -> Line {
    let Some(pull_ins) = loaded.pull_ins.as_ref().filter(|pull_ins| !pull_ins.is_empty()) else {
        return Line::default();
    };
    let counts = loaded.plan().count(pull_ins.keys().copied());
    Line::styled("↳ pulled in ", Tone::Warning).then(render::counts(counts, " "))
}
