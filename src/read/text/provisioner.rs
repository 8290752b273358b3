//! Finds the end of a provisioner's output within its error. The error quotes all that the
//! provisioner printed, and that can imitate any other line.

use std::collections::HashMap;

use super::lines::Lines;
use crate::plan::Address;

/// Over how many lines the engine may wrap a command.
const MAX_COMMAND_LEN: usize = 500;

/// What the provisioners of each resource have printed. Whitespace is dropped, since line wrapping
/// changes it.
#[derive(Default)]
pub struct ProvisionerOutput(HashMap<Address, String>);

impl ProvisionerOutput {
    /// Records a line such as `ADDRESS (local-exec): text`.
    pub fn note(&mut self, address: Address, line: &str) {
        let text = line.split_once("-exec): ").map_or("", |(_, text)| text);
        if !text.starts_with("Executing: ") {
            self.0.entry(address).or_default().extend(text.split_whitespace());
        }
    }

    /// Consumes and returns the failed command and its output, if they begin at the next line.
    pub fn quotation<'a>(
        &self,
        address: impl FnOnce() -> Option<Address>,
        lines: &mut Lines<'a>,
    ) -> Option<Vec<&'a str>> {
        lines.peek().filter(|line| line.trim_start().starts_with("Error running command '"))?;
        let last = lines.clone().take(MAX_COMMAND_LEN).position(|line| line.contains("Output:"))?;
        let mut quoted: Vec<_> = lines.take(last + 1).collect();
        let mut rest = address().and_then(|at| self.0.get(&at)).map_or("", String::as_str);
        let mut was_printed = |line: &str| {
            let text: String = line.split_whitespace().collect();
            rest.find(&text).map(|at| rest = &rest[at + text.len()..]).is_some()
        };
        was_printed(quoted[last].split_once("Output:")?.1);
        quoted.extend(std::iter::from_fn(|| lines.next_if(&mut was_printed)));
        Some(quoted)
    }
}
