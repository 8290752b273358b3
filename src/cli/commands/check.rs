//! `tfsift check`

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Answer;
use crate::analysis::Denial;
use crate::cli::args::CheckArgs;
use crate::cli::failure::{Failure, Usage};
use crate::cli::input::Input;
use crate::cli::job::{Job, vet};
use crate::cli::output::remark;
use crate::escape::visible;
use crate::plan::Plan;
use crate::query::Query;
use crate::read::Piped;
use crate::render::plural;

const MOCKS: &str = "the plan was made with mock outputs, since the dependency that Terragrunt names has no outputs";

pub fn run(job: &Job, args: &CheckArgs, piped: Option<&Piped>) -> Result<Answer, Failure> {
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
    let mut analysis = job.analyse(job.on_terminal)?;
    job.restore(&mut analysis)?;
    for denial in &denials {
        vet(&denial.query, &analysis)?;
    }
    let mut reviewed = args.against.as_deref().map(|path| job.analyse_other(path)).transpose()?;
    if let Some(reviewed) = &mut reviewed {
        job.restore(reviewed)?;
    }
    let mut checked = analysis.check(&denials, reviewed.as_ref());
    if piped.is_some_and(|piped| piped.used_mocks) {
        checked.objections.push(MOCKS.to_owned());
    }
    if let Some(digest) = &args.digest {
        checked
            .objections
            .extend(overwritten(reviewed.as_ref().unwrap_or(&analysis).plan(), digest));
    }

    let conclusion = match checked.objections.len() {
        0 if denials.is_empty() => {
            format!("check passed: {} approved", plural(checked.changes, "change"))
        }
        0 => "check passed: nothing is denied".to_owned(),
        count => format!("check failed: {}", plural(count, "objection")),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut lines = checked.objections.iter().chain(&checked.remarks).chain([&conclusion]);
    // The exit code must tell the answer even if nobody reads these.
    let _ = lines.try_for_each(|line| writeln!(out, "{}", visible(line)));
    Ok(if checked.objections.is_empty() { Answer::Yes } else { Answer::No })
}

fn overwritten(reviewed: &Plan, digest: &str) -> Option<String> {
    let mut origins = reviewed.stacks().map(|(_, stack)| stack.origin.as_ref());
    let other = origins.find(|origin| origin.is_none_or(|origin| origin.digest() != digest))?;
    let file = other.and_then(|origin| origin.file.as_ref());
    let name = file.map_or("the plan".to_owned(), |file| file.display().to_string());
    Some(format!("{name} is no longer the plan that was reviewed. Review it, and export again"))
}

/// Refuses the slips with which a check would pass and prove nothing.
fn ensure_meaningful(job: &Job, args: &CheckArgs) -> Result<(), Usage> {
    if job.shared.filter.is_some() {
        return Err(Usage::CheckWithFilter);
    }
    if let Some(file) = job.shared.review.as_ref().filter(|file| !file.exists()) {
        return Err(Usage::NoReviewFile(file.clone()));
    }
    let real = |path: &Path| path.canonicalize().ok();
    if let Some(reviewed) = args.against.as_deref().and_then(real)
        && job.inputs.iter().filter_map(Input::path).filter_map(real).any(|own| own == reviewed)
    {
        return Err(Usage::AgainstItself);
    }
    Ok(())
}
