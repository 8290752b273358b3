//! The headings and explanations of the tree's sections, such as Outputs and Drift.

use crate::analysis::Section;
use crate::plan::Subject;

pub fn section_name(section: Section) -> &'static str {
    match section {
        Section::Of(Subject::Resource) => "Resources",
        Section::Of(Subject::Invocation) => "Actions",
        Section::Lost => "Destroyed and not created again",
        Section::Of(Subject::Step) => "Steps of the apply",
        Section::Of(Subject::Deferred) => "Deferred",
        Section::Of(Subject::Output) => "Outputs",
        Section::Of(Subject::Drift) => "Drift",
        Section::Refreshed => "Refreshed, only null vs empty",
        Section::Warnings => "Warnings",
    }
}

pub fn subject_name(subject: Subject) -> &'static str {
    section_name(Section::Of(subject))
}

pub fn explanation(section: Section) -> &'static str {
    match section {
        Section::Of(Subject::Drift) => {
            "These were changed by hand or by another tool. They need no approval."
        }
        Section::Of(Subject::Output) => "Outputs follow from the changes. They need no approval.",
        Section::Lost => {
            "The apply destroyed these to replace them, and stopped before the new ones were made."
        }
        Section::Of(Subject::Step) => {
            "The log lacks the plan, so it cannot tell what never started."
        }
        Section::Of(Subject::Deferred) => "These are put off to a later plan.",
        Section::Of(_) => "An action that a change triggers is approved with that change.",
        Section::Refreshed => "Providers often read null back as an empty value. That is no drift.",
        Section::Warnings => "These did not stop the run.",
    }
}
