//! Parses the comments under a header, which say why a change is made and where its object comes
//! from.

use super::header::Header;
use super::literal;
use crate::plan::{Address, Change, Import, Reason};

/// Whether `line` may stand between a header and its block.
pub fn is_header_comment(line: &str) -> bool {
    let text = line.trim_start();
    text.starts_with("(because ") || text.starts_with('#') && Header::parse(line).is_none()
}

/// Adds what a comment such as `# (moved from a.b)` says to its change.
pub fn apply(line: &str, change: &mut Change) {
    let remark = line.trim().trim_start_matches(['#', ' ']);
    let remark = remark.strip_prefix('(').and_then(|r| r.strip_suffix(')')).unwrap_or(remark);
    if let Some(old) = remark.strip_prefix("moved from ") {
        change.moved_from = Some(Box::new(Address::new(old)));
    } else if let Some(id) = remark.strip_prefix("imported from ") {
        change.import = Some(Import::new(literal::quoted(id).map(|(id, _)| id.into())));
    } else if remark.starts_with("imported ") || remark == "will be imported first" {
        change.import.get_or_insert_default();
    } else if let Some(reason) = reason(remark) {
        change.reason = Some(reason);
    }
}

fn reason(remark: &str) -> Option<Reason> {
    match remark {
        "config refers to values not yet known" => Some(Reason::ConfigUnknown),
        "config will be reloaded to verify a check block" => Some(Reason::CheckNested),
        "destroy = false is set in the configuration" => Some(Reason::KeptByConfig),
        _ if remark.starts_with("depends on a resource") => Some(Reason::DependencyPending),
        _ => remark.strip_prefix("because ").map(because),
    }
}

fn because(cause: &str) -> Reason {
    let ends = |end| cause.ends_with(end);
    match cause {
        "enabled is false" => Reason::Disabled,
        _ if ends(", which is not in configuration") => Reason::NoMoveTarget,
        _ if ends(" is not in configuration") && cause.starts_with("module.") => Reason::NoModule,
        _ if ends(" is not in configuration") => Reason::NoResourceConfig,
        _ if ends(" is out of range for count") => Reason::CountIndex,
        _ if ends(" is not in for_each map") => Reason::EachKey,
        _ if cause.starts_with("resource ") => Reason::WrongRepetition,
        _ if ends("is set in the configuration") => Reason::KeptByConfig,
        _ if ends("was removed from the configuration") => Reason::KeptByState,
        _ => Reason::Other(cause.into()),
    }
}
