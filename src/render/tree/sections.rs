//! The headings and explanations of the tree's sections, such as Outputs and Drift.

use crate::analysis::OutlineSection;
use crate::plan::Section;

/// The heading of a section of the tree.
pub fn outline_section_name(section: OutlineSection) -> &'static str {
    match section {
        OutlineSection::Plan(Section::Resource) => "Resources",
        OutlineSection::Plan(Section::Invocation) => "Actions",
        OutlineSection::NotRecreated => "Destroyed and not created again",
        OutlineSection::Plan(Section::ApplyStep) => "Steps of the apply",
        OutlineSection::Plan(Section::Deferred) => "Deferred",
        OutlineSection::Plan(Section::Output) => "Outputs",
        OutlineSection::Plan(Section::Drift) => "Drift",
        OutlineSection::Refreshed => "Refreshed, only null vs empty",
        OutlineSection::Warnings => "Warnings",
        OutlineSection::UnchangedStacks => "Stacks without changes",
    }
}

/// The heading of a section of a plan, which is the same as in the tree.
pub fn section_name(section: Section) -> &'static str {
    outline_section_name(OutlineSection::Plan(section))
}

/// The sentence that the pane shows when the cursor is on the heading of a section.
pub fn explanation(section: OutlineSection) -> &'static str {
    match section {
        OutlineSection::Plan(Section::Drift) => {
            "These were changed by hand or by another tool. They need no approval."
        }
        OutlineSection::Plan(Section::Output) => {
            "Outputs follow from the changes. They need no approval."
        }
        OutlineSection::NotRecreated => {
            "The apply destroyed these to replace them, and stopped before the new ones were made."
        }
        OutlineSection::Plan(Section::ApplyStep) => {
            "The log lacks the plan, so it cannot tell what never started."
        }
        OutlineSection::Plan(Section::Deferred) => "These are put off to a later plan.",
        // This is `Section::Invocation`. Resources have no heading in the tree.
        OutlineSection::Plan(_) => "An action that a change triggers is approved with that change.",
        OutlineSection::Refreshed => {
            "Providers often read null back as an empty value. That is not real drift."
        }
        OutlineSection::UnchangedStacks => "These were planned, and nothing in them changes.",
        OutlineSection::Warnings => "These did not stop the run.",
    }
}
