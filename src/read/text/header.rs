//! The lines that introduce a change: `# ADDRESS will be …`, its reasons, and `resource … {`.

use super::lines::Lines;
use super::literal;
use crate::plan::{Action, Address, Change, Import, Reason, Replacement, Subject};

/// `# ADDRESS PHRASE`
pub struct Header {
    pub address: Address,
    pub deposed: Option<Box<str>>,
    pub moved_from: Option<Address>,
    /// `None` for a phrase that this version does not know.
    pub meaning: Option<Meaning>,
    pub phrase: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub subject: Subject,
    pub action: Action,
    pub reason: Option<Reason>,
    pub imports: bool,
}

/// `SYMBOL resource "type" "name" {`
pub struct Opener<'a> {
    pub symbol: &'a str,
    pub keyword: &'a str,
    resource_type: &'a str,
    name: &'a str,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let (address, rest) = Address::at_start_of(line.trim().strip_prefix("# ")?)?;
        let mut phrase = rest.strip_prefix(' ')?;
        let mut deposed = None;
        while let Some((remark, rest)) = phrase.strip_prefix('(').and_then(|p| p.split_once(") ")) {
            deposed = remark.strip_prefix("deposed object ").map(Box::from).or(deposed);
            phrase = rest;
        }
        let new_address = phrase.strip_prefix("has moved to ").and_then(Address::at_start_of);
        let (address, moved_from) = match new_address {
            Some((new, _)) => (new, Some(address)),
            None => (address, None),
        };
        let meaning = Meaning::of(phrase);
        let phrase = if meaning.is_some() { String::new() } else { phrase.to_owned() };
        Some(Self { address, deposed, moved_from, meaning, phrase })
    }
}

impl Meaning {
    pub fn planned(action: Action) -> Self {
        Self { subject: Subject::Resource, action, reason: None, imports: false }
    }

    fn of(phrase: &str) -> Option<Self> {
        let is = |start| phrase.starts_with(start);
        let about = |subject, action| Self { subject, ..Self::planned(action) };
        let replace = |reason| {
            let keeps = phrase.contains("will not be destroyed");
            let how = if keeps { Replacement::CreateThenForget } else { Replacement::Unstated };
            Self { reason: Some(reason), ..Self::planned(Action::Replace(how)) }
        };
        Some(match () {
            () if is("will be created") => Self::planned(Action::Create),
            () if is("will be updated") => Self::planned(Action::Update),
            () if is("will be destroyed") => Self::planned(Action::Delete),
            () if is("will be read") => Self::planned(Action::Read),
            () if is("must be replaced") => replace(Reason::CannotUpdate),
            () if is("is tainted") => replace(Reason::Tainted),
            () if is("will be replaced, as requested") => replace(Reason::Requested),
            () if is("will be replaced due to changes") => replace(Reason::Triggered),
            () if is("has moved to") => Self::planned(Action::NoOp),
            () if is("will be imported") => Self { imports: true, ..Self::planned(Action::NoOp) },
            () if is("will no longer be managed") => Self::planned(Action::Forget),
            () if is("will be removed from") => Self::planned(Action::Forget),
            () if is("has changed") || is("has been changed") => {
                about(Subject::Drift, Action::Update)
            }
            () if is("has been deleted") => about(Subject::Drift, Action::Delete),
            () if is("was deferred") => about(Subject::Deferred, Action::Update),
            () if is("will be invoked") => about(Subject::Invocation, Action::Invoke),
            () => return None,
        })
    }
}

impl<'a> Opener<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (start, names) = line.trim().split_once(" \"")?;
        let (symbol, keyword) = start.rsplit_once(' ').unwrap_or(("", start));
        let (resource_type, rest) = names.split_once("\" \"")?;
        let (name, rest) = rest.split_once('"')?;
        let symbol = symbol.trim();
        let fits = matches!(keyword, "resource" | "data" | "action" | "ephemeral")
            && symbol.len() <= 3
            && !symbol.contains(|c: char| c.is_alphanumeric() || c == '#')
            && rest.trim_start().starts_with('{');
        fits.then_some(Self { symbol, keyword, resource_type, name })
    }

    pub fn action(&self) -> Option<Action> {
        action_of(self.symbol)
    }

    /// The address, for want of a header, taking the object to be in `module`.
    pub fn address(&self, module: &str) -> Address {
        let keyword = if self.keyword == "resource" { "" } else { self.keyword };
        let parts = [module, keyword, self.resource_type, self.name];
        Address::new(&parts.into_iter().filter(|p| !p.is_empty()).collect::<Vec<_>>().join("."))
    }
}

