//! `tfsift check`: succeeds only if a plan is what was reviewed, or holds nothing that is denied.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::ExitStatus;
use crate::analysis::{DenyRule, Violation};
use crate::cli::args::CheckArgs;
use crate::cli::context::{Context, print_query_warnings};
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::print_stderr;
use crate::escape::visible;
use crate::load::Input;
use crate::query::Query;
use crate::read::PipedOutput;
use crate::report;

pub fn run(
    context: &Context,
    args: &CheckArgs,
    piped: Option<&PipedOutput>,
) -> Result<ExitStatus, CliError> {
    ensure_meaningful(context, args)?;
    // A plan that failed has left the file of an earlier one, or none.
    if piped.is_some_and(|piped| !piped.planned || piped.failed_afterwards) {
        print_stderr("check failed: the plan did not run to its end");
        return Ok(ExitStatus::Failure);
    }
    let mut deny_rules = Vec::new();
    for text in &args.deny {
        let query = Query::parse(text, &context.config.filters)?;
        if query.is_empty() {
            return Err(UsageError::EmptyDeny.into());
        }
        deny_rules.push(DenyRule { text: text.clone(), query });
    }
    let mut loaded = context.load(context.stdout_is_terminal)?.loaded;
    context.restore_marks(&mut loaded)?;
    for deny_rule in &deny_rules {
        print_query_warnings(&loaded.validate(&deny_rule.query)?);
    }
    let mut reviewed =
        args.against.as_deref().map(|path| context.loader.load_reviewed(path)).transpose()?;
    if let Some(reviewed) = &mut reviewed {
        context.restore_marks(reviewed)?;
    }
    let mut result = loaded.check(&deny_rules, reviewed.as_ref());
    if piped.is_some_and(|piped| piped.used_mocks) {
        result.violations.push(Violation::MockOutputs);
    }
    if let Some(digest) = &args.digest {
        let reviewed = reviewed.as_ref().unwrap_or(&loaded).plan();
        result.violations.extend(Violation::from_digest(reviewed, digest));
    }

    let mut out = BufWriter::new(io::stdout().lock());
    let lines = report::check_lines(&loaded, &result, !deny_rules.is_empty());
    // A write error is ignored: the exit code must give the answer even if nobody reads the lines.
    let _ = lines.iter().try_for_each(|line| writeln!(out, "{}", visible(line)));
    Ok(if result.violations.is_empty() { ExitStatus::Success } else { ExitStatus::Failure })
}

/// Refuses the arguments with which a check would pass and prove nothing.
fn ensure_meaningful(context: &Context, args: &CheckArgs) -> Result<(), UsageError> {
    if context.global.filter.is_some() {
        return Err(UsageError::CheckWithFilter);
    }
    if let Some(file) = context.global.review.as_ref().filter(|file| !file.exists()) {
        return Err(UsageError::NoReviewFile(file.clone()));
    }
    let canonical = |path: &Path| dunce::canonicalize(path).ok();
    if let Some(reviewed) = args.against.as_deref().and_then(canonical)
        && context
            .loader
            .inputs
            .iter()
            .filter_map(Input::path)
            .filter_map(canonical)
            .any(|path| path == reviewed)
    {
        return Err(UsageError::AgainstItself);
    }
    Ok(())
}
