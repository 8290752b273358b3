//! `show --format markdown`: a report for a pull request.

mod access;
mod changes;
mod fitting;
mod markup;
mod stacks;
mod urgent;

use rayon::prelude::*;

use self::fitting::{ReportPart, fitted};
use crate::analysis::{Group, GroupBy, GroupHeading, LoadedPlan};
use crate::cause::CauseKind;
use crate::plan::{ChangeId, Severity};
use crate::query::{Pattern, Since};
use crate::render::{self, DiffOptions};

/// The width in columns for which diffs are rendered.
const WIDTH: usize = 100;

/// The options of `show --format markdown`.
#[derive(Clone, Copy, Default)]
pub struct MarkdownOptions<'a> {
    pub title: Option<&'a str>,
    /// The URL of the full plan.
    pub link: Option<&'a str>,
    /// Whether to leave the diffs out.
    pub summary: bool,
    /// The size limit of the report, if any.
    pub max_bytes: Option<usize>,
    /// Whether to list the causes even if the input has no source to find them in.
    pub with_causes: bool,
    /// The attribute paths that diffs fold.
    pub muted: &'a [Pattern],
}

/// The report on `ids`: the stacks, what has failed, destroys, high risks, causes, access, the changes
/// grouped by their edit, and then outputs, drift and warnings.
pub fn report(loaded: &LoadedPlan, ids: &[ChangeId], options: MarkdownOptions) -> String {
    let (analysis, plan) = (&loaded.analysis, loaded.plan());
    // This waits until the insights are computed. `render` leaves out any that are not ready.
    analysis.prepare_all();
    let listed = ids.iter().filter(|id| !analysis.is_trivial_drift(**id));
    let (planned, others): (Vec<_>, Vec<_>) = listed.partition(|id| plan[**id].is_planned());
    let groups = GroupBy::SameEdit.groups(analysis, &planned);
    let diff_options =
        DiffOptions { width: WIDTH, muted: options.muted.to_vec(), ..DiffOptions::default() };

    let mut parts = Vec::from_iter(stacks::part(loaded, &planned));
    parts.extend(urgent::unfinished_parts(loaded, ids));
    parts.extend(urgent::diagnostic_parts(loaded, Severity::Error));
    parts.extend(urgent::diagnostic_parts(loaded, Severity::Note));
    parts.extend(urgent::destroy_parts(loaded, &planned));
    parts.extend(urgent::high_risk_parts(loaded, &groups));
    let causes = GroupBy::Cause.groups(analysis, &planned);
    let is_known = |group: &Group| matches!(group.heading, GroupHeading::Cause(cause) if analysis.cause(cause).kind != CauseKind::Unknown);
    if options.with_causes && !causes.is_empty()
        || analysis.has_source() && causes.iter().any(is_known)
    {
        parts.push(ReportPart::essential("#### Causes\n".to_owned()));
        parts.extend(causes.iter().filter_map(|group| changes::cause_part(loaded, group)));
    }
    parts.extend(access::parts(loaded, &planned));
    if !groups.is_empty() {
        parts.push(ReportPart::essential("#### Changes\n".to_owned()));
        parts.par_extend(
            groups.par_iter().map(|group| changes::group_part(loaded, group, &diff_options)),
        );
    }
    for ids in others.chunk_by(|a, b| plan[*a].section == plan[*b].section) {
        parts.push(changes::section_part(loaded, ids, &diff_options));
    }
    parts.extend(urgent::diagnostic_parts(loaded, Severity::Warning));
    if options.summary {
        for part in &mut parts {
            part.full = None;
        }
    }
    fitted(&heading(loaded, &planned, options), parts, options.max_bytes.unwrap_or(usize::MAX))
}

/// The title and the remarks on the whole plan. `shown` are the planned changes that the filter
/// lets through.
fn heading(loaded: &LoadedPlan, shown: &[ChangeId], options: MarkdownOptions) -> String {
    let plan = loaded.plan();
    let counts = plan.count(loaded.all_ids());
    let title = match (options.title.map(markup::text), counts.total()) {
        (None, 0) => render::nothing_planned(plan).to_owned(),
        (Some(title), 0) => format!("{title}: {}", render::nothing_planned(plan)),
        (title, _) => {
            format!("{}: {}", title.as_deref().unwrap_or("Plan"), render::counts_in_words(counts))
        }
    };
    let since = since_counts(loaded, shown, &[Since::New, Since::Different, Since::Same]);
    let progress = loaded.review.progress(loaded.all_ids());
    let outcomes = render::outcomes(plan, loaded.all_ids(), ", ");
    let hidden = counts.total() - shown.len();
    let stacks = || plan.stacks().map(|(_, stack)| stack);
    let remarks = [
        stacks()
            .find(|stack| stack.status.errored)
            .map(|stack| format!("**`{}` failed.**", stack.engine)),
        stacks()
            .any(|stack| stack.status.is_incomplete())
            .then(|| "**The input is incomplete.**".to_owned()),
        (!outcomes.is_empty()).then(|| format!("Apply: {outcomes}.")),
        progress.has_marks().then(|| format!("Review: {}.", render::progress(progress, ", "))),
        (!since.is_empty()).then(|| format!("Since the older plan: {since}.")),
        (hidden > 0).then(|| format!("A filter hides {hidden} of these changes.")),
        options.link.map(|url| markup::link("Full plan", url)),
    ];
    let remarks: String = remarks.iter().flatten().map(|remark| format!("\n{remark}\n")).collect();
    format!("### {title}\n{}\n{remarks}", markup::marker(options.title))
}

/// How many of `ids` compare with the older plan in each of the `wanted` ways, such as `2 new`.
fn since_counts(loaded: &LoadedPlan, ids: &[ChangeId], wanted: &[Since]) -> String {
    let part = |since: &Since| {
        let count =
            ids.iter().filter(|id| loaded.analysis.facts(**id).since == Some(*since)).count();
        (count > 0).then(|| format!("{count} {}", since.name()))
    };
    Vec::from_iter(wanted.iter().filter_map(part)).join(", ")
}

fn action_name(loaded: &LoadedPlan, id: ChangeId) -> &'static str {
    loaded.plan()[id].kind().map_or("", |kind| kind.name())
}
