//! `tfsift show`: prints a plan as text, Markdown, JSON or `moved` blocks.

use std::io::{self, BufWriter, Write};

use super::ExitStatus;
use crate::analysis::GroupBy;
use crate::cli::args::{ReportFormat, ShowArgs};
use crate::cli::context::Context;
use crate::cli::error::{CliError, UsageError};
use crate::cli::output::print_stderr;
use crate::query::MatchMode;
use crate::render;
use crate::report::{self, MarkdownOptions, TextOptions};

pub fn run(context: &Context, args: &ShowArgs) -> Result<ExitStatus, CliError> {
    let &ShowArgs { format, summary, unchanged, max_bytes, .. } = args;
    if max_bytes.is_some() && format != ReportFormat::Markdown {
        return Err(UsageError::MaxBytesWithoutMarkdown.into());
    }
    let mut loaded = context.load(context.stdout_is_terminal)?.loaded;
    if let Err(why) = context.restore_marks(&mut loaded) {
        print_stderr(format!("marks are left out: {why}"));
    }
    let selection = loaded.select(&context.query, MatchMode::Fuzzy);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match format {
        ReportFormat::Text => {
            let options = TextOptions {
                theme: context.theme(context.stdout_is_terminal),
                group_by: context.global.view.unwrap_or_default(),
                summary,
                unchanged,
                filtered: !context.query.is_empty(),
            };
            report::write_text(&loaded, &selection, &options, &mut out)?;
        }
        ReportFormat::Markdown => {
            let options = MarkdownOptions {
                summary,
                max_bytes,
                with_causes: context.global.view == Some(GroupBy::Cause),
            };
            out.write_all(report::markdown(&loaded, &selection.ids, options).as_bytes())?;
        }
        ReportFormat::Json => report::write_json(&loaded, &selection.ids, &mut out)?,
        ReportFormat::Moved => {
            out.write_all(report::moved::blocks(&loaded.analysis, &selection.ids).as_bytes())?;
            out.flush()?;
            for id in report::moved::remaining_deletes(&loaded.analysis, &selection.ids) {
                print_stderr(format!(
                    "still destroyed: {}",
                    render::qualified_address(loaded.plan(), id)
                ));
            }
        }
    }
    out.flush()?;
    Ok(ExitStatus::Success)
}
