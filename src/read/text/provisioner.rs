//! Finds the end of a provisioner's output within its error. The error quotes all that the
//! provisioner printed, and that can imitate any other line.

use std::collections::HashMap;

use super::lines::Lines;
use crate::plan::Address;

/// Over how many lines the engine may wrap a command.
const MAX_COMMAND_LINES: usize = 500;

/// What the provisioners of each resource have printed. Whitespace is dropped, since line wrapping
/// changes it.
#[derive(Default)]
pub struct ProvisionerOutput(HashMap<Address, String>);

impl ProvisionerOutput {
    /// Records a line such as `ADDRESS (local-exec): text`.
    pub fn record(&mut self, address: Address, line: &str) {
        let text = line.split_once("-exec): ").map_or("", |(_, text)| text);
        if !text.starts_with("Executing: ") {
            self.0.entry(address).or_default().extend(text.split_whitespace());
        }
    }

    /// Consumes and returns the failed command and its output, if they begin at the next line.
    /// `address` gives the resource that the error is about.
    pub fn read_failed_command<'a>(
        &self,
        address: impl FnOnce() -> Option<Address>,
        lines: &mut Lines<'a>,
    ) -> Option<Vec<&'a str>> {
        lines.peek().filter(|line| line.trim_start().starts_with("Error running command '"))?;
        let output_at =
            lines.clone().take(MAX_COMMAND_LINES).position(|line| line.contains("Output:"))?;
        let mut quoted: Vec<_> = lines.take(output_at + 1).collect();
        // A line belongs to the output if it is found in the recorded text, after the lines before
        // it.
        let mut unmatched = address().and_then(|at| self.0.get(&at)).map_or("", String::as_str);
        let mut match_printed = |line: &str| {
            let text: String = line.split_whitespace().collect();
            unmatched.find(&text).map(|at| unmatched = &unmatched[at + text.len()..]).is_some()
        };
        // The output begins on the same line as `Output:`.
        match_printed(quoted[output_at].split_once("Output:")?.1);
        quoted.extend(std::iter::from_fn(|| lines.next_if(&mut match_printed)));
        Some(quoted)
    }
}
