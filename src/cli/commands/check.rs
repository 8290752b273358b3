//! `tfsift check`: succeeds only if a plan is what was reviewed, or holds nothing that is denied.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Answer;
use crate::analysis::{Denial, Violation};
use crate::cli::args::CheckArgs;
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::{Context, print_query_warnings};
use crate::cli::output::remark;
use crate::escape::visible;
use crate::load::Input;
use crate::query::Query;
use crate::read::Piped;
use crate::report;

pub fn run(job: &Context, args: &CheckArgs, piped: Option<&Piped>) -> Result<Answer, Failure> {
    ensure_meaningful(job, args)?;
    // A plan that failed has left the file of an earlier one, or none.
    if piped.is_some_and(|piped| !piped.planned || piped.failed_afterwards) {
        remark("check failed: the plan did not run to its end");
        return Ok(Answer::No);
    }
    let mut denials = Vec::new();
    for text in &args.deny {
        let query = Query::parse(text, &job.config.filters)?;
        if query.is_empty() {
            return Err(Usage::EmptyDeny.into());
        }
        denials.push(Denial { text: text.clone(), query });
    }
    let mut analysis = job.load(job.on_terminal)?.analysis;
    job.restore(&mut analysis)?;
    for denial in &denials {
        print_query_warnings(&analysis.validate(&denial.query)?);
    }
    let mut reviewed =
        args.against.as_deref().map(|path| job.loader.load_reviewed(path)).transpose()?;
    if let Some(reviewed) = &mut reviewed {
        job.restore(reviewed)?;
    }
    let mut checked = analysis.check(&denials, reviewed.as_ref());
    if piped.is_some_and(|piped| piped.used_mocks) {
        checked.violations.push(Violation::MockOutputs);
    }
    if let Some(digest) = &args.digest {
        let reviewed = reviewed.as_ref().unwrap_or(&analysis).plan();
        checked.violations.extend(Violation::of_digest(reviewed, digest));
    }

    let mut out = BufWriter::new(io::stdout().lock());
    let lines = report::check_lines(&analysis, &checked, !denials.is_empty());
    // A write error is ignored: the exit code must give the answer even if nobody reads the lines.
    let _ = lines.iter().try_for_each(|line| writeln!(out, "{}", visible(line)));
    Ok(if checked.violations.is_empty() { Answer::Yes } else { Answer::No })
}

/// Refuses the arguments with which a check would pass and prove nothing.
fn ensure_meaningful(job: &Context, args: &CheckArgs) -> Result<(), Usage> {
    if job.shared.filter.is_some() {
        return Err(Usage::CheckWithFilter);
    }
    if let Some(file) = job.shared.review.as_ref().filter(|file| !file.exists()) {
        return Err(Usage::NoReviewFile(file.clone()));
    }
    let real = |path: &Path| path.canonicalize().ok();
    if let Some(reviewed) = args.against.as_deref().and_then(real)
        && job
            .loader
            .inputs
            .iter()
            .filter_map(Input::path)
            .filter_map(real)
            .any(|path| path == reviewed)
    {
        return Err(Usage::AgainstItself);
    }
    Ok(())
}
