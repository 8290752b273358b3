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
    let for_markdown = [
        max_bytes.and(Some("--max-bytes")),
        args.title.as_ref().and(Some("--title")),
        args.link.as_ref().and(Some("--link")),
    ];
    if let Some(flag) = for_markdown.into_iter().flatten().next()
        && format != ReportFormat::Markdown
    {
        return Err(UsageError::OnlyForMarkdown(flag).into());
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
                muted: context.config.mute.clone(),
                filtered: !context.query.is_empty(),
            };
            report::write_text(&loaded, &selection, &options, &mut out)?;
        }
        ReportFormat::Markdown => {
            let options = MarkdownOptions {
                summary,
                max_bytes,
                title: args.title.as_deref(),
                link: args.link.as_deref(),
                muted: &context.config.mute,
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
