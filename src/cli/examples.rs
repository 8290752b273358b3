//! The examples in `--help` and in the manual page.

/// A command line, and what it does.
pub struct UsageExample {
    pub line: &'static str,
    pub does: &'static str,
}

const fn example(does: &'static str, line: &'static str) -> UsageExample {
    UsageExample { line, does }
}

#[rustfmt::skip]
pub const EXAMPLES: &[UsageExample] = &[
    example("Explore a plan that is built in", "tfsift --demo"),
    example("Plan, review and apply", "tfsift apply -- -var-file=prod.tfvars"),
    example("Apply what has been approved in a saved plan, as a CI job would", "tfsift apply full.tfplan --yes --review review.json"),
    example("Review, approve and export", "terraform plan -out=full.tfplan && tfsift full.tfplan"),
    example("Keep the plan's options in the exported script", "tfsift full.tfplan -- -var-file=prod.tfvars"),
    example("Look at a run, with its errors", "terraform plan 2>&1 | tfsift"),
    example("Plan again with what you approve", "tfsift full.tfplan | xargs -r terraform plan -out=reviewed.tfplan"),
    example("List what is destroyed", "tfsift show full.tfplan --summary --filter action:destroy"),
    example("Write a report for a pull request", "tfsift show full.tfplan --format markdown --max-bytes 60000"),
    example("Approve what changes only tags", "tfsift mark approve full.tfplan --filter only:tags,tags_all"),
    example("Spend the approvals of a plan that you have applied", "tfsift mark applied full.tfplan"),
    example("Target what can be planned without a destroy", "tfsift targets full.tfplan --filter '!action:destroy' --trim"),
    example("Ask what a target would plan", "tfsift targets full.tfplan --target module.network"),
    example("Make sure that a new plan holds only what you approved", "tfsift check reviewed.tfplan --against full.tfplan"),
    example("Fail a CI job on a high risk", "tfsift check full.tfplan --deny risk:high"),
    example("Install completions", "tfsift completions fish > ~/.config/fish/completions/tfsift.fish"),
    example("Read the manual page", "tfsift man > tfsift.1 && man ./tfsift.1"),
];

/// The examples for the help of `command`, or with `None` for the help of the explorer.
pub fn help(command: Option<&str>) -> String {
    let is_own = |example: &&UsageExample| {
        let mut words = example.line.split(' ').skip_while(|word| *word != "tfsift");
        words.nth(1).filter(|word| word.chars().all(char::is_alphabetic)) == command
    };
    let entry = |UsageExample { line, does }: &UsageExample| format!("\n  # {does}\n  {line}");
    format!("Examples:{}", EXAMPLES.iter().filter(is_own).map(entry).collect::<Vec<_>>().join("\n"))
}
