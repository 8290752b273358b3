//! `tfsift targets`

use super::Answer;
use crate::analysis::Analysis;
use crate::cli::args::TargetsArgs;
use crate::cli::failure::Failure;
use crate::cli::job::Job;
use crate::cli::output::{print, remark};
use crate::query::Looseness;
use crate::targeting::{Export, Refusal};

pub fn run(job: &Job, args: &TargetsArgs) -> Result<Answer, Failure> {
    let analysis = job.with_marks(&job.inputs)?;
    let exports = chosen(job, args, &analysis)?;
    if exports.iter().all(Export::is_empty) {
        remark(if !exports.is_empty() {
            "each chosen change needs one that was not chosen, so there is nothing to export"
        } else if job.shared.filter.is_some() {
            "no change matches, so there is nothing to export"
        } else {
            "there is nothing to export. Mark some changes first, or choose them with --filter"
        });
        return Ok(Answer::No);
    }
    print(&analysis.printout(&exports, &job.writer(&args.export))?)?;
    Ok(Answer::Yes)
}

fn chosen(job: &Job, args: &TargetsArgs, analysis: &Analysis) -> Result<Vec<Export>, Refusal> {
    if !args.targets.is_empty() {
        return Ok(analysis.findings.verbatim_exports(&args.targets));
    }
    let strategy = args.export.strategy();
    let ids = match &job.shared.filter {
        None => analysis.marked_for(strategy),
        // Most likely a variable that was not set.
        Some(_) if job.query.is_empty() => Vec::new(),
        Some(_) => analysis.select(&job.query, Looseness::Literal).ids,
    };
    analysis.exports(&ids, strategy)
}
