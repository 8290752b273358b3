//! What the output of one `plan` or `apply` says of how it went.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::run::{Progress, Stage, Work};
use crate::plan::Address;

#[derive(Default)]
pub struct Piped {
    /// Whether a plan ran to its end.
    pub planned: bool,
    /// Whether an apply ran to its end.
    pub applied: bool,
    /// Whether Terragrunt logged an error after that end, such as that of a hook.
    pub failed_afterwards: bool,
    /// Whether Terragrunt warned that it used a dependency's `mock_outputs`.
    pub used_mocks: bool,
    /// Whether an apply began to work on any object.
    pub began: bool,
    /// The objects that an apply has created, changed, imported or destroyed.
    pub changed: HashSet<Address>,
}

static TERRAGRUNT_ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^[0-9:.]+ +ERROR |level"?[=:]"?error"#).unwrap());

impl Piped {
    /// The engine's text or its `-json` events, with Terragrunt's log between the lines.
    pub fn of(output: &[u8]) -> Self {
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(output)).to_string();
        let mut piped = Self::default();
        for line in text.lines() {
            let event =
                line.starts_with('{').then(|| serde_json::from_str::<serde_json::Value>(line).ok());
            piped.note(
                event.flatten().as_ref().and_then(|e| e["@message"].as_str()).unwrap_or(line),
            );
        }
        piped
    }

    fn note(&mut self, line: &str) {
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        self.failed_afterwards |= (self.planned || self.applied) && TERRAGRUNT_ERROR.is_match(line);
        self.planned |=
            starts(&["Saved the plan to:", "No changes. ", "Plan: ", "Changes to Outputs:"]);
        self.applied |= starts(&["Apply complete!", "Destroy complete!"]);
        self.used_mocks |= line.contains("mock outputs provided");
        match Progress::parse(line) {
            Some(Progress { stage: Stage::Began(work), .. }) => self.began |= work != Work::Read,
            Some(Progress { stage: Stage::Finished(work), address, .. }) if work != Work::Read => {
                self.changed.insert(address);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_apply_tells_what_it_changed() {
        let piped = Piped::of(
            b"\x1b[1ma.one: Creating...\x1b[0m\na.two: Creating...\n\
              a.two (local-exec): Apply complete!\na.one: Creation complete after 0s\n",
        );
        assert!(piped.began && !piped.applied);
        assert_eq!(piped.changed, [Address::new("a.one")].into());
    }

    #[test]
    fn an_apply_ends_in_text_or_in_an_event_and_a_hook_may_fail_after_it() {
        assert!(Piped::of(br#"{"@message":"Apply complete! Resources: 1 added."}"#).applied);
        let piped = Piped::of(b"Apply complete!\n12:00:01.000 ERROR  Error running hook\n");
        assert!(piped.applied && piped.failed_afterwards);
    }
}
