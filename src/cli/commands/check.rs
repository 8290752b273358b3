//! `tfsift check`

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Answer;
use crate::analysis::Denial;
use crate::cli::args::CheckArgs;
use crate::cli::failure::{Failure, Usage};
use crate::cli::input::Input;
use crate::cli::job::{Job, vet};
use crate::escape::visible;
use crate::query::Query;
use crate::render::plural;

pub fn run(job: &Job, args: &CheckArgs) -> Result<Answer, Failure> {
    ensure_meaningful(job, args)?;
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
    let checked = analysis.check(&denials, reviewed.as_ref());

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
