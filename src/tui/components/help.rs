//! The help screen, built from the key table.

use crate::query::{EXAMPLES, SYNTAX};
use crate::render::{Line, Tone};
use crate::tui::input::{Keymap, TOPICS, Topic};

/// The width of one topic's column.
const TOPIC_WIDTH: usize = 38;
/// The room for a binding's keys, and for an example query, before their explanations.
const KEYS_WIDTH: usize = 9;
const QUERY_WIDTH: usize = 25;

const SIGNS: &[&str] = &[
    "+ create    ~ update    - destroy    -/+ replace    +/- replace, new first",
    ". forget    → move      ← import     <= read        » invoke",
    "-→+ a delete and a create that are probably a rename",
    "+/. ./+ replace, and forget the old object          ? an unknown action",
    "✓ approved  ✗ rejected  ● some of each              ◐ partly reviewed",
    "↳ pulled in by what is approved                     ≠ stale   ! high risk",
];

pub fn lines(keymap: &Keymap, width: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for topics in TOPICS.chunks((width / TOPIC_WIDTH).max(1)) {
        let columns: Vec<_> = topics.iter().map(|each| topic(each, keymap)).collect();
        for row in 0..=columns.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::default();
            for (n, cell) in columns.iter().enumerate().filter_map(|(n, c)| Some((n, c.get(row)?)))
            {
                line.pad_to(n * TOPIC_WIDTH);
                line.append(cell.clone());
            }
            lines.push(line);
        }
    }
    lines.push(Line::styled("Search", Tone::Plain.bold()));
    lines.push(Line::styled(SYNTAX, Tone::Muted));
    lines.extend(EXAMPLES.iter().map(|example| entry(example.query, QUERY_WIDTH, example.finds)));
    lines.extend([Line::default(), Line::styled("Signs", Tone::Plain.bold())]);
    lines.extend(SIGNS.iter().map(|signs| Line::styled(signs, Tone::Plain)));
    lines
}

fn topic(topic: &Topic, keymap: &Keymap) -> Vec<Line> {
    let keys = topic.bindings.iter().map(|binding| {
        let names: Vec<_> = keymap.names(binding.command).collect();
        entry(&names.join(" "), KEYS_WIDTH, binding.help)
    });
    std::iter::once(Line::styled(topic.name, Tone::Plain.bold())).chain(keys).collect()
}

fn entry(typed: &str, width_of_typed: usize, meaning: &str) -> Line {
    Line::styled(&format!("{typed:<width_of_typed$}"), Tone::Accent).with(meaning, Tone::Plain)
}
