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
    let comment = line.trim().trim_start_matches(['#', ' ']);
    let comment = comment.strip_prefix('(').and_then(|r| r.strip_suffix(')')).unwrap_or(comment);
    if let Some(old) = comment.strip_prefix("moved from ") {
        change.moved_from = Some(Box::new(Address::new(old)));
    } else if let Some(id) = comment.strip_prefix("imported from ") {
        change.import = Some(Import::new(literal::quoted(id).map(|(id, _)| id.into())));
    } else if comment.starts_with("imported ") || comment == "will be imported first" {
        change.import.get_or_insert_default();
    } else if let Some(reason) = parse_reason(comment) {
        change.reason = Some(reason);
    }
}

/// The reason for the change that `comment` gives, if it gives one.
fn parse_reason(comment: &str) -> Option<Reason> {
    match comment {
        "config refers to values not yet known" => Some(Reason::ConfigUnknown),
        "config will be reloaded to verify a check block" => Some(Reason::CheckNested),
        "destroy = false is set in the configuration" => Some(Reason::KeptByConfig),
        _ if comment.starts_with("depends on a resource") => Some(Reason::DependencyPending),
        _ => comment.strip_prefix("because ").map(parse_because),
    }
}

/// The reason in `(because EXPLANATION)`.
fn parse_because(explanation: &str) -> Reason {
    let ends_with = |end| explanation.ends_with(end);
    match explanation {
        "enabled is false" => Reason::Disabled,
        _ if ends_with(", which is not in configuration") => Reason::NoMoveTarget,
        _ if ends_with(" is not in configuration") && explanation.starts_with("module.") => {
            Reason::NoModule
        }
        _ if ends_with(" is not in configuration") => Reason::NoResourceConfig,
        _ if ends_with(" is out of range for count") => Reason::CountIndex,
        _ if ends_with(" is not in for_each map") => Reason::EachKey,
        _ if explanation.starts_with("resource ") => Reason::WrongRepetition,
        _ if ends_with("is set in the configuration") => Reason::KeptByConfig,
        _ if ends_with("was removed from the configuration") => Reason::KeptByState,
        _ => Reason::Other(explanation.into()),
    }
}
