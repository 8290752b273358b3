//! Reads the output of one `plan -json` or `apply -json` line by line, while it runs.

use std::collections::{BTreeMap, VecDeque};

use super::run::{ProgressLine, Stage};
use super::stream::StreamEvent;
use super::terragrunt;
use crate::plan::{Address, ApplyLog, Diagnostic, Operation, Severity, Unmasked};

/// How many of the last lines that are not events are kept, to explain a failure.
const MAX_PLAIN_LINES: usize = 40;

/// The summary of the error for a variable without a value. Only its detail names the variable.
const MISSING_VARIABLE: &str = "No value for required variable";
const HOW_TO_GIVE_VARIABLES: &str =
    "Give variables after --, as in `tfsift apply -- -var-file=prod.tfvars`, or as TF_VAR_NAME.";

/// What to do about the errors whose own text does not say. Each is found by the start of its
/// summary.
const REMEDIES: &[(&str, &str)] = &[
    (
        "Error acquiring the state lock",
        "Try again when the other run has ended, or wait for it with \
         `tfsift apply -- -lock-timeout=10m`.",
    ),
    (
        "Saved plan is stale",
        "Nothing was applied. In a new plan, your marks hold for the changes that are the same.",
    ),
    (
        "Too many command line arguments",
        "Write each option as one word, such as \"-var=size=2\", also in Terragrunt's \
         extra_arguments. PowerShell splits an option at a dot unless it is quoted.",
    ),
];

/// What one process has reported so far.
#[derive(Default)]
pub struct Transcript {
    pub diagnostics: Unmasked<Vec<Diagnostic>>,
    pub has_error: bool,
    pub apply: ApplyLog,
    /// The values of the outputs after an apply, as JSON. Sensitive ones are left out.
    pub outputs: BTreeMap<String, Unmasked<String>>,
    /// Whether Terragrunt has warned that it used a dependency's `mock_outputs`.
    pub used_mocks: bool,
    plain_lines: VecDeque<String>,
}

/// One line of output.
pub struct TranscriptLine {
    /// The line in words. For a diagnostic, that takes several lines.
    pub text: Unmasked<String>,
    pub topic: Topic,
}

/// What a line is about.
#[derive(Debug, PartialEq)]
pub enum Topic {
    /// The object at this address is being refreshed.
    Refresh(Address),
    /// An operation at this address has started, goes on, or has ended.
    Operation(Address),
    /// The engine has not got the lock on the state at once.
    Lock,
    /// The output of a provisioner or an action, or a notice such as that of an interrupt.
    Progress,
    /// What tfsift shows in its own way, such as the planned changes and the diagnostics, and all
    /// that is not an event.
    Other,
}

impl Transcript {
    /// Takes in one line of stdout or stderr.
    pub fn read_line(&mut self, line: &str) -> TranscriptLine {
        let (text, topic) = match StreamEvent::parse(line) {
            Some(event) => self.read_event(event),
            None => (self.read_plain_line(line), Topic::Other),
        };
        TranscriptLine { text: Unmasked::new(text), topic }
    }

    /// Records that the process has failed. Unless it has reported an error itself, one is added
    /// with this `summary` and the last lines that were not events.
    pub fn fail(&mut self, summary: &str) {
        if !std::mem::replace(&mut self.has_error, true) {
            let detail = self.plain_lines.make_contiguous().join("\n");
            self.diagnostics.push(Diagnostic::new(Severity::Error, summary, detail.trim()));
        }
    }

    fn read_event(&mut self, mut event: StreamEvent) -> (String, Topic) {
        if let Some(mut diagnostic) = event.take_diagnostic() {
            // The quoted line of a file of variables, or of a `-var`, may be a secret.
            let location = diagnostic.source.lines().next().unwrap_or_default();
            if location.contains(".tfvars") || location.contains("<value for") {
                diagnostic.source = location.trim_end_matches(':').to_owned();
            }
            let parts = [&*event.message, &diagnostic.source, &diagnostic.detail];
            let text = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n");
            self.add_diagnostic(diagnostic);
            return (text, Topic::Other);
        }
        if event.ends_apply() {
            self.apply.finish(None);
        }
        self.outputs
            .extend(event.take_output_values().map(|(name, value)| (name, Unmasked::new(value))));
        let topic = match (event.take_progress(), &*event.kind) {
            (Some(ProgressLine { address, deposed, id, stage }), _) => match stage {
                Stage::Working(kind, state) => {
                    self.apply.record(address.clone(), Operation { kind, state, deposed, id });
                    Topic::Operation(address)
                }
                _ => Topic::Refresh(address),
            },
            // A stream begins here. If it is the second, Terragrunt is trying again. A plan can
            // succeed then, but an apply that has changed the state cannot.
            (None, "version") if !self.apply.has_begun() => {
                (self.diagnostics, self.has_error) = Default::default();
                self.plain_lines.clear();
                Topic::Other
            }
            (None, "state_lock_acquire") => Topic::Lock,
            (None, kind) if kind == "log" || kind.contains("_progress") => Topic::Progress,
            (None, _) => Topic::Other,
        };
        (event.message, topic)
    }

    fn add_diagnostic(&mut self, mut diagnostic: Diagnostic) {
        let remedy = REMEDIES.iter().find(|(start, _)| diagnostic.summary.starts_with(start));
        if let Some((_, remedy)) = remedy.filter(|_| !self.apply.has_begun()) {
            diagnostic.detail = format!("{}\n\n{remedy}", diagnostic.detail.trim_end());
        }
        if diagnostic.summary == MISSING_VARIABLE
            && let Some(name) = diagnostic.detail.split('"').nth(1)
        {
            diagnostic.summary = format!("{MISSING_VARIABLE} {name}");
            (diagnostic.detail, diagnostic.source) =
                (HOW_TO_GIVE_VARIABLES.to_owned(), String::new());
        }
        self.has_error |= diagnostic.severity == Severity::Error;
        self.diagnostics.push(diagnostic);
    }

    fn read_plain_line(&mut self, line: &str) -> String {
        // A line that begins as an event is damaged, and may hold any value.
        if StreamEvent::is_damaged(line) {
            return "(an event that cannot be read)".to_owned();
        }
        let text = anstream::adapter::strip_str(line).to_string();
        self.used_mocks |= terragrunt::warns_of_mocks(&text);
        if self.plain_lines.len() == MAX_PLAIN_LINES {
            self.plain_lines.pop_front();
        }
        self.plain_lines.push_back(text.clone());
        text
    }
}