/// Whether the line may stand between a header and its opener.
pub fn is_remark(line: &str) -> bool {
    let text = line.trim_start();
    text.starts_with("(because ") || text.starts_with('#') && Header::parse(line).is_none()
}

/// Adds what a remark such as `# (moved from a.b)` says to its change.
pub fn apply_remark(line: &str, change: &mut Change) {
    let remark = line.trim().trim_start_matches(['#', ' ']);
    let remark = remark.strip_prefix('(').and_then(|r| r.strip_suffix(')')).unwrap_or(remark);
    if let Some(old) = remark.strip_prefix("moved from ") {
        change.moved_from = Some(Box::new(Address::new(old)));
    } else if let Some(id) = remark.strip_prefix("imported from ") {
        change.import = Some(Import { id: literal::quoted(id).map(|(id, _)| id.into()) });
    } else if remark.starts_with("imported ") || remark == "will be imported first" {
        change.import.get_or_insert_default();
    } else if let Some(reason) = reason(remark) {
        change.reason = Some(reason);
    }
}

fn reason(remark: &str) -> Option<Reason> {
    let Some(cause) = remark.strip_prefix("because ") else {
        return match remark {
            "config refers to values not yet known" => Some(Reason::ConfigUnknown),
            "config will be reloaded to verify a check block" => Some(Reason::CheckNested),
            "destroy = false is set in the configuration" => Some(Reason::KeptByConfig),
            _ => remark.starts_with("depends on a resource").then_some(Reason::DependencyPending),
        };
    };
    let ends = |end| cause.ends_with(end);
    Some(match () {
        () if ends(", which is not in configuration") => Reason::NoMoveTarget,
        () if ends(" is not in configuration") && cause.starts_with("module.") => Reason::NoModule,
        () if ends(" is not in configuration") => Reason::NoResourceConfig,
        () if ends(" is out of range for count") => Reason::CountIndex,
        () if ends(" is not in for_each map") => Reason::EachKey,
        () if cause.starts_with("resource ") => Reason::WrongRepetition,
        () if cause == "enabled is false" => Reason::Disabled,
        () if ends("is set in the configuration") => Reason::KeptByConfig,
        () if ends("was removed from the configuration") => Reason::KeptByState,
        () => Reason::Other(cause.into()),
    })
}

pub fn action_of(symbol: &str) -> Option<Action> {
    Some(match symbol {
        "+" => Action::Create,
        "-" => Action::Delete,
        "~" | "!" => Action::Update,
        "<=" => Action::Read,
        "." => Action::Forget,
        "-/+" => Action::Replace(Replacement::DestroyFirst),
        "+/-" => Action::Replace(Replacement::CreateFirst),
        "+/." => Action::Replace(Replacement::CreateThenForget),
        "./+" => Action::Replace(Replacement::ForgetThenCreate),
        _ => return None,
    })
}

/// A header that has lost its `#`, or that stands behind a fence. Only its opener gives it away.
pub fn disguised(lines: &mut Lines) -> Option<Header> {
    let mut ahead = lines.clone();
    let line = ahead.next().filter(|line| line.contains(" be "))?.trim();
    ahead.find(|line| !is_remark(line) && !line.trim().is_empty()).and_then(Opener::parse)?;
    let header = line
        .find("# ")
        .map_or_else(|| Header::parse(&format!("# {line}")), |at| Header::parse(&line[at..]));
    // Behind a label, as on the first line of a chunk, it is for the log's reader.
    let is_labelled = line.starts_with(char::is_alphanumeric) && line.contains(" # ");
    lines.next_as(|_| header.filter(|header| header.meaning.is_some() && !is_labelled))
}
