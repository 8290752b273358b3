//! `tfsift show`: prints a plan as text, Markdown, JSON or `moved` blocks.

use std::io::{self, BufWriter, Write};

use super::Answer;
use crate::cli::args::{ReportFormat, ShowArgs};
use crate::cli::failure::{Failure, Usage};
use crate::cli::job::Context;
use crate::cli::output::remark;
use crate::query::Looseness;
use crate::report::{self, MarkdownOptions, TextOptions};

pub fn run(job: &Context, args: &ShowArgs) -> Result<Answer, Failure> {
    let &ShowArgs { format, summary, unchanged, max_bytes, .. } = args;
    if max_bytes.is_some() && format != ReportFormat::Markdown {
        return Err(Usage::MaxBytesWithoutMarkdown.into());
    }
    let mut analysis = job.load(job.on_terminal)?.analysis;
    if let Err(why) = job.restore(&mut analysis) {
        remark(format!("marks are left out: {why}"));
    }
    let selection = analysis.select(&job.query, Looseness::Fuzzy);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match format {
        ReportFormat::Text => {
            let options = TextOptions {
                theme: job.theme(job.on_terminal),
                arrangement: job.shared.view.unwrap_or_default(),
                summary,
                unchanged,
                filtered: !job.query.is_empty(),
            };
            report::write_text(&analysis, &selection, &options, &mut out)?;
        }
        ReportFormat::Markdown => {
            let options = MarkdownOptions { summary, max_bytes };
            out.write_all(report::markdown(&analysis, &selection.ids, options).as_bytes())?;
        }
        ReportFormat::Json => report::write_json(&analysis, &selection.ids, &mut out)?,
        ReportFormat::Moved => {
            out.write_all(report::moved_blocks(&analysis.findings, &selection.ids).as_bytes())?;
        }
    }
    out.flush()?;
    Ok(Answer::Yes)
}
